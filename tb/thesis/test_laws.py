import numpy as np
import pytest
from numpy.polynomial import hermite_e, polynomial
from scipy.integrate import quad_vec, solve_ivp
from scipy.special import factorial
from scipy.stats import norm

from memfoam.sw_model.float_series import GramCharlier, Legendre
from memfoam.sw_model.pds import evolve
from memfoam.sw_model.stimuli import two_categories
from memfoam.sw_model.thesis.error_law import error_rate, printed_error_rate
from memfoam.sw_model.thesis.moment_law import evolve_series, moment_rate, running_moments

X = np.linspace(-4, 4, 17)
START = 1e-9  # the laws divide by t


def stimulus(t):
    return 2 * np.sin(t) + 0.5


def time_average(function, end):
    return quad_vec(lambda t: function(stimulus(t)), 0, end)[0] / end


def integrate(rate, size, end):
    return solve_ivp(rate, (START, end), np.zeros(size), rtol=1e-9, atol=1e-11).y[:, -1]


def test_the_moment_law_yields_time_averages():
    moments = integrate(lambda t, moments: moment_rate(t, moments, stimulus(t)), 6, 10)
    assert moments == pytest.approx(time_average(lambda sample: sample ** np.arange(6), 10))


def test_running_moments_solve_the_law_for_held_samples():
    samples = two_categories(5, 0)
    moments = integrate(lambda t, moments: moment_rate(t, moments, samples[min(int(t), 4)]), 4, 4)
    assert running_moments(polynomial.polyvander(samples, 3))[3] == pytest.approx(moments, rel=1e-5)


def test_an_evolving_series_is_the_series_of_the_samples_so_far():
    samples, series = two_categories(50, 0), Legendre(12, (-6, 6))
    assert evolve_series(series, samples, X)[29] == pytest.approx(-series.density(samples[:30], X))


def test_the_error_law_yields_the_gap_between_series_and_pds():
    def gap(sample):
        coefficients = hermite_e.hermevander(sample, 8)[0] / factorial(range(9))
        return norm.pdf(X, sample, 0.5) - hermite_e.hermeval(X, coefficients) * norm.pdf(X)

    error = integrate(lambda t, error: error_rate(t, error, stimulus(t), X, terms=9, width=0.5), len(X), 5)
    assert error == pytest.approx(time_average(gap, 5), abs=1e-7)


def test_the_error_law_is_exact_sample_by_sample():
    samples = two_categories(50, 0)
    *_, before, after = evolve_series(GramCharlier(21), samples, X) - evolve(samples, X, 0.3)
    assert error_rate(50, before, samples[-1], X, terms=21, width=0.3) == pytest.approx(after - before)


def test_the_printed_law_adds_the_kernel_to_a_misplaced_dent():
    kernel = GramCharlier(61).density([0.6], X)
    expected = (kernel + norm.pdf(X, 0.6 / 0.3)) / 7
    assert printed_error_rate(7, 0.6, X, terms=61, width=0.3) == pytest.approx(expected)
