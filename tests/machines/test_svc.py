"""The SVM against values worked out by hand, and against scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from sklearn import svm
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import kernellab as kl

every_solver = pytest.mark.parametrize("solver", ["auto", "smo", "qp"])


def fit_line(x, y, solver="auto", **parameters):
    return kl.SVC(kl.Linear(), solver=solver, **parameters).fit(np.reshape(x, (-1, 1)), y)


@every_solver
@pytest.mark.parametrize(
    ("x", "y", "C", "w", "b"),
    [
        (1e4 * np.array([-2, -1, 1, 2]), [-1, -1, 1, 1], 1, 1e-4, 0),
        (1e5 + np.array([0, 1, 3, 4]), [-1, -1, 1, 1], 10, 1, -100_002),
        (1.7e9 + np.array([0, 1, 3, 4]), [-1, -1, 1, 1], 10, 1, -1.7e9 - 2),
        (1e4 * np.array([1, 2, 3, 4]), [-1, 1, -1, 1], 1, 2e-4 / 3, -5 / 3),
        ([-1, -1, 0, 1, 1], [-1, -1, 1, 1, 1], 0.5, 1, 0),
        ([0, 1, 2, 9], [-1, -1, 1, 1], 0.01, 0.1, -0.45),
        (1e-9 * np.array([0, 1, 3, 4]), [-1, -1, 1, 1], np.inf, 1e9, -2),
        ([5, 5, 5], [-1, 1, 1], 1, 0, 1),
    ],
)
def test_lines_worked_out_by_hand(x, y, C, w, b, solver):
    machine = fit_line(x, y, solver, C=C)
    assert machine.coef_[0, 0] == pytest.approx(w, rel=1e-6)
    assert machine.intercept_[0] == pytest.approx(b, rel=1e-6, abs=1e-9)
    values = machine.decision_function(np.reshape(x, (-1, 1)))
    np.testing.assert_allclose(values, w * np.array(x) + b, atol=1e-6)


@every_solver
def test_tiny_coefficients_are_still_support_vectors(solver):
    machine = fit_line(1e4 * np.array([-2, -1, 1, 2]), [-1, -1, 1, 1], solver)
    assert machine.support_.tolist() == [1, 2]
    np.testing.assert_allclose(machine.dual_coef_, [[-5e-9, 5e-9]], rtol=1e-9)


@every_solver
@pytest.mark.parametrize("n", [3, 1000])
def test_an_impossible_hard_margin_is_an_error(solver, n):
    with pytest.raises(kl.NotSeparableError, match="not separable"):
        fit_line(np.arange(n), np.arange(n) == n // 2, solver, C=np.inf)


def test_a_problem_beyond_float64_is_an_error():
    with pytest.raises(kl.SolverError, match="Standardise"):
        fit_line(1e9 * np.array([1, 2, 3, 4]), [-1, 1, -1, 1])


@pytest.mark.parametrize("names", [(0, 1), (-7, 40), (False, True), ("cat", "dog"), (0.0, 1.0)])
def test_any_labels_and_float32_give_the_same_boundary(names):
    X, y = kl.datasets.make_moons()
    X = X.astype(np.float32)
    expected = kl.SVC().fit(X.astype(np.float64), y)
    machine = kl.SVC().fit(X, [names[label] for label in y])
    assert np.array_equal(machine.decision_function(X), expected.decision_function(X))
    assert machine.predict(X).tolist() == [names[label] for label in expected.predict(X)]


@every_solver
@pytest.mark.parametrize("gone", [0, 1, 2])
def test_a_class_of_weight_zero_is_as_if_absent(solver, gone):
    X, y = np.array([[0], [1], [5], [6], [10], [11]]), np.array([0, 0, 1, 1, 2, 2])
    expected = fit_line(X[y != gone], y[y != gone]).predict(X)
    by_class = fit_line(X, y, solver, class_weight={gone: 0})
    by_sample = kl.SVC(kl.Linear(), solver=solver).fit(X, y, sample_weight=y != gone)
    assert np.array_equal(by_class.predict(X), expected)
    assert np.array_equal(by_sample.predict(X), expected)
    assert gone not in y[by_sample.support_]
    assert gone != 0 or expected.tolist() == [1, 1, 1, 1, 2, 2]


def dual_objective(machine, K):
    beta, rows = machine.dual_coef_[0], machine.support_
    return np.abs(beta).sum() - beta @ K[np.ix_(rows, rows)] @ beta / 2


@every_solver
@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (kl.RBF(4.0), {"gamma": 1 / 32}),
        (kl.Linear(), {"kernel": "linear"}),
        (kl.Polynomial(3, 1, 0.05), {"kernel": "poly", "coef0": 1, "gamma": 0.05}),
    ],
    ids=["rbf", "linear", "cubic"],
)
def test_agrees_with_scikit_learn_on_breast_cancer(solver, kernel, peer):
    data = kl.datasets.load_breast_cancer()
    X, y, weights = scale(data.X), data.y, np.random.default_rng(0).uniform(0.5, 2, len(data.y))
    shared = {"C": 3.0, "tol": 1e-7, "class_weight": {0: 2.0}}
    ours = kl.SVC(kernel, solver=solver, **shared).fit(X, y, weights)
    theirs = svm.SVC(**peer, **shared).fit(X, y, weights)
    assert dual_objective(ours, kernel(X)) == pytest.approx(dual_objective(theirs, kernel(X)))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert np.array_equal(ours.support_, theirs.support_)
    by_formula = kernel(X, ours.support_vectors_) @ ours.dual_coef_[0] + ours.intercept_
    np.testing.assert_allclose(ours.decision_function(X), by_formula, atol=1e-9)


@pytest.mark.parametrize("solver", ["smo", "qp"])
@pytest.mark.parametrize("linear", [False, True])
def test_many_classes_are_laid_out_as_in_scikit_learn(solver, linear):
    data = kl.datasets.load_digits()
    X, y = data.X[:700] / data.X.max(), data.y[:700]
    shared = {"tol": 1e-7, "class_weight": "balanced"}
    ours = kl.SVC(kl.Linear() if linear else kl.RBF(2.0), solver=solver, **shared).fit(X, y)
    theirs = svm.SVC(kernel="linear" if linear else "rbf", gamma=1 / 8, **shared).fit(X, y)
    assert np.array_equal(ours.support_, theirs.support_)
    for name in ["n_support_", "dual_coef_", "intercept_"] + ["coef_"] * linear:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)
    np.testing.assert_allclose(
        ours.decision_function(X[:3]), theirs.decision_function(X[:3]), atol=1e-4
    )
    assert np.array_equal(ours.predict(X), theirs.predict(X))
    theirs.decision_function_shape = "ovo"
    np.testing.assert_allclose(ours.pairwise_decisions(X), theirs.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("width", [4, 300])
def test_classes_of_every_size_together(width):
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat(np.arange(7), [1100, 1, 200, 600, 550, 40, 240]))
    X = random.normal(size=(len(y), width)) + np.sin(np.outer(y, np.arange(width))) * 3 / width**0.5
    K = kl.RBF(width**0.5)(X)
    ours = kl.SVC(kl.RBF(width**0.5), tol=1e-6).fit(X, y)
    theirs = svm.SVC(kernel="precomputed", tol=1e-6, decision_function_shape="ovo").fit(K, y)
    np.testing.assert_allclose(ours.pairwise_decisions(X), theirs.decision_function(K), atol=1e-4)


def test_threads_do_not_change_the_answer():
    data = kl.datasets.load_digits()
    answers = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            answers.append(kl.SVC().fit(data.X, data.y % 3).decision_function(data.X))
    assert np.array_equal(*answers)


def test_a_very_wide_rbf_acts_as_the_linear_kernel():
    X, y = kl.datasets.make_moons(60)
    wide, linear = kl.SVC(kl.RBF(1e9), C=1e18).fit(X, y), kl.SVC(kl.Linear()).fit(X, y)
    np.testing.assert_allclose(wide.decision_function(X), linear.decision_function(X), atol=1e-6)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"C": 0}, "C must be positive"),
        ({"C": np.nan}, "C must be"),
        ({"tol": 0}, "tol"),
        ({"solver": "fast"}, "solver must be"),
        ({"kernel": "rbf"}, "kernellab.RBF"),
        ({"kernel": kl.RBF}, "kernellab.RBF"),
        ({"class_weight": {"a": 2}}, "not in class_weight"),
        ({"class_weight": {0: -1}}, "negative"),
        ({"class_weight": {0: 0}}, "one class"),
        ({"class_weight": "equal"}, "balanced"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kl.SVC(**parameters).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], "one class"),
        ([0, 1], "3 objects"),
        ([0, 1, np.nan], "NaN"),
        (["a", "b", None], "missing value.* row 2"),
        (["a", "b", np.nan], "missing value.* row 2"),
        ([0.1, 0.2, 0.3], "KernelRidge"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(ValueError, match=message):
        kl.SVC().fit([[0], [1], [2]], y)


def test_labels_never_change_their_type():
    with pytest.raises(ValueError, match="only numbers or only strings"):
        kl.SVC().fit([[0], [1], [2], [3]], [1, 1, "b", "b"])


def test_an_error_names_the_users_row_though_others_have_no_weight():
    with pytest.raises(ValueError, match="row 3, column 0"):
        kl.SVC().fit([[0], [1], [2], [np.nan]], [0, 0, 1, 1], sample_weight=[0, 1, 1, 1])


def test_the_qp_holds_no_more_than_four_matrices():
    X, y = kl.datasets.make_moons(700)
    machine = kl.SVC(kl.RBF(), solver="qp").fit(X[:50], y[:50])  # compiling takes memory too
    tracemalloc.start()
    machine.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.3 * 8 * len(X) ** 2  # the fourth is P, which is in cvxopt's own memory
