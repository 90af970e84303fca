"""The discrete Hopfield network as a content-addressable memory of ±1 patterns."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..pds import Floats


class DiscreteHopfield:
    """Stores `patterns` (rows) by the outer-product rule, with no self-coupling."""

    def __init__(self, patterns: ArrayLike, bias: ArrayLike = 0.0) -> None:
        stored = np.array(patterns, dtype=float, ndmin=2)
        if not np.all(np.abs(stored) == 1):
            raise ValueError("patterns must hold only +1 and -1")
        self.neurons = stored.shape[1]
        self.bias = np.asarray(bias, dtype=float)
        # Kept as whole numbers, so that a field of exactly zero is seen as zero.
        self._agreements = stored.T @ stored - len(stored) * np.eye(self.neurons)

    @property
    def weights(self) -> Floats:
        return self._agreements / self.neurons

    def energy(self, states: ArrayLike) -> Floats:
        x = np.asarray(states, dtype=float)
        return -np.sum((x @ self.weights / 2 + self.bias) * x, axis=-1)

    def path(self, probe: ArrayLike, seed: int = 0) -> Iterator[Floats]:
        """The probe, and then the state after each flip of a random neuron that opposes its field.

        Every flip lowers the energy, so the path ends.
        """
        rng = np.random.default_rng(seed)
        state = np.array(probe, dtype=float)
        while True:
            yield state.copy()
            opposed = np.flatnonzero(state * (self._agreements @ state / self.neurons + self.bias) < 0)
            if not len(opposed):
                return
            state[rng.choice(opposed)] *= -1

    def recall(self, probe: ArrayLike, seed: int = 0) -> Floats:
        """The stable state that `probe` leads to."""
        *_, last = self.path(probe, seed)
        return last
