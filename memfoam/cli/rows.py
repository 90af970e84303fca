"""The rows of a labels file, formatted by table look-up: `str` would take fifty times as long as learning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memfoam.sw_model.formats import MAX_CATEGORIES

#: A density is `digits`/1000 · 10^(`exponent` - `_POWERS`), and both are 0 for a density of 0.
PACKED = np.dtype([("label", "i1"), ("digits", "u2"), ("exponent", "u2")])
_POWERS = 304

_LABELS = [*range(MAX_CATEGORIES), -1]  # so that -1 indexes itself
_FIRST_CELL = np.array([b"%d," % label for label in _LABELS], "S4")
_LAST_CELL = np.array([b",%d\n" % label for label in _LABELS], "S4")
_DIGITS = np.array([b"0", *(b"%d.%03d" % divmod(digits, 1000) for digits in range(1, 10_001))], "S8")
_EXPONENTS = np.array([b"", *(b"e%+03d" % power for power in range(1 - _POWERS, _POWERS + 1))], "S8")
_TO_DIGITS = 1000 * 10.0 ** -np.arange(-_POWERS, _POWERS + 1)


def pack(label: NDArray[np.integer], density: NDArray[np.float64]) -> NDArray[Any]:
    exponent = (np.log10(density.clip(10.0**-_POWERS, 10.0**_POWERS)) + _POWERS).astype(np.intp)
    packed = np.empty(len(label), PACKED)
    packed["label"], packed["exponent"] = label, exponent
    packed["digits"] = np.rint(density * _TO_DIGITS.take(exponent)).clip(max=len(_DIGITS) - 1) * (
        exponent > 0
    )
    return packed


def text_of(packed: NDArray[Any], final_label: NDArray[np.integer] | None = None) -> bytes:
    rows = np.empty(len(packed), "S4,S8,S8,S4")
    rows["f0"] = _FIRST_CELL.take(packed["label"])
    rows["f1"] = _DIGITS.take(packed["digits"])
    rows["f2"] = _EXPONENTS.take(packed["exponent"])
    rows["f3"] = b"\n" if final_label is None else _LAST_CELL.take(final_label)
    return rows.tobytes().translate(None, b"\0")
