"""Running the core at full rate with nothing attached."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import stimulus
from ..sw_model.formats import WORD_BITS
from .pipeline import delayed, register


class Stimulus(wiring.Component):
    """After `start`, offers `blocks` blocks of `words` pseudo-random samples, moving on with each `take`."""

    def __init__(self, words: int) -> None:
        self._words = words
        pulses = {"start": In(1), "take": In(1), "blocks": In(WORD_BITS)}
        super().__init__(pulses | {"offering": Out(1), "samples": Out(words * WORD_BITS)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        states = [register(stimulus.STATE_BITS, "state") for _ in stimulus.seeds(self._words)]
        for state, seed in zip(states, stimulus.seeds(self._words), strict=True):
            with m.If(self.take | ~self.offering):
                m.d.sync += state.eq(Mux(self.offering, stimulus.step(state), seed))
        noise = [Cat(states).word_select(n, WORD_BITS) for n in range(self._words)]
        m.d.comb += self.samples.eq(Cat(stimulus.sample(word)[:WORD_BITS] for word in noise))

        # A block is long, so the count of blocks has time to settle between two ends.
        within, blocks = register(stimulus.BLOCK_BITS, "within"), register(WORD_BITS, "blocks")
        ends, final = register(1, "ends"), delayed(m, blocks == 1)
        ended, some = delayed(m, self.take & ends), delayed(m, self.blocks.any())
        with m.If(self.start):
            m.d.sync += blocks.eq(self.blocks)
        with m.Elif(ended):
            m.d.sync += blocks.eq(blocks - 1)
        with m.If(~self.offering):
            m.d.sync += [within.eq(0), ends.eq(0), self.offering.eq(some & self.start)]
        with m.Elif(self.take):
            m.d.sync += [within.eq(within + 1), ends.eq(within == (1 << stimulus.BLOCK_BITS) - 2)]
            m.d.sync += self.offering.eq(~(ends & final))
        return m


class Checksum(wiring.Component):
    """Fletcher's two running sums, over the `results` of every clock with `valid`."""

    def __init__(self, lanes: int) -> None:
        members = {"results": In(WORD_BITS).array(lanes), "valid": In(1), "clear": In(1)}
        super().__init__(members | {"low": Out(WORD_BITS), "high": Out(WORD_BITS)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, valid = self.results[0], self.valid
        if len(self.results) > 1:
            word = delayed(m, stimulus.mixed([delayed(m, it, 2) for it in self.results]), shape=WORD_BITS)
            valid = delayed(m, valid, 3)
        added = Signal()
        m.d.sync += added.eq(valid)
        with m.If(valid):
            m.d.sync += self.low.eq(self.low + word)
        with m.If(added):
            m.d.sync += self.high.eq(self.high + self.low)
        with m.If(self.clear):
            m.d.sync += [self.low.eq(0), self.high.eq(0)]
        return m
