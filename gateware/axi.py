"""The core behind AXI4-Stream and AXI4-Lite, under the port names that integrators know."""

from typing import Any

from amaranth import ClockDomain, Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..sw_model.build import LANE_BITS, Build
from ..sw_model.formats import ADDRESS_BITS, WORD_BITS
from .bus import Bus
from .core import Core
from .pipeline import Steps

REGISTER_BYTES = 4
OKAY, SLVERR = 0, 2
_ADDRESS = ADDRESS_BITS + exact_log2(REGISTER_BYTES)
LITE = {
    "awaddr": In(_ADDRESS),
    "awvalid": In(1),
    "awready": Out(1),
    "wdata": In(8 * REGISTER_BYTES),
    "wstrb": In(REGISTER_BYTES),
    "wvalid": In(1),
    "wready": Out(1),
    "bresp": Out(2),
    "bvalid": Out(1),
    "bready": In(1),
    "araddr": In(_ADDRESS),
    "arvalid": In(1),
    "arready": Out(1),
    "rdata": Out(8 * REGISTER_BYTES),
    "rresp": Out(2),
    "rvalid": Out(1),
    "rready": In(1),
}


class LiteBridge(wiring.Component):
    """One access at a time, taking reads and writes in turn. A write of half a register is refused."""

    def __init__(self) -> None:
        super().__init__(LITE | {"bus": Out(Bus)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bus, low = self.bus, exact_log2(REGISTER_BYTES)
        m.d.sync += bus.request.eq(0)
        with m.If(bus.done):
            m.d.sync += self.rdata.eq(bus.answer)
        with Steps(m) as steps:
            with steps.step("idle"):
                with m.If(self.awvalid & self.wvalid & ~(self.arvalid & bus.write)):
                    steps.go("write")
                with m.Elif(self.arvalid):
                    steps.go("read")
            with steps.step("write"):
                m.d.sync += [bus.address.eq(self.awaddr[low:]), bus.data.eq(self.wdata), bus.write.eq(1)]
                with m.If(self.wstrb[: WORD_BITS // 8].all()):
                    m.d.sync += [bus.request.eq(1), self.bresp.eq(OKAY)]
                    steps.go("writing")
                with m.Else():
                    m.d.sync += self.bresp.eq(SLVERR)
                    steps.go("written")
            with steps.step("writing"), m.If(bus.done):
                steps.go("written")
            with steps.step("written"), m.If(self.bready):
                steps.go("idle")
            with steps.step("read"):
                m.d.sync += [bus.address.eq(self.araddr[low:]), bus.write.eq(0), bus.request.eq(1)]
                steps.go("reading")
            with steps.step("reading"), m.If(bus.done):
                steps.go("answered")
            with steps.step("answered"), m.If(self.rready):
                steps.go("idle")
        m.d.comb += [
            self.awready.eq(steps["write"]),
            self.wready.eq(steps["write"]),
            self.arready.eq(steps["read"]),
        ]
        m.d.comb += [self.bvalid.eq(steps["written"]), self.rvalid.eq(steps["answered"])]
        return m


class AxiCore(wiring.Component):
    """Samples on `s_axis`, results on `m_axis`, registers on `s_axil`; `aresetn` is synchronous.

    With lanes there is also `s_axis_wide`, a word a lane of which the top 10 bits count, and `m_axis_wide`,
    which has no `tready`.
    """

    def __init__(self, build: Build) -> None:
        self.core = core = Core(build)
        members = {"aclk": In(1), "aresetn": In(1)} | {
            f"s_axil_{name}": member for name, member in LITE.items()
        }
        members |= {"s_axis_tdata": In(len(core.i.payload)), "s_axis_tvalid": In(1), "s_axis_tready": Out(1)}
        members |= {"m_axis_tdata": Out(WORD_BITS), "m_axis_tvalid": Out(1), "m_axis_tready": In(1)}
        if build.lanes > 1:
            wide = build.lanes * WORD_BITS
            members |= {
                "s_axis_wide_tdata": In(wide),
                "s_axis_wide_tvalid": In(1),
                "s_axis_wide_tready": Out(1),
            }
            members |= {"m_axis_wide_tdata": Out(wide), "m_axis_wide_tvalid": Out(1)}
        super().__init__(members)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = domain = ClockDomain()
        m.d.comb += [domain.clk.eq(self.aclk), domain.rst.eq(~self.aresetn)]
        m.submodules.core = core = self.core
        m.submodules.bridge = bridge = LiteBridge()
        wiring.connect(m, bridge.bus, core.bus)
        for name, member in LITE.items():
            outer, inner = getattr(self, f"s_axil_{name}"), getattr(bridge, name)
            m.d.comb += inner.eq(outer) if member.flow == In else outer.eq(inner)
        m.d.comb += [core.i.payload.eq(self.s_axis_tdata), core.i.valid.eq(self.s_axis_tvalid)]
        m.d.comb += [self.m_axis_tdata.eq(core.o.payload), self.m_axis_tvalid.eq(core.o.valid)]
        m.d.comb += [self.s_axis_tready.eq(core.i.ready), core.o.ready.eq(self.m_axis_tready)]
        if core.build.lanes > 1:
            for lane, code in enumerate(core.wide_i.payload):
                m.d.comb += code.eq(self.s_axis_wide_tdata.word_select(lane, WORD_BITS)[-LANE_BITS:])
            m.d.comb += [
                core.wide_i.valid.eq(self.s_axis_wide_tvalid),
                self.s_axis_wide_tready.eq(core.wide_i.ready),
            ]
            m.d.comb += self.m_axis_wide_tdata.eq(Value.cast(core.wide_o.payload))
            m.d.comb += self.m_axis_wide_tvalid.eq(core.wide_o.valid)
        return m
