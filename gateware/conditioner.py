"""From a sample to its point and its cell, on one axis."""

from typing import Any

from amaranth import Cat, Const, Module, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.design import ZOOM_DROPPED_BITS, ZOOM_FRACTION_BITS, Design
from .pipeline import delayed
from .primitives import Multiplier, delay_line, multiply
from .recurrence import WORD

AxisWords = wiring.Signature(
    {"centre": Out(WORD), "gain": Out(f.WORD_BITS), "low": Out(WORD), "high": Out(WORD)}
)


def _below(a: Any, b: Any) -> Any:
    """`a < b`, in offset binary: Yosys makes a signed comparison of two carry chains in series."""
    return Cat(a[:-1], ~a[-1]) < Cat(b[:-1], ~b[-1])


class Conditioner(wiring.Component):
    """A sample every clock. `cell` follows it by `cell_delay` clocks, and the other outputs by `delay`."""

    cell_delay = 1 + Multiplier.delay
    delay = cell_delay + 2

    def __init__(self, design: Design) -> None:
        self._design = design
        flags = {name: Out(1) for name in ("unusable", "accepted", "on_map")}
        members = {
            "axis": In(AxisWords),
            "sample": In(WORD),
            "cell": Out(design.grid.bits),
            "point": Out(WORD),
        }
        super().__init__(members | flags)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        axis, grid, reach = self.axis, self._design.grid, self._design.basis.reach
        # A label must not be late, so a grid that has to be zoomed takes the subtraction's clock to do it.
        zooms = grid.zoom != 1 << ZOOM_FRACTION_BITS
        offset = delayed(m, self.sample - axis.centre, 0 if zooms else 1)
        point = multiply(m, "gain", offset[: f.WORD_BITS].as_signed(), axis.gain) >> f.GAIN_FRACTION_BITS
        fits = delayed(m, offset[-1] == offset[-2], Multiplier.delay + zooms)

        coarse = point[ZOOM_DROPPED_BITS : f.WORD_BITS].as_signed()
        parts = [coarse << shift for shift in range(grid.zoom.bit_length()) if grid.zoom >> shift & 1]
        cell = delayed(m, sum(parts[1:], parts[0]) >> grid.dropped_bits, int(zooms))
        beyond = cell[grid.bits - 1 :]
        on_map = beyond.all() | ~beyond.any() if zooms else Const(1)
        m.d.comb += self.cell.eq(Cat(cell[: grid.bits - 1], ~cell[grid.bits - 1]))

        point = delayed(m, point, int(zooms), signed(2 * f.WORD_BITS - f.GAIN_FRACTION_BITS))
        sample, unusable = delayed(m, self.sample), Signal()
        m.d.comb += unusable.eq(delayed(m, sample == f.UNUSABLE))
        under, over = delayed(m, _below(sample, axis.low)), delayed(m, _below(axis.high, sample))
        wanted = delayed(m, ~under & ~over & ~unusable)
        accepted = delayed(m, point >= -reach) & delayed(m, point <= reach) & delayed(m, wanted & fits)
        m.d.comb += [
            self.point.eq(delay_line(m, point[: f.WORD_BITS], 2)),
            self.unusable.eq(delayed(m, unusable, self.delay - 2)),
            self.accepted.eq(delayed(m, accepted)),
            self.on_map.eq(delayed(m, accepted & delayed(m, on_map))),
        ]
        return m
