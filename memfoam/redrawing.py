"""Maps and ids for moments that the host has changed."""

from dataclasses import replace

import numpy as np

from .sw_model.design import Design
from .sw_model.device import Event, Settings, Snapshot, Tallies
from .sw_model.formats import UNUSABLE
from .sw_model.model import Model


def redraw(design: Design, settings: Settings, snapshot: Snapshot) -> tuple[Snapshot, list[Event]]:
    """Bring both maps and the ids up to date with the moments, as the end of an epoch would."""
    model = Model(design)
    model.load(replace(settings, refresh=1, forgetting=0), replace(snapshot, phase=0))
    events = model.learn(np.full((1, design.dims), UNUSABLE, np.int16)).events
    drawn, seen = model.snapshot(), Tallies.of(snapshot.moments).samples
    redrawn = replace(snapshot, maps=drawn.maps[[1, 1]], ids=drawn.ids, last_label=drawn.last_label)
    return redrawn, [event._replace(sample=seen) for event in events]
