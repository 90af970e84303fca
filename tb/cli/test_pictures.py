from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from memfoam import Learner, MemfoamError
from memfoam.cli import demo
from memfoam.cli.pieces import pieces
from memfoam.plots import stream
from memfoam.plots.notation import colour_of
from memfoam.plots.story import MODEL_FRAMES, Recorder
from tb.cli.support import clusters


def colours_in(path):
    pixels = imread(path)[..., :3]
    return [id for id in range(5) if (abs(pixels - to_rgb(colour_of(id))).max(axis=-1) < 0.002).sum() > 200]


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (clusters(dims=2) * [1e-9, 1e9], "--memory 1000"),
        pytest.param(np.sinh(2 * clusters(dims=2)), "--scale asinh", marks=pytest.mark.slow),
        (np.sinh(2 * clusters()), "--scale asinh"),
        (clusters(), "--series gram-charlier --terms 20"),
        (np.full(50, 1e6), ""),
        pytest.param(np.ones((1, 2)), "", marks=pytest.mark.slow),
        (clusters(50), "--range 100 101"),
        pytest.param(clusters(50, dims=2), "--range 100 101", marks=pytest.mark.slow),
    ],
    ids=["units", "asinh-2d", "asinh", "series", "constant", "one-sample", "all-outside", "all-outside-2d"],
)
@pytest.mark.filterwarnings("error")
def test_every_category_is_in_the_picture(memfoam, samples, options):
    np.save("x.npy", samples)
    report = memfoam(f"learn x.npy {options} --plot p.png --json").json
    assert {category["id"] for category in report["categories"]} & {*range(5)} <= {*colours_in("p.png")}


def test_frames_stay_few_and_even_on_a_stream_of_unknown_length():
    learner = Learner()
    recorder = Recorder(learner, 1, None)
    for samples, result in learner.follow(pieces([clusters(40_000)], recorder.next_frame)):
        recorder.add(samples, result)
    taken = [frame.sample for frame in recorder.story("", [""]).frames]
    assert MODEL_FRAMES / 2 <= len(taken) <= MODEL_FRAMES
    assert len(set(np.diff(taken[:-1]))) == 1
    assert taken[-1] == 40_000


def test_the_selection_is_bounded_fair_and_blind_to_chunks(monkeypatch):
    monkeypatch.setattr(stream, "CAPACITY", 1024)
    samples, kept = np.arange(50_000.0)[:, None], []
    for count in (1, 337):
        selection = stream.Stream(1)
        for chunk in np.array_split(samples, count):
            selection.add(chunk, chunk[:, 0].astype(int) % 4)
        kept.append(selection.points)
        np.testing.assert_array_equal(selection.latest.x, samples[-1024:])
    np.testing.assert_array_equal(kept[0].x, kept[1].x)
    assert 512 <= len(kept[0].x) <= 1024
    assert np.bincount(kept[0].label) / len(kept[0].x) == pytest.approx([0.25] * 4, abs=0.03)


def test_demo(memfoam):
    outcome = memfoam("demo --device model")
    assert outcome.status == 0
    assert "4 categories in 20,000 samples" in outcome.out
    assert "Every bit equals the model's" in outcome.out
    assert colours_in(Path("demo.png")) == [0, 1, 2, 3]


def test_demo_names_the_first_wrong_bit():
    right = {"label": np.zeros(9), "moment": np.zeros((4, 6))}
    wrong = {**right, "moment": np.eye(4, 6, -2)}
    with pytest.raises(MemfoamError, match="the board differs from the model, first at moment 2"):
        demo.check_equal("the board", wrong, right)
