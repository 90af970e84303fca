"""The docs stay true to the code."""

import re
from pathlib import Path

import pytest

from memfoam.boards.export import register_table
from memfoam.sw_model.build import Build
from memfoam.sw_model.registers import BOARD, CORE

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_register_table_is_the_generated_one():
    assert register_table(Build(), registers=CORE | BOARD) in (ROOT / "docs/registers.md").read_text("utf-8")


def test_the_readme_example_finds_its_three_levels():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert sorted(names["learner"].cluster_centers_[:, 0]) == pytest.approx([-1, 0.5, 3], abs=0.05)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
