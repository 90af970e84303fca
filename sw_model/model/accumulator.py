"""The tallies and the plain sums of terms over one epoch. The sums are exact, so their order is free."""

from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..device import Codes
from ..formats import OUTSIDE, SAMPLES, SKIPPED, TALLIES, UNUSABLE, WEIGHT, WEIGHT_FRACTION_BITS, WORD_BITS
from ..series import Basis
from ..terms import learning_terms
from .conditioner import POINT
from .moments import Integers

Points = NDArray[np.uint16]  #: Rows of the table of terms.
NOWHERE = 0  #: A row beyond every series' reach, so all zeros. Rejected samples are sent there.
ALIGNMENT = 128
BLOCK = 320  #: Samples at a time. A power of two would crowd their terms into a few sets of the cache.


@cache
def aligned_terms(basis: Basis) -> Codes:
    """The table of learning terms, placed so that each row spans as few cache lines as it can."""
    table = learning_terms(basis).table
    room = np.empty(table.size + ALIGNMENT, table.dtype)
    start = -room.ctypes.data % ALIGNMENT // table.itemsize
    room[start : start + table.size] = table.ravel()
    return room[start : start + table.size].reshape(table.shape)


@njit(cache=True)
def accumulate(samples: Codes, axes: NDArray[np.int32], terms: Codes, freeze: bool, sums: Integers) -> None:
    """Fill `sums` from no more than one epoch of samples."""
    xs, skipped = _points(samples, 0, axes[0]), 0
    ys = _points(samples, 1, axes[1]) if samples.shape[1] == 2 else xs
    accepted = 0
    for sample in range(len(samples)):
        accepted += (xs[sample] != NOWHERE) & (ys[sample] != NOWHERE)
    if accepted < len(samples):
        for sample in range(len(samples)):
            skipped += samples[sample, 0] == UNUSABLE or samples[sample, -1] == UNUSABLE
    sums[:] = 0
    sums[SAMPLES], sums[OUTSIDE], sums[SKIPPED] = len(samples), len(samples) - accepted - skipped, skipped
    if freeze:
        return
    sums[WEIGHT] = accepted << WEIGHT_FRACTION_BITS
    if samples.shape[1] == 2:
        _add_products(terms, xs, ys, sums[TALLIES:])
    else:
        _add_terms(terms, xs, sums[TALLIES:])


@njit(cache=True)
def _points(samples: Codes, axis: int, conditioned: NDArray[np.int32]) -> Points:
    points = np.empty(len(samples), np.uint16)
    for sample in range(len(samples)):
        points[sample] = max(conditioned[np.uint16(samples[sample, axis] - UNUSABLE), POINT], NOWHERE)
    return points


@njit(cache=True)
def _add_terms(terms: Codes, points: Points, sums: Integers) -> None:
    # An epoch of 16-bit terms fits 32 bits, which doubles the width of the vectors.
    short = np.zeros(len(sums), np.int32)
    grouped = len(points) - len(points) % 8 if terms.itemsize == 2 else 0
    for i in range(0, grouped, 8):  # eight rows are fetched side by side, as the table overflows the cache
        a, b, c, d = terms[points[i]], terms[points[i + 1]], terms[points[i + 2]], terms[points[i + 3]]
        e, f, g, h = terms[points[i + 4]], terms[points[i + 5]], terms[points[i + 6]], terms[points[i + 7]]
        for k in range(len(short)):
            short[k] += a[k] + b[k] + c[k] + d[k] + e[k] + f[k] + g[k] + h[k]
    for point in points[grouped:]:
        for k in range(len(sums)):
            sums[k] += terms[point, k]
    for k in range(len(sums)):
        sums[k] += short[k]


@njit(cache=True)
def _add_products(terms: Codes, xs: Points, ys: Points, sums: Integers) -> None:
    """Samples run along the innermost loop, which is then long enough to vectorise well."""
    count = terms.shape[1]
    across, along = np.empty((count, BLOCK), np.int32), np.empty((count, BLOCK), np.int32)
    for start in range(0, len(xs), BLOCK):
        length = min(BLOCK, len(xs) - start)
        _transpose(terms, xs[start : start + length], across)
        _transpose(terms, ys[start : start + length], along)
        _multiply(across, along, length, sums)


@njit(cache=True)
def _transpose(terms: Codes, points: Points, columns: NDArray[np.int32]) -> None:
    for k in range(len(columns)):
        for sample in range(len(points)):
            columns[k, sample] = terms[points[sample], k]


@njit(cache=True)
def _multiply(across: NDArray[np.int32], along: NDArray[np.int32], length: int, sums: Integers) -> None:
    half, dropped = np.int32(1 << WORD_BITS - 2), np.int32(WORD_BITS - 1)
    for j in range(len(across)):
        for k in range(len(along)):
            total = np.int32(0)
            for sample in range(length):
                # Numba's operators widen to 64 bits, but its ufuncs keep to 32.
                product = np.multiply(across[j, sample], along[k, sample])
                total = np.add(total, np.right_shift(np.add(product, half), dropped))
            sums[j * len(along) + k] += total
