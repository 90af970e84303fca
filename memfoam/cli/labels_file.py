"""`--labels`: a row for each sample."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import numpy as np

from memfoam import Learner, MemfoamError
from memfoam.atomic import atomic_write
from memfoam.cli import rows
from memfoam.cli.paths import folder_of
from memfoam.cli.progress import ProgressBar
from memfoam.reading import Recording
from memfoam.results import Result
from memfoam.samples import Samples


class LiveLabels:
    """For a pipe: rows are flushed as they come, so a file is replaced when the first of them does."""

    def __init__(self, path: Path | None, cleanup: ExitStack) -> None:
        self._path, self._cleanup = path, cleanup
        self._file: BinaryIO | None = None

    def add(self, samples: Samples, result: Result) -> None:
        with _naming(self._path):
            if self._file is None:
                self._file = self._cleanup.enter_context(self._open())
                self._file.write(b"label,density\n")
            self._file.write(rows.text_of(rows.pack(result.label, result.density)))
            self._file.flush()

    def finish(self, bar: ProgressBar) -> None:
        """Every row is written already."""

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        with _naming(self._path), self._path.open("wb") if self._path else _standard_output() as file:
            yield file


class FinalLabels:
    """For a file: the answers wait on disk until a second pass can put the final label beside each."""

    def __init__(self, path: Path | None, cleanup: ExitStack, learner: Learner, recording: Recording) -> None:
        self._path, self._learner, self._recording = path, learner, recording
        # Beside the output, since /tmp is often held in memory.
        spool = tempfile.TemporaryFile(dir=path and folder_of(path))  # noqa: SIM115
        self._spool = cleanup.enter_context(spool)

    def add(self, samples: Samples, result: Result) -> None:
        with _naming(self._path):
            self._spool.write(rows.pack(result.label, result.density).tobytes())

    def finish(self, bar: ProgressBar) -> None:
        with atomic_write(self._path) if self._path else _standard_output() as file:
            file.write(b"label,density,final_label\n")
            file.writelines(self._blocks(bar))

    def _blocks(self, bar: ProgressBar) -> Iterator[bytes]:
        end = self._spool.tell()
        self._spool.seek(0)
        for chunk in bar.track("Writing labels", self._recording.chunks(), end // rows.PACKED.itemsize):
            packed = np.frombuffer(self._spool.read(len(chunk) * rows.PACKED.itemsize), rows.PACKED)
            yield rows.text_of(packed, self._learner.predict(chunk[: len(packed)]))
            if self._spool.tell() == end:
                return
        raise MemfoamError(f"{self._recording.source.name} shrank while it was read; learn from a copy")


def _standard_output() -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer)


@contextmanager
def _naming(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = error.filename or path
        raise
