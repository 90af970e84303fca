"""From the depth of each cell to a map of labels and densities."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..sw_model import formats as f
from ..sw_model.design import Design
from ..sw_model.registers import MAP_STRIDE, REGIONS, SCRATCH_MAP
from .bus import Window
from .logarithm import Logarithm
from .moments import SHIFT_BITS
from .naming import LABEL_DELAY, Naming
from .pipeline import Steps, aligned, count, delayed, either, gated, held, pulses, register
from .primitives import Ram
from .series_sum import SUM
from .terrain import CELL_DELAY, WELL_BITS, RuleWords
from .wells_line import WellsAlongLine
from .wells_plane import WellsOverPlane


def painting(design: Design) -> wiring.Signature:
    """Writes to the two banks of the map, for those that keep a copy."""
    return wiring.Signature(
        {"write": Out(1), "address": Out(range(2 * design.cells)), "result": Out(f.WORD_BITS)}
    )


class Mapper(wiring.Component):
    """Takes the weight, then the depth of every cell; `done` follows the `last` of them within `clocks`.

    `bank` is the map that labels samples now. With `commit` the new map goes into the other, and its births
    and deaths into the log. Without, it goes into a scratch bank and nothing else changes.
    If `compact`, each depth must hold for `STEADY_CLOCKS`.
    """

    def __init__(self, design: Design, compact: bool = False) -> None:
        self._design, self._compact = design, compact
        self._finder = WellsAlongLine(design, compact) if design.dims == 1 else WellsOverPlane(design)
        self._naming = Naming(design)
        grid = design.grid
        self._first, self._last = (grid.first, grid.last) if design.dims == 1 else (0, design.cells - 1)
        self.clocks = (
            Logarithm.delay + self._finder.clocks + self._naming.clocks + self._last - self._first + 20
        )
        super().__init__(
            {
                "depth": In(SUM),
                "is_weight": In(1),
                "is_depth": In(1),
                "last": In(1),
                "shift": In(SHIFT_BITS),
                "rule": In(RuleWords),
                "bank": In(1),
                "commit": In(1),
                "done": Out(1),
                "paint": Out(painting(design)),
                "crowded": Out(1),
                "events": Out(f.WORD_BITS),
                "last_label": In(f.LABEL_BITS),
                "given": Out(1),
                "given_label": Out(f.LABEL_BITS),
                "wiping": In(1),
                "log": In(Window),
                "ids": In(Window),
                "maps": In(Window),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self._design
        m.submodules.finder = finder = self._finder
        m.submodules.naming = naming = self._naming
        m.submodules.heights = heights = Ram(f.WORD_BITS, design.cells, single_port=True)
        m.submodules.wells = wells = Ram(WELL_BITS, design.cells)
        m.submodules.maps = maps = Ram(f.WORD_BITS, (SCRATCH_MAP + 1) * design.cells, single_port=True)
        offset, void = self._take_heights(m, heights)

        paint, swept = Signal(), pulses(m, self.last, Logarithm.delay + 4)[-1]
        cell, painting, painted = count(m, paint, self._first, self._last, finder.cell.shape())
        with Steps(m) as steps:
            with steps.step("idle"), m.If(swept):
                m.d.comb += [finder.start.eq(1), naming.restart.eq(1)]
                m.d.sync += self.crowded.eq(0)
                steps.go("finding")
            with steps.step("finding"), m.If(finder.done):
                m.d.comb += naming.start.eq(1)
                steps.go("naming")
            with steps.step("naming"), m.If(naming.done):
                m.d.comb += paint.eq(1)
                steps.go("painting")
            with steps.step("painting"), m.If(self.done):
                steps.go("idle")
        with m.If(finder.overflowed | (finder.found & ~naming.number.any())):
            m.d.sync += self.crowded.eq(1)

        readers = {
            "finding": finder.cell,
            "naming": naming.cell,
            "painting": cell,
            "idle": self.maps.address[: len(cell)],
        }
        asked = delayed(m, either([gated(value, steps[step]) for step, value in readers.items()]))
        latest = delayed(m, self.bank ^ ~self.commit)
        wanted = (self.maps.address[exact_log2(MAP_STRIDE) :] - REGIONS["maps"].address // MAP_STRIDE)[:2]
        host_bank = Mux(wanted == SCRATCH_MAP, SCRATCH_MAP, wanted[0] ^ self.bank)
        host_bank = Mux(self.wiping, self.maps.address[len(cell) :], host_bank)[:2]
        m.d.comb += [heights.read_address.eq(asked), wells.read_address.eq(asked)]
        m.d.comb += maps.read_address.eq(Cat(asked, delayed(m, Mux(steps["idle"], host_bank, latest))))
        m.d.comb += [
            self.maps.answer.eq(maps.read_data),
            finder.previous.eq(maps.read_data[f.DENSITY_BITS :]),
        ]
        for reader in (finder, naming):
            m.d.comb += [reader.height.eq(heights.read_data), reader.well.eq(wells.read_data)]

        wiring.connect(m, wiring.flipped(self.rule), finder.rule)
        wiring.connect(m, wiring.flipped(self.ids), naming.window)
        m.d.comb += [
            *wells.write(finder.write_cell, finder.write_well, finder.write),
            finder.void.eq(void),
            finder.number.eq(naming.number),
            naming.found.eq(finder.found),
            naming.bottom.eq(finder.bottom),
            naming.bank.eq(latest),
            naming.last_label.eq(self.last_label),
            naming.wiping.eq(self.wiping),
            self.given.eq(naming.given & self.commit),
            self.given_label.eq(naming.changed_label),
        ]

        density = delayed(m, heights.read_data + offset >> f.DENSITY_DROPPED_BITS)
        saturated = Mux(density[-1], 0, Mux(density[f.DENSITY_BITS :].any(), -1, density))
        result = Cat(delayed(m, saturated, LABEL_DELAY - 1, f.DENSITY_BITS), naming.label)
        shows = delayed(m, heights.read_data > void, LABEL_DELAY)
        at = pulses(m, painting, CELL_DELAY + LABEL_DELAY)
        painted_cell = register(cell.shape(), "painted_cell")
        m.d.sync += painted_cell.eq(Mux(at[-1], painted_cell + 1, self._first))
        with m.If(at[-1]):
            m.d.sync += maps.write(
                Cat(painted_cell, Mux(self.commit, ~self.bank, SCRATCH_MAP)), gated(result, shows)
            )
        with m.Else():
            m.d.sync += maps.write(
                Cat(self.maps.address[: len(cell)], host_bank), self.maps.data, self.maps.write
            )
        m.d.comb += [
            self.paint.write.eq(maps.write_enable & ~maps.write_address[-1]),
            self.paint.address.eq(maps.write_address),
            self.paint.result.eq(maps.write_data),
            self.done.eq(pulses(m, painted, len(at) + 1)[-1]),
        ]
        self._log_events(m)
        return m

    def _take_heights(self, m: Module, heights: Ram) -> tuple[Any, Any]:
        """Store the heights, and find the deepest. Returns the density at height 0, and the void's height."""
        m.submodules.logarithm = logarithm = Logarithm(steady=self._compact)
        m.d.comb += [logarithm.depth.eq(self.depth), logarithm.shift.eq(self.shift)]
        is_weight, is_height = (
            pulses(m, flag, logarithm.delay)[-1] for flag in (self.is_weight, self.is_depth)
        )
        height, finder = logarithm.height, self._finder
        cell, deepest = register(finder.cell.shape(), "cell"), register(f.WORD_BITS, "deepest")
        earlier, storing = aligned(m, height, steady=self._compact), pulses(m, is_height, 1)[-1]
        m.d.comb += [*heights.write(cell, earlier, storing), finder.deepest.eq(deepest)]
        with m.If(storing):
            m.d.sync += cell.eq(cell + 1)
        takes, deeper = register(1, "takes"), height > deepest
        if not self._compact:
            # The comparison has a clock to itself, so it must beat the height just ahead, if that one won.
            deeper = Mux(takes, height > earlier, deeper)
        m.d.sync += takes.eq(is_height & deeper)
        m.d.comb += finder.eldest.eq(held(m, cell, takes))
        with m.If(takes):
            m.d.sync += deepest.eq(earlier)
        with m.If(is_weight):
            m.d.sync += [cell.eq(self._first), deepest.eq(0)]
        lowest = self._design.height_of(1) - f.VOID_BELOW_DENT
        relative = delayed(m, deepest > lowest + f.VOID_BELOW_DEEPEST)
        void = delayed(m, Mux(relative, deepest - f.VOID_BELOW_DEEPEST, lowest), shape=f.WORD_BITS)
        return held(m, self._design.gains.density_offset - height, is_weight), void

    def _log_events(self, m: Module) -> None:
        m.submodules.log = log = Ram(f.WORD_BITS, f.EVENT_LOG_LENGTH)
        naming, epoch = self._naming, Signal(f.EVENT_EPOCH_BITS)
        logging = naming.changed & self.commit
        m.d.comb += log.write(self.events, Cat(epoch, naming.changed_label, naming.born), logging)
        m.d.comb += [log.read_address.eq(self.log.address), self.log.answer.eq(log.read_data)]
        with m.If(logging):
            m.d.sync += self.events.eq(self.events + 1)
        with m.If(self.done & self.commit):
            m.d.sync += epoch.eq(epoch + 1)
        with m.If(self.wiping):
            m.d.sync += [self.events.eq(0), epoch.eq(0), self.crowded.eq(0)]
