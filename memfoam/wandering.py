"""Noise that wanders slowly carries less evidence than its length suggests."""

import numpy as np

from .samples import Floats
from .sw_model.formats import MAX_CATEGORIES
from .window import Labels

JUMP = 5.0  #: A step between two levels is this much larger, in mean square, than a step within one.
LEAST_PAIRS = 16
LONGEST = 400.0


def correlation_time(samples: Floats, labels: Labels) -> float:
    """How many samples are worth one independent sample, by the lag-1 correlation within each level.

    Rows are consecutive unless one has the label -1. A signal that dwells on its levels is highly correlated
    as a whole, but that says nothing about its noise.
    """
    paired = (labels[:-1] >= 0) & (labels[1:] >= 0)
    before, after, steps = labels[:-1][paired], labels[1:][paired], np.diff(samples, axis=0)[paired]
    is_sorted = ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any(where=steps.any(axis=0))
    if np.count_nonzero(before == after) < LEAST_PAIRS or is_sorted:
        return 1.0
    levels = _levels(before, after, np.square(steps).sum(axis=1))
    stays, level = levels[before] == levels[after], levels[labels[labels >= 0]]
    variance = 0.0
    for column in samples[labels >= 0].T:
        means = np.bincount(level, column) / np.bincount(level).clip(min=1)
        variance += float(np.square(column - means[level]).mean())
    step_variance = float(np.square(steps[stays]).sum(axis=1).mean())
    if variance < 1e-12 or not step_variance:
        return 1.0
    return float(np.clip(4 * variance / step_variance - 1, 1, LONGEST))  # (1 + ρ)/(1 - ρ)


def _levels(before: Labels, after: Labels, squares: Floats) -> Labels:
    """For each label, its level: categories that the signal crosses without a jump are one level."""
    pair = np.minimum(before, after).astype(int) * MAX_CATEGORIES + np.maximum(before, after)
    counts, totals = np.bincount(pair), np.bincount(pair, squares)
    usual = squares[before == after].mean()
    levels = np.arange(MAX_CATEGORIES, dtype=np.int16)
    for crossed in np.flatnonzero(totals < JUMP * usual * counts):
        one, other = levels[list(divmod(crossed, MAX_CATEGORIES))]
        levels[levels == other] = one
    return levels
