import numpy as np
import pytest
from numpy.polynomial import hermite_e
from numpy.polynomial.polynomial import polyval2d
from scipy.special import factorial
from scipy.stats import multivariate_normal

from memfoam.sw_model.stimuli import four_peaks, two_peaks
from memfoam.sw_model.thesis.bivariate import BivariateGramCharlier, bivariate_hermite

R = np.array([[1, 0.6], [0.6, 1]])
A = np.linalg.inv(R)


def values(matrix, order, z):
    return polyval2d(*z, bivariate_hermite(matrix, order).transpose(2, 3, 0, 1))


def test_polynomials_are_those_of_eq_6_13():
    (a, b), (_, c) = matrix = np.array([[1.3, -0.4], [-0.4, 2.1]])
    p, q = z = np.random.default_rng(0).normal(size=(2, 20))
    printed = {
        (0, 0): p**0,
        (1, 0): p,
        (0, 1): q,
        (2, 0): p**2 - a,
        (0, 2): q**2 - c,
        (1, 1): p * q - b,
        (3, 0): p**3 - 3 * a * p,
        (0, 3): q**3 - 3 * c * q,
        (2, 1): p**2 * q - 2 * b * p - a * q,
        (1, 2): q**2 * p - 2 * b * q - c * p,
        (4, 0): p**4 - 6 * a * p**2 + 3 * a**2,
        (0, 4): q**4 - 6 * c * q**2 + 3 * c**2,
        (3, 1): p**3 * q - 3 * b * p**2 - 3 * a * p * q + 3 * a * b,
        (1, 3): q**3 * p - 3 * b * q**2 - 3 * c * p * q + 3 * c * b,
        (2, 2): p**2 * q**2 - c * p**2 - a * q**2 - 4 * b * p * q + a * c + 2 * b**2,
    }
    found = values(matrix, 4, z)
    for index, expected in printed.items():
        assert found[index] == pytest.approx(expected), index


def test_g_and_h_are_biorthogonal_as_in_eq_6_10():
    nodes, weights = hermite_e.hermegauss(8)
    y = np.linalg.cholesky(R) @ np.reshape(np.meshgrid(nodes, nodes), (2, -1))
    kept = np.add.outer(range(7), range(7)) <= 6
    products = values(R, 6, y)[kept] * np.outer(weights, weights).ravel() @ values(A, 6, A @ y)[kept].T
    expected = np.diag(np.outer(factorial(range(7)), factorial(range(7)))[kept])
    assert np.allclose(products / (2 * np.pi), expected, atol=1e-8)


@pytest.mark.parametrize("order", [0, 4, 20])
def test_the_series_equals_products_of_1d_series_in_whitened_coordinates(order):
    samples, points = np.split(two_peaks(1100, 0) * [2, 0.1] + [1e3, -5], [1000])
    mean, covariance = samples.mean(axis=0), np.cov(samples.T, ddof=0)
    j1, j2 = np.divmod(np.arange((order + 1) ** 2), order + 1)

    def products(x):
        return hermite_e.hermevander2d(
            *np.linalg.solve(np.linalg.cholesky(covariance), (x - mean).T), [order] * 2
        )

    coefficients = products(samples).mean(axis=0) * (j1 + j2 <= order) / (factorial(j1) * factorial(j2))
    expected = products(points) @ coefficients * multivariate_normal(mean, covariance).pdf(points)
    series = BivariateGramCharlier(order)
    series.learn(samples)
    assert series.density(points) == pytest.approx(expected, abs=1e-7)


def test_learning_sample_by_sample_loses_nothing():
    samples = four_peaks(300, 0) + 1e3
    online, at_once = BivariateGramCharlier(20), BivariateGramCharlier(20)
    for sample in samples:
        online.learn(sample)
    online.learn(samples[:0])
    at_once.learn(samples)
    assert online.mean == pytest.approx(samples.mean(axis=0))
    assert online.deviations == pytest.approx(samples.std(axis=0))
    assert online.correlation == pytest.approx(np.corrcoef(samples.T)[0, 1])
    assert online.density(samples) == pytest.approx(at_once.density(samples), abs=1e-8)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_samples_have_no_density(count):
    series = BivariateGramCharlier(4)
    series.learn(two_peaks(count, 0))
    with pytest.raises(ValueError, match="one line"):
        series.density([0, 0])
