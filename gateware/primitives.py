"""The multiplier and the RAM: the only places where a vendor's primitive appears.

Yosys leaves the registers of an inferred ECP5 multiplier or block RAM in the fabric, which costs a third of
the clock rate. So on that family they are instantiated, and everywhere else inferred.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from amaranth import ClockSignal, Const, Instance, Module, Shape, Signal, signed
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .pipeline import delayed


def family(platform: Any) -> str | None:
    """The FPGA family being built for: "ecp5", "iCE40", or None in simulation and export."""
    return getattr(platform, "family", None)


def _pins(direction: str, prefix: str, value: Any) -> dict[str, Any]:
    return {f"{direction}_{prefix}{index}": bit for index, bit in enumerate(value)}


class Multiplier(wiring.Component):
    """`product = a * b`, two clocks later, on one hard multiplier."""

    delay = 2

    def __init__(self, a: Shape, b: Shape) -> None:
        product = Shape(a.width + b.width, a.signed or b.signed)
        super().__init__({"a": In(a), "b": In(b), "product": Out(product)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if family(platform) != "ecp5":
            m.d.comb += self.product.eq(delayed(m, delayed(m, self.a) * delayed(m, self.b)))
            return m
        a, b, product = Signal(signed(18)), Signal(signed(18)), Signal(signed(36))
        m.d.comb += [a.eq(self.a), b.eq(self.b), self.product.eq(product)]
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
        return m


def multiply(m: Module, a: Any, b: Any) -> Any:
    """`a * b`, `Multiplier.delay` clocks later."""
    multiplier = Multiplier(a.shape(), b.shape())
    m.submodules += multiplier
    m.d.comb += [multiplier.a.eq(a), multiplier.b.eq(b)]
    return multiplier.product


class Ram(wiring.Component):
    """One write port and one read port; `read_data` follows `read_address` by two clocks, or one if `hasty`.

    A read of the word that is being written on the same clock is undefined.
    """

    delay = 2
    _ECP5_DISTRIBUTED_DEPTH = 32
    _ECP5_ADDRESS_BITS = 14

    def __init__(self, shape: Any, depth: int, init: Sequence[int] = (), hasty: bool = False) -> None:
        self._hasty = hasty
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
            self._instantiate(m, written, read)
            return m
        attrs = {"no_rw_check": 1} if platform is not None else {}
        m.submodules.ram = ram = memory.Memory(
            shape=self._width, depth=self._depth, init=self._init, attrs=attrs
        )
        reader = ram.read_port()
        m.d.comb += reader.addr.eq(self.read_address)
        m.d.comb += read.eq(delayed(m, reader.data, int(not self._hasty)))
        if not self._init:
            writer = ram.write_port()
            m.d.comb += [writer.addr.eq(self.write_address), writer.data.eq(written)]
            m.d.comb += writer.en.eq(self.write_enable)
        return m

    def _instantiate(self, m: Module, written: Any, read: Any) -> None:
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


def table(m: Module, index: Any, entries: Sequence[int], shape: Any) -> Any:
    """`entries[index]`, `Ram.delay` clocks later."""
    rom = Ram(shape, len(entries), init=entries)
    m.submodules += rom
    m.d.comb += rom.read_address.eq(index)
    return rom.read_data
