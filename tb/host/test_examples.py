"""The examples, and the code in the manual, run as written."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from memfoam import Learner

ROOT = Path(__file__).parents[2]


def run(name):
    return runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_levels():
    assert sorted(run("levels.py")["learner"].cluster_centers_[:, 0]) == pytest.approx([0, 1, 2.5], abs=0.05)


def test_drift():
    assert [event.born for event in run("drift.py")["events"]] == [True, True, True, False]


def test_constellation():
    assert len(run("constellation.py")["learner"].report().categories) == 16
    assert Path("constellation.png").stat().st_size


def test_dask_gives_what_one_learner_would():
    example = run("merge_with_dask.py")
    samples = np.concatenate([example["read"](number) for number in range(example["RECORDINGS"])])
    single = Learner(**example["SETTINGS"]).fit(samples)
    assert np.array_equal(example["total"].landscape().density, single.landscape().density)
    assert len(example["total"].report().categories) == 3


@pytest.mark.parametrize("page", ["python.md", "state.md"])
def test_the_manual(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
