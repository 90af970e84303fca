"""A map drawn in characters."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet
from rich.style import Style
from rich.text import Text

from memfoam.plots.notation import colour_of, coordinate
from memfoam.results import Map, Report
from memfoam.samples import Floats

EIGHTHS = " ▁▂▃▄▅▆▇█"
GROUND = ColorTriplet(24, 26, 32)
SHADES = 7


def sketch_line(map: Map, report: Report, columns: int, lines: int) -> Text:
    """The density, on a square-root scale that shows rare categories, over a row of ids and a ruler."""
    cells = _spread(map.density > 0, columns)
    heights = np.ceil(_shade(map.density)[cells] * lines * 8).astype(int)
    colours = [colour_of(label) for label in map.label[cells]]
    text = Text(no_wrap=True)
    for line in reversed(range(lines)):
        for height, colour in zip((heights - 8 * line).clip(0, 8), colours, strict=True):
            text.append(EIGHTHS[height], colour)
        text.append("\n")
    x, ids = map.x[cells], Text()
    for category in sorted(report.categories, key=lambda category: category.center):
        column = int(abs(x - category.center[0]).argmin())
        if column >= len(ids):
            ids.append(f"{' ' * (column - len(ids))}{category.id} ", f"bold {colour_of(category.id)}")
    return text + ids + "\n" + _ruler(x, report.width[0])


def sketch_plane(map: Map, report: Report, lines: int) -> Text:
    """Two square pixels to a character, coloured by category and brighter where deeper, with y upward."""
    side = math.isqrt(len(map.label))
    shades, labels = _shade(map.density).reshape(side, side), map.label.reshape(side, side)
    rows, columns = _spread(shades.any(axis=1), 2 * lines)[::-1], _spread(shades.any(axis=0), 2 * lines)
    levels = np.ceil(shades * SHADES).astype(int)
    pixels = [[_pixel(labels[row, column], levels[row, column]) for column in columns] for row in rows]
    text = Text(no_wrap=True)
    for upper, lower in zip(pixels[::2], pixels[1::2], strict=True):
        for top, bottom in zip(upper, lower, strict=True):
            text.append("▀", Style(color=top, bgcolor=bottom))
        text.append("\n")
    return text + _ruler(map.x[columns, 0], report.width[0])


def _shade(density: Floats) -> Floats:
    return np.sqrt(density / (density.max() or 1))


def _spread(occupied: NDArray[Any], count: int) -> NDArray[np.intp]:
    """`count` cells, evenly from the first occupied one to the last."""
    cells = np.flatnonzero(occupied) if occupied.any() else [0, len(occupied) - 1]
    return np.linspace(cells[0], cells[-1], count).round().astype(np.intp)


@cache
def _pixel(label: int, level: int) -> Color:
    return Color.from_triplet(
        blend_rgb(GROUND, Color.parse(colour_of(label)).get_truecolor(), level / SHADES)
    )


def _ruler(x: Floats, width: float) -> Text:
    marks = [f"╵{coordinate(value, width)}" for value in x.tolist()]
    pitch = max(len(marks[0]), len(marks[-1])) + 6
    return Text(
        "".join(mark.ljust(pitch) for mark in marks[: len(marks) - pitch + 6 : pitch]).rstrip(), "dim"
    )
