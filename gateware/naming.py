"""Stable labels for the wells of each map."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.design import Design
from .bus import Window
from .pipeline import Steps, count, delayed, held, pulses, register
from .primitives import Ram
from .terrain import CELL_DELAY, cell_reader

RECORD = data.StructLayout({"home": f.ID_HOME_MASK.bit_length(), "used": 1, "alive": 1, "was_alive": 1})
CLAIM_PACE = 5
LABEL_DELAY = 1 + Ram.delay


class Naming(wiring.Component):
    """Gives each well the label whose home it holds: a living one before a dead one, then the deepest.

    `restart` empties the list of wells, and `found` adds one. `start` then reads the labels' records in bank
    `bank` and writes new ones in the other, so a survey leaves no trace. It takes at most `clocks`. When
    idle, `label` follows `well` by `LABEL_DELAY` clocks.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self.clocks = (
            (CLAIM_PACE + 1 + Ram.delay) * f.MAX_CATEGORIES + (3 + Ram.delay) * design.max_wells + 32
        )
        members = {
            "restart": In(1),
            "found": In(1),
            "bottom": In(range(design.cells)),
            "number": Out(f.LABEL_BITS),
            "start": In(1),
            "bank": In(1),
            "done": Out(1),
            "last_label": In(f.LABEL_BITS),
            "given": Out(1),  # `changed_label` is given out afresh
            "changed": Out(1),  # it is `born`, or else has died
            "born": Out(1),
            "changed_label": Out(f.LABEL_BITS),
            "label": Out(f.LABEL_BITS),
            "window": In(Window),
            "wiping": In(1),
        }
        super().__init__(cell_reader(design) | members)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        cell = self.cell.shape()
        entry = data.StructLayout({"bottom": cell, "label": f.LABEL_BITS, "height": f.WORD_BITS, "alive": 1})
        m.submodules.wells = wells = Ram(entry, self._design.max_wells + 1)
        m.submodules.records = records = Ram(RECORD, 2 << f.LABEL_BITS)
        listed, record = wells.read_data, records.read_data
        well, wells_found = register(f.LABEL_BITS, "well"), register(f.LABEL_BITS, "wells_found")
        m.d.comb += [wells.read_address.eq(well), self.label.eq(listed.label)]
        m.d.sync += well.eq(self.well)

        # Both write ports are registered, and rest unless one of the passes below drives them.
        def relist(where: Any, bottom: Any, label: Any = 0, enable: Any = 1) -> None:
            m.d.sync += [wells.write_address.eq(where), wells.write_enable.eq(enable)]
            m.d.sync += [wells.write_data.bottom.eq(bottom), wells.write_data.label.eq(label)]

        def rewrite(label: Any, home: Any, used: Any, alive: Any, was_alive: Any, enable: Any = 1) -> None:
            m.d.sync += [records.write_address.eq(Cat(label, ~self.bank)), records.write_enable.eq(enable)]
            m.d.sync += [records.write_data.home.eq(home[: cell.width]), records.write_data.used.eq(used)]
            m.d.sync += [records.write_data.alive.eq(alive), records.write_data.was_alive.eq(was_alive)]

        relist(self.number, self.bottom, enable=self.found | self.restart)
        m.d.sync += self.number.eq(Mux(wells_found == self._design.max_wells, 0, wells_found + 1))
        with m.If(self.restart):
            m.d.sync += [wells_found.eq(0), wells.write_address.eq(0)]
        with m.Elif(self.found & self.number.any()):
            m.d.sync += wells_found.eq(self.number)

        window = self.window
        host_address = Cat(
            window.address[: f.LABEL_BITS], Mux(self.wiping, window.address[f.LABEL_BITS], self.bank)
        )
        m.d.sync += [*records.write(host_address, window.data, window.write)]
        m.d.comb += [records.read_address.eq(host_address), window.answer.eq(record)]

        # First, each label lays its claim to the well that holds its home.
        label, beat, claimed = count(m, self.start, 1, f.MAX_CATEGORIES, f.LABEL_BITS, CLAIM_PACE)
        homed = Ram.delay + CELL_DELAY
        at = pulses(m, beat, homed + LABEL_DELAY + 1)
        with m.If(beat):
            m.d.comb += records.read_address.eq(Cat(label, self.bank))
        m.d.comb += self.cell.eq(record.home)
        with m.If(at[Ram.delay]):
            rewrite(label, record.home, record.used, 0, record.alive)
        early = held(m, Cat(record.used, record.alive, label), at[Ram.delay])
        claimant, claim = held(m, early[2:], at[homed]), Cat(wells.write_data.height, wells.write_data.alive)
        with m.If(self.restart | at[homed]):
            m.d.sync += claim.eq(Mux(self.restart, 0, Cat(self.height, early[1])))
        claims = held(m, early[0] & self.well.any(), at[homed])
        better = delayed(m, claim > Cat(listed.height, listed.alive))
        with m.If(Cat(at[homed + 1 : -1]).any()):
            m.d.sync += well.eq(well)
        with m.If(at[-1]):
            relist(well, listed.bottom, claimant, enable=claims & better)

        # Then the winners move their homes to the new bottoms, and the other wells take free labels.
        settle = pulses(m, claimed, len(at) - CLAIM_PACE + 1)[-1]
        winner, settling, settled = count(m, settle, 0, wells_found, f.LABEL_BITS)
        with m.If(settling):
            m.d.sync += well.eq(winner)
        with m.If(pulses(m, settling, LABEL_DELAY)[-1]):
            rewrite(listed.label, listed.bottom, 1, 1, listed.alive, enable=listed.label.any())

        turn, waiting, tried = (
            register(f.LABEL_BITS, "turn"),
            register(1, "waiting"),
            register(f.LABEL_BITS, "tried"),
        )
        seeking, give_out = Signal(), pulses(m, settled, LABEL_DELAY + 1)[-1]
        all_tried, all_named = delayed(m, tried == f.MAX_CATEGORIES - 1), well == wells_found
        m.d.sync += [self.changed.eq(0), self.given.eq(0), self.changed_label.eq(turn)]
        with m.If(seeking):
            m.d.sync += well.eq(well)
            m.d.comb += records.read_address.eq(Cat(turn, ~self.bank))

        def after(label: Any) -> Any:
            return Mux(label == f.MAX_CATEGORIES, 1, label + 1)

        with Steps(m) as steps:
            with steps.step("idle"), m.If(give_out):
                m.d.sync += [seeking.eq(1), well.eq(0), tried.eq(0), turn.eq(after(self.last_label))]
                steps.go("next_well")
            with steps.step("next_well"):
                m.d.sync += [well.eq(well + 1), waiting.eq(~all_named)]
                with m.If(all_named):
                    steps.go("label", after=1)
                with m.Else():
                    steps.go("well", after=Ram.delay)
            with steps.step("well"):
                with m.If(listed.label.any()):
                    steps.go("next_well")
                with m.Else():
                    steps.go("label")
            with steps.step("label"):
                gives = waiting & ~record.alive & ~record.was_alive
                m.d.sync += [self.changed.eq(gives | (record.alive ^ record.was_alive)), self.given.eq(gives)]
                m.d.sync += [self.born.eq(~record.was_alive), turn.eq(after(turn)), tried.eq(tried + 1)]
                rewrite(turn, listed.bottom, 1, 1, 0, enable=gives)
                relist(well, listed.bottom, turn, enable=gives)
                with m.If(all_tried):
                    m.d.sync += seeking.eq(0)
                    steps.go("idle")
                with m.Elif(gives):
                    steps.go("next_well")
                with m.Else():
                    steps.go("label", after=Ram.delay)
        m.d.comb += self.done.eq(pulses(m, steps["label"] & all_tried, 2)[-1])
        return m
