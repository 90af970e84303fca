"""The files of `memfoam export`, used as an integrator would: over AXI, knowing only the C header."""

import logging
import os
import re
import shutil
import subprocess
from itertools import count
from pathlib import Path
from random import Random

import cocotb
import numpy as np
import pytest
import yaml
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamBus, AxiStreamSink, AxiStreamSource

from memfoam.hw.verilator import Verilog, toolchain
from memfoam.sw_model import formats as f
from memfoam.sw_model import registers
from memfoam.sw_model.build import LANE_BITS
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Settings
from memfoam.sw_model.model import Model
from tb.core import scenarios
from tb.simulate import CLOCK_NS, parameters, run_bench

DESIGN = Design(terms=12)
bench = cocotb.test(timeout_time=5, timeout_unit="ms")
FOUR_STATE_BENCH = """
module bench;
  reg clock = 0, running = 0;
  wire valid;
  wire [15:0] result;
  memfoam_core core(
    .aclk(clock), .aresetn(running), .s_axil_awvalid(1'b0), .s_axil_wvalid(1'b0), .s_axil_arvalid(1'b0),
    .s_axis_tdata(16'd1234), .s_axis_tvalid(running),
    .m_axis_tdata(result), .m_axis_tvalid(valid), .m_axis_tready(1'b1)
  );
  always #1 clock = !clock;
  always @(posedge clock) if (running && valid !== 0) $display("%h", result);
  initial begin #16 running = 1; #24000 $finish(0); end
endmodule
"""


