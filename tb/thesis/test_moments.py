import numpy as np
import pytest
from numpy.polynomial import hermite_e, legendre
from scipy import stats
from scipy.special import factorial

from memfoam.sw_model.stimuli import two_categories
from memfoam.sw_model.thesis.moments import raw_moments, shape

pytestmark = pytest.mark.parametrize("family", ["hermite", "legendre"])


def polynomial_means(u, family, terms):
    if family == "hermite":
        return hermite_e.hermevander(u, terms - 1).mean(axis=0) / np.sqrt(factorial(range(terms)))
    return legendre.legvander(u, terms - 1).mean(axis=0)


def test_raw_moments_are_the_means_of_powers(family):
    x = 3 + two_categories(500, 0)
    means = 0.999 * polynomial_means((x - 2.5) / 5, family, 11)
    expected = [np.mean(x**j) for j in range(11)]
    assert raw_moments(means, family=family, centre=2.5, scale=5) == pytest.approx(expected)


@pytest.mark.parametrize("centre", [0, 1e12])
def test_shape_agrees_with_scipy_however_far_off_the_centre(family, centre):
    x = two_categories(500, 0)
    found = shape(polynomial_means(x / 5, family, 64), family=family, centre=centre, scale=5)
    assert found.mean == pytest.approx(centre + x.mean(), rel=1e-15, abs=1e-12)
    assert found[1:] == pytest.approx((x.var(), stats.skew(x), stats.kurtosis(x, fisher=False)))


@pytest.mark.parametrize(
    ("u", "terms", "factor", "expected"),
    [
        ([-1, 1], 4, 1, [7, 4, 0, np.nan]),
        ([-1, 1], 1, 1, [np.nan] * 4),
        ([0, 0], 8, 1, [7, 0, np.nan, np.nan]),
        ([-1, 1], 8, 0, [np.nan] * 4),
    ],
    ids=["four terms", "one term", "constant", "nothing learnt"],
)
def test_what_cannot_be_known_is_nan(family, u, terms, factor, expected):
    found = shape(factor * polynomial_means(u, family, terms), family=family, centre=7, scale=2)
    assert list(found) == pytest.approx(expected, nan_ok=True)
