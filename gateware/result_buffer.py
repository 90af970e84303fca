"""Turns a pipeline that cannot stall into a stream that can."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import memory, stream, wiring
from amaranth.lib.wiring import In, Out

from .pipeline import register

DEPTH = 16
#: Reservations that may still be made after the one that uses up the `room`.
OVERRUN = 3


class ResultBuffer(wiring.Component):
    """Each item is `reserve`d while there is `room`, and pushed later. It reaches `o` on the next clock.

    `room` falls late, so reservations may go on for `OVERRUN` clocks after it should have. A `sparse` buffer,
    whose reservations are further apart than that, needs no queue.
    """

    def __init__(self, shape: Any, sparse: bool = False) -> None:
        self._sparse = sparse
        members = {"reserve": In(1), "room": Out(1), "push": In(1), "item": In(shape)}
        super().__init__(members | {"o": Out(stream.Signature(shape))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        limit = 1 if self._sparse else DEPTH - OVERRUN - 1
        owed, reserved, taken = Signal(range(DEPTH + 1)), Signal(), Signal()
        m.d.sync += [reserved.eq(self.reserve), taken.eq(self.o.valid & self.o.ready)]
        m.d.sync += [owed.eq(owed + reserved - taken), self.room.eq(owed < limit)]

        payload, free = register(self.item.shape(), "payload"), ~self.o.valid | self.o.ready
        m.d.comb += self.o.payload.eq(payload)
        if self._sparse:
            with m.If(free):
                m.d.sync += [self.o.valid.eq(self.push), payload.eq(self.item)]
            return m

        # Every item is written to the queue, even one that overtakes it, so the write waits on nothing.
        m.submodules.queue = queue = memory.Memory(shape=self.item.shape(), depth=DEPTH, init=[])
        writer, reader = queue.write_port(), queue.read_port(domain="comb")
        tail, head, queued = Signal(range(DEPTH)), Signal(range(DEPTH)), Signal()
        m.d.comb += [
            writer.addr.eq(tail),
            writer.data.eq(self.item),
            writer.en.eq(self.push),
            reader.addr.eq(head),
        ]
        m.d.sync += tail.eq(tail + self.push)
        after = Signal(range(DEPTH), init=1)
        with m.If(free):
            m.d.sync += [self.o.valid.eq(queued | self.push), payload.eq(Mux(queued, reader.data, self.item))]
            with m.If(queued | self.push):
                m.d.sync += [head.eq(after), after.eq(after + 1)]
            with m.If(~self.push & (after == tail)):
                m.d.sync += queued.eq(0)
        with m.Elif(self.push):
            m.d.sync += queued.eq(1)
        return m
