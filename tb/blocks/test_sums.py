"""An epoch's accumulators against plain sums, and the long-term moments against the model's."""

from collections import deque
from random import Random

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles

from memfoam.gateware.accumulator import Accumulator, sum_words
from memfoam.gateware.bus import WINDOW_DELAY
from memfoam.gateware.moments import Moments
from memfoam.sw_model import formats as f
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import to_words
from memfoam.sw_model.model.moments import add, forget, normalise
from memfoam.sw_model.registers import MOMENT_STRIDE
from tb.blocks.support import Ports, Together
from tb.model.support import as_integers, as_moments, signed_integers
from tb.simulate import parameters, run_bench, start

#: The bits of a term, the fold and the laps. The deepest fold keeps its sums in RAM.
ACCUMULATORS = {"unfolded": (16, 1, 1), "wide": (28, 3, 3), "deep": (16, 8, 5)}
#: The design and the delay of its chain.
MOMENTS = {"near": (Design(terms=6), 2), "far": (Design("gram-charlier", 6), 20)}


@cocotb.test
@cocotb.parametrize(name=list(ACCUMULATORS))
async def an_accumulator_gives_each_sum_and_then_passes_asks_on(dut, name):
    (bits, fold, laps), block, rng = ACCUMULATORS[name], Ports(dut, name), np.random.default_rng(1)
    limit, words = 1 << bits - 1, sum_words(bits)
    epochs = [np.zeros((1, fold), int), *(rng.integers(-limit, limit, (n, fold)) for n in (1, 2, 40))]
    epochs += [np.full((70, fold), extreme) for extreme in (-limit, limit - 1)]
    await start(dut)
    for number, terms in enumerate(epochs):
        turn, lap = np.divmod(np.arange(terms.size), fold)
        flush = (turn == len(terms) - 1) & (lap < laps)
        await block.play({"term": terms.ravel() * (lap < laps), "lap": lap, "flush": flush})
        await ClockCycles(dut.clk, fold * Accumulator.delay)
        asks = np.arange((laps + 1) * fold * MOMENT_STRIDE) % (fold * MOMENT_STRIDE) == 0
        got = await block.play({"i__ask": asks}, {"o__ask": 1, "o__word": 1})
        await ClockCycles(dut.clk, 2 * fold - 1)  # back in step with the laps
        if number:  # the first only empties what powered up at random
            sums = [*terms.sum(axis=0)[:laps].tolist(), 0]
            assert (
                got["o__word"].reshape(laps + 1, -1)[:, :words].tolist() == to_words(sums)[:, :words].tolist()
            )
            assert got["o__ask"][asks].tolist() == [0] * laps + [1]


async def remember(block, sums, design, chain_delay, clocks):
    """Play the chain for one run. Returns the weight's coefficient and the terms'."""
    unasked = deque(to_words(sums)[:, : sum_words(design.basis.term_bits)].tolist())
    due, coefficients = {}, []
    for clock in range(clocks):
        block.set(start=clock == 0, sums__word=due.get(clock, 0))
        await block.edge
        if block["ask__ask"].value and unasked:
            due |= dict(enumerate(unasked.popleft(), clock + chain_delay))
        if block["is_weight"].value or block["is_term"].value:
            coefficients.append(block["coefficient"].value.to_signed())
        if block["done"].value:
            return coefficients
    raise AssertionError(f"not done within {clocks} clocks")


@cocotb.test
@cocotb.parametrize(name=list(MOMENTS))
async def moments_forget_add_and_normalise(dut, name):
    (design, chain_delay), block, rng = MOMENTS[name], Ports(dut, name), Random(1)
    addresses = (MOMENT_STRIDE * np.arange(design.moments)[:, None] + np.arange(f.MOMENT_WORDS)).ravel()
    full = design.full_bits + f.WORD_BITS + f.WEIGHT_FRACTION_BITS
    await start(dut, clocks=32)
    for bits in range(1, f.MOMENT_WORDS * f.WORD_BITS - 1, 3):
        before = signed_integers(rng, design.moments, bits)
        before[f.WEIGHT] = (1 << full) - bits % 2 if bits > 80 else rng.getrandbits(bits)
        sums = signed_integers(rng, design.moments, min(bits, design.basis.term_bits + f.WORD_BITS))
        forgetting, decay = rng.choice([1, rng.getrandbits(32), 2**32 - 1]), bits % 5 != 0
        await block.fill("window", addresses, to_words(before).ravel())
        block.set(forgetting=forgetting, decay=decay)
        await ClockCycles(dut.clk, 2 * WINDOW_DELAY)
        got = await remember(block, sums, design, chain_delay, parameters()["clocks"][name])

        moments, coefficients = as_moments(before), np.empty(design.moments, np.int16)
        if decay:
            forget(moments, forgetting, design.full_bits)
        add(moments, np.array(sums))
        assert int(block["shift"].value) == normalise(moments, np.array(design.gains.factors), coefficients)
        assert got == [coefficients[f.WEIGHT], *coefficients[f.TALLIES :]]
        stored = await block.play(
            {"window__address": addresses.repeat(WINDOW_DELAY + 1)}, {"window__answer": 0}
        )
        words = stored["window__answer"][WINDOW_DELAY :: WINDOW_DELAY + 1]
        assert words.tolist() == to_words(as_integers(moments)).ravel().tolist()


def test_sums():
    moments = {name: Moments(*arguments) for name, arguments in MOMENTS.items()}
    blocks = moments | {name: Accumulator(*arguments) for name, arguments in ACCUMULATORS.items()}
    run_bench(Together(blocks), __name__, clocks={name: block.clocks for name, block in moments.items()})
