"""The bytes of a file or a pipe."""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memfoam.sw_model.errors import MemfoamError

BLOCK_BYTES = 1 << 20
GATHER_SECONDS = 0.05


class Source:
    """A file, or a pipe that keeps what was peeked at for its one pass."""

    def __init__(self, name: str | Path) -> None:
        self.path = None if name == "-" else Path(name)
        self.name = str(self.path or "standard input")
        self.rereadable = self.path is not None and os.path.isfile(self.path)  # noqa: PTH113 (never raises)
        self._pipe: Iterator[bytes] = self._gather()
        self._peeked = b""

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise MemfoamError(f"{error.filename}: no such file; check the path") from error
        except IsADirectoryError as error:
            raise MemfoamError(f"{self.name}: this is a directory; name a file in it") from error
        except OSError as error:
            raise MemfoamError(f"{self.name}: {error.strerror}; check that it can be read") from error
        except MemfoamError as error:
            raise MemfoamError(f"{self.name}: {error}") from error

    def size(self) -> int | None:
        return Path(self.name).stat().st_size if self.rereadable else None

    def peek(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes: fewer only at the end."""
        if self.rereadable:
            return next(self.blocks(offset, count), b"")
        while len(self._peeked) < offset + count and (block := next(self._pipe, b"")):
            self._peeked += block
        return self._peeked[offset : offset + count]

    def blocks(self, offset: int = 0, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Everything from `offset` on: from a file in blocks of `size`, from a pipe as it arrives."""
        if self.rereadable:
            with Path(self.name).open("rb") as file:
                file.seek(offset)
                while block := file.read(size):
                    yield block
        else:
            first, self._peeked = self._peeked[offset:], b""
            yield first
            yield from self._pipe

    def _gather(self) -> Iterator[bytes]:
        """Join what arrives within a moment, so that a fast producer is not read in crumbs."""
        with open(self.path or sys.stdin.fileno(), "rb", buffering=0, closefd=bool(self.path)) as pipe:
            block, deadline = bytearray(), 0.0
            while True:
                wait = deadline - time.monotonic() if block else None
                due = len(block) >= BLOCK_BYTES or (wait is not None and wait <= 0)
                if due or not select.select([pipe], [], [], wait)[0]:
                    yield bytes(block)
                    block.clear()
                elif piece := pipe.read(1 << 16):
                    deadline = deadline if block else time.monotonic() + GATHER_SECONDS
                    block += piece
                else:
                    yield bytes(block)
                    return
