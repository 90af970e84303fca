"""A calibrated device, and the samples' way through it."""

from dataclasses import replace

from .hw import open_device
from .results import Report, Result
from .samples import Samples
from .state import State
from .sw_model.device import Tallies
from .view import View
from .window import labels_of


class Run:
    def __init__(self, device: str, state: State, freeze: bool = False) -> None:
        self._start, self.window, self._strays = state, state.window, state.strays
        self.frozen = freeze
        self._seen = Tallies.of(state.snapshot.moments).samples
        self._lost_events = 0
        self._view: View | None = None
        self._device = open_device(device, state.window.design)
        try:
            self._device.load(state.settings, state.snapshot)
            if freeze:
                self._freeze()
        except BaseException:
            self._device.close()
            raise

    def learn(self, samples: Samples, watch: bool = True) -> Result:
        self._view = None
        codes = self.window.encode(samples)
        answers = self._device.learn(codes)
        self._seen += len(codes)
        self._lost_events += answers.lost_events
        return Result(
            labels_of(answers.results), self.window.densities(answers.results, codes), answers.events
        )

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

    def _freeze(self) -> None:
        """Label by the final map. The pending one stays, so that a survey still gives that same map."""
        settings, snapshot = self._start.settings, self._start.snapshot
        maps = snapshot.maps.copy()
        maps[0] = self._device.survey().map
        # At a refresh of 1 a device would label by the pending map.
        frozen = replace(settings, freeze=True, refresh=max(2, settings.refresh))
        self._device.load(frozen, replace(snapshot, maps=maps))
