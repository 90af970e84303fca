"""Runs that any device must answer exactly as the model does."""

from dataclasses import replace

import numpy as np

from memfoam.sw_model import formats as f
from memfoam.sw_model.device import Conditioning, Rule, Settings, Snapshot, to_integers, to_words
from memfoam.sw_model.model import Model

EXTREMES = [f.UNUSABLE, -f.LARGEST, -f.LARGEST + 1, -1, 0, 1, f.LARGEST - 1, f.LARGEST]


def settings_for(design, **changes):
    return replace(Settings.after_reset(design), **changes)


def clusters(design, count, seed, places=(-0.7, 0.05, 0.65), spread=0.05, drift=0.0):
    """Codes from clusters at `places`, as shares of the window."""
    rng = np.random.default_rng(seed)
    window = design.basis.window * design.basis.codes_per_width
    shares = rng.choice(places, (count, design.dims)) + spread * rng.normal(size=(count, design.dims))
    shares += drift * np.linspace(0, 1, count)[:, None]
    return (shares * window).clip(-f.LARGEST, f.LARGEST).astype(np.int16)


def with_extremes(design, codes, seed):
    rng = np.random.default_rng(seed)
    reach = design.basis.reach
    extremes = [*EXTREMES, -reach - 1, -reach, reach, min(reach + 1, f.LARGEST)]
    codes = codes.copy()
    rows = rng.choice(len(codes), 2 * len(extremes), replace=False)
    codes[rows, rng.integers(design.dims, size=len(rows))] = 2 * extremes
    return codes


def predicted(design, settings, codes):
    model = Model(design)
    model.load(settings)
    return model.learn(codes).results


class Twin:
    """Does everything to a device and to the model, and asserts that they agree."""

    def __init__(self, device):
        self.device, self.design, self.model = device, device.design, Model(device.design)

    def load(self, settings, snapshot=None):
        self.device.load(settings, snapshot)
        self.model.load(settings, snapshot)

    def learn(self, codes):
        got, expected = self.device.learn(codes), self.model.learn(codes)
        np.testing.assert_array_equal(got.results, expected.results, "results")
        assert (got.events, got.lost_events) == (expected.events, 0)
        return got

    def survey(self):
        got, expected = self.device.survey(), self.model.survey()
        assert (got.tallies, got.shift) == (expected.tallies, expected.shift)
        np.testing.assert_array_equal(got.map, expected.map, "the survey's map")
        assert got.crowded == expected.crowded
        return got

    def evaluate(self, points, axis=None):
        got = self.device.evaluate(points, axis)
        np.testing.assert_array_equal(got, self.model.evaluate(points, axis), f"evaluation along {axis}")
        return got

    def snapshot(self):
        got, expected = self.device.snapshot(), self.model.snapshot()
        assert to_integers(got.moments) == to_integers(expected.moments)
        np.testing.assert_array_equal(got.maps, expected.maps, "maps")
        np.testing.assert_array_equal(got.ids, expected.ids, "ids")
        assert (got.last_label, got.phase) == (expected.last_label, expected.phase)
        return got

    def check_everything(self):
        snapshot = self.snapshot()
        self.survey()
        points = clusters(self.design, 3, seed=9, places=(-0.6, 0.1, 0.6))
        for axis in [None, *range(self.design.dims)]:
            self.evaluate(points, axis)
        return snapshot


def labels(results):
    return set((results >> f.DENSITY_BITS).tolist()) - {0}


def learns_clusters(twin, epochs=4):
    """Extreme codes among clusters, with a survey in mid-epoch that must change nothing."""
    design = twin.design
    twin.load(settings_for(design, refresh=100, forgetting=0x1234_5678))
    codes = with_extremes(design, clusters(design, 100 * epochs + 30, seed=1, places=(-0.6, 0.55)), seed=2)
    twin.learn(codes[:130])
    twin.survey()
    assert len(labels(twin.learn(codes[130:]).results)) >= 2
    twin.check_everything()


def follows_births_and_deaths(twin):
    design = twin.design
    rule = Rule.of(design, z=2, hysteresis=2)
    twin.load(settings_for(design, refresh=24, forgetting=1 << 31, rule=rule))
    places = [(-0.6,), (-0.6, 0.6), (0.6,), (0.6,), (0.0,), (-0.6, 0.0)]
    codes = np.concatenate([clusters(design, 72, seed, at, drift=0.05) for seed, at in enumerate(places)])
    assert {event.born for event in twin.learn(codes).events} == {True, False}
    twin.check_everything()


