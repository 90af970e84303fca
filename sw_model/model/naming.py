"""Stable labels for the wells of each map."""

import numpy as np
from numba import njit

from ..device import Words
from ..formats import ID_ALIVE, ID_HOME_MASK, ID_USED, ID_WAS_ALIVE, MAX_CATEGORIES, WORD_BITS
from .moments import Integers


@njit(cache=True)
def name(
    heights: Integers, wells: Integers, bottoms: Integers, ids: Words, last_label: int
) -> tuple[Integers, int]:
    """Label each well and update `ids`. Returns the labels, by well, and the label last given out afresh.

    Each label remembers the bottom of its well as its home. A well takes the label whose home it holds:
    a living one before a dead one, then the one that lies deepest.
    """
    labels, claims = np.zeros(len(bottoms), np.int64), np.zeros(len(bottoms), np.int64)
    for label in range(1, MAX_CATEGORIES + 1):
        home, alive = ids[label] & ID_HOME_MASK, ids[label] & ID_ALIVE != 0
        well = wells[home] if ids[label] & ID_USED else 0
        claim = alive << WORD_BITS | heights[home]
        if well and claim > claims[well]:
            labels[well], claims[well] = label, claim
        ids[label] = ids[label] & (ID_USED | ID_HOME_MASK) | (ID_WAS_ALIVE if alive else 0)

    for well in range(1, len(bottoms)):
        if labels[well]:
            ids[labels[well]] = ids[labels[well]] & ID_WAS_ALIVE | ID_USED | ID_ALIVE | bottoms[well]

    # Going round, rather than taking the lowest free label, leaves a dead one its home for longest.
    label, tried = last_label, 0
    for well in range(1, len(bottoms)):
        while not labels[well] and tried < MAX_CATEGORIES:
            label, tried = label % MAX_CATEGORIES + 1, tried + 1
            if not ids[label] & (ID_ALIVE | ID_WAS_ALIVE):
                ids[label] = ID_USED | ID_ALIVE | bottoms[well]
                labels[well] = last_label = label
    return labels, last_label
