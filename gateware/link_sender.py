"""Sends finished slots and statuses as frames."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import frames
from ..sw_model.formats import WORD_BITS
from .link_buffer import BufferPort
from .link_crc import serial_crc
from .link_receiver import Arrivals
from .pipeline import Steps, delayed, register
from .uart import BitsToSend


class FrameSender(wiring.Component):
    """Between frames it obeys a replay, then answers a poll, then sends the next finished slot.

    It keeps the line full: a word is fetched during the stop and start bits before it.
    """

    def __init__(self, dims: int) -> None:
        self._dims = dims
        super().__init__(
            {
                "arrivals": In(Arrivals),
                "finished": In(frames.NUMBER_BITS),
                "claimed": In(1),
                "buffer": Out(BufferPort),
                "o": Out(BitsToSend),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        arrivals, buffer = self.arrivals, self.buffer
        word = register(WORD_BITS)
        index = register(frames.COUNT_BITS)
        sending = Signal(frames.NUMBER_BITS)
        tag = register(frames.NUMBER_BITS)
        rewind_to = register(frames.NUMBER_BITS)
        polled = Signal()
        rewinding = Signal()
        is_status = register(1)
        checking = Signal()
        high_byte = Signal()
        behind, complete = delayed(m, sending != self.finished), delayed(m, index == 0)
        word_ends = self.o.last & high_byte

        with m.If(self.o.taken):
            m.d.sync += word.eq(word[1:])
        with m.If(self.o.last):
            m.d.sync += high_byte.eq(~high_byte)

        with Steps(m) as steps:
            with steps.step("idle"):
                m.d.sync += [word.eq(frames.REPLY_SYNC), index.eq(0), is_status.eq(polled)]
                with m.If(rewinding):
                    steps.go("rewind")
                with m.Elif(polled | behind):
                    m.d.sync += [self.o.valid.eq(1), polled.eq(0)]
                    steps.go("sync")
            with steps.step("rewind"):
                m.d.sync += [sending.eq(rewind_to), rewinding.eq(0)]
                steps.go("idle", after=1)
            with steps.step("sync"), m.If(word_ends):
                steps.go("fetch_header")
            with steps.step("fetch_header"):
                # The number is not the slot's own: after a stale replay, the slot may hold a later request.
                m.d.sync += [word[frames.NUMBER].eq(sending), word[frames.CONTROL].eq(is_status)]
                count = Mux(is_status, frames.STATUS_WORDS, buffer.answer[frames.COUNT])
                m.d.sync += [word[frames.COUNT].eq(count), word[frames.FLAG].eq(self.claimed)]
                with m.If(buffer.done):
                    steps.go("count")
            with steps.step("count"):
                m.d.sync += index.eq(word[frames.COUNT])
                steps.go("shift")
            with steps.step("shift"), m.If(word_ends):
                with m.If(complete):
                    m.d.sync += checking.eq(1)
                    steps.go("crc_low")
                with m.Else():
                    steps.go("fetch")
            with steps.step("fetch"):
                status = frames.Status(Const(frames.VERSION), Const(self._dims), tag, arrivals.expected)
                octets = [Cat(field, Const(0, 8))[:8] for field in status]
                status_word = Mux(index[0], Cat(octets[2:]), Cat(octets[:2]))
                m.d.sync += word.eq(Mux(is_status, status_word, buffer.answer))
                with m.If(buffer.done):
                    steps.go("count_down")
            with steps.step("count_down"):
                m.d.sync += index.eq(index - 1)
                steps.go("shift")
            with steps.step("crc_low"), m.If(word_ends):
                steps.go("crc_high")
            with steps.step("crc_high"), m.If(word_ends):
                steps.go("finish")
            with steps.step("finish"):
                m.d.sync += [sending.eq(sending + ~is_status), self.o.valid.eq(0), checking.eq(0)]
                steps.go("idle", after=1)

        with m.If(arrivals.poll):
            m.d.sync += [polled.eq(1), tag.eq(arrivals.number)]
        with m.If(arrivals.replay):
            m.d.sync += [rewinding.eq(1), rewind_to.eq(arrivals.number)]

        bit = register(1)
        in_sync = steps["sync"]
        due = serial_crc(m, clear=in_sync, advance=self.o.taken & ~in_sync, bit=bit, unloading=checking)
        m.d.sync += bit.eq(Mux(checking, due, word[0]))
        m.d.comb += [self.o.bit.eq(bit), buffer.request.eq(steps["fetch_header"] | steps["fetch"])]
        m.d.comb += [buffer.slot.eq(sending), buffer.index.eq(index)]
        return m
