"""Settings from the samples alone."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .excerpt import Excerpt
from .options import LONGEST_MEMORY, Options
from .placing import Placing
from .samples import LARGEST_SAMPLE, Floats, Samples
from .sw_model import formats as f
from .sw_model.design import Design
from .sw_model.device import SIGNIFICANCE, Conditioning, Rule, Settings
from .sw_model.errors import MemfoamError
from .trials import HARMLESS_CORRELATION, Trials, caution
from .window import Window

RUN_LENGTH, RUNS = 8, 1 << 13  #: The excerpt that stands for the whole recording.
LONGEST_STRETCH, STRETCHES = 1 << 13, 8  #: The excerpt that stands for what a memory holds.
ENDLESS_COUNT = 30_000  #: The samples that an endless stream is taken to have.
#: Evidence that is forgotten never settles. Against flicker, by the number of dimensions: a factor on the
#: significance to be born, and the hysteresis. Any more of that, and lone samples would stand as wells.
WITH_MEMORY = {1: (1.2, 9.0), 2: (1.0, 6.0)}
WORTH_FOLLOWING = 1.5  #: How many times the clear wells a moving window must show to beat a fixed one.


class Pace(NamedTuple):
    """The default refresh. An epoch in two dimensions costs some thirty times as much as in one."""

    epochs_a_recording: int
    epochs_a_memory: int
    shortest: int
    longest: int
    endless: int


PACES = {1: Pace(64, 16, 16, 4096, 256), 2: Pace(32, 4, 32, 16384, 1024)}


class Calibration(NamedTuple):
    window: Window
    settings: Settings
    drifts: bool  #: No one window suits all the samples, so this one suits the first and must move on.


def calibrate(
    options: Options, chunks: Iterable[Samples], *, whole: bool, endless: bool = False
) -> Calibration:
    """`chunks` are the `whole` recording, or else the start of a stream that may be `endless`."""
    overall = Excerpt(RUN_LENGTH, RUNS)
    memory = options.memory or math.inf
    remembered = Excerpt(round(min(memory, LONGEST_STRETCH)), STRETCHES)
    for chunk in chunks:
        overall.add(chunk)
        if options.memory:
            remembered.add(chunk)
    if not overall.seen:
        raise MemfoamError("there are no samples; give at least one")

    rows = _learnable(options, overall.rows())
    design = options.design(rows.shape[1])
    usable_share = np.count_nonzero(~np.isnan(rows[:, 0])) / overall.kept
    count = min(ENDLESS_COUNT if endless else overall.seen, memory) * usable_share
    stretches = [_learnable(options, run) for run in remembered.runs()] if 2 * memory < overall.seen else []
    placings = _placings(options, design, rows, provisional=not whole and not options.range)

    trials, drifts = Trials(design, stretches or [rows], count), False
    if design.series == "mehler":
        window, score = trials.best(placings)
        trials = replace(trials, correlation=trials.correlation_in(window))
        if trials.correlation > HARMLESS_CORRELATION / 4:
            window, score = trials.best(placings)
        if stretches and not options.range and (first := _first_window(options, trials, score)):
            window, drifts = first, True
    else:
        # Gram-Charlier's Gaussian is as wide as the samples, and Legendre's interval just holds them.
        deviation = placings[0].deviation(placings[0].ordered) if design.series == "gram-charlier" else 0
        window = Window(design, (placings[0].axis(deviation),))

    refresh = options.refresh or _refresh(PACES[design.dims], None if endless else overall.seen, memory)
    whole_factor = 1 << f.FACTOR_BITS
    forgetting = min(round(-math.expm1(-refresh / memory) * whole_factor), whole_factor - 1)
    settings = Settings((Conditioning(),) * design.dims, _rule(options, trials), refresh, forgetting)
    return Calibration(window, settings, drifts)


def _learnable(options: Options, rows: Floats) -> Floats:
    """With NaN for every sample that no window will take."""
    ranges = [ends or (-LARGEST_SAMPLE, LARGEST_SAMPLE) for ends in options.ranges(rows.shape[1])]
    low, high = np.transpose(ranges)
    return np.where(((rows >= low) & (rows <= high)).all(axis=1, keepdims=True), rows, np.nan)


def _placings(options: Options, design: Design, rows: Floats, provisional: bool) -> list[Placing]:
    widths, ranges = options.widths(design.dims), options.ranges(design.dims)
    usable = rows[~np.isnan(rows[:, 0])]
    if not len(usable):
        if not provisional and not options.range:
            raise MemfoamError("no sample is a usable number; check that the right column is read")
        usable = np.array([[np.mean(ends or 0.0) for ends in ranges]])
    return [
        Placing.of(design, values, width, ends, options.scale == "asinh", provisional)
        for values, width, ends in zip(usable.T, widths, ranges, strict=True)
    ]


def _first_window(options: Options, trials: Trials, score: int) -> Window | None:
    """The first stretch's own window, if one window for all would be too coarse to show their wells."""
    if options.width:
        return None
    choices = [
        replace(trials, stretches=[stretch]).best(
            _placings(options, trials.design, stretch, provisional=True)
        )
        for stretch in trials.stretches
    ]
    return choices[0].window if sum(choice.score for choice in choices) > WORTH_FOLLOWING * score else None


def _rule(options: Options, trials: Trials) -> Rule:
    given, strictness = {}, 1.0
    if options.memory:
        strictness, given["hysteresis"] = WITH_MEMORY[trials.design.dims]
    if options.floor is not None:
        given["floor"] = max(options.floor, 2 ** (-f.VOID_BELOW_DEEPEST / f.OCTAVE))
    if options.significance == 0:  # every minimum counts, as in the thesis
        given |= {"dip": 0, "hysteresis": 1}
    usual = SIGNIFICANCE[trials.design.dims] * strictness * caution(trials.correlation)
    return Rule.of(trials.design, usual if options.significance is None else options.significance, **given)


def _refresh(pace: Pace, length: int | None, memory: float) -> int:
    refresh: float = pace.endless
    if length is not None:
        refresh = min(max(length / pace.epochs_a_recording, pace.shortest), pace.longest)
    if memory < math.inf:
        refresh = max(min(refresh, memory / pace.epochs_a_memory), 1, memory / LONGEST_MEMORY)
    return 1 << int(math.log2(refresh))
