"""What every device is to the host, be it the model, a simulation or a board. All values here are codes."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from . import formats as f
from .design import Design

Words = NDArray[np.uint16]
Codes = NDArray[np.int16]

#: By default a well stands out by this many standard errors. A plane gives chance more places to work in.
SIGNIFICANCE = {1: 3.0, 2: 3.3}
DIP = {1: 0.05, 2: 0.13}  #: And by this share of its depth. A plane's coarse cells make a ridge uneven.


class Conditioning(NamedTuple):
    """One axis: samples from `low` to `high` are accepted, and become `(sample - centre)·gain/256`."""

    centre: int = 0
    gain: int = 1 << f.GAIN_FRACTION_BITS
    low: int = -f.LARGEST + 1
    high: int = f.LARGEST - 1


class Rule(NamedTuple):
    """Which wells are categories. Each threshold is in steps of height, 512 to a factor of two."""

    evidence: int  #: The height of the shallowest well that can stand alone.
    dip: int  #: How far any saddle must lie below the well.
    floor: int  #: How far a well may lie below the deepest.
    hysteresis: (
        int  #: For a well that stands already, this comes off `evidence`, and half of it off the floor.
    )

    @classmethod
    def of(
        cls,
        design: Design,
        z: float | None = None,
        dip: float | None = None,
        floor: float = 2**-11,
        hysteresis: float = 2.0,
    ) -> "Rule":
        """From a significance, two shares of a depth, and the ratio of evidence to be born and to stay."""

        def steps(ratio: float) -> int:
            return round(float(np.log2(ratio)) * f.OCTAVE)

        depth = (SIGNIFICANCE[design.dims] if z is None else z) ** 2 * 2 ** (-design.dims / 2)
        dip = DIP[design.dims] if dip is None else dip
        evidence = design.height_of(depth) if depth else 0
        return cls(max(evidence, 0), steps(1 / (1 - dip)), steps(1 / floor), steps(hysteresis))


@dataclass(frozen=True)
class Settings:
    """Everything that can change at run time."""

    axes: tuple[Conditioning, ...]
    rule: Rule
    refresh: int = 4096
    forgetting: int = 0  #: The share of the moments that is lost at the start of each epoch, over 2^32.
    freeze: bool = False  #: Label and count, but learn nothing and keep the map.

    @classmethod
    def after_reset(cls, design: Design) -> "Settings":
        return cls((Conditioning(),) * design.dims, Rule.of(design))


@dataclass
class Snapshot:
    """Everything that a device has learned."""

    moments: Words  #: (tallies + moments, 6): two's complement, low word first, with 16 fraction bits.
    maps: Words  #: (2, cells): results for the open epoch, then for the next one.
    ids: Words  #: (64,): the record of each label. Entry 0 is unused.
    last_label: int = 0  #: The label last given out afresh; the search for a free one starts after it.
    phase: int = 0  #: Samples in the open epoch. They are in `moments` already.

    @classmethod
    def empty(cls, design: Design) -> "Snapshot":
        shapes = (design.moments, f.MOMENT_WORDS), (2, design.cells), f.MAX_CATEGORIES + 1
        moments, maps, ids = (np.zeros(shape, np.uint16) for shape in shapes)
        return cls(moments, maps, ids)


def to_integers(moments: Words) -> list[int]:
    """Moments as Python integers, fraction bits included."""
    return [int.from_bytes(row.astype("<u2").tobytes(), "little", signed=True) for row in moments]


def to_words(integers: list[int]) -> Words:
    """The inverse of `to_integers`."""
    data = b"".join(value.to_bytes(2 * f.MOMENT_WORDS, "little", signed=True) for value in integers)
    return np.frombuffer(data, "<u2").astype(np.uint16).reshape(-1, f.MOMENT_WORDS)


class Tallies(NamedTuple):
    weight: float  #: Samples learned, less what has been forgotten.
    samples: int
    outside: int
    skipped: int

    @classmethod
    def of(cls, moments: Words) -> "Tallies":
        weight, *counts = to_integers(moments[: f.TALLIES])
        return cls(weight / 2 ** (f.WORD_BITS + f.WEIGHT_FRACTION_BITS), *(n >> f.WORD_BITS for n in counts))


class Survey(NamedTuple):
    """The landscape as of the latest sample."""

    map: Words  #: A result for each cell.
    shift: int  #: Depth is what `evaluate` gives times 2^(`shift` - `design.gains.unit`).
    crowded: bool  #: There are more wells than labels, and the surplus has none.
    tallies: Tallies


class Event(NamedTuple):
    sample: int  #: How many samples had been seen at the end of the epoch that changed the map.
    id: int
    born: bool


@dataclass
class Answers:
    results: Words
    events: list[Event] = field(default_factory=list)
    lost_events: int = 0  #: Events that overran the log of a board.


class Device(Protocol):
    design: Design

    @property
    def retries(self) -> int:
        """Frames sent again."""

    def load(self, settings: Settings, snapshot: Snapshot | None = None) -> None:
        """Forget everything, and start from `snapshot` if there is one."""

    def learn(self, samples: Codes) -> Answers:
        """Stream samples of shape (n, dims)."""

    def survey(self) -> Survey:
        """Build a scratch map that includes the open epoch. It changes no later result."""

    def evaluate(self, points: Codes, axis: int | None = None) -> NDArray[np.int64]:
        """The depth at points of shape (n, dims), as of a `survey` with no sample since.

        With an `axis`, the slope along it, times 12·`design.basis.stencil`. Points, and for a slope the two
        stencil steps either side of them, must lie within `design.basis.reach`.
        """

    def snapshot(self) -> Snapshot: ...

    def close(self) -> None: ...
