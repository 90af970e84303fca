"""The board's end of the serial link, as `docs/protocol.md` specifies it.

rx ─► UART ─► receiver ─► buffer ─► sender ─► UART ─► tx
                           ▲ ▼
                         executor ◄─► samples, results, bus
"""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from .link_buffer import Buffer
from .link_executor import Executor, core_ports
from .link_receiver import FrameReceiver
from .link_sender import FrameSender
from .uart import UartReceiver, UartTransmitter


class Link(wiring.Component):
    """Delivers each of the host's samples and accesses exactly once and in order, whatever the line does.

    One sample is in the core at a time, and the core may take as long as it likes. The line stays full
    while a result follows its sample within `20 * clocks_per_bit - 24` clocks. A reply starts once its whole
    request has been checked and carried out. `damaged` is high for one clock after a frame with a wrong CRC.
    `busy` is high while there is work in hand, but for gaps of less than a byte time.

    The reset must last 4 clocks.
    """

    def __init__(self, dims: int = 1, clocks_per_bit: float = 4) -> None:
        self._dims, self._clocks_per_bit = dims, clocks_per_bit
        line = {"rx": In(1, init=1), "tx": Out(1, init=1)}
        super().__init__({**line, **core_ports(dims), "damaged": Out(1), "busy": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.uart_in = uart_in = UartReceiver(self._clocks_per_bit)
        m.submodules.receiver = receiver = FrameReceiver()
        m.submodules.buffer = buffer = Buffer()
        m.submodules.executor = executor = Executor(self._dims)
        m.submodules.sender = sender = FrameSender(self._dims)
        m.submodules.uart_out = uart_out = UartTransmitter(self._clocks_per_bit)

        connect(m, uart_in.o, receiver.i)
        connect(m, receiver.arrivals, sender.arrivals)
        connect(m, sender.o, uart_out.i)
        connect(m, receiver.buffer, buffer.receiver)
        connect(m, executor.buffer, buffer.executor)
        connect(m, sender.buffer, buffer.sender)
        for name in core_ports(self._dims):
            connect(m, getattr(executor, name), flipped(getattr(self, name)))
        m.d.comb += [
            uart_in.rx.eq(self.rx),
            self.tx.eq(uart_out.tx),
            executor.expected.eq(receiver.arrivals.expected),
            sender.finished.eq(executor.finished),
            sender.claimed.eq(executor.claimed),
            self.damaged.eq(receiver.damaged),
        ]
        m.d.sync += self.busy.eq(executor.busy | sender.o.valid)
        return m
