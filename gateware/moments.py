"""The long-term moments: forgetting, adding an epoch, and turning them into coefficients."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..sw_model import formats as f
from ..sw_model.design import Design
from ..sw_model.registers import MOMENT_STRIDE
from .accumulator import Chain, sum_words
from .arithmetic import ROUND_DELAY, SHIFT_RIGHT_DELAY, round_to_word, shift_right
from .bus import Window
from .pipeline import count, delayed, either, gated, held, pulses, register
from .primitives import Multiplier, Ram, delay_line, multiply, table

WORD = unsigned(f.WORD_BITS)
SHIFT_BITS = 7
POSITION_BITS = exact_log2(MOMENT_STRIDE)

# When each thing happens to a word, in clocks after its address is presented.
READ = Ram.delay + 1
SCALE_DELAY = Multiplier.delay + 2 + f.FACTOR_BITS // f.WORD_BITS
LOST = READ + SCALE_DELAY
UPDATED = LOST + 2
WEIGHED = UPDATED + SCALE_DELAY


class _Beats:
    """Tells which word of a moment is passing any place in the pipeline."""

    def __init__(self, m: Module, start: Any) -> None:
        self._ring = register(MOMENT_STRIDE, "beats")
        m.d.sync += self._ring.eq(Mux(start, 1, self._ring.rotate_left(1)))

    def __call__(self, word: int, at: int) -> Any:
        return self._ring[(word + at) % MOMENT_STRIDE]

    def beyond(self, words: int, at: int) -> Any:
        return either([self(word, at) for word in range(words, MOMENT_STRIDE)])


def _scaled(m: Module, name: str, word: Any, factor: Any, beats: _Beats, at: int) -> Any:
    """A stream of sign-extended moments, times `factor` over 2^32 and rounded down, `SCALE_DELAY` later."""
    low = multiply(m, f"{name}_low", word, factor[: f.WORD_BITS])
    high = multiply(m, f"{name}_high", delayed(m, Mux(beats(-1, at), 0, word)), factor[f.WORD_BITS :])
    at += Multiplier.delay
    column = delayed(m, low + high)
    total, carry = Signal(len(column) + 1), register(len(column) + 1 - f.WORD_BITS, "carry")
    m.d.comb += total.eq(column + carry)
    m.d.sync += carry.eq(Mux(beats(-1, at + 1), 0, total[f.WORD_BITS :]))
    return delayed(m, total[: f.WORD_BITS])


def _add_serially(m: Module, one: Any, other: Any, last: Any, carry_in: int = 0) -> Any:
    total, carry = Signal(f.WORD_BITS + 2), register(1, "carry")
    m.d.comb += total.eq(Cat(1, one) + Cat(carry, other))
    m.d.sync += carry.eq(Mux(last, carry_in, total[-1]))
    return delayed(m, total[1:-1])


class Moments(wiring.Component):
    """Works through the moments a word a clock, so their 96 bits cost no wide logic.

    `start` drains the chain into them, after they have decayed if `decay`. Then the coefficients stream out,
    one every second clock, the weight first. `done` comes within `clocks`. If `compact`, weighing takes a
    second pass, through the multipliers that did the forgetting.
    """

    def __init__(self, design: Design, chain_delay: int, compact: bool = False) -> None:
        self._design, self._compact = design, compact
        # Sums meet the moments one word in, above the guard.
        self._lead = chain_delay + 1 - (LOST - 2 + 1)
        one_pass = MOMENT_STRIDE * design.moments + WEIGHED
        self.clocks = max(self._lead, 0) + (1 + compact) * one_pass + 2 * design.moments + 16 + compact
        super().__init__(
            {
                "start": In(1),
                "decay": In(1),
                "forgetting": In(f.FACTOR_BITS),
                "ask": Out(Chain),
                "sums": In(Chain),
                "coefficient": Out(signed(f.WORD_BITS)),
                "is_weight": Out(1),
                "is_term": Out(1),
                "shift": Out(SHIFT_BITS),
                "done": Out(1),
                "window": In(Window),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        size = self._design.moments * MOMENT_STRIDE
        m.submodules.weighed = weighed = Ram(WORD, size, single_port=True)
        again, second_pass = Signal(), Signal()
        start = pulses(m, self.start, max(self._lead, 0))[-1] | again
        address, reading, read_all = count(m, start, 0, size + WEIGHED - 1, range(size + WEIGHED + 1))
        beats = _Beats(m, start)

        def place(at: int) -> tuple[Any, Any]:
            """The address of the word that is `at` clocks down the pipeline, and whether there is one."""
            behind = delayed(m, address - (at - 1))
            return behind[:-1], delayed(m, reading & (address >= at - 1) & (address < size + at - 1))

        asking = Signal()
        with m.If(pulses(m, self.start, max(-self._lead, 0))[-1]):
            m.d.sync += asking.eq(1)
        with m.Elif(read_all):
            m.d.sync += asking.eq(0)
        turn = register(range(MOMENT_STRIDE), "turn")
        m.d.sync += turn.eq(Mux(asking, turn + 1, 0))
        m.d.comb += self.ask.ask.eq(delayed(m, asking & (turn == 0)))

        def gain(at: int) -> Any:
            """The gain of the word that is `at` clocks down the pipeline."""
            behind = place(at - Ram.delay)[0] if at > Ram.delay else address
            return table(m, behind[POSITION_BITS:], self._design.gains.factors, f.FACTOR_BITS)

        factor, (behind, writing) = Signal(f.FACTOR_BITS), place(UPDATED - 1)
        m.submodules.moments = moments = Ram(WORD, size)
        m.d.comb += moments.read_address.eq(Mux(reading, address, self.window.address))
        lost, updated = self._update(m, moments, factor, beats, behind, writing & ~second_pass)
        forgetting = self._forgetting(m, moments, address[POSITION_BITS:])
        if self._compact:
            m.d.sync += [again.eq(read_all & ~second_pass), second_pass.eq(second_pass ^ read_all)]
            m.d.comb += factor.eq(delayed(m, Mux(second_pass, gain(READ - 1), forgetting)))
            word, at, weighed_all = lost, LOST, read_all & second_pass
        else:
            m.d.comb += factor.eq(delayed(m, forgetting))
            word, at, weighed_all = (
                _scaled(m, "weigh", updated, gain(UPDATED), beats, UPDATED),
                WEIGHED,
                read_all,
            )
        weighed_address, weighing = place(at)
        m.d.comb += weighed.write(weighed_address, word, weighing)
        self._measure(
            m, start, word, weighed_address[:POSITION_BITS], weighing & ~beats.beyond(f.MOMENT_WORDS, at)
        )
        self._normalise(m, weighed, pulses(m, weighed_all, 4)[-1])
        return m

    def _forgetting(self, m: Module, moments: Ram, moment: Any) -> Any:
        """The share that `moment` loses, `READ - 1` clocks later: half, once the weight is full."""
        top = f.WEIGHT * MOMENT_STRIDE + f.MOMENT_WORDS - 1
        excess = self._design.full_bits + f.WEIGHT_FRACTION_BITS - (f.MOMENT_WORDS - 2) * f.WORD_BITS
        full, too_heavy = Signal(), delayed(m, moments.write_data[excess:].any())
        with m.If(delayed(m, moments.write_enable & (moments.write_address == top))):
            m.d.sync += full.eq(too_heavy)
        decays = delayed(m, self.decay & ((moment == f.WEIGHT) | (moment >= f.TALLIES)), READ - 1)
        return gated(Mux(held(m, full, self.start), 1 << f.FACTOR_BITS - 1, self.forgetting), decays)

    def _update(
        self, m: Module, moments: Ram, factor: Any, beats: _Beats, behind: Any, writing: Any
    ) -> tuple[Any, Any]:
        """Returns each word times `factor`, at `LOST`, and its new value, at `UPDATED`."""
        design, window = self._design, self.window
        m.d.comb += window.answer.eq(moments.read_data)

        def extended(word: Any, words: int, at: int) -> Any:
            result = register(WORD, "extended")
            m.d.sync += result.eq(Mux(beats.beyond(words, at), result[-1].replicate(f.WORD_BITS), word))
            return result

        old = extended(moments.read_data, f.MOMENT_WORDS, READ - 1)
        lost = _scaled(m, "decay", old, factor, beats, READ)

        addend = extended(self.sums.word, 1 + sum_words(design.basis.term_bits), LOST - 2)
        with m.If(beats(0, LOST - 2)):
            m.d.sync += addend.eq(0)
        grown = _add_serially(m, delay_line(m, old, SCALE_DELAY - 1), addend, beats(-1, LOST - 1))
        new = _add_serially(m, grown, ~lost, beats(-1, LOST), carry_in=1)

        updated = extended(new, f.MOMENT_WORDS, UPDATED - 1)
        with m.If(window.write):
            m.d.sync += updated.eq(window.data)
        written = delayed(m, Mux(window.write, window.address, behind), shape=moments.write_address.shape())
        enable = delayed(m, writing | window.write)
        m.d.comb += moments.write(written, updated, enable)
        return lost, updated

    def _measure(self, m: Module, start: Any, word: Any, position: Any, valid: Any) -> None:
        """Find the shift. A number ends where a bit last differs from the one below, whatever its sign."""
        changes = delayed(m, word ^ Cat(delayed(m, word[-1]), word[:-1]))
        some = delayed(m, changes.any() & delayed(m, valid))
        changes, position = delayed(m, changes), delayed(m, position, 2)
        top, seen = register(position.shape(), "top"), register(WORD, "seen")
        with m.If(start):
            m.d.sync += [top.eq(1), seen.eq(0)]
        with m.Elif(some & (position >= top)):
            m.d.sync += [top.eq(position), seen.eq(changes | gated(seen, position == top))]
        m.d.sync += self.shift.eq(Cat(0, 0, 0, 0, top - 1))
        for bit in range(f.WORD_BITS):
            with m.If(seen[bit]):
                m.d.sync += self.shift[:4].eq(bit)

    def _normalise(self, m: Module, weighed: Ram, start: Any) -> None:
        moments = self._design.moments
        moment, low, last = count(m, start, 0, moments - 1, range(moments), pace=2)
        m.d.comb += weighed.read_address.eq(delayed(m, Cat((self.shift[4:] + ~low)[:POSITION_BITS], moment)))
        pair = Cat(delayed(m, weighed.read_data), weighed.read_data)
        m.d.comb += self.coefficient.eq(
            round_to_word(m, shift_right(m, pair, self.shift[:4], signed(f.WORD_BITS + 1)))
        )
        delay = 2 + Ram.delay + SHIFT_RIGHT_DELAY + ROUND_DELAY
        m.d.comb += [
            self.is_weight.eq(pulses(m, start, delay + 1)[-1]),
            self.is_term.eq(pulses(m, low & (moment >= f.TALLIES), delay)[-1]),
            self.done.eq(pulses(m, last, delay)[-1]),
        ]
