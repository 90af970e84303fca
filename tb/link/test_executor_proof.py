"""An unbounded proof, by induction, that the executor hands each sample and access to the core once."""

import pytest
from amaranth import Cat, Module, Mux, Signal
from amaranth.hdl import Assert, Assume, Cover
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from memfoam.gateware.link_executor import Executor
from memfoam.sw_model import frames
from tb.formal import opened, prove

HEADER, WORD, OFFER, ANSWER, WRITE, FINISH = range(6)


class Checked(wiring.Component):
    """The protocol's order of events, beside the executor, with a buffer and a core that stall at will.

    Slots are taken in turn, and never one that is not accepted yet. Their words are read once and in order,
    each complete item is offered once and held until taken, and its answer is written over its last word.
    """

    accept: In(1)
    done: In(1)
    stored: In(16)
    ready: In(1)
    answered: In(1)
    answer: In(16)

    def __init__(self, dims):
        self._dims = dims
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        dut = Executor(self._dims)
        m.submodules.dut, inner = opened(dut)
        buffer, samples, results, bus = dut.buffer, dut.samples, dut.results, dut.bus
        phase, slot, left = Signal(3), Signal(frames.NUMBER_BITS), Signal(frames.COUNT_BITS)
        for_bus, paired, first, last = Signal(), Signal(), Signal(16), Signal(16)

        m.d.sync += dut.expected.eq(dut.expected + self.accept)
        m.d.comb += Assume(~self.accept | ((dut.expected - slot)[: frames.NUMBER_BITS] < frames.WINDOW))
        offered = samples.valid & self.ready | bus.request
        answered = self.answered & (offered | (phase == ANSWER))
        m.d.comb += [buffer.done.eq(self.done & buffer.request), buffer.answer.eq(self.stored)]
        m.d.comb += [samples.ready.eq(self.ready), results.valid.eq(answered & ~for_bus)]
        m.d.comb += [
            bus.done.eq(answered & for_bus),
            results.payload.eq(self.answer),
            bus.answer.eq(self.answer),
        ]

        def move_on():
            m.d.sync += [left.eq(left - 1), phase.eq(Mux(left == 1, FINISH, WORD))]

        with m.If(buffer.done & (phase == HEADER)):
            count = self.stored[frames.COUNT]
            m.d.sync += [left.eq(count), for_bus.eq(self.stored[frames.FLAG]), paired.eq(0)]
            m.d.sync += phase.eq(Mux(count == 0, FINISH, WORD))
        with m.If(buffer.done & (phase == WORD)):
            m.d.sync += [last.eq(self.stored), first.eq(Mux(paired, first, self.stored))]
            with m.If(~paired & Mux(for_bus, self.stored[frames.WRITE], self._dims == 2)):
                m.d.sync += paired.eq(1)
                move_on()
            with m.Else():
                m.d.sync += [paired.eq(0), phase.eq(OFFER)]
        with m.If(offered):
            m.d.sync += phase.eq(ANSWER)
        with m.If(answered):
            m.d.sync += [last.eq(self.answer), phase.eq(WRITE)]
        with m.If(buffer.done & (phase == WRITE)):
            move_on()
        with m.If(dut.finished != slot):
            m.d.sync += [slot.eq(slot + 1), phase.eq(HEADER)]
            m.d.comb += Assert((phase == FINISH) & (dut.finished == (slot + 1)[: frames.NUMBER_BITS]))

        with m.If(buffer.request):
            m.d.comb += Assert((slot != dut.expected) & (buffer.slot == slot[: frames.SLOT_BITS]))
            m.d.comb += Assert(buffer.index == Mux(phase == HEADER, 0, left))
            m.d.comb += Assert(Mux(buffer.write, phase == WRITE, phase.matches(HEADER, WORD)))
            m.d.comb += Assert(~buffer.write | (buffer.data == last))
        with m.If(samples.valid):
            m.d.comb += Assert((phase == OFFER) & ~for_bus)
            m.d.comb += Assert(samples.payload == Cat(first, last)[: 16 * self._dims])
        m.d.comb += Assert(~results.valid | results.ready)
        m.d.comb += Assert(~bus.request | (phase == OFFER) & for_bus)
        with m.If(bus.request | (phase == ANSWER) & for_bus):
            m.d.comb += Assert((Cat(bus.address, bus.write) == first) & (bus.data == last))

        # Nothing is lost by waiting for ever: the executor is never more than 6 clocks from its next event.
        waiting = buffer.request | samples.valid | bus.request | (phase == ANSWER) | (slot == dut.expected)
        dawdled = Signal(3)
        m.d.sync += dawdled.eq(Mux(waiting | (dut.finished != slot), 0, dawdled + 1))
        m.d.comb += Assert(dawdled <= 6)
        m.d.comb += [Cover(results.valid), Cover(bus.done & bus.write), Cover(slot == 1)]

        # For the induction: wherever the executor can stall, its state follows from the protocol's.
        steps = Cat(signal for name, signal in inner.items() if name.startswith("in_"))
        m.d.comb += Assert((phase <= FINISH) & ((phase == HEADER) | (slot != dut.expected)))
        m.d.comb += Assert(phase.matches(HEADER, FINISH) | (left != 0))
        with m.If(waiting):
            at_core = phase.matches(OFFER, ANSWER)
            m.d.comb += Assert((steps != 0) & (steps & steps - 1 == 0))
            m.d.comb += Assert((inner["in_idle"] | inner["in_read_header"]) == (phase == HEADER))
            m.d.comb += Assert(inner["in_read"] == (phase == WORD))
            m.d.comb += Assert(inner["in_write"] == (phase == WRITE))
            m.d.comb += Assert(inner["in_sample"] == at_core & ~for_bus)
            m.d.comb += Assert(inner["in_access"] == at_core & for_bus)
            with m.If(inner["in_read_header"]):
                m.d.comb += Assert(inner["at_header"] & ~inner["at_second"])
            with m.If(phase != HEADER):
                m.d.comb += Assert(~inner["at_header"] & (inner["at_second"] == paired))
                m.d.comb += Assert((inner["for_bus"] == for_bus) & (inner["index"] == left))
                m.d.comb += Assert(~paired | (phase == WORD) & (inner["first"] == first))
        return m


@pytest.mark.parametrize("dims", [1, 2])
def test_the_executor_neither_loses_repeats_nor_reorders(dims):
    prove(Checked(dims), depth=10, cover_depth=20)
