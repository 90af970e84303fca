"""A map drawn in characters."""

import math
from functools import cache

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
SHADES = 12


def sketch_line(cells: Map, report: Report, columns: int, lines: int) -> Text:
    """The density, on a square-root scale that shows rare categories, over a row of ids and a ruler."""
    shown = _spread(cells.density, columns)
    heights = np.ceil(_shade(cells.density)[shown] * lines * 8).astype(int)
    colours = [colour_of(label) for label in cells.label[shown]]
    text = Text(no_wrap=True)
    for line in reversed(range(lines)):
        for height, colour in zip((heights - 8 * line).clip(0, 8), colours, strict=True):
            text.append(EIGHTHS[height], colour)
        text.append("\n")
    x, ids = cells.x[shown], Text()
    for category in sorted(report.categories, key=lambda category: category.center):
        column = int(abs(x - category.center[0]).argmin())
        if column >= len(ids):
            ids.append(f"{' ' * (column - len(ids))}{category.id} ", f"bold {colour_of(category.id)}")
    return text + ids + "\n" + _ruler(x, report.width[0])


def sketch_plane(cells: Map, report: Report, lines: int) -> Text:
    """Two square pixels to a character, coloured by category and brighter where deeper, with y upward."""
    side = math.isqrt(len(cells.label))
    shades, labels = _shade(cells.density).reshape(side, side), cells.label.reshape(side, side)
    rows, columns = _spread(shades.max(axis=1), 2 * lines)[::-1], _spread(shades.max(axis=0), 2 * lines)
    levels = np.rint(shades * SHADES).astype(int)
    pixels = [[_pixel(labels[row, column], levels[row, column]) for column in columns] for row in rows]
    characters = [list(map(_character, *pair)) for pair in zip(pixels[::2], pixels[1::2], strict=True)]
    x, y = cells.x[columns, 0], cells.x[rows * side, 1]
    for category in report.categories:
        line = characters[abs(y - category.center[1]).argmin() // 2]
        start = min(int(abs(x - category.center[0]).argmin()), len(line) - 2)
        for column, digit in enumerate(str(category.id), start):
            line[column] = digit, Style(color="white", bgcolor=colour_of(category.id), bold=True)
    return Text("\n", no_wrap=True).join(
        [*(Text.assemble(*line) for line in characters), _ruler(x, report.width[0])]
    )


def _character(top: Color | None, bottom: Color | None) -> tuple[str, Style]:
    if top:
        return "▀", Style(color=top, bgcolor=bottom)
    return "▄" if bottom else " ", Style(color=bottom)


def _shade(density: Floats) -> Floats:
    return np.sqrt(density / (density.max() or 1))


def _spread(occupied: Floats, count: int) -> NDArray[np.intp]:
    """`count` cells, evenly from the first occupied one to the last."""
    cells = np.flatnonzero(occupied) if occupied.any() else [0, len(occupied) - 1]
    return np.linspace(cells[0], cells[-1], count).round().astype(np.intp)


@cache
def _pixel(label: int, level: int) -> Color | None:
    if not level:
        return None
    return Color.from_triplet(
        blend_rgb(GROUND, Color.parse(colour_of(label)).get_truecolor(), level / SHADES)
    )


def _ruler(x: Floats, width: float) -> Text:
    marks = [f"╵{coordinate(value, width)}" for value in x.tolist()]
    pitch = max(len(marks[0]), len(marks[-1])) + 6
    return Text(
        "".join(mark.ljust(pitch) for mark in marks[: len(marks) - pitch + 6 : pitch]).rstrip(), "dim"
    )
