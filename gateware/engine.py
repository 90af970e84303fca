"""What happens once an epoch: remember its sums, sweep the landscape, draw the map."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.build import Build
from .datapath import Datapath
from .landscape import Landscape
from .mapper import Mapper
from .moments import Moments
from .pipeline import Steps, held


class Engine(wiring.Component):
    """Runs its parts in turn, and is `done` within `clocks` of the datapath's `flush`.

    It draws no map unless `draw`. The core wires the parts' settings and windows.
    """

    flush: In(1)
    draw: In(1)
    done: Out(1)

    def __init__(self, build: Build) -> None:
        design, self._compact = build.design, build.compact
        self.datapath = datapath = Datapath(build)
        self.moments = Moments(design, datapath.chain_delay, build.compact)
        self.landscape, self.mapper = Landscape(design), Mapper(design, build.compact)
        # One lane may take every second turn of a shared recurrence; many lanes take none during a sweep.
        pace = build.period if build.shared and build.lanes == 1 else datapath.sweep_fold
        sweep = self.landscape.points * pace + design.dims * (datapath.evaluation_delay + pace + 8)
        self.clocks = datapath.settle + self.moments.clocks + sweep + self.mapper.clocks + 8
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.datapath = datapath = self.datapath
        m.submodules.moments = moments = self.moments
        m.submodules.landscape = landscape = self.landscape
        m.submodules.mapper = mapper = self.mapper
        wiring.connect(m, moments.ask, datapath.ask)
        wiring.connect(m, datapath.sums, moments.sums)
        wiring.connect(m, landscape.port, datapath.evaluation)
        sweeping, depth = Signal(), Mux(moments.is_weight, moments.coefficient, landscape.port.sum)
        m.d.comb += [
            landscape.restart.eq(moments.is_weight),
            landscape.load.eq(moments.is_term),
            landscape.coefficient.eq(moments.coefficient),
            mapper.depth.eq(held(m, depth, moments.is_weight | landscape.is_depth if self._compact else 1)),
            mapper.shift.eq(moments.shift),
        ]
        m.d.sync += [
            mapper.is_weight.eq(moments.is_weight),
            mapper.is_depth.eq(landscape.is_depth),
            mapper.last.eq(landscape.done & sweeping),
            self.done.eq(0),
        ]
        with Steps(m) as steps:
            with steps.step("idle"), m.If(self.flush):
                steps.go("settled", after=datapath.settle)
            with steps.step("settled"):
                m.d.comb += moments.start.eq(1)
                steps.go("remembering")
            with steps.step("remembering"), m.If(moments.done):
                with m.If(self.draw):
                    m.d.comb += landscape.sweep.eq(1)
                    steps.go("drawing")
                with m.Else():
                    m.d.sync += self.done.eq(1)
                    steps.go("idle")
            with steps.step("drawing"):
                m.d.comb += sweeping.eq(1)
                with m.If(mapper.done):
                    m.d.sync += self.done.eq(1)
                    steps.go("idle")
        return m
