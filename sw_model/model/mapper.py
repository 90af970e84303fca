"""From moments to a map."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..design import Design
from ..device import Codes, Rule, Words
from ..formats import DENSITY_BITS, DENSITY_DROPPED_BITS, TALLIES, VOID_BELOW_DEEPEST, VOID_BELOW_DENT, WEIGHT
from ..series import FULL_SCALE
from ..terms import evaluating_terms
from .landscape import height, sweep
from .moments import Integers, normalise
from .naming import name
from .wells import Terrain, along_line, over_plane


class Constants(NamedTuple):
    """A design, in the form that compiled code takes."""

    gains: Integers
    grid: Codes
    first_cell: int
    max_wells: int
    lowest_void: int
    density_offset: int
    full_bits: int

    @classmethod
    def of(cls, design: Design) -> "Constants":
        grid = design.grid
        return cls(
            np.array(design.gains.factors),
            evaluating_terms(design.basis)
            .table[grid.points[grid.first : grid.last + 1] + FULL_SCALE]
            .astype(np.int16),
            grid.first,
            design.max_wells,
            design.height_of(1) - VOID_BELOW_DENT,
            design.gains.density_offset,
            design.full_bits,
        )


@njit(cache=True)
def draw(
    constants: Constants,
    rule: Rule,
    moments: Integers,
    previous: Words,
    ids: Words,
    last_label: int,
    coefficients: Codes,
    drawn: Words,
) -> tuple[int, int, bool]:
    """Fill `coefficients` and `drawn`, and update `ids`. Returns the last label, shift and crowding."""
    shift = normalise(moments, constants.gains, coefficients)
    heights, wells = np.zeros(len(drawn), np.int64), np.zeros(len(drawn), np.int64)
    sweep(coefficients[TALLIES:], shift, constants.grid, constants.first_cell, heights)
    eldest = int(heights.argmax())
    void = max(heights[eldest] - VOID_BELOW_DEEPEST, constants.lowest_void)

    terrain = Terrain(heights, previous, heights[eldest], eldest, void, rule)
    bottoms = np.zeros(constants.max_wells + 1, np.int64)
    if len(coefficients) - TALLIES > constants.grid.shape[1]:
        count, crowded = over_plane(terrain, len(constants.grid), wells, bottoms)
    else:
        count, crowded = along_line(terrain, wells, bottoms)
    labels, last_label = name(heights, wells, bottoms[: count + 1], ids, last_label)

    offset = constants.density_offset - height(coefficients[WEIGHT], shift)
    for cell in range(len(drawn)):
        density = max(0, min(heights[cell] + offset >> DENSITY_DROPPED_BITS, (1 << DENSITY_BITS) - 1))
        drawn[cell] = labels[wells[cell]] << DENSITY_BITS | density if heights[cell] > void else 0
    return last_label, shift, crowded
