"""Figs. 3.3-3.7: the PDS forms a well for each category."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..sw_model.pds import evolve
from ..sw_model.thesis.minima import minima
from .claims import Claim, counts, matches, span, wells_claim, worst_error
from .conditions import CATEGORIES, SAMPLES, SEEDS, STIMULI, X, final_landscape, streams
from .drawing import draw_history, panels

VARIANCES = (0.05, 0.1, 0.2, 0.5)
LONG = 20_000


def run(out: Path) -> Iterator[Claim]:
    two, three = STIMULI
    draw(out / "fig-3.3.png", two, SAMPLES, 0.1)
    draw(out / "fig-3.4-3.5.png", three, SAMPLES, 0.1)
    draw(out / "fig-3.6.png", three, SAMPLES, *VARIANCES)
    draw(out / "fig-3.7.png", three, LONG, 0.05)

    normalisers = [round(process.normaliser, 3) for process in STIMULI.values()]
    yield Claim(
        "Section 3.2",
        "The densities' normalisers are 17.562 and 5.344",
        " and ".join(map(str, normalisers)),
        normalisers == [17.562, 5.344],
    )
    for where, stimulus in (("Fig. 3.3", two), ("Fig. 3.5", three)):
        wells = [minima(final_landscape(samples), X) for samples in streams(stimulus)]
        statement = f"1,000 samples of {stimulus}, σ² = 0.1: a well for each"
        yield wells_claim(where, statement, wells, [CATEGORIES[stimulus]] * len(SEEDS))

    short = {v: np.array([final_landscape(s, width=v**0.5) for s in streams(three)]) for v in VARIANCES}
    wells_by_variance = [[minima(landscape, X) for landscape in short[v]] for v in VARIANCES]
    yield Claim(
        "Fig. 3.6",
        "The three wells appear at every σ² from 0.05 to 0.5",
        "wells: "
        + "; ".join(f"{span(counts(w))} at {v}" for v, w in zip(VARIANCES, wells_by_variance, strict=True)),
        np.all([[matches(found, CATEGORIES[three]) for found in w] for w in wells_by_variance], axis=0),
    )

    long = np.array([final_landscape(samples, width=0.05**0.5) for samples in streams(three, LONG)])
    before, after = (
        worst_error(-landscapes, STIMULI[three].density(X)) for landscapes in (short[0.05], long)
    )
    yield Claim(
        "Fig. 3.7",
        "20,000 samples bring the landscape closer to the density (σ² = 0.05)",
        f"error {span(before, '.0%')} after 1,000 and {span(after, '.0%')} after 20,000",
        after < before,
    )
    wells = [minima(landscape, X) for landscape in long]
    yield wells_claim("Fig. 3.7", "It then has the three wells", wells, [CATEGORIES[three]] * len(SEEDS))


def draw(path: Path, stimulus: str, length: int, *variances: float) -> None:
    process, x = STIMULI[stimulus], X[::2]
    samples = process.sample(length, SEEDS[0])
    title = f"The PDS on {length:,} samples of {stimulus}"
    with panels(path, title, len(variances), 3, squeeze=False) as grid:
        for variance, (stream, evolution, final) in zip(variances, grid, strict=True):
            stream.plot(samples, ".", markersize=2000 / (1000 + length))
            stream.set(title="stimulus", xlabel="samples", ylabel="η", ylim=(x[0], x[-1]))
            history = evolve(samples, x, variance**0.5)
            draw_history(evolution, history, x, f"depth, σ² = {variance}")
            heights, edges = np.histogram(samples, 40, density=True)
            final.stairs(-heights, edges, fill=True, color="0.85", label="histogram")
            final.plot(x, -process.density(x), "--", color="tab:red", label="exact")
            final.plot(x, history[-1], color="black", label="PDS")
            final.set(title="final landscape", xlabel="x", ylabel="V", ylim=(-1.35 * heights.max(), 0))
            final.legend(fontsize="x-small", loc="lower center", ncols=3)
