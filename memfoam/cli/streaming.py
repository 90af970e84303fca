"""What `learn` and `label` share: a recording's way through a learner."""

from collections.abc import Callable, Iterable
from typing import Protocol

from memfoam import Learner, MemfoamError
from memfoam.cli import SIGNALLED
from memfoam.cli.events import EventLog
from memfoam.cli.inputs import chunks_of
from memfoam.cli.interrupts import Interrupts
from memfoam.cli.pieces import pieces
from memfoam.cli.summary import Summary
from memfoam.reading import Recording
from memfoam.results import Result
from memfoam.samples import Samples


class Watcher(Protocol):
    def add(self, samples: Samples, result: Result) -> None: ...


class Streaming:
    def __init__(self, learner: Learner, recording: Recording) -> None:
        self._learner, self._recording = learner, recording
        self.events, self.interrupts = EventLog(), Interrupts()
        self.rows = 0
        self.reader_left = False  #: Whoever read the labels has closed the pipe.
        self._interrupted = False

    def run(self, watchers: Iterable[Watcher | None], next_cut: Callable[[int], int] | None = None) -> None:
        """Until the input ends, a signal comes, or nobody reads the labels any more."""
        present = [self.events, *filter(None, watchers)]
        stream = self.interrupts.until_stopped(pieces(chunks_of(self._recording), next_cut))
        try:
            for samples, result in self._learner.follow(stream):
                self.rows += len(samples)
                for watcher in present:
                    watcher.add(samples, result)
        except BrokenPipeError:
            self.reader_left = True
        self._interrupted = bool(self.interrupts.received)
        if not self.rows and self._interrupted:
            raise KeyboardInterrupt
        if not self.rows:
            raise MemfoamError(f"{self._recording.source.name} holds no samples; check what wrote it")

    def summary(self) -> Summary:
        recording = self._recording
        return Summary(
            self._learner.report(),
            recording.names,
            self.events,
            recording.unreadable,
            recording.first_unreadable,
            self._interrupted,
        )

    @property
    def status(self) -> int:
        """A signal is how an endless pipe is meant to end, but it leaves a file unfinished."""
        unfinished = self._interrupted and self._recording.rereadable
        return SIGNALLED + (self.interrupts.received or 0) if unfinished else 0
