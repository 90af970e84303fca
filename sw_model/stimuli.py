"""The thesis's four stimuli and their exact densities.

Each is a particle that obeys `dη/dt = l(η) + sqrt(D)·ζ(t)` (eq. 3.12), observed every `INTERVAL` time units.
A stream starts in equilibrium, and a longer stream with the same seed begins with the shorter one.
"""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

NOISE = 0.625
"""D, the variance of the random force."""

INTERVAL = 5.0
"""Time between samples, which the thesis leaves open.

Neighbours are still correlated, as its stimuli are, yet 10,000 samples cross every barrier hundreds of times.
"""

# Every density here is below 2e-9 of its peak beyond ±6.
_CELLS, _CELL_SIZE = np.linspace(-6.0, 6.0, 601, retstep=True)


@dataclass(frozen=True, eq=False)
class Langevin:
    """A 1-D process whose stationary density is proportional to `exp(exponent(x))` (eq. 3.15)."""

    exponent: Polynomial

    @classmethod
    def from_drift(cls, drift: Polynomial) -> "Langevin":
        return cls(2 / NOISE * drift.integ())

    @cached_property
    def normaliser(self) -> float:
        """C of eq. 3.15."""
        return float(np.trapezoid(np.exp(self.exponent(_CELLS)), _CELLS))

    def density(self, x: ArrayLike) -> Floats:
        return np.exp(self.exponent(np.asarray(x, dtype=float))) / self.normaliser

    def sample(self, n: int, seed: int | np.random.Generator) -> Floats:
        """`n` samples. Each takes one draw from the transition law, so no time step biases the density."""
        jumps, offsets = np.random.default_rng(seed).random((n, 2)).T
        law = _cumulative(self.density(_CELLS)).tolist()
        cells = []
        for jump in jumps.tolist():
            cells.append(bisect(law, jump))
            law = self._transition_laws[cells[-1]]
        return _CELLS[cells] + (offsets - 0.5) * _CELL_SIZE

    @cached_property
    def _transition_laws(self) -> list[list[float]]:
        """For each cell, the distribution one interval later, by the Fokker-Planck equation (eq. 3.14)."""
        from scipy.linalg import expm  # here, to keep the import of this module light

        rise = np.diff(self.exponent(_CELLS))
        rates = (np.diag(np.exp(rise / 2), 1) + np.diag(np.exp(-rise / 2), -1)) * NOISE / (2 * _CELL_SIZE**2)
        rates -= np.diag(rates.sum(axis=1))
        return _cumulative(expm(INTERVAL * rates).clip(min=0)).tolist()


@dataclass(frozen=True)
class RotatedPair:
    """A 2-D process whose coordinates become independent when turned by `angle` (eq. 6.16-6.17)."""

    first: Langevin
    second: Langevin
    angle: float

    @property
    def rotation(self) -> Floats:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def density(self, x: ArrayLike) -> Floats:
        """The density at points of shape (..., 2)."""
        upright = np.asarray(x, dtype=float) @ self.rotation.T
        return self.first.density(upright[..., 0]) * self.second.density(upright[..., 1])

    def sample(self, n: int, seed: int) -> Floats:
        """Samples of shape (n, 2)."""
        first, second = np.random.default_rng(seed).spawn(2)
        return np.column_stack([self.first.sample(n, first), self.second.sample(n, second)]) @ self.rotation


def _cumulative(masses: Floats) -> Floats:
    totals = np.cumsum(masses, axis=-1)
    return totals / totals[..., -1:]


_x = Polynomial([0, 1])
_UNEQUAL_PEAKS = Langevin(-0.069 * _x**4 - 0.077 * _x**3 + 0.576 * _x**2)

TWO_CATEGORIES = Langevin.from_drift(0.36 * _x * (1 - 0.6 * _x) * (1 + 0.4 * _x))  # eq. 3.13
THREE_CATEGORIES = Langevin.from_drift(-0.08 * _x * (1 - 0.25 * _x**2) * (1 - _x**2))  # eq. 3.16
TWO_PEAKS = RotatedPair(_UNEQUAL_PEAKS, Langevin(-0.576 * _x**2), np.pi / 4)  # eq. 6.18
FOUR_PEAKS = RotatedPair(_UNEQUAL_PEAKS, Langevin(-0.046 * _x**4 + 0.576 * _x**2), np.pi / 6)  # eq. 6.19

two_categories, two_categories_density = TWO_CATEGORIES.sample, TWO_CATEGORIES.density
three_categories, three_categories_density = THREE_CATEGORIES.sample, THREE_CATEGORIES.density
two_peaks, two_peaks_density = TWO_PEAKS.sample, TWO_PEAKS.density
four_peaks, four_peaks_density = FOUR_PEAKS.sample, FOUR_PEAKS.density
