"""Settings from the samples alone."""

import math
from collections.abc import Iterable

import numpy as np

from .excerpt import Excerpt
from .options import Options
from .samples import Samples
from .sw_model.device import Conditioning, Rule, Settings
from .sw_model.errors import MemfoamError
from .window import Axis, Window, room, warp


def calibrate(
    options: Options, chunks: Iterable[Samples], *, whole: bool, endless: bool = False
) -> tuple[Window, Settings]:
    excerpt = Excerpt(8, 1 << 14)
    for chunk in chunks:
        excerpt.add(chunk)
    if not excerpt.seen:
        raise MemfoamError("there are no samples; give at least one")
    runs = excerpt.runs()
    dims = runs.shape[2]
    design = options.design(dims)
    x = runs.reshape(-1, dims)
    x = x[~np.isnan(x[:, 0])]
    if not len(x):
        x = np.zeros((1, dims))
    axes = []
    for column, width, ends in zip(x.T, options.widths(dims), options.ranges(dims), strict=True):
        knee = float(np.quantile(abs(column[column != 0]), 0.1)) if options.scale == "asinh" else None
        column = warp(column, knee)
        low, high = warp(np.array(ends), knee) if ends else np.quantile(column, [0.0005, 0.9995])
        half = (high - low) / 2
        if ends and design.series == "legendre":
            width = half
        width = (
            width
            or max(half / room(design), 0.8 * column.clip(low, high).std() * len(x) ** (-1 / (dims + 4)))
            or 1
        )
        if ends and half > width * design.basis.window:
            raise MemfoamError("the width is too fine for the range; widen it")
        axes.append(Axis(float(low + half), float(width), knee, ends))
    refresh = options.refresh or int(np.clip(min(excerpt.seen / 32, (options.memory or 1e9) / 8), 16, 4096))
    forgetting = (
        min(round(-math.expm1(-refresh / options.memory) * 2**32), 2**32 - 1) if options.memory else 0
    )
    return Window(design, tuple(axes)), Settings(
        (Conditioning(),) * dims, Rule.of(design), refresh, forgetting
    )
