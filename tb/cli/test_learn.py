from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from memfoam import Learner
from memfoam.cli import events, pieces, rows
from memfoam.cli.summary import Summary
from memfoam.results import Category, Report, Result
from memfoam.sw_model.device import Event
from tb.cli.support import CENTRES, as_text, clusters, files, recorded, table


@pytest.mark.parametrize("dims", [1, 2])
def test_outputs_are_the_learners_own(memfoam, dims):
    samples = recorded(dims=dims)
    report = memfoam("learn x.npy --labels l.csv --landscape v.csv --json").json
    learner = Learner().calibrate(lambda: [samples])
    result = learner.learn(samples)

    centres = sorted(category["center"] for category in report["categories"])
    np.testing.assert_allclose(centres, CENTRES[:, :dims], atol=0.06)
    assert report["samples"] == len(samples)
    assert report["events"] == [event._asdict() for event in result.events]
    labels = table("l.csv")
    assert labels.dtype.names == ("label", "density", "final_label")
    np.testing.assert_array_equal(labels["label"], result.label)
    np.testing.assert_array_equal(labels["final_label"], learner.predict(samples))
    np.testing.assert_allclose(labels["density"], result.density, rtol=5e-4)
    landscape = table("v.csv")
    assert landscape.dtype.names == (*"xy"[:dims], "density")
    np.testing.assert_array_equal(landscape.tolist(), np.column_stack(learner.landscape()))


@pytest.mark.parametrize("dims", [1, 2])
def test_no_output_depends_on_the_pieces(memfoam, monkeypatch, dims):
    recorded(dims=dims)
    line = "learn x.npy --labels l.csv --landscape v.csv --plot p.png --save s --json"
    expected = memfoam(line).json, files()
    monkeypatch.setattr(pieces, "SHORTEST", 7)
    monkeypatch.setattr(pieces, "LONGEST", 7)
    assert (memfoam(line).json, files()) == expected


def test_odd_rows_are_counted_and_keep_their_places(memfoam):
    Path("x.csv").write_text("volts\n" + as_text(clusters()) + "OVER\nnan\n50\n4\n")
    line = "learn x.csv --range -5 6 --labels l.csv"
    report = memfoam(line, "--json").json
    assert [report[key] for key in ("samples", "outside", "skipped", "unreadable")] == [3004, 1, 2, 1]
    assert (table("l.csv")["final_label"][-4:] == -1).tolist() == [True, True, True, False]
    printed = memfoam(line).out
    assert "1 outside the window, 2 skipped, 1 unreadable cell" in printed
    assert "line 3002: 'OVER'" in printed


def test_negative_values_with_exponents_parse(memfoam):
    np.save("x.npy", clusters() * 1e-4)
    assert memfoam("learn x.npy --range -1e-3 1e-3 --json").json["range"] == [[-1e-3, 1e-3]]


def test_reading_options_reach_the_reader(memfoam):
    np.repeat([-300, 500], 200).astype(">i2").tofile("x.raw")
    Path("x.csv").write_text("a\tb\n" + "1,250\t7\n3,500\t7\n" * 200)
    for line, expected in (("x.raw --dtype >i2", [-300, 500]), ("x.csv --column a --decimal ,", [1.25, 3.5])):
        centres = sorted(found["center"][0] for found in memfoam(f"learn {line} --json").json["categories"])
        assert centres == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("series", ["gram-charlier", "legendre"])
def test_the_thesis_series_report_the_shape(memfoam, series):
    x = recorded()[:, 0]
    report = memfoam(f"learn x.npy --series {series} --terms 12 --json").json
    found = [report[name] for name in ("mean", "variance", "skewness", "kurtosis")]
    assert found == pytest.approx([x.mean(), x.var(), stats.skew(x), stats.kurtosis(x) + 3], rel=5e-3)
    assert "kurtosis" in memfoam(f"learn x.npy --series {series} --terms 12").out


def test_json_has_null_for_what_is_undefined(memfoam):
    recorded()
    assert memfoam("learn x.npy --series legendre --terms 4 --json").json["kurtosis"] is None


def test_labels_on_standard_output_move_the_report_aside(memfoam):
    recorded()
    memfoam("learn x.npy --labels l.csv")
    outcome = memfoam("learn x.npy --labels -")
    assert outcome.out == Path("l.csv").read_text()
    assert outcome.err.startswith("3 categories in 3,000 samples")


def test_names_stay_text(memfoam):
    Path("$_$[b].csv").write_text("[/red]$\\x^$:smile:\x1b温\n" + as_text(clusters(300)))
    outcome = memfoam("learn $_$[b].csv --plot p.svg")
    assert (outcome.status, outcome.err) == (0, "")
    assert "[/red]$\\x^$:smile:\\x1b温" in outcome.out
    assert "$_$[b].csv: 3 categories" in Path("p.svg").read_text()


def test_rows_are_formatted_as_python_would():
    random = np.random.default_rng(0)
    density = np.append(10 ** random.uniform(-300, 300, 5000), [1, 1e-5, 1000])
    label, final = random.integers(-1, 63, (2, len(density)))
    expected = "".join(f"{a},{b:.3e},{c}\n" for a, b, c in zip(label, density, final, strict=True))
    assert rows.text_of(rows.pack(label, density), final).decode() == expected
    assert rows.text_of(rows.pack(np.array([-1, 62]), np.array([0, 9.9999]))) == b"-1,0\n62,1.000e+01\n"


def test_a_troubled_run_is_reported_in_bounded_space(capsys):
    log = events.EventLog()
    changes = [Event(sample, 5, sample % 2 == 0) for sample in range(3 * events.KEPT)]
    log.add(np.empty((0, 1)), Result(None, None, changes))
    categories = [Category(5, [1e6 + 0.125], 1.0)]
    Summary(Report(100, 30, 0, [0.01], [(0, 2e6)], categories, True, 7, 2), events=log).show()
    printed = capsys.readouterr().out
    assert len(log.latest) == events.KEPT
    assert len(printed.splitlines()) < 24
    for words in (
        "1000000.125",
        "15,000 births, 15,000 deaths",
        "category 5 died at sample 29,999",
        "more wells than the 63 ids",
        "7 link retries",
        "2 births and deaths overran",
        "30.0 % of the samples lay outside",
    ):
        assert words in printed


def test_version(memfoam):
    assert memfoam("--version") == (0, f"memfoam {version('memfoam')}\n", "")
