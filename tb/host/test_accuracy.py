"""The learner against the float PDS and the float series."""

import numpy as np
import pytest
from scipy import stats

from memfoam import Learner, MemfoamError
from memfoam.sw_model import stimuli
from memfoam.sw_model.float_series import GramCharlier, Legendre
from memfoam.sw_model.pds import PDS
from memfoam.sw_model.thesis.minima import minima

from .streams import agreement, clusters

LINE_STIMULI = [stimuli.two_categories, stimuli.three_categories]
WIDTH = 0.1**0.5


def error(measured, exact):
    return abs(measured - exact).max() / abs(exact).max()


def pds_of(samples, width, refresh=None, memory=None):
    pds, refresh = PDS(width), refresh or len(samples)
    for start in range(0, len(samples), refresh):
        pds.forget(np.exp(-refresh / memory) if memory else 1)
        pds.learn(samples[start : start + refresh])
    return pds


@pytest.mark.parametrize("memory", [None, 300])
@pytest.mark.parametrize("n", [10, 1000, 20_000])
@pytest.mark.parametrize("stimulus", LINE_STIMULI)
def test_landscape_and_velocity_on_a_line(stimulus, n, memory):
    samples = stimulus(n, 1)
    learner = Learner(width=WIDTH, memory=memory, refresh=64)
    learner.learn(samples)
    pds = pds_of(samples, WIDTH, 64, memory)
    x, density = learner.landscape()
    assert error(density, -pds.landscape(x)) < 1e-3
    assert np.trapezoid(density, x) == pytest.approx(1, abs=1e-3)
    x, velocity = learner.velocity()
    assert error(velocity, pds.velocity(x)) < 1e-2


@pytest.mark.parametrize(("stimulus", "categories"), [(stimuli.two_peaks, 2), (stimuli.four_peaks, 4)])
def test_landscape_and_velocity_in_the_plane(stimulus, categories):
    samples = stimulus(10_000, 1)
    learner = Learner(width=0.2**0.5).fit(samples)
    pds = pds_of(samples, 0.2**0.5)
    x, density = learner.landscape()
    assert error(density, -pds.landscape(x)) < 2e-3
    assert density.sum() * (x[1, 0] - x[0, 0]) ** 2 == pytest.approx(1, abs=2e-3)
    x, velocity = learner.velocity(samples[:300])
    assert error(velocity, pds.velocity(x)) < 1e-2
    assert len(learner.report().categories) == categories


@pytest.mark.parametrize("centres", [[0, 6, 13], [[0, 0], [7, 100], [0, 700]]])
def test_labels_centres_and_trajectories_follow_the_gradient_flow(centres):
    samples, _ = clusters(np.random.default_rng(2), 1500, centres, deviation=[1, 100][: np.ndim(centres)])
    learner = Learner(refresh=1)
    live = learner.learn(samples).label
    width = np.squeeze(learner.report().width)
    rest = pds_of(samples, width).settle(samples).reshape(len(samples), -1)
    distances = np.linalg.norm((rest[:, None] - learner.cluster_centers_) / width, axis=2)
    distances[np.isnan(distances)] = np.inf  # ids that are out of use
    assert np.median(distances.min(axis=1)) < 0.02
    assert np.mean(learner.predict(samples) == distances.argmin(axis=1)) >= 0.995
    assert np.mean((live == distances.argmin(axis=1))[500:]) >= 0.995
    for sample, end in zip(samples[:5], rest, strict=False):
        path = learner.trajectory(sample)
        assert path[0] == pytest.approx(sample, abs=np.max(width) / 1000)
        assert np.all(abs(path[-1] - end) < 0.05 * width)


@pytest.mark.parametrize("scale", ["linear", "asinh"])
def test_every_density_is_in_the_users_units(scale):
    samples = 1e-3 * np.random.default_rng(3).lognormal(0, 0.5, 20_000)
    learner = Learner(scale=scale, refresh=256)
    live = learner.learn(samples).density[-500:]
    x, density = learner.landscape()
    assert np.trapezoid(density, x) == pytest.approx(1, abs=3e-3)
    exact = stats.lognorm(0.5, scale=1e-3).pdf(samples[-500:])
    assert np.median(abs(live / exact - 1)) < 0.08
    assert np.median(abs(learner.score_samples(samples[-500:]) - np.log(exact))) < 0.08
    cells = learner.map()
    assert error(cells.density, learner.landscape(cells.x).density) < 0.015


def test_shares():
    samples, truth = clusters(np.random.default_rng(4), 20_000, [0, 10, 20], [0.7, 0.29, 0.01])
    learner = Learner().fit(samples)
    assert agreement(learner.labels_, truth) > 0.999
    for category in learner.report().categories:
        assert category.share == pytest.approx(np.mean(learner.labels_ == category.id), rel=0.02)


@pytest.mark.parametrize("order", [10, 20, 40])
@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_the_thesis_series_are_their_formulas(series, order):
    samples = stimuli.three_categories(5000, 5)
    learner = Learner(series=series, terms=order + 1, width=1, range=(-5, 5)).fit(samples)
    formula = GramCharlier(order + 1) if series == "gram-charlier" else Legendre(order + 1, (-5, 5))
    x, density = learner.landscape()
    assert error(density, formula.density(samples, x)) < 2e-3


@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_moments_and_shape(series):
    samples = 3 + stimuli.two_categories(5000, 6) / 2
    learner = Learner(series=series, terms=12).fit(samples)
    assert learner.moments()[:9] == pytest.approx([np.mean(samples**j) for j in range(9)], rel=1e-3)
    exact = samples.mean(), samples.var(), stats.skew(samples), stats.kurtosis(samples, fisher=False)
    assert learner.shape() == pytest.approx(exact, abs=5e-3)


def test_mehler_keeps_no_moments_of_x():
    with pytest.raises(MemfoamError, match="gram-charlier"):
        Learner().fit([1, 2, 3]).moments()


@pytest.mark.parametrize("order", [8, 20])
def test_the_thesis_rule_for_minima(order):
    settings = {"series": "gram-charlier", "terms": order + 1, "width": 1, "range": (-5, 5)}
    learner = Learner(**settings, floor=0.05, significance=0).fit(stimuli.two_categories(300, 7))
    x, density = learner.landscape()
    found = sorted(category.center[0] for category in learner.report().categories)
    assert found == pytest.approx(minima(-density, x), abs=0.03)
