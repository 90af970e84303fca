"""Between the user's units and the device's codes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .samples import Floats, Samples
from .sw_model import formats as f
from .sw_model.design import Design
from .sw_model.device import Codes, Conditioning, Words
from .sw_model.model import look_up

Labels = NDArray[np.int16]
MARGIN = 2.0  #: Widths between the bulk of the samples and the edge of an automatic window.


def warp(values: Any, knee: float | None) -> Any:
    """The scale on which all dents are equally wide: linear up to `knee`, and logarithmic beyond."""
    if knee is None:
        return values
    with np.errstate(over="ignore"):
        return knee * np.arcsinh(np.asarray(values, float) / knee)


def unwarp(values: Any, knee: float | None) -> Any:
    return values if knee is None else knee * np.sinh(np.clip(values / knee, -300, 300))


def room(design: Design, margin: float = MARGIN) -> float:
    """How many widths either side of the centre an automatic window gives to the bulk of the samples."""
    window = design.basis.window
    return window - min(margin, window / 4) if design.series == "mehler" else window * 0.9


@dataclass(frozen=True)
class Axis:
    centre: float  #: On the warped scale, as is the width.
    width: float
    knee: float | None = None
    range: tuple[float, float] | None = None  #: What is accepted, if not all that the series can reach.


@dataclass(frozen=True)
class Window:
    """Where a design's window lies in the user's units."""

    design: Design
    axes: tuple[Axis, ...]

    @property
    def widths(self) -> Floats:
        return np.array([axis.width for axis in self.axes])

    @property
    def centres(self) -> Floats:
        return np.array([axis.centre for axis in self.axes])

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """For each axis, the lowest and highest sample that is learned."""
        reach = self.design.basis.reach
        ends = self.decode(np.array([[-reach], [reach]])).T.tolist()
        return [axis.range or (low, high) for axis, (low, high) in zip(self.axes, ends, strict=True)]

    @cached_property
    def cell_points(self) -> NDArray[np.int64]:
        """The point of each cell of the map, as codes."""
        return lattice(self.design.grid.points, self.design.dims)

    def moved(self, centres: Floats, widths: Floats) -> "Window":
        places = zip(self.axes, centres.tolist(), widths.tolist(), strict=True)
        return replace(self, axes=tuple(replace(axis, centre=c, width=w) for axis, c, w in places))

    def unbounded(self) -> "Window":
        """The landscape goes on beyond the range of the samples."""
        return replace(self, axes=tuple(replace(axis, range=None) for axis in self.axes))

    def warped(self, samples: Samples) -> Samples:
        if all(axis.knee is None for axis in self.axes):
            return samples
        return np.column_stack([warp(x, axis.knee) for x, axis in zip(samples.T, self.axes, strict=True)])

    def unwarped(self, places: Floats) -> Floats:
        return np.column_stack([unwarp(x, axis.knee) for x, axis in zip(places.T, self.axes, strict=True)])

    def encode(self, samples: Samples) -> Codes:
        codes = np.empty(samples.shape, np.int16)
        basis, warped = self.design.basis, self.warped(samples)
        for index, (axis, ends) in enumerate(zip(self.axes, self.ranges, strict=True)):
            # Warping may round, so the range is judged on the samples as they came.
            gain = basis.codes_per_width / axis.width
            columns = _column(samples, index), _column(warped, index)
            if len(self.axes) == 1:
                _encode(*columns, *ends, axis.centre, gain, basis.reach, codes[:, 0])
            else:
                column = np.empty(len(codes), np.int16)
                _encode(*columns, *ends, axis.centre, gain, basis.reach, column)
                codes[:, index] = column
        return codes

    def positions(self, codes: NDArray[Any]) -> Floats:
        """Where codes lie on the warped scale."""
        return self.centres + codes * (self.widths / self.design.basis.codes_per_width)

    def decode(self, codes: NDArray[Any]) -> Floats:
        return self.unwarped(self.positions(codes))

    def squeeze(self, codes: NDArray[Any]) -> Floats:
        """The warp's derivative along each axis."""
        if all(axis.knee is None for axis in self.axes):
            return np.ones((1, len(self.axes)))
        knees = np.array([axis.knee or np.inf for axis in self.axes])
        return 1 / np.cosh(np.clip(self.positions(codes) / knees, -300, 300))

    def look_up(self, map: Words, codes: Codes) -> Words:
        return look_up(self.design, (Conditioning(),) * self.design.dims, map, codes)

    def densities(self, results: Words, codes: NDArray[Any], out: Floats | None = None) -> Floats:
        """The density that each result states, in the user's units."""
        densities = np.empty(len(results)) if out is None else out
        _read_table(DEPTHS * (self.design.gains.dent_density / self.widths.prod()), results, densities)
        if any(axis.knee for axis in self.axes):
            densities *= self.squeeze(codes).prod(axis=1)
        return densities


def _depths() -> Floats:
    codes = np.arange(1 << f.DENSITY_BITS)
    return np.where(codes, 2.0 ** ((codes - f.DENSITY_OF_ONE << f.DENSITY_DROPPED_BITS) / f.OCTAVE), 0)


DEPTHS = _depths()  #: For each density code, the landscape's depth in dents a sample.


def depths_of(results: Words) -> Floats:
    return DEPTHS[results % len(DEPTHS)]


def labels_of(results: Words) -> Labels:
    labels = (results >> f.DENSITY_BITS).view(np.int16)
    labels -= 1
    return labels


def lattice(line: NDArray[Any], dims: int) -> NDArray[Any]:
    """Every point whose coordinates are all in `line`, with x changing fastest."""
    return np.stack(np.meshgrid(*[line] * dims), axis=-1).reshape(-1, dims)


def _column(samples: Samples, index: int) -> Samples:
    """Contiguous, so that the loop vectorises, and of one mutability, so that it compiles once."""
    column = np.ascontiguousarray(samples[:, index]).view()
    column.flags.writeable = False
    return column


@njit(cache=True, nogil=True)
def _encode(
    x: Samples, warped: Samples, low: float, high: float, centre: float, gain: float, reach: int, codes: Codes
) -> None:
    for i in range(len(x)):
        code = min(max(np.rint((warped[i] - centre) * gain), -reach), reach)
        code = -f.LARGEST if x[i] < low else code
        code = f.LARGEST if x[i] > high else code
        codes[i] = np.int32(code if np.isfinite(x[i]) else f.UNUSABLE)


@njit(cache=True, nogil=True)
def _read_table(table: Floats, results: Words, values: Floats) -> None:
    for i in range(len(results)):
        values[i] = table[results[i] & (1 << f.DENSITY_BITS) - 1]
