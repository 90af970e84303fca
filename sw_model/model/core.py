"""The whole core: samples in, results out."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..design import Design
from ..device import Answers, Codes, Conditioning, Event, Rule, Settings, Snapshot, Survey, Tallies, Words
from ..formats import (
    ID_ALIVE,
    ID_WAS_ALIVE,
    MAX_CATEGORIES,
    TALLIES,
    UNUSABLE,
    WORD_MASK,
)
from ..terms import evaluating_terms
from .accumulator import accumulate, aligned_terms
from .conditioner import CELL, REJECTED, condition
from .landscape import depths_at
from .mapper import Constants, draw
from .moments import TOP, Integers, add, forget

STENCIL = {1: 8, -1: -8, 2: -1, -2: 1}  #: Steps from the point, and their weights in the slope.
EVENT_ROOM = 4096


@njit(cache=True)
def _look_up(samples: Codes, axes: NDArray[np.int32], side: int, map: Words, results: Words) -> None:
    for sample in range(len(samples)):
        column = axes[0, np.uint16(samples[sample, 0] - UNUSABLE), CELL]
        row = axes[1, np.uint16(samples[sample, 1] - UNUSABLE), CELL] if samples.shape[1] == 2 else 0
        results[sample] = 0 if column == REJECTED or row == REJECTED else map[np.uint16(row * side + column)]


@njit(cache=True, nogil=True)
def _stream(
    constants: Constants,
    terms: Codes,
    axes: NDArray[np.int32],
    rule: Rule,
    timing: tuple[int, int, bool],
    state: tuple[Integers, Words, Words, int, int],
    samples: Codes,
    results: Words,
    events: Integers,
) -> tuple[int, int, int, int]:
    """Learn until the samples or the room for events run out. Returns how many of each, and the new state."""
    refresh, forgetting, freeze = timing
    moments, maps, ids, last_label, phase = state
    sums, coefficients = np.empty(moments.shape[1], np.int64), np.empty(moments.shape[1], np.int16)
    side = len(constants.grid)
    start = logged = 0
    while start < len(samples) and logged + MAX_CATEGORIES <= len(events):
        stop = min(len(samples), start + refresh - phase)
        if phase == 0 and not freeze:
            forget(moments, forgetting, constants.full_bits)
        accumulate(samples[start:stop], axes, terms, freeze, sums)
        add(moments, sums)
        _look_up(samples[start:stop], axes, side, maps[0], results[start:stop])
        phase = (phase + stop - start) % refresh
        if phase == 0 and not freeze:
            for cell in range(maps.shape[1]):
                maps[0, cell] = maps[1, cell]
            last_label = draw(constants, rule, moments, maps[0], ids, last_label, coefficients, maps[1])[0]
            for label in range(1, MAX_CATEGORIES + 1):
                alive = ids[label] & ID_ALIVE != 0
                if alive != (ids[label] & ID_WAS_ALIVE != 0):
                    events[logged, 0], events[logged, 1], events[logged, 2] = stop, label - 1, alive
                    logged += 1
        if refresh == 1:
            _look_up(samples[start:stop], axes, side, maps[1], results[start:stop])
        start = stop
    return start, logged, last_label, phase


def look_up(design: Design, axes: tuple[Conditioning, ...], map: Words, samples: Codes) -> Words:
    """What a device that held `map` would answer."""
    results = np.empty(len(samples), np.uint16)
    _look_up(samples, np.stack([condition(design, axis) for axis in axes]), design.grid.cells, map, results)
    return results


class Model:
    """A `Device` that predicts every bit of the gateware's."""

    retries = 0

    def __init__(self, design: Design) -> None:
        self.design = design
        self._constants = Constants.of(design)
        self._coefficients = np.zeros(design.moments, np.int16)
        self.load(Settings.after_reset(design))

    def load(self, settings: Settings, snapshot: Snapshot | None = None) -> None:
        snapshot = snapshot or Snapshot.empty(self.design)
        self._settings = settings
        self._axes = np.stack([condition(self.design, axis) for axis in settings.axes])
        self._moments = snapshot.moments.T.astype(np.int64, order="C")
        self._moments[TOP] = self._moments[TOP].astype(np.int16)
        self._maps, self._ids = snapshot.maps.copy(), snapshot.ids.copy()
        self._last_label, self._phase = snapshot.last_label, snapshot.phase
        self._seen = Tallies.of(snapshot.moments).samples

    def learn(self, samples: Codes) -> Answers:
        settings, terms = self._settings, aligned_terms(self.design.basis)
        samples = np.require(samples, np.int16, ["C", "W"])
        answers = Answers(np.empty(len(samples), np.uint16))
        events, start = np.empty((EVENT_ROOM, 3), np.int64), 0
        while start < len(samples):
            taken, logged, self._last_label, self._phase = _stream(
                self._constants,
                terms,
                self._axes,
                settings.rule,
                (settings.refresh, settings.forgetting, settings.freeze),
                (self._moments, self._maps, self._ids, self._last_label, self._phase),
                samples[start:],
                answers.results[start:],
                events,
            )
            answers.events += [
                Event(self._seen + at, id, bool(born)) for at, id, born in events[:logged].tolist()
            ]
            start, self._seen = start + taken, self._seen + taken
        return answers

    def survey(self) -> Survey:
        scratch = np.empty_like(self._maps[1])
        _, shift, crowded = draw(
            self._constants,
            self._settings.rule,
            self._moments,
            self._maps[1],
            self._ids.copy(),
            self._last_label,
            self._coefficients,
            scratch,
        )
        return Survey(scratch, shift, crowded, Tallies.of(self._words()))

    def evaluate(self, points: Codes, axis: int | None = None) -> Integers:
        table = evaluating_terms(self.design.basis).table
        index = points.astype(np.int64) - UNUSABLE
        if axis is None:
            return depths_at(self._coefficients[TALLIES:], table[index])
        step = self.design.basis.stencil * (np.arange(self.design.dims) == axis)
        depths = [depths_at(self._coefficients[TALLIES:], table[index + n * step]) for n in STENCIL]
        return np.array(list(STENCIL.values())) @ np.array(depths)

    def snapshot(self) -> Snapshot:
        return Snapshot(self._words(), self._maps.copy(), self._ids.copy(), self._last_label, self._phase)

    def close(self) -> None:
        """The model holds nothing that needs releasing."""

    def _words(self) -> Words:
        return (self._moments.T & WORD_MASK).astype(np.uint16, order="C")
