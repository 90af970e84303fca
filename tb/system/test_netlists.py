"""What is synthesised is what was tested: each family's netlist, through the board's own UART pins."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from memfoam.boards.bitstream import Project, load_board
from memfoam.hw.selftest import selftest
from memfoam.hw.simulated_line import SimulatedLine
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.formats import BAUD
from tb.core import scenarios
from tb.core.lockstep import driver_on
from tb.system.netlist import Netlist

pytestmark = pytest.mark.slow
SLOWEST_MHZ = 12  # the fewest clocks to a bit


@contextmanager
def synthesised(board, build, mhz):
    Project(board, build, mhz, Path.cwd()).synthesise()
    netlist = Netlist(Path("top.json"))
    verilog = netlist.verilog(board.platform().family, Path("netlist.v"))
    with SimulatedLine("a netlist", verilog, delay=0, clocks_per_bit=mhz * 1e6 / BAUD) as line:
        yield netlist, scenarios.Twin(driver_on(line))


def passes_its_selftest(twin):
    outcome = selftest(twin.device)
    return outcome.moments_match and outcome.labels_match


def test_the_icebreaker():
    board = load_board("icebreaker")
    build = board.plan(Design(), 1)
    with synthesised(board, build, board.clock_mhz(build)) as (netlist, twin):
        (pll,) = netlist.parameters("SB_PLL40_PAD")
        assert 12 * (pll["DIVF"] + 1) / (pll["DIVR"] + 1) / 2 ** pll["DIVQ"] == board.clock_mhz(build)
        assert netlist.parameters("SB_MAC16")
        scenarios.learns_clusters(twin, epochs=3)


def test_lanes_on_an_ecp5():
    build = Build.fastest(Design(terms=12), lanes=2)
    with synthesised(load_board("ulx3s-85f"), build, SLOWEST_MHZ) as (netlist, twin):
        (pll,) = netlist.parameters("EHXPLLL")
        assert 25 * pll["CLKFB_DIV"] * pll["CLKOP_DIV"] / pll["CLKI_DIV"] / pll["CLKOS_DIV"] == SLOWEST_MHZ
        assert netlist.parameters("MULT18X18D")
        assert {ram["REGMODE_B"] for ram in netlist.parameters("DP16KD")} == {"NOREG", "OUTREG"}
        scenarios.learns_clusters(twin, epochs=3)
        assert passes_its_selftest(twin)


def test_two_dimensions_on_an_ecp5():
    build = Build(Design(terms=12, dims=2), fold=12, sweep_fold=6)
    with synthesised(load_board("ulx3s-85f"), build, SLOWEST_MHZ) as (netlist, twin):
        assert {ram["DATA_WIDTH_A"] for ram in netlist.parameters("DP16KD")} == {1, 2, 4, 9, 18}
        scenarios.learns_clusters(twin, epochs=2)
