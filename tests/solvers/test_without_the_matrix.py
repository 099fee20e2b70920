"""Past the matrix limit, ridge, PCA and k-means give what they give within it."""

import tracemalloc

import numpy as np
import pytest

import kernellab as kl
from kernellab.solvers.low_rank import PivotedCholesky

N = 1500
random = np.random.default_rng(0)
X = random.standard_t(4, size=(N, 4))
Y = np.c_[np.sin(X[:, 0]) + 1e3, X[:, 1] * X[:, 2] / 1e6, np.full(N, 7.0)]
TEXTS = ["".join(random.choice(list("abcdef"), 25)) for _ in range(N)]
CASES = [
    (kl.RBF(2), X),
    (kl.Laplacian(4) + kl.Linear(), X + 1e6),
    (kl.Spectrum().normalized(), TEXTS),
]
each_case = pytest.mark.parametrize(("k", "objects"), CASES, ids=lambda k: repr(k)[:20])


def without_room():
    return kl.matrix_limit(gigabytes=8e-9 * N * N / 3)


@each_case
@pytest.mark.parametrize("alpha", [0.05, 10.0])
def test_ridge(k, objects, alpha):
    weights = np.arange(N) % 3 + 0.5
    expected = kl.KernelRidge(k, alpha).fit(objects, Y, weights)
    with without_room():
        got = kl.KernelRidge(k, alpha).fit(objects, Y, weights)
    errors = abs(got.predict(objects[:200]) - expected.predict(objects[:200])).max(axis=0)
    assert np.all(errors <= 1e-6 * Y.std(axis=0) + 1e-14)


@pytest.mark.parametrize("alpha", [1.0, 1e-6], ids=["passes", "factorised"])
def test_ridge_within_the_limit_meets_its_equations(alpha):
    many = np.random.default_rng(2).normal(size=(2600, 5))
    y = np.sin(many[:, 0]) + many[:, 1] * many[:, 2]
    ridge = kl.KernelRidge(kl.RBF(2), alpha).fit(many, y)
    assert abs(ridge.predict(many) + alpha * ridge.dual_coef_ - y).max() < 1e-6 * y.std()
    assert abs(ridge.dual_coef_.sum()) < 1e-9 * abs(ridge.dual_coef_).sum()


def test_ridge_on_many_rows_with_two_values_fits_their_two_means():
    x = np.arange(16_000) % 2
    y = 3 * x + np.random.default_rng(0).normal(size=len(x))
    ridge = kl.KernelRidge().fit(x[:, None], y)
    np.testing.assert_allclose(
        ridge.predict([[0], [1]]), [y[::2].mean(), y[1::2].mean()], atol=2e-3
    )


def test_ridge_says_why_it_cannot_iterate():
    with without_room(), pytest.raises(kl.SolverError, match=r"alpha = 1e-08.*passes.*Raise"):
        kl.KernelRidge(kl.RBF(0.5), 1e-8).fit(X, Y)


@pytest.mark.parametrize(("k", "objects"), CASES[:2], ids=["rbf", "sum"])
def test_principal_components(k, objects):
    K = k(X)
    K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    values, vectors = np.linalg.eigh(K)
    with without_room():
        pca = kl.KernelPCA(k, 4).fit(objects)
    np.testing.assert_allclose(pca.explained_variance_ratio_, values[:-5:-1] / values.sum())
    expected = vectors[:, :-5:-1] * np.sqrt(values[:-5:-1])
    np.testing.assert_allclose(abs(pca.transform(objects)), abs(expected), atol=1e-6)


def test_clusters():
    expected = kl.KernelKMeans(kl.RBF(2), 4, 0, n_init=2).fit(X)
    with without_room():
        got = kl.KernelKMeans(kl.RBF(2), 4, 0, n_init=2).fit(X)
    assert np.array_equal(got.labels_, expected.labels_)


@pytest.mark.parametrize("machine", [kl.KernelRidge(), kl.KernelPCA(n_components=3)], ids=repr)
def test_many_objects_need_no_matrix_even_within_the_limit(machine):
    many = np.random.default_rng(1).normal(size=(8000, 3))
    machine.fit(many[:3000], many[:3000, 0])  # compiling is not part of the measurement
    tracemalloc.start()
    machine.fit(many, many[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 8000**2 / 3


@pytest.mark.parametrize(("k", "rank"), [(kl.RBF(2), 100), (kl.Polynomial(), 15)], ids=str)
def test_the_factor_is_the_projection_on_its_pivots(k, rank):
    factor = PivotedCholesky(k.prepare(X), 100, np.random.default_rng(0)).fill()
    K, pivots = k(X), factor.pivots
    assert len(set(pivots)) == rank
    expected = K[:, pivots] @ np.linalg.solve(K[np.ix_(pivots, pivots)], K[pivots])
    np.testing.assert_allclose(factor.F.T @ factor.F, expected, atol=1e-8 * K.max())
    np.testing.assert_allclose(factor.residual, np.diag(K - expected), atol=1e-8 * K.max())
