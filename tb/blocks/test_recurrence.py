"""The recurrence against the model's table of terms, for each series, unfolded and folded."""

import cocotb
import numpy as np
from numpy.testing import assert_array_equal

from memfoam.gateware.recurrence import Recurrence
from memfoam.sw_model.series import FULL_SCALE, SERIES, basis
from memfoam.sw_model.terms import evaluating_terms, learning_terms
from tb.blocks.support import Ports, Together
from tb.simulate import parameters, run_bench, start

TERMS = 9  # leaves the last folded stage short
TURNS = 400
# Gram-Charlier alone evaluates other terms than it learns.
KINDS = [*((series, learning_terms) for series in SERIES), ("gram-charlier", evaluating_terms)]
CASES = {f"kind{number}_fold{fold}": (*kind, fold) for number, kind in enumerate(KINDS) for fold in (1, 4)}


@cocotb.test
@cocotb.parametrize(name=[cocotb.Param(name, name) for name in CASES])
async def gives_every_term_on_time(dut, name):
    series, terms, fold = CASES[name]
    constants, delays, rng = basis(series, TERMS), parameters()["delays"][name], np.random.default_rng(1)
    points = rng.integers(-constants.reach, constants.reach, TURNS)
    valid, live = rng.random((2, TURNS)) < 0.85
    points[:5], valid[:5], live[:5] = (-constants.reach, -1, 0, 1, constants.reach), True, True
    await start(dut, clocks=max(delays))  # nothing but time empties the pipeline

    turn = np.arange(TURNS * fold) % fold == 0
    inputs = {
        "i__point": points.repeat(fold),
        "i__valid": valid.repeat(fold) & turn,
        "i__live": live.repeat(fold),
    }
    inputs = {member: np.pad(values, (0, max(delays))) for member, values in inputs.items()}
    taps = [f"taps__{order // fold}__term" for order in range(TERMS)]
    got = await Ports(dut, name).play(inputs, dict.fromkeys(taps, 0), signed=taps)
    expected = terms(constants).table[points + FULL_SCALE] * (valid & live)[:, None]
    for order, (tap, delay) in enumerate(zip(taps, delays, strict=True)):
        assert_array_equal(got[tap][delay::fold][:TURNS], expected[:, order], f"term {order}")


def test_the_recurrence():
    blocks = {
        name: Recurrence(basis(series, TERMS), terms(basis(series, TERMS)), fold, tag=1)
        for name, (series, terms, fold) in CASES.items()
    }
    delays = {name: [block.delay(order) for order in range(TERMS)] for name, block in blocks.items()}
    run_bench(Together(blocks), __name__, delays=delays)