def recognises_its_own_dent(twin):
    twin.load(settings_for(twin.design, refresh=1, forgetting=1 << 28))
    codes = clusters(twin.design, 6, seed=3, places=(-0.3, 0.05, 0.3))
    assert twin.learn(codes).results[0] >> f.DENSITY_BITS == 1
    twin.snapshot()


def conditions_its_input(twin):
    design = twin.design
    axes = (Conditioning(9000, 1111, 4000, 15000), Conditioning(-30000, 77, -32768, 32767))[: design.dims]
    twin.load(settings_for(design, refresh=64, axes=axes))
    rng = np.random.default_rng(4)
    codes = rng.normal(9000, 3500, (200, design.dims)).astype(np.int16)
    codes[:4, 0] = 3999, 4000, 15000, 15001
    codes[:, 1:] = rng.integers(-32768, 9000, (200, design.dims - 1))
    twin.learn(codes)
    assert twin.survey().tallies.outside > 5


def resumes_and_freezes(twin):
    design = twin.design
    settings = settings_for(design, refresh=50, forgetting=99_999_999)
    twin.model.load(settings)
    twin.model.learn(clusters(design, 170, seed=5))
    twin.load(settings, twin.model.snapshot())
    twin.learn(clusters(design, 90, seed=6))
    before = twin.snapshot()
    twin.load(replace(settings, freeze=True), before)
    assert labels(twin.learn(clusters(design, 110, seed=7)).results)
    after = twin.snapshot()
    np.testing.assert_array_equal(after.moments[f.TALLIES :], before.moments[f.TALLIES :])
    np.testing.assert_array_equal(after.maps, before.maps)


def carries_on_from(twin, samples_log2):
    """Preloaded with the state of 2^`samples_log2` samples. Returns the weight after 70 more."""
    design = twin.design
    settings = settings_for(design, refresh=32)
    twin.model.load(settings)
    twin.model.learn(clusters(design, 64, seed=8))
    start = twin.model.snapshot()
    moments = to_words([moment << samples_log2 - 6 for moment in to_integers(start.moments)])
    twin.load(settings, Snapshot(moments, start.maps, start.ids, start.last_label))
    assert labels(twin.learn(clusters(design, 70, seed=9)).results)
    twin.check_everything()
    tallies = twin.survey().tallies
    assert tallies.samples == (1 << samples_log2) + 70
    return tallies.weight


def never_wraps(twin):
    assert carries_on_from(twin, 48) == 2**48 + 70
    assert 0.5 <= carries_on_from(twin, twin.design.full_bits) / 2**twin.design.full_bits < 0.51


def keeps_every_ripple(twin):
    """With the rule switched off, every well stands, which runs the labels round and can exhaust them."""
    design = twin.design
    twin.load(settings_for(design, refresh=12, forgetting=0xFFFF_0000, rule=Rule(0, 0, 0xFFFF, 0)))
    rng = np.random.default_rng(10)
    twin.learn(rng.integers(-design.basis.reach, design.basis.reach, (72, design.dims)).astype(np.int16))
    twin.check_everything()


def runs_out_of_labels(twin):
    """In two dimensions, with terms enough for a lattice of 81 wells."""
    design = twin.design
    twin.load(settings_for(design, refresh=81, rule=Rule(0, 0, 0xFFFF, 0)))
    places = np.linspace(-0.95, 0.95, 9) * design.basis.window * design.basis.codes_per_width
    lattice = np.stack(np.meshgrid(places, places), axis=-1).reshape(-1, 2).astype(np.int16)
    assert len(labels(twin.learn(np.tile(lattice, (4, 1))).results)) > 50
    survey = twin.survey()
    assert survey.crowded
    assert len(labels(survey.map)) == f.MAX_CATEGORIES
    twin.snapshot()


EVERY_SCENARIO = [
    learns_clusters,
    follows_births_and_deaths,
    recognises_its_own_dent,
    conditions_its_input,
    resumes_and_freezes,
    never_wraps,
    keeps_every_ripple,
]
