"""What a picture shows, gathered in bounded memory while a stream runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memfoam import Learner
from memfoam.plots.notation import axis_names, percent, position, printable
from memfoam.plots.stream import CAPACITY, Points, Stream
from memfoam.results import Category, Landscape, Map, Report, Result, Velocity
from memfoam.samples import Samples

MODEL_FRAMES, BOARD_FRAMES = 256, 24  #: Of a 1-D landscape's evolution: a board takes time over each.
PLANE_FRAMES = 12
EARLY = 100  #: In 2-D the first frame comes here, while the wells are still forming.
ARROWS = 24  #: Along each axis, at most.


class Frame(NamedTuple):
    sample: int
    map: Map


@dataclass(frozen=True)
class Story:
    title: str
    names: list[str]
    report: Report
    memory: float | None
    knees: list[float | None]  #: Where the asinh scale of each axis bends.
    first: int  #: The number of the run's first sample, which is not 0 after a resume.
    points: Points
    remembered: Points  #: The best selection of the samples that the final landscape rests on.
    frames: list[Frame]  #: The last is the final map.
    landscape: Landscape
    velocity: Velocity | None

    @property
    def last(self) -> int:
        return self.report.samples

    def describe(self, category: Category) -> str:
        return f"{category.id}:  {position(category.center, self.report.width)}  ({percent(category.share)})"


class Recorder:
    """Takes a map at evenly spaced samples. Whenever the stream outgrows them, the spacing doubles."""

    def __init__(self, learner: Learner, dims: int, rows: int | None) -> None:
        self._learner, self._stream = learner, Stream(dims)
        self._room = (
            PLANE_FRAMES if dims == 2 else MODEL_FRAMES if learner.device == "model" else BOARD_FRAMES
        )
        self._spacing = -(-rows // self._room) if rows else 16
        self._early = EARLY if dims == 2 else 0
        self._frames: list[Frame] = []

    def next_frame(self, sample: int) -> int:
        """Pieces must end at these samples."""
        spacing = self._spacing_at(sample + 1)
        following = (sample // spacing + 1) * spacing
        return self._early if sample < self._early < following else following

    def add(self, samples: Samples, result: Result) -> None:
        self._stream.add(samples, result.label)
        length = self._stream.length
        if self._is_wanted(length):
            self._frames = [frame for frame in self._frames if self._is_wanted(frame.sample)]
            self._frames.append(Frame(length, self._learner.map()))

    def story(self, title: str, columns: Sequence[str]) -> Story:
        learner, length, points = self._learner, self._stream.length, self._stream.points
        report = learner.report()
        first = report.samples - length
        forgetful = learner.memory is not None and learner.memory < CAPACITY / 4
        frames = [*(frame for frame in self._frames if frame.sample < length), Frame(length, learner.map())]
        return Story(
            printable(title),
            axis_names(columns),
            report,
            learner.memory,
            knees_of(learner),
            first,
            points.shifted(first),
            (self._stream.latest if forgetful else points).shifted(first),
            [frame._replace(sample=frame.sample + first) for frame in frames],
            learner.landscape(),
            _velocity(learner, frames[-1].map) if learner.dims == 2 else None,
        )

    def _is_wanted(self, sample: int) -> bool:
        return sample == self._early or sample % self._spacing_at(self._stream.length) == 0

    def _spacing_at(self, length: int) -> int:
        return self._spacing << ((length - 1) // (self._spacing * self._room)).bit_length()


def _velocity(learner: Learner, map: Map) -> Velocity | None:
    """At a lattice of cells within the basins."""
    cells = np.flatnonzero(map.label >= 0)
    if not len(cells):
        return None
    places = np.divmod(cells, math.isqrt(len(map.label)))
    rows, columns = (place % (np.ptp(place) // ARROWS + 1) == 0 for place in places)
    return learner.velocity(map.x[cells[rows & columns]])


def knees_of(learner: Learner) -> list[float | None]:
    return [axis.knee for axis in learner._started.window.axes]
