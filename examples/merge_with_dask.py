"""Learn many recordings in parallel, and add up the results. It needs `pip install "dask[bag]"`."""

from typing import Any

import dask.bag
import numpy as np

import memfoam

RECORDINGS = 12
SETTINGS: dict[str, Any] = {"width": 0.15, "range": (-1, 4)}  # merging needs the same window


def read(number: int) -> np.ndarray:
    """Stands in for reading a file. No one recording has enough of the level at 3 to show it."""
    rng = np.random.default_rng(number)
    return rng.choice([0, 1, 3], 1000, p=[0.6, 0.397, 0.003]) + rng.normal(0, 0.12, 1000)


def learn(number: int) -> memfoam.Learner:
    return memfoam.Learner(**SETTINGS).fit(read(number))


if __name__ == "__main__":
    learners = dask.bag.from_sequence(range(RECORDINGS), npartitions=4).map(learn)
    # Learners can be pickled, so processes and clusters work as well as threads.
    total = learners.reduction(memfoam.merge, memfoam.merge).compute(scheduler="threads")
    for category in total.report().categories:
        print(f"category {category.id}: {category.center[0]:5.2f}, {category.share:6.1%}")
