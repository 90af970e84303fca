"""A bounded part of a recording that stands for the whole."""

import numpy as np
from numpy.typing import NDArray

from .samples import Floats, Samples

GOLDEN = np.uint32(0x9E3779B9)  #: Its multiples spread evenly, and fall into step with no period.
RANKS = 1 << 32


class Excerpt:
    """Up to `most` runs of `length` consecutive samples, spread evenly over all that is added.

    Each run has a fixed rank, and those of the lowest ranks are kept, so the chunking changes nothing.
    """

    def __init__(self, length: int, most: int) -> None:
        self.seen = 0
        self._length, self._most = length, most
        self._limit = RANKS
        self._pieces: list[tuple[NDArray[np.int64], Floats]] = []
        self._held = 0

    def add(self, samples: Samples) -> None:
        if not len(samples):
            return
        start, self.seen = self.seen, self.seen + len(samples)
        first = start // self._length
        ranks = _ranks(first, (self.seen - 1) // self._length + 1)
        fresh = ranks[1:] if start % self._length else ranks
        while self._held + np.count_nonzero(fresh < self._limit) > self._most:
            self._tighten()
        self._held += int(np.count_nonzero(fresh < self._limit))
        runs = first + np.flatnonzero(ranks < self._limit)
        if len(runs):
            index = (runs[:, None] * self._length + np.arange(self._length)).ravel()
            index = index[np.searchsorted(index, start) : np.searchsorted(index, self.seen)]
            self._pieces.append((index, samples.take(index - start, axis=0).astype(float)))

    @property
    def kept(self) -> int:
        return sum(len(index) for index, _ in self._pieces)

    def runs(self) -> list[Floats]:
        """The runs that are whole."""
        _, values = self._joined()
        return list(
            values[: len(values) - len(values) % self._length].reshape(-1, self._length, values.shape[1])
        )

    def rows(self) -> Floats:
        """All that is kept, with a row of NaN wherever samples are left out."""
        index, values = self._joined()
        return np.insert(values, np.flatnonzero(np.diff(index) > 1) + 1, np.nan, axis=0)

    def _joined(self) -> tuple[NDArray[np.int64], Floats]:
        index, values = (np.concatenate(part) for part in zip(*self._pieces, strict=True))
        return index, values

    def _tighten(self) -> None:
        self._limit = self._limit * 3 // 4
        if self._pieces:
            index, values = self._joined()
            kept = (index // self._length).astype(np.uint32) * GOLDEN < self._limit
            self._pieces = [(index[kept], values[kept])]
            self._held = int(np.count_nonzero(index[kept] % self._length == 0))


def _ranks(first: int, stop: int) -> NDArray[np.uint32]:
    return (np.arange(stop - first, dtype=np.uint32) + np.uint32(first % RANKS)) * GOLDEN
