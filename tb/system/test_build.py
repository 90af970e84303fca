"""`memfoam build`: with the real tools, and with stand-ins that fail on demand."""

import json
import sys
from itertools import islice
from pathlib import Path

import pytest
from amaranth import Fragment, Module

from memfoam.boards.bitstream import SEEDS, load_board
from memfoam.boards.catalogue import NAMES
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.formats import MAX_REFRESH

KEYS = {
    *("bitstream", "clock_mhz", "fmax_mhz", "samples_per_clock", "label_latency_clocks"),
    *("luts", "multipliers", "block_rams", "min_refresh"),
}
SMALL = "build --board icebreaker --terms 16 --out work"
BITSTREAM = Path("work/top.bin")
NEXTPNR = """
seed = int(sys.argv[sys.argv.index("--seed") + 1])
used = {"ICESTORM_" + name: {"used": count} for name, count in [("LC", 1000), ("DSP", 5), ("RAM", 20)]}
report = {"fmax": {"clk": {"achieved": 20.0 + 2 * seed}}, "utilization": used}
Path("report.json").write_text(json.dumps(report))
"""


@pytest.fixture
def fake(monkeypatch):
    """Stand a Python script in for the tool that an environment variable names."""

    def install(variable, body):
        script = Path(variable.lower()).absolute()
        script.write_text(f"#!{sys.executable}\nimport json, sys\nfrom pathlib import Path\n{body}\n")
        script.chmod(0o755)
        monkeypatch.setenv(variable, str(script))

    return install


@pytest.fixture
def _fake_flow(fake):
    """Seed n reaches 20 + 2n MHz."""
    fake("YOSYS", "")
    fake("NEXTPNR_ICE40", NEXTPNR)
    fake("ICEPACK", "Path(sys.argv[-1]).write_text('bits')")


@pytest.fixture
def _in_the_checkout(monkeypatch, pytestconfig):
    """Its build/ keeps each large bitstream until the design changes, and the benchmark shares them."""
    monkeypatch.chdir(pytestconfig.rootpath)


def built(memfoam, line):
    outcome = memfoam(f"{line} --json")
    assert outcome.status == 0, outcome.err
    report = json.loads(outcome.out)
    assert report.keys() >= KEYS
    assert report["fmax_mhz"] >= report["clock_mhz"]
    assert Path(report["bitstream"]).stat().st_size > 0
    return report


def failure(outcome):
    """The last line, after any news of progress."""
    assert outcome.status == 1
    return outcome.err.splitlines()[-1]


def test_the_icebreaker(memfoam):
    report = built(memfoam, "build --board icebreaker")
    assert b"\x7e\xaa\x99\x7e" in Path(report["bitstream"]).read_bytes()[:256]  # the iCE40's preamble
    assert 0 < report["luts"] <= 5280
    assert 0 < report["multipliers"] <= 8
    assert 0 < report["block_rams"] <= 30
    assert report["label_latency_clocks"] <= 6


@pytest.mark.usefixtures("_fake_flow")
def test_the_first_seed_that_meets_timing_is_taken_and_programmed(memfoam, fake):
    fake(
        "OPENFPGALOADER",
        "Path('loaded').write_text(' '.join([*sys.argv[1:], Path(sys.argv[-1]).read_text()]))",
    )
    report = built(memfoam, f"{SMALL} --clock 24 --program")
    assert [report[key] for key in ("seed", "luts", "multipliers", "block_rams")] == [2, 1000, 5, 20]
    assert Path("work/loaded").read_text() == "-b ice40_generic top.bin bits"


