"""The model's wide arithmetic against Python's integers, and its rounding against `fixedpoint`."""

from random import Random

import numpy as np
import pytest
from fixedpoint import FixedPoint

from memfoam.sw_model import formats as f
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Conditioning, to_integers
from memfoam.sw_model.model import Model
from memfoam.sw_model.model.conditioner import POINT, REJECTED, condition
from memfoam.sw_model.model.landscape import depths_at, height
from memfoam.sw_model.model.moments import add, forget, normalise
from memfoam.sw_model.terms import learning_terms
from tb.model.support import as_integers, as_moments, signed_integers

COUNT = 12
FULL_BITS = Design().full_bits
FULL = 1 << FULL_BITS + f.WORD_BITS + f.WEIGHT_FRACTION_BITS
WIDTHS = range(1, f.MOMENT_WORDS * f.WORD_BITS - 1)


def rounded(value, dropped, rounding, bits=120):
    """By `fixedpoint`, saturated to `bits`. Its "nearest" rounds ties up."""
    whole = 128
    number = FixedPoint(hex(int(value) % (1 << whole + dropped)), signed=True, m=whole, n=dropped)
    if dropped:
        getattr(number, f"round_{rounding}")(0)
    number.clamp(bits, alert="ignore")
    return int(number)


def test_forgetting_and_adding_are_exact():
    rng = Random(1)
    for bits in WIDTHS:
        before, sums = signed_integers(rng, COUNT, bits), signed_integers(rng, COUNT, min(bits, 44))
        before[f.WEIGHT] %= FULL
        forgetting, moments = rng.choice([0, 1, rng.getrandbits(32), 2**32 - 1]), as_moments(before)
        forget(moments, forgetting, FULL_BITS)
        add(moments, np.array(sums))
        kept = [value - (value * forgetting >> f.FACTOR_BITS) for value in before]
        kept[f.SAMPLES : f.TALLIES] = before[f.SAMPLES : f.TALLIES]
        assert as_integers(moments) == [
            old + (new << f.WORD_BITS) for old, new in zip(kept, sums, strict=True)
        ]


@pytest.mark.parametrize(("weight", "share"), [(FULL - 2, 1), (FULL, 2)], ids=["nearly", "full"])
def test_full_moments_are_halved_and_the_counts_kept(weight, share):
    moments = as_moments([weight, 10, 20, 30, -weight, 8])
    forget(moments, 0, FULL_BITS)
    assert as_integers(moments) == [weight // share, 10, 20, 30, -weight // share, 8 // share]


def test_coefficients_share_the_least_shift_and_round_to_nearest():
    rng, saturated = Random(2), 0
    for bits in WIDTHS:
        values = signed_integers(rng, COUNT, bits)
        gains = [rng.choice([2**32 - 1, rng.getrandbits(32)]) for _ in values]
        coefficients = np.empty(COUNT, np.int16)
        shift = normalise(as_moments(values), np.array(gains), coefficients)
        weighed = [value * gain >> f.FACTOR_BITS for value, gain in zip(values, gains, strict=True)]
        assert shift == max(0, *(max(value, ~value).bit_length() - f.WORD_BITS for value in weighed))
        assert coefficients.tolist() == [
            rounded(value, shift + 1, "nearest", f.WORD_BITS) for value in weighed
        ]
        saturated += rounded(max(weighed), shift + 1, "nearest") > f.LARGEST
    assert saturated


@pytest.mark.parametrize("bits", [6, 12, 16])
def test_a_plane_is_summed_in_rounded_and_saturated_rows(bits):
    def series(coefficients, terms):
        return sum(
            rounded(a * b, f.PRODUCT_DROPPED_BITS, "down") for a, b in zip(coefficients, terms, strict=True)
        )

    rng, side = Random(bits), 6
    squares = [[signed_integers(rng, side, bits) for _ in range(side)] for _ in range(5)]
    extreme = [[1 - 2 ** (bits - 1)] * side, [2 ** (bits - 1) - 1] * side]
    for square in [*squares, extreme * (side // 2)]:
        across, along = signed_integers(rng, side, 16), square[0]
        rows = [rounded(series(row, along), f.ROW_DROPPED_BITS, "nearest", f.WORD_BITS) for row in square]
        (depth,) = depths_at(np.array(square, np.int16).ravel(), np.array([[across, along]], np.int16))
        assert depth == series(rows, across)


def test_a_product_of_terms_is_rounded_to_nearest():
    design = Design(terms=8, dims=2)
    model, table = Model(design), learning_terms(design.basis).table
    codes = np.random.default_rng(3).integers(-design.basis.reach, design.basis.reach, (6, 2), np.int16)
    model.learn(codes)
    pairs = table[codes.astype(int) - f.UNUSABLE].tolist()
    sums = np.sum(
        [[rounded(a * b, f.WORD_BITS - 1, "nearest") for a in x for b in y] for x, y in pairs], axis=0
    )
    assert to_integers(model.snapshot().moments)[f.TALLIES :] == (sums << f.WORD_BITS).tolist()


def test_the_conditioner_rounds_down_and_never_wraps():
    design, axis = Design(), Conditioning(-20_000, 333, f.UNUSABLE, f.LARGEST)
    for code in range(f.UNUSABLE + 1, f.LARGEST, 97):
        point = rounded((code - axis.centre) * axis.gain, f.GAIN_FRACTION_BITS, "down")
        expected = point - f.UNUSABLE if abs(point) <= design.basis.reach else REJECTED
        assert condition(design, axis)[code - f.UNUSABLE, POINT] == expected


def test_a_height_is_a_logarithm_that_never_falls():
    depths = np.unique((2 ** np.linspace(0, f.SUM_BITS - 1, 20_000)).astype(int))
    heights = np.array([height(depth, 3) for depth in depths])
    assert np.diff(heights).min() >= 0
    # Half a step of the fraction's truncation, where the slope is steepest, and half of the table's rounding.
    assert abs(heights + 0.5 - f.OCTAVE * (np.log2(depths) + 3)).max() < 0.5 / np.log(2) + 0.5
    assert height(0, 3) == height(-5, 3) == 0
