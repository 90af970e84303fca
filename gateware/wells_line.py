"""Finding the wells along a line."""

from functools import partial
from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring

from ..sw_model.build import STEADY_CLOCKS
from ..sw_model.design import Design
from ..sw_model.formats import LABEL_BITS, WORD_MASK
from .pipeline import aligned, count, delayed, gated, held, pulses, register
from .terrain import CELL_DELAY, CUT, NeededDip, finder, were_apart

PACE = 3  #: Clocks a cell: compare, decide, update.
#: A cell moves through this many holding registers, a pace in each, while the rule works on it.
HOLDS = 4
COMPARE = CELL_DELAY + 1 + (HOLDS - 1) * PACE
assert CELL_DELAY + 1 + NeededDip.delay + 2 == COMPARE, "the last register must meet the rule's second answer"


class WellsAlongLine(wiring.Component):
    """Walks from left to right, and starts a new well wherever the climb out of a saddle is significant.

    A well's extent is known only once the walk has passed it, so the walk marks where each starts, and a
    second pass fills them in. It takes at most `clocks`. A `steady` walk stays on each cell until it is
    done with it, and so needs no holding registers.
    """

    def __init__(self, design: Design, steady: bool = False) -> None:
        self._grid, self._steady = design.grid, steady
        self._pace = STEADY_CLOCKS if steady else PACE
        self.clocks = (self._pace + 1) * (self._grid.last - self._grid.first + 2) + COMPARE + 8
        super().__init__(finder(design))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        walking, walked = self._walk(m)
        cell, filling, filled = count(m, walked, self._grid.first, self._grid.last, self.cell.shape())
        m.d.comb += self.cell.eq(Mux(filling, cell, walking))
        shows = delayed(m, self.height > self.void)
        well = held(m, self.well[:LABEL_BITS], self.well[LABEL_BITS])
        writing = pulses(m, filling, CELL_DELAY + 1)[-1]
        with m.If(writing):
            m.d.sync += [self.write.eq(1), self.write_well.eq(gated(well, shows))]
            m.d.sync += self.write_cell.eq(Mux(self.write, self.write_cell + 1, self._grid.first))
        m.d.comb += self.done.eq(pulses(m, filled, CELL_DELAY + 2)[-1])
        return m

    def _walk(self, m: Module) -> tuple[Any, Any]:
        grid, pace, align = self._grid, self._pace, partial(aligned, m, steady=self._steady)
        # One more cell, taken as void, closes the last well.
        ahead, beat, walked = count(m, self.start, grid.first, grid.last + 1, range(grid.cells + 1), pace)
        at = pulses(m, beat, COMPARE + PACE - 1)
        compare, _, update = at[COMPARE:]

        def hold(value: Any, number: int) -> Any:
            return value if self._steady else held(m, value, at[CELL_DELAY + number * PACE])

        heights, label = [self.height], self.previous
        for number in range(HOLDS):
            heights.append(hold(heights[-1], number))
            label = hold(label, number)
        height, coming = heights[-1], align(ahead, COMPARE - PACE)
        eldest, beyond = (
            delayed(m, coming == self.eldest),
            align(delayed(m, coming == grid.last + 1), PACE - 1),
        )
        cell = align(coming, PACE)

        # The rule answers for a new well first, and then for one that stands already.
        m.submodules.rule = rule = NeededDip()
        wiring.connect(m, wiring.flipped(self.rule), rule.rule)
        m.d.comb += [
            rule.deepest.eq(self.deepest),
            rule.height.eq(heights[1]),
            rule.lenient.eq(~at[CELL_DELAY + 1]),
        ]
        keep = delayed(m, Mux(eldest, WORD_MASK, heights[-2] - rule.dip), shape=CUT)
        cut = held(m, keep, at[COMPARE - 1])

        is_open, bottom_stands = register(1, "is_open"), register(1, "bottom_stands")
        start, bottom, saddle = (register(self.cell.shape(), name) for name in ("start", "bottom", "saddle"))
        bottom_height, saddle_height = (
            register(height.shape(), "bottom_height"),
            register(height.shape(), "saddle_height"),
        )
        bottom_cut, bottom_keep, bottom_label = register(CUT), register(CUT), register(LABEL_BITS)

        void = ~delayed(m, height > self.void) | delayed(m, beyond)
        falling = delayed(m, height < saddle_height)
        deeper, lenient = delayed(m, height > bottom_height), delayed(m, were_apart(bottom_label, label))
        born, kept = (
            delayed(m, saddle_height < own) & delayed(m, saddle_height < bottoms)
            for own, bottoms in ((cut, bottom_cut), (keep, bottom_keep))
        )
        clears_void = delayed(m, self.void < keep)
        alone = Mux(delayed(m, label.any()), clears_void, delayed(m, clears_void))

        parts = is_open & ~void & Mux(lenient, kept, born)
        closes = delayed(m, is_open & (void | parts))
        new_bottom = delayed(m, at[COMPARE + 1] & (~is_open | parts | deeper))
        new_saddle = delayed(m, at[COMPARE + 1] & (~is_open | parts | deeper | falling))

        still_open = delayed(m, ~void)
        m.d.sync += [self.write.eq(0), self.found.eq(0), self.bottom.eq(bottom)]
        with m.If(compare):
            m.d.sync += [self.write.eq(~beyond), self.write_cell.eq(cell), self.write_well.eq(0)]
        with m.If(update):
            m.d.sync += is_open.eq(still_open)
            with m.If(closes):
                m.d.sync += [self.write.eq(1), self.write_cell.eq(start), self.found.eq(bottom_stands)]
                m.d.sync += [self.write_well.eq(Cat(gated(self.number, bottom_stands), 1)), start.eq(saddle)]
            with m.If(~is_open):
                m.d.sync += start.eq(cell)
        stands, late_keep = delayed(m, alone), align(keep, PACE - 1)
        with m.If(new_bottom):
            m.d.sync += [bottom.eq(cell), bottom_height.eq(height), bottom_label.eq(label)]
            m.d.sync += [bottom_cut.eq(cut), bottom_keep.eq(late_keep), bottom_stands.eq(stands)]
        with m.If(new_saddle):
            m.d.sync += [saddle.eq(cell), saddle_height.eq(height)]
        with m.If(self.start):
            m.d.sync += is_open.eq(0)
        return ahead, pulses(m, walked, len(at) + 1 - pace)[-1]
