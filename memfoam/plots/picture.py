"""Draw a story into a file."""

import warnings
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from memfoam.atomic import atomic_write
from memfoam.plots.line import draw_line
from memfoam.plots.notation import counted
from memfoam.plots.parts import INK
from memfoam.plots.plane import draw_plane
from memfoam.plots.story import Story

GREY = "#5b6573"
STYLE: dict[str, Any] = {
    "axes.edgecolor": "#b9c0c9",
    "axes.formatter.limits": (-4, 5),
    "axes.labelcolor": GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a column's name is a dollar
    "xtick.color": GREY,
    "ytick.color": GREY,
}


def save_picture(path: Path, story: Story) -> None:
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        figure.suptitle(_heading(story), x=0.008, ha="left", size=13, weight="bold")
        (draw_line if len(story.names) == 1 else draw_plane)(figure, story)
        with atomic_write(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def _heading(story: Story) -> str:
    found = counted(len(story.report.categories), "category", "categories")
    return f"{story.title}: {found} in {counted(story.report.samples, 'sample')}"
