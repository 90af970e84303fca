"""Seeded streams whose categories are known."""

import numpy as np
from scipy.signal import lfilter

from memfoam import Learner


def count(samples, **settings):
    return len(Learner(**settings).fit(samples).report().categories)


def wandering(rng, n, correlation=0.99):
    """Stationary noise of unit deviation."""
    kicks = rng.normal(size=n) * np.sqrt(1 - correlation**2)
    kicks[0] = rng.normal()
    return lfilter([1], [1, -correlation], kicks)


def clusters(rng, n, centres, shares=None, deviation=1.0):
    """Samples, and the cluster of each."""
    centres = np.asarray(centres, float)
    truth = rng.choice(len(centres), n, p=shares)
    return centres[truth] + deviation * rng.normal(size=centres[truth].shape), truth


def drifting_levels(rng, n, spacings):
    """Four levels a unit apart, with noise of an eighth, that move by `spacings` in all."""
    samples, truth = clusters(rng, n, range(4), deviation=1 / 8)
    return samples + np.linspace(0, spacings, n), truth


def turning_qam(rng, n, deviation=0.2):
    """A 16-QAM constellation that turns through a right angle."""
    points = [(i, q) for i in (-3, -1, 1, 3) for q in (-3, -1, 1, 3)]
    samples, truth = clusters(rng, n, points, deviation=deviation)
    return (samples @ [1, 1j]) * np.exp(1j * np.linspace(0, np.pi / 2, n)), truth


def agreement(labels, truth):
    """The share of right labels, if each true cluster has one id of its own throughout."""
    ids = np.array([np.bincount(labels[truth == k] + 1).argmax() - 1 for k in range(truth.max() + 1)])
    return np.mean(labels == ids[truth]) if len(set(ids) - {-1}) == len(ids) else 0.0


def piped(learner, samples, size=None):
    """Labels, densities and events from `follow`."""
    size = size or len(samples)
    chunks = (samples[start : start + size] for start in range(0, len(samples), size))
    labels, densities, events = zip(*(result for _, result in learner.follow(chunks)), strict=True)
    return np.concatenate(labels), np.concatenate(densities), [event for some in events for event in some]


def ring(rng, n, thickness=0.02):
    return np.exp(2j * np.pi * rng.random(n)) * rng.normal(1, thickness, n)


ONE_PEAK = {
    "normal": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: rng.random(n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "student-t": lambda rng, n: rng.standard_t(rng.choice([2, 3, 5]), n),
    "adc": lambda rng, n: np.round(rng.normal(rng.random(), rng.choice([1, 1.5, 3, 8]), n)),
    "wandering": wandering,
}
ONE_PEAK_IN_THE_PLANE = {
    "correlated": lambda rng, n: rng.multivariate_normal([0, 0], [[1, 0.95], [0.95, 1]], n),
    "square": lambda rng, n: rng.random((n, 2)),
    "ring": ring,
}
