"""The streams that are timed, and the stopwatch."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
LEVELS, SHARES, NOISE = (-3.0, -1.0, 0.6, 3.5), (0.45, 0.30, 0.24, 0.01), 0.25


def levels(count: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Four noisy levels, one of them rare, and which level each sample came from."""
    rng = np.random.default_rng(2015)
    truth = rng.choice(len(LEVELS), count, p=SHARES)
    return np.take(LEVELS, truth) + rng.normal(0, NOISE, count), truth


def constellation(count: int) -> NDArray[np.float64]:
    """16-QAM."""
    rng = np.random.default_rng(2015)
    return rng.choice([-3.0, -1.0, 1.0, 3.0], (count, 2)) + rng.normal(0, NOISE, (count, 2))


def best_of(runs: int, work: Callable[[], T]) -> tuple[float, T]:
    """The least wall-clock time in seconds, and what `work` returned."""
    times = []
    for _ in range(runs):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


def rate(count: int, seconds: float) -> str:
    return f"{count / seconds / 1e6:.3g}"
