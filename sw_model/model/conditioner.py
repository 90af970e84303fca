"""What becomes of each of the 65,536 sample codes."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from ..device import Conditioning
from ..formats import GAIN_FRACTION_BITS, LARGEST, UNUSABLE

REJECTED = -1
POINT, CELL = 0, 1


@lru_cache(maxsize=8)
def condition(design: Design, axis: Conditioning) -> NDArray[np.int32]:
    """For each code + 32768: its point + 32768 and its cell, either of which may be `REJECTED`."""
    codes = np.arange(UNUSABLE, LARGEST + 1)
    offset = codes - axis.centre
    points = offset * axis.gain >> GAIN_FRACTION_BITS
    accepted = (codes != UNUSABLE) & (codes >= axis.low) & (codes <= axis.high)
    accepted &= (offset >= UNUSABLE) & (offset <= LARGEST) & (abs(points) <= design.basis.reach)
    both = np.stack([points - UNUSABLE, design.grid.cell_of(points)], axis=1)
    return np.where(accepted[:, None], both, REJECTED).astype(np.int32)
