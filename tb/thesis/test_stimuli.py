import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from memfoam.sw_model import stimuli

X = np.linspace(-6, 6, 1201)
PLANE = np.stack(np.meshgrid(X[::5], X[::5], indexing="ij"), axis=-1)


def test_normalisers_are_those_of_section_3_2():
    assert stimuli.TWO_CATEGORIES.normaliser == pytest.approx(17.562, abs=5e-4)
    assert stimuli.THREE_CATEGORIES.normaliser == pytest.approx(5.344, abs=5e-4)


@pytest.mark.parametrize("process", [stimuli.TWO_CATEGORIES, stimuli.THREE_CATEGORIES])
def test_samples_follow_the_density(process):
    samples = np.sort(process.sample(200_000, 0))
    exact = cumulative_trapezoid(process.density(X), X, initial=0)
    assert np.abs(np.searchsorted(samples, X) / len(samples) - exact).max() < 0.01


def test_correlation_is_that_of_eq_3_12_integrated_in_small_steps():
    rng = np.random.default_rng(0)
    samples = stimuli.two_categories(100_000, 0)
    start = end = samples[::5]
    dt = 0.02
    for _ in range(round(stimuli.INTERVAL / dt)):
        drift = 0.36 * end * (1 - 0.6 * end) * (1 + 0.4 * end)
        end = end + drift * dt + np.sqrt(0.625 * dt) * rng.standard_normal(len(end))
    expected = np.corrcoef(start, end)[0, 1]
    assert np.corrcoef(samples[:-1], samples[1:])[0, 1] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("pair", "correlation"), [(stimuli.TWO_PEAKS, -0.52), (stimuli.FOUR_PEAKS, 0.28)])
def test_pairs_follow_their_densities(pair, correlation):
    masses = pair.density(PLANE).ravel() * 0.05**2
    exact = np.cov(PLANE.reshape(-1, 2).T, aweights=masses, ddof=0)
    samples = pair.sample(100_000, 0)
    assert masses.sum() == pytest.approx(1, abs=1e-6)
    assert np.cov(samples.T) == pytest.approx(exact, abs=0.1)
    assert np.corrcoef(samples.T)[0, 1] == pytest.approx(correlation, abs=0.02)


def test_ten_thousand_samples_cross_every_barrier_hundreds_of_times():
    upright = stimuli.four_peaks(10_000, 0) @ stimuli.FOUR_PEAKS.rotation.T
    for axis in [stimuli.two_categories(10_000, 0), stimuli.three_categories(10_000, 0), *upright.T]:
        sides = np.sign(axis[np.abs(axis) > 1.5])
        assert np.count_nonzero(np.diff(sides)) > 300


@pytest.mark.parametrize("stimulus", [stimuli.three_categories, stimuli.two_peaks])
def test_the_seed_alone_fixes_the_stream(stimulus):
    assert stimulus(100, 1)[:40] == pytest.approx(stimulus(40, 1), abs=1e-14)
    assert not np.allclose(stimulus(40, 1), stimulus(40, 2))
    assert len(stimulus(0, 1)) == 0
