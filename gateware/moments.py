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
from .primitives import Multiplier, Ram, multiply, table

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


def _scaled(m: Module, word: Any, factor: Any, beats: _Beats, at: int) -> Any:
    """A stream of sign-extended moments, times `factor` over 2^32 and rounded down, `SCALE_DELAY` later."""
    low, high = (multiply(m, word, factor.word_select(half, f.WORD_BITS)) for half in range(2))
    at += Multiplier.delay
    column = delayed(m, low + delayed(m, Mux(beats(-1, at), 0, high)))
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
    one every second clock, the weight first. `done` comes within `clocks`.
    """

    def __init__(self, design: Design, chain_delay: int) -> None:
        self._design = design
        # Sums meet the moments one word in, above the guard.
        self._lead = chain_delay + 1 - (LOST - 2 + 1)
        self.clocks = max(self._lead, 0) + (MOMENT_STRIDE + 2) * design.moments + WEIGHED + 16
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
        m.submodules.weighed = weighed = Ram(WORD, size)
        start = pulses(m, self.start, max(self._lead, 0))[-1]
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

        updated = self._update(m, address, reading, beats, *place(UPDATED - 1))
        moment = place(UPDATED - Ram.delay)[0][POSITION_BITS:]
        gain = table(m, moment, self._design.gains.factors, f.FACTOR_BITS)
        word = _scaled(m, updated, gain, beats, UPDATED)
        weighed_address, weighing = place(WEIGHED)
        m.d.comb += weighed.write(weighed_address, word, weighing)
        self._measure(
            m, start, word, weighed_address[:POSITION_BITS], weighing & ~beats.beyond(f.MOMENT_WORDS, WEIGHED)
        )
        self._normalise(m, weighed, pulses(m, read_all, 4)[-1])
        return m

    def _update(self, m: Module, address: Any, reading: Any, beats: _Beats, behind: Any, writing: Any) -> Any:
        design, window = self._design, self.window
        m.submodules.moments = moments = Ram(WORD, design.moments * MOMENT_STRIDE)
        m.d.comb += moments.read_address.eq(Mux(reading, address, window.address))
        m.d.comb += window.answer.eq(moments.read_data)

        def extended(word: Any, words: int, at: int) -> Any:
            result = register(WORD, "extended")
            m.d.sync += result.eq(Mux(beats.beyond(words, at), result[-1].replicate(f.WORD_BITS), word))
            return result

        full = Signal()
        halving = held(m, full, self.start)
        moment = address[POSITION_BITS:]
        decays = delayed(m, self.decay & ((moment == f.WEIGHT) | (moment >= f.TALLIES)), READ - 1)
        factor = delayed(m, gated(Mux(halving, 1 << f.FACTOR_BITS - 1, self.forgetting), decays))
        old = extended(moments.read_data, f.MOMENT_WORDS, READ - 1)
        lost = _scaled(m, old, factor, beats, READ)

        addend = extended(self.sums.word, 1 + sum_words(design.basis.term_bits), LOST - 2)
        with m.If(beats(0, LOST - 2)):
            m.d.sync += addend.eq(0)
        grown = _add_serially(m, delayed(m, old, SCALE_DELAY - 1), addend, beats(-1, LOST - 1))
        new = _add_serially(m, grown, ~lost, beats(-1, LOST), carry_in=1)

        updated = extended(new, f.MOMENT_WORDS, UPDATED - 1)
        with m.If(window.write):
            m.d.sync += updated.eq(window.data)
        written = delayed(m, Mux(window.write, window.address, behind), shape=moments.write_address.shape())
        enable = delayed(m, writing | window.write)
        m.d.comb += moments.write(written, updated, enable)
        top = f.WEIGHT * MOMENT_STRIDE + f.MOMENT_WORDS - 1
        excess = design.full_bits + f.WEIGHT_FRACTION_BITS - (f.MOMENT_WORDS - 2) * f.WORD_BITS
        too_heavy = delayed(m, updated[excess:].any())
        with m.If(delayed(m, enable & (written == top))):
            m.d.sync += full.eq(too_heavy)
        return updated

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
