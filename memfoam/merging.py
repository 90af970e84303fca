"""Adding up what several learners have learned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .redrawing import redraw
from .state import State
from .sw_model.device import Snapshot, Tallies, to_integers, to_words
from .sw_model.errors import MemfoamError


def merged(named: Sequence[tuple[str, State]]) -> State:
    """The exact sum of the states' moments, with ids given out afresh so that their order cannot matter."""
    if not named:
        raise MemfoamError("there is nothing to merge; give at least one state")
    (first_name, first), states = named[0], [state for _, state in named]
    for name, state in named[1:]:
        for (setting, ours), theirs in zip(_shared(first).items(), _shared(state).values(), strict=True):
            if ours != theirs:
                raise MemfoamError(
                    f"cannot merge {first_name} and {name}: they differ in {setting} ({ours} against "
                    f"{theirs}); learn them with the same settings, giving both the width and the range"
                )
    window, design = first.window, first.window.design
    if sum(Tallies.of(state.snapshot.moments).weight for state in states) > 2.0**design.full_bits:
        raise MemfoamError(f"the states hold more than 2^{design.full_bits} samples; merge fewer of them")

    # What each recording chose for itself leaves the moments alone: take the longest and the strictest.
    settings = replace(
        first.settings,
        refresh=max(state.settings.refresh for state in states),
        rule=max(state.settings.rule for state in states),
    )
    options = replace(
        first.options,
        terms=design.terms,
        width=tuple(window.widths.tolist()),
        range=first.options.range and tuple(window.ranges),
        refresh=settings.refresh,
    )
    sums = [sum(column) for column in zip(*(to_integers(s.snapshot.moments) for s in states), strict=True)]
    snapshot, _ = redraw(design, settings, replace(Snapshot.empty(design), moments=to_words(sums)))
    return State(options, window, settings, snapshot, strays=None)


def _shared(state: State) -> dict[str, Any]:
    design, axes, options = state.window.design, state.window.axes, state.options
    return {
        "dimensions": design.dims,
        "series": design.series,
        "terms": design.terms,
        "scale": options.scale,
        "range": [axis.range or "automatic" for axis in axes],
        "width": [axis.width for axis in axes],
        "window centre": [axis.centre for axis in axes],
        "asinh knee": [axis.knee for axis in axes],
        "memory": options.memory,
        "refresh": state.settings.refresh if options.memory else None,
        "significance": options.significance,
        "floor": options.floor,
    }
