"""Figs. 5.3-5.6 and 5.16: the thesis's two series at the end of learning."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..sw_model.float_series import GramCharlier
from ..sw_model.pds import Floats
from ..sw_model.thesis.minima import minima
from .claims import Claim, count_claim, counts, includes, span
from .conditions import CATEGORIES, SERIES, STIMULI, X, final_landscape, streams, thesis_series
from .drawing import COLOURS, panels

ORDERS = (10, 15, 20, 25, 30, 40)
HIGHEST_ORDER = 100
# Eq. 5.19 expands about the unit Gaussian, but the thesis's counts of wells fit one matched to the samples.
STANDARDISED = "standardised Gram-Charlier"
HERMITE = ("Gram-Charlier", STANDARDISED)
NAMES = (*SERIES, STANDARDISED)
TAILS = np.abs(X) > 4  # the thesis's ±3 would take in the wall of the left well


def every_order(name: str, samples: Floats) -> Floats:
    """The landscape of a series, with a row for each order."""
    standardised = GramCharlier(HIGHEST_ORDER + 1, float(samples.std()), float(samples.mean()))
    series = standardised if name == STANDARDISED else thesis_series(name, HIGHEST_ORDER)
    return -np.cumsum(series.basis(X) * series.moments(samples), axis=1).T


class Runs:
    """The landscapes of one stimulus. `pds` is indexed [seed, x], and each of `series` [order, seed, x]."""

    def __init__(self, stimulus: str) -> None:
        self.stimulus = stimulus
        samples = streams(stimulus)
        self.pds = np.array([final_landscape(stream) for stream in samples])
        self.series = {name: np.stack([every_order(name, s) for s in samples], axis=1) for name in NAMES}

    def wells(self, name: str, orders: Iterable[int]) -> list[Floats]:
        """For each order, and within it each seed."""
        return [minima(landscape, X) for order in orders for landscape in self.series[name][order]]

    def errors(self, name: str, where: NDArray[np.bool] | slice = slice(None)) -> Floats:
        """Indexed [order, seed] over `ORDERS`, as a share of the deepest well."""
        return np.abs(self.series[name][list(ORDERS)] - self.pds)[..., where].max(axis=-1) / -self.pds.min(
            axis=1
        )


def run(out: Path) -> Iterator[Claim]:
    two, three = map(Runs, STIMULI)
    draw_landscapes(out / "fig-5.3-5.4.png", two)
    draw_landscapes(out / "fig-5.5-5.6.png", three)
    draw_minima(out / "fig-5.16.png", two, three)
    yield from two_category_claims(two)
    yield from three_category_claims(three)
    for name in HERMITE:
        yield from minima_claims(name, two, three)


def two_category_claims(runs: Runs) -> Iterator[Claim]:
    for where, name in zip(("Fig. 5.3", "Fig. 5.4", "Fig. 5.4"), NAMES, strict=True):
        wells = runs.wells(name, ORDERS)
        yield Claim(
            where,
            f"Orders 10 to 40 have a well for both categories ({name})",
            f"wells: {span(counts(wells))}; error {span(runs.errors(name), '.0%')}",
            [includes(found, CATEGORIES[runs.stimulus]) for found in wells],
        )
    tails = runs.errors("Legendre", TAILS)
    for name in HERMITE:
        ratio = runs.errors(name) / runs.errors("Legendre")
        yield Claim(
            "Figs. 5.3-5.4",
            f"Hermite's error is below Legendre's ({name})",
            f"{span(ratio, '.1f')} times as large",
            ratio < 1,
        )
        ripples = runs.errors(name, TAILS)
        yield Claim(
            "Figs. 5.3-5.4",
            f"So are its ripples in the tails ({name})",
            f"error beyond ±4: {span(ripples, '.1%')}, against {span(tails, '.1%')}",
            ripples < tails,
        )
    yield Claim(
        "Fig. 5.3",
        "Legendre's ripples in the tails shrink as the order grows",
        f"{span(tails[0], '.1%')} at order {ORDERS[0]}, {span(tails[-1], '.1%')} at {ORDERS[-1]}",
        tails[-1] < tails[0],
    )


def three_category_claims(runs: Runs) -> Iterator[Claim]:
    categories = CATEGORIES[runs.stimulus]
    for where, name in zip(("Fig. 5.5", "Fig. 5.6", "Fig. 5.6"), NAMES, strict=True):
        low, high = runs.wells(name, ORDERS[:1]), runs.wells(name, ORDERS[2:])
        yield Claim(
            where,
            f"Order 10 misses one of three categories ({name})",
            f"wells: {span(counts(low))}",
            [not includes(found, categories) for found in low],
        )
        yield Claim(
            where,
            f"Orders 20 to 40 have a well for all three ({name})",
            f"wells: {span(counts(high))}; error {span(runs.errors(name)[2:], '.0%')}",
            [includes(found, categories) for found in high],
        )


def minima_claims(name: str, two: Runs, three: Runs) -> Iterator[Claim]:
    high = range(20, HIGHEST_ORDER + 1)
    yield count_claim(
        "Fig. 5.16a", f"Two categories, orders 1 to 4: one well ({name})", two.wells(name, range(1, 5)), 1
    )
    found = counts(two.wells(name, high))
    yield Claim(
        "Fig. 5.16a",
        f"Orders 20 to 100: at most one false well ({name})",
        f"wells: {span(found)}",
        found <= 3,
    )
    yield count_claim(
        "Fig. 5.16b", f"Three categories, orders 1 and 5: one well ({name})", three.wells(name, (1, 5)), 1
    )
    yield count_claim("Fig. 5.16b", f"Order 10: two wells ({name})", three.wells(name, [10]), 2)
    yield count_claim("Fig. 5.16b", f"Orders 20 to 100: three wells ({name})", three.wells(name, high), 3)


def draw_landscapes(path: Path, runs: Runs) -> None:
    with panels(path, f"Final landscapes on {runs.stimulus}", 2, 3, sharex=True, sharey=True) as grid:
        for order, axes in zip(ORDERS, grid.flat, strict=True):
            axes.plot(X, runs.pds[0], color=COLOURS["PDS"], label="PDS")
            for name in NAMES:
                axes.plot(X, runs.series[name][order, 0], color=COLOURS[name], linewidth=1, label=name)
            axes.set(title=f"order {order}", xlabel="x", ylabel="V")
            axes.label_outer()
        grid[0, 0].figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def draw_minima(path: Path, *stimuli: Runs) -> None:
    with panels(
        path, "Wells of the series (points) and of the PDS (lines)", len(HERMITE), len(stimuli)
    ) as grid:
        for (name, runs), axes in zip(product(HERMITE, stimuli), grid.flat, strict=True):
            for well in minima(runs.pds[0], X):
                axes.axhline(well, color=COLOURS["PDS"], linewidth=1)
            for order in range(1, HIGHEST_ORDER + 1):
                wells = minima(runs.series[name][order, 0], X)
                axes.plot([order] * len(wells), wells, ".", color=COLOURS[name], markersize=3)
            axes.set(title=f"{name}, {runs.stimulus}", xlabel="order", ylabel="x")
