"""Carries out accepted frames, turning each into its own reply."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import frames
from ..sw_model.formats import WORD_BITS
from .bus import Bus
from .link_buffer import BufferPort
from .pipeline import Steps, delayed, register


def core_ports(dims: int) -> dict[str, Any]:
    """The members through which the link drives a core."""
    if dims not in (1, 2):
        raise ValueError(f"dims must be 1 or 2, not {dims}")
    return {
        "samples": Out(stream.Signature(WORD_BITS * dims)),
        "results": In(stream.Signature(WORD_BITS)),
        "bus": Out(Bus),
    }


class Executor(wiring.Component):
    """Works through the slots from `finished` up to `expected`, one sample or access at a time.

    The answer to each overwrites its last word. One that the frame cuts short is not carried out.
    A sample takes about 12 clocks a word and 8 for its result, plus the core's latency.
    """

    def __init__(self, dims: int) -> None:
        self._dims = dims
        super().__init__(
            {
                **core_ports(dims),
                "buffer": Out(BufferPort),
                "expected": In(frames.NUMBER_BITS),
                "finished": Out(frames.NUMBER_BITS),
                "claimed": Out(1),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        buffer, bus = self.buffer, self.bus
        first = register(WORD_BITS)
        word = register(WORD_BITS)
        index = register(frames.COUNT_BITS)
        for_bus = register(1)
        at_header = register(1)
        at_second = register(1)
        complete = delayed(m, index == 0)
        m.d.sync += [self.busy.eq(self.finished != self.expected), bus.request.eq(0)]
        with m.If(self.samples.ready):
            m.d.sync += self.samples.valid.eq(0)

        with Steps(m) as steps:
            with steps.step("idle"):
                m.d.sync += [at_header.eq(1), at_second.eq(0)]
                with m.If(self.busy):
                    steps.go("read_header")
            with steps.step("read_header"), m.If(buffer.done):
                steps.go("count")
            with steps.step("count"):
                m.d.sync += index.eq(Mux(at_header, word[frames.COUNT], index - 1))
                with m.If(at_header):
                    m.d.sync += for_bus.eq(word[frames.FLAG])
                steps.go("choose", after=1)
            with steps.step("choose"):
                m.d.sync += at_header.eq(0)
                with m.If(complete):
                    m.d.sync += self.claimed.eq(self.claimed | at_header)
                    steps.go("finish")
                with m.Else():
                    steps.go("read")
            with steps.step("read"), m.If(buffer.done):
                steps.go("gather")
            with steps.step("gather"):
                with m.If(~at_second):
                    m.d.sync += first.eq(word)
                wants_second = ~at_second & Mux(for_bus, word[frames.WRITE], self._dims == 2)
                m.d.sync += at_second.eq(wants_second)
                steps.go("issue")
            with steps.step("issue"):
                with m.If(at_second):
                    steps.go("count")
                with m.Elif(for_bus):
                    m.d.sync += bus.request.eq(1)
                    steps.go("access")
                with m.Else():
                    m.d.sync += self.samples.valid.eq(1)
                    steps.go("sample")
            with steps.step("access"), m.If(bus.done):
                steps.go("write")
            with steps.step("sample"), m.If(self.results.valid):
                steps.go("write")
            with steps.step("write"), m.If(buffer.done):
                steps.go("count")
            with steps.step("finish"):
                m.d.sync += self.finished.eq(self.finished + 1)
                steps.go("idle", after=1)

        with m.If(steps["idle"]):
            m.d.sync += index.eq(0)
        reading = steps["read_header"] | steps["read"]
        with m.If(reading | steps["access"] & bus.done | steps["sample"] & self.results.valid):
            from_core = Mux(steps["access"], bus.answer, self.results.payload)
            m.d.sync += word.eq(Mux(reading, buffer.answer, from_core))

        m.d.comb += [buffer.request.eq(reading | steps["write"]), buffer.write.eq(steps["write"])]
        m.d.comb += [buffer.slot.eq(self.finished), buffer.index.eq(index), buffer.data.eq(word)]
        m.d.comb += [self.samples.payload.eq(Cat(first, word)), self.results.ready.eq(steps["sample"])]
        m.d.comb += [bus.address.eq(first), bus.write.eq(first[frames.WRITE]), bus.data.eq(word)]
        return m
