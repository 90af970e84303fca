import json
import signal
from pathlib import Path

import numpy as np
import pytest

from memfoam import Learner, MemfoamError
from memfoam.cli import pieces, saving
from memfoam.reading import Recording
from memfoam.sw_model.model import Model
from tb.cli.support import clusters, files, recorded, table

FIXED = "--width 0.3 --range -5 6 --refresh 64"


@pytest.fixture
def on_third_piece(monkeypatch):
    """Call a function within the learner's third call, on pieces of 500 samples."""
    monkeypatch.setattr(pieces, "SHORTEST", 500)
    monkeypatch.setattr(pieces, "LONGEST", 500)

    def arrange(action):
        learn, calls = Learner.learn, []

        def learn_with_action(self, x):
            calls.append(x)
            if len(calls) == 3:
                action()
            return learn(self, x)

        monkeypatch.setattr(Learner, "learn", learn_with_action)

    return arrange


def test_a_split_run_equals_a_whole_one(memfoam):
    samples = recorded()
    np.save("a.npy", samples[:1001])
    np.save("b.npy", samples[1001:])
    whole = memfoam(f"learn x.npy {FIXED} --labels x.csv --landscape whole.csv --json").json
    memfoam(f"learn a.npy {FIXED} --save s")
    line = f"learn b.npy {FIXED} --terms 64 --resume s --save s --labels b.csv --landscape split.csv"
    assert memfoam(line, "--json", "--plot", "p.png").json["categories"] == whole["categories"]
    np.testing.assert_array_equal(table("b.csv"), table("x.csv")[1001:])
    assert Path("split.csv").read_text() == Path("whole.csv").read_text()
    assert Learner.load("s").report().samples == len(samples)


@pytest.mark.parametrize(
    "option",
    ["--width 0.4", "--range -5 7", "--refresh 32", "--terms 32", "--series legendre", "--memory 500"],
)
def test_resuming_refuses_another_setting_by_name(memfoam, option):
    recorded()
    memfoam(f"learn x.npy {FIXED} --save s")
    assert f"{option} conflicts with s" in memfoam(f"learn x.npy --resume s {option}").error


def test_a_state_refuses_other_dimensions(memfoam):
    Learner().fit(clusters()).save("s")
    recorded(dims=2)
    assert "1-D" in memfoam("learn x.npy --resume s").error
    assert "1-D" in memfoam("label s x.npy --labels l.csv").error


def test_label_learns_nothing(memfoam):
    learner = Learner().fit(clusters())
    learner.save("s")
    np.save("x.npy", samples := np.append(clusters(500, seed=1), [2.0] * 5000 + [np.nan, 1e9]))
    report = memfoam("label s x.npy --labels l.csv --json").json
    assert [report[key] for key in ("samples", "outside", "skipped")] == [5502, 1, 1]
    assert report["categories"] == learner.report().as_dict()["categories"]
    for column in ("label", "final_label"):
        np.testing.assert_array_equal(table("l.csv")[column], learner.predict(samples))


def test_merge_adds_in_any_order(memfoam):
    for seed, name in enumerate("ab"):
        recorded(seed=seed)
        memfoam(f"learn x.npy {FIXED} --save {name}")
    assert memfoam("merge a b --save ab --json").json["samples"] == 6000
    assert "3 categories" in memfoam("merge b a --save ba").out
    assert Path("ab").read_bytes() == Path("ba").read_bytes()
    memfoam("learn x.npy --width 0.4 --range -5 6 --save c")
    assert "width" in memfoam("merge a c --save ac").error


def test_ctrl_c_waits_for_the_learner_and_keeps_every_output(memfoam, on_third_piece):
    recorded()
    on_third_piece(lambda: [signal.raise_signal(signal.SIGINT) for _ in range(2)])
    outcome = memfoam("learn x.npy --labels l.csv --save s --landscape v.csv --json")
    report = json.loads(outcome.out)
    assert (outcome.status, report["interrupted"]) == (130, True)
    assert report["samples"] == len(table("l.csv")) == Learner.load("s").report().samples == 1500
    assert set(files()) == {"x.npy", "l.csv", "s", "v.csv"}


def test_a_dead_device_leaves_the_last_good_state_and_earlier_outputs(memfoam, monkeypatch, on_third_piece):
    def die():
        monkeypatch.delattr(Model, "snapshot")
        raise MemfoamError("the board does not answer; check its cable")

    recorded()
    Path("l.csv").write_text("earlier")
    monkeypatch.setattr(saving, "FIRST_SECONDS", 0)
    on_third_piece(die)
    assert "s holds up to row 1,000" in memfoam("learn x.npy --labels l.csv --save s").error
    assert Learner.load("s").report().samples == 1000
    assert files().keys() == {"x.npy", "l.csv", "s"}
    assert Path("l.csv").read_text() == "earlier"


def test_what_came_before_a_broken_input_is_saved(memfoam, monkeypatch):
    def broken(self):
        yield clusters(700)
        raise MemfoamError("it is cut short; copy it again")

    Learner().fit(recorded()).save("s")
    monkeypatch.setattr(Recording, "chunks", broken)
    assert "cut short" in memfoam("learn x.npy --resume s --save s").error
    assert Learner.load("s").report().samples == 3700
