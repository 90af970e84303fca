"""From a depth to its height."""

from functools import partial
from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import HEIGHT_FRACTION_BITS, SUM_BITS, WORD_BITS
from ..sw_model.tables import logarithm_corrections
from .moments import SHIFT_BITS
from .pipeline import aligned, delayed
from .primitives import Ram, table
from .series_sum import SUM

STRIDES = (16, 8, 4, 2, 1)


class Logarithm(wiring.Component):
    """`512·log2(depth·2^shift)`, or 0 if `depth` is not positive: one every clock, `delay` clocks later.

    If `steady`, the depth must hold for that long.
    """

    delay = 2 + len(STRIDES) + Ram.delay
    depth: In(SUM)
    shift: In(SHIFT_BITS)
    height: Out(WORD_BITS)

    def __init__(self, steady: bool = False) -> None:
        self._steady = steady
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        align = partial(aligned, m, steady=self._steady)
        value, zeros = align(self.depth[:-1]), Cat()
        for stride in STRIDES:
            empty = ~value[-stride:].any()
            # Only the bits that later strides can still bring into the fraction are kept.
            lifted = Mux(empty, value << stride, value)[: len(value)]
            value, zeros = delayed(m, lifted[-(stride + HEIGHT_FRACTION_BITS) :]), align(Cat(empty, zeros))
        fraction, corrections = value[:-1], logarithm_corrections()
        octave = delayed(m, self.shift + (SUM_BITS - 2)) - zeros
        rough = align(Cat(fraction, octave)[:WORD_BITS], Ram.delay)
        height = rough + table(m, fraction, corrections, range(max(corrections) + 1))
        positive = align(value[-1] & ~align(self.depth[-1], 1 + len(STRIDES)), Ram.delay)
        m.d.comb += self.height.eq(delayed(m, Mux(positive, height, 0), shape=WORD_BITS))
        return m
