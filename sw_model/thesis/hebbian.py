"""The continuous Hopfield network that learns by Hebb's rule as it runs (eq. 2.10-2.11)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..pds import Floats


def sigmoid(state: ArrayLike) -> Floats:
    """Eq. 2.4, which is tanh(2u)."""
    return np.tanh(2 * np.asarray(state, dtype=float))


@dataclass
class HebbianNetwork:
    """Neurons with unit time constants and no self-coupling, at first at rest. The defaults are table 4.1."""

    neurons: int = 81
    input_gain: float = 30.0  # α
    feedback_gain: float = 0.3  # β
    learning_rate: float = 1 / 300  # ε
    time_step: float = 0.25

    def __post_init__(self) -> None:
        self.state: Floats = np.zeros(self.neurons)
        self.weights: Floats = np.zeros((self.neurons, self.neurons))

    def learn(self, patterns: ArrayLike, hold: float) -> None:
        """Apply each pattern (a row) in turn as the input, for `hold` time units."""
        steps, step = self._divide(hold)
        uptake = -np.expm1(-self.learning_rate * step)
        for pattern in np.array(patterns, dtype=float, ndmin=2):
            for _ in range(steps):
                self.state = self._advance(self.state, self.input_gain * pattern, step)
                output = sigmoid(self.state)
                self.weights = (1 - uptake) * self.weights + np.outer(uptake * output, output)
                np.fill_diagonal(self.weights, 0)

    def relax(self, states: ArrayLike, duration: float) -> Floats:
        """Recognition: where `states` (rows) go with no input and the weights frozen."""
        steps, step = self._divide(duration)
        relaxed = np.asarray(states, dtype=float)
        for _ in range(steps):
            relaxed = self._advance(relaxed, 0.0, step)
        return relaxed

    def energy(self, states: ArrayLike, pattern: ArrayLike = 0.0) -> Floats:
        """Eq. 2.6 for each state (a row) under the input `pattern`, with the gains of eq. 2.10."""
        u = np.asarray(states, dtype=float)
        v = sigmoid(u)
        leak = (
            u * v - (np.logaddexp(2 * u, -2 * u) - np.log(2)) / 2
        )  # ∫ s⁻¹, finite even where v rounds to ±1
        drive = self.feedback_gain / 2 * v @ self.weights + self.input_gain * np.asarray(pattern, dtype=float)
        return np.sum(leak - drive * v, axis=-1)

    def _advance(self, states: Floats, drive: Floats | float, step: float) -> Floats:
        """One exponential Euler step of eq. 2.10, in which the decay is exact."""
        target = self.feedback_gain * (sigmoid(states) @ self.weights) + drive
        return target + (states - target) * np.exp(-step)

    def _divide(self, duration: float) -> tuple[int, float]:
        steps = max(1, round(duration / self.time_step))
        return steps, duration / steps
