"""Lets the real driver work a bare core from inside a cocotb bench."""

from dataclasses import asdict
from random import Random

import cocotb
import numpy as np
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles

from memfoam.hw.driver import Driver
from memfoam.hw.link import Samples
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from tb.core.scenarios import Twin
from tb.simulate import bus_read, bus_write, parameters, receive, reset, send


def packed(codes):
    """One integer for each row of words, the first lowest."""
    return [int.from_bytes(row.astype("<i2").tobytes(), "little") for row in codes]


def describe(build):
    return asdict(build)


def described():
    """Inside a bench, the build that was passed as `build=describe(build)`."""
    fields = parameters()["build"]
    return Build(**fields | {"design": Design(**fields["design"])})


class BenchLink:
    """Stands in for the serial link, with random rests on the input and stalls on the output."""

    retries = 0

    def __init__(self, dut, idle=0.3, stall=0.3):
        self._dut, self._idle, self._stall, self._rng = dut, idle, stall, Random(1)

    def exchange(self, requests):
        return [np.array(resume(self._carry_out)(request), np.uint16) for request in requests]

    async def _carry_out(self, request):
        if isinstance(request, Samples):
            return await self.stream(request.codes)
        answers = []
        for address, value in request.accesses:
            if value is None:
                answers.append(await self.read(address))
            else:
                await self.write(address, value)
        return answers

    async def stream(self, codes):
        sending = cocotb.start_soon(send(self._dut, "i", packed(codes), self._rng, self._idle))
        results = await receive(self._dut, "o", len(codes), self._rng, self._stall)
        await sending
        return results

    async def read(self, address):
        return await bus_read(self._dut, address)

    async def write(self, address, value):
        await bus_write(self._dut, address, value)


async def on_twin(link, scenario, driver=Driver):
    """Run a blocking `scenario(twin)` against the design behind `link`."""
    return await bridge(lambda: scenario(Twin(driver(link))))()


async def cut_short(dut, name, items, clocks):
    """Send on the stream `name` for `clocks`, then reset the design for a single clock."""
    sending = cocotb.start_soon(send(dut, name, items))
    await ClockCycles(dut.clk, clocks)
    sending.cancel()
    dut[f"{name}__valid"].value = 0
    await reset(dut, 1)
