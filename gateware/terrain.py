"""What the two well finders share: their view of the cells, and the rule for which wells stand."""

from typing import Any

from amaranth import Module, Mux, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.design import Design
from ..sw_model.device import Rule
from ..sw_model.tables import EVIDENCE_STEPS, needed_dips
from .pipeline import delayed, gated
from .primitives import Ram, table

CELL_DELAY = 1 + Ram.delay
CUT = signed(f.WORD_BITS + 1)
WELL_BITS = f.LABEL_BITS + 1  #: A finder may use the extra bit as it works.
RuleWords = wiring.Signature({name: Out(f.WORD_BITS) for name in Rule._fields})


def cell_reader(design: Design) -> dict[str, Any]:
    """Members for reading the cells: each answer follows `cell` by `CELL_DELAY` clocks."""
    return {"cell": Out(range(design.cells)), "height": In(f.WORD_BITS), "well": In(WELL_BITS)}


def finder(design: Design) -> dict[str, Any]:
    """The members of a well finder.

    After `start` it writes each cell's well, and announces each well that stands with `found` and its
    `bottom`, at least three clocks apart. `number` is what the next well is to be called, or 0 if none
    is left.
    """
    cell = range(design.cells)
    return cell_reader(design) | {
        "start": In(1),
        "done": Out(1),
        "rule": In(RuleWords),
        "deepest": In(f.WORD_BITS),
        "eldest": In(cell),
        "void": In(f.WORD_BITS),
        "previous": In(f.LABEL_BITS),
        "write": Out(1),
        "write_cell": Out(cell),
        "write_well": Out(WELL_BITS),
        "found": Out(1),
        "bottom": Out(cell),
        "number": In(f.LABEL_BITS),
        "overflowed": Out(1),
    }


def were_apart(one: Any, other: Any) -> Any:
    """Whether two cells with these labels lay in different categories."""
    return one.any() & other.any() & (one != other)


class NeededDip(wiring.Component):
    """How far below a well's `height` its saddle must lie; all ones if it cannot stand at all.

    One answer every clock, `delay` clocks later. `lenient` is for a well that stands already.
    """

    delay = 5 + Ram.delay
    rule: In(RuleWords)
    deepest: In(f.WORD_BITS)
    height: In(f.WORD_BITS)
    lenient: In(1)
    dip: Out(f.WORD_BITS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rule = self.rule
        bonus = gated(rule.hysteresis, self.lenient)
        spare = delayed(m, delayed(m, self.height + bonus) - rule.evidence)
        too_shallow = delayed(
            m, delayed(m, self.height + (bonus >> 1)) <= delayed(m, self.deepest - rule.floor)
        )
        step = spare[f.EVIDENCE_STEP_BITS : -1]
        index = delayed(m, Mux(step >= EVIDENCE_STEPS, EVIDENCE_STEPS - 1, step), shape=range(EVIDENCE_STEPS))
        needed = table(m, index, needed_dips(), range(max(needed_dips()) + 1))

        halved = delayed(m, self.lenient & delayed(m, rule.hysteresis.any()), 2 + Ram.delay)
        least = delayed(m, Mux(halved, rule.dip >> 1, rule.dip))
        larger = Mux(delayed(m, needed > least), delayed(m, needed), delayed(m, least))
        never = delayed(m, spare[-1] | too_shallow, 2 + Ram.delay)
        m.d.comb += self.dip.eq(delayed(m, Mux(never, f.WORD_MASK, larger)))
        return m
