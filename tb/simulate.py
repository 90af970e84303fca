"""Running cocotb benches on Verilator from pytest, and the helpers that the benches share.

A test file holds both halves:

    @cocotb.test(timeout_time=1, timeout_unit="ms")
    async def doubles(dut):
        await start(dut)
        cocotb.start_soon(send(dut, "i", [1, 2], Random(1), idle=0.3))
        assert await receive(dut, "o", 2, Random(2), stall=0.3) == [2, 4]

    def test_doubler():
        run_bench(Doubler(), __name__)

A clock lasts `CLOCK_NS`. With WAVES=1 in the environment, a bench leaves `build/waves/<module>/dump.vcd`.
"""

import json
import os
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from amaranth import Signal, Value
from amaranth.lib.wiring import In
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools import config
from cocotb_tools.runner import get_runner

from memfoam.hw.build_cache import digest
from memfoam.hw.verilator import Recipe, Verilog, simulator, to_verilog, written

CLOCK_NS = 10
_SETUP = "MEMFOAM_BENCH_SETUP"


def run_bench(component, test_module, *, testcase=None, randomise=True, **parameters):
    """Run the cocotb tests of `test_module`, or those named by `testcase`, on a component or a `Verilog`.

    With `randomise`, the registers of a component power up with seeded random values, so that only the reset
    can put them in order. A bench sees the signals of the top module only.
    """
    __tracebackhide__ = True
    waves = os.environ.get("WAVES") == "1"
    randomise = randomise and not isinstance(component, Verilog)
    program, top = _compile(component, randomise, waves)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / top).symlink_to(program)
        setup = {"parameters": parameters, "inputs": _inputs(component)}
        (folder / "setup.json").write_text(json.dumps(setup))
        results = folder / "results.xml"
        names = [testcase] if isinstance(testcase, str) else testcase
        try:
            get_runner("verilator").test(
                test_module,
                top,
                hdl_toplevel_lang="verilog",
                test_filter=names and rf"\.({'|'.join(map(re.escape, names))})(/.*)?$",
                seed=1,
                plusargs=["+verilator+rand+reset+2", "+verilator+seed+1"] if randomise else [],
                extra_env={
                    _SETUP: str(folder / "setup.json"),
                    # By default cocotb rewrites the assertions of every module, NumPy's and Amaranth's too.
                    "COCOTB_REWRITE_ASSERTION_FILES": "test_*.py",
                },
                build_dir=folder,
                test_dir=Path("build/waves", test_module) if waves else folder,
                results_xml=str(results),
            )
            crashed = False
        except (SystemExit, RuntimeError):
            crashed = True
        cases = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
    failures = [
        f"{case.get('name')}: {outcome.text or outcome.get('message')}"
        for case in cases
        for outcome in case
        if outcome.tag in ("failure", "error")
    ]
    if failures or crashed:
        pytest.fail("\n".join(failures) or "the simulator stopped early: see its output", pytrace=False)
    if all(case.find("skipped") is not None for case in cases):
        pytest.fail(f"no cocotb test of {test_module} ran", pytrace=False)


def _compile(design, randomise, waves):
    libraries = config.libs_dir
    recipe = Recipe(
        main=config.share_dir / "lib" / "verilator" / "verilator.cpp",
        options=[
            *("--vpi", "--public-depth", "1", "--timescale", "1ns/1ps"),
            *("--x-initial", "unique"),
            *("-LDFLAGS", f"-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator"),
            *(["--trace"] if waves else []),
        ],
        optimisation="-O0",
    )
    if isinstance(design, Verilog):
        return simulator(design.fingerprint(), lambda _: design, recipe), design.top
    text = to_verilog(design)
    if randomise:
        text = re.sub(r"^(\s*reg .*) = \S+;$", r"\1 ;", text, flags=re.MULTILINE)
    return simulator(digest(text), lambda folder: written(text, folder), recipe), "top"


def _inputs(design):
    if isinstance(design, Verilog):
        return {}
    return {
        "__".join(map(str, path)): Value.cast(port).init
        for path, member, port in design.signature.flatten(design)
        if member.flow == In and isinstance(Value.cast(port), Signal)
    }


def _setup():
    return json.loads(Path(os.environ[_SETUP]).read_text())


def parameters():
    """Inside a bench, the keyword arguments that `run_bench` was given."""
    return _setup()["parameters"]


async def start(dut, clocks=8, **inputs):
    """Start the clock and reset the design, with each input at its `init` value unless given here."""
    for name, value in (_setup()["inputs"] | inputs).items():
        dut[name].value = value
    dut.rst.value = 1
    Clock(dut.clk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
    await reset(dut, clocks)


async def reset(dut, clocks=8):
    dut.rst.value = 1
    await ClockCycles(dut.clk, clocks)
    dut.rst.value = 0
    await RisingEdge(dut.clk)


async def send(dut, name, items, rng=None, idle=0.0):
    """Offer integers on the stream `name`, resting on each clock between them with probability `idle`."""
    payload, valid, ready = _stream(dut, name)
    edge, mask = RisingEdge(dut.clk), (1 << len(payload)) - 1
    for item in items:
        while idle and rng.random() < idle:
            valid.value = 0
            await edge
        payload.value = int(item) & mask
        valid.value = 1
        await edge
        while ready is not None and not ready.value:
            await edge
    valid.value = 0


async def receive(dut, name, count, rng=None, stall=0.0):
    """Take `count` unsigned integers from the stream `name`, stalling each clock with probability `stall`.

    Fails if a stalled item is withdrawn or changed.
    """
    payload, valid, ready = _stream(dut, name)
    edge, items, offered = RisingEdge(dut.clk), [], None
    while len(items) < count:
        taking = not (stall and rng.random() < stall)
        if ready is not None:
            ready.value = taking
        await edge
        item = int(payload.value) if valid.value else None
        assert offered in (None, item), f"{name} offered {offered}, then {item} before it was taken"
        offered = None if taking else item
        if taking and item is not None:
            items.append(item)
    if ready is not None:
        ready.value = 0
    return items


def _stream(dut, name):
    return dut[f"{name}__payload"], dut[f"{name}__valid"], dut._get(f"{name}__ready")


async def bus_read(dut, address, name="bus"):
    return await _access(dut, name, address, write=0, data=0)


async def bus_write(dut, address, value, name="bus"):
    await _access(dut, name, address, write=1, data=value)


async def _access(dut, name, address, write, data):
    edge = RisingEdge(dut.clk)
    for member, value in {"address": address, "write": write, "data": data, "request": 1}.items():
        dut[f"{name}__{member}"].value = int(value)
    await edge
    dut[f"{name}__request"].value = 0
    while not dut[f"{name}__done"].value:
        await edge
    return int(dut[f"{name}__answer"].value)
