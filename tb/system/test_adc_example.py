"""The Verilog that the ADC example prints, fed at full rate with no host."""

import runpy
from pathlib import Path

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge

from examples import adc_level_detector as example
from memfoam.hw.verilator import Verilog
from memfoam.sw_model.formats import DENSITY_BITS
from tb.core.scenarios import predicted
from tb.simulate import run_bench, start

LEVELS = np.array([700, 2100, 3400])
WIPE_CLOCKS = 2000
bench = cocotb.test(timeout_time=5, timeout_unit="ms")


def watch(dut, pulse):
    """A list that gains the `level` at each pulse."""
    levels = []

    async def collect():
        while True:
            await RisingEdge(pulse)
            await RisingEdge(dut.clk)
            levels.append(int(dut.level.value))

    cocotb.start_soon(collect())
    return levels


async def convert(dut, codes, period):
    """Returns the levels detected and the number of overruns."""
    await start(dut, converted=0)
    await ClockCycles(dut.clk, WIPE_CLOCKS)
    levels, overruns = watch(dut, dut.detected), watch(dut, dut.overrun)
    for code in codes:
        dut.code.value, dut.converted.value = int(code), 1
        await RisingEdge(dut.clk)
        dut.converted.value = 0
        await ClockCycles(dut.clk, period - 1)
    await ClockCycles(dut.clk, 2 * example.BUILD.period)
    return np.array(levels), len(overruns)


@bench
async def names_three_levels(dut):
    rng, warm_up = np.random.default_rng(1), 2 * example.SETTINGS.refresh
    truth = rng.integers(3, size=warm_up + 100)
    codes = (LEVELS[truth] + rng.normal(0, 60, len(truth))).astype(np.int16)
    levels, overruns = await convert(dut, codes, example.BUILD.period)
    assert overruns == 0
    expected = predicted(example.BUILD.design, example.SETTINGS, codes[:, None]) >> DENSITY_BITS
    np.testing.assert_array_equal(levels, expected)
    np.testing.assert_array_equal(levels[warm_up:], truth[warm_up:] + 1)


@bench
async def reports_each_code_that_it_loses(dut):
    levels, overruns = await convert(dut, [2000] * 40, example.BUILD.period // 2)
    assert len(levels) + overruns == 40
    assert overruns > 0


def test_the_example(capsys):
    runpy.run_path(example.__file__, run_name="__main__")
    Path("level_detector.v").write_text(capsys.readouterr().out)
    run_bench(Verilog([Path("level_detector.v")], "level_detector"), __name__)
