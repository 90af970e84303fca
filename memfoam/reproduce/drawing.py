"""The look that the figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..sw_model.pds import Floats

COLOURS = {
    "PDS": "black",
    "Legendre": "tab:orange",
    "Gram-Charlier": "tab:green",
    "standardised Gram-Charlier": "tab:purple",
    "Mehler": "tab:blue",
}


@contextmanager
def panels(path: Path, title: str, rows: int, columns: int, **options: Any) -> Iterator[Any]:
    """A grid of axes, saved to `path` on leaving."""
    figure = Figure(figsize=(max(9, 3.6 * columns), 2.7 * rows + 0.6), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    yield figure.subplots(rows, columns, **options)
    figure.savefig(path, dpi=100)


def draw_history(axes: Axes, history: Floats, x: Floats, title: str, depth: float | None = None) -> None:
    """A landscape that changes with each sample (a row), darker where deeper."""
    depth = depth or -1.3 * history[-1].min()  # the first few dents are far deeper than any later well
    extent = (0, len(history), x[0], x[-1])
    axes.imshow(-history.T, "Blues", vmin=0, vmax=depth, aspect="auto", origin="lower", extent=extent)
    axes.set(title=title, xlabel="samples", ylabel="x")


def draw_weights(axes: Axes, weights: Floats, duration: float, title: str) -> None:
    """The connections of one neuron, with a row for each snapshot."""
    axes.plot(np.linspace(0, duration, len(weights) + 1)[1:], weights, linewidth=0.5)
    axes.set(title=title, xlabel="t", ylabel="weights of neuron 1", ylim=(-1.05, 1.05))
