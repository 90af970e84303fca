"""The three series, as constants of one recurrence.

With `v` the point as a fraction of full scale, every series is built from the monic polynomials

    Q[k+1] = v·Q[k] - β[k]·Q[k-1]

times a weight `2^(-κ·v²)`, and its dent is `Σ damping^k / (β[1]···β[k]) · Q[k](v) · Q[k](v')`.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from .errors import MemfoamError
from .formats import LARGEST, quantise

SERIES = ("mehler", "gram-charlier", "legendre")
MIN_TERMS = 4
MAX_TERMS = {"mehler": 128, "gram-charlier": 64, "legendre": 64}
FULL_SCALE = LARGEST + 1
STRAGGLERS = 1.2  #: Mehler's series still learns this many windows from the centre.


@dataclass(frozen=True)
class Basis:
    """One series at one number of terms. Lengths are in widths; Legendre's width is half its interval."""

    series: str
    terms: int
    betas: tuple[int, ...]  #: β[k] for k from 0 to `terms`, over 2^`beta_bits`.
    beta_bits: int
    learning_kappa: int  #: κ over 2^`kappa_bits`, for the terms that are summed.
    evaluating_kappa: int  #: The same, for the terms that the landscape is built from.
    kappa_bits: int
    damping: float
    codes_per_width: float
    window: float  #: How far from the centre the landscape is accurate, and the map has cells.
    reach: int  #: The largest point that is learned.
    term_bits: int  #: Of the terms that are summed.
    scale: float  #: From the sum above to a density per width.
    stencil: int  #: The step, in codes, of the five-point difference that gives the velocity.


def _mehler(terms: int) -> Basis:
    # The damping that gives the widest window was found numerically at these four sizes.
    damping = math.exp(-np.interp(math.log2(terms), [4, 5, 6, 7], [9.6, 11.2, 10.5, 11.4]) / terms)
    span_bits = math.ceil(math.log2(2.9 * terms))  # u = v·2^(span_bits/2), so β[k] is k over a power of two
    # A short κ keeps its multiplier small, so the damping is derived back from the rounded κ.
    kappa_bits = 10 - span_bits
    per_share = 2**span_bits * math.log2(math.e) / 2
    kappa = quantise(per_share * damping / (1 + damping), kappa_bits)
    share = kappa / 2**kappa_bits / per_share
    damping = share / (1 - share)
    codes_per_width = FULL_SCALE * math.sqrt((1 - damping**2) / damping / 2**span_bits)
    window = min(0.305 * terms, LARGEST / codes_per_width / STRAGGLERS)
    return Basis(
        "mehler",
        terms,
        betas=tuple(range(terms + 1)),
        beta_bits=span_bits,
        learning_kappa=kappa,
        evaluating_kappa=kappa,
        kappa_bits=kappa_bits,
        damping=damping,
        codes_per_width=codes_per_width,
        window=window,
        reach=min(LARGEST - 1, round(STRAGGLERS * window * codes_per_width)),
        term_bits=16,
        scale=math.sqrt((1 - damping**2) / (2 * math.pi)),
        stencil=1 << round(math.log2(codes_per_width / 4)),
    )


def _gram_charlier(terms: int) -> Basis:
    span, window = 8, 6
    return Basis(
        "gram-charlier",
        terms,
        betas=tuple(range(terms + 1)),
        beta_bits=6,
        learning_kappa=0,
        evaluating_kappa=quantise(span**2 * math.log2(math.e) / 2, 11),
        kappa_bits=11,
        damping=1.0,
        codes_per_width=FULL_SCALE / span,
        window=window,
        reach=FULL_SCALE * window // span,
        term_bits=28,  # with no weight, a term grows 2^12-fold towards the edge of the window
        scale=1 / math.sqrt(2 * math.pi),
        stencil=256,
    )


def _legendre(terms: int) -> Basis:
    return Basis(
        "legendre",
        terms,
        betas=(0, *(quantise(k * k / (4 * k * k - 1), 16) for k in range(1, terms + 1))),
        beta_bits=16,
        learning_kappa=0,
        evaluating_kappa=0,
        kappa_bits=0,
        damping=1.0,
        codes_per_width=FULL_SCALE,
        window=1.0,
        reach=LARGEST - 1,
        term_bits=16,
        scale=0.5,
        stencil=128,
    )


@cache
def basis(series: str, terms: int) -> Basis:
    """The constants of `series`, keeping orders 0 to `terms` - 1."""
    if series not in SERIES:
        raise MemfoamError(f"there is no series {series!r}; choose one of {', '.join(SERIES)}")
    if not MIN_TERMS <= terms <= MAX_TERMS[series]:
        raise MemfoamError(f"{series} takes {MIN_TERMS} to {MAX_TERMS[series]} terms, not {terms}")
    return {"mehler": _mehler, "gram-charlier": _gram_charlier, "legendre": _legendre}[series](terms)
