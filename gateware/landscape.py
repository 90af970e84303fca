"""Evaluating the landscape: over the grid for a map, or at one point for its depth or velocity."""

from typing import Any

from amaranth import Const, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.design import Design
from .arithmetic import ROUND_DELAY, round_to_word
from .pipeline import Steps, delayed, lookup, pulses, register
from .recurrence import WORD
from .series_sum import SUM

ANSWER_BITS = 2 * f.WORD_BITS
#: The slope is 8·(S(+1) - S(-1)) - S(+2) + S(-2), in steps of the stencil. A depth is the last entry alone.
STENCIL_STEPS = (1, -1, 2, -2, 0)
DEPTH_ALONE = len(STENCIL_STEPS) - 1


def banks(design: Design) -> int:
    """In two dimensions: a series for each term of the first axis, then one for each row of the grid."""
    return 1 if design.dims == 1 else design.terms + design.grid.cells


def evaluation(design: Design) -> wiring.Signature:
    """To the datapath: a point on any `turn`, and coefficients in order. Back come the sums, in order."""
    bank = range(banks(design))
    points = {"turn": In(1), "valid": Out(1), "point": Out(WORD), "bank": Out(bank), "last": Out(1)}
    coefficients = {"rewind": Out(1), "rewind_bank": Out(bank), "load": Out(1), "coefficient": Out(WORD)}
    return wiring.Signature(points | coefficients | {"summed": In(1), "summed_last": In(1), "sum": In(SUM)})


class Landscape(wiring.Component):
    """Evaluates the series whose coefficients came in since the last `restart`.

    `sweep` streams the depth of every cell, row by row. `probe` leaves in `answer` the depth at `at`, or its
    slope along the axis set in `slope`. A plane is summed along its second axis first, and the results are
    loaded as the coefficients of each row.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        grid = design.grid
        line = grid.last - grid.first + 1
        self.points = line if design.dims == 1 else line * (design.terms + line)
        super().__init__(
            {
                "sweep": In(1),
                "probe": In(1),
                "slope": In(design.dims),
                "at": In(WORD).array(design.dims),
                "done": Out(1),
                "answer": Out(signed(ANSWER_BITS)),
                "is_depth": Out(1),
                "restart": In(1),
                "load": In(1),
                "coefficient": In(WORD),
                "port": Out(evaluation(design)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, grid, planar = self._design, self._design.grid, self._design.dims == 2
        port = self.port
        start, line = int(grid.points[grid.first]), grid.last - grid.first + 1
        probing, tap = register(1, "probing"), register(range(len(STENCIL_STEPS)), "tap")
        point, stride, bank = (
            register(WORD, "point"),
            register(WORD, "stride"),
            register(port.bank.shape(), "bank"),
        )
        column, row = register(range(max(line, design.terms)), "column"), register(range(line), "row")
        row_ends, last_row = register(1, "row_ends"), register(1, "last_row") if planar else Const(1)
        offset = lookup(m, tap, [step * design.basis.stencil for step in STENCIL_STEPS], WORD)
        m.d.comb += [port.point.eq(point), port.bank.eq(bank), port.last.eq(row_ends & last_row)]

        def begin(axis: int, first_bank: int) -> None:
            m.d.sync += [point.eq(Mux(probing, self.at[axis], start)), bank.eq(first_bank), column.eq(0)]
            m.d.sync += [
                stride.eq(Mux(self.slope[axis] & probing, offset, 0)),
                row_ends.eq(probing & (axis == 0)),
            ]
            if planar:
                m.d.sync += [row.eq(0), last_row.eq(probing)]

        def advance(columns: int, then: str) -> None:
            m.d.comb += port.valid.eq(1)
            m.d.sync += [column.eq(column + 1), row_ends.eq(column == columns - 2)]
            with m.If(port.last):
                steps.go(then)
            if planar:
                with m.If(row_ends):
                    m.d.sync += [column.eq(0), row.eq(row + 1), last_row.eq(row == line - 2)]

        m.d.sync += [port.rewind.eq(self.restart), port.rewind_bank.eq(0)]
        m.d.sync += [port.load.eq(self.load), port.coefficient.eq(self.coefficient)]
        row_coefficient = round_to_word(m, port.sum >> f.ROW_DROPPED_BITS - 1)
        first = "rows" if planar else "cells"
        with Steps(m) as steps:
            with steps.step("idle"), m.If(self.sweep | self.probe):
                m.d.sync += [probing.eq(self.probe), tap.eq(Mux(self.slope.any(), 0, DEPTH_ALONE))]
                steps.go(first)
            if planar:
                with steps.step("rows"):
                    begin(1, 0)
                    m.d.sync += [port.rewind.eq(1), port.rewind_bank.eq(design.terms)]
                    steps.go("aim_rows")
                with steps.step("aim_rows"):
                    m.d.sync += [point.eq(point + stride), stride.eq(grid.step)]
                    steps.go("feed_rows")
                with steps.step("feed_rows"), m.If(port.turn):
                    advance(design.terms, "await_rows")
                    m.d.sync += bank.eq(bank + 1)
                    with m.If(row_ends):
                        m.d.sync += [bank.eq(0), point.eq(point + stride)]
                with steps.step("await_rows"), m.If(port.summed_last):
                    steps.go("cells", after=ROUND_DELAY)
                loading = steps["feed_rows"] | steps["await_rows"]
                with m.If(pulses(m, port.summed & loading, ROUND_DELAY)[-1]):
                    m.d.sync += [port.load.eq(1), port.coefficient.eq(row_coefficient)]
            with steps.step("cells"):
                begin(0, design.terms if planar else 0)
                steps.go("aim_cells")
            with steps.step("aim_cells"):
                m.d.sync += [point.eq(point + stride), stride.eq(grid.step)]
                steps.go("feed_cells")
            with steps.step("feed_cells"), m.If(port.turn):
                advance(line, "await_cells")
                m.d.sync += point.eq(point + stride)
                if planar:
                    with m.If(row_ends):
                        m.d.sync += [bank.eq(bank + 1), point.eq(start)]
            with steps.step("await_cells"), m.If(port.summed_last):
                steps.go("add")
            with steps.step("add"):
                with m.If(probing & (tap < DEPTH_ALONE - 1)):
                    m.d.sync += tap.eq(tap + 1)
                    steps.go(first)
                with m.Else():
                    m.d.comb += self.done.eq(1)
                    steps.go("idle")

        m.d.comb += self.is_depth.eq(port.summed & ~probing & (steps["feed_cells"] | steps["await_cells"]))
        self._add_up(m, tap, delayed(m, steps["await_cells"] & port.summed_last & probing))
        return m

    def _add_up(self, m: Module, tap: Any, adding: Any) -> None:
        negative = delayed(m, (tap == 1) | (tap == 2))
        addend = delayed(m, Mux(negative, ~self.port.sum, self.port.sum))
        answer, eightfold = register(self.answer.shape(), "answer"), Signal()
        m.d.sync += eightfold.eq(adding & (tap == 1))
        with m.If(self.probe):
            m.d.sync += answer.eq(0)
        with m.Elif(adding):
            m.d.sync += answer.eq(((answer << 1 | 1) + (addend << 1 | negative)) >> 1)
        with m.Elif(eightfold):
            m.d.sync += answer.eq(answer << 3)
        m.d.comb += self.answer.eq(answer)
