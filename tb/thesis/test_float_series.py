from fractions import Fraction
from math import comb

import numpy as np
import pytest
from numpy.polynomial import hermite_e, legendre, polynomial
from scipy.special import factorial as factorials
from scipy.stats import norm

from memfoam.sw_model.float_series import (
    GramCharlier,
    Legendre,
    Mehler,
    gram_charlier_density,
    hermite_terms,
    legendre_density,
    mehler_density,
)
from memfoam.sw_model.stimuli import two_categories

X = np.linspace(-4, 4, 81)
APPENDIX_A = [
    [1],
    [0, 1],
    [-1, 0, 1],
    [0, -3, 0, 1],
    [3, 0, -6, 0, 1],
    [0, 15, 0, -10, 0, 1],
    [-15, 0, 45, 0, -15, 0, 1],
    [0, -105, 0, 105, 0, -21, 0, 1],
    [105, 0, -420, 0, 210, 0, -28, 0, 1],
    [0, 945, 0, -1260, 0, 378, 0, -36, 0, 1],
    [-945, 0, 4725, 0, -3150, 0, 630, 0, -45, 0, 1],
]


def test_hermite_terms_are_the_polynomials_of_appendix_a():
    expected = np.transpose([polynomial.polyval(X, coefficients) for coefficients in APPENDIX_A])
    assert hermite_terms(X, 11) * np.sqrt(factorials(range(11))) == pytest.approx(expected, abs=1e-8)


def test_terms_are_orthogonal_to_order_100():
    nodes, weights = hermite_e.hermegauss(101)
    terms = hermite_terms(nodes, 101)
    assert np.allclose(terms.T * weights @ terms / np.sqrt(2 * np.pi), np.eye(101), atol=1e-10)

    nodes, weights = legendre.leggauss(101)
    series, x = Legendre(101, (1, 7)), 4 + 3 * nodes
    assert np.allclose(series.addends(x).T * 3 * weights @ series.basis(x), np.eye(101), atol=1e-10)


def test_gram_charlier_agrees_with_numpy_at_order_100():
    samples = two_categories(300, 0)
    coefficients = hermite_e.hermevander((samples - 0.5) / 1.2, 100).mean(axis=0) / factorials(range(101))
    expected = hermite_e.hermeval((X - 0.5) / 1.2, coefficients) * norm(0.5, 1.2).pdf(X)
    density = gram_charlier_density(samples, X, terms=101, width=1.2, centre=0.5)
    assert density == pytest.approx(expected, abs=1e-11)


def test_legendre_agrees_with_eq_5_11_in_exact_arithmetic_at_order_100():
    samples = [Fraction(n, 8) for n in (-21, -9, 2, 13, 30)]
    moments = [sum(((2 * x - 1) / 9) ** j for x in samples) / 5 for j in range(101)]
    coefficients = [
        Fraction(2 * k + 1, 2 ** (k + 1))
        * sum((-1) ** i * comb(k, i) * comb(2 * k - 2 * i, k) * moments[k - 2 * i] for i in range(k // 2 + 1))
        for k in range(101)
    ]
    expected = 2 / 9 * legendre.legval((2 * X - 1) / 9, np.array(coefficients, dtype=float))
    assert legendre_density(samples, X, terms=101, interval=(-4, 5)) == pytest.approx(expected, abs=1e-11)


def test_legendre_ignores_what_lies_outside_its_interval():
    series = Legendre(20, (-2, 2))
    assert series.density([0.5, 9.0], X) == pytest.approx(series.density([0.5], X))
    assert not series.density([0.5], [-2.1, 2.1]).any()
    assert not series.density([9.0], X).any()


def test_mehler_tends_to_the_mean_dent():
    samples = two_categories(300, 0)
    expected = norm(samples[:, None], 0.4).pdf(X).mean(axis=0)
    density = mehler_density(samples, X, terms=101, width=0.4, centre=-0.3, damping=0.75)
    assert density == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("series", [Mehler(20, 0.5, 0, 0.6), GramCharlier(20), Legendre(20, (-4, 4))])
def test_a_weight_counts_as_repetition(series):
    assert series.density([-1, 2], X, weights=[1, 3]) == pytest.approx(series.density([-1, 2, 2, 2], X))
