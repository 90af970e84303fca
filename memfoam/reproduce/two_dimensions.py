"""Figs. 6.7-6.13: the PDS and the bivariate Gram-Charlier series on two correlated channels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ..sw_model.pds import Floats, dents
from ..sw_model.stimuli import FOUR_PEAKS, TWO_PEAKS, RotatedPair
from ..sw_model.thesis.bivariate import BivariateGramCharlier
from ..sw_model.thesis.minima import minima
from .claims import Claim, correlation, count_claim, span, wells_claim
from .conditions import SEEDS
from .drawing import panels

SAMPLES = 10_000
SNAPSHOTS = (100, 300, 1000, 3000, SAMPLES)
ORDERS = (4, 6, 8, 10, 15, 20)
AXIS = np.linspace(-6, 6, 121)
PLANE = np.stack(np.meshgrid(AXIS, AXIS, indexing="ij"), axis=-1)


@dataclass
class Case:
    name: str
    process: RotatedPair
    variance: float  # of a dent
    evolving_order: int
    printed_correlation: float
    section: str
    final_figure: str
    evolving_figures: str

    @cached_property
    def streams(self) -> list[Floats]:
        return [self.process.sample(SAMPLES, seed) for seed in SEEDS]

    @cached_property
    def categories(self) -> list[Floats]:
        """The exact peaks, once for each stream."""
        return [peaks(self.process.density(PLANE))] * len(SEEDS)

    def pds_density(self, samples: Floats) -> Floats:
        """On a grid a dent is a product of two 1-D dents, which is far quicker than `PDS.landscape`."""
        first, second = (dents(channel, AXIS, self.variance**0.5) for channel in samples.T)
        return first.T @ second / len(samples)

    def snapshots(self, samples: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The densities of the PDS and of a series that learns as the stream runs, at each snapshot."""
        series = BivariateGramCharlier(self.evolving_order)
        for count in SNAPSHOTS:
            series.learn(samples[series.count : count])
            yield self.pds_density(samples[:count]), series.density(PLANE)


def peaks(density: Floats) -> Floats:
    return minima(-density, PLANE)


def series_density(samples: Floats, order: int) -> Floats:
    series = BivariateGramCharlier(order)
    series.learn(samples)
    return series.density(PLANE)


def run(out: Path) -> Iterator[Claim]:
    for case in (
        Case("two peaks", TWO_PEAKS, 0.1, 6, 0.779, "6.2.1", "6.8", "6.10-6.11"),
        Case("four peaks", FOUR_PEAKS, 0.2, 10, 0.326, "6.2.2", "6.9", "6.12-6.13"),
    ):
        draw_final(out / f"fig-6.7-{case.final_figure}.png", case)
        draw_evolution(out / f"fig-{case.evolving_figures}.png", case)
        yield from claims(case)


def claims(case: Case) -> Iterator[Claim]:
    correlations = np.array([correlation(*samples.T) for samples in case.streams])
    yield Claim(
        f"Section {case.section}",
        f"The stimulus with {case.name} has ρ = {case.printed_correlation} (taken as its size, within 0.02)",
        f"ρ = {span(correlations, '.3f')}",
        np.abs(np.abs(correlations) - case.printed_correlation) < 0.02,
    )
    wells = [peaks(case.pds_density(samples)) for samples in case.streams]
    yield wells_claim("Fig. 6.7", f"The PDS has a well at each of the {case.name}", wells, case.categories)

    def series_wells(*orders: int) -> list[Floats]:
        return [peaks(series_density(samples, order)) for order in orders for samples in case.streams]

    where = f"Fig. {case.final_figure}"
    yield count_claim(where, f"On {case.name}, order 4 has one well", series_wells(4), 1)
    yield count_claim(
        where,
        "Orders 6, 8 and 10 have as many wells as peaks",
        series_wells(6, 8, 10),
        len(case.categories[0]),
    )
    yield wells_claim(
        where, "Orders 15 and 20 have them in the right places", series_wells(15, 20), case.categories * 2
    )

    least = [min(correlation(*pair) for pair in case.snapshots(samples)) for samples in case.streams]
    yield Claim(
        f"Figs. {case.evolving_figures}",
        f"Order {case.evolving_order} evolves as the PDS does (taken as a correlation above 0.9)",
        f"least correlation from sample {SNAPSHOTS[0]} on: {span(least, '.3f')}",
        np.greater(least, 0.9),
    )


def draw_density(axes: Axes, density: Floats, title: str, height: float, *, mark: bool = True) -> None:
    extent = (AXIS[0], AXIS[-1]) * 2
    axes.imshow(density.T, "RdBu", vmin=-height, vmax=height, origin="lower", extent=extent)
    if mark:
        axes.plot(*peaks(density).T, "+", color="gold")
    axes.set(title=title, xlabel="x₁", ylabel="x₂")


def draw_final(path: Path, case: Case) -> None:
    samples = case.streams[0]
    densities = {
        "exact": case.process.density(PLANE),
        f"PDS, σ² = {case.variance}": case.pds_density(samples),
    }
    densities |= {f"order {order}": series_density(samples, order) for order in ORDERS}
    with panels(path, f"-V after {SAMPLES:,} samples of {case.name} (red: negative; +: wells)", 2, 4) as grid:
        for (title, density), axes in zip(densities.items(), grid.flat, strict=True):
            draw_density(axes, density, title, densities["exact"].max())


def draw_evolution(path: Path, case: Case) -> None:
    samples = case.streams[0]
    with panels(path, f"-V while learning {case.name} (red: negative; +: wells)", 3, len(SNAPSHOTS)) as grid:
        for count, (pds, series), column in zip(SNAPSHOTS, case.snapshots(samples), grid.T, strict=True):
            histogram, _ = np.histogramdd(samples[:count], [AXIS[::5]] * 2, density=True)
            height = 1.2 * pds.max()
            draw_density(column[0], histogram, f"histogram of {count:,} samples", height, mark=False)
            draw_density(column[1], pds, f"PDS, σ² = {case.variance}", height)
            draw_density(column[2], series, f"order {case.evolving_order}", height)
