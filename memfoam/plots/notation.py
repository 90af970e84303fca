"""Colours, numbers and names, in pictures and in the terminal alike."""

import math
from collections.abc import Sequence

NO_CATEGORY = "#a9afb8"
PALETTE = (
    *("#2a78d6", "#eb6834", "#1baf7a", "#d6336c", "#7a5cd6", "#e0a100", "#12a4b8", "#9c6644", "#e87ba4"),
    *("#6b9e1f", "#4a5fa8", "#b5179e", "#c43d2b", "#2d7d6b", "#a68a2e", "#6cb2f0", "#b08bea"),
)


def colour_of(label: int) -> str:
    return NO_CATEGORY if label < 0 else PALETTE[label % len(PALETTE)]


def coordinate(value: float, width: float) -> str:
    """To a tenth of a width or better, whatever the units and the offset."""
    places = 1 - math.floor(math.log10(width))
    rounded = round(value, places) + 0.0  # never -0
    return f"{rounded:.{places}f}" if 0 <= places <= 6 else f"{rounded:.14g}"


def position(values: Sequence[float], widths: Sequence[float]) -> str:
    return ", ".join(map(coordinate, values, widths))


def percent(share: float) -> str:
    return f"{100 * share:.{1 if share >= 0.01 else 2}f} %"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def axis_names(columns: Sequence[str]) -> list[str]:
    return [printable(name) or default for name, default in zip(columns, "xy", strict=False)]
