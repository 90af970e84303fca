"""A progress bar on standard error, if that is a terminal."""

from collections.abc import Iterable, Iterator
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from memfoam.results import Result
from memfoam.samples import Samples


class ProgressBar:
    def __init__(self, hidden: bool = False) -> None:
        console = Console(stderr=True)
        self.shown = console.is_interactive and console.file.isatty() and not hidden
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.completed:,.0f} samples"),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not self.shown,
        )
        self._task = self._progress.add_task("Starting", total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()

    def begin(self, description: str, total: int | None = None) -> None:
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(description, total=total)

    def add(self, samples: Samples, result: Result | None = None) -> None:
        self._progress.advance(self._task, len(samples))

    def track(self, description: str, chunks: Iterable[Samples], total: int | None) -> Iterator[Samples]:
        self.begin(description, total)
        for chunk in chunks:
            yield chunk
            self.add(chunk)
