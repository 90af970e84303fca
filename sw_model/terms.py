"""The recurrence in fixed point, run for every one of the 65,536 points.

A rounded term depends on the point alone, so the model looks terms up. The same run fixes each term's scale
and tells the gateware which shifts and exponents can occur.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .formats import (
    CARRY_GUARD_BITS,
    LARGEST,
    SEED_FINE_BITS,
    SEED_FRACTION_BITS,
    SEED_SLOPE_BITS,
    SHIFTS,
    SQUARE_DROPPED_BITS,
    WORD_BITS,
    quantise,
)
from .series import FULL_SCALE, Basis


@dataclass(frozen=True)
class Terms:
    """`table[point + 32768, k]` is term k, and `Q[k]·weight` is that times `unit[k]`."""

    table: NDArray[np.signedinteger]
    unit: NDArray[np.float64]
    kappa: int
    bits: int
    exponents: tuple[int, ...]  #: For each term, the exponent at which it is not shifted at all.
    largest_shifts: tuple[int, ...]  #: For each stage, the furthest that it moves any point's pair.
    largest_exponent: int  #: Above a term's own, for any point.


@cache
def seed_tables() -> tuple[list[int], list[int]]:
    """2^-f on a coarse grid of fractions f, and how much that falls over one step of the grid."""
    steps, slopes = 1 << SEED_FRACTION_BITS - SEED_FINE_BITS, 1 << SEED_SLOPE_BITS
    fall = LARGEST * (1 - 2 ** (-1 / steps))
    return (
        [quantise(LARGEST * 2 ** (-step / steps), 0) for step in range(steps)],
        [quantise(fall * 2 ** (-(slope + 0.5) / slopes), 0) for slope in range(slopes)],
    )


def seed_dropped_bits(basis: Basis) -> int:
    """From the square times κ down to the weight's exponent."""
    return 2 * (WORD_BITS - 1) - SQUARE_DROPPED_BITS + basis.kappa_bits - SEED_FRACTION_BITS


def _seed(basis: Basis, kappa: int, points: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    coarse, slopes = (np.array(entries) for entries in seed_tables())
    power = (points.astype(np.int64) ** 2 >> SQUARE_DROPPED_BITS) * kappa >> seed_dropped_bits(basis)
    fraction = power % (1 << SEED_FRACTION_BITS)
    fall = slopes[fraction >> SEED_FRACTION_BITS - SEED_SLOPE_BITS] * (fraction % (1 << SEED_FINE_BITS))
    value = coarse[fraction >> SEED_FINE_BITS] - (fall >> SEED_FINE_BITS)
    return value.astype(np.int32), (power >> SEED_FRACTION_BITS).astype(np.int32)


@cache
def _tabulate(basis: Basis, kappa: int, bits: int, reach: int) -> Terms:
    points = np.arange(-reach, reach + 1, dtype=np.int32)
    value, exponent = _seed(basis, kappa, points)
    carry = np.zeros_like(value)
    table = np.zeros((basis.terms, 2 * FULL_SCALE), np.int16 if bits == WORD_BITS else np.int32)
    exponents, largest_shifts, largest_exponent = [], [], 0
    for order, beta in enumerate(basis.betas[1:]):
        exponents.append(int(exponent.min()))
        below = exponent - exponents[-1]
        largest_exponent = max(largest_exponent, int(below.max()))
        halves = value << bits - WORD_BITS + 1 >> np.minimum(below, 31)
        table[order, FULL_SCALE - reach : FULL_SCALE + reach + 1] = halves + 1 >> 1

        following = (points * value >> WORD_BITS - 1 - CARRY_GUARD_BITS) - carry
        spare = basis.beta_bits - CARRY_GUARD_BITS
        carry = beta * value >> spare if spare > 0 else beta * value << -spare
        size = (following ^ following >> 31) | (carry ^ carry >> 31)
        lift = np.zeros_like(size)
        for shift in SHIFTS[1:]:
            lift += size < 1 << WORD_BITS - 1 + CARRY_GUARD_BITS - shift
        # Setting the last bit rounds without bias, and without an adder inside the loop.
        value = following << lift >> CARRY_GUARD_BITS + 1 | 1
        carry = carry << lift >> 1
        exponent = exponent + lift - 1
        largest_shifts.append(int(lift.max()) - 1)
    unit = 2.0 ** (WORD_BITS - bits - np.array(exponents)) / LARGEST
    return Terms(
        np.ascontiguousarray(table.T),
        unit,
        kappa,
        bits,
        tuple(exponents),
        tuple(largest_shifts),
        largest_exponent,
    )


def learning_terms(basis: Basis) -> Terms:
    """The terms that a sample adds to the moments."""
    return _tabulate(basis, basis.learning_kappa, basis.term_bits, basis.reach)


def evaluating_terms(basis: Basis) -> Terms:
    """The terms that the landscape is built from."""
    return _tabulate(basis, basis.evaluating_kappa, WORD_BITS, basis.reach)
