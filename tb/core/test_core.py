"""The whole core against the bit-accurate model."""

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from memfoam.gateware.core import Core
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.model import Model
from tb.core import scenarios
from tb.core.bench_link import BenchLink, describe, described, on_twin, packed
from tb.simulate import parameters, reset, run_bench, send, start

TIMEOUT = {"timeout_time": 200, "timeout_unit": "ms"}


@cocotb.test(**TIMEOUT)
@cocotb.parametrize(scenario=[cocotb.Param(it, it.__name__) for it in scenarios.EVERY_SCENARIO])
async def matches_the_model(dut, scenario):
    await start(dut)
    await on_twin(BenchLink(dut), scenario)


@cocotb.test(**TIMEOUT)
async def learns_clusters(dut):
    await start(dut)
    await on_twin(BenchLink(dut), lambda twin: scenarios.learns_clusters(twin, epochs=2))


@cocotb.test(**TIMEOUT)
async def starts_afresh_after_a_reset_in_mid_stream(dut):
    design, link = described().design, BenchLink(dut)
    await start(dut)
    for clocks in parameters().get("reset_after", [40, 300, 900, 1500]):
        await on_twin(link, lambda twin: twin.load(scenarios.settings_for(design, refresh=8)))
        dut.o__ready.value = 1
        sending = cocotb.start_soon(send(dut, "i", packed(scenarios.clusters(design, 4000, clocks))))
        await ClockCycles(dut.clk, clocks)
        sending.cancel()
        dut.i__valid.value = 0
        await reset(dut, 1)

        def carries_on_unconfigured(twin):
            twin.learn(scenarios.clusters(design, 40, seed=1))
            twin.snapshot()

        await on_twin(link, carries_on_unconfigured)


@cocotb.test(**TIMEOUT)
async def never_stalls_and_answers_on_time(dut):
    build, refresh = described(), parameters()["min_refresh"]
    design, edge = build.design, RisingEdge(dut.clk)
    settings = scenarios.settings_for(
        design, refresh=refresh, forgetting=1 << 31, rule=scenarios.Rule(0, 0, 0xFFFF, 0)
    )
    # As many wells as there can be, and on the move, make the longest maps.
    places = np.linspace(-0.9, 0.9, design.terms // 5 + 1)
    codes = scenarios.clusters(
        design, parameters().get("epochs", 4) * refresh, 1, places, spread=0.002, drift=0.1
    )
    await start(dut)
    await on_twin(BenchLink(dut), lambda twin: twin.load(settings))

    dut.o__ready.value = 1
    cocotb.start_soon(send(dut, "i", packed(codes)))
    clock, taken, answered, results = 0, [], [], []
    while len(results) < len(codes):
        await edge
        clock += 1
        if dut.i__valid.value and dut.i__ready.value:
            taken.append(clock)
        if dut.o__valid.value:
            answered.append(clock)
            results.append(int(dut.o__payload.value))
    assert set(np.diff(taken)) == {build.period}
    assert set(np.subtract(answered, taken)) == {parameters()["latency"]}
    model = Model(design)
    model.load(settings)
    np.testing.assert_array_equal(results, model.learn(codes).results)


def bench(build, testcase=None, **more):
    core = Core(build)
    assert core.latency <= 6
    timing = {"min_refresh": core.min_refresh, "latency": core.latency}
    run_bench(core, __name__, testcase=testcase, build=describe(build), **timing, **more)


QUICK = ["learns_clusters", "never_stalls_and_answers_on_time"]


def test_unfolded():
    bench(Build(Design(terms=16), fold=1, sweep_fold=4))


def test_folded():
    bench(Build(Design(terms=16), fold=3, sweep_fold=1), QUICK)


def test_folded_onto_one_shared_stage():
    bench(
        Build(Design(terms=16), fold=16, sweep_fold=None),
        [*QUICK, "starts_afresh_after_a_reset_in_mid_stream"],
    )


@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_the_thesis_series(series):
    bench(Build(Design(series, 11), fold=1, sweep_fold=4), "learns_clusters")


def test_two_dimensions():
    cases = ["learns_clusters", "starts_afresh_after_a_reset_in_mid_stream"]
    bench(Build(Design(terms=12, dims=2), fold=7, sweep_fold=2), cases, reset_after=[9000])
