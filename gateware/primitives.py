"""The multiplier and the RAM: the only places where a vendor's primitive appears.

Yosys leaves the registers of an inferred ECP5 multiplier or block RAM in the fabric, which costs a third of
the clock rate. On the iCE40 it patches a mixed-sign multiplier with logic, and every flip-flop takes a logic
cell. So each family has its own mapping, and everywhere else they are inferred.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Shape, Signal, signed
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .pipeline import delayed, register


def family(platform: Any) -> str | None:
    """The FPGA family being built for: "ecp5", "iCE40", or None in simulation and export."""
    return getattr(platform, "family", None)


def _pins(direction: str, prefix: str, value: Any) -> dict[str, Any]:
    return {f"{direction}_{prefix}{index}": bit for index, bit in enumerate(value)}


class Multiplier(wiring.Component):
    """`product = a * b`, two clocks later, or three if `late`, on one hard multiplier."""

    delay = 2
    _ICE40_INNER_REGISTERS = ("TOP_8x8_MULT_REG", "BOT_8x8_MULT_REG", "PIPELINE_16x16_MULT_REG1")

    def __init__(self, a: Shape, b: Shape, late: bool = False) -> None:
        self._late = late
        product = Shape(a.width + b.width, a.signed or b.signed)
        super().__init__({"a": In(a), "b": In(b), "product": Out(product)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if family(platform) == "ecp5":
            self._on_ecp5(m)
        elif family(platform) == "iCE40" and max(len(self.a), len(self.b)) <= 16:
            self._on_ice40(m)
        else:
            m.d.comb += self.product.eq(delayed(m, delayed(m, self.a) * delayed(m, self.b), 1 + self._late))
        return m

    def _on_ice40(self, m: Module) -> None:
        a, b, product = Signal(16), Signal(16), Signal(32)
        m.d.comb += [a.eq(self.a), b.eq(self.b), self.product.eq(product)]
        m.submodules.dsp = Instance(
            "SB_MAC16",
            p_A_SIGNED=Const(self.a.shape().signed, 1),
            p_B_SIGNED=Const(self.b.shape().signed, 1),
            **{f"p_{name}": Const(1) for name in ("A_REG", "B_REG", "PIPELINE_16x16_MULT_REG2")},
            **{f"p_{name}": Const(self._late, 1) for name in self._ICE40_INNER_REGISTERS},
            **{f"p_{half}OUTPUT_SELECT": Const(0b11) for half in ("TOP", "BOT")},  # The product itself.
            **{f"i_{pin}": 0 for pin in ("AHOLD", "BHOLD", "IRSTTOP", "IRSTBOT")},
            i_CLK=ClockSignal(),
            i_CE=1,
            i_A=a,
            i_B=b,
            o_O=product,
        )

    def _on_ecp5(self, m: Module) -> None:
        a, b, product = Signal(signed(18)), Signal(signed(18)), Signal(signed(36))
        m.d.comb += [a.eq(self.a), b.eq(self.b), self.product.eq(delayed(m, product, int(self._late)))]
        m.submodules.dsp = Instance(
            "MULT18X18D",
            p_REG_INPUTA_CLK="CLK0",
            p_REG_INPUTB_CLK="CLK0",
            p_REG_OUTPUT_CLK="CLK0",
            i_CLK0=ClockSignal(),
            i_CE0=1,
            i_RST0=0,
            i_SIGNEDA=1,
            i_SIGNEDB=1,
            i_SOURCEA=0,
            i_SOURCEB=0,
            **_pins("i", "A", a),
            **_pins("i", "B", b),
            **_pins("o", "P", product),
        )


def multiply(m: Module, name: str, a: Any, b: Any, late: bool = False) -> Any:
    """`a * b`, `Multiplier.delay` clocks later, or one more if `late`. A floorplan finds it by `name`."""
    m.submodules[name] = multiplier = Multiplier(a.shape(), b.shape(), late)
    m.d.comb += [multiplier.a.eq(a), multiplier.b.eq(b)]
    return multiplier.product


class Ram(wiring.Component):
    """One write port and one read port; `read_data` follows `read_address` by two clocks, or one if `hasty`.

    A read is undefined if its word is written on the same clock or, on the iCE40, the next; with
    `single_port`, if any word is. `init` gives the first words; if it gives them all, they cannot be written.
    """

    delay = 2
    _ECP5_DISTRIBUTED_DEPTH = 32
    _ECP5_ADDRESS_BITS = 14

    def __init__(
        self, shape: Any, depth: int, init: Sequence[int] = (), hasty: bool = False, single_port: bool = False
    ) -> None:
        self._hasty, self._single_port = hasty, single_port
        self._width, self._depth, self._init = Shape.cast(shape).width, depth, [int(word) for word in init]
        address = max(1, ceil_log2(depth))
        super().__init__(
            {
                "read_address": In(address),
                "read_data": Out(shape),
                "write_address": In(address),
                "write_data": In(shape),
                "write_enable": In(1),
            }
        )

    def write(self, address: Any, data: Any, enable: Any = 1) -> list[Any]:
        """The statements that drive the write port."""
        return [self.write_address.eq(address), self.write_data.eq(data), self.write_enable.eq(enable)]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        written, read = Signal(self._width), Signal(self._width)
        m.d.comb += [written.eq(self.write_data), self.read_data.eq(read)]
        if family(platform) == "ecp5" and self._depth > self._ECP5_DISTRIBUTED_DEPTH:
            self._on_ecp5(m, written, read)
        elif family(platform) == "iCE40":
            self._on_ice40(m, written, read)
        else:
            reader = self._infer(m, written, self._depth, {"no_rw_check": 1} if platform else {}).read_port()
            m.d.comb += reader.addr.eq(self.read_address)
            m.d.comb += read.eq(delayed(m, reader.data, int(not self._hasty)))
        return m

    def _infer(self, m: Module, written: Any, depth: int, attrs: dict[str, Any]) -> Any:
        m.submodules.ram = ram = memory.Memory(shape=self._width, depth=depth, init=self._init, attrs=attrs)
        if len(self._init) < self._depth:
            writer = ram.write_port()
            m.d.comb += [writer.addr.eq(self.write_address), writer.data.eq(written)]
            m.d.comb += writer.en.eq(self.write_enable)
        return ram

    def _on_ice40(self, m: Module, written: Any, read: Any) -> None:
        # Its blocks have no output register, and an address is narrower than a word.
        address = delayed(m, self.read_address, int(not self._hasty))
        if self._single_port:
            address = Mux(self.write_enable, self.write_address, address)
            m.d.comb += read.eq(ice40_spram(m, address, written, self.write_enable))
            return
        # A whole power of two needs no multiplexer. Yosys ignores `no_rw_check` on a clocked port.
        ram = self._infer(m, written, 1 << len(address), {"no_rw_check": 1, "ram_style": "block"})
        reader = ram.read_port(domain="comb")
        m.d.comb += [reader.addr.eq(address), read.eq(delayed(m, reader.data))]

    def _on_ecp5(self, m: Module, written: Any, read: Any) -> None:
        # Blocks sit side by side, each holding a few bits of every word, so no multiplexer follows them.
        unused = min(4, self._ECP5_ADDRESS_BITS - len(self.read_address))
        width = (1, 2, 4, 9, 18)[unused]
        assert width >= 9 or not self._init, "only tables of up to 2,048 words are supported"
        write_address, read_address = Signal(self._ECP5_ADDRESS_BITS), Signal(self._ECP5_ADDRESS_BITS)
        byte_enables = 0b11 if width == 18 else 0
        m.d.comb += write_address.eq(self.write_address << unused | byte_enables)
        m.d.comb += read_address.eq(self.read_address << unused)
        for low in range(0, self._width, width):
            data_in, data_out = Signal(18), Signal(18)
            m.d.comb += [data_in.eq(written[low : low + width]), read[low : low + width].eq(data_out)]
            words = [word >> low & (1 << width) - 1 for word in self._init]
            if width == 9:
                words = [even | odd << 9 for even, odd in zip_longest(words[::2], words[1::2], fillvalue=0)]
            rows = [words[16 * row : 16 * row + 16] for row in range(64)]
            m.submodules += Instance(
                "DP16KD",
                p_DATA_WIDTH_A=width,
                p_DATA_WIDTH_B=width,
                p_REGMODE_B="NOREG" if self._hasty else "OUTREG",
                **{
                    f"p_INITVAL_{number:02X}": Const(sum(word << 20 * i for i, word in enumerate(row)), 320)
                    for number, row in enumerate(rows)
                },
                **{f"i_{pin}{port}": 1 for pin in ("CE", "OCE") for port in "AB"},
                **{f"i_CS{port}{bit}": 0 for port in "AB" for bit in range(3)},
                i_CLKA=ClockSignal(),
                i_CLKB=ClockSignal(),
                i_RSTA=0,
                i_RSTB=0,
                i_WEA=self.write_enable,
                i_WEB=0,
                **_pins("i", "ADA", write_address),
                **_pins("i", "ADB", read_address),
                **_pins("i", "DIA", data_in),
                **_pins("o", "DOB", data_out),
            )


def ice40_spram(m: Module, address: Any, data: Any, write: Any) -> Any:
    """One of the UltraPlus's single-port RAMs. Returns the word at `address`, a clock later."""
    answer = Signal(16)
    m.submodules.ram = Instance(
        "SB_SPRAM256KA",
        i_CLOCK=ClockSignal(),
        i_ADDRESS=Cat(address, Const(0, 14 - len(address))),
        i_DATAIN=data,
        i_WREN=write,
        i_MASKWREN=Const(0b1111, 4),
        i_CHIPSELECT=1,
        i_STANDBY=0,
        i_SLEEP=0,
        i_POWEROFF=1,  # Active low.
        o_DATAOUT=answer,
    )
    return answer


