"""Choose the signal among a table's columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memfoam.sw_model.errors import MemfoamError

TREND_ROWS = 4
_UNIT = r"\s*[(\[].*|[ _/]+(?:in )?(?:[mnuμ]?s|sec|seconds|min|h|utc)"
TIME_NAME = re.compile(
    rf"(?:(?-i:t)|(?:elapsed|unix|date)?[ _]?time(?:[ _]?stamp)?|date|zeit|index|idx|x-axis|unnamed: 0)"
    rf"(?:{_UNIT})?",
    re.IGNORECASE,
)
# These can name a signal too, so the column must also rise.
_COUNTER_NAME = re.compile(
    rf"(?:.*time.*|t|ts|n|no\.?|nr\.?|#|id|row|sample.*|seq.*|sec.*|[mnuμ]?s|millis|micros|epoch|elapsed|tick.*)"
    rf"(?:{_UNIT})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Column:
    index: int
    names: tuple[str, ...]  # from every header row, the best first
    start: NDArray[Any]  # its first values
    numeric: bool = True

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def __str__(self) -> str:
        if self.name.isdigit():  # Its position would choose another column.
            return repr(self.name)
        return f"{self.index + 1} {self.name!r}" if self.name else str(self.index + 1)

    def is_named_as_time(self) -> bool:
        return any(map(TIME_NAME.fullmatch, self.names)) or (
            any(map(_COUNTER_NAME.fullmatch, self.names)) and _rises(self.start, np.greater)
        )

    def is_time(self) -> bool:
        return self.is_named_as_time() or rises_evenly(self.start)


def _rises(values: NDArray[Any], compare: np.ufunc) -> bool:
    values = values[np.isfinite(values)]
    return len(values) >= TREND_ROWS and values[-1] > values[0] and compare(values[1:], values[:-1]).all()


def rises_evenly(values: NDArray[Any]) -> bool:
    """Whether the values follow a rising straight line, give or take rounding and jitter."""
    if not _rises(values, np.greater_equal):
        return False
    rows = np.flatnonzero(np.isfinite(values))
    known = values[rows].astype(float)
    line = np.interp(rows, rows[[0, -1]], known[[0, -1]])
    return bool(np.abs(known - line).max() <= 0.05 * (known[-1] - known[0]))


def choose(columns: Sequence[Column], wanted: Sequence[str], *, pair: bool, hint: str = "") -> list[Column]:
    """The `wanted` columns, or else the signal. With `pair`, two signals are a 2-D stream."""
    if wanted:
        chosen = [_find(columns, key) for key in wanted]
        if len({column.index for column in chosen}) < len(chosen):
            raise MemfoamError(f"column {chosen[0]} was chosen twice; choose two different columns, or one")
        return chosen
    if len(columns) == 1 and columns[0].numeric:
        return list(columns)
    signals = [column for column in columns if column.numeric and not column.is_time()]
    if not signals and len(columns) == 2 and columns[0].is_named_as_time():  # a ramp against time
        signals = [ramp for ramp in columns if ramp.numeric and ramp.name and not ramp.is_named_as_time()]
    if not signals:
        raise MemfoamError(
            f"no column holds numbers other than a time or index; the columns are {_listing(columns)}; "
            "check the export, or choose one with --column"
        )
    if len(signals) > (2 if pair else 1):
        raise MemfoamError(
            f"several columns could be the signal: {_listing(signals)}; "
            f"choose one with --column, or two for 2-D{hint}"
        )
    return signals


def _find(columns: Sequence[Column], key: str) -> Column:
    # A header of numbers is read as the user sees it: its names come before positions.
    matches = (
        [column for column in columns if key == column.name != ""]
        or [column for column in columns if key.strip() == str(column.index + 1)]
        or [column for column in columns if _folded(key) in map(_folded, column.names)]
        or [column for column in columns if _folded(key) == _folded(re.sub(_UNIT, "", column.name)) != ""]
    )
    if not matches:
        raise MemfoamError(f"there is no column {key!r}; choose from {_listing(columns)}")
    if len(matches) > 1:
        raise MemfoamError(f"{key!r} names columns {_listing(matches)}; choose by number")
    if not matches[0].numeric:
        raise MemfoamError(f"column {matches[0]} holds no numbers; choose another of {_listing(columns)}")
    return matches[0]


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _listing(columns: Sequence[Column]) -> str:
    more = f" and {len(columns) - 20} more" if len(columns) > 20 else ""
    return ", ".join(map(str, columns[:20])) + more
