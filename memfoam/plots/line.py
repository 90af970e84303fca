"""The picture of a 1-D stream."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from memfoam.plots import parts
from memfoam.plots.notation import colour_of
from memfoam.plots.story import Story
from memfoam.samples import Floats
from memfoam.window import unwarp, warp

BINS = 160
ROWS = 400


def draw_line(figure: Figure, story: Story) -> None:
    figure.set_size_inches(11, 7.2)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1.1, 1]).flat
    [limits] = parts.limits_of(story)
    _draw_landscape(top.subplots(), story, limits)
    stream, evolution = bottom.subplots(1, 2, sharey=True)
    parts.draw_stream(stream, story, 0, limits)
    stream.set_title("The stream, as labelled on arrival (grey: no category)")
    _draw_evolution(evolution, story, limits)


def _draw_landscape(axes: Axes, story: Story, limits: Floats) -> None:
    x, final = story.landscape.x, story.frames[-1].map
    depth = parts.depth_of(story, x, story.landscape.density)
    edges, histogram = _histogram(story, limits)
    axes.stairs(-histogram, edges, fill=True, color="#d9dde3", label="histogram")
    labels = final.label[parts.nearest(final.x, x)]
    for category in story.report.categories:
        basin = labels == category.id
        basin[1:] |= basin[:-1]  # so that neighbours meet
        axes.fill_between(x, -depth, where=basin.tolist(), color=colour_of(category.id), alpha=0.35, lw=0)
        parts.mark_well(axes, category.id, category.center[0], -np.interp(category.center[0], x, depth))
    axes.plot(x, -depth, color=parts.INK, linewidth=1.5)

    deepest = depth.max() if depth.max() > 0 else 1.0
    # On a linear scale a rare category would be a dot on the axis.
    axes.set_yscale("function", functions=(_root, lambda root: root * abs(root)))
    ticks = np.array(MaxNLocator(4).tick_values(0, deepest))
    axes.set_yticks(-np.append(ticks, ticks[1] / 10))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value + 0.0:.3g}".replace("-", "−", 1)))
    axes.set_ylim(
        -max(1.2 * deepest, min(1.05 * histogram.max(), 2 * deepest)), max(deepest / 2000, -depth.min())
    )
    parts.set_scale(axes, "x", story, 0, limits)
    axes.set(ylabel="V = −density (square-root scale)")
    axes.set_title("The landscape, its wells and their basins, over a histogram")
    parts.list_categories(axes, story)


def _histogram(story: Story, limits: Floats) -> tuple[Floats, Floats]:
    """Weighted as the landscape is. Where samples are ADC codes, each bin holds equally many codes."""
    points, knee = story.remembered, story.knees[0]
    x, (low, high) = warp(points.x[:, 0], knee), warp(limits, knee)
    size = (high - low) / np.clip(3 * np.sqrt(len(x)), 30, BINS)
    levels = np.unique(x[(x >= low) & (x <= high)])
    if len(levels) > 8 and size / 8 < (step := np.quantile(np.diff(levels), 0.25)) < 4 * size:
        size = step * max(1, round(size / step))
        low = levels[0] - step / 2
    edges = low + size * np.arange((high - low) // size + 2)
    weights = np.exp((points.sample - story.last) / story.memory) if story.memory else np.ones(len(x))
    counts = np.histogram(x, edges, weights=weights)[0]
    return unwarp(edges, knee), counts / (size * (counts.sum() or 1))


def _draw_evolution(axes: Axes, story: Story, limits: Floats) -> None:
    knee = story.knees[0]
    low, high = warp(limits, knee)
    edges = unwarp(np.linspace(low, high, ROWS + 1), knee)
    x = (edges[1:] + edges[:-1]) / 2
    maps = [frame.map for frame in story.frames]
    labels = np.array([map.label[parts.nearest(map.x, x)] for map in maps])
    depths = np.array([np.interp(x, map.x, parts.depth_of(story, map.x, map.density), 0, 0) for map in maps])
    times = [story.first, *(frame.sample for frame in story.frames)]
    # Each frame on its own scale: the first few dents, or a narrower width, go far deeper than later wells.
    depths /= depths.max(axis=1, keepdims=True).clip(min=np.finfo(float).tiny)
    axes.pcolormesh(times, edges, parts.shaded(labels.T, depths.T, 1), rasterized=True)
    parts.count_samples(axes, story)
    axes.set_title("The landscape as it formed (darker is deeper)")


def _root(values: Floats) -> Floats:
    return np.sign(values) * np.sqrt(abs(values))