class Integrator:
    """An AXI master, source and sink that pause on every channel."""

    def __init__(self, dut, suffix=""):
        logging.getLogger("cocotb.memfoam_core").setLevel(logging.WARNING)
        self.dut, self.header = dut, parameters()["header"]
        clocking = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.lite = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), **clocking)
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, f"s_axis{suffix}"), **clocking)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, f"m_axis{suffix}"), **clocking)
        writer, reader = self.lite.write_if, self.lite.read_if
        channels = writer.aw_channel, writer.w_channel, writer.b_channel, reader.ar_channel, reader.r_channel
        for seed, channel in enumerate([*channels, self.source, self.sink]):
            channel.set_pause_generator(pauses(Random(seed)))

    async def start(self):
        self.dut.aresetn.value = 0
        Clock(self.dut.aclk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
        await ClockCycles(self.dut.aclk, 8)
        self.dut.aresetn.value = 1
        return self

    async def write(self, **values):
        for name, value in values.items():
            await self.lite.write_dword(self.header[f"REG_{name.upper()}"], value)

    async def read(self, name):
        return await self.lite.read_dword(self.header[f"REG_{name.upper()}"])

    async def configure(self, **changes):
        """Returns a model in the same state."""
        settings, model = scenarios.settings_for(DESIGN, **changes), Model(DESIGN)
        model.load(settings)
        await self.write(**registers.settings_words(settings), command=self.header["COMMAND_CLEAR"])
        return model

    async def stream(self, codes):
        await self.source.send(codes.astype("<i2").tobytes())
        data = []
        while len(data) < 2 * len(codes):
            data += await self.sink.read()
        return np.frombuffer(bytes(data), "<u2")


def pauses(rng):
    return (rng.random() < 0.4 for _ in count())


@bench
async def learns_as_the_model_does(dut):
    host = await Integrator(dut).start()
    header, lite = host.header, host.lite
    assert (await host.read("terms"), await host.read("min_refresh")) == (
        DESIGN.terms,
        header["MIN_REFRESH"] - 1,
    )
    model = await host.configure(refresh=100, forgetting=0x1234_5678)
    codes = scenarios.with_extremes(DESIGN, scenarios.clusters(DESIGN, 260, 1, (-0.6, 0.55)), seed=2)
    streaming = cocotb.start_soon(host.stream(codes))
    assert [await host.read("magic") for _ in range(10)] == [registers.MAGIC] * 10
    expected = model.learn(codes).results
    np.testing.assert_array_equal(await streaming, expected)
    assert len(scenarios.labels(expected)) == 2

    await host.write(command=header["COMMAND_SURVEY"])
    for number, words in enumerate(model.snapshot().moments.tolist()):
        address = header["RAM_MOMENTS"] + number * header["MOMENT_STRIDE"]
        assert await lite.read_dwords(address, f.MOMENT_WORDS) == words
    middle = header["CELLS"] // 2
    address = header["RAM_MAPS"] + registers.SCRATCH_MAP * header["MAP_STRIDE"] + 4 * middle
    assert await lite.read_dwords(address, 16) == model.survey().map[middle : middle + 16].tolist()

    await host.write(probe_x=12_345, command=header["COMMAND_SLOPE_X"])
    (slope,) = model.evaluate(np.array([[12_345]], np.int16), axis=0).tolist()
    assert await host.read("answer_low") | await host.read("answer_high") << 16 == slope % 2**32


@bench
async def reads_and_writes_take_turns(dut):
    host = await Integrator(dut).start()
    await host.write(floor=77)
    writes = [cocotb.start_soon(host.write(dip=value)) for value in range(1, 21)]
    reads = [cocotb.start_soon(host.read("floor")) for _ in range(10)]
    assert [await read for read in reads] == [77] * 10
    assert not writes[-1].done()
    await writes[-1]
    assert await host.read("dip") == 20


@bench
async def half_a_register_is_refused(dut):
    host = await Integrator(dut).start()
    address = host.header["REG_DIP"]
    assert (await host.lite.write(address, b"\x34\x12")).resp == AxiResp.OKAY
    for offset in range(2):
        assert (await host.lite.write(address + offset, b"\xff")).resp == AxiResp.SLVERR
    assert await host.read("dip") == 0x1234


@cocotb.test(timeout_time=5, timeout_unit="ms", skip=True)
async def the_lanes_take_the_top_bits_of_each_word(dut):
    host = await Integrator(dut, "_wide").start()
    model = await host.configure(refresh=128)
    await host.write(wide=1)
    codes = scenarios.clusters(DESIGN, 360, seed=1)
    expected = model.learn(codes & -1 << f.WORD_BITS - LANE_BITS).results
    np.testing.assert_array_equal(await host.stream(codes), expected)
    assert scenarios.labels(expected)


def in_c(expressions):
    """The integer values of C expressions, compiled against the header with every warning an error."""
    prints = "".join(f'printf("%ld\\n", (long)({expression}));' for expression in expressions)
    Path("main.c").write_text(f'#include <stdio.h>\n#include "memfoam_core.h"\nint main(void) {{{prints}}}\n')
    # conda-forge's compiler has its target before its name.
    folders = toolchain().path.split(os.pathsep)
    compiler = next(path for name in ("cc", "*-cc") for folder in folders for path in Path(folder).glob(name))
    subprocess.run(
        [compiler, "-std=c99", "-pedantic", "-Wall", "-Werror", "main.c", "-o", "main"], check=True
    )
    return [int(line) for line in subprocess.check_output(["./main"]).split()]


def drive(**options):
    names = re.findall(r"^#define MEMFOAM_(\w+) \S", Path("memfoam_core.h").read_text(), re.MULTILINE)
    header = dict(zip(names, in_c(f"MEMFOAM_{name}" for name in names), strict=True))
    run_bench(Verilog([Path("memfoam_core.v")], "memfoam_core"), __name__, header=header, **options)


def test_the_exported_core(memfoam):
    assert memfoam("export --terms 12 --out .").status == 0
    text = Path("memfoam_core.v").read_text()
    modules = set(re.findall(r"^module ([^\s(]+)", text, re.MULTILINE))
    instances = set(re.findall(r"^  (\S+) +(?:#|\S+ +)\($", text, re.MULTILINE))
    assert instances == modules - {"memfoam_core"}, "a vendor's primitive has no module in the file"

    first, rest = Path("memfoam_core.core").read_text().split("\n", 1)
    core = yaml.safe_load(rest)
    target = core["targets"]["default"]
    assert (first, target["toplevel"]) == ("CAPI=2:", "memfoam_core")
    assert [core["filesets"][name]["files"] for name in target["filesets"]] == [["memfoam_core.v"]]

    macros = "CATEGORY(0x03FF)", "CATEGORY(0xFC00)", "DENSITY_CODE(0xFE01)", "UNUSABLE_SAMPLE"
    assert in_c(f"MEMFOAM_{macro}" for macro in macros) == [-1, 62, 0x201, f.UNUSABLE]
    toolchain().run("verilator", "--lint-only", "memfoam_core.v", folder=Path())
    drive()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog on the path")
@pytest.mark.parametrize("language", ["2005", "2012"])
def test_no_x_comes_out_in_a_four_state_simulator(memfoam, language):
    assert memfoam("export --terms 8 --out .").status == 0
    Path("bench.v").write_text(FOUR_STATE_BENCH)
    subprocess.run(["iverilog", f"-g{language}", "-o", "bench", "bench.v", "memfoam_core.v"], check=True)
    results = subprocess.check_output(["vvp", "bench"], text=True).split()
    model = Model(Design(terms=8))
    model.load(Settings.after_reset(model.design))
    expected = model.learn(np.full((len(results), 1), 1234, np.int16)).results
    assert results == [f"{result:04x}" for result in expected]
    assert scenarios.labels(expected)


@pytest.mark.slow
def test_the_exported_lanes(memfoam):
    assert memfoam("export --terms 12 --lanes 4 --out .").status == 0
    drive(testcase="the_lanes_take_the_top_bits_of_each_word")


@pytest.mark.slow
def test_primitives_come_only_when_asked_for(memfoam):
    assert memfoam("export --terms 12 --family ecp5 --out .").status == 0
    assert {"MULT18X18D", "DP16KD"} <= set(Path("memfoam_core.v").read_text().split())
