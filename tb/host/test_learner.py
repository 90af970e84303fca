"""Inputs, settings and the habits of scikit-learn."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from memfoam import Learner, MemfoamError

from .streams import agreement, clusters

LINE, TRUTH = clusters(np.random.default_rng(0), 2000, [0, 8, 20])
PLANE, _ = clusters(np.random.default_rng(0), 2000, [[0, 0], [8, 3]])


def same(one, other):
    return all(np.array_equal(a, b) for a, b in zip(one, other, strict=True))


def test_every_container_gives_the_same_results():
    whole = (10 * LINE).round()
    expected = Learner().learn(whole)
    strided = np.repeat(whole, 2)[::2]
    typed = (whole.astype(kind) for kind in ("f4", ">f8", "f2", "i2", object))
    for given in whole[:, None], whole.tolist(), pd.Series(whole), pd.DataFrame(whole), strided, *typed:
        assert same(Learner().learn(given), expected)
    expected = Learner().learn(PLANE)
    for given in PLANE @ [1, 1j], PLANE.tolist(), pd.DataFrame(PLANE), np.asfortranarray(PLANE):
        assert same(Learner().learn(given), expected)


def test_missing_values_are_skipped():
    column = pd.Series([1, None, 2], dtype="Int64")
    frame = pd.DataFrame({"i": column, "q": column.astype("Float64")})
    masked = np.ma.array([1, 9, 2], mask=[0, 1, 0])
    for given in column, frame, column.astype(object), [1, None, 2], masked, [1j, None, 2]:
        assert Learner().fit(given).report().skipped == 1


@pytest.mark.parametrize("clean", [LINE, PLANE])
def test_bad_samples_are_counted_and_disturb_nothing(clean):
    dirty = np.insert(clean, [500] * 5, 0, axis=0)
    dirty.reshape(len(dirty), -1)[500:505, -1] = np.nan, np.inf, -np.inf, 1e300, -7
    settings = {"width": 1.7, "range": (-6, 26), "refresh": 16}
    learner = Learner(**settings)
    result, report = learner.learn(dirty), learner.report()
    assert (report.samples, report.skipped, report.outside) == (len(dirty), 3, 2)
    assert np.all(result.label[500:505] == -1)
    assert not result.density[500:505].any()
    assert same(learner.landscape(), Learner(**settings).fit(clean).landscape())
    assert np.isnan(learner.score_samples(dirty[500:505])).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("settings", [{}, {"scale": "asinh"}, {"series": "legendre"}, {"width": 0.8 / 39.04}])
def test_a_range_accepts_exactly_its_interval(settings):
    learner = Learner(range=(0.1, 0.9), **settings)
    learner.learn([0.1, 0.9, np.nextafter(0.1, 0), np.nextafter(0.9, 1)])
    assert (learner.report().outside, learner.report().range) == (2, [(0.1, 0.9)])


@pytest.mark.parametrize("memory", [None, 3000])
@pytest.mark.parametrize("centres", [[0, 8], [[0, 0], [8, 3]]])
def test_calibration_ignores_the_chunking(centres, memory, tmp_path):
    samples, _ = clusters(np.random.default_rng(1), 200_001, centres)
    Learner(memory=memory).fit(samples).save(tmp_path / "array")
    for pieces in 7, 3001:
        chunks = np.array_split(samples, pieces)
        learner = Learner(memory=memory).calibrate(chunks.copy)
        for chunk in chunks:
            learner.learn(chunk)
        learner.save(tmp_path / "chunks")
        assert (tmp_path / "chunks").read_bytes() == (tmp_path / "array").read_bytes()


def test_reading_changes_nothing():
    quiet, watched = (Learner(memory=300).calibrate(lambda: [LINE]) for _ in range(2))
    for chunk in np.array_split(LINE, 23):
        assert same(watched.learn(chunk), quiet.learn(chunk))
        watched.report(), watched.predict(LINE), watched.velocity(), watched.map(), watched.trajectory(1)


def test_a_short_file_gets_live_labels():
    assert agreement(Learner().learn(LINE[:300]).label[150:], TRUTH[150:300]) > 0.98


def test_centres_are_indexed_by_label_though_ids_have_gaps():
    rng, learner = np.random.default_rng(2), Learner(memory=200, range=(-5, 25))
    for centre in 0, 20:
        learner.partial_fit(rng.normal(centre, 1, 3000))
    assert np.isnan(learner.cluster_centers_[0, 0])
    assert learner.cluster_centers_[learner.labels_[-1]] == pytest.approx([20], abs=0.5)


def test_scikit_learn_takes_it_for_a_clusterer():
    learner = clone(Learner(width=[0.1], memory=5000)).set_params(memory=None)
    assert repr(learner) == "Learner(width=[0.1])"
    assert is_clusterer(learner)
    assert not hasattr(learner, "cluster_centers_")
    pipeline = make_pipeline(StandardScaler(), learner).fit(LINE[:, None])
    assert agreement(pipeline.predict(LINE[:, None]), TRUTH) > 0.999
    assert learner.fit(PLANE / 10).report().samples == len(PLANE)


def test_a_pickled_learner_carries_on():
    learner = Learner().fit(LINE[:777])
    assert same(pickle.loads(pickle.dumps(learner)).learn(LINE), learner.learn(LINE))


def test_no_samples_are_no_trouble():
    assert len(Learner().learn([]).label) == 0
    learner = Learner().fit(PLANE)
    assert len(learner.learn([]).label) == len(learner.predict([])) == len(learner.score_samples([])) == 0
    assert Learner(range=(0, 1)).fit([np.nan, 5]).report().categories == []


def test_far_from_every_sample_the_ground_is_flat():
    learner = Learner().fit(LINE)
    assert same(learner.landscape([1e9]), ([1e9], [0]))
    assert same(learner.velocity([1e9]), ([1e9], [0]))
    assert learner.trajectory(1e9).tolist() == [1e9]
    assert -np.inf < learner.score_samples([1e9])[0] <= learner.score_samples(LINE).min()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Learner(width=0), "width must"),
        (lambda: Learner(width="wide"), "width must"),
        (lambda: Learner(width=np.ones((30, 30))), "width must"),
        (lambda: Learner(range=(1, 1)), "range must"),
        (lambda: Learner(range=(0, np.inf)), "range must"),
        (lambda: Learner(memory=-1), "memory must"),
        (lambda: Learner(refresh=0), "refresh must"),
        (lambda: Learner(refresh=1.5), "whole number"),
        (lambda: Learner(terms=1000), "4 to 128 terms"),
        (lambda: Learner(series="taylor"), "no series"),
        (lambda: Learner(scale="log"), "no scale"),
        (lambda: Learner(floor=2), "floor must"),
        (lambda: Learner(significance=np.nan), "significance must"),
        (lambda: Learner(device=None), "device must"),
        (lambda: Learner().set_params(clusters=3), "no setting"),
        (lambda: Learner().predict([1]), "call learn"),
        (lambda: Learner().fit([]), "no samples"),
        (lambda: Learner().fit([np.nan]), "usable"),
        (lambda: Learner().fit(["a"]), "must be numbers"),
        (lambda: Learner().fit(None), "must be numbers"),
        (lambda: Learner().fit([[1, 2], [3]]), "must be numbers"),
        (lambda: Learner().fit(pd.date_range("2020", periods=3)), "must be numbers"),
        (lambda: Learner().fit(np.ones((5, 3))), "1 or 2 dimensions"),
        (lambda: Learner().fit(LINE).learn(PLANE), "learner is 1-D"),
        (lambda: Learner().fit(LINE).trajectory([1, 2]), "one finite point"),
        (lambda: Learner(width=(1, 2)).fit(LINE), "2 widths"),
        (lambda: Learner(series="legendre").fit(PLANE), "mehler"),
        (lambda: Learner(width=0.01).learn(LINE), "too fine.*at least"),
        (lambda: Learner(width=0.01, range=(0, 1)).learn(LINE), "too fine.*at least 0.0257"),
    ],
)
def test_mistakes_get_one_line(call, words):
    with pytest.raises(MemfoamError, match=words) as caught:
        call()
    assert "\n" not in str(caught.value)


def test_wild_outliers_do_not_make_a_width_too_fine():
    assert Learner(width=1).fit([*LINE[:50], 1e6, -1e9]).report().outside == 2


def test_imports_stay_light():
    script = """
import sys, memfoam
assert "numpy" not in sys.modules
memfoam.Learner().learn([1, 2, 3])
assert not {"pandas", "matplotlib", "amaranth", "sklearn", "scipy.special"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
