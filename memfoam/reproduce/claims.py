"""The table that sets what the thesis says beside what we measure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..sw_model.pds import Floats

NEAR = 0.5
"""How far a well may lie from where it is expected: a quarter of the least gap between categories."""


class Claim(NamedTuple):
    where: str
    statement: str
    measured: str
    holds: ArrayLike  # a truth value for each run

    @property
    def verdict(self) -> str:
        held, runs = np.count_nonzero(self.holds), np.size(self.holds)
        word = "yes" if 5 * held >= 4 * runs else "no" if 5 * held <= runs else "sometimes"
        return word if runs == 1 else f"{word} ({held}/{runs})"


def markdown_table(claims: Iterable[Claim]) -> str:
    rows = [("Where", "The thesis's claim", "Measured", "Agrees (runs)"), ("---",) * 4]
    rows += [(claim.where, claim.statement, claim.measured, claim.verdict) for claim in claims]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def span(values: ArrayLike, style: str = ".0f") -> str:
    """The least and the greatest of `values`, or the one number where they read the same."""
    array = np.asarray(values, dtype=float)
    low, high = (format(value, style) for value in (array.min(), array.max()))
    return low if low == high else f"{low} to {high}"


def counts(wells: Iterable[Floats]) -> Floats:
    return np.array([len(found) for found in wells])


def miss(found: Floats, expected: Floats) -> float:
    """The greatest distance from an expected well to the nearest that was found."""
    return max(
        min((float(np.linalg.norm(well - target)) for well in found), default=np.inf) for target in expected
    )


def includes(found: Floats, expected: Floats) -> bool:
    """Whether there is a well near each expected one."""
    return miss(found, expected) < NEAR


def matches(found: Floats, expected: Floats) -> bool:
    """Whether there is a well near each expected one, and no other."""
    return len(found) == len(expected) and includes(found, expected)


def wells_claim(where: str, statement: str, found: Sequence[Floats], expected: Sequence[Floats]) -> Claim:
    """The claim that each run has the wells expected of it, and no others."""
    runs = list(zip(found, expected, strict=True))
    measured = f"wells: {span(counts(found))}; worst miss: {span([miss(*run) for run in runs], '.2f')}"
    return Claim(where, statement, measured, [matches(*run) for run in runs])


def count_claim(where: str, statement: str, found: Sequence[Floats], number: int) -> Claim:
    """The claim that each run has `number` wells, wherever they are."""
    return Claim(where, statement, f"wells: {span(counts(found))}", counts(found) == number)


def worst_error(approximation: Floats, reference: Floats) -> Floats:
    """The largest difference along the last axis, as a share of the reference's deepest well."""
    return np.abs(approximation - reference).max(axis=-1) / np.abs(reference).max(axis=-1)


def correlation(first: Floats, second: Floats) -> float:
    """The correlation of two arrays, element by element."""
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])
