"""What a board file provides, and the top level that they all share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from amaranth import ClockDomain, ClockSignal, Elaboratable, Module, Signal
from amaranth.lib import cdc, io

from ..gateware.instrument import Instrument
from ..sw_model.build import Build
from ..sw_model.design import Design
from ..sw_model.formats import BAUD

#: Given the module, the oscillator's port, its MHz and the MHz wanted, returns the clock and "locked".
Pll = Callable[[Module, Any, float, int], tuple[Any, Any]]


@dataclass(frozen=True)
class Board:
    platform: Callable[[], Any]  #: From amaranth-boards, with a "uart" and some LEDs.
    pll: Pll
    plan: Callable[[Design, int], Build]  #: How to fold a design with that many lanes.
    clock_mhz: Callable[[Build], int]
    loader: str  #: The board's name to openFPGALoader.
    leds: list[tuple[str, int]]  #: Resources for: running, sampling, damaged frame, too many wells.
    floorplan: Callable[[Build], dict[str, str]] = lambda _: {}  #: Sites for cells of the netlist, by name.


class Top(Elaboratable):
    def __init__(self, board: Board, build: Build, clock_mhz: int) -> None:
        self._board, self._clock_mhz = board, clock_mhz
        self.instrument = Instrument(build, clock_mhz, clock_mhz * 1e6 / BAUD)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.instrument = instrument = self.instrument
        oscillator = platform.request(platform.default_clk, dir="-")
        clock, locked = self._board.pll(m, oscillator, platform.default_clk_frequency / 1e6, self._clock_mhz)
        m.domains.sync = ClockDomain()
        m.d.comb += ClockSignal().eq(clock)
        m.submodules.reset = cdc.ResetSynchronizer(~locked, stages=6)

        uart = platform.request("uart", 0, dir="-")
        m.submodules.rx, m.submodules.tx = rx, tx = io.Buffer("i", uart.rx), io.Buffer("o", uart.tx)
        m.d.comb += [instrument.rx.eq(rx.i), tx.o.eq(instrument.tx)]

        # One slow pulse stretches every flash until the eye can see it.
        timer = Signal(round(self._clock_mhz * 1e6 / 16).bit_length() + 1)
        m.d.sync += timer.eq(timer[:-1] + 1)
        lit = [locked, instrument.sampled, instrument.damaged, instrument.crowded]
        for resource, signal in zip(self._board.leds, lit, strict=False):
            port = platform.request(*resource, dir="-")
            led, seen = io.Buffer("o", getattr(port, "g", port)), Signal()
            m.submodules += led
            m.d.sync += seen.eq(signal | (seen & ~timer[-1]))
            with m.If(timer[-1]):
                m.d.sync += led.o.eq(seen)
        return m
