"""The mapper, with each well finder and the naming, on rougher ground than any series makes."""

from unittest.mock import patch

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb.utils import get_sim_time
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter

from memfoam.gateware.mapper import Mapper
from memfoam.sw_model import formats as f
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Rule
from memfoam.sw_model.model import mapper
from memfoam.sw_model.model.landscape import height
from tb.blocks.support import Ports, Together
from tb.simulate import CLOCK_NS, parameters, run_bench, start

DESIGNS = {"line": Design(terms=32), "plane": Design(terms=8, dims=2)}
#: Each ground is smoothed over this many cells.
SMOOTHING = {"line": [6, 6, 6, 3, 3, 3, 1, 1, 0, 0, 12, 12, 2, 2] * 2, "plane": [4, 4, 2, 1, 3]}
WEIGHT, SHIFT = 9000, 12
LAX = Rule(0, 0, f.WORD_MASK, 0)


class Twin:
    """The model's mapper, given depths in place of moments."""

    def __init__(self, design):
        self.design, self._constants = design, mapper.Constants.of(design)
        self.map, self.ids = np.zeros(design.cells, np.uint16), np.zeros(f.MAX_CATEGORIES + 1, np.uint16)
        self.last_label = self.events = 0

    def draw(self, rule, cells, depths):
        def sweep(*arguments):
            arguments[-1][cells] = [height(depth, SHIFT) for depth in depths]

        previous, coefficients = self.map.copy(), np.full(self.design.moments, WEIGHT, np.int16)
        with patch.multiple(mapper, normalise=lambda *_: SHIFT, sweep=sweep):
            self.last_label, _, self.crowded = mapper.draw.py_func(
                self._constants, rule, None, previous, self.ids, self.last_label, coefficients, self.map
            )
        self.events += np.count_nonzero((self.ids & f.ID_ALIVE != 0) != (self.ids & f.ID_WAS_ALIVE != 0))


def grounds(design, smoothing):
    """Rules, and depths that drift from one map to the next, with voids and now and then plateaus."""
    rules = [Rule.of(design), LAX, Rule.of(design, z=1, dip=0.3, floor=0.05, hysteresis=4)]
    rng, side = np.random.default_rng(1), design.grid.last - design.grid.first + 1
    noise = rng.normal(size=(side,) * design.dims)
    for number, cells in enumerate(smoothing):
        noise = 0.95 * noise + 0.3 * rng.normal(size=noise.shape)
        smooth = gaussian_filter(noise, cells).ravel()
        octaves = (smooth - smooth.min()) / np.ptp(smooth) * rng.choice([3, 8, 18])
        octaves = np.floor(octaves) if number % 4 == 2 else octaves
        deepest = min(rng.choice([30, 3000]) * 2.0 ** (design.gains.unit - SHIFT), 2 ** (f.SUM_BITS - 2))
        yield rules[number // 2 % len(rules)], (deepest * 2 ** (octaves - octaves.max())).astype(int) - 1


def combs(design, cells):
    """Lone wells at consecutive heights, so that some lie exactly on each threshold of the rule."""
    depths = np.zeros(cells, int)
    depths[5:125:10] = 2 ** (20 - np.arange(12) / (2 * f.OCTAVE))
    third = height(depths.max(), SHIFT) - 3
    for rule in LAX._replace(floor=3), LAX._replace(evidence=third), Rule(0, 0, 2, 4):
        yield rule, depths


async def draw(block, depths, clocks):
    """Returns what is painted, by address."""
    await block.play({"depth": [WEIGHT, *[0] * 20], "is_weight": [1, *[0] * 20]})
    await block.play({"depth": depths, "is_depth": 1})
    await block.play({"last": 1})
    deadline, painted = get_sim_time("ns") + clocks * CLOCK_NS, {}
    await RisingEdge(block["paint__write"])
    while not block["done"].value:
        await block.edge
        if block["paint__write"].value:
            painted[int(block["paint__address"].value)] = int(block["paint__result"].value)
    assert get_sim_time("ns") <= deadline
    return painted


@cocotb.test(timeout_time=50, timeout_unit="ms")
@cocotb.parametrize(name=list(DESIGNS))
async def draws_the_models_map(dut, name):
    design, block = DESIGNS[name], Ports(dut, name)
    twin, grid, crowded = Twin(design), design.grid, set()
    cells = np.arange(grid.first, design.cells - grid.first)
    await start(dut, clocks=32)
    block.set(wiping=1, commit=1, shift=SHIFT)
    await block.fill("maps", np.arange(2 * design.cells), 0)
    await block.fill("ids", np.arange(2 << f.LABEL_BITS), 0)
    block.set(wiping=0)
    for number, (rule, depths) in enumerate([*grounds(design, SMOOTHING[name]), *combs(design, len(cells))]):
        bank = number % 2
        block.set(bank=bank, last_label=twin.last_label)
        block.set(**{f"rule__{field}": value for field, value in rule._asdict().items()})
        painted = await draw(block, depths, parameters()["clocks"][name])
        twin.draw(rule, cells, depths)
        assert list(painted) == (cells + (1 - bank) * design.cells).tolist()
        assert_array_equal(list(painted.values()), twin.map[cells], f"map {number}")
        await ClockCycles(dut.clk, 4)
        assert (int(block["events"].value), bool(block["crowded"].value)) == (twin.events, twin.crowded)
        crowded.add(twin.crowded)
    assert crowded == {False, True}
    assert twin.events > f.MAX_CATEGORIES


def test_the_mapper():
    blocks = {name: Mapper(design) for name, design in DESIGNS.items()}
    run_bench(Together(blocks), __name__, clocks={name: block.clocks for name, block in blocks.items()})
