"""All that a board holds: the core, its serial link and its self-test."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.build import LANE_BITS, Build
from ..sw_model.formats import WORD_BITS
from ..sw_model.registers import BOARD
from .core import Core
from .link import Link
from .pipeline import delayed, gated, pulses, register
from .register_file import READ_DELAY, REGISTER_ADDRESS_BITS, read_registers
from .selftest import Checksum, Stimulus


class Instrument(wiring.Component):
    """`busy` is high while work is in hand; `sampled` and `damaged` pulse for a sample and a bad frame."""

    rx: In(1, init=1)
    tx: Out(1, init=1)
    busy: Out(1)
    sampled: Out(1)
    damaged: Out(1)
    crowded: Out(1)

    def __init__(self, build: Build, clock_mhz: int, clocks_per_bit: float) -> None:
        self.core, self._clock_mhz, self._clocks_per_bit = Core(build), clock_mhz, clocks_per_bit
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        build = self.core.build
        m.submodules.core = core = self.core
        m.submodules.link = link = Link(build.design.dims, self._clocks_per_bit)
        m.submodules.stimulus = stimulus = Stimulus(build.design.dims * build.lanes)
        m.submodules.checksum = checksum = Checksum(build.lanes)
        m.d.comb += [link.rx.eq(self.rx), self.tx.eq(link.tx), self.damaged.eq(link.damaged)]

        tested = core.i if build.lanes == 1 else core.wide_i
        feeding, testing = Signal(), Signal()
        free = ~tested.valid | tested.ready
        m.d.comb += stimulus.take.eq(stimulus.offering & free)
        with m.If(free):
            m.d.sync += [tested.valid.eq(stimulus.offering), feeding.eq(stimulus.offering)]
        # The test lasts until its last result is out.
        m.d.sync += testing.eq(stimulus.offering | feeding | pulses(m, feeding, core.latency + 4)[-1])
        if build.lanes == 1:
            payload = register(core.i.payload.shape(), "payload")
            m.d.comb += [core.i.payload.eq(payload), link.samples.ready.eq(~testing & ~core.i.valid)]
            with m.If(free):
                m.d.sync += payload.eq(Mux(stimulus.offering, stimulus.samples, link.samples.payload))
            with m.If(link.samples.valid & link.samples.ready):
                m.d.sync += core.i.valid.eq(1)
            m.d.comb += [
                link.results.payload.eq(core.o.payload),
                link.results.valid.eq(core.o.valid & ~testing),
            ]
            m.d.comb += core.o.ready.eq(link.results.ready | testing)
            m.d.comb += [checksum.results[0].eq(core.o.payload), checksum.valid.eq(core.o.valid & testing)]
        else:
            wiring.connect(m, link.samples, core.i)
            wiring.connect(m, core.o, link.results)
            with m.If(free):
                for lane, code in enumerate(core.wide_i.payload):
                    m.d.sync += code.eq(stimulus.samples.word_select(lane, WORD_BITS)[-LANE_BITS:])
            m.d.comb += [
                into.eq(result) for into, result in zip(checksum.results, core.wide_o.payload, strict=True)
            ]
            m.d.comb += checksum.valid.eq(core.wide_o.valid)

        clocks = register(2 * WORD_BITS, "clocks")
        m.d.sync += clocks.eq(Mux(stimulus.start, 0, clocks + delayed(m, feeding)))
        m.d.comb += checksum.clear.eq(stimulus.start)
        self._serve(
            m,
            link.bus,
            stimulus,
            {
                "clock_mhz": self._clock_mhz,
                "test_blocks": testing,
                "test_clocks_low": clocks[:WORD_BITS],
                "test_clocks_high": clocks[WORD_BITS:],
                "test_sum_low": checksum.low,
                "test_sum_high": checksum.high,
            },
        )
        m.d.sync += [self.busy.eq(link.busy | core.busy | testing), self.sampled.eq(core.i.valid | testing)]
        m.d.comb += self.crowded.eq(core.crowded)
        return m

    def _serve(self, m: Module, bus: Any, stimulus: Stimulus, values: dict[str, Any]) -> None:
        """Answer for the board's own registers, and pass all else to the core."""
        core, first = self.core.bus, min(entry.address for entry in BOARD.values())
        mine = delayed(m, bus.address[REGISTER_ADDRESS_BITS:] == first >> REGISTER_ADDRESS_BITS)
        asked = pulses(m, bus.request, 1)[-1]
        answered = pulses(m, asked & mine, READ_DELAY)
        m.d.sync += core.request.eq(asked & ~mine)
        m.d.comb += [core.address.eq(bus.address), core.write.eq(bus.write), core.data.eq(bus.data)]
        low = Cat(bus.address[:REGISTER_ADDRESS_BITS], mine)
        m.d.sync += [bus.done.eq(core.done | answered[-1])]
        m.d.comb += bus.answer.eq(
            delayed(m, gated(core.answer, ~mine) | read_registers(m, low, BOARD, values))
        )
        m.d.comb += stimulus.blocks.eq(bus.data)
        m.d.sync += stimulus.start.eq(
            answered[1] & bus.write & delayed(m, low == BOARD["test_blocks"].address)
        )
