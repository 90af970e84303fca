"""The command line on the simulated board, at full size, against the model."""

import json
from pathlib import Path

import numpy as np
import pytest

from memfoam import Learner, MemfoamError
from memfoam.state import State
from memfoam.sw_model.device import Snapshot
from tb.cli.support import clusters, process, recorded


def report(outcome):
    """Standard error may say that a simulator was compiled."""
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def learned(memfoam, device, options=""):
    summary = report(
        memfoam(f"learn x.npy --labels l.csv --landscape v.csv --save s --json {options} --device", device)
    )
    return summary, Path("l.csv").read_bytes(), Path("v.csv").read_bytes(), Path("s").read_bytes()


@pytest.mark.parametrize(
    ("dims", "options"),
    [
        (1, ""),
        (1, "--memory 1000 --refresh 100"),
        pytest.param(2, "--refresh 500", marks=pytest.mark.slow),
        pytest.param(1, "--series gram-charlier --terms 41", marks=pytest.mark.slow),
        pytest.param(1, "--series legendre --terms 41", marks=pytest.mark.slow),
    ],
)
def test_the_simulated_board_writes_the_same_bytes_as_the_model(memfoam, dims, options):
    samples = clusters(dims=dims)
    samples[[5, 700, 2900], 0] = np.nan, np.inf, 1e9
    np.save("x.npy", samples)
    summary, *files = learned(memfoam, "sim", options)
    assert (summary, *files) == learned(memfoam, "model", options)
    assert (summary["samples"], summary["skipped"], summary["outside"]) == (3000, 2, 1)
    assert len(summary["categories"]) == 3 or "--series" in options


@pytest.mark.parametrize("devices", [("sim", "model"), ("model", "sim")], ids="-then-".join)
def test_a_run_saved_on_one_device_resumes_on_the_other(memfoam, devices):
    samples = recorded()
    np.save("first.npy", samples[:1234])
    np.save("second.npy", samples[1234:])
    settings = "--range -5 6 --width 0.3 --refresh 200 --memory 2000 --json"
    whole = report(memfoam(f"learn x.npy {settings} --save whole --labels whole.csv"))
    report(memfoam(f"learn first.npy {settings} --save half --device {devices[0]}"))
    resumed = report(
        memfoam(f"learn second.npy --resume half --save both --labels rest.csv --json --device {devices[1]}")
    )
    assert resumed["categories"] == whole["categories"]
    assert Path("rest.csv").read_text().split()[1:] == Path("whole.csv").read_text().split()[1235:]
    np.testing.assert_equal(vars(State.load("both").snapshot), vars(State.load("whole").snapshot))


def test_the_demo(memfoam):
    outcome = memfoam("demo --plot demo.png")
    assert outcome.status == 0, outcome.err
    assert "through the simulated board" in outcome.out
    assert "Every bit equals the model's" in outcome.out
    assert Path("demo.png").read_bytes().startswith(b"\x89PNG")


def test_the_selftest(memfoam):
    outcome = report(memfoam("selftest --json"))
    assert (outcome["moments_match"], outcome["labels_match"], outcome["samples_per_clock"]) == (
        True,
        True,
        1,
    )
    assert outcome["samples"] == 6 * outcome["refresh"] <= 6 * 4096


@pytest.mark.parametrize("damaged", ["moments", "labels"])
def test_the_selftest_fails_if_the_board_differs(memfoam, monkeypatch, damaged):
    if damaged == "labels":
        monkeypatch.setattr("memfoam.hw.selftest.checksum", lambda *_: [-1, -1])
    else:
        monkeypatch.setattr("memfoam.hw.selftest.Model.snapshot", lambda model: Snapshot.empty(model.design))
    outcome = memfoam("selftest")
    assert outcome.status == 1
    assert [line.split()[0] for line in outcome.out.splitlines() if "DIFFERENT" in line] == [damaged]


def test_a_virtual_board_refuses_another_design_and_serves_its_own(memfoam):
    recorded(count=1000)
    with process("board") as board:
        port = board.stdout.readline().decode().strip()
        error = memfoam("learn x.npy --series legendre --terms 20 --device", port).error
        assert "holds 1-D mehler with 64 terms, but this run needs 1-D legendre with 20 terms" in error
        assert learned(memfoam, port) == learned(memfoam, "model")
        board.terminate()
        assert board.wait() == 0


def test_terms_that_are_left_out_are_the_boards(memfoam):
    samples = recorded(count=1000)
    with process("board --terms 16") as board:
        port = board.stdout.readline().decode().strip()
        assert learned(memfoam, port) == learned(memfoam, "model", "--terms 16")
        assert (
            "16 terms, but this run needs 1-D mehler with 64"
            in memfoam("learn x.npy --terms 64 --device", port).error
        )
        assert (
            "16 terms, but this run needs 1-D mehler with 64"
            in memfoam("selftest --terms 64 --device", port).error
        )
        assert report(memfoam("selftest --json --device", port))["labels_match"]
        with Learner(device=port) as learner:
            with pytest.raises(MemfoamError, match="no sample is a usable number"):
                learner.fit([np.nan])
            for _ in range(2):  # the port is free after a failure, and held after a fit
                np.testing.assert_array_equal(
                    learner.fit_predict(samples), Learner(terms=16).fit_predict(samples)
                )
        board.terminate()
