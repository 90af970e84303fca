"""What each of the core's registers shows, sets or starts."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.utils import exact_log2

from ..sw_model import formats as f
from ..sw_model.build import Build
from ..sw_model.device import Conditioning, Rule
from ..sw_model.registers import CORE, MAGIC, MOMENT_STRIDE, VERSION, Command
from ..sw_model.series import SERIES
from .conditioner import Conditioner
from .engine import Engine
from .intake import Intake
from .landscape import Landscape
from .lanes import CODES
from .pipeline import delayed, pulses
from .register_file import RegisterFile

AXES = "xy"


def add_registers(
    m: Module,
    build: Build,
    initial: dict[str, int],
    min_refresh: int,
    engine: Engine,
    intake: Intake,
    conditioners: list[Conditioner],
    busy: Any,
) -> RegisterFile:
    """Add a register file to `m`, wired to the core's parts, and drive `busy`.

    `initial` has the settings after a reset.
    """
    design, mapper = build.design, engine.mapper
    initial = initial | {f"probe_{axis}": 0 for axis in AXES[: design.dims]}
    constants = {
        "magic": MAGIC,
        "version": VERSION,
        "series": SERIES.index(design.series),
        "terms": design.terms,
        "dims": design.dims,
        "lanes": build.lanes,
        "period": 1 if build.lanes > 1 else build.period,
        "min_refresh": min(min_refresh, f.MAX_REFRESH) - 1,
    }
    values = {
        "status": Cat(busy, mapper.crowded),
        "events": mapper.events,
        "shift": engine.moments.shift,
        "answer_low": engine.landscape.answer[: f.WORD_BITS],
        "answer_high": engine.landscape.answer[f.WORD_BITS :],
        "left": intake.left,
        "last_label": mapper.last_label,
    }
    present = {name: it for name, it in CORE.items() if name in [*constants, *initial, *values, "command"]}
    # The wipe must also outlast whatever a reset left in the pipelines, which have none.
    words = max(MOMENT_STRIDE * design.moments, 4 * design.cells, 2 * engine.datapath.evaluation_delay, CODES)
    m.submodules.registers = registers = RegisterFile(present, constants, initial, words)
    for name in registers.shown.signature.members:
        value = values[name] if name in values else getattr(registers.settings, name)
        m.d.comb += getattr(registers.shown, name).eq(value)

    for axis, conditioner in zip(AXES, conditioners, strict=False):
        for field in Conditioning._fields:
            m.d.comb += getattr(conditioner.axis, field).eq(getattr(registers.settings, f"{field}_{axis}"))
    _control_engine(m, registers, engine)
    _control_intake(m, registers, intake, build.lanes)
    m.d.comb += registers.busy.eq(intake.busy | _probe(m, registers, engine.landscape))
    m.d.comb += busy.eq(delayed(m, registers.busy | registers.wiping))
    return registers


def _commanded(registers: RegisterFile, command: Command) -> Any:
    return registers.command[exact_log2(command)]


def _control_engine(m: Module, registers: RegisterFile, engine: Engine) -> None:
    settings, mapper = registers.settings, engine.mapper
    wiring.connect(m, registers.windows.moments, engine.moments.window)
    for name in ("log", "ids", "maps"):
        wiring.connect(m, getattr(registers.windows, name), getattr(mapper, name))
    m.d.comb += [
        *(getattr(mapper.rule, name).eq(getattr(settings, name)) for name in Rule._fields),
        engine.moments.forgetting.eq(Cat(settings.forgetting_low, settings.forgetting_high)),
        mapper.wiping.eq(registers.wiping),
    ]
    with m.If(mapper.given | registers.written.last_label | registers.wiping):
        m.d.sync += mapper.last_label.eq(Mux(mapper.given, mapper.given_label, registers.data))


def _control_intake(m: Module, registers: RegisterFile, intake: Intake, lanes: int) -> None:
    settings, written = registers.settings, registers.written
    refresh, restart, survey = settings.refresh, written.refresh, _commanded(registers, Command.SURVEY)
    if lanes > 1:
        refresh = delayed(m, Mux(settings.wide, refresh >> exact_log2(lanes), refresh))
        restart |= written.wide
        # The lanes learn each code's cell from a drain, so one follows any change to the conditioner.
        moved = Cat(written.wide, *(getattr(written, f"{field}_x") for field in Conditioning._fields)).any()
        survey |= pulses(m, moved, 2)[-1] & settings.wide
    m.d.comb += [
        intake.locked.eq(registers.locked),
        intake.refresh.eq(refresh),
        intake.restart.eq(pulses(m, restart | registers.wiped, 2)[-1]),
        intake.resume.eq(written.left),
        intake.resume_left.eq(registers.data),
        intake.survey.eq(survey | registers.wiped),
    ]


def _probe(m: Module, registers: RegisterFile, landscape: Landscape) -> Any:
    """Ask for the depth or a slope at the probe's point. Returns a flag that is high until it is answered."""
    for axis, at in zip(AXES, landscape.at, strict=False):
        m.d.comb += at.eq(getattr(registers.settings, f"probe_{axis}"))
    slopes = (Command.SLOPE_X, Command.SLOPE_Y)[: len(landscape.at)]
    slope, probing = Cat(_commanded(registers, command) for command in slopes), Signal()
    m.d.sync += landscape.probe.eq(_commanded(registers, Command.DEPTH) | slope.any())
    m.d.sync += probing.eq(landscape.probe | (probing & ~pulses(m, landscape.done, 2)[-1]))
    with m.If(~probing & ~landscape.probe):
        m.d.sync += landscape.slope.eq(slope)
    return probing
