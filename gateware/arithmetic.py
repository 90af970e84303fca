"""Pipelined arithmetic that needs no hard multiplier."""

from typing import Any, NamedTuple

from amaranth import Const, Module, Mux, signed
from amaranth.utils import ceil_log2

from ..sw_model.formats import LARGEST, WORD_BITS
from .pipeline import aligned, delayed


class _Part(NamedTuple):
    value: Any
    shift: int
    negative: bool


def _signed_digits(constant: int) -> list[tuple[int, bool]]:
    """The fewest powers of two, each added or subtracted, that make `constant`; added, if as few."""
    ones = [(shift, False) for shift in range(constant.bit_length()) if constant >> shift & 1]
    digits, shift = [], 0
    while constant:
        if constant & 1:
            digits.append((shift, constant & 3 == 3))
            constant += 1 if digits[-1][1] else -1
        constant, shift = constant >> 1, shift + 1
    return min(ones, digits, key=len)


def times_delay(factor: Any) -> int:
    """The fewest clocks in which `times` can multiply by `factor`."""
    return ceil_log2(len(_signed_digits(factor.value)) if isinstance(factor, Const) else len(factor))


def times(m: Module, value: Any, factor: Any, clocks: int, steady: bool = False) -> Any:
    """`value * factor`, `clocks` later, from a tree of adders. `factor` is a constant or a short unsigned."""
    spare = clocks - times_delay(factor)
    assert spare >= 0, f"multiplying by {factor} takes more than {clocks} clocks"
    value = delayed(m, value, spare)
    if isinstance(factor, Const):
        parts = [_Part(value, *digit) for digit in _signed_digits(factor.value)] or [
            _Part(Const(0), 0, False)
        ]
    else:
        parts = [
            _Part(Mux(bit, value, 0), shift, False) for shift, bit in enumerate(delayed(m, factor, spare))
        ]
    while len(parts) > 1:
        sums = []
        for low, high in zip(parts[::2], parts[1::2], strict=False):
            raised = high.value << high.shift - low.shift
            total = raised + low.value if low.negative == high.negative else raised - low.value
            sums.append(_Part(total, low.shift, high.negative))
        odd = [part._replace(value=aligned(m, part.value, steady=steady)) for part in parts[2 * len(sums) :]]
        parts = [part._replace(value=delayed(m, part.value)) for part in sums] + odd
    return parts[0].value << parts[0].shift


SHIFT_RIGHT_DELAY = 2


def shift_right(m: Module, value: Any, amount: Any, shape: Any) -> Any:
    """`value >> amount`: first by fours, then by ones."""
    coarse = delayed(m, value >> (amount[2:] << 2), shape=signed(min(len(value), shape.width + 3)))
    return delayed(m, coarse >> delayed(m, amount[:2]), shape=shape)


ROUND_DELAY = 2


def round_to_word(m: Module, halves: Any) -> Any:
    """Half of `halves`, with ties rounded up, saturated to a signed word."""
    whole = delayed(m, (halves + 1) >> 1)
    excess = whole[WORD_BITS - 1 :]
    limit = Mux(whole[-1], -LARGEST - 1, LARGEST)
    return delayed(m, Mux(excess.all() | ~excess.any(), whole, limit), shape=signed(WORD_BITS))
