"""The whole core: samples in, results out."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..sw_model import formats as f
from ..sw_model.build import LANE_BITS, Build
from ..sw_model.device import Conditioning, Rule, Settings
from ..sw_model.registers import CORE, MAGIC, MOMENT_STRIDE, VERSION, Command, settings_words
from ..sw_model.series import SERIES
from .bus import Bus
from .conditioner import Conditioner
from .engine import Engine
from .intake import Intake
from .lanes import CODES, Lanes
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
    be stalled. The `wide` register chooses between the two pairs; `latency` and `min_refresh` are the wide
    pair's.
    """

    def __init__(self, build: Build, settings: Settings | None = None) -> None:
        self.build, design = build, build.design
        self._initial = settings_words(settings or Settings.after_reset(design))
        self._engine = Engine(build)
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
            self._lanes = Lanes(build)
            self.epoch_clocks += self._lanes.clocks
            self.latency, self.min_refresh = Lanes.latency, self.epoch_clocks * build.lanes
            members["wide_i"] = In(stream.Signature(data.ArrayLayout(signed(LANE_BITS), build.lanes)))
            members["wide_o"] = Out(
                stream.Signature(data.ArrayLayout(f.WORD_BITS, build.lanes), always_ready=True)
            )
        super().__init__(members)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        build, design, engine = self.build, self.build.design, self._engine
        m.submodules.engine = engine
        m.submodules.intake = intake = Intake()
        m.submodules.results = results = ResultBuffer(f.WORD_BITS, sparse=build.period > 4 * OVERRUN)
        conditioners = [Conditioner(design) for _ in range(design.dims)]
        m.submodules += conditioners
        registers = self._registers(m, intake, conditioners)
        wiring.connect(m, results.o, wiring.flipped(self.o))

        # What the conditioners were given a clock ago. With lanes, these give way to the drain.
        turn, taken, learn, flush = every(m, build.period), Signal(), Signal(), Signal()
        m.d.comb += [intake.turn.eq(turn), intake.valid.eq(self.i.valid), self.i.ready.eq(intake.ready)]
        m.d.comb += [intake.room.eq(results.room), results.reserve.eq(intake.label)]
        m.d.comb += [learn.eq(intake.learn), flush.eq(intake.flush), taken.eq(learn | flush)]
        m.d.comb += [
            it.sample.eq(self.i.payload.word_select(n, f.WORD_BITS)) for n, it in enumerate(conditioners)
        ]

        # Counted from an epoch's first sample, since a survey may flush it more than once.
        frozen, owes_decay, bank = registers.settings.freeze, Signal(), Signal()
        owing = owes_decay | (intake.opens & ~frozen)
        m.d.sync += owes_decay.eq(owing & ~intake.flush)
        with m.If(intake.flush):
            m.d.sync += [engine.moments.decay.eq(owing), engine.draw.eq(~(intake.closes & frozen))]
            m.d.sync += [engine.mapper.commit.eq(intake.closes), bank.eq(bank ^ (intake.closes & ~frozen))]
        m.d.comb += engine.mapper.bank.eq(bank)

        rest = Conditioner.delay - 1
        datapath, soon = engine.datapath, delayed(m, taken, rest - 1)
        counted, unusable = delayed(m, learn, rest), Cat(it.unusable for it in conditioners).any()
        accepted = Cat(it.accepted for it in conditioners).all()
        m.d.comb += [
            datapath.tick.eq(delayed(m, every(m, build.fold), Conditioner.delay)),
            datapath.soon.eq(soon),
            datapath.taken.eq(delayed(m, soon)),
            datapath.flush.eq(pulses(m, flush, rest)[-1]),
            datapath.copies.eq(1),
            datapath.counts[f.WEIGHT].eq(delayed(m, learn & ~frozen, rest) & accepted),
            datapath.counts[f.SAMPLES].eq(counted),
            datapath.counts[f.OUTSIDE].eq(counted & ~accepted & ~unusable),
            datapath.counts[f.SKIPPED].eq(counted & unusable),
            *(point.eq(it.point) for point, it in zip(datapath.points, conditioners, strict=True)),
            # A wipe ends with a flush that only empties the accumulators.
            engine.flush.eq(datapath.flush & ~registers.wiping),
            intake.drawn.eq(engine.done | (datapath.flush & registers.wiping)),
        ]

        m.submodules.map = copy = Ram(f.WORD_BITS, 2 * design.cells)
        paint, labelling_bank = engine.mapper.paint, bank ^ intake.eager
        cells = Cat(it.cell for it in conditioners)
        m.d.comb += [
            *copy.write(
                *(
                    delayed(m, value, int(not build.compact))
                    for value in (paint.address, paint.result, paint.write)
                )
            ),
            copy.read_address.eq(Cat(cells, delayed(m, labelling_bank, Conditioner.cell_delay - 1))),
            results.item.eq(gated(copy.read_data, Cat(it.on_map for it in conditioners).all())),
            results.push.eq(pulses(m, results.reserve, rest)[-1]),
        ]
        if build.lanes == 1:
            return m

        m.submodules.lanes = lanes = self._lanes
        wide, (conditioner,) = registers.settings.wide, conditioners
        wiring.connect(m, paint, lanes.paint)
        m.d.comb += [lanes.codes.eq(self.wide_i.payload), self.wide_o.payload.eq(lanes.results)]
        m.d.comb += [
            lanes.cell.eq(conditioner.cell),
            lanes.on_map.eq(conditioner.on_map),
            lanes.bank.eq(labelling_bank),
        ]
        m.d.comb += [lanes.turn.eq(every(m, build.fold)), lanes.wiping.eq(registers.wiping)]
        m.d.comb += lanes.closes.eq(intake.closes)
        m.d.comb += self.wide_o.valid.eq(lanes.answered)
        with m.If(delayed(m, wide)):
            m.d.comb += [intake.turn.eq(1), intake.room.eq(1), intake.valid.eq(self.wide_i.valid)]
            m.d.comb += [self.wide_i.ready.eq(intake.ready), self.i.ready.eq(0), results.reserve.eq(0)]
            m.d.comb += [lanes.learn.eq(intake.learn), lanes.label.eq(intake.label)]
        with m.If(delayed(m, wide | registers.wiping)):
            m.d.comb += [lanes.flush.eq(intake.flush), learn.eq(lanes.draining), flush.eq(lanes.drained)]
            m.d.comb += [conditioner.sample.eq(lanes.sample), datapath.copies.eq(lanes.copies)]
        return m

    def _registers(self, m: Module, intake: Intake, conditioners: list[Conditioner]) -> RegisterFile:
        build, design, engine = self.build, self.build.design, self._engine
        landscape, mapper, axes = engine.landscape, engine.mapper, "xy"[: design.dims]
        initial = (
            self._initial | {f"probe_{axis}": 0 for axis in axes} | ({"wide": 0} if build.lanes > 1 else {})
        )
        last_label, probing = Signal(f.LABEL_BITS), Signal()
        constants = {
            "magic": MAGIC,
            "version": VERSION,
            "series": SERIES.index(design.series),
            "terms": design.terms,
            "dims": design.dims,
            "lanes": build.lanes,
            "period": 1 if build.lanes > 1 else build.period,
            "min_refresh": min(self.min_refresh, f.MAX_REFRESH) - 1,
        }
        values = {
            "status": Cat(self.busy, mapper.crowded),
            "events": mapper.events,
            "shift": engine.moments.shift,
            "answer_low": landscape.answer[: f.WORD_BITS],
            "answer_high": landscape.answer[f.WORD_BITS :],
            "left": intake.left,
            "last_label": last_label,
        }
        present = {
            name: entry for name, entry in CORE.items() if name in [*constants, *initial, *values, "command"]
        }
        # The wipe must also outlast whatever a reset left in the pipelines, which have none.
        words = max(
            MOMENT_STRIDE * design.moments, 4 * design.cells, 2 * engine.datapath.evaluation_delay, CODES
        )
        m.submodules.registers = registers = RegisterFile(present, constants, initial, words)
        settings, written = registers.settings, registers.written
        for name in registers.shown.signature.members:
            m.d.comb += getattr(registers.shown, name).eq(
                values[name] if name in values else getattr(settings, name)
            )
        wiring.connect(m, wiring.flipped(self.bus), registers.bus)
        wiring.connect(m, registers.windows.moments, engine.moments.window)
        for name in ("log", "ids", "maps"):
            wiring.connect(m, getattr(registers.windows, name), getattr(mapper, name))

        def commanded(command: Command) -> Any:
            return registers.command[exact_log2(command)]

        for axis, conditioner, at in zip(axes, conditioners, landscape.at, strict=True):
            m.d.comb += at.eq(getattr(settings, f"probe_{axis}"))
            for field in Conditioning._fields:
                m.d.comb += getattr(conditioner.axis, field).eq(getattr(settings, f"{field}_{axis}"))
        m.d.comb += [getattr(mapper.rule, name).eq(getattr(settings, name)) for name in Rule._fields]

        slope = Cat(commanded(command) for command in (Command.SLOPE_X, Command.SLOPE_Y)[: design.dims])
        m.d.sync += landscape.probe.eq(commanded(Command.DEPTH) | slope.any())
        m.d.sync += probing.eq(landscape.probe | (probing & ~pulses(m, landscape.done, 2)[-1]))
        with m.If(~probing & ~landscape.probe):
            m.d.sync += landscape.slope.eq(slope)
        with m.If(mapper.given | written.last_label | registers.wiping):
            m.d.sync += last_label.eq(Mux(mapper.given, mapper.given_label, registers.data))

        refresh, restart, survey = settings.refresh, written.refresh, commanded(Command.SURVEY)
        if build.lanes > 1:
            refresh = delayed(m, Mux(settings.wide, refresh >> exact_log2(build.lanes), refresh))
            restart |= written.wide
            # The lanes learn each code's cell from a drain, so one follows any change to the conditioner.
            moved = Cat(
                written.wide, *(getattr(written, f"{field}_x") for field in Conditioning._fields)
            ).any()
            survey |= pulses(m, moved, 2)[-1] & settings.wide
        m.d.comb += [
            engine.moments.forgetting.eq(Cat(settings.forgetting_low, settings.forgetting_high)),
            mapper.last_label.eq(last_label),
            mapper.wiping.eq(registers.wiping),
            intake.locked.eq(registers.locked),
            intake.refresh.eq(refresh),
            intake.restart.eq(pulses(m, restart | registers.wiped, 2)[-1]),
            intake.resume.eq(written.left),
            intake.resume_left.eq(registers.data),
            intake.survey.eq(survey | registers.wiped),
            registers.busy.eq(intake.busy | probing),
            self.busy.eq(delayed(m, registers.busy | registers.wiping)),
            self.crowded.eq(mapper.crowded),
        ]
        return registers
