"""The two tables behind the rule for wells."""

import math
from functools import cache

from .formats import EVIDENCE_STEP_BITS, HEIGHT_FRACTION_BITS, OCTAVE, quantise

EVIDENCE_STEPS = 256
DEEP_SADDLE = 0.35  #: A saddle under this share of its peak is deep.
SHALLOW_PENALTY = 3.5 / 3  #: Shallow dips get many more chances to arise, so they need this much more z.


@cache
def logarithm_corrections() -> list[int]:
    """`log2(1 + m) - m` for each fraction m of a normalised number, in steps of height."""
    fractions = ((step + 0.5) / OCTAVE for step in range(OCTAVE))
    return [quantise(math.log2(1 + m) - m, HEIGHT_FRACTION_BITS) for m in fractions]


@cache
def needed_dips() -> list[int]:
    """How far a saddle must lie below a peak, in steps of height, by how much evidence the peak has to spare.

    A depth `S` has a variance of `c·S`, so a peak `p` over a saddle `q` has `z² = (p - q)²/(c·(p + q))`. With
    `x = p/(c·z²)`, the peak stands if `(1 - q/p)²/(1 + q/p) > 1/x`, a quadratic in `q/p`.
    """

    def saddle(spare: float) -> float:
        return max(0.0, 1 + (1 - math.sqrt(1 + 8 * spare)) / (2 * spare))

    dips = []
    for step in range(EVIDENCE_STEPS):
        spare = 2 ** ((step + 0.5) * 2**EVIDENCE_STEP_BITS / OCTAVE)
        share = max(min(saddle(spare), DEEP_SADDLE), saddle(spare / SHALLOW_PENALTY**2))
        dips.append(quantise(-math.log2(share), HEIGHT_FRACTION_BITS))
    return dips
