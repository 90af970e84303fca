import os
from pathlib import Path

import pytest

from memfoam import Learner
from tb.cli.support import files, process, recorded


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND"),
        ("lean", "invalid choice"),
        ("learn missing.csv", "no such file"),
        ("learn empty.csv", "empty"),
        ("learn x.npy --width nan", "--width"),
        ("learn x.npy --width -1", "width must be"),
        ("learn x.npy --width 1e-6", "width"),
        ("learn x.npy --range 2 1", "range must be"),
        ("learn x.npy --terms 2.5", "--terms"),
        ("learn x.npy --series fourier", "fourier"),
        ("learn x.npy --scale log", "log"),
        ("learn x.npy --column 9", "9"),
        ("learn x.npy --plot p.bmp", ".png"),
        ("learn x.npy --save -", "standard output"),
        ("learn x.npy --labels - --json", "standard output"),
        ("learn x.npy --resume x.npy", "not a memfoam state"),
        ("label missing x.npy --labels l.csv", "missing"),
        ("label x.npy x.npy", "--labels"),
        ("merge x.npy --save s", "not a memfoam state"),
        ("reproduce --out x.npy", "x.npy"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(memfoam, line, cause):
    recorded()
    Path("empty.csv").touch()
    before = files()
    assert cause in memfoam(line).error
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "learn x.npy --labels x.npy",
        "learn x.npy --landscape folder/../x.npy",
        "learn x.npy --plot soft.png",
        "learn soft.png --save hard",
        "learn x.npy --labels new --save ./new",
        "learn x.npy --labels new --landscape dangling",
        "learn x.npy --resume s --labels s",
        "label s x.npy --labels s",
        "label s x.npy --labels hard",
        "merge s s --save s",
    ],
)
def test_no_output_overwrites_another_file_of_the_run(memfoam, line):
    Learner().fit(recorded()).save("s")
    Path("folder").mkdir()
    Path("soft.png").symlink_to("x.npy")
    Path("dangling").symlink_to("new")
    Path("hard").hardlink_to("x.npy")
    before = files()
    assert "would overwrite" in memfoam(line).error
    assert files() == before


def test_redirected_input_is_guarded_too():
    recorded()
    before = files()
    with Path("x.npy").open("rb") as input, process("learn - --labels x.npy", stdin=input) as child:
        assert b"would overwrite an input" in child.communicate()[1]
    assert files() == before


def test_several_outputs_may_be_thrown_away(memfoam):
    recorded()
    assert memfoam(f"learn x.npy --labels {os.devnull} --landscape {os.devnull} --json").json["samples"]


@pytest.mark.parametrize(
    "output", ["--labels no/l.csv", "--save .", "--plot x.npy/p.png", "--save " + "s" * 300]
)
def test_an_unwritable_output_is_refused_before_the_work(memfoam, monkeypatch, output):
    recorded()
    monkeypatch.delattr(Learner, "calibrate")
    assert "cannot write" in memfoam(f"learn x.npy {output}").error


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named(memfoam):
    recorded()
    assert "No space left" in memfoam("learn x.npy --labels /dev/full").error
