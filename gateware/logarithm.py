"""From a depth to its height."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import HEIGHT_FRACTION_BITS, SUM_BITS, WORD_BITS
from ..sw_model.tables import logarithm_corrections
from .moments import SHIFT_BITS
from .pipeline import delayed
from .primitives import Ram, table
from .series_sum import SUM

STRIDES = (16, 8, 4, 2, 1)


class Logarithm(wiring.Component):
    """`512·log2(depth·2^shift)`, or 0 if `depth` is not positive: one every clock, `delay` clocks later."""

    delay = 2 + len(STRIDES) + Ram.delay
    depth: In(SUM)
    shift: In(SHIFT_BITS)
    height: Out(WORD_BITS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        value, zeros = delayed(m, Mux(self.depth[-1], 0, self.depth[:-1])), Cat()
        for stride in STRIDES:
            empty = ~value[-stride:].any()
            # Only the bits that later strides can still bring into the fraction are kept.
            lifted = Mux(empty, value << stride, value)[: len(value)]
            value, zeros = (
                delayed(m, lifted[-(stride + HEIGHT_FRACTION_BITS) :]),
                delayed(m, Cat(empty, zeros)),
            )
        fraction, corrections = value[:-1], logarithm_corrections()
        octave = delayed(m, self.shift + (SUM_BITS - 2)) - zeros
        rough = delayed(m, Cat(fraction, octave), Ram.delay, WORD_BITS)
        height = rough + table(m, fraction, corrections, range(max(corrections) + 1))
        m.d.comb += self.height.eq(
            delayed(m, Mux(delayed(m, value[-1], Ram.delay), height, 0), shape=WORD_BITS)
        )
        return m
