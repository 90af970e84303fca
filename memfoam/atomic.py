"""Output files that are either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .sw_model.errors import MemfoamError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends, unless it ends with an exception."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as file:  # a pipe or a device must not be replaced
                yield file
        else:
            with _replacing(Path(os.path.realpath(path))) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MemfoamError(
            f"cannot write {path}: {error.strerror or error}; choose a file in a writable folder with room"
        ) from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".memfoam-{secrets.token_hex(8)}.part")
    file = draft.open("xb")
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
