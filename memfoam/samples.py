"""From whatever holds the user's numbers to an array of samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sw_model.errors import MemfoamError

Floats = NDArray[np.float64]
Samples = NDArray[np.floating[Any]]  #: Of shape (n, dims), in single or double precision.
LARGEST_SAMPLE = 1e150  #: No window is placed by any larger, since their squares would overflow.


def as_samples(x: Any, dims: int | None = None) -> Samples:
    """`x` with a row for each sample, and NaN for each missing value. It is copied only if it must be."""
    values = _as_numbers(x)
    if values.ndim > 2:
        raise MemfoamError(f"samples of shape {values.shape} have too many axes; give shape (n,) or (n, 2)")
    if values.ndim < 2:
        values = values.reshape(-1, 1)
    if values.dtype.kind == "c":
        values = np.concatenate([values.real, values.imag], axis=1)
    if not len(values) and dims:
        return np.empty((0, dims))
    if values.shape[1] not in (1, 2):
        raise MemfoamError(
            f"samples have 1 or 2 dimensions, not {values.shape[1]}; give one row a sample, "
            "with one or two columns"
        )
    if dims and values.shape[1] != dims:
        raise MemfoamError(
            f"these samples are {values.shape[1]}-D but the learner is {dims}-D; give shape (n, {dims})"
        )
    return np.require(values, np.float32 if values.dtype == np.float32 else np.float64, ["C", "A"])


def as_points(x: Any, dims: int) -> Samples:
    """Like `as_samples`, but a bare pair is one point of the plane."""
    values = _as_numbers(x)
    pair = dims == 2 and values.shape == (2,) and values.dtype.kind != "c"
    return as_samples(values[None] if pair else values, dims)


def as_given(rows: Floats) -> Floats:
    """Rows in the shape that users expect: (n,) on a line, and (n, 2) in the plane."""
    return rows[:, 0] if rows.shape[1] == 1 else rows


def _as_numbers(x: Any) -> NDArray[Any]:
    try:
        values = np.asarray(x)
        if values.dtype == object and values.ndim:
            if hasattr(x, "isna"):  # pandas's NA is no number
                values = np.where(np.asarray(x.isna()), np.nan, values)
            values = values.astype(complex if any(isinstance(v, complex) for v in values.flat) else float)
        if values.dtype.kind not in "biufc":
            raise TypeError(f"found {type(x).__name__} of {values.dtype}")
    except (TypeError, ValueError, OverflowError) as error:
        cause = str(error).splitlines()[0]
        raise MemfoamError(
            f"samples must be numbers ({cause}); give an array of one or two columns"
        ) from None
    return np.where(np.ma.getmaskarray(x), np.nan, values) if type(x).__name__ == "MaskedArray" else values
