"""What a build fixes that can change a result, and the constants that follow from it."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import formats as f
from .errors import MemfoamError
from .series import FULL_SCALE, Basis, basis
from .terms import evaluating_terms, learning_terms

DEFAULT_TERMS = {1: 64, 2: 32}
MAX_TERMS_2D = 44  #: The moments of any more do not fit the register bus's address space.
ZOOM_DROPPED_BITS = 6
ZOOM_FRACTION_BITS = 3


@dataclass(frozen=True)
class Grid:
    """The map's cells along one axis."""

    bits: int
    zoom: int  #: In eighths: how much of full scale is stretched over the cells.
    first: int  #: Cells outside `first` to `last` lie beyond the window, and stay empty.
    last: int

    @property
    def cells(self) -> int:
        return 1 << self.bits

    @property
    def dropped_bits(self) -> int:
        """From a zoomed point down to its cell."""
        return f.WORD_BITS - ZOOM_DROPPED_BITS + ZOOM_FRACTION_BITS - self.bits

    @property
    def step(self) -> int:
        """The distance between the points at which neighbouring cells are evaluated."""
        return round((1 << f.WORD_BITS + ZOOM_FRACTION_BITS - self.bits) / self.zoom)

    @property
    def points(self) -> NDArray[np.int64]:
        """Where each cell is evaluated."""
        return (np.arange(self.cells) - self.cells // 2) * self.step + self.step // 2

    def cell_of(self, points: NDArray[np.integer]) -> NDArray[np.int64]:
        """The cell that holds each point, or -1."""
        zoomed = (points.astype(np.int64) >> ZOOM_DROPPED_BITS) * self.zoom
        cell = (zoomed >> self.dropped_bits) + self.cells // 2
        return np.where((cell >= 0) & (cell < self.cells), cell, -1)


@dataclass(frozen=True)
class Gains:
    """From moments to coefficients, and the units that result.

    The landscape's *depth* is the sum of all dents, each 1 at its deepest. It is a sum of coefficients times
    terms, times 2^(shift - `unit`).
    """

    factors: tuple[int, ...]  #: One for each tally and moment, over 2^32.
    unit: int
    density_offset: int  #: Takes a cell's height, less the weight's, to its density code.
    dent_density: float  #: The density per width (per square width) that a depth of 1 a sample stands for.


@dataclass(frozen=True)
class Design:
    """Builds that share a design give the same bits, whatever their folding, lanes or board."""

    series: str = "mehler"
    terms: int = DEFAULT_TERMS[1]
    dims: int = 1

    def __post_init__(self) -> None:
        if self.dims not in DEFAULT_TERMS:
            raise MemfoamError(f"samples have 1 or 2 dimensions, not {self.dims}")
        basis(self.series, self.terms)
        if self.dims == 2 and (self.series != "mehler" or self.terms > MAX_TERMS_2D):
            raise MemfoamError(f"two dimensions take the mehler series and at most {MAX_TERMS_2D} terms")

    def __str__(self) -> str:
        return f"{self.dims}-D {self.series} with {self.terms} terms"

    @property
    def basis(self) -> Basis:
        return basis(self.series, self.terms)

    @property
    def moments(self) -> int:
        """How many long-term sums there are, tallies included."""
        return f.TALLIES + self.terms**self.dims

    @property
    def grid(self) -> Grid:
        share = self.basis.window * self.basis.codes_per_width / FULL_SCALE
        eighths = 1 << ZOOM_FRACTION_BITS
        if self.dims == 2:
            return Grid(bits=6, zoom=round(eighths / share), first=0, last=63)
        half = math.ceil(128 * share)
        return Grid(bits=8, zoom=eighths, first=128 - half, last=127 + half)

    @property
    def cells(self) -> int:
        """In the whole map. Cell `x + 64·y` is at column x of row y."""
        return self.grid.cells**self.dims

    @property
    def max_wells(self) -> int:
        """A series of n terms has no more than n/2 wells along a line."""
        return min(f.MAX_CATEGORIES, self.terms // 2 + 1) if self.dims == 1 else f.MAX_CATEGORIES

    @property
    def full_bits(self) -> int:
        """Once 2^`full_bits` samples are held, everything is halved, so that no moment can wrap."""
        return (f.MOMENT_WORDS - 1) * f.WORD_BITS - 2 - self.basis.term_bits

    @property
    def gains(self) -> Gains:
        return _gains(self)

    def height_of(self, depth: float) -> int:
        """The height of a landscape that is `depth` dents deep."""
        return round((math.log2(depth) + self.gains.unit) * f.OCTAVE)


@cache
def _gains(design: Design) -> Gains:
    series = design.basis
    learning, evaluating = learning_terms(series), evaluating_terms(series)
    steps = series.damping * 2.0**series.beta_bits / np.array(series.betas[1:-1])
    dent = np.cumprod([series.scale, *steps]) * learning.unit * evaluating.unit
    if series.series == "mehler":
        peak = 1 / math.sqrt(2 * math.pi)
    else:
        peak = float(dent * learning.table[FULL_SCALE] @ evaluating.table[FULL_SCALE].astype(float))
    dent /= peak
    dropped = f.PRODUCT_DROPPED_BITS
    if design.dims == 2:
        dent = np.outer(dent, dent).ravel() * FULL_SCALE
        dropped += f.PRODUCT_DROPPED_BITS + f.ROW_DROPPED_BITS
    lift = -math.frexp(dent.max() * (1 + 2.0**-30))[1]
    unit = lift + f.WORD_BITS - 1 - dropped

    # The weight shares the coefficients' shift, so it is kept well below them, yet not so far as to vanish.
    first = dent[0] * 2.0 ** (lift + series.term_bits - 1)
    weight_drop = max(1, f.WEIGHT_FRACTION_BITS - round(math.log2(first)) + 3 + 2 * design.dims)
    weight_unit = f.WEIGHT_FRACTION_BITS + f.WORD_BITS - 1 - weight_drop
    factors = [1 << f.FACTOR_BITS - weight_drop] + [0] * (f.TALLIES - 1)
    factors += [f.quantise(gain * 2.0**lift, f.FACTOR_BITS) for gain in dent]
    offset = (weight_unit - unit) * f.OCTAVE + (f.DENSITY_OF_ONE << f.DENSITY_DROPPED_BITS)
    return Gains(tuple(factors), unit, offset + (1 << f.DENSITY_DROPPED_BITS - 1), peak**design.dims)
