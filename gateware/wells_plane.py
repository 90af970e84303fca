"""Finding the wells of a plane."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.design import Design
from .pipeline import Steps, count, delayed, either, gated, held, pulses, register
from .primitives import Ram
from .terrain import CELL_DELAY, CUT, WELL_BITS, NeededDip, cell_reader, finder, were_apart

BUCKETS = (f.VOID_BELOW_DEEPEST >> f.BUCKET_BITS) + 1
SORT_PACE = 3


class DeepestFirst(wiring.Component):
    """A bucket sort of the cells that are not void, with a linked stack for each bucket.

    After `start`, and after each `advance`, it pulses either `valid` with the next `sorted` cell, or `done`.
    `sorting` marks each `cell` as it is read. All but the time spent waiting for `advance` takes `clocks`.
    """

    def __init__(self, design: Design) -> None:
        self._cells = design.cells
        self.clocks = (SORT_PACE + 1) * design.cells + (2 + Ram.delay) * BUCKETS + 16
        pulse = {"start": In(1), "advance": In(1), "valid": Out(1), "done": Out(1), "sorting": Out(1)}
        levels = {"deepest": In(f.WORD_BITS), "void": In(f.WORD_BITS)}
        super().__init__(cell_reader(design) | pulse | levels | {"sorted": Out(range(design.cells))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        link = len(self.cell) + 1  # a cell, and a bit to say that there is one
        m.submodules.tops = tops = Ram(link, BUCKETS)
        m.submodules.below = below = Ram(link, self._cells)
        emptied, emptying, all_empty = count(m, self.start, 0, BUCKETS - 1, range(BUCKETS))
        cell, beat, last = count(m, all_empty, 0, self._cells - 1, self.cell.shape(), SORT_PACE)
        m.d.comb += [self.cell.eq(cell), self.sorting.eq(beat)]

        at = pulses(m, beat, CELL_DELAY + 1 + Ram.delay)
        bucket = delayed(m, self.deepest - self.height >> f.BUCKET_BITS, shape=emptied.shape())
        pushing = at[-1] & delayed(m, self.height > self.void, 1 + Ram.delay)
        pushed = delayed(m, cell, len(at) - 1)
        m.d.comb += below.write(pushed, tops.read_data, pushing)
        m.d.comb += tops.write(delayed(m, bucket, Ram.delay), Cat(pushed, 1), pushing)
        with m.If(emptying):
            m.d.comb += tops.write(emptied, 0)

        current, all_pushed = register(emptied.shape(), "current"), pulses(m, last, len(at))[-1]
        m.d.comb += [
            tops.read_address.eq(Mux(at[CELL_DELAY + 1], bucket, current)),
            below.read_address.eq(self.sorted),
        ]
        m.d.sync += self.valid.eq(0)

        def follow(top: Any) -> None:
            m.d.sync += [self.sorted.eq(top), self.valid.eq(top[-1])]
            with m.If(top[-1]):
                steps.go("offered")
            with m.Elif(current == BUCKETS - 1):
                m.d.comb += self.done.eq(1)
                steps.go("idle")
            with m.Else():
                m.d.sync += current.eq(current + 1)
                steps.go("bucket", after=Ram.delay)

        following = delayed(m, below.read_data)
        with Steps(m) as steps:
            with steps.step("idle"), m.If(all_pushed):
                m.d.sync += current.eq(0)
                steps.go("bucket", after=Ram.delay)
            with steps.step("bucket"):
                follow(tops.read_data)
            with steps.step("offered"), m.If(self.advance):
                follow(following)
        return m


class WellsOverPlane(wiring.Component):
    """Floods the plane from its deepest cell up, and takes at most `clocks`.

    A cell with no flooded neighbour starts a basin; any other drains into its deepest neighbour's. Where two
    basins meet, the younger joins the elder unless it stands. Those that are left are the wells.
    """

    _LOOK = 12  #: Clocks from a cell to what its neighbours say of it.

    def __init__(self, design: Design) -> None:
        self._design, self._order = design, DeepestFirst(design)
        joining = f.MAX_BASINS * (f.MAX_BASINS + 20)
        self.clocks = self._order.clocks + (self._LOOK + 10) * design.cells + joining + 32
        super().__init__(finder(design))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.order = order = self._order
        m.d.comb += [
            getattr(order, name).eq(getattr(self, name)) for name in ("start", "deepest", "void", "height")
        ]
        source = data.StructLayout(
            {"cell": self.cell.shape(), "label": f.LABEL_BITS, "cut": CUT, "keep": CUT}
        )
        m.submodules.roots = roots = Ram(WELL_BITS, f.MAX_BASINS + 1)
        m.submodules.sources = sources = Ram(source, f.MAX_BASINS + 1)
        basins, basin = register(WELL_BITS, "basins"), register(WELL_BITS, "basin")
        m.d.comb += [roots.read_address.eq(self.well), sources.read_address.eq(basin)]
        asked, own, other, height, here = self._look(m, order, roots, source, basins == 0)
        there = data.View(source, delayed(m, sources.read_data.as_value()))

        elder, younger = delayed(m, Mux(own < other, own, other)), delayed(m, Mux(own < other, other, own))
        elder_label = register(f.LABEL_BITS, "elder_label")
        lenient = delayed(m, were_apart(elder_label, there.label))
        joins = Mux(lenient, delayed(m, height >= there.keep), delayed(m, height >= there.cut))
        stands, here_stands = (
            Mux(delayed(m, it.label.any()), delayed(m, self.void < it.keep), delayed(m, self.void < it.cut))
            for it in (there, here)
        )
        root, is_root = delayed(m, roots.read_data), delayed(m, roots.read_data == basin)
        join, joined, flatten = Signal(), Signal(), Signal()
        m.d.sync += [self.write.eq(order.sorting), self.write_cell.eq(order.cell), self.write_well.eq(0)]
        m.d.sync += [self.found.eq(0), self.bottom.eq(there.cell), self.overflowed.eq(0)]

        flooded = pulses(m, order.done, 1)[-1]

        def drain(into: Any) -> None:
            m.d.sync += [self.write.eq(1), self.write_cell.eq(order.sorted), self.write_well.eq(into)]

        def advance() -> None:
            m.d.comb += order.advance.eq(1)
            steps.go("wait")

        with Steps(m) as steps:
            with steps.step("wait"):
                with m.If(self.start):
                    m.d.sync += basins.eq(0)
                    m.d.comb += roots.write(0, 0)
                with m.If(order.valid):
                    steps.go("looked", after=self._LOOK - 1)
                with m.Elif(flooded):
                    m.d.sync += basin.eq(0)
                    steps.go("next_basin")
            with steps.step("looked"):
                drain(own)
                with m.If(own == 0):
                    steps.go("spring", after=2)
                with m.Elif(other == 0):
                    advance()
                with m.Else():
                    steps.go("elder")
            with steps.step("spring"):
                with m.If(basins == f.MAX_BASINS):
                    m.d.sync += self.overflowed.eq(here_stands)
                with m.Else():
                    drain(basins + 1)
                    m.d.sync += basins.eq(basins + 1)
                    m.d.comb += [*roots.write(basins + 1, basins + 1), *sources.write(basins + 1, here)]
                advance()
            with steps.step("elder"):
                m.d.comb += sources.read_address.eq(elder)
                m.d.sync += basin.eq(younger)
                steps.go("elder_label", after=Ram.delay)
            with steps.step("elder_label"):
                m.d.sync += elder_label.eq(there.label)
                steps.go("meet", after=1)
            with steps.step("meet"):
                with m.If(joins):
                    m.d.comb += join.eq(1)
                    steps.go("joining")
                with m.Else():
                    advance()
            with steps.step("joining"), m.If(joined):
                advance()

            # An elder always comes first, so the table of roots can turn into well numbers in place.
            with steps.step("next_basin"):
                m.d.sync += basin.eq(basin + 1)
                with m.If(basin == basins):
                    m.d.comb += flatten.eq(1)
                    steps.go("wait")
                with m.Else():
                    steps.go("read_root")
            with steps.step("read_root"):
                m.d.comb += roots.read_address.eq(basin)
                steps.go("follow_root", after=Ram.delay)
            with steps.step("follow_root"):
                m.d.comb += roots.read_address.eq(root)
                with m.If(is_root):
                    steps.go("number")
                with m.Else():
                    steps.go("inherit", after=Ram.delay)
            with steps.step("number"):
                m.d.comb += roots.write(basin, gated(self.number, stands))
                m.d.sync += self.found.eq(stands)
                steps.go("next_basin")
            with steps.step("inherit"):
                m.d.comb += roots.write(basin, root)
                steps.go("next_basin")

        member, listing, listed = count(m, join, 1, basins, WELL_BITS)
        rewriting, rewritten = pulses(m, listing, Ram.delay + 1)[-1], delayed(m, member, Ram.delay + 1)
        m.d.comb += joined.eq(pulses(m, listed, Ram.delay + 1)[-1])
        was_younger = delayed(m, roots.read_data == younger)
        with m.If(listing):
            m.d.comb += roots.read_address.eq(member)
        with m.If(rewriting):
            m.d.comb += roots.write(rewritten, elder, was_younger)

        cell, flattening, flat = count(m, flatten, 0, self._design.cells - 1, self.cell.shape())
        delay = CELL_DELAY + Ram.delay
        flattened = delayed(m, cell, delay)
        with m.If(pulses(m, flattening, delay)[-1]):
            m.d.sync += [self.write.eq(1), self.write_cell.eq(flattened), self.write_well.eq(roots.read_data)]
        m.d.comb += self.cell.eq(Mux(flattening, cell, Mux(order.sorting, order.cell, asked)))
        m.d.comb += self.done.eq(pulses(m, flat, delay + 1)[-1])
        return m

    def _look(self, m: Module, order: DeepestFirst, roots: Ram, source: Any, eldest: Any) -> tuple[Any, ...]:
        """Read each sorted cell and its four neighbours.

        Returns the cell being read; the basin that the sorted one drains into and another that it touches,
        or 0; its height; and, two clocks after those, its record as the source of a new basin.
        """
        side, bits = self._design.grid.cells, self._design.grid.bits
        at = pulses(m, order.valid, self._LOOK + 1)
        cell = order.sorted
        column, row = cell[:bits], cell[bits:]
        neighbours = ((column != 0, -1), (column != side - 1, 1), (row != 0, -side), (row != side - 1, side))
        step = either(
            [gated(Const(step % side**2, cell.shape()), at[n]) for n, (_, step) in enumerate(neighbours)]
        )
        asked = delayed(m, cell + delayed(m, step, shape=cell.shape()), shape=cell.shape())
        inside = either([at[n + 1] & delayed(m, inside) for n, (inside, _) in enumerate(neighbours)])

        mine = 1 + CELL_DELAY
        height, here = held(m, self.height, at[mine]), Signal(source)
        m.submodules.rule = rule = NeededDip()
        wiring.connect(m, wiring.flipped(self.rule), rule.rule)
        m.d.comb += [rule.deepest.eq(self.deepest), rule.height.eq(height), rule.lenient.eq(at[mine + 2])]
        limit, answered = Mux(delayed(m, eldest), f.WORD_MASK, height - rule.dip), mine + 1 + rule.delay
        m.d.comb += [here.cell.eq(cell), here.label.eq(held(m, self.previous, at[mine]))]
        m.d.comb += [
            here.cut.eq(held(m, limit, at[answered], CUT)),
            here.keep.eq(held(m, limit, at[answered + 1], CUT)),
        ]

        root = delayed(m, gated(roots.read_data, pulses(m, inside, mine + Ram.delay)[-1]))
        root_height = delayed(m, self.height, Ram.delay + 1)
        own, other, steepest = (
            register(WELL_BITS, "own"),
            register(WELL_BITS, "other"),
            register(f.WORD_BITS, "steepest"),
        )
        with m.If(order.valid):
            m.d.sync += [own.eq(0), other.eq(0), steepest.eq(0)]
        with m.Elif(root.any()):
            steeper = root_height > steepest
            with m.If(steeper):
                m.d.sync += [own.eq(root), steepest.eq(root_height)]
            with m.If(own.any() & (own != root)):
                m.d.sync += other.eq(Mux(steeper, own, root))
        return asked, own, other, height, here
