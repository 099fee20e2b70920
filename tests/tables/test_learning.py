"""`TableKernel(learn=True)`: a weight for each column, from the marginal likelihood."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.base import clone, is_classifier

import kernellab as kl

WORDS = np.array(["flat tyre", "broken chain", "loose bell", "worn brake", "bent wheel"])
SUPERVISED = [
    kl.SVC,
    kl.KernelLogisticRegression,
    kl.CentroidClassifier,
    kl.KNeighborsClassifier,
    kl.KernelRidge,
    kl.SVR,
    kl.GaussianProcessRegressor,
]


def sample(n, seed, useless=8):
    """The target depends on `size` and `town` alone."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"size": random.normal(size=n), "town": random.choice(list("abc"), n)})
    y = np.sin(2 * X["size"]) + 1.5 * (X["town"] == "a") + 0.2 * random.normal(size=n)
    for j in range(useless):
        X[f"z{j}"] = random.normal(size=n) if j % 2 else random.choice(list("pq"), n)
    return X, y.to_numpy()


def weights(X, y, **options):
    return kl.KernelRidge(kl.TableKernel(learn=True)).fit(X, y, **options).kernel_.roles["weight"]


@pytest.mark.parametrize("machine", SUPERVISED)
def test_every_machine_with_a_target_finds_the_columns_that_matter(machine):
    X, y = sample(500, 0)
    y = np.digitize(y, [0, 1]) if is_classifier(machine()) else 1e5 * y
    model = machine(kl.TableKernel(learn=True)).fit(X[:200], y[:200])
    assert set(model.kernel_.roles["weight"].nlargest(2).index) == {"size", "town"}
    fixed = machine(kl.TableKernel().fitted_to(X[:200])).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > max(0.75, fixed.score(X[200:], y[200:]) + 0.01)
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(again.predict(X[200:]), model.predict(X[200:]))


@pytest.mark.parametrize("classes", [False, True])
def test_the_weights_maximise_the_posterior_density_as_scipy_computes_it(classes):
    X, y = sample(60, 1, useless=0)
    random = np.random.default_rng(1)
    X["day"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(0, 90, 60), "D")
    X["note"] = [" and ".join(random.choice(WORDS, 2)) for _ in y]
    X.loc[:5, "size"], y = np.nan, y + 0.5 * random.normal(size=60)
    y = np.digitize(y, [0, 1]) if classes else y
    Y = np.eye(3)[y] if classes else y[:, None]
    Y, start = Y - Y.mean(axis=0), kl.TableKernel({"note": "text"}).fitted_to(X)
    parts = np.array([term.distance(X) ** 2 for term in start.kernel.parts]) / 2 / start.sigma**2

    def loss(t):
        K = np.exp(-np.tensordot(np.exp(t[:4]), parts, 1)) + np.exp(t[4]) * np.eye(60)
        density = multivariate_normal(cov=np.exp(t[5]) * K).logpdf(Y.T).sum()
        return 2 * t[:4].var() + t[:4].mean() ** 2 / 8 - density

    bounds = [(None, None)] * 4 + [(np.log(0.01), None), (None, None)]
    best = minimize(loss, [0, 0, 0, 0, -1, -1], bounds=bounds).fun
    machine = kl.SVC if classes else kl.KernelRidge
    k = machine(kl.TableKernel({"note": "text"}, learn=True)).fit(X, y).kernel_
    w = k.roles["weight"] / start.roles["weight"] * (start.sigma / k.sigma) ** 2
    reached = minimize(lambda t: loss(np.r_[np.log(w), -np.log(k.factor), t]), [-1]).fun
    assert best - 0.01 < reached < best + 0.1 < loss(np.r_[0, 0, 0, 0, -1, -1]) - 1
    np.testing.assert_allclose(k(X), k.factor * np.exp(-np.tensordot(w, parts, 1)))


def test_units_and_origins_make_no_difference():
    X, y = sample(120, 2, useless=2)
    moved = X.assign(size=1e6 * X["size"] + 3e7, z1=1e-9 * X["z1"])
    np.testing.assert_allclose(weights(moved, 1e-12 * y + 1e-9), weights(X, y), rtol=0.02)


def test_a_sample_weight_counts_as_copies():
    X, y = sample(80, 3, useless=2)
    copies = np.random.default_rng(3).integers(0, 4, 80)
    repeated = np.repeat(np.arange(80), copies)
    expected = weights(X.iloc[repeated], y[repeated])
    np.testing.assert_allclose(weights(X, y, sample_weight=copies), expected, rtol=0.02)


def test_sorted_rows_beyond_the_limit_still_show_a_rare_class(monkeypatch):
    monkeypatch.setattr("kernellab.tables.learning.MOST_ROWS", 150)
    X, _ = sample(900, 4)
    X = X.sort_values("z3")
    model = kl.SVC(kl.TableKernel(learn=True)).fit(X, np.arange(900) >= 850)
    assert model.kernel_.roles["weight"].idxmax() == "z3"


def test_a_target_that_never_varies_leaves_the_weights_equal():
    X, y = sample(40, 5, useless=2)
    assert set(weights(X, np.full(40, 0.1))) == {1.0}
    np.testing.assert_array_equal(weights(X, np.c_[y, 0 * y]), weights(X, y))


def test_a_gaussian_process_learns_them_unless_told_what_to_learn():
    X, y = sample(80, 6, useless=2)
    process = kl.GaussianProcessRegressor()
    assert process.fit(X, y).kernel_.roles["weight"].idxmax() in ("size", "town")
    np.testing.assert_array_equal(process.kernel_.roles["weight"], weights(X, y))
    again = kl.GaussianProcessRegressor(process.kernel_).fit(X, y)
    np.testing.assert_array_equal(again.kernel_.roles["weight"], weights(X, y))
    fixed = clone(process).set_params(learn=["noise"]).fit(X, y).kernel_
    assert set(fixed.roles["weight"]) == {1.0}


@pytest.mark.parametrize(
    "use",
    [
        lambda k, X: k.fitted_to(X),
        lambda k, X: kl.KernelPCA(k).fit(X),
        lambda k, X: kl.SVDD(k).fit(X),
        lambda k, X: kl.mmd_test(X[:15], X[15:], k),
    ],
)
def test_without_a_target_it_is_refused(use):
    with pytest.raises(ValueError, match="learns its weights from a target"):
        use(kl.TableKernel(learn=True), sample(30, 7)[0])
