"""The bench runner and its helpers."""

from random import Random

import cocotb
import pytest
from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from memfoam.gateware.bus import Bus
from tb.simulate import bus_read, bus_write, parameters, receive, run_bench, send, start


class Doubler(wiring.Component):
    i: In(stream.Signature(8))
    o: Out(stream.Signature(9))
    bus: In(Bus)
    never_reset: Out(32)

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.i.ready.eq(~self.o.valid | self.o.ready)
        with m.If(self.i.ready):
            m.d.sync += [self.o.valid.eq(self.i.valid), self.o.payload.eq(2 * self.i.payload)]
        m.d.sync += self.bus.done.eq(self.bus.request)
        with m.If(self.bus.request & self.bus.write):
            m.d.sync += self.bus.answer.eq(2 * self.bus.data)
        rotating = Signal(32, reset_less=True)
        m.d.sync += rotating.eq(rotating.rotate_left(1))
        m.d.comb += self.never_reset.eq(rotating)
        return m


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def multiplies(dut):
    factor = parameters()["factor"]
    await start(dut)
    cocotb.start_soon(send(dut, "i", range(200), Random(1), idle=0.3))
    assert await receive(dut, "o", 200, Random(2), stall=0.3) == [factor * item for item in range(200)]
    await bus_write(dut, 0, 21)
    assert await bus_read(dut, 0) == factor * 21
    assert int(dut.never_reset.value) != 0


def test_a_right_bench_passes():
    run_bench(Doubler(), __name__, testcase="multiplies", factor=2)


def test_a_wrong_bench_fails():
    with pytest.raises(pytest.fail.Exception, match="multiplies"):
        run_bench(Doubler(), __name__, factor=3)


def test_a_bench_with_no_tests_fails():
    with pytest.raises(pytest.fail.Exception):
        run_bench(Doubler(), __name__, testcase="misspelt")
