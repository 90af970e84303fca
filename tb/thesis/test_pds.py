import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.stats import gaussian_kde, multivariate_normal

from memfoam.sw_model.pds import PDS, evolve
from memfoam.sw_model.stimuli import four_peaks, three_categories

X = np.linspace(-5, 5, 101)


def taught(samples, width):
    pds = PDS(width)
    pds.learn(samples)
    return pds


def test_landscape_is_a_weighted_kernel_density_estimate():
    samples = three_categories(600, 0)
    kde = gaussian_kde(samples, weights=np.repeat([0.25, 1], 300))
    pds = taught(samples[:300], np.sqrt(kde.covariance[0, 0]))
    pds.forget(0.25)
    pds.learn(samples[300:])
    assert -pds.landscape(X) == pytest.approx(kde(X), rel=1e-9)


def test_each_axis_has_its_own_width():
    samples, points = np.split(np.random.default_rng(0).normal(size=(60, 3)), 2)
    width = np.array([0.3, 1.0, 2.0])
    expected = multivariate_normal(cov=np.diag(width**2)).pdf(points[:, None] - samples).mean(axis=1)
    assert -taught(samples, width).landscape(points) == pytest.approx(expected)
    assert -evolve(samples, points, width)[-1] == pytest.approx(expected)


def test_velocity_is_the_downhill_slope():
    pds, points = taught(four_peaks(200, 0), [0.4, 0.7]), four_peaks(20, 1)
    slopes = [(pds.landscape(points + h) - pds.landscape(points - h)) / 2e-5 for h in 1e-5 * np.eye(2)]
    assert pds.velocity(points) == pytest.approx(-np.transpose(slopes), abs=1e-9)


@pytest.mark.parametrize("stimulus", [three_categories, four_peaks])
def test_particles_settle_where_an_ode_solver_takes_them(stimulus):
    samples = stimulus(200, 0)
    pds, start = taught(samples, 0.25), samples[:40]

    def flow(_, state):
        return pds.velocity(state.reshape(start.shape)).ravel()

    end = solve_ivp(flow, (0, 1e5), start.ravel(), method="LSODA", rtol=1e-7, atol=1e-9).y[:, -1]
    assert len(np.unique(end.reshape(start.shape).round(3), axis=0)) >= 2
    assert pds.settle(start).ravel() == pytest.approx(end, abs=1e-5)


@pytest.mark.parametrize("shape", [(-1,), (-1, 1), (-1, 2)])
def test_particles_settle_from_where_the_landscape_underflows(shape):
    def points(*values):
        return 1e9 + np.repeat(values, abs(shape[-1])).reshape(shape)

    pds = taught(points(0.0, 1e4), 0.5)
    assert pds.settle(points(-500, 4999, 5001)) == pytest.approx(points(0, 0, 1e4), abs=1e-5, rel=0)


def test_eq_3_10_has_the_shape_of_forgetting_but_flattens():
    samples, pds = three_categories(200, 0), PDS(0.3)
    for sample in samples:
        pds.forget(0.95)
        pds.learn(sample)
    mass = (1 - 0.95**200) / 0.05 / 200
    literal = evolve(samples, X, 0.3, elasticity=0.1, time_step=0.5)[-1]
    assert literal == pytest.approx(mass * pds.landscape(X))


def test_forgetting_everything_leaves_a_flat_landscape():
    pds = taught([1.0, 2.0], 0.3)
    pds.forget(0)
    assert not pds.landscape(X).any()
    assert not pds.velocity(X).any()
    assert np.array_equal(pds.settle(X), X)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PDS(0), "positive"),
        (lambda: PDS(1).learn([np.nan]), "finite"),
        (lambda: PDS([1, 1]).learn([1, 2, 3]), "do not suit"),
        (lambda: PDS(1).forget(2), "between"),
        (lambda: taught([[0, 0]], 1).landscape([1, 2, 3, 4]), "coordinates"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
