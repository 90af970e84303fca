"""The kind of an equilibrium, from the eigenvalues of its Jacobian."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from ..pds import Floats


class Equilibrium(StrEnum):
    STABLE_NODE = "stable node"
    STABLE_FOCUS = "stable focus"
    UNSTABLE_NODE = "unstable node"
    UNSTABLE_FOCUS = "unstable focus"
    SADDLE = "saddle"
    CENTRE = "centre"
    DEGENERATE = "degenerate"  # neutral in some direction, so the Jacobian cannot say


def jacobian(velocity: Callable[[Floats], Floats], point: ArrayLike, step: float = 1e-5) -> Floats:
    """∂velocity_i/∂x_j at `point`, by central differences."""
    x = np.array(point, dtype=float, ndmin=1)
    return np.column_stack([velocity(x + h) - velocity(x - h) for h in step * np.eye(len(x))]) / (2 * step)


def classify(matrix: ArrayLike, tolerance: float = 1e-6) -> Equilibrium:
    """Classify a Jacobian of any size. Below `tolerance` times the largest eigenvalue counts as zero."""
    eigenvalues = np.linalg.eigvals(np.asarray(matrix, dtype=float))
    zero = tolerance * np.abs(eigenvalues).max()
    shrinks, grows = eigenvalues.real < -zero, eigenvalues.real > zero
    turns = np.abs(eigenvalues.imag) > zero
    if shrinks.all():
        return Equilibrium.STABLE_FOCUS if turns.any() else Equilibrium.STABLE_NODE
    if grows.all():
        return Equilibrium.UNSTABLE_FOCUS if turns.any() else Equilibrium.UNSTABLE_NODE
    if shrinks.any() and grows.any():
        return Equilibrium.SADDLE
    return Equilibrium.CENTRE if turns.all() and not (shrinks | grows).any() else Equilibrium.DEGENERATE
