"""What the 1-D and 2-D pictures share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator
from numpy.typing import NDArray

from memfoam.plots.notation import colour_of
from memfoam.plots.story import Story
from memfoam.samples import Floats
from memfoam.sw_model.formats import MAX_CATEGORIES
from memfoam.window import unwarp, warp

INK = "#1d2733"
DOTS = 20_000
LEGEND_ROWS = 16
FAINTEST = 1e-3  #: Of the deepest well: shallower ground is left out of view, unless it is a category.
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


def draw_stream(axes: Axes, story: Story, axis: int, limits: Floats) -> None:
    dots = story.points.at_most(DOTS)
    size = float(np.clip(8000 / max(len(dots.sample), 1), 1.2, 12))
    axes.scatter(
        dots.sample, dots.x[:, axis], size, colours_of(dots.label), linewidths=0, alpha=0.75, rasterized=True
    )
    set_scale(axes, "y", story, axis, limits)
    count_samples(axes, story)


def count_samples(axes: Axes, story: Story) -> None:
    axes.set(xlabel="sample", xlim=(story.first, max(story.last, story.first + 1)))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter())


def shaded(labels: NDArray[np.integer], depths: Floats, deepest: float) -> Floats:
    """Each category's colour, fading to white where the landscape is flat."""
    strength = np.clip(depths / (deepest or 1), 0, 1) ** 0.42
    return 1 - (1 - colours_of(labels)[..., :3]) * strength[..., None]


def set_scale(axes: Axes, name: str, story: Story, axis: int, limits: Floats) -> None:
    """Make the picture's axis `name`, "x" or "y", show the samples' `axis`."""
    if knee := story.knees[axis]:
        getattr(axes, f"set_{name}scale")("asinh", linear_width=knee)
        decades = 10 ** (np.ceil(np.log10(knee)) + np.arange(np.log10(abs(limits).max() / knee + 1)))
        getattr(axes, f"set_{name}ticks")([*-decades, 0, *decades])
        getattr(axes, f"{name}axis").set(major_formatter="{x:g}", minor_locator=NullLocator())
    axes.set(**{f"{name}label": story.names[axis], f"{name}lim": tuple(limits)})


def limits_of(story: Story) -> list[Floats]:
    """For each axis, the part of the window where anything happened."""
    dims, seen = len(story.names), [np.array(category.center) for category in story.report.categories]
    for _, (x, _, density) in story.frames:
        depth = depth_of(story, x, density)
        seen.extend(x[depth > FAINTEST * depth.max()].reshape(-1, dims))
    places = np.array(seen or np.transpose(story.report.range))
    limits = []
    for values, knee, width in zip(places.T, story.knees, story.report.width, strict=True):
        low, high = warp(values.min(), knee), warp(values.max(), knee)
        margin = (high - low) / 30 or width
        limits.append(unwarp(np.array([low - margin, high + margin]), knee))
    return limits


def stretch_of(story: Story, x: Floats) -> Floats:
    """The samples' units to one of the scale on which all dents are alike, for each point and axis."""
    return np.hypot(1, x.reshape(len(x), -1) / [knee or np.inf for knee in story.knees])


def depth_of(story: Story, x: Floats, density: Floats) -> Floats:
    """The density on that scale, whose wells are the categories."""
    return density * stretch_of(story, x).prod(axis=1)


def nearest(centres: Floats, x: Floats) -> NDArray[np.intp]:
    return np.searchsorted((centres[1:] + centres[:-1]) / 2, x)
