import numpy as np
import pytest
from scipy.integrate import solve_ivp

from memfoam.sw_model.thesis.codings import GaussianCoding, LinearCoding
from memfoam.sw_model.thesis.hebbian import HebbianNetwork
from memfoam.sw_model.thesis.minima import minima

PATTERNS = np.random.default_rng(0).choice([-1, 1], (4, 81))


@pytest.fixture(scope="module")
def trained():
    network = HebbianNetwork()
    network.learn(np.tile(PATTERNS, (40, 1)), hold=10)
    return network


@pytest.mark.parametrize(("time_step", "tolerance"), [(0.25, 0.02), (0.01, 0.001)])
def test_learning_follows_eq_2_10_and_2_11(time_step, tolerance):
    patterns = np.random.default_rng(0).uniform(-1, 1, (4, 6))

    def rates(_, state, pattern):
        u, w = state[:6], state[6:].reshape(6, 6)
        s = 2 / (1 + np.exp(-4 * u)) - 1
        return np.append(-u + 0.3 * w @ s + 3 * pattern, 0.02 * (np.outer(s, s) - w) * (1 - np.eye(6)))

    exact = np.zeros(42)
    for pattern in patterns:
        exact = solve_ivp(rates, (0, 5), exact, args=(pattern,), rtol=1e-8, atol=1e-10).y[:, -1]
    network = HebbianNetwork(6, input_gain=3, learning_rate=0.02, time_step=time_step)
    network.learn(patterns, hold=5)
    assert np.append(network.state, network.weights) == pytest.approx(exact, abs=tolerance)


def test_corrupted_probes_recall_their_patterns(trained):
    probes = PATTERNS * np.where(np.arange(81) < 12, -1, 1)
    assert np.array_equal(np.sign(trained.relax(probes, 20)), PATTERNS)


def test_energy_never_rises(trained):
    states = [np.random.default_rng(1).normal(size=(20, 81))]
    for _ in range(60):
        states.append(trained.relax(states[-1], 0.25))
    energies = trained.energy(states)
    assert np.diff(energies, axis=0).max() < 1e-9
    assert np.all(energies[-1] < energies[0] - 100)


def test_codings_follow_eq_4_1_and_4_3_and_wrap():
    offsets = np.arange(1, 12) * 6 / 11 - 3 + 1.6  # the example of fig. 4.1
    offsets[offsets > 3] -= 6
    assert GaussianCoding(11, (-3, 3)).encode(-1.6) == pytest.approx(2 * np.exp(-(offsets**2) / 7) - 1)
    assert LinearCoding(11, (-3, 3)).encode(-1.6) == pytest.approx(offsets / 3)


@pytest.mark.parametrize("kind", [GaussianCoding, LinearCoding])
def test_one_category_digs_its_own_well_and_a_mirror_image(kind):
    coding, network = kind(81, (-4, 4)), HebbianNetwork()
    network.learn(coding.encode(np.random.default_rng(0).normal(1, 0.3, 100)), hold=5)
    section = coding.energy_section(network)
    assert minima(section - section.max(), coding.positions, ring=True) == pytest.approx([-3, 1], abs=0.2)
