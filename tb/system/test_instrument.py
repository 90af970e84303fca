"""The whole instrument at its UART pins, powered up with random registers and worked by the real driver."""

import cocotb
import pytest
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles
from cocotb.utils import get_sim_time

from memfoam import MemfoamError
from memfoam.gateware.instrument import Instrument
from memfoam.hw.selftest import selftest
from memfoam.hw.virtual_board import CLOCKS_PER_BIT
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.formats import BAUD
from tb.core import scenarios
from tb.core.lockstep import driver_on
from tb.link.serial_pins import read_byte, write_bytes
from tb.simulate import CLOCK_NS, reset, run_bench, start

BUILD = Build(Design(terms=12), fold=2, sweep_fold=2)
CLOCK_MHZ = CLOCKS_PER_BIT * BAUD // 10**6
bench = cocotb.test(timeout_time=20, timeout_unit="ms")


class PinPort:
    """A `Port` for a blocking host. The simulation runs while it writes or reads."""

    name, baud = "the pins", BAUD

    def __init__(self, dut):
        self._dut, self._heard, self._clocks = dut, bytearray(), 0
        cocotb.start_soon(self._listen())

    async def _listen(self):
        while True:
            byte = await read_byte(self._dut.tx)
            self._heard.append(byte)

    async def _wait(self):
        await ClockCycles(self._dut.clk, 200)
        self._clocks = get_sim_time("ns") / CLOCK_NS

    def write(self, data):
        resume(write_bytes)(self._dut.rx, data)

    def read(self):
        resume(self._wait)()
        data = bytes(self._heard)
        self._heard.clear()
        return data

    def now(self):
        return self._clocks / (CLOCK_MHZ * 1e6)


@bench
async def learns_tests_itself_and_owns_up_to_a_reset(dut):
    await start(dut)
    driver = await bridge(driver_on)(PinPort(dut))
    assert driver.design == BUILD.design
    await bridge(scenarios.learns_clusters)(scenarios.Twin(driver), epochs=2)

    outcome = await bridge(selftest)(driver, 3 * driver.min_refresh + 2048)
    assert (outcome.moments_match, outcome.labels_match, outcome.clock_mhz) == (True, True, CLOCK_MHZ)
    assert outcome.samples > 2 * outcome.refresh, "no result had a label"
    assert -(-outcome.clocks // BUILD.period) == outcome.samples
    assert driver.retries == 0

    await reset(dut)
    with pytest.raises(MemfoamError, match="was reset"):
        await bridge(driver.survey)()


def test_the_instrument():
    run_bench(Instrument(BUILD, CLOCK_MHZ, CLOCKS_PER_BIT), __name__)