@pytest.mark.usefixtures("_fake_flow")
def test_a_build_that_always_stalls_reports_the_rate_that_it_keeps_up(memfoam):
    report = built(memfoam, f"{SMALL} --lanes 4")
    assert report["min_refresh"] > MAX_REFRESH
    assert report["samples_per_clock"] == pytest.approx(4 * MAX_REFRESH / report["min_refresh"])
    assert "at the longest refresh, and with stalls" in memfoam(f"{SMALL} --lanes 4").out


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"icebreaker"}))
@pytest.mark.parametrize(
    "build",
    [
        Build(),
        Build.fastest(Design(), 16),
        Build.fastest(Design(terms=32, dims=2)),
        Build(Design("legendre", 41)),
    ],
    ids=str,
)
def test_every_default_clock_is_within_reach_of_the_pll(name, build):
    board, m = load_board(name), Module()
    platform, mhz = board.platform(), board.clock_mhz(build)
    reference = platform.default_clk_frequency / 1e6
    board.pll(m, platform.request(platform.default_clk, dir="-"), reference, mhz)
    pll = m.submodules.pll.parameters
    compared = reference / pll["CLKI_DIV"]
    vco = compared * pll["CLKFB_DIV"] * pll["CLKOP_DIV"]
    assert compared >= 10
    assert 400 <= vco <= 800
    assert vco / pll["CLKOS_DIV"] == pytest.approx(mhz)
    Fragment.get(m, platform)


@pytest.mark.usefixtures("_fake_flow")
def test_missing_timing_leaves_no_bitstream_and_programs_nothing(memfoam, fake):
    fake("OPENFPGALOADER", "Path('loaded').touch()")
    BITSTREAM.parent.mkdir()
    BITSTREAM.write_text("from an earlier build")
    assert "reached 30.0 MHz at best and needs 48" in failure(memfoam(f"{SMALL} --clock 48 --program"))
    assert not BITSTREAM.exists()
    assert not Path("work/loaded").exists()


@pytest.mark.usefixtures("_fake_flow")
def test_a_loader_that_finds_no_board_is_quoted(memfoam, fake):
    fake("OPENFPGALOADER", "sys.exit('Error: unable to open ftdi device')")
    assert "unable to open ftdi device" in failure(memfoam(f"{SMALL} --clock 24 --program"))


@pytest.mark.parametrize("variable", ["YOSYS", "NEXTPNR_ICE40", "ICEPACK", "OPENFPGALOADER"])
def test_a_missing_tool_gives_one_line_before_any_work(memfoam, fake, monkeypatch, variable):
    fake("OPENFPGALOADER", "")
    monkeypatch.setenv(variable, "absent-tool")
    error = memfoam(f"{SMALL} --program").error
    assert "cannot find absent-tool; install" in error
    assert variable in error
    assert not Path("work").exists()


@pytest.mark.slow
def test_a_real_build_that_misses_timing_fails(memfoam):
    assert "at best and needs 96" in failure(memfoam(f"{SMALL} --clock 96 --seed 1"))
    assert not BITSTREAM.exists()


@pytest.mark.slow
@pytest.mark.bitstreams
@pytest.mark.usefixtures("_in_the_checkout")
@pytest.mark.parametrize("board", sorted(set(NAMES) - {"icebreaker"}))
def test_every_other_board(memfoam, board):
    report = built(memfoam, f"build --board {board}")
    assert report["label_latency_clocks"] <= 6
    assert report["min_refresh"] <= 4096


@pytest.mark.slow
@pytest.mark.bitstreams
@pytest.mark.usefixtures("_in_the_checkout")
@pytest.mark.parametrize(
    ("options", "million_a_second", "refresh", "nanoseconds"),
    [
        ("--series gram-charlier --terms 41", 120, 4096, 50),
        ("--dims 2", 10, 16_384, 55),
        ("--lanes 16", 1500, 65_536, 25),
    ],
)
def test_the_other_designs(memfoam, options, million_a_second, refresh, nanoseconds):
    report = built(memfoam, f"build --board ulx3s-85f {options}")
    assert report["clock_mhz"] * report["samples_per_clock"] >= million_a_second
    assert report["min_refresh"] <= refresh
    assert 1e3 * report["label_latency_clocks"] / report["clock_mhz"] <= nanoseconds


@pytest.mark.slow
@pytest.mark.bitstreams
@pytest.mark.usefixtures("_in_the_checkout")
def test_three_of_five_seeds_take_a_sample_a_clock_at_150_mhz(memfoam):
    outcomes = (memfoam(f"build --board ulx3s-85f --seed {n} --out build/seed-{n} --json") for n in SEEDS)
    reports = islice((json.loads(outcome.out) for outcome in outcomes if outcome.status == 0), 3)
    assert [(report["clock_mhz"], report["samples_per_clock"]) for report in reports] == [(150, 1)] * 3
