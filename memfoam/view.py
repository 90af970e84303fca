"""Reading a device's landscape, which changes nothing in it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .results import Category, Landscape, Map, Velocity
from .samples import Floats, Samples, as_given
from .sw_model import formats as f
from .sw_model.device import Codes, Device
from .sw_model.errors import MemfoamError
from .window import Labels, Window, depths_of, labels_of, lattice

LANDSCAPE_POINTS = {1: 513, 2: 65}  #: Along each axis.
POINTS_AT_ONCE = 1 << 14
STRIDES_PER_WIDTH = 8
MAX_STRIDES = 2000


class View:
    """The landscape as of the latest sample. It is good until the device is given another."""

    def __init__(self, device: Device, window: Window) -> None:
        self._device, self._window = device, window
        self._design, self._basis = window.design, window.design.basis
        self.survey = device.survey()
        weight, gains = self.survey.tallies.weight, self._design.gains
        dents = 2.0 ** (self.survey.shift - gains.unit) / weight if weight > 0 else 0.0
        self._dent = gains.dent_density / float(window.widths.prod())
        self._unit = dents * self._dent

    def labels(self, samples: Samples) -> Labels:
        return labels_of(self._window.look_up(self.survey.map, self._window.encode(samples)))

    def map(self) -> Map:
        grid, window = self._design.grid, self._window
        used = slice(grid.first, grid.last + 1) if self._design.dims == 1 else slice(None)
        results, points = self.survey.map[used], window.cell_points[used]
        return Map(as_given(window.decode(points)), labels_of(results), window.densities(results, points))

    @cached_property
    def categories(self) -> list[Category]:
        labels, depths = labels_of(self.survey.map), depths_of(self.survey.map)
        ids = np.unique(labels[labels >= 0]).tolist()
        if not ids:
            return []
        cells = np.array([self._deepest_cell(np.where(labels == id, depths, -1)) for id in ids])
        centres = self._window.decode(self._bottoms_near(cells)).tolist()
        shares = np.bincount(labels + 1, depths)[1:] / (depths.sum() or 1)
        return [Category(id, centre, float(shares[id])) for id, centre in zip(ids, centres, strict=True)]

    def landscape(self, points: Samples | None) -> Landscape:
        x, codes, inside = self._place(points, self._basis.reach)
        density = self._evaluate(codes, inside) * self._unit * self._window.squeeze(codes).prod(axis=1)
        # A sum of dents is never negative, but the thesis's series can be.
        return Landscape(as_given(x), density.clip(min=0) if self._design.series == "mehler" else density)

    def log_density(self, samples: Samples) -> Floats:
        """Never below the level of the series' own ripple, so it is finite for every usable sample."""
        squeeze = self._window.squeeze(self._window.cell_points).prod(axis=1).min()
        deepest = depths_of(self.survey.map).max() or 1.0
        least = deepest * self._dent * squeeze * 2 ** (-f.VOID_BELOW_DEEPEST / f.OCTAVE)
        return np.log(np.maximum(self.landscape(samples).density, least))

    def velocity(self, points: Samples | None) -> Velocity:
        x, codes, inside = self._place(points, self._slope_reach)
        per_code = self._slopes(codes, inside) * self._unit / (12 * self._basis.stencil)
        velocity = per_code * self._basis.codes_per_width / self._window.widths * self._window.squeeze(codes)
        return Velocity(as_given(x), as_given(velocity))

    def trajectory(self, start: Samples) -> Floats:
        """Follow the velocity in even strides, and halve them at each turn back, down to one code."""
        if len(start) != 1 or not np.isfinite(start).all():
            raise MemfoamError("a trajectory starts from one finite point; call it once for each")
        x, codes, inside = self._place(start, self._slope_reach)
        if not inside[0] or not self._window.look_up(self.survey.map, codes)[0]:
            return as_given(x)  # flat ground, where the only slope is the series' ripple
        path, heading = [codes[0].astype(float)], np.zeros(self._design.dims)
        stride = self._basis.codes_per_width * min(1, self._basis.window / 6) / STRIDES_PER_WIDTH
        while stride >= 1 and len(path) < MAX_STRIDES:
            slope = self._slopes(np.rint(path[-1][None]).astype(np.int16), inside)[0]
            if not slope.any():
                break
            slope /= np.linalg.norm(slope)
            if slope @ heading < 0:
                stride /= 2
            following = np.clip(path[-1] + stride * slope, -self._slope_reach, self._slope_reach)
            if np.array_equal(following, path[-1]):
                break
            path.append(following)
            heading = slope
        return as_given(self._window.decode(np.array(path)))

    @property
    def _slope_reach(self) -> int:
        return self._basis.reach - 2 * self._basis.stencil

    def _place(self, points: Samples | None, reach: int) -> tuple[Floats, Codes, NDArray[np.bool_]]:
        """The nearest points that the device can evaluate, their codes, and which are within `reach`."""
        if points is None:
            half = LANDSCAPE_POINTS[self._design.dims] // 2
            codes = lattice(np.arange(-half, half + 1) * (reach // half), self._design.dims).astype(np.int16)
            return self._window.decode(codes), codes, np.ones(len(codes), bool)
        codes = self._window.unbounded().encode(points)
        inside = np.asarray(((codes >= -reach) & (codes <= reach)).all(axis=1))
        return np.where(inside[:, None], self._window.decode(codes), points), codes, inside

    def _evaluate(self, codes: Codes, inside: NDArray[np.bool_], axis: int | None = None) -> Floats:
        """0 beyond reach, and NaN at an unusable point. No point is sent twice."""
        values = np.where((codes == f.UNUSABLE).any(axis=1), np.nan, 0.0)
        if inside.any():
            keys = np.ascontiguousarray(codes[inside]).view(f"i{codes.shape[1] * codes.itemsize}")[:, 0]
            distinct, inverse = np.unique(keys, return_inverse=True)
            points = distinct.view(np.int16).reshape(len(distinct), -1)
            batches = np.split(points, range(POINTS_AT_ONCE, len(points), POINTS_AT_ONCE))
            values[inside] = np.concatenate([self._device.evaluate(part, axis) for part in batches])[inverse]
        return values

    def _slopes(self, codes: Codes, inside: NDArray[np.bool_]) -> Floats:
        return np.column_stack([self._evaluate(codes, inside, axis) for axis in range(self._design.dims)])

    def _deepest_cell(self, depths: Floats) -> NDArray[Any]:
        """The map's densities are coarse, so several cells may tie: take the one in their midst."""
        points = self._window.cell_points[depths == depths.max()]
        return points[np.square(points - points.mean(axis=0)).sum(axis=1).argmin()]

    def _bottoms_near(self, points: NDArray[np.int64]) -> Floats:
        """One step of Newton's method on the logarithm of the depth, from the cells around each point."""
        dims, step, reach = self._design.dims, self._design.grid.step, self._basis.reach
        offsets = lattice(np.arange(-1, 2), dims)
        around = (points[:, None] + step * offsets).reshape(-1, dims).clip(-reach, reach).astype(np.int16)
        depths = self._evaluate(around, np.ones(len(around), bool))
        heights = np.log(depths.clip(min=1)).reshape(len(points), -1)
        products = (offsets[:, :, None] * offsets[:, None, :]).reshape(len(offsets), -1) / 2
        fit = heights @ np.linalg.pinv(np.column_stack([np.ones(len(offsets)), offsets, products])).T
        slopes, curvatures = fit[:, 1 : 1 + dims], fit[:, 1 + dims :].reshape(-1, dims, dims)
        bends, directions = np.linalg.eigh(-curvatures)
        along = np.einsum("nij,ni->nj", directions, slopes) / np.where(bends > 1e-9, bends, np.inf)
        return points + step * np.einsum("nij,nj->ni", directions, along.clip(-2, 2))
