"""The blocks that turn one number into another on every clock: conditioner, seed and logarithm."""

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles
from numpy.testing import assert_array_equal

from memfoam.gateware.conditioner import Conditioner
from memfoam.gateware.logarithm import Logarithm
from memfoam.gateware.seed import Seed
from memfoam.sw_model import formats as f
from memfoam.sw_model import terms
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Conditioning
from memfoam.sw_model.model.conditioner import CELL, POINT, REJECTED, condition
from memfoam.sw_model.model.landscape import height
from tb.blocks.support import Ports, Together
from tb.core.scenarios import EXTREMES
from tb.simulate import parameters, run_bench, start

DESIGNS = {
    "line": Design(),
    "plane": Design(terms=32, dims=2),
    "hermite": Design("gram-charlier", 11),
    "legendre": Design("legendre", 11),
}
AXES = [
    Conditioning(),
    Conditioning(9000, 1111, 4000, 15000),
    Conditioning(-30000, 77, f.UNUSABLE, f.LARGEST),  # the offset overflows
    Conditioning(f.LARGEST, f.WORD_MASK, f.UNUSABLE, f.LARGEST),
]


@cocotb.test
@cocotb.parametrize(name=list(DESIGNS))
async def the_conditioner_at_every_boundary(dut, name):
    await start(dut)
    block, rng = Ports(dut, f"conditioner_{name}"), np.random.default_rng(1)
    delays = dict.fromkeys(["point", "unusable", "accepted", "on_map"], Conditioner.delay)
    for axis in AXES:
        table = condition(DESIGNS[name], axis)
        edges = np.flatnonzero(np.diff(table[:, CELL]) | np.diff(table[:, POINT] == REJECTED)) + f.UNUSABLE
        codes = rng.permutation([*edges, *edges + 1, *EXTREMES, *rng.integers(f.UNUSABLE, f.LARGEST, 200)])
        block.set(**{f"axis__{field}": value for field, value in axis._asdict().items()})
        await ClockCycles(dut.clk, Conditioner.delay)
        got = await block.play({"sample": codes}, delays | {"cell": Conditioner.cell_delay}, ["point"])
        points, cells = table[codes - f.UNUSABLE][:, [POINT, CELL]].T
        assert_array_equal(got["unusable"], codes == f.UNUSABLE)
        assert_array_equal(np.where(got["accepted"], got["point"] - f.UNUSABLE, REJECTED), points)
        assert_array_equal(np.where(got["on_map"], got["cell"], REJECTED), cells)


@cocotb.test
@cocotb.parametrize(name=["line", "plane", "hermite"])
async def the_seed(dut, name):
    await start(dut)
    basis, delay = DESIGNS[name].basis, parameters()["delays"][f"seed_{name}"]
    points = np.array([0, basis.reach, *range(-basis.reach, basis.reach, 23)], np.int32)
    got = await Ports(dut, f"seed_{name}").play({"point": points}, {"value": delay, "exponent": delay})
    assert_array_equal([got["value"], got["exponent"]], terms._seed(basis, basis.evaluating_kappa, points))


@cocotb.test
async def the_logarithm(dut):
    await start(dut)
    block, powers = Ports(dut, "logarithm"), 1 << np.arange(f.SUM_BITS - 1)
    anywhere = 2 ** np.random.default_rng(1).uniform(0, f.SUM_BITS - 1, 300)
    depths = [*powers, *2 * powers - 1, *-2 * powers, *range(-1, 2 * f.OCTAVE), *anywhere.astype(int)]
    for shift in (0, 77):
        block.set(shift=shift)
        got = await block.play({"depth": depths}, {"height": Logarithm.delay})
        assert got["height"].tolist() == [height(depth, shift) for depth in depths]


def test_pointwise_blocks():
    blocks = {"logarithm": Logarithm()}
    for name, design in DESIGNS.items():
        blocks[f"conditioner_{name}"] = Conditioner(design)
        blocks[f"seed_{name}"] = Seed(design.basis, terms.evaluating_terms(design.basis))
    run_bench(Together(blocks), __name__, delays={name: block.delay for name, block in blocks.items()})
