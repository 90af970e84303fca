# amaranth: UnusedElaboratable=no
"""The core's wide ports against the bit-accurate model, which knows nothing of lanes."""

from dataclasses import replace

import cocotb
import numpy as np
import pytest
from amaranth import Signal

from memfoam import MemfoamError
from memfoam.gateware.core import Core
from memfoam.hw.driver import Driver, writes
from memfoam.sw_model import formats as f
from memfoam.sw_model.build import LANE_BITS, Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Conditioning
from tb.core import scenarios
from tb.core.bench_link import BenchLink, cut_short, describe, described, on_twin
from tb.core.full_rate import answers_on_time, hardest_run
from tb.core.scenarios import clusters, labels, settings_for
from tb.simulate import parameters, receive, run_bench, send, start

bench = cocotb.test(timeout_time=50, timeout_unit="ms")
DROPPED_BITS = f.WORD_BITS - LANE_BITS
HOSTLESS_REFRESH = 8000
EVERY_CODE = np.arange(f.UNUSABLE, f.LARGEST, 1 << DROPPED_BITS, np.int16)[:, None]


def coarse(codes):
    return codes >> DROPPED_BITS << DROPPED_BITS


def turns(codes):
    rows = (codes.view(np.uint16) >> DROPPED_BITS).reshape(-1, described().lanes).tolist()
    return [sum(code << LANE_BITS * lane for lane, code in enumerate(row)) for row in rows]


def unpacked(answers):
    size = 2 * described().lanes
    return np.frombuffer(b"".join(answer.to_bytes(size, "little") for answer in answers), "<u2")


class WideLink(BenchLink):
    async def stream(self, codes):
        items = turns(codes)
        cocotb.start_soon(send(self._dut, "wide_i", items, self._rng, self._idle))
        return unpacked(await receive(self._dut, "wide_o", len(items)))


class WideDriver(Driver):
    def load(self, settings, snapshot=None):
        super().load(settings, snapshot)
        self.access(writes(wide=1))

    def snapshot(self):
        """While `wide`, the register `left` counts turns rather than samples."""
        snapshot, refresh = super().snapshot(), self._settings.refresh
        return replace(snapshot, phase=refresh - (refresh - snapshot.phase) * self.lanes)


def random_codes(twin):
    """Every code among clusters, with two surveys in one epoch."""
    design = twin.design
    twin.load(settings_for(design, refresh=512, forgetting=0x1234_5678))
    codes = np.concatenate([coarse(clusters(design, 1120, seed=1, places=(-0.6, 0.55))), EVERY_CODE])
    codes = np.random.default_rng(2).permutation(codes)
    for part in np.split(codes[:640], [560]):
        twin.learn(part)
        twin.survey()
    assert labels(twin.learn(codes[640:]).results)
    twin.check_everything()


def repeated_codes(twin):
    """An epoch of one code, then three codes, so that each lane meets every pattern of recent repeats."""
    lanes = twin.device.lanes
    twin.load(settings_for(twin.design, refresh=200 * lanes))
    codes = np.random.default_rng(3).choice(np.array([-9600, -64, 9600], np.int16), (700 * lanes, 1))
    codes[: 210 * lanes] = -64
    assert labels(twin.learn(codes).results)
    twin.snapshot()


def conditioned_codes(twin):
    twin.load(settings_for(twin.design, refresh=128, axes=(Conditioning(9000, 1111, 4032, 14976),)))
    codes = coarse(np.random.default_rng(4).normal(9000, 3500, (352, 1)).astype(np.int16))
    codes[-4:, 0] = 3968, 4032, 14976, 15040
    assert labels(twin.learn(codes).results)
    assert twin.survey().tallies.outside > 5


@bench
@cocotb.parametrize(
    (
        ("scenario", "idle"),
        [(random_codes, 0.3), (repeated_codes, 0), (repeated_codes, 0.3), (conditioned_codes, 0)],
    )
)
async def matches_the_model(dut, scenario, idle):
    await start(dut)
    await on_twin(WideLink(dut, idle), scenario, WideDriver)


@bench
async def forgets_its_counts_at_a_reset(dut):
    design, link = described().design, WideLink(dut)
    codes = coarse(clusters(design, 1024, seed=5))

    def learns(twin):
        twin.device.access(writes(wide=1))
        twin.learn(codes[:64])
        twin.snapshot()

    await start(dut)
    for clocks in (20, 500):  # while the first bank fills, and while it drains
        await on_twin(link, lambda twin: twin.load(settings_for(design, refresh=256)), WideDriver)
        await cut_short(dut, "wide_i", turns(codes), clocks)
        await on_twin(link, learns, WideDriver)


@bench
async def the_narrow_ports_still_work(dut):
    await start(dut)
    await on_twin(BenchLink(dut), lambda twin: scenarios.learns_clusters(twin, epochs=2))


async def matches_at_full_rate(dut, settings, codes):
    codes = coarse(codes)
    answers = await answers_on_time(dut, turns(codes), 1, parameters()["latency"], "wide_")
    np.testing.assert_array_equal(unpacked(answers), scenarios.predicted(described().design, settings, codes))


@bench
async def never_stalls_and_answers_on_time(dut):
    settings, codes = hardest_run(described().design, parameters()["min_refresh"], epochs=4)
    await start(dut)
    await on_twin(WideLink(dut), lambda twin: twin.load(settings), WideDriver)
    await matches_at_full_rate(dut, settings, codes)


@bench
async def counts_the_longest_epoch_of_one_code(dut):
    def fills_a_count(twin):
        twin.load(settings_for(twin.design, refresh=f.MAX_REFRESH))
        twin.learn(np.zeros((f.MAX_REFRESH, 1), np.int16))
        assert twin.survey().tallies.weight == f.MAX_REFRESH
        twin.snapshot()

    await start(dut)
    await on_twin(WideLink(dut, idle=0), fills_a_count, WideDriver)


@cocotb.test(timeout_time=50, timeout_unit="ms", skip=True)
async def starts_wide_with_no_host(dut):
    await start(dut)
    await matches_at_full_rate(dut, *hardest_run(described().design, HOSTLESS_REFRESH, epochs=4))


def run_lanes(core, cases):
    core.wide_o.ready = Signal()  # Amaranth cannot make a port of a constant
    timing = {"min_refresh": core.min_refresh, "latency": core.latency}
    run_bench(core, __name__, testcase=cases, build=describe(core.build), **timing)


@pytest.mark.parametrize(
    ("lanes", "fold", "cases"),
    [(4, 1, None), (2, 2, ["matches_the_model", "never_stalls_and_answers_on_time"])],
)
def test_lanes(lanes, fold, cases):
    run_lanes(Core(Build(Design(terms=12), fold, None, lanes)), cases)


@pytest.mark.slow
def test_sixteen_lanes_of_64_terms():
    run_lanes(
        Core(Build.fastest(Design(), lanes=16)), ["matches_the_model", "never_stalls_and_answers_on_time"]
    )


def test_lanes_with_no_host():
    build = Build.fastest(Design(terms=8), lanes=2)
    settings, _ = hardest_run(build.design, HOSTLESS_REFRESH, epochs=4)
    run_lanes(Core(build, settings, wide=True), "starts_wide_with_no_host")


@pytest.mark.parametrize(("lanes", "refresh"), [(1, 4096), (4, 4098), (4, 4)])
def test_a_wide_start_needs_lanes_and_whole_turns(lanes, refresh):
    build = Build.fastest(Design(terms=8), lanes)
    with pytest.raises(MemfoamError, match="cannot start wide"):
        Core(build, settings_for(build.design, refresh=refresh), wide=True)
