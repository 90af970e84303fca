"""A small core for the link to drive. A sample lost, repeated or reordered shows in all later results."""

import inspect
import sys
from random import Random

import numpy as np
from amaranth import Array, Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from memfoam.gateware.link import Link
from memfoam.hw.build_cache import digest
from memfoam.hw.link import Accesses, Samples
from memfoam.hw.simulated_line import SimulatedLine

REGISTERS = 8
#: This register holds the clocks that each sample stalls for, in units of `STALL_UNIT`.
STALL, STALL_UNIT = 0, 16
#: This one is the running checksum.
CHECKSUM = 1


class StandIn(wiring.Component):
    def __init__(self, dims, clocks_per_bit=4):
        self.link = Link(dims, clocks_per_bit)
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), "busy": Out(1)})

    def elaborate(self, platform):
        m = Module()
        m.submodules.link = link = self.link
        samples, results, bus = link.samples, link.results, link.bus
        m.d.comb += [link.rx.eq(self.rx), self.tx.eq(link.tx), self.busy.eq(link.busy)]
        registers = Array(Signal(16, name=f"register_{number}") for number in range(REGISTERS))
        noise, stall, asked = Signal(15, init=1), Signal(20), Signal()
        m.d.sync += noise.eq(Cat(noise[14] ^ noise[13], noise))

        m.d.comb += samples.ready.eq(~results.valid & (stall == 0) & noise[0] & noise[7])
        m.d.comb += results.payload.eq(registers[CHECKSUM])
        with m.If(stall != 0):
            m.d.sync += stall.eq(stall - 1)
        with m.If(results.ready):
            m.d.sync += results.valid.eq(0)
        with m.If(samples.valid & samples.ready):
            mixed = 5 * registers[CHECKSUM] + samples.payload[:16] + 3 * samples.payload[16:] + 1
            m.d.sync += [registers[CHECKSUM].eq(mixed), results.valid.eq(1)]
            m.d.sync += stall.eq(registers[STALL] * STALL_UNIT)

        m.d.comb += [bus.done.eq((asked | bus.request) & noise[3]), bus.answer.eq(registers[bus.address[:3]])]
        m.d.sync += asked.eq((asked | bus.request) & ~bus.done)
        with m.If(bus.done & bus.write):
            m.d.sync += registers[bus.address[:3]].eq(bus.data)
        return m


def design(dims=1):
    """The description and the maker that a simulated board takes."""
    return f"stand-in {digest(inspect.getsource(sys.modules[__name__]))}, {dims}-D", lambda: StandIn(dims)


def line_to(dims=1, **options):
    return SimulatedLine(*design(dims), **options)


class Model:
    """What the stand-in answers."""

    def __init__(self):
        self.registers = [0] * REGISTERS

    def exchange(self, requests):
        return [list(self._answers(request)) for request in requests]

    def _answers(self, request):
        registers = self.registers
        if isinstance(request, Samples):
            for x, *y in request.codes.tolist():
                registers[CHECKSUM] = (5 * registers[CHECKSUM] + x + 3 * sum(y) + 1) & 0xFFFF
                yield registers[CHECKSUM]
            return
        for address, value in request.accesses:
            if value is None:
                yield registers[address % REGISTERS]
            else:
                registers[address % REGISTERS] = value


def samples(count, dims=1, seed=0, per_frame=None):
    return Samples(np.random.default_rng(seed).integers(-(2**15), 2**15, (count, dims), np.int16), per_frame)


def mixed_work(dims, seed, rounds=6, length=2000):
    """Long and short frames of both kinds."""
    rng, work = Random(seed), []
    for _ in range(rounds):
        addresses = [rng.randrange(1 << 12) * REGISTERS + rng.randrange(1, REGISTERS) for _ in range(150)]
        work.append(Accesses([(address, rng.choice([None, rng.getrandbits(16)])) for address in addresses]))
        work.append(samples(rng.randrange(length), dims, rng.getrandbits(32)))
        work.append(samples(100, dims, rng.getrandbits(32), per_frame=rng.choice([1, 7])))
    return work


def agrees(link, model, work):
    return [answers.tolist() for answers in link.exchange(work)] == model.exchange(work)
