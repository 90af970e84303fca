"""The model's results depend on the samples and the settings alone, however long it runs."""

import numpy as np
import pytest

from memfoam.sw_model import formats as f
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import to_integers
from memfoam.sw_model.model import Model
from tb.core.scenarios import clusters, labels, settings_for, with_extremes

DESIGNS = [Design(terms=16), Design("gram-charlier", 11), Design("legendre", 11), Design(terms=12, dims=2)]


def loaded(design, settings, snapshot=None):
    model = Model(design)
    model.load(settings, snapshot)
    return model


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("refresh", [1, 7, 100])
def test_chunks_surveys_and_snapshots_change_nothing(design, refresh):
    settings = settings_for(design, refresh=refresh, forgetting=refresh << 24)
    codes = with_extremes(design, clusters(design, 700, seed=1, drift=0.3), seed=2)
    whole, model = loaded(design, settings), loaded(design, settings)
    expected, results, events = whole.learn(codes), [], []
    for number, chunk in enumerate(np.split(codes, np.sort(np.random.default_rng(3).integers(700, size=40)))):
        answers = model.learn(chunk)
        results, events = results + answers.results.tolist(), events + answers.events
        model.survey()
        model.evaluate(np.zeros((1, design.dims), np.int16), axis=0)
        if number % 3 == 0:
            model = loaded(design, settings, model.snapshot())
    assert labels(expected.results)
    assert (results, events) == (expected.results.tolist(), expected.events)
    np.testing.assert_equal(vars(model.snapshot()), vars(whole.snapshot()))


def test_an_epoch_is_labelled_by_the_map_of_two_epochs_before():
    design = DESIGNS[0]
    model = loaded(design, settings_for(design, refresh=50))
    results = model.learn(np.zeros((150, 1), np.int16)).results
    assert (results >> f.DENSITY_BITS).tolist() == [0] * 100 + [1] * 50


def test_a_million_epochs_of_forgetting_leave_no_drift():
    design, memory_bits = Design(terms=4), 12
    epoch = np.array([[-9001], [2345]], np.int16)
    model = loaded(design, settings_for(design, refresh=2, forgetting=1 << f.FACTOR_BITS - memory_bits))
    model.learn(epoch)
    once = np.array(to_integers(model.snapshot().moments))
    model.learn(np.tile(epoch, (10**6, 1)))
    moments = np.array(to_integers(model.snapshot().moments))
    assert moments[f.SAMPLES] == once[f.SAMPLES] * (10**6 + 1)
    # They settle where as much is lost as is added, to within a sixteenth of one term's last place.
    errors = np.delete(moments - (once << memory_bits), range(f.SAMPLES, f.TALLIES))
    assert abs(errors).max() < 1 << memory_bits
