"""The whole core: samples in, results out."""

from typing import Any

from amaranth import Cat, Module, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..sw_model import formats as f
from ..sw_model.build import LANE_BITS, Build
from ..sw_model.device import Settings
from ..sw_model.errors import MemfoamError
from ..sw_model.registers import settings_words
from .bus import Bus
from .conditioner import Conditioner
from .controls import add_registers
from .engine import Engine
from .intake import Intake
from .lanes import Lanes
from .pipeline import delayed, every, gated, pulses
from .primitives import Ram
from .register_file import RegisterFile
from .result_buffer import OVERRUN, ResultBuffer


class Core(wiring.Component):
    """Learns the samples on `i`, and answers each on `o`, in order.

    A sample is a signed word for each axis, the first lowest. A result is a label over a density; see
    `sw_model.formats`. While `o` keeps up, and the refresh is at least `min_refresh`, the core takes a sample
    every `build.period` clocks and answers it `latency` clocks later. It needs no setting up: after a reset
    it clears its RAMs, and then learns with the default settings.

    A build with lanes also has `wide_i`, for that many 10-bit samples every clock, and `wide_o`, which cannot
    be stalled. The `wide` register chooses between the two pairs, and `wide` here is its value after a reset.
    `latency` and `min_refresh` are the wide pair's.
    """

    def __init__(self, build: Build, settings: Settings | None = None, *, wide: bool = False) -> None:
        self.build, design = build, build.design
        settings = settings or Settings.after_reset(design)
        if wide and (build.lanes == 1 or settings.refresh % build.lanes or settings.refresh == build.lanes):
            raise MemfoamError(
                f"cannot start wide with lanes={build.lanes} and refresh={settings.refresh}; "
                "take two or more lanes, and a refresh of two or more times as many"
            )
        self._initial = settings_words(settings)
        self._engine, self._intake = Engine(build), Intake()
        self._conditioners = [Conditioner(design) for _ in range(design.dims)]
        members = {
            "i": In(stream.Signature(design.dims * f.WORD_BITS)),
            "o": Out(stream.Signature(f.WORD_BITS)),
            "bus": In(Bus),
            "busy": Out(1),
            "crowded": Out(1),
        }
        self.epoch_clocks = self._engine.clocks + Conditioner.delay + 8
        self.latency, self.min_refresh = Conditioner.delay + 1, -(-self.epoch_clocks // build.period)
        if build.lanes > 1:
            self._lanes, self._initial["wide"] = Lanes(build), int(wide)
            self.epoch_clocks += self._lanes.clocks
            self.latency, self.min_refresh = Lanes.latency, self.epoch_clocks * build.lanes
            members["wide_i"] = In(stream.Signature(data.ArrayLayout(signed(LANE_BITS), build.lanes)))
            members["wide_o"] = Out(
                stream.Signature(data.ArrayLayout(f.WORD_BITS, build.lanes), always_ready=True)
            )
        super().__init__(members)

    @property
    def samples_per_clock(self) -> float:
        """The rate that it keeps up. A build whose `min_refresh` is beyond the longest always stalls."""
        peak = self.build.lanes if self.build.lanes > 1 else 1 / self.build.period
        return min(peak, f.MAX_REFRESH / self.epoch_clocks)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        build, engine, intake = self.build, self._engine, self._intake
        m.submodules.engine, m.submodules.intake = engine, intake
        m.submodules.results = results = ResultBuffer(f.WORD_BITS, sparse=build.period > 4 * OVERRUN)
        for number, conditioner in enumerate(self._conditioners):
            m.submodules[f"conditioner_{number}"] = conditioner
            m.d.comb += conditioner.sample.eq(self.i.payload.word_select(number, f.WORD_BITS))
        registers = add_registers(
            m, build, self._initial, self.min_refresh, engine, intake, self._conditioners, self.busy
        )
        wiring.connect(m, wiring.flipped(self.bus), registers.bus)
        wiring.connect(m, results.o, wiring.flipped(self.o))
        m.d.comb += [
            self.crowded.eq(engine.mapper.crowded),
            intake.turn.eq(every(m, build.period)),
            intake.valid.eq(self.i.valid),
            intake.room.eq(results.room),
            self.i.ready.eq(intake.ready),
            results.reserve.eq(intake.label),
        ]

        # What the conditioners were given a clock ago. With lanes, these give way to the drain.
        learn, flush = Signal(), Signal()
        m.d.comb += [learn.eq(intake.learn), flush.eq(intake.flush)]
        self._learn(m, registers, learn, flush)
        bank = self._end_epochs(m, registers.settings.freeze)
        self._label(m, results, bank)
        if build.lanes > 1:
            self._widen(m, registers, results, bank, learn, flush)
        return m

    def _learn(self, m: Module, registers: RegisterFile, learn: Any, flush: Any) -> None:
        engine, conditioners, datapath = self._engine, self._conditioners, self._engine.datapath
        rest = Conditioner.delay - 1
        soon, counted = delayed(m, learn | flush, rest - 1), delayed(m, learn, rest)
        unusable = Cat(it.unusable for it in conditioners).any()
        accepted = Cat(it.accepted for it in conditioners).all()
        m.d.comb += [
            datapath.tick.eq(delayed(m, every(m, self.build.fold), Conditioner.delay)),
            datapath.soon.eq(soon),
            datapath.taken.eq(delayed(m, soon)),
            datapath.flush.eq(pulses(m, flush, rest)[-1]),
            datapath.copies.eq(1),
            datapath.counts[f.WEIGHT].eq(delayed(m, learn & ~registers.settings.freeze, rest) & accepted),
            datapath.counts[f.SAMPLES].eq(counted),
            datapath.counts[f.OUTSIDE].eq(counted & ~accepted & ~unusable),
            datapath.counts[f.SKIPPED].eq(counted & unusable),
            *(point.eq(it.point) for point, it in zip(datapath.points, conditioners, strict=True)),
            # A wipe ends with a flush that only empties the accumulators.
            engine.flush.eq(datapath.flush & ~registers.wiping),
            self._intake.drawn.eq(engine.done | (datapath.flush & registers.wiping)),
        ]

    def _end_epochs(self, m: Module, frozen: Any) -> Any:
        """Tell the engine what each flush asks of it. Returns the bank of the map that labels samples."""
        engine, intake = self._engine, self._intake
        # Counted from an epoch's first sample, since a survey may flush it more than once.
        owes_decay, bank = Signal(), Signal()
        owing = owes_decay | (intake.opens & ~frozen)
        m.d.sync += owes_decay.eq(owing & ~intake.flush)
        with m.If(intake.flush):
            m.d.sync += [engine.moments.decay.eq(owing), engine.draw.eq(~(intake.closes & frozen))]
            m.d.sync += [engine.mapper.commit.eq(intake.closes), bank.eq(bank ^ (intake.closes & ~frozen))]
        m.d.comb += engine.mapper.bank.eq(bank)
        return bank ^ intake.eager

    def _label(self, m: Module, results: ResultBuffer, bank: Any) -> None:
        m.submodules.map = copy = Ram(f.WORD_BITS, 2 * self.build.design.cells)
        paint, conditioners = self._engine.mapper.paint, self._conditioners
        painted = paint.address, paint.result, paint.write
        cells = Cat(it.cell for it in conditioners)
        m.d.comb += [
            *copy.write(*(delayed(m, value, int(not self.build.compact)) for value in painted)),
            copy.read_address.eq(Cat(cells, delayed(m, bank, Conditioner.cell_delay - 1))),
            results.item.eq(gated(copy.read_data, Cat(it.on_map for it in conditioners).all())),
            results.push.eq(pulses(m, results.reserve, Conditioner.delay - 1)[-1]),
        ]

    def _widen(
        self, m: Module, registers: RegisterFile, results: ResultBuffer, bank: Any, learn: Any, flush: Any
    ) -> None:
        """While `wide`, the intake serves the lanes, and the conditioner their drain."""
        m.submodules.lanes = lanes = self._lanes
        wide, intake, (conditioner,) = registers.settings.wide, self._intake, self._conditioners
        wiring.connect(m, self._engine.mapper.paint, lanes.paint)
        m.d.comb += [
            lanes.codes.eq(self.wide_i.payload),
            lanes.cell.eq(conditioner.cell),
            lanes.on_map.eq(conditioner.on_map),
            lanes.bank.eq(bank),
            lanes.turn.eq(every(m, self.build.fold)),
            lanes.wiping.eq(registers.wiping),
            lanes.closes.eq(intake.closes),
            self.wide_o.payload.eq(lanes.results),
            self.wide_o.valid.eq(lanes.answered),
        ]
        with m.If(delayed(m, wide)):
            m.d.comb += [intake.turn.eq(1), intake.room.eq(1), intake.valid.eq(self.wide_i.valid)]
            m.d.comb += [self.wide_i.ready.eq(intake.ready), self.i.ready.eq(0), results.reserve.eq(0)]
            m.d.comb += [lanes.learn.eq(intake.learn), lanes.label.eq(intake.label)]
        with m.If(delayed(m, wide | registers.wiping)):
            m.d.comb += [lanes.flush.eq(intake.flush), learn.eq(lanes.draining), flush.eq(lanes.drained)]
            m.d.comb += [conditioner.sample.eq(lanes.sample), self._engine.datapath.copies.eq(lanes.copies)]
