"""From coefficients to depths, and from depths to heights."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..device import Codes
from ..formats import HEIGHT_FRACTION_BITS, LARGEST, OCTAVE, PRODUCT_DROPPED_BITS, ROW_DROPPED_BITS
from ..tables import logarithm_corrections
from .moments import Integers

CORRECTIONS = np.array(logarithm_corrections())
DOUBLE_FRACTION_BITS, DOUBLE_BIAS = 52, 1023


@njit(cache=True, inline="always")
def _series(coefficients: Codes, terms: Codes) -> int:
    total = np.int32(0)
    for k in range(len(terms)):
        total = np.int32(total + (np.int32(np.int32(coefficients[k]) * terms[k]) >> PRODUCT_DROPPED_BITS))
    return int(total)


@njit(cache=True)
def _row(coefficients: Codes, terms: Codes) -> Codes:
    """A two-dimensional series, summed along its second axis at one point."""
    row = np.empty_like(terms)
    for k in range(len(terms)):
        total = _series(coefficients[k * len(terms) : (k + 1) * len(terms)], terms)
        row[k] = max(-LARGEST - 1, min((total >> ROW_DROPPED_BITS - 1) + 1 >> 1, LARGEST))
    return row


@njit(cache=True)
def depths_at(coefficients: Codes, terms: Codes) -> Integers:
    """The depth at each point, given its terms with shape (points, dims, terms)."""
    depths = np.empty(len(terms), np.int64)
    for point in range(len(terms)):
        line = coefficients if terms.shape[1] == 1 else _row(coefficients, terms[point, 1])
        depths[point] = _series(line, terms[point, 0])
    return depths


@njit(cache=True, inline="always")
def height(depth: int, shift: int) -> int:
    if depth <= 0:
        return 0
    # A double holds the number normalised already: its exponent, then the bits after the leading one.
    rough = np.float64(depth).view(np.int64) >> DOUBLE_FRACTION_BITS - HEIGHT_FRACTION_BITS
    return int(rough + CORRECTIONS[rough % OCTAVE] + (shift - DOUBLE_BIAS) * OCTAVE)


@njit(cache=True)
def sweep(coefficients: Codes, shift: int, grid: Codes, first: int, heights: NDArray[np.int64]) -> None:
    """The height of every cell. `grid` holds the terms of the cells along one axis, from `first` on."""
    planar = len(coefficients) > grid.shape[1]
    for row in range(len(grid) if planar else 1):
        line = _row(coefficients, grid[row]) if planar else coefficients
        for column in range(len(grid)):
            heights[row * len(grid) + first + column] = height(_series(line, grid[column]), shift)