class DelayLine(wiring.Component):
    """`o` is `i` as it was `clocks` clocks ago: through a RAM, if that is cheaper than flip-flops."""

    def __init__(self, shape: Any, clocks: int) -> None:
        self._clocks = clocks
        super().__init__({"i": In(shape), "o": Out(shape)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        on_ice40 = family(platform) == "iCE40"
        if self._clocks < (2 if on_ice40 else 6):
            m.d.comb += self.o.eq(delayed(m, self.i, self._clocks))
            return m
        m.submodules.line = line = Ram(self.i.shape(), 1 << ceil_log2(self._clocks), hasty=on_ice40)
        position = register(line.read_address.shape(), "position")
        m.d.sync += position.eq(position + 1)
        m.d.comb += [*line.write(position, self.i), self.o.eq(line.read_data)]
        m.d.comb += line.read_address.eq(position - (self._clocks - Ram.delay + on_ice40))
        return m


def delay_line(m: Module, value: Any, clocks: int) -> Any:
    """Like `delayed`, for a value wide enough to be worth a RAM."""
    line = DelayLine(value.shape(), clocks)
    m.submodules += line
    m.d.comb += line.i.eq(value)
    return line.o


def table(m: Module, index: Any, entries: Sequence[int], shape: Any) -> Any:
    """`entries[index]`, `Ram.delay` clocks later."""
    rom = Ram(shape, len(entries), init=entries)
    m.submodules += rom
    m.d.comb += rom.read_address.eq(index)
    return rom.read_data
