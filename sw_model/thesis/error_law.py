"""How the error `E = -f_H - V` of the Gram-Charlier series evolves (section 5.6)."""

import numpy as np
from scipy.special import factorial

from ..float_series import GramCharlier
from ..pds import Floats, dents


def error_rate(t: float, error: Floats, sample: float, x: Floats, *, terms: int, width: float) -> Floats:
    """∂E/∂t = (g(x - η) - K(x, η) - E)/t, where K is the series' picture of the single sample η.

    It is exact for whole samples too: given t = n and the error before the nth, it is that sample's change.
    """
    return (dents([sample], x, width)[0] - GramCharlier(terms).density([sample], x) - error) / t


def printed_error_rate(t: float, sample: float, x: Floats, *, terms: int, width: float) -> Floats:
    """Eq. 5.28 as printed, which is wrong. It is here to be compared with `error_rate`."""
    series, orders = GramCharlier(terms), np.arange(terms)
    return (
        series.basis(x)
        @ (series.addends(sample) + (sample / width) ** orders / np.sqrt(factorial(orders)))
        / t
    )
