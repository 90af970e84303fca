"""The three 1-D series in floating point, as densities (-V).

All have one form. The moments are the means of a sample's `addends`, and the density is their sum against a
`basis`. Normalised recurrences, rather than powers and factorials, keep them accurate past order 100.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def hermite_terms(u: ArrayLike, terms: int, envelope: ArrayLike = 1.0) -> Floats:
    """`envelope · He_k(u)/sqrt(k!)` for k below `terms`, along a new last axis."""
    u = np.asarray(u, dtype=float)
    values = np.empty((terms, *u.shape))
    previous, current = np.zeros_like(u), np.ones_like(u) * np.asarray(envelope, dtype=float)
    for k in range(terms):
        values[k] = current
        previous, current = current, (u * current - np.sqrt(k) * previous) / np.sqrt(k + 1)
    return np.moveaxis(values, 0, -1)


@dataclass(frozen=True)
class Series(ABC):
    """A series that keeps orders 0 to `terms` - 1."""

    terms: int

    @abstractmethod
    def addends(self, samples: ArrayLike) -> Floats:
        """What each sample adds to each moment, along a new last axis."""

    @abstractmethod
    def basis(self, x: ArrayLike) -> Floats:
        """What a unit of each moment adds to the density at `x`, along a new last axis."""

    def moments(self, samples: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        shares = None if weights is None else np.asarray(weights, dtype=float)
        return np.average(self.addends(samples), axis=0, weights=shares)

    def density(self, samples: ArrayLike, x: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        return self.basis(x) @ self.moments(samples, weights)


@dataclass(frozen=True)
class Mehler(Series):
    """Mehler's expansion of the dent itself, with 0 < `damping` < 1. It tends to the PDS as terms grow."""

    width: float
    centre: float
    damping: float

    def addends(self, samples: ArrayLike) -> Floats:
        r = self.damping
        u = (np.asarray(samples, dtype=float) - self.centre) / self.width * np.sqrt((1 - r**2) / r)
        return hermite_terms(u, self.terms, np.exp(-r * u**2 / (2 * (1 + r))))

    def basis(self, x: ArrayLike) -> Floats:
        r = self.damping
        return self.addends(x) * r ** np.arange(self.terms) * np.sqrt((1 - r**2) / (2 * np.pi)) / self.width


@dataclass(frozen=True)
class GramCharlier(Series):
    """Eq. 5.19, about a Gaussian whose standard deviation is `width`."""

    width: float = 1.0
    centre: float = 0.0

    def addends(self, samples: ArrayLike) -> Floats:
        return hermite_terms(self._standardise(samples), self.terms)

    def basis(self, x: ArrayLike) -> Floats:
        u = self._standardise(x)
        return hermite_terms(u, self.terms, np.exp(-(u**2) / 2) / (np.sqrt(2 * np.pi) * self.width))

    def _standardise(self, x: ArrayLike) -> Floats:
        return (np.asarray(x, dtype=float) - self.centre) / self.width


@dataclass(frozen=True)
class Legendre(Series):
    """Eq. 5.10. Outside `interval` the density is zero, and samples there are not learnt."""

    interval: tuple[float, float]

    def addends(self, samples: ArrayLike) -> Floats:
        low, high = self.interval
        x = np.asarray(samples, dtype=float)
        u = (2 * x - (low + high)) / (high - low)
        inside = (low <= x) & (x <= high)
        return legvander(u.clip(-1, 1), self.terms - 1).reshape(*x.shape, self.terms) * inside[..., None]

    def basis(self, x: ArrayLike) -> Floats:
        low, high = self.interval
        return self.addends(x) * (2 * np.arange(self.terms) + 1) / (high - low)

    def moments(self, samples: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        means = super().moments(samples, weights)
        share_inside = means[0]
        return means / share_inside if share_inside else means


def mehler_density(
    samples: ArrayLike,
    x: ArrayLike,
    *,
    terms: int,
    width: float,
    centre: float,
    damping: float,
    weights: ArrayLike | None = None,
) -> Floats:
    return Mehler(terms, width, centre, damping).density(samples, x, weights)


def gram_charlier_density(
    samples: ArrayLike,
    x: ArrayLike,
    *,
    terms: int,
    width: float = 1.0,
    centre: float = 0.0,
    weights: ArrayLike | None = None,
) -> Floats:
    return GramCharlier(terms, width, centre).density(samples, x, weights)


def legendre_density(
    samples: ArrayLike,
    x: ArrayLike,
    *,
    terms: int,
    interval: tuple[float, float],
    weights: ArrayLike | None = None,
) -> Floats:
    return Legendre(terms, interval).density(samples, x, weights)
