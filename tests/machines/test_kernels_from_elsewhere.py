"""A matrix, scikit-learn's kernels, and kernels made from another, in every machine."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.gaussian_process import kernels as scikit
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score

import kernellab as kl
from tests.machines.test_every_object import MACHINES

every_machine = pytest.mark.parametrize(("machine", "output"), MACHINES, ids=str)

random = np.random.default_rng(0)
X, Z, y = random.normal(size=(30, 3)), random.normal(size=(7, 3)), np.arange(30) % 2
k = kl.RBF(1.5) + 0.1 * kl.Linear()
K, NEW, ROWS = k(X), k(Z, X), np.arange(30)


def answer(machine, output, kernel, training, new, **options):
    fitted = clone(machine).set_params(kernel=kernel).fit(training, y[: len(training)], **options)
    values = getattr(pickle.loads(pickle.dumps(fitted)), output)(new)
    return values @ values.T if isinstance(fitted, kl.Nystroem) else values


def assert_close(got, expected):
    np.testing.assert_allclose(got, expected, atol=5e-3 * np.abs(expected).max())


@every_machine
def test_later_objects_are_predicted_from_their_values(machine, output):
    ask = partial(answer, machine, output)
    expected, full = ask(k, X, Z), kl.with_diagonal(NEW, k.diag(Z))
    for kernel, training in [
        ("precomputed", K),
        (kl.Precomputed(K), ROWS),
        (kl.Precomputed(K).clipped(), ROWS),
    ]:
        assert_close(ask(kernel, training, full), expected)
        assert_close(ask(kernel, training, K), ask(k, X, X))
        if output == "distance" or isinstance(machine, kl.SVDD | kl.KNeighborsClassifier):
            with pytest.raises(ValueError, match="with_diagonal"):
                ask(kernel, training, NEW)
        else:
            assert_close(ask(kernel, training, NEW), expected)


@every_machine
def test_kernels_agree_with_their_own_matrix(machine, output):
    ask, both = partial(answer, machine, output), np.vstack([X, Z])
    clipped = kl.Sigmoid(0.3).clipped()
    for kernel, ordinary in [
        (scikit.Matern(2.0), kl.Matern(2.0)),
        (partial(rbf_kernel, gamma=0.5), kl.RBF(1.0)),
        (kl.FunctionKernel(np.dot).cached(), kl.Linear()),
        (kl.Linear().median_rbf(), kl.MedianRBF().fitted_to(X)),
        (clipped, clone(machine).set_params(kernel=clipped).fit(X, y).kernel_),
        (kl.GlobalAlignment(2), kl.GlobalAlignment(2)),
    ]:
        assert_close(ask(kernel, X, Z), ask(kl.Precomputed(ordinary(both)), ROWS, 30 + ROWS[:7]))


def test_columns_are_the_objects_given_to_fit_whatever_their_weight():
    train, weights = np.array([9, 3, 3, 20, 7, 15, 1, 28]), [1, 0, 2, 1, 1, 0, 1, 1]
    ask = partial(answer, kl.KernelRidge(), "predict", sample_weight=weights)
    expected = ask(2 * k + 1, X[train], Z)
    np.testing.assert_allclose(ask(2 * kl.Precomputed(K) + 1, train, NEW[:, train]), expected)
    with pytest.raises(ValueError, match=r"8 columns.*shape \(7, 30\)"):
        ask(kl.Precomputed(K), train, NEW)


def test_precomputed_is_searched_and_cross_validated_as_in_scikit_learn():
    ours, theirs = (
        GridSearchCV(machine(kernel="precomputed", tol=1e-8), {"C": [0.1, 10]}).fit(K, y)
        for machine in (kl.SVC, svm.SVC)
    )
    assert np.array_equal(*(search.cv_results_["mean_test_score"] for search in (ours, theirs)))
    np.testing.assert_allclose(
        ours.decision_function(NEW), theirs.decision_function(NEW), atol=1e-4
    )
    assert ours.best_estimator_.kernel == "precomputed"
    assert np.array_equal(
        cross_val_score(kl.SVC("precomputed"), K, y),
        cross_val_score(kl.SVC(kl.Precomputed(K)), ROWS, y),
    )


def test_clusters_need_no_diagonal():
    ours, plain = (kl.KernelKMeans(each, 3, random_state=0) for each in ("precomputed", k))
    assert np.array_equal(ours.fit(X=K).predict(NEW), plain.fit(X).predict(Z))


def test_named_columns_are_matched():
    names = [f"x{i}" for i in ROWS]
    machine = kl.KernelRidge("precomputed").fit(pd.DataFrame(K, names, names), y)
    new = pd.DataFrame(NEW, columns=names)
    for same in (new[names[::-1]], kl.with_diagonal(new[names[::-1]], 1.0)):
        np.testing.assert_allclose(machine.predict(same), machine.predict(NEW))
    with pytest.raises(ValueError, match="missing"):
        machine.predict(new.add_prefix("other "))


def test_values_that_cannot_be_right_are_refused():
    machine = kl.SVC("precomputed").fit(K, y)
    with pytest.raises(ValueError, match="square"):
        machine.fit(NEW, y[:7])
    assert machine.kernel == "precomputed"
    with pytest.raises(ValueError, match="30 columns"):
        machine.predict(ROWS)
    with pytest.raises(ValueError, match="NaN"):
        machine.predict(NEW * np.nan)
    with pytest.raises(ValueError, match="7 of them"):
        kl.with_diagonal(NEW, K.diagonal())
    with pytest.raises(ValueError, match="several Precomputed"):
        kl.SVC(kl.Precomputed(K) + kl.Precomputed(K**2)).fit(ROWS, y).predict(NEW)
    with pytest.raises(kl.InvalidKernelError):
        kl.OutlierMachine("precomputed").fit(K).distance(kl.with_diagonal(5 * NEW, 0))


def test_a_kernel_of_scikit_learn_is_searched_by_its_own_names_and_copied():
    ours = GridSearchCV(kl.KernelRidge(scikit.RBF()), {"kernel__length_scale": [1, 3]}).fit(X, y)
    plain = GridSearchCV(kl.KernelRidge(kl.RBF()), {"kernel__sigma": [1, 3]}).fit(X, y)
    ours.best_estimator_.kernel.length_scale = 99
    np.testing.assert_allclose(ours.predict(Z.tolist()), plain.predict(Z))
    with pytest.raises(ValueError, match="WhiteKernel is noise"):
        kl.KernelRidge(scikit.RBF() + scikit.WhiteKernel()).fit(X, y)


def test_a_function_of_collections_gets_the_users_containers_and_is_checked():
    table = pd.DataFrame(X, columns=list("uvw"))
    by_name = kl.BlockKernel(lambda A, B: np.outer(A["v"], B["v"]))
    assert np.array_equal(by_name(table), np.outer(X[:, 1], X[:, 1]))
    with pytest.raises(TypeError, match=r"30 × 30 matrix.*FunctionKernel"):
        kl.BlockKernel(lambda A, B: 1.0)(X)
    with pytest.raises(kl.InvalidKernelError, match="not symmetric"):
        kl.BlockKernel(lambda A, B: A @ B.T + A[:, :1])(X)


@pytest.mark.parametrize("named", [True, False])
def test_a_table_of_new_values_is_matched_by_name_but_numbered_columns_by_position(named):
    X = np.random.default_rng(0).normal(size=(8, 2))
    rows, names = np.array([3, 1, 4, 0, 2]), np.array(list("abcdefgh"))
    K, new = kl.RBF()(X), kl.RBF()(X[5:], X[rows])
    expected = kl.KernelRidge(kl.RBF()).fit(X[rows], X[rows, 0]).predict(X[5:])
    K = pd.DataFrame(K, columns=names if named else None)
    new = pd.DataFrame(new, columns=names[rows] if named else None).sort_index(axis=1)
    machine = kl.KernelRidge(kl.Precomputed(K)).fit(rows, X[rows, 0])
    assert machine.predict(new) == pytest.approx(expected)
    assert machine.predict(kl.with_diagonal(new, 1)) == pytest.approx(expected)


@pytest.mark.parametrize("machine", [kl.SVC, kl.SVR, kl.KernelRidge, kl.KernelLogisticRegression])
def test_a_float32_matrix_is_fitted_or_refused_by_that_name(machine):
    X, y = load_wine(return_X_y=True)
    K = X.astype(np.float32) @ X.astype(np.float32).T
    expected = machine(kl.Linear()).fit(X, y).predict(X)
    try:
        found = machine("precomputed").fit(K, y).predict(K)
    except kl.PrecisionError as error:
        assert "float32" in str(error)
    else:
        np.testing.assert_allclose(found, expected, atol=0.02)


def test_a_large_matrix_is_not_copied_and_is_still_tested():
    points = np.random.default_rng(0).normal(size=(2500, 3))
    K, labels = rbf_kernel(points), points[:, 0] > 0
    machine = kl.SVC("precomputed").fit(K, labels)
    assert np.shares_memory(machine.kernel_.K, K) and K.flags.writeable
    with pytest.raises(kl.InvalidKernelError, match="not positive semi-definite"):
        machine.fit(K + 0.1 * np.sin(40 * K), labels)
    for value, message in [(0.5, "not symmetric"), (np.nan, "NaN"), (np.inf, "infinity")]:
        K[2499, 1234] = value
        with pytest.raises(ValueError, match=message):
            machine.fit(K, labels)


def test_the_training_matrix_may_be_overwritten_with_new_values():
    points = np.random.default_rng(1).normal(size=(80, 3))
    K, later = kl.RBF()(points[:40]), kl.RBF()(points[40:], points[:40])
    machine = kl.KernelRidge("precomputed").fit(K, points[:40, 0])
    expected = machine.predict(later)
    K[:] = later
    np.testing.assert_array_equal(machine.predict(K), expected)


@pytest.mark.parametrize("fault", ["too alike", "one-sided", "missing"])
def test_one_bad_entry_of_a_large_matrix_is_refused(fault):
    points = np.random.default_rng(0).normal(size=(2500, 2))
    K, labels = kl.RBF()(points), np.arange(2500) % 2  # every object is a support vector
    K[1001, 1702] = {"too alike": 3.0, "one-sided": K[1001, 1702] + 1e-3, "missing": np.nan}[fault]
    K[1702, 1001] = 3.0 if fault == "too alike" else K[1702, 1001]
    with pytest.raises(ValueError, match=r"not positive semi-definite|not symmetric|NaN"):
        kl.SVC("precomputed").fit(K, labels)
