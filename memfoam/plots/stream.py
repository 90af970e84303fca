"""A bounded, even selection from a labelled stream of any length."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CAPACITY = 1 << 18
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  #: 2^64 over the golden ratio


class Points(NamedTuple):
    sample: NDArray[np.int64]
    x: NDArray[np.float64]  #: (n, dims)
    label: NDArray[np.integer]

    def where(self, chosen: NDArray[Any] | slice) -> "Points":
        return Points(self.sample[chosen], self.x[chosen], self.label[chosen])

    def usable(self) -> "Points":
        return self.where(np.flatnonzero(np.isfinite(self.x).all(axis=1)))

    def shifted(self, first: int) -> "Points":
        return self._replace(sample=self.sample + first)

    def at_most(self, count: int) -> "Points":
        ranks = _ranks(self.sample)
        return self if len(ranks) <= count else self.where(ranks < np.partition(ranks, count)[count])


class Stream:
    """Keeps a half, then a quarter, and so on, by sample number alone; and the latest samples in full."""

    def __init__(self, dims: int) -> None:
        self.length = 0
        self._room = Points(
            np.empty(CAPACITY, np.int64), np.empty((CAPACITY, dims)), np.empty(CAPACITY, np.int8)
        )
        self._kept = 0
        self._latest = np.full((CAPACITY, dims), np.nan)
        self._highest_rank = np.iinfo(np.uint64).max

    @property
    def points(self) -> Points:
        return self._room.where(slice(self._kept)).usable()

    @property
    def latest(self) -> Points:
        """Without their labels."""
        numbers = np.arange(max(0, self.length - CAPACITY), self.length)
        return Points(numbers, self._latest[numbers % CAPACITY], np.full(len(numbers), -1, np.int8)).usable()

    def add(self, samples: NDArray[Any], labels: NDArray[np.integer]) -> None:
        numbers = np.arange(self.length, self.length + len(samples))
        self.length += len(samples)
        self._latest[numbers[-CAPACITY:] & CAPACITY - 1] = samples[-CAPACITY:]
        chosen = np.flatnonzero(_ranks(numbers) <= self._highest_rank)
        while self._kept + len(chosen) > CAPACITY:
            self._highest_rank //= 2
            chosen = chosen[_ranks(numbers[chosen]) <= self._highest_rank]
            kept, self._kept = self._room.where(slice(self._kept)), 0
            self._append(kept.where(_ranks(kept.sample) <= self._highest_rank))
        self._append(Points(numbers, samples, labels).where(chosen))

    def _append(self, points: Points) -> None:
        start, self._kept = self._kept, self._kept + len(points.sample)
        room = self._room.where(slice(start, self._kept))
        room.sample[:], room.x[:], room.label[:] = points


def _ranks(numbers: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Spread evenly, but with no period: a stride would miss states that are prepared in turn."""
    return numbers.view(np.uint64) * GOLDEN
