"""How close each of the three series comes to the PDS, in floating point and in the device's fixed point."""

from pathlib import Path

import numpy as np

from .. import Learner
from ..sw_model.errors import MemfoamError
from ..sw_model.float_series import GramCharlier, Legendre, Mehler, Series
from ..sw_model.pds import Floats
from ..sw_model.series import basis
from .claims import worst_error
from .conditions import SEEDS, STIMULI, WIDTH, final_landscape
from .drawing import COLOURS, panels

SAMPLES = 10_000
TERMS = np.arange(4, 65, 4)
WIDTHS = {"Mehler": WIDTH, "Gram-Charlier": 1.0, "Legendre": WIDTH}  # 1 makes Gram-Charlier eq. 5.19


def float_series(name: str, terms: int, reach: float) -> Series:
    if name == "Mehler":
        return Mehler(terms, WIDTH, 0.0, basis("mehler", terms).damping)
    return GramCharlier(terms) if name == "Gram-Charlier" else Legendre(terms, (-reach, reach))


def errors(name: str, terms: int, samples: Floats) -> tuple[Floats | float, ...]:
    """Float against the PDS, fixed against the PDS, and fixed against float; NaN where the device refuses."""
    reach = 1.05 * float(np.abs(samples).max())
    series = float_series(name, terms, reach)
    x = np.linspace(-reach, reach, 257)[1:-1]
    float_error = worst_error(-series.density(samples, x), final_landscape(samples, x))
    try:
        learner = Learner(series=name.lower(), terms=terms, width=WIDTHS[name], range=(-reach, reach))
        learner.learn(samples)
    except MemfoamError:  # too few terms for the window to hold the samples
        return float_error, np.nan, np.nan
    landscape = learner.landscape()
    inside = np.abs(landscape.x) < reach
    x, fixed = landscape.x[inside], landscape.density[inside]
    return (
        float_error,
        worst_error(-fixed, final_landscape(samples, x)),
        worst_error(fixed, series.density(samples, x)),
    )


def draw(path: Path) -> None:
    title = f"Worst error as a share of the deepest well ({SAMPLES:,} samples, σ² = {WIDTH**2:.1f})"
    with panels(path, title, 2, len(STIMULI), sharex=True, sharey="row") as grid:
        for (stimulus, process), (top, bottom) in zip(STIMULI.items(), grid.T, strict=True):
            samples = process.sample(SAMPLES, SEEDS[0])
            for name in WIDTHS:
                floating, fixed, rounding = np.transpose([errors(name, n, samples) for n in TERMS.tolist()])
                top.semilogy(TERMS - 1, floating, color=COLOURS[name], label=f"{name}, float")
                top.semilogy(TERMS - 1, fixed, ".", color=COLOURS[name], label=f"{name}, fixed")
                bottom.semilogy(TERMS - 1, rounding, ".", color=COLOURS[name])
            top.set(title=f"{stimulus}: against the PDS")
            bottom.set(title="fixed point against its own float series", xlabel="order")
        top.figure.legend(*top.get_legend_handles_labels(), loc="outside lower center", ncols=len(WIDTHS))
