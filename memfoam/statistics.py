"""The moments of the thesis's two series, as the moments that a statistician knows."""

from typing import Any

import numpy as np

from .samples import Floats
from .state import State
from .sw_model.device import to_integers
from .sw_model.errors import MemfoamError
from .sw_model.formats import TALLIES
from .sw_model.terms import learning_terms
from .sw_model.thesis import moments


def raw_moments(state: State) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of large units pass 1e308
        return moments.raw_moments(**_polynomial_means(state))


def shape(state: State) -> moments.Shape:
    return moments.shape(**_polynomial_means(state))


def _polynomial_means(state: State) -> dict[str, Any]:
    basis, axis = state.window.design.basis, state.window.axes[0]
    if basis.series == "mehler" or axis.knee:
        raise MemfoamError(
            "only gram-charlier and legendre on the linear scale keep the moments of x; choose one of them"
        )
    sums = np.array(to_integers(state.snapshot.moments[TALLIES:]), float) * learning_terms(basis).unit
    # The device's polynomials are monic; over the root of β[1]···β[k] they are orthonormal.
    means = sums / np.sqrt(np.cumprod([1, *np.array(basis.betas[1:-1]) / 2**basis.beta_bits]))
    if basis.series == "legendre":
        means /= np.sqrt(2 * np.arange(basis.terms) + 1)
    family = "legendre" if basis.series == "legendre" else "hermite"
    return {"means": means, "family": family, "centre": axis.centre, "scale": axis.width}
