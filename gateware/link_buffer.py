"""The link's memory: a slot for each frame in flight, shared in turns so that one port is enough."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import WORD_BITS
from ..sw_model.frames import COUNT_BITS, SLOT_BITS
from .pipeline import delayed
from .primitives import Ram, family, ice40_spram

TURNS = 4

#: The asking side holds everything until `done`, which is high for one clock with `answer` valid.
#: A frame's header is at `index` 0, and its payload runs from its word count down to 1.
BufferPort = wiring.Signature(
    {
        "request": Out(1),
        "write": Out(1),
        "slot": Out(SLOT_BITS),
        "index": Out(COUNT_BITS),
        "data": Out(WORD_BITS),
        "done": In(1),
        "answer": In(WORD_BITS),
    }
)


class Buffer(wiring.Component):
    """Serves each port once in four clocks. `done` comes at most 6 clocks after `request`.

    `receiver` only writes, and waits 4 clocks at most; `sender` only reads.
    """

    def __init__(self) -> None:
        super().__init__({name: In(BufferPort) for name in ("receiver", "executor", "sender")})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        turn = Signal(TURNS, init=1)
        m.d.sync += turn.eq(turn.rotate_left(1))
        ports = (self.receiver, self.executor, self.sender)
        served = [turn[place] & port.request for place, port in enumerate(ports)]
        addresses = [Cat(port.index, port.slot) for port in ports]

        address = delayed(m, Mux(turn[0], addresses[0], Mux(turn[1], addresses[1], addresses[2])))
        data = delayed(m, Mux(turn[0], self.receiver.data, self.executor.data))
        write = delayed(m, served[0] | served[1] & self.executor.write)
        memory = _spram if family(platform) == "iCE40" else _ram
        answer, latency = memory(m, address, data, write)

        m.d.comb += self.receiver.done.eq(delayed(m, served[0]))
        for port, its_turn in zip(ports[1:], served[1:], strict=True):
            m.d.comb += [port.answer.eq(answer), port.done.eq(delayed(m, its_turn, 1 + latency))]
        return m


def _ram(m: Module, address: Any, data: Any, write: Any) -> tuple[Any, int]:
    m.submodules.ram = ram = Ram(WORD_BITS, 1 << len(address))
    m.d.comb += [ram.read_address.eq(address), *ram.write(address, data, write)]
    return ram.read_data, Ram.delay


def _spram(m: Module, address: Any, data: Any, write: Any) -> tuple[Any, int]:
    return ice40_spram(m, address, data, write), 1
