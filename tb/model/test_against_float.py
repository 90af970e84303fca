"""The model's terms and landscapes against the same series in floating point, over every code."""

import numpy as np
import pytest

from memfoam.sw_model.design import Design
from memfoam.sw_model.float_series import GramCharlier, Legendre, Mehler
from memfoam.sw_model.model import Model
from memfoam.sw_model.series import FULL_SCALE
from memfoam.sw_model.terms import evaluating_terms, learning_terms
from tb.core.scenarios import clusters

DESIGNS = [Design(terms=16), Design(), Design(terms=128), Design("gram-charlier", 41), Design("legendre", 41)]
every_design = pytest.mark.parametrize("design", DESIGNS, ids=str)


def in_float(design):
    """In widths."""
    return {
        "mehler": Mehler(design.terms, 1, 0, design.basis.damping),
        "gram-charlier": GramCharlier(design.terms),
        "legendre": Legendre(design.terms, (-1, 1)),
    }[design.series]


def every_code(design):
    return np.arange(-design.basis.reach, design.basis.reach + 1)


@every_design
@pytest.mark.parametrize(("terms", "formula"), [(learning_terms, "addends"), (evaluating_terms, "basis")])
def test_each_term_has_its_shape_and_fills_its_word(design, terms, formula):
    codes, terms = every_code(design), terms(design.basis)
    got = terms.table[codes + FULL_SCALE].astype(float)
    exact = getattr(in_float(design), formula)(codes / design.basis.codes_per_width)
    scaled = exact * (got * exact).sum(axis=0) / (exact * exact).sum(axis=0)
    peaks = abs(got).max(axis=0)
    assert peaks.min() >= 2 ** (terms.bits - 3)
    assert (abs(got - scaled).max(axis=0) / peaks).max() < (5e-3 if design.series == "legendre" else 2e-3)


@every_design
def test_the_landscape_at_every_code(design):
    codes = clusters(design, 5000, seed=1, places=(-0.3, 0.05, 0.25))
    model, basis = Model(design), design.basis
    model.learn(codes)
    survey, points = model.survey(), every_code(design)
    depths = model.evaluate(points[:, None].astype(np.int16)) * 2.0 ** (survey.shift - design.gains.unit)
    exact = in_float(design).density(codes[:, 0] / basis.codes_per_width, points / basis.codes_per_width)
    assert abs(depths * design.gains.dent_density / len(codes) - exact).max() < 6e-4 * exact.max()
