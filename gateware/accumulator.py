"""Plain sums over one epoch, and the chain that drains them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..sw_model import formats as f
from .pipeline import delayed, either, gated, held, register
from .primitives import Ram, delay_line

#: Runs through every accumulator, a register each, so that no wire has to cross the chip. A pulse of `ask`
#: goes to the first with a sum left to give, and is replaced by that sum, low word first.
Chain = wiring.Signature({"ask": Out(1), "word": Out(f.WORD_BITS)})


def sum_words(term_bits: int) -> int:
    return -(-(term_bits + ceil_log2(f.MAX_REFRESH)) // f.WORD_BITS)


def _give(m: Module, i: Any, o: Any, ready: Any, lap: Any, laps: int, total: Any, words: int) -> Any:
    """From `ready` on, answer the next `laps` asks with `total`. Returns the pulse that steps `lap`."""
    giving = register(1, "giving")
    turns = [i.ask & giving]  # with no reset, which would have to reach every corner of the chip
    while len(turns) < words:
        turns.append(delayed(m, turns[-1]))
    wide = Signal(signed(words * f.WORD_BITS))
    m.d.comb += wide.eq(total)
    given = either([gated(wide.word_select(n, f.WORD_BITS), turn) for n, turn in enumerate(turns)])
    m.d.comb += [o.ask.eq(delayed(m, i.ask & ~giving)), o.word.eq(delayed(m, i.word | given))]
    with m.If(ready):
        m.d.sync += [giving.eq(1), lap.eq(0)]
    with m.Elif(turns[-1]):
        m.d.sync += [giving.eq(lap != laps - 1), lap.eq(lap + 1)]
    return turns[-1]


def _sum_until(m: Module, addend: Any, flush: Any, shape: Any) -> Any:
    """The sum of `addend` up to and including the latest clock with `flush`, since the one before."""
    running, total = register(shape, "running"), Signal(shape)
    m.d.comb += total.eq(running + addend)
    m.d.sync += running.eq(Mux(flush, 0, total))
    return held(m, total, flush)


class Accumulator(wiring.Component):
    """Sums `laps` terms, each of which comes round every `fold` clocks.

    `flush` marks an epoch's last addend for that `lap`. Its sum can be asked for `delay` clocks later.
    """

    delay = 2 + Ram.delay

    def __init__(self, term_bits: int, fold: int, laps: int, copies_bits: int = 0) -> None:
        self._fold, self._laps = fold, laps
        self._shape = signed(term_bits + ceil_log2(f.MAX_REFRESH))
        self._words = sum_words(term_bits)
        members = {"term": In(signed(term_bits + copies_bits)), "lap": In(range(fold)), "flush": In(1)}
        super().__init__(members | {"i": In(Chain), "o": Out(Chain)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        lap, words = register(range(self._laps), "giving_lap"), self._words
        if self._fold == 1:
            total = _sum_until(m, self.term, self.flush, self._shape)
            _give(m, self.i, self.o, self.flush, lap, 1, total, words)
            return m
        total, flush, flushed_lap = (
            register(self._shape, "total"),
            delayed(m, self.flush),
            delayed(m, self.lap),
        )
        m.d.sync += total.eq(delay_line(m, Mux(flush, 0, total), self._fold - 1) + self.term)
        m.submodules.sums = sums = Ram(self._shape, self._laps)
        m.d.comb += [*sums.write(flushed_lap, total, flush), sums.read_address.eq(lap)]
        _give(m, self.i, self.o, flush & (flushed_lap == 0), lap, self._laps, sums.read_data, words)
        return m


class Tally(wiring.Component):
    """Counts an epoch's samples: those learned, all, those outside, those skipped. It heads the chain.

    `copies` samples arrive at once, with `counts` a bit for each tally that they add to.
    """

    def __init__(self, term_bits: int, copies_bits: int) -> None:
        self._words = sum_words(term_bits)
        members = {"counts": In(f.TALLIES), "copies": In(copies_bits), "flush": In(1)}
        super().__init__(members | {"i": In(Chain), "o": Out(Chain)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        flushed, totals = delayed(m, self.flush), []
        for counts in self.counts:
            total, addend = register(range(f.MAX_REFRESH + 1), "total"), gated(self.copies, counts)
            m.d.sync += total.eq(Mux(flushed, addend, total + addend))
            totals.append(total)
        totals[f.WEIGHT] <<= f.WEIGHT_FRACTION_BITS

        # The totals queue up for the chain, which takes less logic than choosing among them.
        queue = [register(total.shape(), "queued") for total in totals]
        lap = register(range(f.TALLIES), "giving_lap")
        with m.If(_give(m, self.i, self.o, flushed, lap, f.TALLIES, queue[0], self._words)):
            m.d.sync += [place.eq(behind) for place, behind in pairwise(queue)]
        with m.If(flushed):
            m.d.sync += [place.eq(total) for place, total in zip(queue, totals, strict=True)]
        return m


def link(m: Module, head: Any, accumulators: Sequence[Any], tail: Any) -> None:
    """Add the accumulators to `m`, as one chain from `head` to `tail`."""
    for number, accumulator in enumerate(accumulators):
        m.submodules[f"accumulator_{number}"] = accumulator
        wiring.connect(m, head, accumulator.i)
        head = accumulator.o
    wiring.connect(m, head, tail)
