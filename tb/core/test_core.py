"""The whole core against the bit-accurate model."""

import cocotb
import numpy as np
import pytest

from memfoam.gateware.core import Core
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from tb.core import scenarios
from tb.core.bench_link import BenchLink, cut_short, describe, described, on_twin, packed
from tb.core.full_rate import answers_on_time, hardest_run
from tb.simulate import parameters, run_bench, start

TIMEOUT = {"timeout_time": 200, "timeout_unit": "ms"}


async def reset_in_mid_stream(dut, link, clocks):
    design = described().design
    await on_twin(link, lambda twin: twin.load(scenarios.settings_for(design, refresh=8)))
    dut.o__ready.value = 1
    await cut_short(dut, "i", packed(scenarios.clusters(design, 4000, clocks)), clocks)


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
    for clocks in (40, 300, 900, 1500):
        await reset_in_mid_stream(dut, link, clocks)

        def carries_on_unconfigured(twin):
            twin.learn(scenarios.clusters(design, 40, seed=1))
            twin.snapshot()

        await on_twin(link, carries_on_unconfigured)


@cocotb.test(**TIMEOUT)
async def labels_through_stalls_after_a_reset(dut):
    """It reads no map back, which in two dimensions would take most of the time."""
    design, link = described().design, BenchLink(dut)
    await start(dut)
    await reset_in_mid_stream(dut, link, clocks=9000)

    def learns(twin):
        twin.load(scenarios.settings_for(design, refresh=100))
        codes = scenarios.with_extremes(design, scenarios.clusters(design, 290, 1, (-0.85, 0.8)), seed=2)
        assert len(scenarios.labels(twin.learn(codes).results)) >= 2

    await on_twin(link, learns)


@cocotb.test(**TIMEOUT)
async def never_stalls_and_answers_on_time(dut):
    build, given = described(), parameters()
    settings, codes = hardest_run(build.design, given["min_refresh"], given.get("epochs", 4))
    await start(dut)
    await on_twin(BenchLink(dut), lambda twin: twin.load(settings))
    results = await answers_on_time(dut, packed(codes), build.period, given["latency"])
    np.testing.assert_array_equal(results, scenarios.predicted(build.design, settings, codes))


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
    bench(Build(Design(terms=8, dims=2), fold=3, sweep_fold=1), "labels_through_stalls_after_a_reset")


@pytest.mark.slow
def test_the_default_build_takes_a_sample_on_every_clock():
    build = Build.fastest(Design())
    assert build.period == 1
    assert Core(build).min_refresh <= 4096
    bench(build, "never_stalls_and_answers_on_time", epochs=12)


@pytest.mark.slow
def test_two_dimensions_answer_on_time():
    bench(Build(Design(terms=12, dims=2), fold=7, sweep_fold=2), "never_stalls_and_answers_on_time", epochs=3)
