"""Figs. 5.7-5.10 and 5.15: the thesis's two series, and their error, while they learn."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..sw_model.pds import Floats, evolve
from ..sw_model.thesis.error_law import error_rate, printed_error_rate
from ..sw_model.thesis.moment_law import evolve_series
from .claims import Claim, correlation, span, worst_error
from .conditions import SAMPLES, SERIES, STIMULI, WIDTH, X, streams, thesis_series
from .drawing import draw_history, panels

ORDERS = (10, 20, 40)
SNAPSHOTS = range(99, SAMPLES, 100)  # at which landscapes are compared


def run(out: Path) -> Iterator[Claim]:
    for figures, stimulus in zip(("5.7-5.8", "5.9-5.10"), STIMULI, strict=True):
        draw_evolution(out / f"fig-{figures}.png", stimulus)
        least = [least_correlation(name, samples) for name in SERIES for samples in streams(stimulus)]
        yield Claim(
            f"Figs. {figures}",
            f"On {stimulus}, both series evolve as the PDS does (taken as a correlation above 0.9)",
            f"least correlation from sample 100 on, at order 20: {span(least, '.3f')}",
            np.greater(least, 0.9),
        )

    rates = np.array(
        [[error_rates(samples, order) for samples in streams("two categories")] for order in ORDERS]
    )
    draw_error_rates(out / "fig-5.15.png", rates[:, 0])
    numerical, corrected, printed = np.moveaxis(rates, 2, 0)
    misses = worst_error(printed, numerical)
    yield Claim(
        "Fig. 5.15",
        "Eq. 5.28 gives the error's rate of change (taken as within 20% of its peak)",
        f"off by {span(misses, '.2g')} times the peak; "
        f"the corrected law by at most {worst_error(corrected, numerical).max():.0e}",
        misses < 0.2,
    )


def least_correlation(name: str, samples: Floats) -> float:
    series, pds = evolve_series(thesis_series(name, 20), samples, X), evolve(samples, X, WIDTH)
    return min(correlation(series[n], pds[n]) for n in SNAPSHOTS)


def error_rates(samples: Floats, order: int) -> tuple[Floats, Floats, Floats]:
    """What the last sample does to the error: as it happens, by the corrected law, and by the printed one."""
    errors = evolve_series(thesis_series("Gram-Charlier", order), samples, X) - evolve(samples, X, WIDTH)
    return (
        errors[-1] - errors[-2],
        error_rate(len(samples), errors[-2], samples[-1], X, terms=order + 1, width=WIDTH),
        printed_error_rate(len(samples), samples[-1], X, terms=order + 1, width=WIDTH),
    )


def draw_evolution(path: Path, stimulus: str) -> None:
    samples = streams(stimulus)[0]
    pds = evolve(samples, X, WIDTH)
    depth = -1.5 * pds[-1].min()
    with panels(path, f"Depth while learning {stimulus}", len(SERIES), 1 + len(ORDERS)) as grid:
        for name, (first, *others) in zip(SERIES, grid, strict=True):
            draw_history(first, pds, X, "PDS", depth)
            for order, axes in zip(ORDERS, others, strict=True):
                history = evolve_series(thesis_series(name, order), samples, X)
                draw_history(axes, history, X, f"{name}, order {order}", depth)


def draw_error_rates(path: Path, rates: Floats) -> None:
    with panels(
        path, f"Rate of change of Gram-Charlier's error at sample {SAMPLES:,}", 2, len(ORDERS)
    ) as grid:
        for order, (numerical, corrected, printed), (top, bottom) in zip(ORDERS, rates, grid.T, strict=True):
            top.plot(X, numerical, color="0.75", linewidth=4, label="numerical")
            top.plot(X, corrected, color="black", linewidth=1, label="corrected law")
            top.set(title=f"order {order}", xlabel="x", ylabel="∂E/∂t")
            bottom.plot(X, printed, color="tab:red")
            bottom.set(title="eq. 5.28 as printed", xlabel="x", ylabel="∂E/∂t")
        grid[0, 0].legend(fontsize="x-small")
