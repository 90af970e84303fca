"""The UART, with real dividers and a far end whose rate is off."""

from random import Random

import cocotb
import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, FallingEdge, ReadOnly, RisingEdge

from memfoam.gateware.uart import BitsToSend, ReceivedBits, UartReceiver, UartTransmitter, divider
from tb.link.serial_pins import read_byte, write_bytes
from tb.simulate import CLOCK_NS, parameters, run_bench, start

DATA = bytes([0x00, 0xFF, 0x55, 0xAA, 0x01, 0x80]) + Random(1).randbytes(60)
BITS = [byte >> position & 1 for byte in DATA for position in range(8)]


class Uart(wiring.Component):
    def __init__(self, clocks_per_bit):
        self._clocks_per_bit = clocks_per_bit
        super().__init__({"rx": In(1, init=1), "tx": Out(1), "o": Out(ReceivedBits), "i": In(BitsToSend)})

    def elaborate(self, platform):
        m = Module()
        m.submodules.receiver = receiver = UartReceiver(self._clocks_per_bit)
        m.submodules.transmitter = transmitter = UartTransmitter(self._clocks_per_bit)
        connect(m, receiver.o, flipped(self.o))
        connect(m, flipped(self.i), transmitter.i)
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)]
        return m


async def collect(dut, heard):
    while True:
        await RisingEdge(dut.o__valid)
        await ReadOnly()
        heard.append((int(dut.o__bit.value), int(dut.o__last.value)))


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def receives_back_to_back_after_a_glitch(dut):
    await start(dut)
    cocotb.start_soon(collect(dut, heard := []))
    dut.rx.value = 0
    await ClockCycles(dut.clk, 1)
    dut.rx.value = 1
    await ClockCycles(dut.clk, 100)
    for error in parameters()["errors"]:
        heard.clear()
        await write_bytes(dut.rx, DATA, parameters()["clocks_per_bit"] * (1 + error))
        assert heard == [(bit, position % 8 == 7) for position, bit in enumerate(BITS)], error


async def offer(dut):
    dut.i__valid.value = 1
    for position, bit in enumerate(BITS):
        dut.i__bit.value = bit
        await RisingEdge(dut.i__taken)
        await FallingEdge(dut.clk)
        assert dut.i__last.value == (position % 8 == 7)
    dut.i__valid.value = 0


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def transmits_back_to_back_at_the_right_rate(dut):
    await start(dut)
    clocks_per_bit = parameters()["clocks_per_bit"]
    for error in parameters()["errors"]:
        cocotb.start_soon(offer(dut))
        heard = [(await read_byte(dut.tx, clocks_per_bit * (1 + error)), get_sim_time("ns")) for _ in DATA]
        assert bytes(byte for byte, _ in heard) == DATA, error
        clocks = (heard[-1][1] - heard[0][1]) / CLOCK_NS
        assert clocks == pytest.approx(10 * clocks_per_bit * (len(DATA) - 1), rel=0.0025)


@pytest.mark.parametrize(
    "clock_mhz", [25, *(pytest.param(mhz, marks=pytest.mark.slow) for mhz in (24, 30, 125, 150))]
)
def test_at_3_mbaud_with_the_far_end_2_percent_off(clock_mhz):
    run_bench(Uart(clock_mhz / 3), __name__, clocks_per_bit=clock_mhz / 3, errors=[-0.02, 0, 0.02])


def test_the_divider_is_accurate_and_narrow_at_any_clock():
    for clock_mhz in range(12, 200):
        width, step = divider(clock_mhz / 3)
        assert clock_mhz * step / 2**width == pytest.approx(3, rel=0.002)
        assert width <= 14
    with pytest.raises(ValueError, match="at least 4"):
        divider(3.9)
