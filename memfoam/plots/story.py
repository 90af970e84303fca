"""What a picture shows, gathered in bounded memory while a stream runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memfoam import Learner
from memfoam.plots.notation import axis_names, percent, position, printable
from memfoam.plots.stream import Points, Stream
from memfoam.results import Category, Landscape, Map, Report, Result, Velocity
from memfoam.samples import Samples

MODEL_FRAMES, BOARD_FRAMES = 256, 24  #: Of a 1-D landscape's evolution: a board takes time over each.
PLANE_FRAMES = 16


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
        self._frames: list[Frame] = []

    def next_frame(self, sample: int) -> int:
        """Pieces must end at these samples."""
        spacing = self._spacing_at(sample + 1)
        return (sample // spacing + 1) * spacing

    def add(self, samples: Samples, result: Result) -> None:
        self._stream.add(samples, result.label)
        length = self._stream.length
        spacing = self._spacing_at(length)
        if length % spacing == 0:
            self._frames = [frame for frame in self._frames if frame.sample % spacing == 0]
            self._frames.append(Frame(length, self._learner.map()))

    def story(self, title: str, columns: Sequence[str]) -> Story:
        learner, length, points = self._learner, self._stream.length, self._stream.points
        report = learner.report()
        first = report.samples - length
        frames = [*(frame for frame in self._frames if frame.sample < length), Frame(length, learner.map())]
        return Story(
            printable(title),
            axis_names(columns),
            report,
            learner.memory,
            knees_of(learner),
            first,
            points._replace(sample=points.sample + first),
            [frame._replace(sample=frame.sample + first) for frame in frames],
            learner.landscape(),
            learner.velocity() if learner.dims == 2 else None,
        )

    def _spacing_at(self, length: int) -> int:
        return self._spacing << ((length - 1) // (self._spacing * self._room)).bit_length()


def knees_of(learner: Learner) -> list[float | None]:
    return [axis.knee for axis in learner._started.window.axes]
