import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernellab as kl

X, Z = np.split(np.random.default_rng(0).normal(size=(80, 2)), [60])


def quadratic_features(X):
    return np.c_[X[:, 0] ** 2, 2**0.5 * X[:, 0] * X[:, 1], X[:, 1] ** 2]


def test_equals_the_same_steps_on_explicit_features():
    machine = kl.OutlierMachine(kl.Polynomial(2, 0), contamination=0.1).fit(X)
    F = quadratic_features(X)
    expected = np.linalg.norm(quadratic_features(Z) - F.mean(axis=0), axis=1)
    left_out = [np.linalg.norm(F[i] - np.delete(F, i, axis=0).mean(axis=0)) for i in range(60)]
    np.testing.assert_allclose(machine.distance(Z), expected)
    assert machine.sigma_ == pytest.approx(np.sqrt(F.var(axis=0).sum()))
    assert machine.threshold_ == pytest.approx(np.quantile(left_out, 0.9))
    assert np.array_equal(machine.predict(Z), np.where(expected > machine.threshold_, -1, 1))


@pytest.mark.parametrize("standardised", [False, True])
def test_defaults_find_the_shuttle_anomalies(standardised):
    data = kl.datasets.load_shuttle_anomalies()
    machine = make_pipeline(StandardScaler() if standardised else None, kl.OutlierMachine())
    flagged = machine.fit(data.X_train).predict(data.X_test) == -1
    assert flagged[data.is_anomaly].mean() > 0.95
    assert flagged[~data.is_anomaly].mean() < 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sigma", [0.5, 2.0, 2.6, 3.0, 6.0])
def test_three_sigmas_warns_exactly_when_it_cannot_fire(sigma):
    machine = kl.OutlierMachine(kl.RBF(sigma), n_sigmas=3)
    if kl.RBF(sigma)(X).mean() > 0.8:
        assert machine.fit(X).predict([[1e6, 0]]) == -1
    else:
        with pytest.warns(UserWarning, match="never fire"):
            machine.fit(X)
        assert machine.predict([[1e6, 0]]) == 1


def test_a_kernel_that_isolates_every_point_warns():
    with pytest.warns(UserWarning, match="never fire.*widen"):
        kl.OutlierMachine(kl.RBF(1e-4)).fit(X)


@pytest.mark.parametrize("kernel", [None, kl.Linear(), kl.Polynomial(3)], ids=repr)
def test_equal_points_are_inside(kernel):
    machine = kl.OutlierMachine(kernel).fit([[0.1, 0.7]] * 7)
    assert machine.predict([[0.1, 0.7], [0.2, 0.7]]).tolist() == [1, -1]


@pytest.mark.parametrize("parameters", [{"contamination": 0.7}, {"n_sigmas": 0}])
def test_bad_parameters(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        kl.OutlierMachine(**parameters).fit(X)
