"""Brain-state-in-a-box: positive feedback that drives a state into a corner of the unit hypercube."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..pds import Floats


@dataclass(frozen=True, eq=False)
class BrainStateInABox:
    """With symmetric, positive semidefinite `weights`, the energy never rises. States are rows."""

    weights: Floats
    feedback_gain: float  # β

    def step(self, states: ArrayLike) -> Floats:
        x = np.asarray(states, dtype=float)
        return np.clip(x + self.feedback_gain * x @ self.weights.T, -1, 1)

    def energy(self, states: ArrayLike) -> Floats:
        x = np.asarray(states, dtype=float)
        return -self.feedback_gain / 2 * np.sum(x @ self.weights * x, axis=-1)

    def settle(self, states: ArrayLike, max_steps: int = 10_000) -> Floats:
        """Step until nothing moves. States that reach the same corner form a cluster."""
        current = np.asarray(states, dtype=float)
        for _ in range(max_steps):
            previous, current = current, self.step(current)
            if np.array_equal(previous, current):
                return current
        raise RuntimeError(f"the states were still moving after {max_steps} steps")

    @property
    def every_corner_attracts(self) -> bool:
        """Whether the weights are strictly diagonally dominant."""
        return bool(np.all(2 * np.diag(self.weights) > np.abs(self.weights).sum(axis=1)))
