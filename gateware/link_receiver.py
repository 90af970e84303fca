"""Turns received bits into checked frames."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import frames
from ..sw_model.formats import WORD_BITS
from .link_buffer import BufferPort
from .link_crc import serial_crc
from .pipeline import Steps, delayed, register
from .uart import ReceivedBits

#: `poll` or `replay` is high for one clock after an undamaged frame of that kind, with its `number`.
#: `expected` counts the numbered frames that have been accepted.
Arrivals = wiring.Signature(
    {"poll": Out(1), "replay": Out(1), "number": Out(frames.NUMBER_BITS), "expected": Out(frames.NUMBER_BITS)}
)


class FrameReceiver(wiring.Component):
    """Writes every frame into the slot of `expected`, and moves on only if its CRC and number are right.

    The verdict comes 2 clocks after the last bit. Bytes must be at least 9 clocks apart.
    """

    def __init__(self) -> None:
        super().__init__(
            {"i": In(ReceivedBits), "buffer": Out(BufferPort), "arrivals": Out(Arrivals), "damaged": Out(1)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        arrivals, buffer = self.arrivals, self.buffer
        word = register(WORD_BITS)
        index = register(frames.COUNT_BITS)
        number = register(frames.NUMBER_BITS)
        control = register(1)
        flag = register(1)
        at_header = register(1)
        high_byte = register(1)
        checking = Signal()
        wrong = register(1)
        word_ends = self.i.last & high_byte
        byte_ended, synchronised = delayed(m, self.i.last, 2), delayed(m, word == frames.REQUEST_SYNC)
        in_order, complete = delayed(m, number == arrivals.expected), delayed(m, index == 0)
        accept = Signal()

        with m.If(self.i.valid):
            m.d.sync += word.eq(Cat(word[1:], self.i.bit))
        with m.If(self.i.last):
            m.d.sync += high_byte.eq(~high_byte)
        m.d.sync += [arrivals.poll.eq(0), arrivals.replay.eq(0), accept.eq(0), self.damaged.eq(0)]
        with m.If(accept):
            m.d.sync += arrivals.expected.eq(arrivals.expected + 1)

        with Steps(m) as steps:
            with steps.step("hunt"):
                m.d.sync += [high_byte.eq(0), at_header.eq(1), index.eq(0), wrong.eq(0)]
                with m.If(byte_ended & synchronised):
                    steps.go("collect")
            with steps.step("collect"), m.If(word_ends):
                steps.go("store")
            with steps.step("store"), m.If(buffer.done):
                steps.go("count")
            with steps.step("count"):
                m.d.sync += [index.eq(index - 1), at_header.eq(0)]
                with m.If(at_header):
                    m.d.sync += [index.eq(word[frames.COUNT]), number.eq(word[frames.NUMBER])]
                    m.d.sync += [control.eq(word[frames.CONTROL]), flag.eq(word[frames.FLAG])]
                steps.go("choose", after=1)
            with steps.step("choose"):
                m.d.sync += checking.eq(complete)
                with m.If(complete):
                    steps.go("crc_low")
                with m.Else():
                    steps.go("collect")
            with steps.step("crc_low"), m.If(word_ends):
                steps.go("crc_high")
            with steps.step("crc_high"), m.If(word_ends):
                steps.go("judge")
            with steps.step("judge"):
                m.d.sync += [checking.eq(0), self.damaged.eq(wrong)]
                with m.If(~wrong):
                    m.d.sync += accept.eq(~control & in_order)
                    m.d.sync += [arrivals.poll.eq(control & ~flag), arrivals.replay.eq(control & flag)]
                # The CRC must not be taken for the next frame's sync word, nor for half of it.
                m.d.sync += word.eq(0)
                steps.go("hunt", after=1)

        hunting = steps["hunt"]
        due = serial_crc(
            m, clear=hunting, advance=self.i.valid & ~hunting, bit=self.i.bit, unloading=checking
        )
        with m.If(checking & self.i.valid & (self.i.bit != due)):
            m.d.sync += wrong.eq(1)

        m.d.comb += [buffer.request.eq(steps["store"]), buffer.write.eq(1), buffer.data.eq(word)]
        m.d.comb += [buffer.slot.eq(arrivals.expected), buffer.index.eq(index), arrivals.number.eq(number)]
        return m
