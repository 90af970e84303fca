"""A calibrated device, and the samples' way through it."""

from dataclasses import replace

import numpy as np

from .carrying import carried, widened
from .hw import open_device, require_design
from .results import Report, Result
from .samples import Samples
from .state import State
from .sw_model.device import Codes, Device, Event, Tallies
from .view import View
from .widening import Departure, watch
from .window import labels_of

BLOCK = 1 << 17  #: Samples that stay in the cache on their way from floats to results.


class Run:
    def __init__(self, device: str, state: State, freeze: bool = False, board: Device | None = None) -> None:
        """`board` is the device, if it is open already. The run closes it."""
        self._start, self.window, self._strays = state, state.window, state.strays
        self.device_name, self.frozen = device, freeze
        self._keep_width = any(state.options.widths(state.window.design.dims))
        self._seen = Tallies.of(state.snapshot.moments).samples
        self._lost_events = 0
        self._view: View | None = None
        self._device = board or open_device(device, state.window.design)
        try:
            require_design(device, self._device, state.window.design)
            self._device.load(state.settings, state.snapshot)
            if freeze:
                self._freeze()
        except BaseException:
            self._device.close()
            raise

    def learn(self, samples: Samples, suited: bool = False) -> Result:
        """If the window was chosen to suit these very samples, they do not move it."""
        self._view = None
        result = Result(np.empty(len(samples), np.int16), np.empty(len(samples)), [])
        start = 0
        while start < len(samples):
            block = samples[start : start + BLOCK]
            codes, departure = self.window.encode(block), None
            if self._strays is not None and not suited and not self.frozen:
                departure, self._strays = watch(
                    self.window, self._keep_width, self._strays, self._seen, block, codes
                )
            stop = start + (departure.row if departure else len(block))
            if stop > start:
                self._send(codes[: stop - start], result, slice(start, stop))
            if departure:
                result.events.extend(self._move(departure))
            start = stop
        return result

    @property
    def view(self) -> View:
        self._view = self._view or View(self._device, self.window)
        return self._view

    def report(self) -> Report:
        survey, window = self.view.survey, self.window
        _, samples, outside, skipped = survey.tallies
        return Report(
            samples,
            outside,
            skipped,
            window.widths.tolist(),
            window.ranges,
            self.view.categories,
            bool(survey.crowded),
            self._device.retries,
            self._lost_events,
        )

    def state(self) -> State:
        if self.frozen:
            return self._start
        return replace(self._start, window=self.window, snapshot=self._device.snapshot(), strays=self._strays)

    def close(self) -> None:
        self._device.close()

    def _send(self, codes: Codes, result: Result, rows: slice) -> None:
        answers = self._device.learn(codes)
        self._seen += len(codes)
        self._lost_events += answers.lost_events
        result.label[rows] = labels_of(answers.results)
        self.window.densities(answers.results, codes, out=result.density[rows])
        result.events.extend(answers.events)

    def _move(self, departure: Departure) -> list[Event]:
        map, settings = self._device.survey().map, self._start.settings
        snapshot = self._device.snapshot()
        window = widened(self.window, self._keep_width, map, snapshot.ids, departure.places)
        snapshot, events = carried(self.window, window, settings, snapshot, map, departure)
        self._device.load(settings, snapshot)
        self.window = window
        return events

    def _freeze(self) -> None:
        """Label by the final map. The pending one stays, so that a survey still gives that same map."""
        settings, snapshot = self._start.settings, self._start.snapshot
        maps = snapshot.maps.copy()
        maps[0] = self._device.survey().map
        # At a refresh of 1 a device would label by the pending map.
        frozen = replace(settings, freeze=True, refresh=max(2, settings.refresh))
        self._device.load(frozen, replace(snapshot, maps=maps))
