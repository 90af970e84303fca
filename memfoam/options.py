"""What the user asked for, checked. Whatever is None is left to calibration."""

import math
import numbers
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .sw_model.design import DEFAULT_TERMS, Design
from .sw_model.errors import MemfoamError
from .sw_model.formats import FACTOR_BITS, MAX_REFRESH
from .sw_model.series import basis

SCALES = ("linear", "asinh")
LONGEST_MEMORY = 2.0 ** (FACTOR_BITS - 6)  #: In epochs. The forgetting factor is then right to 1 %.
Interval = tuple[float, float]
T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    series: str = "mehler"
    terms: int | None = None
    width: tuple[float, ...] | None = None
    range: tuple[Interval, ...] | None = None
    memory: float | None = None
    refresh: int | None = None
    scale: str = "linear"
    significance: float | None = None
    floor: float | None = None

    @classmethod
    def checked(cls, **given: Any) -> "Options":
        raw = cls(**given)
        terms = _whole("terms", raw.terms)
        basis(str(raw.series), DEFAULT_TERMS[1] if terms is None else terms)
        if raw.scale not in SCALES:
            raise MemfoamError(f"there is no scale {raw.scale!r}; choose one of {', '.join(SCALES)}")
        refresh = _whole("refresh", raw.refresh)
        if refresh is not None and not 1 <= refresh <= MAX_REFRESH:
            raise MemfoamError(f"refresh must be from 1 to {MAX_REFRESH} samples, not {refresh}")
        longest = LONGEST_MEMORY * (refresh or MAX_REFRESH)
        return cls(
            raw.series,
            terms,
            _widths(raw.width),
            _ranges(raw.range),
            _number("memory", raw.memory, 1, longest, "; leave it out to forget nothing"),
            refresh,
            raw.scale,
            _number("significance", raw.significance, 0, 1000),
            _number("floor", raw.floor, 0, 1),
        )

    def design(self, dims: int) -> Design:
        return Design(self.series, self.terms or DEFAULT_TERMS[dims], dims)

    def suiting(self, board: Design, dims: int) -> "Options":
        """Terms that were left out are the board's, if those are all that it differs in."""
        if (
            self.terms is None
            and (self.series, dims) == (board.series, board.dims)
            and self.design(dims) != board
        ):
            return replace(self, terms=board.terms)
        return self

    def widths(self, dims: int) -> list[float | None]:
        """Legendre's series has no dent, so it has no use for a width."""
        return _each_axis("width", None if self.series == "legendre" else self.width, dims)

    def ranges(self, dims: int) -> list[Interval | None]:
        return _each_axis("range", self.range, dims)


def _each_axis(name: str, values: tuple[T, ...] | None, dims: int) -> list[T | None]:
    if values is None:
        return [None] * dims
    if len(values) not in (1, dims):
        raise MemfoamError(f"{len(values)} {name}s do not suit {dims}-D samples; give one, or one an axis")
    return list(values * (dims // len(values)))


def _whole(name: str, value: Any) -> int | None:
    if value is not None and not (isinstance(value, numbers.Real) and float(value).is_integer()):
        raise MemfoamError(f"{name} must be a whole number, not {value!r}")
    return None if value is None else int(float(value))


def _number(name: str, value: Any, least: float, most: float, cure: str = "") -> float | None:
    if value is not None and not (isinstance(value, numbers.Real) and least <= float(value) <= most):
        raise MemfoamError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}{cure}")
    return None if value is None else float(value)


def _floats(value: Any) -> np.ndarray[Any, Any]:
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return np.array(math.nan)


def _widths(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    widths = np.atleast_1d(_floats(value))
    if widths.shape not in ((1,), (2,)) or not np.all((widths > 1e-150) & (widths < 1e150)):
        raise MemfoamError(f"width must be a positive number, or one for each axis, not {_brief(value)}")
    return tuple(widths.tolist())


def _ranges(value: Any) -> tuple[Interval, ...] | None:
    if value is None:
        return None
    ends = np.atleast_2d(_floats(value))
    if ends.shape not in ((1, 2), (2, 2)) or not np.all(abs(ends) < 1e150) or np.any(np.diff(ends) <= 0):
        raise MemfoamError(
            f"range must be a finite low end and a higher one, once or for each axis, not {_brief(value)}"
        )
    return tuple((low, high) for low, high in ends.tolist())


def _brief(value: Any) -> str:
    return " ".join(repr(value).split())[:60]
