"""Streams that leave the window."""

import tracemalloc

import numpy as np
import pytest

from memfoam import Learner
from memfoam.sw_model.pds import PDS

from .streams import clusters, piped


def departing(step, n=3000):
    """Two categories, and then a third at `step` as well."""
    rng, centres = np.random.default_rng(0), np.array([[0, 0], [8, 0], [*step, 0][:2]])[:, : len(step)]
    return np.concatenate([clusters(rng, n, centres[:2])[0], clusters(rng, n, centres)[0]])


@pytest.mark.parametrize("step", [[40], [-25], [20, 15]])
def test_widening_carries_over_the_landscape_and_the_ids(step):
    samples, learner = departing(step), Learner()
    piped(learner, samples[:3000])
    before = learner.predict(samples[:100])
    labels, _, events = piped(learner, samples[3000:])
    report = learner.report()
    assert np.array_equal(learner.predict(samples[:100]), before)
    assert [(event.id, event.born) for event in events] == [(2, True)]
    assert (report.samples, report.outside) == (len(samples), 0)
    assert np.mean(labels[-500:] >= 0) > 0.995

    pds = PDS(report.width)
    pds.learn(samples)
    x, density = learner.landscape()
    exact = -pds.landscape(x.reshape(len(x), -1))
    assert abs(density - exact).max() < 3e-3 * exact.max()


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_state_is_learned_from_its_first_sample(seed):
    rng, learner = np.random.default_rng(seed), Learner()
    samples = rng.choice([0.0, 8.0], 8000) + rng.normal(size=8000)
    samples[1000::250] = rng.normal(24, 1, 28)
    piped(learner, samples)
    assert learner.report().outside == 0
    assert learner.report().categories[2].share == pytest.approx(28 / 8000, rel=0.05)


def test_strays_are_forgotten_like_any_sample():
    samples = np.random.default_rng(6).normal(size=3000)
    samples[1000::100] = 30
    followed = Learner(memory=1000, refresh=16)
    piped(followed, samples)
    (density,) = followed.landscape([30]).density
    kept = np.exp(-np.arange(3000)[::-1] / 1000)
    peak = 1 / np.sqrt(2 * np.pi) / followed.report().width[0]
    assert density == pytest.approx(peak * kept[1000::100].sum() / kept.sum(), rel=0.03)


def test_wells_that_run_together_report_a_death():
    learner = Learner()
    _, _, events = piped(learner, departing([5000]))
    assert [event.born for event in events] == [True, True, False, True]
    assert len(learner.report().categories) == 2


@pytest.mark.parametrize("step", [[40], [20, 15]])
def test_chunking_changes_nothing(step):
    samples = departing(step, 1500)
    samples[::97] = np.nan
    labels, densities, events = piped(Learner(), samples)
    assert len(labels) == len(samples)
    for size in 1, 13, 700:
        again = piped(Learner(), samples, size)
        assert np.array_equal(again[0], labels)
        assert np.array_equal(again[1], densities)
        assert again[2] == events


def test_outliers_do_not_move_the_window():
    rng, learner = np.random.default_rng(1), Learner()
    piped(learner, rng.random(1000))
    window = learner.report().range
    samples = rng.random(50_000)
    samples[::100] = rng.choice([-1, 1], 500) * rng.uniform(10, 1000, 500)
    samples[5] = 1e308
    piped(learner, samples)
    assert (learner.report().range, learner.report().outside) == (window, 501)


def test_a_stream_that_scatters_far_and_wide_is_followed():
    rng, learner = np.random.default_rng(2), Learner()
    labels, _, _ = piped(learner, np.concatenate([rng.normal(size=1000), rng.normal(0, 1000, 5000)]))
    assert learner.report().outside < 100
    assert np.mean(labels[-1000:] >= 0) > 0.98


@pytest.mark.parametrize("start", [0.0, 7.0, np.nan])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_stream_that_starts_with_nothing_to_go_by(start, unit):
    later, _ = clusters(np.random.default_rng(3), 5000, [7, 2000], deviation=[10])
    learner = Learner()
    labels, _, _ = piped(learner, unit * np.concatenate([np.full(2000, start), later]))
    assert len(set(labels[-1000:])) == len(learner.report().categories) == 2


def test_a_range_or_a_calibration_fixes_the_window():
    samples = departing([40])
    for learner in Learner(range=(-5, 13)), Learner().calibrate(lambda: [samples[:3000]]):
        piped(learner, samples)
        assert learner.report().outside == np.count_nonzero(samples > 30)


def test_a_given_width_is_kept_while_sliding_will_do():
    learner = Learner(width=1)
    piped(learner, departing([30]))
    assert (learner.report().width, len(learner.report().categories)) == ([1], 3)


@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_widening_keeps_the_thesis_moments(series):
    samples, learner = departing([40]).ravel(), Learner(series=series, terms=12)
    piped(learner, samples)
    assert learner.shape()[:2] == pytest.approx((samples.mean(), samples.var()), rel=2e-3)


def test_a_short_or_broken_stream_is_flushed():
    def interrupted():
        yield [1.0, 2.0, 3.0]
        raise KeyboardInterrupt

    assert [len(samples) for samples, _ in Learner().follow([[1.0], [], [2.0]])] == [2]
    assert not list(Learner().follow([]))
    results = Learner().follow(interrupted())
    assert len(next(results)[1].label) == 3
    with pytest.raises(KeyboardInterrupt):
        next(results)


def test_memory_is_bounded():
    def chunks(count):
        rng = np.random.default_rng(4)
        return (rng.standard_t(3, 50_000) for _ in range(count))

    def peak(count):
        tracemalloc.start()
        Learner(memory=1000).calibrate(lambda: chunks(count))
        assert sum(len(samples) for samples, _ in Learner().follow(chunks(count))) == count * 50_000
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    peak(1)  # tables and compiled code
    assert peak(60) < 1.5 * peak(6)


@pytest.mark.parametrize("deviation", [1, 1.5, 3])
def test_adc_noise_after_a_constant_start_is_one_category(deviation):
    noise = np.random.default_rng(5).normal(0.3, deviation, 20_000).round()
    learner = Learner()
    piped(learner, np.concatenate([np.zeros(600), noise]))
    assert len(learner.report().categories) == 1
