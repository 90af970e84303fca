"""A UART for cocotb benches, which keeps its own time rather than the design's clock."""

from cocotb.triggers import FallingEdge, Timer

from tb.simulate import CLOCK_NS


def _picoseconds(clocks):
    return round(1000 * CLOCK_NS * clocks)


async def write_bytes(pin, data, clocks_per_bit=4):
    bit_time = Timer(_picoseconds(clocks_per_bit), "ps")
    await Timer(_picoseconds(0.3), "ps")  # Off the clock's edge.
    for byte in data:
        for position in range(10):
            pin.value = (1 << 9 | byte << 1) >> position & 1
            await bit_time


async def read_byte(pin, clocks_per_bit=4):
    await FallingEdge(pin)
    await Timer(_picoseconds(clocks_per_bit / 2), "ps")
    levels = 0
    for position in range(9):
        await Timer(_picoseconds(clocks_per_bit), "ps")
        levels |= int(pin.value) << position
    assert levels >> 8, "no stop bit"
    return levels & 0xFF
