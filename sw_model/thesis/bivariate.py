"""The bivariate Gram-Charlier series about an evolving Gaussian (chapter 6)."""

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander
from numpy.typing import ArrayLike
from scipy.special import factorial
from scipy.stats import multivariate_normal

from ..pds import Floats
from .moments import shift_matrix


def bivariate_hermite(matrix: Floats, order: int) -> Floats:
    """Coefficients `[j1, j2, p, q]` of `z1^p·z2^q` in eq. 6.13, to a total degree of `order`.

    The inverse of the correlation matrix gives H, in ξ. The correlation matrix itself gives G, in y.
    """
    table = np.zeros((order + 1,) * 4)
    table[0, 0, 0, 0] = 1
    for j1 in range(order + 1):
        for j2 in range(j1 == 0, order + 1 - j1):
            axis, i1, i2 = (1, j1, j2 - 1) if j2 else (0, j1 - 1, j2)
            table[j1, j2] = (
                np.roll(table[i1, i2], 1, axis)
                - i1 * matrix[axis, 0] * table[i1 - 1, i2]
                - i2 * matrix[axis, 1] * table[i1, i2 - 1]
            )
    return table


class BivariateGramCharlier:
    """Eq. 6.20, up to a total degree of `order`. It keeps a count, a mean and central moments: no samples."""

    def __init__(self, order: int) -> None:
        self.order = order
        self.count = 0
        self.mean = np.zeros(2)
        self._terms = max(order, 2) + 1  # the Gaussian needs second moments at any order
        self.central_moments: Floats = np.zeros((self._terms, self._terms))

    def learn(self, samples: ArrayLike) -> None:
        """Take one sample of shape (2,), or many of shape (n, 2). How a stream is cut up does not matter."""
        new = np.array(samples, dtype=float, ndmin=2)
        if not len(new):
            return
        count = self.count + len(new)
        mean = self.mean + (new - self.mean).sum(axis=0) / count
        # Eq. 6.22 takes every sample about the present mean, so the old moments must move there too.
        shift1, shift2 = (shift_matrix(offset, self._terms) for offset in self.mean - mean)
        old_sums = self.count * shift1 @ self.central_moments @ shift2.T if self.count else 0
        powers1, powers2 = polyvander((new - mean).T, self._terms - 1)
        self.count, self.mean, self.central_moments = count, mean, (old_sums + powers1.T @ powers2) / count

    @property
    def deviations(self) -> Floats:
        return np.sqrt(self.central_moments[[2, 0], [0, 2]])

    @property
    def correlation(self) -> float:
        """ρ of eq. 6.23."""
        return float(self.central_moments[1, 1] / self.deviations.prod())

    def density(self, x: ArrayLike) -> Floats:
        """-V at points of shape (..., 2), with the factor 1/(σ₁σ₂) that eq. 6.8 omits."""
        if not self.deviations.all() or abs(self.correlation) > 1 - 1e-9:
            raise ValueError("the series needs samples that do not all lie on one line")
        correlations = np.array([[1, self.correlation], [self.correlation, 1]])
        inverse = np.linalg.inv(correlations)
        polynomial = np.tensordot(self._coefficients(correlations), bivariate_hermite(inverse, self.order))
        y = (np.asarray(x, dtype=float) - self.mean) / self.deviations
        xi = y @ inverse
        gaussian = multivariate_normal(cov=correlations).pdf(y.reshape(-1, 2)).reshape(y.shape[:-1])
        return polyval2d(xi[..., 0], xi[..., 1], polynomial) * gaussian / self.deviations.prod()

    def _coefficients(self, correlations: Floats) -> Floats:
        """D of eq. 6.12."""
        orders = np.arange(self.order + 1)
        of_y = self.central_moments[np.ix_(orders, orders)] / np.outer(*self.deviations[:, None] ** orders)
        means_of_g = np.tensordot(bivariate_hermite(correlations, self.order), of_y)
        return means_of_g / np.outer(factorial(orders), factorial(orders))
