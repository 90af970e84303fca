"""The picture of a 2-D stream."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from memfoam.plots import parts
from memfoam.plots.notation import counted
from memfoam.plots.story import ARROWS, Story
from memfoam.results import Map
from memfoam.samples import Floats
from memfoam.window import warp

STAGES = 4
DOTS = 6000


def draw_plane(figure: Figure, story: Story) -> None:
    figure.set_size_inches(12, 9.2)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1.25, 1]).flat
    limits = parts.limits_of(story)
    landscape, velocity = top.subplots(1, 2)
    _draw_landscape(landscape, story)
    _draw_velocity(velocity, story, limits)
    for axes in (landscape, velocity):
        _set_scales(axes, story, limits)
        for category in story.report.categories:
            parts.mark_well(axes, category.id, *category.center)
    parts.list_categories(velocity, story)

    left, right = bottom.subfigures(1, 2, width_ratios=[1.7, 1])
    streams = left.subplots(2, 1, sharex=True)
    for axis, axes in enumerate(streams):
        parts.draw_stream(axes, story, axis, limits[axis])
        axes.label_outer()
    streams[0].set_title("The stream, as labelled on arrival (grey: no category)")
    stages = np.linspace(0, len(story.frames) - 1, STAGES).round().astype(int)
    for axes, stage in zip(right.subplots(2, 2).flat, stages, strict=True):
        _draw_basins(axes, story, story.frames[stage].map)
        _set_scales(axes, story, limits)
        axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
        axes.spines[:].set_visible(True)
        axes.set_title(f"After {counted(story.frames[stage].sample, 'sample')}", size=9)


def _draw_landscape(axes: Axes, story: Story) -> None:
    _draw_basins(axes, story, story.frames[-1].map, strength=0.75)
    dots = story.remembered
    if story.memory:
        dots = dots.where(dots.sample >= story.last - story.memory)
    x, y = dots.at_most(DOTS).x.T
    axes.scatter(x, y, 1.5, parts.INK, alpha=0.25, linewidths=0, rasterized=True)
    depth = parts.depth_of(story, *story.landscape)
    if depth.max() > 0:
        levels = depth.max() * np.linspace(0, 1, 8)[1:-1] ** 2
        axes.contour(*_lines(story.landscape.x), _square(depth), levels, colors=parts.INK, linewidths=0.6)
    axes.set_title("The landscape's contours, wells and basins, over the samples")


def _draw_basins(axes: Axes, story: Story, map: Map, strength: float = 1) -> None:
    depth = parts.depth_of(story, map.x, map.density)
    colours = parts.shaded(_square(map.label), _square(depth), depth.max() / strength**2)
    axes.pcolormesh(*_lines(map.x), colours, shading="gouraud", rasterized=True)


def _draw_velocity(axes: Axes, story: Story, limits: list[Floats]) -> None:
    axes.set_title("The velocity field (longer is faster)")
    if story.velocity is None:
        return
    final, (x, velocity) = story.frames[-1].map, story.velocity
    column, row = (parts.nearest(line, values) for line, values in zip(_lines(final.x), x.T, strict=True))
    colours = parts.colours_of(_square(final.label)[row, column])

    # Particles move with distance measured in widths, so that the axes' units do not matter.
    flow = velocity * story.report.width * parts.stretch_of(story, x)
    spans = [np.ptp(warp(ends, knee)) for ends, knee in zip(limits, story.knees, strict=True)]
    flow *= np.array(story.report.width) / spans
    speed = np.hypot(*flow.T)
    if speed.any():
        lengths = 0.35 + 0.65 * np.sqrt(speed / speed.max())
        arrows = flow * (lengths / speed.clip(min=speed.max() * 1e-12))[:, None]
        axes.quiver(*x.T, *arrows.T, color=colours, pivot="mid", scale=ARROWS * 0.9, width=0.004)


def _set_scales(axes: Axes, story: Story, limits: list[Floats]) -> None:
    for axis, name in enumerate("xy"):
        parts.set_scale(axes, name, story, axis, limits[axis])


def _square(values: NDArray[Any]) -> NDArray[Any]:
    side = math.isqrt(len(values))
    return values.reshape(side, side, *values.shape[1:])


def _lines(points: Floats) -> tuple[Floats, Floats]:
    return _square(points)[0, :, 0], _square(points)[:, 0, 1]
