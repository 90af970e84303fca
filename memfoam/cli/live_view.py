"""The terminal's view of a pipe: the landscape and the categories as they are now."""

import time
from collections.abc import Callable

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from memfoam import Learner
from memfoam.cli.sketch import sketch_line, sketch_plane
from memfoam.cli.summary import Summary
from memfoam.results import Result
from memfoam.samples import Samples

SHARE_OF_TIME = 0.1  #: The most that looking may take from learning.
LEAST_SECONDS = 0.04  #: Less than a pipe gathers rows for, so that the last rows before a pause are shown.
EVENTS_SHOWN = 3


class LiveView:
    def __init__(self, learner: Learner, summary: Callable[[], Summary]) -> None:
        self._learner, self._summary, self._due = learner, summary, 0.0
        self._live = Live(
            Text("Waiting for enough samples to calibrate on. Ctrl-C ends the run.", "dim"),
            console=Console(stderr=True),
            refresh_per_second=5,
            transient=True,
            redirect_stdout=False,
            vertical_overflow="crop",
        )
        self._live.start(refresh=True)

    def add(self, samples: Samples, result: Result) -> None:
        start = time.monotonic()
        if start >= self._due:
            self._live.update(self._draw(*self._live.console.size))
            self._due = start + max(LEAST_SECONDS, (time.monotonic() - start) / SHARE_OF_TIME)

    def close(self) -> None:
        self._live.stop()

    def _draw(self, columns: int, lines: int) -> RenderableType:
        summary, map = self._summary(), self._learner.map()
        heading = summary.headline() + Text("   Ctrl-C ends the run", "dim")
        footing = [summary.counts(), *summary.changes(EVENTS_SHOWN), *summary.warnings()]
        room = lines - len(footing) - 2
        if self._learner.dims == 1:
            depth = max(3, min(12, room // 2))
            sketch = sketch_line(map, summary.report, min(columns, 160), depth)
            return Group(heading, sketch, *summary.table(max(1, room - depth - 5)), *footing)
        side = max(4, min(room - 1, columns // 5, 32))
        beside = Table.grid(padding=(0, 1))
        beside.add_column(width=2 * side, no_wrap=True)
        beside.add_row(
            sketch_plane(map, summary.report, side), Group(*summary.table(max(1, room - 3), bars=False))
        )
        return Group(heading, beside, *footing)
