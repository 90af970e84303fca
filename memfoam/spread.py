"""How the samples lie along one axis: their bulk, and the grid of an ADC."""

import numpy as np

from .options import Interval
from .samples import Floats

TAIL = 0.0005  #: The share at each end that the bulk leaves out.
LONE = 3  #: So few samples cannot make a well, so they do not get to stretch the window.
FENCE = 0.25  #: How far out they may lie and still be in the bulk, as a share of the others' span.
KNEE_QUANTILE = 0.1
CODES_IN_A_ROW = 5
UNEVENNESS = 1.55  #: Rounding for print leaves steps as unequal as 2, 2, 3.


def bulk(ordered: Floats, tail: float = TAIL) -> Interval:
    """The ends of sorted values, less a `tail` at each and less any lone wild ones."""
    count = len(ordered)
    trimmed = int(tail * count)
    lone = max(trimmed, min(LONE, count // 8))
    low, high = ordered[lone], ordered[-1 - lone]
    fence = FENCE * (high - low)
    first = max(trimmed, int(np.searchsorted(ordered, low - fence)))
    stop = min(count - trimmed, int(np.searchsorted(ordered, high + fence, "right")))
    return float(ordered[first]), float(ordered[stop - 1])


def knee(values: Floats) -> float | None:
    """Where the asinh scale should turn logarithmic: among the smallest values that are not zero."""
    sizes = abs(values[values != 0])
    return float(np.quantile(sizes, KNEE_QUANTILE, method="lower")) if len(sizes) else None


def code_step(ordered: Floats) -> float:
    """The distance between neighbouring codes if sorted values are noise on an ADC's grid, or else 0."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    if len(starts) < 3 or 2 * len(starts) > len(ordered):
        return 0.0
    values, counts = ordered[starts], np.diff(starts, append=len(ordered))
    gaps = np.diff(values)
    uneven = (gaps[1:] > UNEVENNESS * gaps[:-1]) | (gaps[:-1] > UNEVENNESS * gaps[1:])
    edges = np.concatenate([[0], np.flatnonzero(uneven) + 1, [len(gaps)]])
    totals = np.concatenate([[0], np.cumsum(counts)])
    masses, lengths = totals[edges[1:] + 1] - totals[edges[:-1]], np.diff(edges) + 1
    low, high = bulk(ordered)
    # Stray values in a sparse tail can be evenly spaced by chance, but they do not repeat.
    rows = np.flatnonzero((lengths >= 3) & (masses >= 2 * lengths) & (masses >= len(ordered) / 50))
    for row in rows[np.argsort(-masses[rows], kind="stable")]:
        first, last = edges[row], edges[row + 1]
        step = float(gaps[first:last].mean())
        # A shorter row is noise if it is peaked like noise, and is one level of a larger signal.
        peaked = 2 * max(counts[first], counts[last]) < counts[first:last].max()
        if lengths[row] >= CODES_IN_A_ROW or (peaked and high - low >= 2 * lengths[row] * step):
            return step
    return 0.0
