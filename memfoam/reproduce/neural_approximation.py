"""Figs. 4.4-4.12: a Hebbian network tries to do what the PDS does."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..sw_model.pds import Floats, evolve
from ..sw_model.stimuli import INTERVAL
from ..sw_model.thesis.codings import Coding, GaussianCoding, LinearCoding
from ..sw_model.thesis.hebbian import HebbianNetwork
from ..sw_model.thesis.minima import minima
from .claims import Claim, count_claim, counts, span, wells_claim, worst_error
from .conditions import CATEGORIES, SAMPLES, STIMULI, WIDTH, X, streams
from .drawing import draw_history, draw_weights, panels

RING = (HebbianNetwork.neurons, (-4.0, 4.0))
CODINGS = {"Gaussian": GaussianCoding(*RING), "linear": LinearCoding(*RING)}
POSITIONS = CODINGS["linear"].positions
STREAMS = 5  # fewer than elsewhere, since these runs are the slowest
PASSES = 3
STRIDE = 10  # samples between snapshots
ONE_PASS = SAMPLES // STRIDE


class Run(NamedTuple):
    """A row for each snapshot."""

    sections: Floats  # measured down from their highest point
    first_neuron: Floats

    def wells(self, snapshot: int) -> Floats:
        return minima(self.sections[snapshot], POSITIONS, ring=True)


def train(coding: Coding, samples: Floats) -> Run:
    network, sections, weights = HebbianNetwork(), [], []
    for stretch in np.tile(samples, PASSES).reshape(-1, STRIDE):
        network.learn(coding.encode(stretch), hold=INTERVAL)
        section = coding.energy_section(network)
        sections.append(section - section.max())
        weights.append(network.weights[0, 1:].copy())
    return Run(np.array(sections), np.array(weights))


def run(out: Path) -> Iterator[Claim]:
    two, three = STIMULI
    yield from two_categories(out, two)
    yield repeated_pds(out, three)

    runs = train_all(three)
    draw(out / "fig-4.11-4.12.png", three, runs, PASSES)
    wells = [counts(map(run.wells, range(PASSES * ONE_PASS))) for group in runs.values() for run in group]
    yield Claim(
        "Figs. 4.11-4.12",
        "On three categories the network has only two wells, at every moment and with either coding",
        f"wells: {span(wells)}; two in {np.equal(wells, 2).mean():.1%} of {np.size(wells):,} snapshots",
        np.all(np.equal(wells, 2), axis=1),
    )


def two_categories(out: Path, stimulus: str) -> Iterator[Claim]:
    runs = train_all(stimulus)
    draw(out / "fig-4.4-4.5.png", stimulus, runs, 1)
    draw(out / "fig-4.8-4.9.png", stimulus, runs, PASSES)
    both = [run for group in runs.values() for run in group]

    wells = [run.wells(ONE_PASS - 1) for run in both]
    yield count_claim("Figs. 4.4-4.5", "On two categories either coding gives two wells", wells, 2)
    yield wells_claim(
        "Figs. 4.4-4.5", "They lie at the categories", wells, [CATEGORIES[stimulus]] * len(both)
    )

    weights = np.array([run.first_neuron.reshape(PASSES, ONE_PASS, -1) for run in both])
    largest = np.abs(weights[:, 0, -1]).max(axis=1)
    yield Claim(
        "Figs. 4.4-4.5",
        "The weights are still small after one pass (taken as below 0.5)",
        f"largest {span(largest, '.2f')}, with each sample held for {INTERVAL:g} time units",
        largest < 0.5,
    )
    swing = np.ptp(weights[:, -1], axis=1).max(axis=1)
    drift = np.abs(weights[:, -1] - weights[:, -2]).max(axis=(1, 2))
    yield Claim(
        "Figs. 4.8-4.9",
        "On a repeated stream the weights keep swinging, with the stream's period",
        f"swing {span(swing, '.2f')} within a pass; at most {drift.max():.0e} from one pass to the next",
        drift < swing / 10,
    )


def repeated_pds(out: Path, stimulus: str) -> Claim:
    swings = []
    for index, samples in enumerate(streams(stimulus)):
        history = evolve(np.tile(samples, PASSES), X, WIDTH)
        swings.append(worst_error(history[SAMPLES:], history[SAMPLES - 1]).max())
        if index == 0:
            with panels(out / "fig-4.10.png", f"The PDS on {PASSES} passes of {stimulus}", 1, 2) as (
                left,
                right,
            ):
                draw_history(left, history, X, "depth")
                right.plot(X, history[-1], color="black")
                right.set(title="final landscape", xlabel="x", ylabel="V")
    return Claim(
        "Fig. 4.10",
        "Repeating the stream changes the PDS only slightly (taken as below 20%)",
        f"at most {span(swings, '.0%')} after the first pass",
        np.less(swings, 0.2),
    )


def train_all(stimulus: str) -> dict[str, list[Run]]:
    return {name: [train(coding, s) for s in streams(stimulus)[:STREAMS]] for name, coding in CODINGS.items()}


def draw(path: Path, stimulus: str, runs: dict[str, list[Run]], passes: int) -> None:
    title = f"The Hebbian network on {passes} × {SAMPLES:,} samples of {stimulus}"
    with panels(path, title, len(runs), 3) as grid:
        for (name, group), (evolution, final, connections) in zip(runs.items(), grid, strict=True):
            sections, weights = (record[: passes * ONE_PASS] for record in group[0])
            draw_history(evolution, sections.repeat(STRIDE, axis=0), POSITIONS, f"depth, {name} coding")
            final.plot(POSITIONS, sections[-1], color="black")
            for category in CATEGORIES[stimulus]:
                final.axvline(category, color="tab:red", linestyle="--", linewidth=1)
            final.set(title="final section; dashed: categories", xlabel="x", ylabel="E - max E")
            draw_weights(connections, weights, passes * SAMPLES * INTERVAL, "weights")
