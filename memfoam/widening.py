"""When a stream has left the window. It is decided from the samples alone, before they are sent."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import spread
from .samples import LARGEST_SAMPLE, Floats, Samples
from .sw_model.design import Design
from .sw_model.device import Codes
from .sw_model.formats import UNUSABLE
from .window import MARGIN, Window, room

STRAYS_KEPT = 32
CLUSTER = 16  #: So many of them in one place are a new state, if they came within `CLUSTER_SAMPLES`.
CLUSTER_SAMPLES = 1 << 14
CLUSTER_WIDTHS = 4.0  #: One place is this many widths either way, or far out two of a window that holds it.
FLOOD_SAMPLES = 256  #: If they all came within so few samples, the stream has left, however scattered it is.
STRAYS_AT_ONCE = 1024


class Stray(NamedTuple):
    """A sample near or beyond the edge of the window."""

    at: int  #: Its number in the stream.
    place: tuple[float, ...]  #: On the warped scale.


class Departure(NamedTuple):
    row: int  #: The sample that decides it, which is the first for the new window.
    places: Floats  #: The strays that the new window must hold.
    earlier: Floats  #: The strays before that sample, wherever they lie.
    ages: Floats  #: How many samples before it each of those came.


def moving_room(design: Design) -> float:
    """The room that a moved window gives to the samples. A plane has too few widths for the full margin."""
    return room(design, MARGIN / design.dims)


def watch(
    window: Window, keep_width: bool, strays: tuple[Stray, ...], seen: int, samples: Samples, codes: Codes
) -> tuple[Departure | None, tuple[Stray, ...]]:
    """The first departure among `samples`, which follow `seen` others, and the strays to remember."""
    basis = window.design.basis
    # Moving early saves a drifting well's labels, but a width that the user chose is given up only at need.
    edge = basis.window if keep_width else (basis.window + moving_room(window.design)) / 2
    limit = min(int(edge * basis.codes_per_width), basis.reach)
    found = np.unique(np.flatnonzero(abs(codes) > limit) // codes.shape[1])
    found = found[(codes[found] != UNUSABLE).all(axis=1)]
    found = found[(abs(samples[found].astype(float)) < LARGEST_SAMPLE).all(axis=1)]
    for start in range(0, len(found), STRAYS_AT_ONCE):
        batch = found[start : start + STRAYS_AT_ONCE]
        earlier = strays[1 - STRAYS_KEPT :]
        blanks = STRAYS_KEPT - 1 - len(earlier)
        ages = np.array([-CLUSTER_SAMPLES] * blanks + [stray.at - seen for stray in earlier], float)
        before = [(0.0,) * codes.shape[1]] * blanks + [stray.place for stray in earlier]
        times, places = np.concatenate([ages, batch]), np.concatenate([before, window.warped(samples[batch])])
        if departure := _first_departure(window, times, places):
            return departure, ()
        latest = zip(
            batch[-STRAYS_KEPT:].tolist(), places[-min(len(batch), STRAYS_KEPT) :].tolist(), strict=True
        )
        strays = (*strays, *(Stray(seen + at, tuple(place)) for at, place in latest))[-STRAYS_KEPT:]
    return None, strays


def _first_departure(window: Window, times: Floats, places: Floats) -> Departure | None:
    """Judge each stray by those just before it."""
    ages = times[STRAYS_KEPT - 1 :, None] - sliding_window_view(times, STRAYS_KEPT)
    groups, latest = sliding_window_view(places, STRAYS_KEPT, axis=0), places[STRAYS_KEPT - 1 :]
    radii = np.maximum(CLUSTER_WIDTHS * window.widths, abs(latest - window.centres) / room(window.design))
    recent = ages < CLUSTER_SAMPLES
    near = recent & (abs(groups - latest[:, :, None]) <= radii[:, :, None]).all(axis=1)
    flood = ages[:, 0] < FLOOD_SAMPLES
    for stray in np.flatnonzero(flood | (near.sum(axis=1) >= CLUSTER))[:1]:
        group, earlier = groups[stray].T, recent[stray] & (ages[stray] > 0)
        if flood[stray]:
            held = group.clip(*np.transpose([spread.bulk(np.sort(column)) for column in group.T]))
        else:
            held = group[near[stray]]
        return Departure(int(times[stray + STRAYS_KEPT - 1]), held, group[earlier], ages[stray, earlier])
    return None
