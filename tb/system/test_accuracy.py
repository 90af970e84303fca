"""The simulated board's landscape and velocity against floating point, on the thesis's stimuli."""

import numpy as np
import pytest

from memfoam import Learner
from memfoam.sw_model import stimuli
from memfoam.sw_model.float_series import GramCharlier, Legendre
from memfoam.sw_model.pds import PDS

REFRESH = 500


def error(got, expected):
    return np.abs(got - expected).max() / np.abs(expected).max()


@pytest.mark.parametrize(
    ("stimulus", "memory"),
    [
        ("THREE_CATEGORIES", 2000),
        pytest.param("THREE_CATEGORIES", None, marks=pytest.mark.slow),
        pytest.param("TWO_CATEGORIES", 2000, marks=pytest.mark.slow),
        pytest.param("TWO_CATEGORIES", None, marks=pytest.mark.slow),
    ],
)
def test_a_line_follows_the_pds(stimulus, memory):
    samples, width = getattr(stimuli, stimulus).sample(20_000, seed=1), 0.1**0.5
    pds, x = PDS(width), np.linspace(-5, 5, 101)
    with Learner(device="sim", width=width, range=(-6, 6), memory=memory, refresh=REFRESH) as learner:
        for start, stop in (0, 10), (10, 1000), (1000, 20_000):
            learner.learn(samples[start:stop])
            for first in range(start, stop, 10):
                if memory and first % REFRESH == 0:
                    pds.forget(np.exp(-REFRESH / memory))
                pds.learn(samples[first : first + 10])
            landscape, velocity = learner.landscape(x), learner.velocity(x)
            assert error(-landscape.density, pds.landscape(landscape.x)) < 1e-3
            assert error(velocity.velocity, pds.velocity(velocity.x)) < 1e-2


def test_labels_agree_with_rolling_down_the_pds():
    rng = np.random.default_rng(1)
    samples = rng.choice([-3.0, 0.0, 3.5], 400) + rng.normal(0, 0.35, 400)
    pds = PDS(0.4)
    pds.learn(samples)
    _, wells = np.unique(pds.settle(samples).round(3), return_inverse=True)
    with Learner(device="sim", width=0.4, range=(-6, 6), refresh=1) as learner:
        live, final = learner.learn(samples).label, learner.predict(samples)
    ids = np.array([np.bincount(final[wells == well]).argmax() for well in range(wells.max() + 1)])
    assert sorted(ids) == [0, 1, 2]
    assert np.mean(final == ids[wells]) >= 0.995
    assert np.mean(live[100:] == ids[wells[100:]]) >= 0.995


@pytest.mark.slow
@pytest.mark.parametrize(("stimulus", "categories"), [("TWO_PEAKS", 2), ("FOUR_PEAKS", 4)])
def test_a_plane_follows_the_pds(stimulus, categories):
    samples, width = getattr(stimuli, stimulus).sample(10_000, seed=1), 0.2**0.5
    pds = PDS(width)
    pds.learn(samples)
    with Learner(device="sim", width=width, refresh=2000) as learner:
        learner.learn(samples)
        landscape = learner.landscape()
        assert error(-landscape.density, pds.landscape(landscape.x)) < 2e-3
        assert len(learner.report().categories) == categories


@pytest.mark.slow
@pytest.mark.parametrize("stimulus", ["TWO_CATEGORIES", "THREE_CATEGORIES"])
@pytest.mark.parametrize("terms", [11, 21, 41])
@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_a_thesis_series_follows_its_formula(series, terms, stimulus):
    samples = getattr(stimuli, stimulus).sample(10_000, seed=1)
    formula, width = (Legendre(terms, (-5, 5)), None) if series == "legendre" else (GramCharlier(terms), 1)
    landscapes = []
    for device in ("sim", "model"):
        with Learner(device=device, series=series, terms=terms, width=width, range=(-5, 5)) as learner:
            learner.learn(samples)
            landscapes.append(learner.landscape())
    np.testing.assert_array_equal(landscapes[0].density, landscapes[1].density)
    assert error(landscapes[0].density, formula.density(samples, landscapes[0].x)) < 2e-3
