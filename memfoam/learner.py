"""The Python interface."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, fields
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .atomic import PathLike
from .calibration import calibrate
from .hw import MADE_TO_ORDER, open_device
from .merging import merged
from .options import Options
from .results import Landscape, Map, Report, Result, Velocity
from .run import Run
from .samples import Floats, Samples, as_points, as_samples
from .state import State
from .sw_model.device import Snapshot
from .sw_model.errors import MemfoamError
from .window import Labels

if TYPE_CHECKING:
    from .sw_model.thesis.moments import Shape

FIRST_SAMPLES = {1: 512, 2: 1024}  #: What `follow` calibrates on, by the number of dimensions.
OPTIONS = tuple(field.name for field in fields(Options))


class Learner:
    """Learns the landscape of a stream, and labels each sample with the well that it would roll into.

    Every setting is in the samples' own units, and any that is left out is chosen from the samples.

    Args:
        device: "model", "sim", or the serial port or pyserial URL of a board. All give the same bits.
        series: "mehler", "gram-charlier" or "legendre".
        terms: Keeps orders 0 to `terms` - 1. A board has its own number.
        width: The standard deviation of a dent: one number, or one an axis.
        range: The samples to learn, as (low, high) or one such pair an axis. It fixes the window.
        memory: The time constant of forgetting, in samples. Without it nothing is forgotten.
        refresh: The samples in an epoch. The map changes once an epoch.
        scale: "linear", or "asinh" for samples that span decades.
        significance: By how many standard errors a well must stand out to be a category.
        floor: The shallowest category, as a share of the deepest.
    """

    labels_: Labels  #: The final label of each sample of the latest `fit` or `partial_fit`.

    def __init__(
        self,
        *,
        device: str = "model",
        series: str = "mehler",
        terms: int | None = None,
        width: Any = None,
        range: Any = None,
        memory: float | None = None,
        refresh: int | None = None,
        scale: str = "linear",
        significance: float | None = None,
        floor: float | None = None,
    ) -> None:
        self.device, self.series, self.terms = device, series, terms
        self.width, self.range, self.scale = width, range, scale
        self.memory, self.refresh = memory, refresh
        self.significance, self.floor = significance, floor
        self._run: Run | None = None
        self._options()

    # Learning

    def learn(self, x: Any) -> Result:
        """Stream samples through the device. Unless it is calibrated already, they choose the settings."""
        samples = as_samples(x, self.dims)
        if self._run:
            return self._run.learn(samples)
        if not len(samples):
            return Result(np.empty(0, np.int16), np.empty(0), [])
        return self._begin(samples)

    def calibrate(self, chunks: Callable[[], Iterable[Any]]) -> Self:
        """Start afresh, with settings that suit a whole recording, but learn nothing.

        The window is then fixed, unless there is a `memory` and the recording drifts too far for one window.
        """
        self._start(_alike(chunks()), whole=True)
        return self

    def follow(self, chunks: Iterable[Any]) -> Iterator[tuple[Samples, Result]]:
        """Learn a stream of any length, with results that do not depend on how it is cut into chunks."""
        stream = _alike(chunks, self.dims)
        if not self._run:
            held: list[Samples] = []
            try:
                for chunk in stream:
                    held.append(chunk.copy())  # its source may use the array again
                    if sum(map(len, held)) >= FIRST_SAMPLES[chunk.shape[1]]:
                        break
            except (KeyboardInterrupt, MemfoamError):
                if held:  # what came before the stream broke off still counts
                    yield from self._begin_following(np.concatenate(held))
                raise
            if held:
                yield from self._begin_following(np.concatenate(held))
        for chunk in stream:
            yield chunk, self.learn(chunk)

    # Reading, which changes nothing

    @property
    def dims(self) -> int | None:
        """The number of dimensions, or None until the learner is calibrated."""
        return self._run.window.design.dims if self._run else None

    def report(self) -> Report:
        """The categories and the counts, as of the latest sample."""
        return self._started.report()

    def map(self) -> Map:
        """The cells that `predict` labels by."""
        return self._started.view.map()

    def landscape(self, points: Any = None) -> Landscape:
        """The density -V across the window, or at the nearest points to `points` that the device can take."""
        return self._started.view.landscape(None if points is None else self._points(points))

    def velocity(self, points: Any = None) -> Velocity:
        """-∂V/∂x, likewise."""
        return self._started.view.velocity(None if points is None else self._points(points))

    def trajectory(self, start: Any) -> Floats:
        """The path of a particle from `start` to the bottom of its well."""
        return self._started.view.trajectory(self._points(start))

    def moments(self) -> Floats:
        """The thesis's μ_j, the mean of x^j, for j below `terms`. Mehler's series does not keep them."""
        from .statistics import raw_moments  # it needs SciPy

        return raw_moments(self._started.state())

    def shape(self) -> "Shape":
        """The mean, variance, skewness and kurtosis, from the same moments."""
        from .statistics import shape

        return shape(self._started.state())

    # State

    def save(self, path: PathLike) -> None:
        """Write all that is needed to carry on bit for bit. The file is replaced whole or not at all."""
        self._started.state().save(path)

    @classmethod
    def load(cls, path: PathLike, device: str = "model", freeze: bool = False) -> Self:
        """Carry on from a saved state. With `freeze`, label by its final map and learn nothing."""
        return cls._from_state(State.load(path), device, freeze)

    def close(self) -> None:
        """Release the device. What a board has learned is gone from the learner, unless it was saved."""
        if self._run and self._run.device_name != "model":
            run, self._run = self._run, None
            run.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_run": self._run and (self._run.state().to_bytes(), self._run.frozen)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _run=None)
        if attributes["_run"]:
            data, frozen = attributes["_run"]
            self._run = Run(self.device, State.from_bytes(data), frozen)

    # The habits of scikit-learn

    def fit(self, X: Any, y: object = None) -> Self:
        """Start afresh, calibrate on `X` and learn it."""
        samples = as_samples(X)
        self._start([samples], whole=True)
        return self.partial_fit(samples)

    def partial_fit(self, X: Any, y: object = None) -> Self:
        samples = as_samples(X, self.dims)
        self.learn(samples)
        self.labels_ = self.predict(samples)
        return self

    def predict(self, X: Any) -> Labels:
        """The label of each sample by the map of everything learned so far, or -1."""
        return self._started.view.labels(as_samples(X, self.dims))

    def fit_predict(self, X: Any, y: object = None) -> Labels:
        return self.fit(X).labels_

    def score_samples(self, X: Any) -> Floats:
        """The logarithm of the density at each sample."""
        return self._started.view.log_density(as_samples(X, self.dims))

    def score(self, X: Any, y: object = None) -> float:
        """The log-likelihood of the usable samples."""
        return float(np.nansum(self.score_samples(X)))

    @property
    def cluster_centers_(self) -> Floats:
        """Row i is the bottom of the well with id i, or NaN if no category has that id now."""
        if not self._run:
            raise _NotFitted
        categories = self._run.view.categories
        centres = np.full((categories[-1].id + 1 if categories else 0, len(self._run.window.axes)), np.nan)
        for category in categories:
            centres[category.id] = category.center
        return centres

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("device", *OPTIONS)}

    def set_params(self, **params: Any) -> Self:
        """Change settings. They take effect at the next `fit` or `calibrate`."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise MemfoamError(f"there is no setting {name!r}; choose from {', '.join(known)}")
        type(self)(**known | params)
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._run is not None

    def __sklearn_tags__(self) -> Any:
        from importlib import import_module

        utils = import_module("sklearn.utils")  # only scikit-learn itself calls this
        inputs = utils.InputTags(one_d_array=True, allow_nan=True)
        return utils.Tags("clusterer", utils.TargetTags(required=False), input_tags=inputs)

    def __repr__(self) -> str:
        defaults = {"device": "model", **asdict(Options())}
        changed = {k: v for k, v in self.get_params().items() if repr(v) != repr(defaults[k])}
        return f"Learner({', '.join(f'{name}={value!r}' for name, value in changed.items())})"

    @classmethod
    def _from_state(cls, state: State, device: str, freeze: bool = False) -> Self:
        learner = cls(device=device, **asdict(state.options))
        learner._run = Run(device, state, freeze)
        return learner

    @property
    def _started(self) -> Run:
        if not self._run:
            raise _NotFitted
        return self._run

    def _options(self) -> Options:
        if not isinstance(self.device, str):
            raise MemfoamError(f'device must be "model", "sim" or the name of a port, not {self.device!r}')
        return Options.checked(**{name: getattr(self, name) for name in OPTIONS})

    def _points(self, x: Any) -> Samples:
        return as_points(x, self._started.window.design.dims)

    def _start(self, chunks: Iterable[Samples], *, whole: bool, endless: bool = False) -> bool:
        """Returns whether the window will have to move during these very samples."""
        options, chunks, board = self._options(), iter(chunks), None
        with ExitStack() as on_failure:
            if self.device not in MADE_TO_ORDER and (first := next(chunks, None)) is not None:
                chunks, dims = chain([first], chunks), first.shape[1]
                if self._run and self._run.device_name == self.device:
                    options = options.suiting(self._run.window.design, dims)
                else:
                    board = on_failure.enter_context(closing(open_device(self.device, options.design(dims))))
                    options = options.suiting(board.design, dims)
            window, settings, drifts = calibrate(options, chunks, whole=whole, endless=endless)
            if self._run:
                run, self._run = self._run, None
                run.close()
            on_failure.pop_all()
        vars(self).pop("labels_", None)
        strays = () if drifts or not (whole or options.range) else None
        state = State(options, window, settings, Snapshot.empty(window.design), strays)
        self._run = Run(self.device, state, board=board)
        return drifts

    def _begin(self, samples: Samples, endless: bool = False) -> Result:
        drifts = self._start([samples], whole=False, endless=endless)
        return self._started.learn(samples, suited=not drifts)

    def _begin_following(self, held: Samples) -> Iterator[tuple[Samples, Result]]:
        wanted = FIRST_SAMPLES[held.shape[1]]
        first, rest = held[:wanted], held[wanted:]
        yield first, self._begin(first, endless=len(first) == wanted)
        if len(rest):
            yield rest, self.learn(rest)


class _NotFitted(MemfoamError, AttributeError):
    """Also an AttributeError, so that `hasattr(learner, "cluster_centers_")` is False."""

    def __init__(
        self, message: str = "the learner is empty or closed; call learn, fit or load first"
    ) -> None:
        super().__init__(message)


def merge(states: Iterable[PathLike | Learner], device: str = "model") -> Learner:
    """A learner that holds the exact sum of saved states, or of learners, that share their settings."""
    if isinstance(states, str | os.PathLike | Learner):
        raise MemfoamError("merge takes a list of states; put them in brackets")
    named = [
        (f"learner {number}", item._started.state())
        if isinstance(item, Learner)
        else (str(item), State.load(item))
        for number, item in enumerate(states, 1)
    ]
    return Learner._from_state(merged(named), device)


def _alike(chunks: Iterable[Any], dims: int | None = None) -> Iterator[Samples]:
    """The chunks that hold samples, all of the first one's dimensions."""
    for chunk in chunks:
        samples = as_samples(chunk, dims)
        if len(samples):
            dims = samples.shape[1]
            yield samples
