from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from memfoam.reproduce import final_series, reproduce
from memfoam.reproduce.claims import Claim, markdown_table, matches, span
from memfoam.reproduce.conditions import X, final_landscape
from memfoam.reproduce.two_dimensions import PLANE, Case
from memfoam.sw_model.float_series import gram_charlier_density
from memfoam.sw_model.stimuli import TWO_PEAKS, two_categories

DOCS = Path(__file__).parents[2] / "docs" / "thesis.md"


@pytest.mark.parametrize(("held", "verdict"), [(8, "yes"), (7, "sometimes"), (3, "sometimes"), (2, "no")])
def test_the_verdict_follows_the_share_of_runs(held, verdict):
    table = markdown_table([Claim("Fig. 1", "It works", span([2, 3.2]), np.arange(10) < held)])
    assert table.splitlines()[2] == f"| Fig. 1 | It works | 2 to 3 | {verdict} ({held}/10) |"


@pytest.mark.parametrize(
    ("found", "agrees"), [([-2.2, 2.1], True), ([-2, 0, 2], False), ([-2, 1], False), ([], False)]
)
def test_wells_match_only_in_number_and_place(found, agrees):
    assert matches(np.array(found), np.array([-2, 2])) == agrees


def test_partial_sums_are_the_lower_orders():
    samples = two_categories(100, 0)
    expected = gram_charlier_density(samples, X, terms=11, width=samples.std(), centre=samples.mean())
    assert -final_series.every_order(final_series.STANDARDISED, samples)[10] == pytest.approx(expected)


def test_the_quick_2d_landscape_is_the_pds():
    samples, case = TWO_PEAKS.sample(50, 0), Case("two peaks", TWO_PEAKS, 0.1, 6, 0, "", "", "")
    assert np.allclose(-case.pds_density(samples), final_landscape(samples, PLANE))


@pytest.mark.slow
def test_reproduce_draws_every_figure_and_the_table_in_the_docs(tmp_path):
    reproduce(tmp_path / "new")
    figures = sorted((tmp_path / "new").glob("*.png"))
    assert len(figures) == 20
    assert all(imread(figure)[..., :3].std() > 0.05 for figure in figures)

    def statements_and_verdicts(text):
        rows = [line.split(" | ") for line in text.splitlines()]
        return {(row[0], row[1], row[3].split()[0]) for row in rows if len(row) == 4}

    measured = statements_and_verdicts((tmp_path / "new" / "claims.md").read_text(encoding="utf-8"))
    assert len(measured) > 40
    assert measured <= statements_and_verdicts(DOCS.read_text(encoding="utf-8"))
