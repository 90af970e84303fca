"""The plastic dynamical system in floating point: the reference that everything else approximates.

Samples have shape (n,) or (n, dims). Points `x` have any leading shape, followed by the shape of one sample.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from scipy.special import exprel

Floats = NDArray[np.float64]

_PAIRS_PER_BLOCK = 1 << 18  # keeps the table of points against samples in cache
_PROBES_PER_WIDTH = 32
_LONGEST_STEP = 0.2  # in widths, as is the next
_AT_REST = 1e-7
_DURATIONS = 2.0 ** np.arange(-24, 24, 0.5)


class PDS:
    """A landscape into which every sample presses a Gaussian dent (eq. 3.11).

    `width` is the dent's standard deviation: one number, or one an axis.
    """

    def __init__(self, width: ArrayLike) -> None:
        self.width = np.asarray(width, dtype=float)
        if not np.all(self.width > 0):
            raise ValueError(f"width must be positive, not {self.width}")
        self._samples: Floats = np.empty(0)
        self._weights: Floats = np.empty(0)

    def learn(self, samples: ArrayLike) -> None:
        """Add a dent of weight 1 for each sample."""
        new = np.array(samples, dtype=float, ndmin=1)
        if new.ndim > 2 or self.width.size not in (1, _as_rows(new).shape[1]):
            raise ValueError(f"samples of shape {new.shape} do not suit {self.width.size} width(s)")
        if not np.all(np.isfinite(new)):
            raise ValueError("samples must be finite")
        self._samples = np.concatenate([self._samples, new]) if len(self._samples) else new
        self._weights = np.concatenate([self._weights, np.ones(len(new))])

    def forget(self, factor: float) -> None:
        """Scale the weight of everything learnt so far. The landscape is the weighted mean of the dents."""
        if not 0 <= factor <= 1:
            raise ValueError(f"factor must lie between 0 and 1, not {factor}")
        weights = self._weights * factor
        self._samples, self._weights = self._samples[weights > 0], weights[weights > 0]

    def landscape(self, x: ArrayLike) -> Floats:
        """V: flat at first (eq. 3.9), and then negative, with -V integrating to 1."""
        if not len(self._samples):
            return np.zeros(np.shape(x)[: np.ndim(x) - self.width.ndim])
        log_density, _, _ = self._survey(self._in_widths(x))
        return -np.exp(log_density).reshape(np.shape(x)[: np.ndim(x) + 1 - self._samples.ndim])

    def velocity(self, x: ArrayLike) -> Floats:
        """-∂V/∂x (eq. 3.1), in the shape of `x`."""
        if not len(self._samples):
            return np.zeros(np.shape(x))
        log_density, pull, _ = self._survey(self._in_widths(x))
        return (np.exp(log_density)[:, None] * pull / self.width).reshape(np.shape(x))

    def settle(self, x: ArrayLike) -> Floats:
        """Where particles released at `x` come to rest under eq. 3.1, in the shape of `x`.

        Each axis is measured in its own width, so that no basin depends on the choice of units.
        """
        if not len(self._samples):
            return np.array(x, dtype=float)
        start = self._in_widths(x)
        rest = self._settle_on_line(start) if start.shape[1] == 1 else self._roll(start)
        return (rest * self.width + self._samples[0]).reshape(np.shape(x))

    def _in_widths(self, x: ArrayLike) -> Floats:
        """Points as rows, measured from the first sample so that a large offset costs no precision."""
        origin = self._samples[0]
        if origin.size > 1 and np.shape(x)[-1:] != origin.shape:
            raise ValueError(f"points of shape {np.shape(x)} do not end in {origin.size} coordinates")
        return ((np.asarray(x, dtype=float) - origin) / self.width).reshape(-1, origin.size)

    def _survey(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """log(-V) with its gradient (the pull) and Hessian, in widths. These never underflow, as V does."""
        samples = self._in_widths(self._samples)
        count, dims = samples.shape
        products = (samples[:, :, None] * samples[:, None, :]).reshape(count, -1)
        powers = np.column_stack([np.ones(count), samples, products])
        log_weights = np.log(self._weights) - np.log(self._weights.sum()) - _log_volume(self.width, dims)

        largest, sums = np.empty(len(points)), np.empty((len(points), powers.shape[1]))
        for block in _blocks(len(points), count):
            log_dents = log_weights - cdist(points[block], samples, "sqeuclidean") / 2
            largest[block] = log_dents.max(axis=1)
            # The floor keeps subnormal numbers, which are slow, out of the product.
            sums[block] = np.exp(np.maximum(log_dents - largest[block, None], -300)) @ powers

        mean, mean_product = np.split(sums[:, 1:] / sums[:, :1], [dims], axis=1)
        covariance = mean_product.reshape(-1, dims, dims) - mean[:, :, None] * mean[:, None, :]
        return largest + np.log(sums[:, 0]), mean - points, covariance - np.eye(dims)

    def _settle_on_line(self, start: Floats) -> Floats:
        """On a line, wells and ridges alternate, and finding them settles every particle at once."""
        # The bottom of a well is always within one width of a sample, so gaps need no probes.
        occupied = np.unique(np.floor(self._in_widths(self._samples)))
        probes = np.unique(occupied[:, None] + np.arange(-1, 2.1, 1 / _PROBES_PER_WIDTH))
        rightwards = self._survey(probes[:, None])[1][:, 0] > 0

        def pull(point: float) -> float:
            return float(self._survey(np.array([[point]]))[1][0, 0])

        def turning_point(left: float, right: float) -> float:
            if pull(left) * pull(right) > 0:  # it lies on a probe, and rounding has moved it across
                return min(left, right, key=lambda point: abs(pull(point)))
            return brentq(pull, left, right)

        turns = np.array([turning_point(*probes[i : i + 2]) for i in np.flatnonzero(np.diff(rightwards))])
        bottoms, ridges = turns[::2], turns[1::2]
        return bottoms[np.searchsorted(ridges, start)]

    def _roll(self, start: Floats) -> Floats:
        """Follow the pull, which has the same paths as the velocity but does not die away in the tails."""
        points, last_step = start.copy(), np.zeros_like(start)
        reach = np.full(len(points), _LONGEST_STEP)
        moving = np.arange(len(points))
        while len(moving):
            _, pull, hessian = self._survey(points[moving])
            step = _linearised_flow(pull, hessian, reach[moving] * np.linalg.norm(pull, axis=1).clip(min=1))
            overshot = np.sum(step * last_step[moving], axis=1) < 0
            reach[moving[overshot]] /= 2  # or it could hop across a narrow well for ever
            points[moving] += step
            last_step[moving] = step
            moving = moving[(np.linalg.norm(step, axis=1) > _AT_REST) & (reach[moving] > _AT_REST)]
        return points


def dents(samples: ArrayLike, x: ArrayLike, width: ArrayLike) -> Floats:
    """g(x - η) of eq. 3.4, with a row for each sample and a column for each of a list of points."""
    width = np.asarray(width, dtype=float)
    centres, points = _as_rows(samples) / width, _as_rows(x) / width
    return np.exp(-cdist(centres, points, "sqeuclidean") / 2 - _log_volume(width, centres.shape[1]))


def evolve(
    samples: ArrayLike, x: ArrayLike, width: ArrayLike, *, elasticity: float = 0.0, time_step: float = 1.0
) -> Floats:
    """Eq. 3.10 to the letter: V at a list of points, with a row for the moment after each sample.

    With `elasticity` (the thesis's k) above zero, the whole landscape flattens as 1/n. Its shape is that of a
    `PDS` told to `forget(1 - elasticity * time_step)` before every sample.
    """
    history = dents(samples, x, width)
    landscape = np.zeros(history.shape[1])
    for n, dent in enumerate(history):
        landscape = n / (n + 1) * (1 - elasticity * time_step) * landscape - dent / (n + 1)
        history[n] = landscape
    return history


def _linearised_flow(pull: Floats, hessian: Floats, reach: Floats) -> Floats:
    """The exact path through the linearised field, as far as `reach` allows: in a well, Newton's step."""
    rates, axes = np.linalg.eigh(hessian)
    durations = _DURATIONS[:, None, None]
    steps = durations * exprel(np.minimum(durations * rates, 100)) * np.einsum("nij,ni->nj", axes, pull)
    longest = np.sum(np.linalg.norm(steps[1:], axis=2) <= reach, axis=0)
    return np.einsum("nij,nj->ni", axes, steps[longest, np.arange(len(pull))])


def _as_rows(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=float)
    return array[:, None] if array.ndim == 1 else array


def _log_volume(width: Floats, dims: int) -> float:
    return float(np.log(np.sqrt(2 * np.pi) * np.broadcast_to(width, dims)).sum())


def _blocks(points: int, samples: int) -> Iterator[slice]:
    size = max(1, _PAIRS_PER_BLOCK // samples)
    return (slice(start, start + size) for start in range(0, points, size))
