"""How moments, and the series built on them, evolve as samples arrive (section 5.5)."""

import numpy as np
from numpy.typing import ArrayLike

from ..float_series import Series
from ..pds import Floats


def moment_rate(t: float, moments: Floats, sample: float) -> Floats:
    """dμ_j/dt of eq. 5.25, for μ_0, μ_1, ..."""
    return (sample ** np.arange(len(moments)) - moments) / t


def running_moments(addends: Floats) -> Floats:
    """Eq. 5.25 solved for a stimulus that holds each sample for the same time: a row after each sample.

    The law is linear, so `addends` may hold any polynomials of the samples in place of their powers.
    """
    return np.cumsum(addends, axis=0) / np.arange(1, len(addends) + 1)[:, None]


def evolve_series(series: Series, samples: ArrayLike, x: ArrayLike) -> Floats:
    """The series' landscape at `x`, a row after each sample: the counterpart of `pds.evolve`."""
    return -running_moments(series.addends(samples)) @ series.basis(x).T
