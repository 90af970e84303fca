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
        start, self.seen = self.seen, self.seen + len(samples)
        first = start // self._length
        ranks = _ranks(first, (self.seen - 1) // self._length + 1)
        fresh = ranks[start % self._length != 0 :]
        while self._held + np.count_nonzero(fresh < self._limit) > self._most:
            self._tighten()
        self._held += int(np.count_nonzero(fresh < self._limit))
        runs = first + np.flatnonzero(ranks < self._limit)
        if len(runs) and len(samples):
            index = (runs[:, None] * self._length + np.arange(self._length)).ravel()
            index = index[np.searchsorted(index, start) : np.searchsorted(index, self.seen)]
            self._pieces.append((index, samples.take(index - start, axis=0).astype(float)))

    def runs(self) -> Floats:
        """Of shape (runs, length, dims). NaN stands for unusable samples, and fills up the last run."""
        values = np.concatenate([values for _, values in self._pieces])
        if not np.isfinite(values).all():
            values[~np.isfinite(values).all(axis=1)] = np.nan
        length = min(self._length, len(values))
        padded = np.pad(values, [(0, -len(values) % length), (0, 0)], constant_values=np.nan)
        return padded.reshape(-1, length, values.shape[1])

    def _tighten(self) -> None:
        self._limit = self._limit * 3 // 4
        if self._pieces:
            index, values = (np.concatenate(part) for part in zip(*self._pieces, strict=True))
            kept = (index // self._length).astype(np.uint32) * GOLDEN < self._limit
            self._pieces = [(index[kept], values[kept])]
            self._held = int(np.count_nonzero(index[kept] % self._length == 0))


def _ranks(first: int, stop: int) -> NDArray[np.uint32]:
    return (np.arange(stop - first, dtype=np.uint32) + np.uint32(first % RANKS)) * GOLDEN
