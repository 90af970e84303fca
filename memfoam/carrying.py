"""Moving the window, and carrying over what has been learned."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from . import spread
from .placing import CODE_WIDTH, TIGHT_MARGIN
from .redrawing import redraw
from .samples import Floats
from .sw_model import formats as f
from .sw_model.device import Codes, Event, Settings, Snapshot, Words, to_integers, to_words
from .sw_model.series import FULL_SCALE
from .sw_model.terms import learning_terms
from .widening import Departure, moving_room
from .window import Window, depths_of, labels_of, room

HEADROOM = 1.1  #: On a new width, so that a steady drift does not move the window at every step.
FITTED_POINTS = 2048
EMPTY_WEIGHT = 1e-4  #: How much the fit cares about places with no samples, next to the fullest.
MATRIX_BITS = 24  #: Rounding the fit makes the new moments exact integer sums.


def widened(window: Window, keep_width: bool, map: Words, ids: Words, places: Floats) -> Window:
    """The window that holds both `places` and the landscape in `map`. If it can, it only slides."""
    bottoms = window.positions(_bottoms(window, map))
    held = np.concatenate([places, bottoms, window.positions(_bulk(window, map))])
    half, usual = np.ptp(held, axis=0) / 2, moving_room(window.design)
    fits = half <= window.widths * (room(window.design, TIGHT_MARGIN) if keep_width else usual)
    # In too fine a window each ADC code is a well, and a well counts as a value that repeats.
    values = np.sort(np.concatenate([places, bottoms, bottoms]), axis=0)
    least = CODE_WIDTH * np.array([spread.code_step(column) for column in values.T])
    widths = np.where(fits, window.widths, np.maximum(HEADROOM * half / usual, least))

    # Where it costs nothing, keep the homes of dead categories too, so that they can have their ids back.
    homes = window.positions(window.cell_points[ids[ids & f.ID_USED != 0] & f.ID_HOME_MASK])
    with_homes = np.concatenate([held, homes])
    spare = np.ptp(with_homes, axis=0) / 2 <= widths * usual
    return window.moved(np.where(spare, _middle(with_homes), _middle(held)), widths)


def carried(
    old: Window, new: Window, settings: Settings, snapshot: Snapshot, map: Words, departure: Departure
) -> tuple[Snapshot, list[Event]]:
    """`snapshot` as if its samples had been learned in the `new` window. Wells that run together lose ids."""
    design = old.design
    integers = to_integers(snapshot.moments)
    moments = np.array(integers[f.TALLIES :], object).reshape((design.terms,) * design.dims)
    for axis, profile in enumerate(_profiles(old, depths_of(map))):
        moments = (_matrix(old, new, axis, profile) @ moments >> MATRIX_BITS).T

    cells = np.arange(design.cells, dtype=np.uint16) + 1  # looking a point up in this gives its cell, plus 1
    homes = new.look_up(cells, _recoded(old, new, old.cell_points[snapshot.ids & f.ID_HOME_MASK]))
    alive = snapshot.ids & f.ID_ALIVE
    # A living id whose home is left behind keeps only that flag, so that its death is reported.
    ids = np.where(homes, snapshot.ids - (snapshot.ids & f.ID_HOME_MASK) + homes - 1, alive)
    ids[snapshot.ids == 0] = 0
    pending = old.look_up(snapshot.maps[1], _recoded(new, old, new.cell_points))
    moved = integers[: f.TALLIES] + moments.ravel().tolist()
    words = to_words([sum(pair) for pair in zip(moved, _belated(old, new, settings, departure), strict=True)])
    return redraw(design, settings, replace(snapshot, moments=words, maps=np.stack([pending] * 2), ids=ids))


def _belated(old: Window, new: Window, settings: Settings, departure: Departure) -> list[int]:
    """What the moments gain from the strays that only the new window can reach, less what is forgotten."""
    strays, reach = old.unwarped(departure.earlier), old.design.basis.reach
    was_missed, is_missed = ((abs(it.encode(strays)) > reach).any(axis=1) for it in (old, new))
    rescued = was_missed & ~is_missed
    kept = (1 - settings.forgetting / 2**f.FACTOR_BITS) ** (departure.ages[rescued] / settings.refresh)
    table = learning_terms(new.design.basis).table
    across, *along = table[new.encode(strays[rescued]).T.astype(np.int64) + FULL_SCALE]
    sums = (kept * across.T) @ along[0] / FULL_SCALE if along else kept @ across
    tallies = np.zeros(f.TALLIES)
    tallies[[f.WEIGHT, f.OUTSIDE]] = kept.sum() * 2**f.WEIGHT_FRACTION_BITS, -len(kept)
    return [round(value * 2**f.WORD_BITS) for value in [*tallies.tolist(), *sums.ravel().tolist()]]


def _profiles(window: Window, depths: Floats) -> list[Floats]:
    """The landscape as seen along each axis."""
    if window.design.dims == 1:
        return [depths]
    square = depths.reshape(window.design.grid.cells, -1)
    return [square.sum(axis=0), square.sum(axis=1)]


def _middle(points: Floats) -> Floats:
    return (points.min(axis=0) + points.max(axis=0)) / 2


def _bottoms(window: Window, map: Words) -> NDArray[np.int64]:
    labels, depths = labels_of(map), depths_of(map)
    return window.cell_points[[np.argmax(depths * (labels == id)) for id in np.unique(labels[labels >= 0])]]


def _bulk(window: Window, map: Words) -> NDArray[np.int64]:
    """Opposite corners, as codes, of the box that holds the bulk of the samples; none if it is empty."""
    depths, design = depths_of(map), window.design
    if not depths.any():
        return window.cell_points[:0]
    sums = [np.cumsum(profile) for profile in _profiles(window, depths)]
    cells = np.transpose([np.searchsorted(sum / sum[-1], [spread.TAIL, 1 - spread.TAIL]) for sum in sums])
    low, high = design.grid.points[cells]
    # The landscape reaches further than its samples, by the skirts of their dents.
    margin = int((design.basis.window - room(design)) * design.basis.codes_per_width)
    skirt = np.minimum(margin, (high - low) // 2)
    return np.array([low + skirt, high - skirt])


def _recoded(old: Window, new: Window, codes: NDArray[np.int64]) -> Codes:
    return new.encode(old.decode(codes))


def _matrix(old: Window, new: Window, axis: int, profile: Floats) -> NDArray[np.object_]:
    """Each new term as a sum of old terms, fitted most closely where the samples are."""
    design, reach = old.design, old.design.basis.reach
    points = np.rint(np.linspace(-reach, reach, FITTED_POINTS)).astype(np.int64)
    old, new = (replace(window, axes=(window.axes[axis],)) for window in (old, new))
    moved = _recoded(old, new, points[:, None])[:, 0].astype(np.int64)
    weights = np.sqrt(np.interp(points, design.grid.points, profile / (profile.max() or 1)) + EMPTY_WEIGHT)
    table = learning_terms(design.basis).table
    before, after = (table[codes + FULL_SCALE] * weights[:, None] for codes in (points, moved))
    fit = np.linalg.lstsq(before, after)[0].T
    return np.rint(fit * 2**MATRIX_BITS).astype(np.int64).astype(object)
