"""The core's side of the register bus."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import ADDRESS_BITS, WORD_BITS
from ..sw_model.registers import REGIONS, Command, Register
from .bus import WINDOW_DELAY, Bus, Window
from .pipeline import Steps, count, delayed, either, gated
from .primitives import Ram

READ_DELAY = 3
REGISTER_ADDRESS_BITS = 6
#: Long enough for the last sample before a lock to pass the conditioner, and for a command to raise `busy`.
SETTLE_DELAY = 8


def read_registers(m: Module, address: Any, registers: dict[str, Register], values: dict[str, Any]) -> Any:
    """The value of the register at `address`, or zero, once that has held for `READ_DELAY` clocks."""
    chosen = [gated(value, delayed(m, address == registers[name].address)) for name, value in values.items()]
    groups = [
        delayed(m, either(chosen[first : first + 6]), shape=WORD_BITS) for first in range(0, len(chosen), 6)
    ]
    return delayed(m, either(groups), int(len(groups) > 1))


class RegisterFile(wiring.Component):
    """Holds the settings, and lends the bus the core's RAMs.

    Reading a register disturbs nothing. Every other access raises `locked`, to hold off new samples, and
    waits until the core is not `busy`; so it never meets a map half drawn. After a reset or a `CLEAR`, it
    writes zero to `wipe_words` words of every RAM at once.
    """

    def __init__(
        self,
        registers: dict[str, Register],
        constants: dict[str, int],
        initial: dict[str, int],
        wipe_words: int,
    ) -> None:
        self._registers, self._initial, self._wipe_words = registers, initial, wipe_words
        readable = {name: entry for name, entry in registers.items() if entry.access != "write"}
        self._copied = constants | {
            name: initial[name]
            for name, entry in readable.items()
            if name in initial and entry.bits == WORD_BITS
        }
        shown = {name: In(entry.bits) for name, entry in readable.items() if name not in self._copied}
        super().__init__(
            {
                "bus": In(Bus),
                "busy": In(1),
                "locked": Out(1, init=1),
                "wiping": Out(1, init=1),
                "wiped": Out(1),
                "command": Out(max(Command).bit_length()),  # a pulse
                "shown": Out(wiring.Signature(shown)),
                "settings": Out(
                    wiring.Signature(
                        {name: Out(registers[name].bits, init=value) for name, value in initial.items()}
                    )
                ),
                "written": Out(wiring.Signature({name: Out(1) for name in registers})),
                "data": Out(WORD_BITS),
                "windows": Out(wiring.Signature({name: Out(Window) for name in REGIONS})),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bus, registers, act = self.bus, self._registers, Signal()
        address = delayed(m, Mux(self.wiping, self._wipe(m), bus.address), shape=ADDRESS_BITS)
        m.d.comb += self.data.eq(delayed(m, gated(bus.data, ~self.wiping)))
        low = address[:REGISTER_ADDRESS_BITS]
        is_register = delayed(m, ~address[REGISTER_ADDRESS_BITS:].any())

        writing = delayed(m, act & bus.write)
        writing_register = delayed(m, act & bus.write & is_register)
        for name, entry in registers.items():
            if entry.access != "read":
                m.d.sync += getattr(self.written, name).eq(writing_register & (low == entry.address))
        for name in self._initial:
            with m.If(getattr(self.written, name)):
                m.d.sync += getattr(self.settings, name).eq(self.data)
        m.d.sync += self.command.eq(gated(self.data, self.written.command))

        shown = {name: getattr(self.shown, name) for name in self.shown.signature.members}
        copied = self._read_copy(m, low, writing_register)
        answers = [gated(read_registers(m, low, registers, shown) | copied, is_register)]
        for name, region in REGIONS.items():
            window = getattr(self.windows, name)
            inside = delayed(m, (address >= region.address) & (address < region.address + region.size))
            m.d.comb += [window.address.eq(address), window.data.eq(self.data)]
            m.d.sync += window.write.eq(self.wiping | (writing & inside))
            answers.append(gated(window.answer, inside))
        m.d.comb += bus.answer.eq(delayed(m, either(answers)))

        pending, locking, occupied = Signal(), Signal(), delayed(m, self.busy | self.wiping)
        m.d.sync += [pending.eq(bus.request | (pending & ~bus.done)), self.locked.eq(locking | self.wiping)]
        with Steps(m) as steps:
            with steps.step("idle"), m.If(pending & ~self.wiping):
                steps.go("decoded", after=READ_DELAY + 1)
            with steps.step("decoded"):
                with m.If(is_register & ~bus.write):
                    steps.go("done")
                with m.Else():
                    m.d.sync += locking.eq(1)
                    steps.go("locked", after=SETTLE_DELAY)
            with steps.step("locked"), m.If(~occupied):
                m.d.comb += act.eq(1)
                steps.go("acting", after=max(SETTLE_DELAY, WINDOW_DELAY))
            with steps.step("acting"), m.If(~occupied):
                steps.go("done")
            with steps.step("done"):
                m.d.sync += locking.eq(0)
                steps.go("idle")
        m.d.comb += bus.done.eq(steps["done"])
        return m

    def _read_copy(self, m: Module, address: Any, writing: Any) -> Any:
        """Constants and settings are read from a RAM, which is smaller than a multiplexer.

        Its lower half has their values after a reset, and its upper half whatever has been written since.
        """
        defaults, changed = [0] * (1 << len(address)), Signal(1 << len(address))
        for name, value in self._copied.items():
            place = self._registers[name].address
            defaults[place] = value
            if name in self._initial:
                m.d.sync += changed[place].eq(changed[place] | getattr(self.written, name))
        m.submodules.copy = copy = Ram(WORD_BITS, 2 * len(defaults), init=defaults)
        m.d.comb += copy.write(Cat(address, 1), self.data, writing)
        m.d.comb += copy.read_address.eq(Cat(address, delayed(m, changed.bit_select(address, 1))))
        return copy.read_data

    def _wipe(self, m: Module) -> Any:
        """Returns the address to wipe. `wiping` lasts until the core has answered `wiped` and is idle."""
        start = Signal(init=1)
        m.d.sync += start.eq((self.command & Command.CLEAR).any())
        word, _, last = count(m, start, 0, self._wipe_words - 1, range(self._wipe_words))
        m.d.sync += self.wiped.eq(last)
        with Steps(m) as steps:
            with steps.step("wiping"), m.If(self.wiped):
                steps.go("flushing", after=1)
            with steps.step("flushing"), m.If(~self.busy):
                m.d.sync += self.wiping.eq(0)
                steps.go("idle")
            with steps.step("idle"), m.If(start):
                m.d.sync += self.wiping.eq(1)
                steps.go("wiping")
        return word
