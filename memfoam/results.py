"""What a learner gives back. Everything is in the user's own units."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from .samples import Floats
from .sw_model.device import Event
from .window import Labels


class Result(NamedTuple):
    """What the device answered as each sample arrived."""

    label: Labels  #: The id of the sample's category, or -1.
    density: Floats  #: To about 1 %, and 0 where nothing has been seen.
    events: list[Event]  #: Births and deaths of categories.


@dataclass(frozen=True)
class Category:
    id: int
    center: list[float]  #: The bottom of its well.
    share: float  #: Of the landscape's volume.


@dataclass(frozen=True)
class Report:
    samples: int  #: All that were given, those `outside` and `skipped` included.
    outside: int
    skipped: int
    width: list[float]
    range: list[tuple[float, float]]
    categories: list[Category]  #: In the order of their ids.
    crowded: bool  #: There are more wells than ids, and the surplus has no label.
    retries: int
    lost_events: int

    def as_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return asdict(self)


class Map(NamedTuple):
    """In two dimensions the cells make a square, with x changing fastest."""

    x: Floats
    label: Labels
    density: Floats


class Landscape(NamedTuple):
    x: Floats
    density: Floats


class Velocity(NamedTuple):
    x: Floats
    velocity: Floats  #: In the shape of `x`.
