"""What the experiments have in common."""

import numpy as np
from numpy.typing import ArrayLike

from ..sw_model.float_series import GramCharlier, Legendre, Series
from ..sw_model.pds import PDS, Floats
from ..sw_model.stimuli import THREE_CATEGORIES, TWO_CATEGORIES
from ..sw_model.thesis.minima import minima

SEEDS = range(10)  # figures show the first
SAMPLES = 1000  # as in section 3.2
WIDTH = 0.1**0.5
RANGE = (-5.0, 5.0)
X = np.linspace(*RANGE, 501)

STIMULI = {"two categories": TWO_CATEGORIES, "three categories": THREE_CATEGORIES}
CATEGORIES = {name: minima(-process.density(X), X) for name, process in STIMULI.items()}
SERIES = ("Legendre", "Gram-Charlier")


def streams(stimulus: str, length: int = SAMPLES) -> list[Floats]:
    """A stream for each seed."""
    return [STIMULI[stimulus].sample(length, seed) for seed in SEEDS]


def thesis_series(name: str, order: int) -> Series:
    return {"Legendre": Legendre(order + 1, RANGE), "Gram-Charlier": GramCharlier(order + 1)}[name]


def final_landscape(samples: Floats, x: ArrayLike = X, width: float = WIDTH) -> Floats:
    pds = PDS(width)
    pds.learn(samples)
    return pds.landscape(x)
