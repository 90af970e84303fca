"""The `memfoam` command. Each command imports what it needs only when it runs, to keep start-up short."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from memfoam.cli.commands import parser
from memfoam.plots.notation import printable
from memfoam.sw_model.errors import MemfoamError

OBJECTS_BETWEEN_COLLECTIONS = 100_000
FAILED = 1
SIGNALLED = 128  #: Plus the signal's number, as in the shell.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # Numba's imports make many objects and no garbage. Searching them was a third of a short run.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started the command
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    args = parser().parse_args(arguments)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are tidied away
    try:
        status = args.run(args) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        _drop_standard_output()
        return 0
    except MemfoamError as error:
        return _fail(str(error), FAILED)
    except OSError as error:
        _drop_standard_output()
        cause = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
        return _fail(f"{cause}; check the path, its permissions and the free space", FAILED)
    except KeyboardInterrupt:
        return _fail("interrupted", SIGNALLED + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _fail(message: str, status: int) -> int:
    print(f"memfoam: {printable(message)}", file=sys.stderr)
    return status


def _drop_standard_output() -> None:
    """If it cannot be flushed, since Python would try again at exit and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
