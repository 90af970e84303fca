"""The rows of a labels file, formatted by table look-up, since `str` would take far longer than learning."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from memfoam.sw_model.formats import MAX_CATEGORIES

#: A density is `digits`/1000 · 10^(`exponent` - `_POWERS`), and both are 0 for a density of 0.
PACKED = np.dtype([("label", "i2"), ("digits", "i2"), ("exponent", "i2")])
_POWERS, _MOST_DIGITS = 304, 10_000
_CARRY = np.log10(_MOST_DIGITS / (_MOST_DIGITS - 0.5))  #: So that 9.9996 rounds to 1.000e+01.
_TO_DIGITS = 1000 * 10.0 ** -np.arange(-_POWERS, _POWERS + 1)
_TO_DIGITS[0] = 0

_LABELS = range(-1, MAX_CATEGORIES)
_PARTS = (
    [b"%d," % label for label in _LABELS],
    [b"0", *(b"%d.%03d" % divmod(digits, 1000) for digits in range(1, _MOST_DIGITS + 1))],
    [b"", *(b"e%+03d" % power for power in range(1 - _POWERS, _POWERS + 1))],
    [b"\n", *(b",%d\n" % label for label in _LABELS)],
)
_PART_BYTES = 8
_TEXTS = np.array([text for part in _PARTS for text in part], f"S{_PART_BYTES}")
_LENGTHS = np.strings.str_len(_TEXTS)
_NO_FINAL_LABEL = -2
#: For each part of a row, the text of the value 0. Values below 0 lie just before it.
_ZEROS = np.cumsum([0, *map(len, _PARTS[:-1])]) + np.array([1, 0, 0, -_NO_FINAL_LABEL])


def pack(label: NDArray[np.integer], density: NDArray[np.float64]) -> NDArray[Any]:
    exponent = (np.log10(density.clip(10.0**-_POWERS, 10.0**_POWERS)) + (_POWERS + _CARRY)).astype(np.intp)
    packed = np.empty(len(label), PACKED)
    packed["label"], packed["exponent"] = label, exponent
    packed["digits"] = np.rint(density * _TO_DIGITS.take(exponent)).clip(0, _MOST_DIGITS)
    return packed


def text_of(packed: NDArray[Any], final_label: NDArray[np.integer] | None = None) -> bytes:
    values = np.empty((len(packed), len(_PARTS)), np.int16)
    for part, name in enumerate(PACKED.names or ()):
        values[:, part] = packed[name]
    values[:, -1] = _NO_FINAL_LABEL if final_label is None else final_label
    text = np.empty(values.size * _PART_BYTES, np.uint8)
    # A word at every byte, so that a part is copied by one store. The next part overwrites its padding.
    words = np.ndarray(max(0, len(text) - _PART_BYTES + 1), np.uint64, text, strides=(1,))
    return text[: _join(values, _ZEROS, _TEXTS.view(np.uint64), _LENGTHS, words)].tobytes()


@njit(cache=True, nogil=True)
def _join(
    values: NDArray[np.int16],
    zeros: NDArray[np.intp],
    texts: NDArray[np.uint64],
    lengths: NDArray[np.intp],
    words: NDArray[np.uint64],
) -> int:
    end = 0
    for row in range(len(values)):
        for part in range(len(zeros)):
            index = zeros[part] + values[row, part]
            words[end] = texts[index]
            end += lengths[index]
    return end
