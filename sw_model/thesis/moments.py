"""From the mean polynomial moments that a series keeps to the moments that a statistician knows.

With `u = (x - centre)/scale`, `means[k]` is the mean of `He_k(u)/sqrt(k!)` ("hermite") or of `L_k(u)`
("legendre"). Any common factor, such as the rounding of `means[0]`, is divided out.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import poly2herme
from numpy.polynomial.legendre import poly2leg
from numpy.typing import ArrayLike
from scipy.special import comb, factorial

from ..pds import Floats

Family = Literal["hermite", "legendre"]


class Shape(NamedTuple):
    """Population statistics. Those that need more terms, or a variance above zero, are NaN."""

    mean: float
    variance: float
    skewness: float
    kurtosis: float  # 3 for a Gaussian


def raw_moments(means: ArrayLike, *, family: Family, centre: float, scale: float) -> Floats:
    """The thesis's μ_j, the mean of x^j (eq. 5.2), for as many orders as there are `means`."""
    of_u = _power_means(means, family)
    return shift_matrix(centre, len(of_u)) @ (of_u * float(scale) ** np.arange(len(of_u)))


def shape(means: ArrayLike, *, family: Family, centre: float, scale: float) -> Shape:
    """Mean, variance, skewness and kurtosis. It avoids μ_j, whose digits a large `centre` would use up."""
    of_u = _power_means(np.asarray(means)[:5], family)
    mean = of_u[1] if len(of_u) > 1 else np.nan
    central = np.full(5, np.nan)
    central[: len(of_u)] = shift_matrix(-mean, len(of_u)) @ of_u
    variance = np.maximum(central[2], 0)  # rounded moments of a constant stream can dip below zero
    deviation = np.sqrt(variance) or np.nan
    return Shape(
        mean=float(centre + scale * mean),
        variance=float(scale**2 * variance),
        skewness=float(central[3] / deviation**3),
        kurtosis=float(central[4] / deviation**4),
    )


def shift_matrix(offset: float, terms: int) -> Floats:
    """The binomial theorem as a matrix: it takes the moments of x to those of x + `offset` (eq. 5.12)."""
    j, i = np.ogrid[:terms, :terms]
    return comb(j, i) * float(offset) ** np.maximum(j - i, 0)


def _power_means(means: ArrayLike, family: Family) -> Floats:
    values = np.asarray(means, dtype=float)
    if not values[0] > 0:
        return np.full(len(values), np.nan)
    if family == "hermite":
        values = values * np.sqrt(factorial(np.arange(len(values))))
    expand = {"hermite": poly2herme, "legendre": poly2leg}[family]
    return np.array([expand([0] * j + [1]) @ values[: j + 1] for j in range(len(values))]) / values[0]
