"""A number as the state of a ring of neurons, and the network's energy along those states (chapter 4)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..pds import Floats
from .hebbian import HebbianNetwork


@dataclass(frozen=True)
class Coding(ABC):
    """Neurons spaced evenly over `interval`, whose ends are joined."""

    neurons: int
    interval: tuple[float, float]

    @property
    def positions(self) -> Floats:
        return np.linspace(*self.interval, self.neurons + 1)[1:]

    @property
    def length(self) -> float:
        return self.interval[1] - self.interval[0]

    def encode(self, x: ArrayLike) -> Floats:
        """States within ±1, along a new last axis."""
        offsets = self.positions - np.asarray(x, dtype=float)[..., None]
        return self._profile((offsets + self.length / 2) % self.length - self.length / 2)

    def energy_section(self, network: HebbianNetwork) -> Floats:
        """E(x) of section 4.3 at `positions`, with no input, so that it shows what the weights remember.

        Between positions the linear coding jumps, as one neuron wraps round, and would add a ripple.
        """
        return network.energy(self.encode(self.positions))

    @abstractmethod
    def _profile(self, offsets: Floats) -> Floats:
        """The state of a neuron that lies at each offset from the number, the short way round the ring."""


@dataclass(frozen=True)
class GaussianCoding(Coding):
    """Eq. 4.1-4.2. `spread` is their σ²; the default is that of fig. 4.1, the only one the thesis gives."""

    spread: float = 7.0

    def _profile(self, offsets: Floats) -> Floats:
        return 2 * np.exp(-(offsets**2) / self.spread) - 1


class LinearCoding(Coding):
    """Eq. 4.3-4.4."""

    def _profile(self, offsets: Floats) -> Floats:
        return 2 * offsets / self.length
