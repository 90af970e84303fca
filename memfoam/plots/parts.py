"""What the 1-D and 2-D pictures share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from memfoam.plots.notation import colour_of
from memfoam.plots.story import Story
from memfoam.samples import Floats
from memfoam.sw_model.formats import MAX_CATEGORIES

INK = "#1d2733"
DOTS = 20_000
LEGEND_ROWS = 12
_RGBA = to_rgba_array([colour_of(label) for label in range(-1, MAX_CATEGORIES)])


def colours_of(labels: NDArray[np.integer]) -> Floats:
    return _RGBA[labels + 1]


def mark_well(axes: Axes, id: int, x: float, y: float) -> None:
    axes.scatter(x, y, 190, colour_of(id), edgecolors="white", linewidths=1.2, zorder=5, clip_on=False)
    axes.text(
        x, y, str(id), color="white", size=8, weight="bold", ha="center", va="center_baseline", zorder=6
    )


def list_categories(axes: Axes, story: Story) -> None:
    largest = sorted(story.report.categories, key=lambda category: -category.share)[:LEGEND_ROWS]
    handles = [
        Line2D([], [], marker="o", linestyle="", color=colour_of(category.id), label=story.describe(category))
        for category in sorted(largest, key=lambda category: category.id)
    ]
    if unlisted := len(story.report.categories) - len(largest):
        handles.append(Line2D([], [], linestyle="", label=f"and {unlisted} more"))
    if handles:
        axes.legend(
            handles=handles, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.2, frameon=False
        )


def draw_stream(axes: Axes, story: Story, axis: int, limits: Sequence[float]) -> None:
    dots = story.points.at_most(DOTS)
    size = float(np.clip(8000 / max(len(dots.sample), 1), 1.2, 12))
    axes.scatter(dots.sample, dots.x[:, axis], size, colours_of(dots.label), linewidths=0, alpha=0.75)
    axes.set(ylabel=story.names[axis], ylim=limits)
    count_samples(axes, story)


def count_samples(axes: Axes, story: Story) -> None:
    axes.set(xlabel="sample", xlim=(story.first, max(story.last, story.first + 1)))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter())


def edges_of(centres: Floats) -> Floats:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])
