"""`--save`: as the run goes, at its end, and when it fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memfoam import Learner, MemfoamError
from memfoam.cli.inputs import InputError
from memfoam.results import Result
from memfoam.samples import Samples

FIRST_SECONDS, LONGEST_SECONDS = 1.0, 30.0  #: Between saves; each wait is twice the one before.


class Saver:
    def __init__(self, path: Path, learner: Learner) -> None:
        self._path, self._learner = path, learner
        self._rows = self._saved_rows = 0
        self._wait = FIRST_SECONDS
        self._due = time.monotonic() + self._wait

    def add(self, samples: Samples, result: Result) -> None:
        self._rows += len(samples)
        if time.monotonic() >= self._due:
            self.finish()
            self._wait = min(2 * self._wait, LONGEST_SECONDS)
            self._due = time.monotonic() + self._wait

    def finish(self) -> None:
        self._learner.save(self._path)
        self._saved_rows = self._rows

    @contextmanager
    def on_failure(self) -> Iterator[None]:
        """Save what can be saved, and say how far that goes. A board that has failed is not asked again."""
        try:
            yield
        except (MemfoamError, OSError) as error:
            if self._rows > self._saved_rows and isinstance(error, InputError | OSError):
                with suppress(MemfoamError):
                    self.finish()
            if self._saved_rows and isinstance(error, MemfoamError):
                raise MemfoamError(f"{error} ({self._path} holds up to row {self._saved_rows:,})") from error
            raise
