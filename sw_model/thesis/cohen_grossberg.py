"""The Cohen-Grossberg form, `du_j/dt = a_j(u_j)·(b_j(u_j) - Σ_i c_ji·φ_i(u_i))`, and its energy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad_vec

from ..pds import Floats

PerNeuron = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class CohenGrossberg:
    """The energy never rises if the amplification and the activation's slope are nowhere negative.

    States are rows, and each function acts on every neuron by itself.
    """

    amplification: PerNeuron  # a
    self_signal: PerNeuron  # b
    coupling: Floats  # c
    activation: PerNeuron  # φ
    activation_slope: PerNeuron  # φ'

    def __post_init__(self) -> None:
        if not np.allclose(self.coupling, self.coupling.T):
            raise ValueError("the coupling must be symmetric, or there is no Lyapunov function")

    @classmethod
    def additive(
        cls,
        weights: Floats,
        activation: PerNeuron,
        activation_slope: PerNeuron,
        *,
        current: Floats | float = 0.0,
        resistance: Floats | float = 1.0,
        capacitance: Floats | float = 1.0,
    ) -> "CohenGrossberg":
        """The additive model, `C·du/dt = -u/R + W·φ(u) + I`, of which eq. 2.5 is the case R = 1."""
        return cls(
            amplification=lambda u: np.ones_like(u) / capacitance,
            self_signal=lambda u: current - u / resistance,
            coupling=-weights,
            activation=activation,
            activation_slope=activation_slope,
        )

    def velocity(self, states: ArrayLike) -> Floats:
        u = np.asarray(states, dtype=float)
        return self.amplification(u) * (self.self_signal(u) - self.activation(u) @ self.coupling)

    def energy(self, states: ArrayLike) -> Floats:
        """`½·Σ c_ji·φ_i·φ_j - Σ_j ∫ b_j·φ_j'`, each integral running from 0 to u_j."""
        u = np.asarray(states, dtype=float)
        integrals, _ = quad_vec(lambda s: u * self.self_signal(s * u) * self.activation_slope(s * u), 0, 1)
        outputs = self.activation(u)
        return np.sum(outputs @ self.coupling * outputs / 2 - integrals, axis=-1)
