"""The windows that could hold the samples."""

import math
from dataclasses import dataclass, replace

import numpy as np

from . import spread
from .options import Interval
from .samples import Floats
from .sw_model.design import Design
from .sw_model.errors import MemfoamError
from .window import Axis, room, unwarp, warp

CODE_WIDTH = 0.7  #: In ADC steps. Any finer, and each code would be a well.
CODE_WIDTH_AT_ZERO = 0.55  #: The same on the asinh scale, whose dents are wider everywhere else.
KNEE_CODES = 3.0  #: The least knee, in ADC steps.
KNEE_WIDTHS = 5.0  #: The knee that goes with a given width: far out, a dent is a fifth of its sample wide.
TIGHT_MARGIN = 0.5  #: Widths between the thin ends of the bulk and the edge, where resolution is scarce.
HEAVY_TAIL = 0.01  #: What lies further in than this share keeps twice that margin.
TAILS_TO_FIT = (spread.TAIL, 0.001, 0.002, 0.005)  #: How much a given width may leave out at each end.
FINEST = 1e-150  #: The product of two widths is still a float.


@dataclass(frozen=True)
class Placing:
    """One axis's options and samples. Lengths are on the warped scale."""

    design: Design
    ordered: Floats
    width: float | None
    range: Interval | None
    knee: float | None
    step: float
    provisional: bool  #: The window can still widen.
    tail: float = spread.TAIL

    @classmethod
    def of(
        cls,
        design: Design,
        values: Floats,
        width: float | None,
        range: Interval | None,
        asinh: bool,
        provisional: bool,
    ) -> "Placing":
        ordered, knee = np.sort(values), None
        step = spread.code_step(ordered)
        if asinh:
            knee = KNEE_WIDTHS * width if width else max(spread.knee(ordered) or 1.0, KNEE_CODES * step)
        return cls(design, warp(ordered, knee), width, range, knee, step, provisional)

    @property
    def bulk(self) -> Interval:
        return spread.bulk(self.ordered, self.tail if self.design.series == "mehler" else 0)

    def deviation(self, values: Floats) -> float:
        """Of those `values` that lie in the bulk."""
        low, high = self.bulk
        inside = values[(values >= low) & (values <= high)]
        return float((inside - low).std()) if len(inside) else 0.0

    def trimmed(self, tail: float) -> "Placing":
        return self if self.width or self.range else replace(self, tail=tail)

    def axis(self, wanted: float, tight: bool = False) -> Axis:
        """The given width, or else the nearest to `wanted` that holds the bulk."""
        centre = self._centre()
        width = self.width or max(wanted, self._finest(centre, tight))
        if self.range:
            low, high = warp(np.array(self.range), self.knee)
            if self.design.series == "legendre":
                width = (high - low) / 2
            elif self.width:
                self._check_fit((low, high), "the range", "narrow the range")
        return Axis(float(centre), float(width), self.knee, self.range)

    def _centre(self) -> float:
        if self.range:
            return float(warp(np.array(self.range), self.knee).mean())
        low, high = self._held_at(self.width) if self.width else self.bulk
        if self.design.series == "gram-charlier" and not self.width:  # it converges about the mean
            return float(self.ordered.clip(low, high).mean())
        return (low + high) / 2

    def _held_at(self, width: float) -> Interval:
        """As much of the bulk as a window of this width can hold."""
        for tail in TAILS_TO_FIT:
            ends = spread.bulk(self.ordered, tail)
            if ends[1] - ends[0] <= 2 * width * self.design.basis.window:
                break
        self._check_fit(ends, "these samples", "give a range to learn only a part")
        return ends

    def _check_fit(self, ends: Interval, what: str, other_cure: str) -> None:
        assert self.width
        window = self.design.basis.window
        needed = (ends[1] - ends[0]) / (2 * window)
        if needed > self.width * (1 + 1e-9):
            low, high = unwarp(np.array(ends), self.knee)
            raise MemfoamError(
                f"width {self.width:g} is too fine for {what} ({low:.6g} to {high:.6g}), as the window of "
                f"{self.design.terms} terms is {2 * window:.3g} widths across; use a width of at least "
                f"{_rounded_up(needed):g} or more terms, or {other_cure}"
            )

    def _finest(self, centre: float, tight: bool) -> float:
        def reach(ends: Interval) -> float:
            return max(centre - ends[0], ends[1] - centre)

        scarce = room(self.design, TIGHT_MARGIN)
        finest = reach(self.bulk) / room(self.design)
        if tight:
            heavy = reach(spread.bulk(self.ordered, max(self.tail, HEAVY_TAIL)))
            finest = max(heavy / room(self.design, 2 * TIGHT_MARGIN), reach(self.bulk) / scarce)
        if self.range:
            finest = max(finest, reach(warp(np.array(self.range), self.knee)) / scarce)
        if not finest:
            # A constant has no scale. A window that can widen starts too fine, and the first change sets it.
            finest = abs(centre) * 2**-40 or 1e-30 if self.provisional else abs(centre) * 2**-10 or 1.0
        return max(finest, (CODE_WIDTH_AT_ZERO if self.knee else CODE_WIDTH) * self.step, FINEST)


def _rounded_up(value: float) -> float:
    """To three figures."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 2)
    return math.ceil(value / unit) * unit
