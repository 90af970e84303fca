"""The thesis's rule for which minima count (fig. 5.16)."""

import numpy as np
from scipy.ndimage import minimum_filter

from ..pds import Floats


def minima(landscape: Floats, x: Floats, *, share: float = 0.05, ring: bool = False) -> Floats:
    """The points of the grid `x` at which `landscape` has a minimum deeper than `share` of the deepest.

    Depth is measured from zero. The edge of the grid holds no minimum, unless `ring` joins its ends.
    """
    neighbours = np.ones((3,) * landscape.ndim, dtype=bool)
    neighbours[(1,) * landscape.ndim] = False
    around = minimum_filter(
        landscape, footprint=neighbours, mode="wrap" if ring else "constant", cval=-np.inf
    )
    lowest = landscape < around
    return x[lowest & (landscape < share * landscape[lowest].min(initial=0))]
