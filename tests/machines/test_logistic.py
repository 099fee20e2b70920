import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression

import kernellab as kl

LINE, SIDES = np.array([[-2.0], [-1], [1], [2]]), [0, 0, 1, 1]


def clouds(n, classes, seed=0, width=3):
    random = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return random.normal(size=(classes, width))[y] + random.normal(size=(n, width)) + 1, y


def reference(C=1.0):
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12, max_iter=1000)


def assert_optimal(machine, K, y, tol=1e-6):
    """The objective is convex, and its gradient is zero where β = C (y − P) and Σβ = 0."""
    beta, f = machine.dual_coef_.T, K @ machine.dual_coef_.T + machine.intercept_
    binary = f.shape[1] == 1
    errors = y[:, None] - expit(f) if binary else np.eye(f.shape[1])[y] - softmax(f, axis=1)
    np.testing.assert_allclose(K @ (beta / machine.C_ - errors), 0, atol=tol * np.abs(K).max())
    np.testing.assert_allclose(errors.sum(axis=0), 0, atol=tol)
    return f[:, 0] if binary else f


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", [kl.Linear(), np.dot], ids=["features", "values"])
def test_a_linear_kernel_agrees_with_scikit_learn(kernel, classes, C):
    X, y = clouds(80, classes)
    ours, theirs = kl.KernelLogisticRegression(kernel, C).fit(X, y), reference(C).fit(X, y)
    for method in ("decision_function", "predict_proba", "predict_log_proba", "predict"):
        found, expected = (getattr(each, method)(2 * X) for each in (ours, theirs))
        np.testing.assert_allclose(found, expected, atol=1e-6)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)
    np.testing.assert_allclose(ours.dual_coef_ @ X, theirs.coef_, atol=1e-6)
    if kernel is not np.dot:
        np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
        weights = np.atleast_2d(ours.feature_weights().sort_index().T)
        np.testing.assert_allclose(weights, theirs.coef_, atol=1e-6)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_tables_in_their_own_units(load):
    X, y = load(return_X_y=True)
    ours = kl.KernelLogisticRegression(kl.Linear(), C=1).fit(X, y)
    np.testing.assert_allclose(
        ours.predict_proba(X), reference().fit(X, y).predict_proba(X), atol=1e-6
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_an_rbf_kernel_agrees_with_scikit_learn_on_exact_features(classes):
    X, y = clouds(300, classes)
    F = np.linalg.cholesky(kl.RBF()(X))
    ours = kl.KernelLogisticRegression(kl.RBF(), 10).fit(X, y)
    np.testing.assert_allclose(
        ours.predict_proba(X), reference(10).fit(F, y).predict_proba(F), atol=1e-6
    )


@pytest.mark.parametrize("seed", range(5, 25))
def test_the_gradient_is_zero_on_random_problems(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([7, 60, 350]), random.choice([2, 3, 5])
    X, y = clouds(*sizes, seed, random.choice([1, 4, 300]))
    X = X.round() if seed % 4 == 0 else X
    kernel = [kl.Linear(), kl.RBF(), kl.RBF(20), kl.Laplacian(3), kl.Polynomial(2)][seed % 5]
    machine = kl.KernelLogisticRegression(kernel, random.choice([1e-6, 1, 1e4])).fit(X, y)
    f = assert_optimal(machine, kernel(X), y)
    np.testing.assert_allclose(machine.decision_function(X), f, atol=1e-3)


@pytest.mark.parametrize("unknowns", [1, 20])
def test_conjugate_gradients_make_up_for_too_few_landmarks(monkeypatch, unknowns):
    monkeypatch.setattr("kernellab.solvers.logistic._MOST_UNKNOWNS", unknowns)
    X, y = clouds(200, 3)
    assert_optimal(kl.KernelLogisticRegression(kl.RBF(), 100).fit(X, y), kl.RBF()(X), y)


@pytest.mark.parametrize("classes", [2, 5])
def test_a_large_c_on_many_objects_takes_few_newton_steps(classes):
    X, y = clouds(700, classes, width=6)
    machine = kl.KernelLogisticRegression(kl.RBF(2), 1e4).fit(X, y)
    assert_optimal(machine, kl.RBF(2)(X), y)
    assert machine.n_iter_ < 25


@pytest.mark.filterwarnings("error")
def test_separable_data_has_a_finite_answer():
    machine = kl.KernelLogisticRegression(kl.Linear(), C=1).fit(LINE, SIDES)
    assert machine.predict_proba([[1], [1e6]])[:, 1] == pytest.approx([0.732353, 1], abs=1e-6)
    assert machine.predict_log_proba([[1e6]])[0, 0] == pytest.approx(-1e6 * machine.coef_[0, 0])
    for C in (1e4, 1e12):  # by symmetry b = 0, and w solves  w = 2C Σ x / (1 + exp(w x))
        w = machine.set_params(C=C).fit(LINE, SIDES).coef_[0, 0]
        assert w == pytest.approx(2 * C * (expit(-w) + 2 * expit(-2 * w)))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_weight_equals_repeating_the_row(classes):
    X, y = clouds(150, classes)
    weights, machine = np.arange(150) % 5, kl.KernelLogisticRegression(kl.RBF(), 3)
    expected = machine.fit(X.repeat(weights, axis=0), y.repeat(weights)).predict_proba(X)
    np.testing.assert_allclose(machine.fit(X, y, weights).predict_proba(X), expected, atol=1e-9)
    assert not machine.dual_coef_[:, weights == 0].any()


def test_a_class_without_weight_has_no_probability():
    X, y = clouds(60, 3)
    machine = kl.KernelLogisticRegression(kl.RBF())
    expected = np.insert(machine.fit(X[y != 1], y[y != 1]).predict_proba(X), 1, 0, axis=1)
    np.testing.assert_allclose(machine.fit(X, y, y != 1).predict_proba(X), expected, atol=1e-9)
    with pytest.raises(ValueError, match="Only one class has any weight"):
        machine.fit(X, y, y == 1)


def test_copies_of_one_object_get_the_shares_of_the_classes():
    for kernel in (None, kl.Linear(), kl.RBF()):
        machine = kl.KernelLogisticRegression(kernel).fit(np.ones((4, 2)), list("abbb"))
        np.testing.assert_allclose(machine.predict_proba([[1, 1]]), [[0.25, 0.75]])


def test_no_gram_matrix_is_needed():
    X, y = clouds(600, 2)
    texts = ["ab"[label] * 3 + chr(300 + i) + chr(300 + i // 2) for i, label in enumerate(y)]
    with kl.matrix_limit(gigabytes=1e-3):
        assert kl.KernelLogisticRegression(kl.Linear()).fit(X, y).score(X, y) > 0.6
        words = kl.KernelLogisticRegression(kl.Spectrum(1)).fit(texts, y)
        curved = kl.KernelLogisticRegression(kl.RBF()).fit(X, y)
    assert_optimal(curved, kl.RBF()(X), y)
    assert_optimal(words, kl.Spectrum(1)(texts), y)
    assert words.feature_weights().index[[0, -1]].tolist() == ["b", "a"]


def test_bad_input_is_named():
    for C in (0, -1, np.inf, "1"):
        with pytest.raises(ValueError, match="C must"):
            kl.KernelLogisticRegression(C=C).fit(LINE, SIDES)
    with pytest.raises(kl.TooLargeError, match="Nystroem"):
        kl.KernelLogisticRegression(np.dot).fit(np.zeros((200_000, 1)), np.arange(200_000) % 2)
    with pytest.raises(kl.TooLargeError, match="30,000 classes"):
        kl.KernelLogisticRegression().fit(np.zeros((30_000, 1)), np.arange(30_000))
