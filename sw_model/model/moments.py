"""Long-term moments, as words along the first axis so that the loops over moments vectorise."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..formats import (
    FACTOR_BITS,
    LARGEST,
    MOMENT_WORDS,
    TALLIES,
    WEIGHT,
    WEIGHT_FRACTION_BITS,
    WORD_BITS,
    WORD_MASK,
)

Integers = NDArray[np.int64]
TOP = MOMENT_WORDS - 1  #: The word that carries the sign; the others are unsigned.
FACTOR_WORDS = FACTOR_BITS // WORD_BITS


@njit(cache=True)
def _carry(words: Integers) -> None:
    for word in range(len(words) - 1):
        for k in range(words.shape[1]):
            words[word + 1, k] += words[word, k] >> WORD_BITS
            words[word, k] &= WORD_MASK


@njit(cache=True)
def _scaled(moments: Integers, factors: Integers) -> Integers:
    """Each moment times its factor over 2^32, rounded down."""
    product = np.zeros((MOMENT_WORDS + FACTOR_WORDS, len(factors)), np.int64)
    for word in range(MOMENT_WORDS):
        for k in range(len(factors)):
            product[word, k] = moments[word, k] * factors[k]
    _carry(product)
    return product[FACTOR_WORDS:]


@njit(cache=True)
def forget(moments: Integers, forgetting: int, full_bits: int) -> None:
    """Start an epoch."""
    if moments[TOP, WEIGHT] >> full_bits + WEIGHT_FRACTION_BITS - (TOP - 1) * WORD_BITS:
        forgetting = 1 << FACTOR_BITS - 1
    if forgetting:
        factors = np.full(moments.shape[1], forgetting)
        factors[WEIGHT + 1 : TALLIES] = 0
        lost = _scaled(moments, factors)
        for word in range(MOMENT_WORDS):
            for k in range(len(factors)):
                moments[word, k] -= lost[word, k]
        _carry(moments)


@njit(cache=True)
def add(moments: Integers, sums: Integers) -> None:
    for k in range(len(sums)):
        moments[1, k] += sums[k]
    _carry(moments)


@njit(cache=True)
def normalise(moments: Integers, gains: Integers, coefficients: NDArray[np.int16]) -> int:
    """Weigh the moments, round them to words with one shift for all, and return the shift."""
    weighed = _scaled(moments, gains)
    length = 0
    for word in range(TOP, -1, -1):
        size = 0
        for k in range(len(gains)):
            size |= (weighed[word, k] ^ weighed[TOP, k] >> 63) & WORD_MASK
        if size:
            length = word * WORD_BITS
            while size:
                length, size = length + 1, size >> 1
            break
    shift = max(length - WORD_BITS, 0)
    word, bit = divmod(shift, WORD_BITS)
    for k in range(len(gains)):
        halves = np.int32(weighed[word + 1, k] << WORD_BITS | weighed[word, k]) >> bit
        coefficients[k] = min(int(halves) + 1 >> 1, LARGEST)
    return shift
