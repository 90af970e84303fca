"""An epoch's sums in two dimensions."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..sw_model.build import STAGE_CLOCKS, Build
from ..sw_model.formats import WORD_BITS
from ..sw_model.terms import learning_terms
from .accumulator import Accumulator, Chain, link
from .pipeline import count, delayed, held, register
from .primitives import Multiplier, Ram, multiply
from .recurrence import TERM_DELAY, WORD, Recurrence, orders


class PlaneSums(wiring.Component):
    """Sums every product of a term of the first axis with a term of the second: a sample every `fold` clocks.

    Each term of the first axis is held for `fold` clocks, while the stages of the second stream past it.
    The first sum can be asked for `delay` clocks after a `flush`.
    """

    def __init__(self, build: Build) -> None:
        basis, self._fold = build.design.basis, build.fold
        self._orders = orders(basis.terms, build.fold)
        # A sample's terms come out five clocks apart, so they wait in RAM, under its number, for the last.
        self._number_bits = ceil_log2(basis.terms * STAGE_CLOCKS // build.fold + 4)
        self._axes = [
            Recurrence(basis, learning_terms(basis), build.fold, 1 + self._number_bits) for _ in "xy"
        ]
        self.chain_delay = basis.terms * len(self._orders)
        self.delay = self._axes[0].delay(basis.terms) + build.fold + Accumulator.delay + 8
        members = {"valid": In(1), "live": In(1), "flush": In(1), "points": In(WORD).array(2)}
        super().__init__(members | {"i": In(Chain), "o": Out(Chain)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        number = register(self._number_bits, "number")
        m.d.sync += number.eq(number + self.valid)
        for name, axis, point in zip("xy", self._axes, self.points, strict=True):
            m.submodules[f"press_{name}"] = axis
            m.d.comb += [axis.i.valid.eq(self.valid), axis.i.live.eq(self.live), axis.i.point.eq(point)]
            m.d.comb += axis.i.tag.eq(Cat(self.flush, number))

        final = self._axes[0].taps[-1]
        whole = delayed(m, final.valid & (final.lap == len(self._orders[-1]) - 1), TERM_DELAY)
        tag = held(m, delayed(m, final.tag, TERM_DELAY), whole)
        lap, reading, _ = count(m, whole, 0, self._fold - 1, range(self._fold))
        first, second = (
            [self._in_order(m, tap, Cat(lap, tag[1:]), reading) for tap in axis.taps] for axis in self._axes
        )
        starts = delayed(m, whole, Ram.delay + 2)
        lap, flush = (delayed(m, value, Ram.delay + 1) for value in (lap, reading & tag[0]))

        # Everything moves along the columns a register at a time, so that all wires stay short.
        accumulators: list[Accumulator] = []
        for stream, own in zip(first, self._orders, strict=True):
            stream = delayed(m, stream, own.start)
            for _ in own:
                term = held(m, stream, starts)
                starts, lap, flush, *second = (delayed(m, it) for it in (starts, lap, flush, *second))
                for other, others in zip(second, self._orders, strict=True):
                    product = multiply(m, f"cross_{len(accumulators)}", term, other)
                    accumulator = Accumulator(WORD_BITS, self._fold, len(others))
                    later = Multiplier.delay + 1
                    m.d.comb += [
                        accumulator.term.eq(delayed(m, (product[WORD_BITS - 2 :] + 1) >> 1, shape=WORD)),
                        accumulator.lap.eq(delayed(m, lap, later)),
                        accumulator.flush.eq(delayed(m, flush & (lap < len(others)), later)),
                    ]
                    accumulators.append(accumulator)
        link(m, wiring.flipped(self.i), accumulators, wiring.flipped(self.o))
        return m

    def _in_order(self, m: Module, tap: Any, address: Any, reading: Any) -> Any:
        waiting = Ram(WORD, 1 << len(address))
        m.submodules += waiting
        written = Signal.like(address)
        m.d.comb += written.eq(delayed(m, Cat(tap.lap, tap.tag[1:]), TERM_DELAY))
        m.d.comb += waiting.write(written, tap.term, delayed(m, tap.valid, TERM_DELAY))
        m.d.comb += waiting.read_address.eq(address)
        return delayed(m, waiting.read_data & delayed(m, reading, Ram.delay).replicate(WORD_BITS), shape=WORD)
