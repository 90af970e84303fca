from itertools import product

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from memfoam.sw_model.pds import PDS
from memfoam.sw_model.thesis.brain_state import BrainStateInABox
from memfoam.sw_model.thesis.cohen_grossberg import CohenGrossberg
from memfoam.sw_model.thesis.discrete_hopfield import DiscreteHopfield
from memfoam.sw_model.thesis.equilibria import Equilibrium, classify, jacobian
from memfoam.sw_model.thesis.hebbian import HebbianNetwork, sigmoid


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def symmetric(rng, size):
    matrix = rng.normal(size=(size, size))
    return matrix + matrix.T


def sigmoid_slope(u):
    return 2 * (1 - sigmoid(u) ** 2)


def test_three_neurons_have_two_stable_states():
    memory = DiscreteHopfield([[1, -1, 1], [-1, 1, -1]])
    assert 3 * memory.weights == pytest.approx(np.array([[0, -2, 2], [-2, 0, -2], [2, -2, 0]]))
    assert {tuple(memory.recall(probe)) for probe in product([-1, 1], repeat=3)} == {(1, -1, 1), (-1, 1, -1)}


def test_discrete_memory_recalls_patterns_with_a_fifth_of_their_bits_wrong(rng):
    patterns = rng.choice([-1, 1], (8, 200))
    memory = DiscreteHopfield(patterns)
    for pattern in patterns:
        assert np.array_equal(memory.recall(pattern * rng.permutation([-1] * 40 + [1] * 160)), pattern)


def test_every_flip_lowers_the_energy(rng):
    memory = DiscreteHopfield(rng.choice([-1, 1], (30, 100)), bias=rng.normal(0, 0.3, 100))
    path = list(memory.path(rng.choice([-1, 1], 100)))
    assert len(path) > 10
    assert np.diff(memory.energy(path)).max() < 0


def test_discrete_memory_refuses_zeros_and_ones():
    with pytest.raises(ValueError, match="only"):
        DiscreteHopfield([[0, 1]])


def test_brain_state_descends_into_corners(rng):
    factor = rng.normal(size=(6, 6))
    box, states = BrainStateInABox(factor @ factor.T, 0.05), [rng.uniform(-0.3, 0.3, (30, 6))]
    for _ in range(100):
        states.append(box.step(states[-1]))
    assert np.diff(box.energy(states), axis=0).max() < 1e-12
    assert np.all(np.abs(box.settle(states[0])) == 1)


@pytest.mark.parametrize(("coupling", "dominant"), [(-0.005, True), (-0.05, False)])
def test_every_corner_attracts_just_when_the_diagonal_dominates(coupling, dominant):
    box = BrainStateInABox(np.array([[0.035, coupling], [coupling, 0.035]]), 0.9)
    corners = np.array(list(product([-1, 1], repeat=2)))
    assert box.every_corner_attracts == dominant
    assert np.array_equal(box.settle(corners * [0.9, 0.8]), corners) == dominant


def test_brain_state_that_cycles_says_so():
    with pytest.raises(RuntimeError, match="still moving"):
        BrainStateInABox(np.array([[-2.0]]), 1).settle([0.5], max_steps=10)


def test_cohen_grossberg_energy_falls_at_the_rate_of_the_theorem(rng):
    system = CohenGrossberg(lambda u: 1 + u**2, lambda u: 1 - u**3, symmetric(rng, 5), sigmoid, sigmoid_slope)
    start = rng.normal(size=5)
    path = solve_ivp(lambda _, u: system.velocity(u), (0, 3), start, rtol=1e-9, atol=1e-11).y.T
    assert np.diff(system.energy(path)).max() < 1e-8

    velocity = system.velocity(start)
    rate = jacobian(lambda u: system.energy([u]), start)[0] @ velocity
    assert rate == pytest.approx(-np.sum(sigmoid_slope(start) * velocity**2 / (1 + start**2)))


def test_the_additive_model_is_a_case_of_it(rng):
    weights, (current, u) = symmetric(rng, 5), rng.normal(size=(2, 5))
    system = CohenGrossberg.additive(
        weights, sigmoid, sigmoid_slope, current=current, resistance=2, capacitance=3
    )
    assert 3 * system.velocity(u) == pytest.approx(-u / 2 + weights @ sigmoid(u) + current)


def test_the_hopfield_energy_is_its_lyapunov_function(rng):
    network, pattern, states = HebbianNetwork(5), rng.normal(size=5), 3 * rng.normal(size=(8, 5))
    network.weights = symmetric(rng, 5)
    system = CohenGrossberg.additive(0.3 * network.weights, sigmoid, sigmoid_slope, current=30 * pattern)
    assert network.energy(states, pattern) == pytest.approx(system.energy(states))


def test_asymmetric_coupling_is_refused():
    with pytest.raises(ValueError, match="symmetric"):
        CohenGrossberg.additive(np.array([[0, 1], [-1, 0]]), sigmoid, sigmoid_slope)


@pytest.mark.parametrize(
    ("friction", "angle", "kind"),
    [
        (3, 0, Equilibrium.STABLE_NODE),
        (1, 0, Equilibrium.STABLE_FOCUS),
        (0, 0, Equilibrium.CENTRE),
        (-1, 0, Equilibrium.UNSTABLE_FOCUS),
        (-3, 0, Equilibrium.UNSTABLE_NODE),
        (1, np.pi, Equilibrium.SADDLE),
    ],
)
def test_equilibria_of_a_pendulum(friction, angle, kind):
    assert classify(jacobian(lambda x: np.array([x[1], -np.sin(x[0]) - friction * x[1]]), [angle, 0])) == kind


@pytest.mark.parametrize("matrix", [[[0, 0], [0, -1]], [[0]]])
def test_a_neutral_direction_is_degenerate(matrix):
    assert classify(matrix) == Equilibrium.DEGENERATE


def test_wells_of_the_pds_are_nodes_with_a_saddle_between():
    pds = PDS(0.5)
    pds.learn([[-1, 0], [1, 0]])
    assert classify(jacobian(pds.velocity, pds.settle([0.3, 0.3]))) == Equilibrium.STABLE_NODE
    assert classify(jacobian(pds.velocity, [0, 0])) == Equilibrium.SADDLE
