"""The pipelined basis evaluator: every term of a series, at each point that it is given."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..sw_model.build import STAGE_CLOCKS
from ..sw_model.formats import CARRY_GUARD_BITS, WORD_BITS
from ..sw_model.series import Basis
from ..sw_model.terms import Terms
from .arithmetic import SHIFT_RIGHT_DELAY, shift_right, times, times_delay
from .pipeline import aligned, delayed, either, gated, lookup, register
from .primitives import Multiplier, delay_line, multiply
from .seed import Seed

WORD = signed(WORD_BITS)
CARRY_BITS = WORD_BITS + CARRY_GUARD_BITS
TERM_DELAY = SHIFT_RIGHT_DELAY + 1


def points(tag: Any) -> wiring.Signature:
    """`valid` takes a turn in the pipeline; unless `live` too, the turn only carries its `tag`."""
    return wiring.Signature({"valid": Out(1), "live": Out(1), "point": Out(WORD), "tag": Out(tag)})


def tap(fold: int, bits: int, tag: Any) -> wiring.Signature:
    """What one stage yields. `term` comes `TERM_DELAY` clocks after the rest, and is zero unless live."""
    members = {"valid": 1, "lap": range(fold), "tag": tag, "term": signed(bits)}
    return wiring.Signature({name: Out(shape) for name, shape in members.items()})


def orders(terms: int, fold: int) -> list[range]:
    """The terms that each stage computes."""
    return [range(first, min(first + fold, terms)) for first in range(0, terms, fold)]


class Stage(wiring.Component):
    """Steps the recurrence once for each of its orders, in `STAGE_CLOCKS` clocks a lap.

    With `value·2^-exponent` as `Q[k]` and `~carry` as `β[k]·Q[k-1]`, a lap takes one multiplier, and shifts
    both by as much as keeps the larger at full precision. Points arrive a multiple of `fold` clocks apart.
    That shares no factor with the length of a lap, so up to five of them interleave and never collide.
    A `compact` stage spends a second multiplier on β, in place of adders.
    """

    def __init__(self, basis: Basis, terms: Terms, own: range, fold: int, tag: Any, compact: bool) -> None:
        self._basis, self._terms, self._orders, self._compact = basis, terms, own, compact
        state = wiring.Signature(
            {
                **points(tag).members,
                "value": Out(WORD),
                "carry": Out(signed(CARRY_BITS)),
                "exponent": Out(range(terms.largest_exponent + 1)),
            }
        )
        super().__init__({"i": In(state), "o": Out(state), "tap": Out(tap(fold, terms.bits, tag))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        basis, terms, laps = self._basis, self._terms, len(self._orders)
        now = {name: register(member.shape, name) for name, member in self.o.signature.members.items()}
        lap = register(range(laps), "lap")
        late = {name: Signal.like(now[name]) for name in ("valid", "live", "tag", "point")}
        late_lap, riders = Signal.like(lap), Cat(*(now[name] for name in late), (lap + 1)[: len(lap)])
        m.d.comb += Cat(*late.values(), late_lap).eq(delay_line(m, riders, STAGE_CLOCKS - 1))
        again = delayed(m, now["valid"] & (lap != laps - 1), STAGE_CLOCKS - 1) if laps > 1 else Const(0)
        next_lap = Mux(again, late_lap, 0)
        m.d.sync += lap.eq(next_lap)

        betas = [basis.betas[order + 1] % (1 << basis.beta_bits) for order in self._orders]
        beta = lookup(m, next_lap, betas, range(max(betas) + 1))
        beta = beta if isinstance(beta, Const) else delayed(m, beta)
        if times_delay(beta) <= Multiplier.delay + 1 and not self._compact:
            scaled = times(m, now["value"], beta, Multiplier.delay + 1)
        else:
            scaled = multiply(m, "scale", now["value"], beta, late=True)
        carry = Signal(signed(CARRY_BITS))
        m.d.comb += carry.eq(scaled << CARRY_GUARD_BITS >> basis.beta_bits)
        product = multiply(m, "step", now["point"], now["value"]) >> WORD_BITS - 1 - CARRY_GUARD_BITS
        # The carry travels inverted, since not every family's adders can subtract.
        following = (product << 1 | 1) + (delay_line(m, now["carry"], Multiplier.delay) << 1 | 1) >> 1
        following = delayed(m, following, shape=signed(CARRY_BITS + 1))

        furthest = max(terms.largest_shifts[order] for order in self._orders) + 1
        size = (following ^ following[-1].replicate(CARRY_BITS)) | (
            carry[:-1] ^ carry[-1].replicate(CARRY_BITS - 1)
        )
        lift, one_hot = register(range(furthest + 1), "lift"), register(furthest + 1, "one_hot")
        m.d.sync += [lift.eq(furthest), one_hot.eq(1 << furthest)]
        for places in reversed(range(furthest)):
            with m.If(size[CARRY_BITS - 1 - places]):
                m.d.sync += [lift.eq(places), one_hot.eq(1 << places)]

        def lifted(value: Any) -> Any:
            if laps == 1 or self._compact:
                return value << lift
            # Larger, but a level shallower, which leaves time to choose between this stage and the last.
            return either([gated(value, chosen) << places for places, chosen in enumerate(one_hot)])

        scales = [*terms.exponents, 0]
        steps = [scales[order] - scales[order + 1] - 1 for order in self._orders]
        step = lookup(m, lap, steps, now["exponent"].shape())
        step = step if isinstance(step, Const) else delayed(m, step)
        exponent = delayed(m, delayed(m, now["exponent"]) + step, STAGE_CLOCKS - 2, now["exponent"].shape())
        late["value"] = Cat(1, lifted(delayed(m, following))[CARRY_GUARD_BITS + 2 : CARRY_BITS + 1])
        late["carry"] = ~(lifted(delayed(m, carry)) >> 1)
        late["exponent"] = exponent + lift
        for name, value in late.items():
            m.d.comb += getattr(self.o, name).eq(value)
            m.d.sync += now[name].eq(Mux(again, value, getattr(self.i, name)))
        with m.If(again):
            m.d.comb += self.o.valid.eq(0)

        m.d.comb += [self.tap.valid.eq(now["valid"]), self.tap.lap.eq(lap), self.tap.tag.eq(now["tag"])]
        m.d.comb += self.tap.term.eq(self._term(m, now))
        return m

    def _term(self, m: Module, now: dict[str, Any]) -> Any:
        bits = self._terms.bits
        near = ceil_log2(bits)
        halves = shift_right(
            m, now["value"] << bits - WORD_BITS + 1, now["exponent"][:near], signed(bits + 1)
        )
        shows = delayed(m, now["valid"] & now["live"] & ~now["exponent"][near:].any(), SHIFT_RIGHT_DELAY)
        return delayed(m, Mux(shows, (halves + 1) >> 1, 0), shape=signed(bits))


class Recurrence(wiring.Component):
    """Takes a point every `fold` clocks, or any multiple of that, and cannot stall.

    Term k shows at the tap of stage `k // fold`, on lap `k % fold`, `delay(k)` clocks after its point.
    If `compact`, all of `i` but `valid` must hold for `STEADY_CLOCKS`.
    """

    def __init__(self, basis: Basis, terms: Terms, fold: int, tag: Any, compact: bool = False) -> None:
        self._seed, self._compact = Seed(basis, terms, compact), compact
        self._stages = [Stage(basis, terms, own, fold, tag, compact) for own in orders(basis.terms, fold)]
        taps = Out(tap(fold, terms.bits, tag)).array(len(self._stages))
        super().__init__({"i": In(points(tag)), "taps": taps})

    def delay(self, order: int) -> int:
        return self._seed.delay + 1 + order * STAGE_CLOCKS + TERM_DELAY

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.seed = seed = self._seed
        first = self._stages[0].i
        m.d.comb += [
            seed.point.eq(self.i.point),
            first.value.eq(seed.value),
            first.carry.eq(~0),
            first.exponent.eq(seed.exponent),
        ]
        for name in self.i.signature.members:
            steady = self._compact and name != "valid"
            m.d.comb += getattr(first, name).eq(aligned(m, getattr(self.i, name), seed.delay, steady=steady))
        for number, stage in enumerate(self._stages):
            m.submodules[f"stage_{number}"] = stage
            wiring.connect(m, stage.tap, wiring.flipped(self.taps[number]))
            if number:
                wiring.connect(m, self._stages[number - 1].o, stage.i)
        return m
