"""Fig. 2.3: a Hebbian network learns six patterns under a strong input, and one under a weak input."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..sw_model.pds import Floats
from ..sw_model.thesis.hebbian import HebbianNetwork
from .claims import Claim, span
from .conditions import SEEDS
from .drawing import draw_weights, panels

PATTERNS = 6
HOLD = 10.0  # the thesis gives none; this is long beside a neuron's time and short beside a weight's
ROUNDS = 60
WRONG_BITS = 8


class Run(NamedTuple):
    first_neuron: Floats  # its weights after each pattern
    at_mean_product: float  # the share of weights nearer their mean product than any other of the 7 levels
    at_whole_number: float  # the share within 0.1 of -1, 0 or 1
    recalled: int
    memories: int  # the distinct states that the probes reach, up to sign
    best_match: int  # the most bits that any of them shares with a pattern


def train(input_gain: float, seed: int) -> Run:
    network, rng = HebbianNetwork(input_gain=input_gain), np.random.default_rng(seed)
    patterns = rng.choice([-1.0, 1.0], (PATTERNS, network.neurons))
    history = []
    for pattern in np.tile(patterns, (ROUNDS, 1)):
        network.learn(pattern, HOLD)
        history.append(network.weights[0, 1:].copy())

    pairs = np.triu_indices(network.neurons, 1)
    weights, mean_products = network.weights[pairs], (patterns.T @ patterns / PATTERNS)[pairs]
    probes = patterns * np.where(np.arange(network.neurons) < WRONG_BITS, -1, 1)
    answers = np.sign(network.relax(probes, 2 * HOLD))
    return Run(
        np.array(history),
        at_mean_product=float(np.mean(np.abs(weights - mean_products) < 1 / PATTERNS)),
        at_whole_number=float(np.mean(np.abs(weights - weights.round()) < 0.1)),
        recalled=np.all(answers == patterns, axis=1).sum(),
        memories=len(np.unique(answers * answers[:, :1], axis=0)),
        best_match=(network.neurons + np.abs(answers @ patterns.T).max()) // 2,
    )


def run(out: Path) -> Iterator[Claim]:
    strong, weak = ([train(gain, seed) for seed in SEEDS] for gain in (30, 3))
    with panels(out / "fig-2.3.png", "Hebbian learning of six patterns", 1, 2) as (left, right):
        draw_weights(left, strong[0].first_neuron, ROUNDS * PATTERNS * HOLD, "α = 30")
        draw_weights(right, weak[0].first_neuron, ROUNDS * PATTERNS * HOLD, "α = 3")

    _, at_mean_product, _, recalled, _, _ = zip(*strong, strict=True)
    yield Claim(
        "Fig. 2.3a",
        "α = 30: the weights take the 7 levels of the mean outer product, and all 6 patterns are stored",
        f"{span(at_mean_product, '.0%')} of weights at their level; "
        f"{span(recalled)} patterns recalled from {WRONG_BITS} wrong bits",
        (np.array(at_mean_product) > 0.99) & (np.array(recalled) == PATTERNS),
    )
    _, _, at_whole_number, _, memories, best_match = zip(*weak, strict=True)
    yield Claim(
        "Fig. 2.3b",
        "α = 3: the weights go to -1, 0 or 1, and one memory is left",
        f"{span(at_whole_number, '.0%')} of weights within 0.1 of those; memories: {span(memories)}",
        (np.array(at_whole_number) > 0.99) & (np.array(memories) == 1),
    )
    yield Claim(
        "Fig. 2.3b",
        "That memory is one of the patterns",
        f"it shares {span(best_match)} of {HebbianNetwork.neurons} bits with the nearest",
        np.equal(best_match, HebbianNetwork.neurons),
    )
