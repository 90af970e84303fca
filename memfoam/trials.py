"""Choosing the width by trying several on the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .placing import Placing
from .samples import Floats
from .sw_model.design import Design
from .sw_model.device import SIGNIFICANCE, Rule, Settings, Snapshot
from .sw_model.formats import MAX_REFRESH
from .sw_model.model import Model
from .wandering import correlation_time
from .window import Labels, Window, labels_of, warp

SMOOTHING = 0.8  #: The first width tried is this times the deviation times n^(-1/(dims + 4)).
NARROWING = 2**-0.5
SPIKE_TAILS = (0.005, 0.025)  #: Tails to try leaving out, in case they are only scattered spikes.
Marks = Sequence[tuple[float, float]]  #: Significance and dip. A well scores for each pair that it meets.
CLEAR_WELLS = ((3.0, 0.5), (3.5, 0.7), (5.0, 0.1))
SEPARATE_WELLS = ((SIGNIFICANCE[2], 0.85),)
SPARSE_PLANE = 1000  #: With fewer samples, an axis that holds only noise may need a wider dent.
OBLONG = np.array([[3.0, 1.0], [1.0, 3.0]])
HARMLESS_CORRELATION, WANDERING_POWER = 10, 0.29


def caution(correlation: float) -> float:
    """The factor on significance for a correlation time. The wider dent that goes with it does the rest."""
    return float(max(1, correlation / HARMLESS_CORRELATION) ** WANDERING_POWER)


class Choice(NamedTuple):
    window: Window
    score: int


@dataclass(frozen=True)
class Trials:
    design: Design
    stretches: Sequence[
        Floats
    ]  #: Each is learned by itself. Rows of NaN part samples that were not consecutive.
    count: float  #: How many samples the real landscape will hold.
    correlation: float = 1.0

    def best(self, placings: Sequence[Placing]) -> Choice:
        """The widest window that shows the most clear wells."""
        best = self._best_of(placings)
        for tail in SPIKE_TAILS:
            trimmed = [placing.trimmed(tail) for placing in placings]
            shrinks = any(
                2 * np.ptp(new.bulk) < np.ptp(old.bulk) for old, new in zip(placings, trimmed, strict=True)
            )
            if shrinks and all(np.ptp(new.bulk) for new in trimmed):
                choice = self._best_of(trimmed)
                if choice.score > best.score and self._keeps_categories(best.window, choice.window):
                    best = choice
        return best

    def correlation_in(self, window: Window) -> float:
        times = [
            correlation_time(window.encode(stretch) / self.design.basis.codes_per_width, labels)
            for stretch, labels in zip(self.stretches, self._labels(window), strict=True)
        ]
        return float(np.median(times))

    def _best_of(self, placings: Sequence[Placing]) -> Choice:
        def window(widths: Floats, tight: bool = False) -> Window:
            axes = (placing.axis(width, tight) for placing, width in zip(placings, widths, strict=True))
            return Window(self.design, tuple(axes))

        ladder, nothing = [self._first_widths(placings)], np.zeros(len(placings))
        while window(ladder[-1]) != window(nothing):
            ladder.append(ladder[-1] * NARROWING)
        best = self._highest([*map(window, ladder), window(nothing, tight=True)], CLEAR_WELLS)
        if self.design.dims == 2 and self.count < SPARSE_PLANE:
            oblong = [window(widths * factors) for widths in ladder for factors in OBLONG]
            # An oblong dent makes shallow wells on any curved ridge, so only separate ones count.
            chosen = self._highest([best.window, *oblong], SEPARATE_WELLS).window
            return best if chosen == best.window else Choice(chosen, self._score(chosen, CLEAR_WELLS))
        return best

    def _first_widths(self, placings: Sequence[Placing]) -> Floats:
        deviations = [
            [placing.deviation(warp(x, placing.knee)) for placing, x in zip(placings, stretch.T, strict=True)]
            for stretch in self.stretches
        ]
        independent = max(1.0, self.count / self.correlation)
        return SMOOTHING * np.median(deviations, axis=0) * independent ** (-1 / (self.design.dims + 4))

    def _highest(self, windows: Sequence[Window], marks: Marks) -> Choice:
        """The first of those that score most."""
        choices = (Choice(window, self._score(window, marks)) for window in dict.fromkeys(windows))
        return max(choices, key=lambda choice: choice.score)

    def _score(self, window: Window, marks: Marks) -> int:
        factor, score = caution(self.correlation), 0
        for stretch in self.stretches:
            model = self._learned(window, stretch)
            moments_only = replace(Snapshot.empty(self.design), moments=model.snapshot().moments)
            for significance, dip in marks:
                rule = Rule.of(self.design, significance * factor, 1 - (1 - dip) / factor**2)
                model.load(replace(Settings.after_reset(self.design), rule=rule), moments_only)
                score += int(np.count_nonzero(np.bincount(labels_of(model.survey().map) + 1)[1:]))
        return score

    def _keeps_categories(self, wide: Window, narrow: Window) -> bool:
        for before, after in zip(self._labels(wide), self._labels(narrow), strict=True):
            kept = np.bincount(before + 1, after >= 0)[1:]
            if np.any(2 * kept < np.bincount(before + 1)[1:]):
                return False
        return True

    def _labels(self, window: Window) -> Iterator[Labels]:
        for stretch in self.stretches:
            yield labels_of(
                window.look_up(self._learned(window, stretch).survey().map, window.encode(stretch))
            )

    def _learned(self, window: Window, stretch: Floats) -> Model:
        model = Model(self.design)
        model.load(replace(Settings.after_reset(self.design), refresh=MAX_REFRESH))
        model.learn(window.encode(stretch))
        return model
