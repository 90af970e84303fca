"""With no settings, the right categories."""

import numpy as np
import pytest
from sklearn.datasets import make_moons

from memfoam import Learner

from .streams import (
    ONE_PEAK,
    ONE_PEAK_IN_THE_PLANE,
    agreement,
    clusters,
    count,
    drifting_levels,
    piped,
    turning_qam,
    wandering,
)

NOISES = ONE_PEAK | ONE_PEAK_IN_THE_PLANE
rng_of = np.random.default_rng


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize("kind", NOISES)
def test_one_peak_is_one_category(kind, n):
    assert count(NOISES[kind](rng_of(0), n)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("n", "runs"), [(100, 200), (1000, 200), (10_000, 100), (100_000, 40), (10**6, 20)])
@pytest.mark.parametrize("kind", NOISES)
def test_false_categories_are_rare(kind, n, runs):
    false = sum(count(NOISES[kind](rng_of([n, seed, 1]), n)) != 1 for seed in range(runs))
    print(f"{kind}, {n} samples: {false} of {runs}")
    assert false <= 0.05 * runs


@pytest.mark.parametrize("value", [0, 5, -1e-9, 1e9])
@pytest.mark.parametrize("n", [1, 5000])
def test_a_constant_is_one_category(value, n):
    learner = Learner().fit(np.full(n, value))
    assert learner.cluster_centers_[:, 0] == pytest.approx([value], rel=1e-4, abs=0.01 * (value == 0))
    assert not learner.labels_.any()


@pytest.mark.parametrize("levels", [2, 3, 4])
def test_noiseless_levels(levels):
    assert count(rng_of(1).integers(levels, size=1000)) == levels


def test_levels_with_noise_of_less_than_a_code():
    assert count(clusters(rng_of(2), 50_000, [0, 8], deviation=0.45)[0].round()) == 2


@pytest.mark.parametrize("order", ["grouped", "shuffled", "sorted"])
@pytest.mark.parametrize("groups", [2, 4, 6])
def test_small_clusters(groups, order):
    for seed in range(5):
        rng = rng_of(seed)
        samples = np.repeat(8.0 * np.arange(groups), 20) + rng.normal(size=20 * groups)
        arrange = {"grouped": np.asarray, "shuffled": rng.permutation, "sorted": np.sort}[order]
        assert count(arrange(samples)) == groups


def test_two_small_clusters_in_the_plane():
    centres = np.repeat([[0, 0], [8, 0]], 25, axis=0)
    assert sum(count(centres + rng_of(seed).normal(size=centres.shape)) == 2 for seed in range(10)) >= 9


@pytest.mark.parametrize("distance", [7, 30, 10_000])
@pytest.mark.parametrize("in_one_episode", [False, True])
def test_a_rare_state(distance, in_one_episode):
    samples = rng_of(4).normal(size=500_000)
    samples[slice(300_000, 301_000) if in_one_episode else slice(None, None, 500)] += distance
    assert count(samples) == 2


@pytest.mark.parametrize("correlation", [0, 0.9, 0.99])
def test_levels_that_dwell(correlation):
    rng = rng_of(5)
    levels = np.cumsum(rng.random(30_000) < 1 / 300) % 2
    assert count(7 * levels + wandering(rng, len(levels), correlation)) == 2


def test_scattered_spikes_do_not_coarsen_the_window():
    rng = rng_of(6)
    samples, _ = clusters(rng, 50_000, [0, 8, 16])
    samples[::100] = rng.uniform(-3000, 3000, 500)
    assert count(samples) == 3


def test_levels_that_span_decades_need_asinh():
    rng = rng_of(7)
    samples = rng.choice([0, 10, 100, 3000], 20_000) * rng.normal(1, 0.05, 20_000)
    assert (count(samples), count(samples, scale="asinh")) == (2, 4)


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize("centres", [[0, 7, 15], [[0, 0], [8, 0], [3, 9]]])
def test_units_and_an_outlier_change_nothing(centres, n):
    samples, _ = clusters(rng_of(8), n, centres)
    labels = Learner().fit_predict(samples)
    assert labels.max() == 2
    for changed in samples * 1e-9, samples * 1e9, samples + 1e6, samples * [1e-6, 1e6][: samples.ndim]:
        assert np.array_equal(Learner().fit_predict(changed), labels)
    for wild in 100, -1e6, 1e300:
        learner = Learner().fit(np.insert(samples, len(samples), wild, axis=0))
        assert learner.labels_[-1] == -1
        assert len(learner.report().categories) == 3
        assert np.mean(learner.labels_[:-1] == labels) > 0.995


def test_labels_follow_basins():
    samples, truth = make_moons(2000, noise=0.06, random_state=9)
    assert agreement(Learner().fit_predict(samples), truth) > 0.995


@pytest.mark.parametrize(("side", "categories", "crowded"), [(7, 49, False), (8, 63, True)])
def test_room_for_63(side, categories, crowded):
    grid = [(x, y) for x in range(side) for y in range(side)]
    report = Learner(terms=44).fit(clusters(rng_of(10), 30_000, grid, deviation=0.05)[0]).report()
    assert (len(report.categories), report.crowded) == (categories, crowded)


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("spacings", [1.5, 4, 20])
def test_drifting_levels_keep_their_ids(spacings, pipe):
    samples, truth = drifting_levels(rng_of(11), 300_000, spacings)
    learner = Learner(memory=1000)
    labels, _, events = piped(learner, samples) if pipe else learner.learn(samples)
    assert agreement(labels[3000:], truth[3000:]) >= 0.999
    assert len(events) == 4


@pytest.mark.parametrize("pipe", [False, True])
def test_a_turning_constellation_keeps_its_ids(pipe):
    samples, truth = turning_qam(rng_of(12), 45 * 2000)
    learner = Learner(memory=2000)
    labels, _, events = piped(learner, samples) if pipe else learner.learn(samples)
    assert agreement(labels[6000:], truth[6000:]) >= 0.99
    assert len(events) == 16


def test_a_category_that_returns_has_its_old_id():
    rng = rng_of(13)
    phases = (3000, [0, 10, 20]), (12_000, [0, 20]), (3000, [0, 10, 20])
    learner = Learner(memory=1000)
    events = learner.learn(np.concatenate([clusters(rng, *phase)[0] for phase in phases])).events
    middle = learner.predict([10])[0]
    assert [(event.id, event.born) for event in events[3:]] == [(middle, False), (middle, True)]
    assert 3000 < events[3].sample < 15_000 < events[4].sample < 15_500


@pytest.mark.parametrize(
    ("distance", "share"), [*((d, 0.5) for d in (2.6, 2.75, 2.9, 3.1)), *((10, s) for s in (0.004, 0.006))]
)
def test_a_marginal_well_does_not_flicker(distance, share):
    samples, _ = clusters(rng_of(14), 100_000, [0, distance], [1 - share, share])
    assert len(Learner(memory=2000).learn(samples).events) <= 4


def test_novelty():
    rng = rng_of(15)
    learner = Learner(range=(-5, 25), refresh=32)
    usual = learner.learn(rng.normal(size=2000))
    new = learner.learn(rng.normal(20, 0.5, 300))
    assert np.all(new.label[:32] == -1)
    assert new.density[:32].max() < 1e-3 * np.median(usual.density)
    assert np.all(new.label[100:] == 1)
    assert [(event.id, event.born) for event in new.events] == [(1, True)]
