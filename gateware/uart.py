"""An 8N1 UART that hands over single bits, least significant first, so that it needs no shift register."""

from itertools import count
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from .pipeline import delayed, register

FEWEST_CLOCKS_PER_BIT = 4
_RATE_TOLERANCE = 0.002
_STOP_BIT = 9

#: `valid` is high for one clock with each data `bit`, and `last` with it on the eighth of a byte.
ReceivedBits = wiring.Signature({"valid": Out(1), "bit": Out(1), "last": Out(1)})

#: `valid` promises a whole byte. `taken` is high for one clock after each `bit` has gone, and `last` with it
#: on the eighth. The next bit is due 3 clocks later at the soonest, and the next byte's first 11.
BitsToSend = wiring.Signature({"valid": Out(1), "bit": Out(1), "taken": In(1), "last": In(1)})


def divider(clocks_per_bit: float) -> tuple[int, int]:
    """The width and the step of the narrowest phase accumulator that gives this rate to 0.2 %."""
    if clocks_per_bit < FEWEST_CLOCKS_PER_BIT:
        raise ValueError(f"clocks_per_bit must be at least {FEWEST_CLOCKS_PER_BIT}, not {clocks_per_bit}")
    steps = ((width, round(2**width / clocks_per_bit)) for width in count(1))
    return next(
        (width, step) for width, step in steps if abs(step * clocks_per_bit / 2**width - 1) <= _RATE_TOLERANCE
    )


class UartReceiver(wiring.Component):
    """Samples each bit in its middle and delivers it 3 clocks later. Framing errors are left to the CRC."""

    def __init__(self, clocks_per_bit: float) -> None:
        self._width, self._step = divider(clocks_per_bit)
        super().__init__({"rx": In(1, init=1), "o": Out(ReceivedBits)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        running = Signal()
        tick = register(1)
        m.submodules.synchroniser = cdc.FFSynchronizer(self.rx, line, init=1)
        phase = register(self._width)
        position = register(range(_STOP_BIT + 1))
        # Half a bit, less the two clocks that it takes to start and to tick.
        midway = min(2 ** (self._width - 1) + 2 * self._step, 2**self._width - 1)
        at_start, at_last, at_stop = (delayed(m, position == place) for place in (0, 8, _STOP_BIT))

        m.d.sync += [self.o.valid.eq(0), self.o.last.eq(0)]
        m.d.comb += self.o.bit.eq(delayed(m, line))
        with m.If(running):
            m.d.sync += Cat(phase, tick).eq(phase + self._step)
            with m.If(tick):
                m.d.sync += position.eq(position + 1)
                m.d.sync += [self.o.valid.eq(~at_start & ~at_stop), self.o.last.eq(at_last)]
                with m.If(at_stop | at_start & line):
                    m.d.sync += running.eq(0)
        with m.Else():
            m.d.sync += [running.eq(~line), phase.eq(midway), tick.eq(0), position.eq(0)]
        return m


class UartTransmitter(wiring.Component):
    """Sends bytes back to back; an idle line starts within one bit time."""

    def __init__(self, clocks_per_bit: float) -> None:
        self._width, self._step = divider(clocks_per_bit)
        super().__init__({"i": In(BitsToSend), "tx": Out(1, init=1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        phase = Signal(self._width)
        tick = Signal()
        position = Signal(range(_STOP_BIT + 1))
        at_start, at_last, at_stop = (delayed(m, position == place) for place in (0, 8, _STOP_BIT))

        m.d.sync += Cat(phase, tick).eq(phase + self._step)
        m.d.sync += [self.i.taken.eq(tick & ~at_start & ~at_stop), self.i.last.eq(tick & at_last)]
        with m.If(tick):
            with m.If(at_start):
                m.d.sync += [self.tx.eq(~self.i.valid), position.eq(self.i.valid)]
            with m.Elif(at_stop):
                m.d.sync += [self.tx.eq(1), position.eq(0)]
            with m.Else():
                m.d.sync += [self.tx.eq(self.i.bit), position.eq(position + 1)]
        return m
