"""Which wells stand, and which cells drain into each.

Both finders fill `wells` with each cell's well, numbered from 1, and `bottoms` with each well's deepest cell.
They return the number of wells, and whether there were more than `bottoms` has room for.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..device import Rule, Words
from ..formats import (
    BUCKET_BITS,
    DENSITY_BITS,
    EVIDENCE_STEP_BITS,
    MAX_BASINS,
    VOID_BELOW_DEEPEST,
    WORD_MASK,
)
from ..tables import EVIDENCE_STEPS, needed_dips
from .moments import Integers

DIPS = np.array(needed_dips())


class Terrain(NamedTuple):
    heights: Integers
    previous: Words  #: The latest map.
    deepest: int  #: The greatest height.
    eldest: int  #: The cell whose well stands whatever the evidence.
    void: int  #: Cells no higher than this belong to no well.
    rule: Rule


@njit(cache=True, inline="always")
def _cut(terrain: Terrain, cell: int, lenient: bool) -> int:
    """A well with its bottom at `cell` stands if its highest saddle is below this."""
    evidence, dip, floor, hysteresis = terrain.rule
    if lenient and hysteresis:
        evidence, dip, floor = evidence - hysteresis, dip >> 1, floor + (hysteresis >> 1)
    height = terrain.heights[cell]
    if cell == terrain.eldest:
        return WORD_MASK
    if height < evidence or terrain.deepest - height >= floor:
        return 0
    needed = DIPS[min(height - evidence >> EVIDENCE_STEP_BITS, EVIDENCE_STEPS - 1)]
    return max(height - max(needed, dip), 0)


@njit(cache=True, inline="always")
def _stands_alone(terrain: Terrain, cell: int) -> bool:
    return terrain.void < _cut(terrain, cell, terrain.previous[cell] >> DENSITY_BITS != 0)


@njit(cache=True, inline="always")
def _were_apart(terrain: Terrain, one: int, other: int) -> bool:
    first, second = terrain.previous[one] >> DENSITY_BITS, terrain.previous[other] >> DENSITY_BITS
    return bool(first != 0 and second != 0 and first != second)


@njit(cache=True, _nrt=False)  # counting references to the terrain's arrays took most of the time
def along_line(terrain: Terrain, wells: Integers, bottoms: Integers) -> tuple[int, bool]:
    """Walk from left to right, and start a new well wherever the climb out of a saddle is significant."""
    heights = terrain.heights
    count, crowded = 0, False
    start = bottom = saddle = -1
    for cell in range(len(heights) + 1):
        void = cell == len(heights) or heights[cell] <= terrain.void
        parts = False
        if start >= 0 and not void and heights[cell] > heights[saddle]:
            lenient = _were_apart(terrain, bottom, cell)
            parts = heights[saddle] < min(_cut(terrain, bottom, lenient), _cut(terrain, cell, lenient))
        if start >= 0 and (void or parts):
            if _stands_alone(terrain, bottom):
                if count + 1 < len(bottoms):
                    count += 1
                    bottoms[count] = bottom
                    wells[start : saddle if parts else cell] = count
                else:
                    crowded = True
            start = saddle if parts else -1
        if void:
            continue
        if start < 0:
            start = bottom = saddle = cell
        elif parts or heights[cell] > heights[bottom]:
            bottom = saddle = cell
        elif heights[cell] < heights[saddle]:
            saddle = cell
    return count, crowded


@njit(cache=True)
def _deepest_first(terrain: Terrain) -> Integers:
    """The cells that are not void, in the order of a bucket sort with a stack for each bucket."""
    heights = terrain.heights
    tops = np.full((VOID_BELOW_DEEPEST >> BUCKET_BITS) + 1, -1)
    below, order = np.empty_like(heights), np.empty_like(heights)
    for cell in range(len(heights)):
        if heights[cell] > terrain.void:
            bucket = terrain.deepest - heights[cell] >> BUCKET_BITS
            below[cell], tops[bucket] = tops[bucket], cell
    count = 0
    for cell in tops:
        while cell >= 0:
            order[count] = cell
            count, cell = count + 1, below[cell]
    return order[:count]


@njit(cache=True)
def over_plane(terrain: Terrain, side: int, wells: Integers, bottoms: Integers) -> tuple[int, bool]:
    """Flood from the deepest cell up. Where two basins meet, the younger joins the elder unless it stands."""
    heights = terrain.heights
    roots, sources = np.zeros(MAX_BASINS + 1, np.int64), np.zeros(MAX_BASINS + 1, np.int64)
    basins, crowded = 0, False
    order = _deepest_first(terrain)
    if len(order):
        terrain = Terrain(heights, terrain.previous, terrain.deepest, order[0], terrain.void, terrain.rule)
    for cell in order:
        row, column = divmod(cell, side)
        own = other = steepest = 0
        for inside, step in (
            (column > 0, -1),
            (column < side - 1, 1),
            (row > 0, -side),
            (row < side - 1, side),
        ):
            root = roots[wells[cell + step]] if inside else 0
            if root and heights[cell + step] > steepest:
                steepest, own, root = heights[cell + step], root, own
            if root and root != own:
                other = root
        if not own and basins < MAX_BASINS:
            own = basins = basins + 1
            roots[own], sources[own] = own, cell
        elif not own:
            crowded |= _stands_alone(terrain, cell)
        wells[cell] = own
        if other:
            elder, younger = min(own, other), max(own, other)
            lenient = _were_apart(terrain, sources[elder], sources[younger])
            if heights[cell] >= _cut(terrain, sources[younger], lenient):
                for basin in range(younger, basins + 1):
                    if roots[basin] == younger:
                        roots[basin] = elder

    numbers, count = np.zeros_like(roots), 0
    for basin in range(1, basins + 1):
        if roots[basin] != basin:
            numbers[basin] = numbers[roots[basin]]
        elif _stands_alone(terrain, sources[basin]):
            if count + 1 < len(bottoms):
                numbers[basin] = count = count + 1
                bottoms[count] = sources[basin]
            else:
                crowded = True
    for cell in range(len(wells)):
        wells[cell] = numbers[wells[cell]]
    return count, crowded
