"""The weight that the recurrence starts from."""

from typing import Any

from amaranth import Const, Module, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.series import Basis
from ..sw_model.terms import Terms, seed_dropped_bits, seed_tables
from .arithmetic import times, times_delay
from .pipeline import aligned, delayed, lookup
from .primitives import Multiplier, Ram, multiply, table

INTERPOLATION_DELAY = 3


class Seed(wiring.Component):
    """`2^(-κ·point²)` as `value·2^-exponent`: a point every clock, `delay` clocks later.

    A `compact` one needs its point held for that long, and takes a second multiplier.
    """

    def __init__(self, basis: Basis, terms: Terms, compact: bool = False) -> None:
        self._basis, self._kappa, self._compact = basis, Const(terms.kappa), compact
        self.delay = (
            Multiplier.delay + times_delay(self._kappa) + INTERPOLATION_DELAY + 2 if terms.kappa else 0
        )
        super().__init__(
            {
                "point": In(signed(f.WORD_BITS)),
                "value": Out(signed(f.WORD_BITS)),
                "exponent": Out(range(terms.largest_exponent + 1)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        (coarse, slopes), steady = seed_tables(), self._compact
        if not self._kappa.value:
            m.d.comb += self.value.eq(coarse[0])
            return m
        square = multiply(m, "square", self.point, self.point)[f.SQUARE_DROPPED_BITS : 2 * f.WORD_BITS - 1]
        power = times(m, square, self._kappa, times_delay(self._kappa), steady)
        power >>= seed_dropped_bits(self._basis)
        fraction = power[: f.SEED_FRACTION_BITS]

        slope = delayed(m, lookup(m, fraction[-f.SEED_SLOPE_BITS :], slopes, range(max(slopes) + 1)))
        fine = aligned(m, fraction[: f.SEED_FINE_BITS], steady=steady)
        fall = (
            multiply(m, "fall", slope, fine) if self._compact else times(m, slope, fine, INTERPOLATION_DELAY)
        )
        step = aligned(m, fraction[f.SEED_FINE_BITS :], 1 + INTERPOLATION_DELAY - Ram.delay, steady=steady)
        value = table(m, step, coarse, f.WORD_BITS - 1) - (fall >> f.SEED_FINE_BITS)
        exponent = (power >> f.SEED_FRACTION_BITS)[: len(self.exponent)]
        m.d.comb += [
            self.value.eq(delayed(m, value, shape=f.WORD_BITS - 1)),
            self.exponent.eq(aligned(m, exponent, INTERPOLATION_DELAY + 2, steady=steady)),
        ]
        return m
