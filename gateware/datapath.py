"""The multipliers: recurrences, the accumulators that learn from them and the sum that evaluates them."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.build import Build
from ..sw_model.terms import evaluating_terms, learning_terms
from .accumulator import Accumulator, Chain, Tally, link
from .landscape import banks, evaluation
from .pipeline import delayed, every, held
from .plane_sums import PlaneSums
from .primitives import Multiplier
from .recurrence import TERM_DELAY, WORD, Recurrence, orders
from .series_sum import SeriesSum


class Datapath(wiring.Component):
    """Learns points that come a multiple of `build.fold` clocks apart, and evaluates the landscape too.

    A turn that is `taken` adds `copies` to each tally named in `counts`, and as many dents if they count
    towards the weight. `settle` clocks after a `flush`, the chain can be asked for the sums. `soon` is
    `taken` a clock early, and `tick` every clock on which `soon` may be high: a shared recurrence gives the
    rest to the sweep.
    """

    def __init__(self, build: Build) -> None:
        self._build, design = build, build.design
        basis = design.basis
        self.sweep_fold = build.sweep_fold or build.fold
        self._copies_bits = f.MAX_REFRESH.bit_length() if build.lanes > 1 else 0
        self._tag = data.StructLayout(
            {
                "last": 1,
                "bank": range(banks(design)),
                "evaluating": int(build.shared),
                "copies": self._copies_bits,
            }
        )
        self._sweep = Recurrence(
            basis, evaluating_terms(basis), self.sweep_fold, self._tag.size, build.compact
        )
        self._sum = SeriesSum(basis.terms, self.sweep_fold, banks(design), self._copies_bits)
        self.evaluation_delay = self._sweep.delay(basis.terms - 1) + self._sum.delay + 1
        if design.dims == 2:
            self._plane = PlaneSums(build)
            self.settle, self.chain_delay = self._plane.delay, 1 + self._plane.chain_delay
        else:
            self._press = (
                self._sweep if build.shared else Recurrence(basis, learning_terms(basis), build.fold, 1)
            )
            self.settle = self._press.delay(0) + Multiplier.delay + Accumulator.delay
            self.chain_delay = 1 + len(self._press.taps)
        super().__init__(
            {
                "tick": In(1),
                "soon": In(1),
                "taken": In(1),
                "counts": In(f.TALLIES),
                "copies": In(max(1, self._copies_bits)),
                "flush": In(1),
                "points": In(WORD).array(design.dims),
                "ask": In(Chain),
                "sums": Out(Chain),
                "evaluation": In(evaluation(design)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.tally = tally = Tally(self._build.design.basis.term_bits, len(self.copies))
        m.d.comb += [tally.counts.eq(self.counts), tally.copies.eq(self.copies), tally.flush.eq(self.flush)]
        wiring.connect(m, wiring.flipped(self.ask), tally.i)
        self._evaluate(m)
        if self._build.design.dims == 1:
            link(m, tally.o, self._press_line(m), wiring.flipped(self.sums))
            return m
        m.submodules.plane = plane = self._plane
        m.d.comb += [
            plane.valid.eq(self.taken),
            plane.live.eq(self.counts[f.WEIGHT]),
            plane.flush.eq(self.flush),
        ]
        m.d.comb += [into.eq(point) for into, point in zip(plane.points, self.points, strict=True)]
        wiring.connect(m, tally.o, plane.i)
        wiring.connect(m, plane.o, wiring.flipped(self.sums))
        return m

    def _evaluate(self, m: Module) -> None:
        m.submodules.sweep, m.submodules.series = sweep, total = self._sweep, self._sum
        port, shared, tag = self.evaluation, self._build.shared, Signal(self._tag)
        learning = self.taken if shared else 0
        m.d.comb += port.turn.eq(delayed(m, self.tick & ~self.soon) if shared else every(m, self.sweep_fold))
        m.d.comb += [tag.last.eq(Mux(learning, self.flush, port.last)), tag.bank.eq(port.bank)]
        m.d.comb += [tag.evaluating.eq(port.valid), tag.copies.eq(self.copies)]
        loads = port.valid | learning if self._build.compact else 1
        m.d.comb += [
            sweep.i.valid.eq(delayed(m, port.valid | learning)),
            sweep.i.live.eq(held(m, port.valid | self.counts[f.WEIGHT], loads) if shared else 1),
            sweep.i.point.eq(held(m, Mux(learning, self.points[0], port.point), loads)),
            sweep.i.tag.eq(held(m, tag.as_value(), loads)),
        ]
        for tap, into in zip(sweep.taps, total.taps, strict=True):
            passing = self._tag(tap.tag)
            m.d.comb += [getattr(into, name).eq(passing[name]) for name in ("last", "bank", "copies")]
            m.d.comb += [into.lap.eq(tap.lap), into.term.eq(tap.term)]
            m.d.comb += into.evaluating.eq(Cat(tap.valid, passing.evaluating).all())
        m.d.comb += [
            getattr(total, name).eq(getattr(port, name)) for name in ("rewind", "load", "coefficient")
        ]
        m.d.comb += total.bank.eq(port.rewind_bank)
        m.d.comb += [port.summed.eq(total.valid), port.summed_last.eq(total.last), port.sum.eq(total.sum)]

    def _press_line(self, m: Module) -> list[Accumulator]:
        build, press = self._build, self._press
        if not build.shared:
            m.submodules.press = press
            m.d.comb += [press.i.valid.eq(self.taken), press.i.live.eq(self.counts[f.WEIGHT])]
            m.d.comb += [press.i.point.eq(self.points[0]), press.i.tag.eq(self.flush)]
        accumulators = []
        for number, own in enumerate(orders(build.design.terms, build.fold)):
            tap, delay = press.taps[number], TERM_DELAY
            term, flush = tap.term, tap.valid & tap.tag[0]
            if build.shared:
                evaluating = self._tag(tap.tag).evaluating
                if self._copies_bits:
                    term, delay = self._sum.products[number], delay + Multiplier.delay
                term = delayed(m, Mux(delayed(m, evaluating, delay), 0, term))
                flush, delay = flush & ~evaluating, delay + 1
            accumulator = Accumulator(build.design.basis.term_bits, build.fold, len(own), self._copies_bits)
            m.d.comb += [accumulator.term.eq(term), accumulator.flush.eq(delayed(m, flush, delay))]
            m.d.comb += accumulator.lap.eq(delayed(m, tap.lap, delay))
            accumulators.append(accumulator)
        return accumulators
