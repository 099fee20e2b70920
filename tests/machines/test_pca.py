import numpy as np
import pytest
from sklearn import decomposition

import kernellab as kl

DIGITS = kl.datasets.load_digits().X
DIGITS = DIGITS / DIGITS.max()


@pytest.mark.parametrize(("n", "n_components"), [(60, None), (60, 4), (400, 5), (1200, 12)])
def test_agrees_with_scikit_learn(n, n_components):
    X, Z = DIGITS[:n], DIGITS[-50:]
    ours = kl.KernelPCA(kl.RBF(2), n_components)
    theirs = decomposition.KernelPCA(
        n_components or n - 1, kernel="rbf", gamma=1 / 8, eigen_solver="dense"
    )
    np.testing.assert_allclose(ours.fit_transform(X), theirs.fit_transform(X), atol=1e-8)
    np.testing.assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)
    np.testing.assert_allclose(ours.transform(Z), theirs.transform(Z), atol=1e-8)


@pytest.mark.parametrize("n_components", [None, 3, 5])
@pytest.mark.parametrize("n", [20, 1100])
def test_a_linear_kernel_is_pca_and_has_no_more_components(n, n_components):
    X = np.random.default_rng(0).normal(size=(n, 3)) * [3, 2, 0.01]
    ours, theirs = kl.KernelPCA(kl.Linear(), n_components).fit(X), decomposition.PCA().fit(X)
    coordinates = ours.transform(X)
    assert coordinates.shape == (n, n_components or 3)
    np.testing.assert_allclose(np.abs(coordinates[:, :3]), np.abs(theirs.transform(X)), atol=1e-8)
    np.testing.assert_allclose(ours.explained_variance_ratio_[:3], theirs.explained_variance_ratio_)
    assert not coordinates[:, 3:].any()


@pytest.mark.parametrize("n", [300, 1200])
def test_repeated_eigenvalues_are_all_found(n):
    angles = np.arange(n) * 2 * np.pi / n
    X = np.c_[np.cos(angles), np.sin(angles)]
    # The Gram matrix of a regular polygon is circulant, so its spectrum is a Fourier transform.
    expected = np.sort(np.fft.fft(kl.RBF(0.5)(X[:1], X)[0]).real[1:])[::-1]
    np.testing.assert_allclose(kl.KernelPCA(kl.RBF(0.5), 6).fit(X).eigenvalues_, expected[:6])


def test_a_flat_spectrum():
    np.testing.assert_allclose(kl.KernelPCA(kl.RBF(1e-3), 3).fit(DIGITS[:300]).eigenvalues_, 1)


def test_signs_do_not_depend_on_the_order_of_the_rows():
    X = DIGITS[:200]
    forwards, backwards = (kl.KernelPCA(kl.RBF(2), 5).fit(rows) for rows in (X, X[::-1]))
    np.testing.assert_allclose(forwards.transform(X), backwards.transform(X), atol=1e-8)


@pytest.mark.parametrize("n", [1, 5, 100])
def test_equal_points_have_no_variance(n):
    pca = kl.KernelPCA(kl.Polynomial(), 1).fit([[0.1, 0.3]] * n)
    assert pca.eigenvalues_ == 0
    assert pca.transform([[1, 2]]) == 0


def test_equal_points_have_no_components():
    assert kl.KernelPCA().fit_transform(np.ones((300, 2))).shape == (300, 0)
