import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import KernelCenterer

import kernellab as kl
from kernellab.solvers.linear import solve_shifted

random = np.random.default_rng(0)
X, Z = np.split(random.normal(size=(60, 3)), [40])
Y = np.c_[np.sin(X[:, 0]), X[:, 1] ** 2] + 50 + 0.1 * random.normal(size=(40, 2))


@pytest.mark.parametrize("alpha", [1e-8, 0.1, [0.1], 100.0])
def test_agrees_with_scikit_learn_on_the_centred_kernel(alpha):
    k = kl.RBF()
    centre = KernelCenterer().fit(k(X))
    theirs = kernel_ridge.KernelRidge(alpha=np.ravel(alpha)[0], kernel="precomputed")
    theirs.fit(centre.transform(k(X)), Y - Y.mean(axis=0))
    ours = kl.KernelRidge(k, alpha).fit(X, Y)
    expected = theirs.predict(centre.transform(k(Z, X))) + Y.mean(axis=0)
    np.testing.assert_allclose(ours.predict(Z), expected, atol=1e-6)
    np.testing.assert_allclose(k(Z, X) @ ours.dual_coef_ + ours.intercept_, expected, atol=1e-6)


@pytest.mark.parametrize("alpha", [0, 1.0, 30.0])
@pytest.mark.parametrize("unit", [1.0, 1e4, 1e9])
def test_a_linear_kernel_is_classical_ridge(alpha, unit):
    train, test = unit * (X + 7), unit * (Z + 7)
    ours = kl.KernelRidge(kl.Linear(), alpha).fit(train, Y[:, 0])
    theirs = linear_model.Ridge(alpha, solver="svd").fit(train, Y[:, 0])
    np.testing.assert_allclose(ours.predict(test), theirs.predict(test), atol=1e-7)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("kernel", [kl.RBF(2), kl.Linear()], ids=repr)
def test_leave_one_out_equals_refitting(kernel):
    alphas = [1e-6, 1e-2, 1.0, 1e3]
    refits = [cross_val_predict(kl.KernelRidge(kernel, a), X, Y, cv=LeaveOneOut()) for a in alphas]
    errors = [((predicted - Y) ** 2).mean() for predicted in refits]
    machine = kl.KernelRidge(kernel, alphas).fit(X, Y)
    np.testing.assert_allclose(machine.loo_errors_, errors, rtol=1e-6)
    assert machine.alpha_ == alphas[np.argmin(errors)]


@pytest.mark.parametrize("unit", 10.0 ** np.arange(2, 12))
def test_columns_in_very_different_units_give_the_right_answer_or_none(unit):
    train, test = X * [unit, 1, 1], Z * [unit, 1, 1]
    expected = linear_model.Ridge(solver="svd").fit(train, X.sum(axis=1)).predict(test)
    for kernel in (kl.Linear(), kl.Linear().on(0) + 1.0 * kl.Linear().on([1, 2])):
        machine = kl.KernelRidge(kernel)
        if unit >= 1e6:
            with pytest.raises(kl.SolverError, match="Standardise"):
                machine.fit(train, X.sum(axis=1))
        else:
            got = machine.fit(train, X.sum(axis=1)).predict(test)
            np.testing.assert_allclose(got, expected, atol=2e-3)


def test_a_constant_is_predicted_everywhere():
    machine = kl.KernelRidge(kl.RBF()).fit([[0], [1], [2]], [100, 100, 100])
    np.testing.assert_allclose(machine.predict([[0.5], [1e6]]), 100)


def test_no_penalty_averages_repeated_points():
    machine = kl.KernelRidge(kl.RBF(), 0).fit([[0], [0], [1]], [1, 3, 7])
    np.testing.assert_allclose(machine.predict([[0], [1]]), [2, 7])


def test_a_failed_factorisation_leaves_the_matrix_whole():
    K = np.array([[4.0, 2, 1], [2, 2, 3], [1, 3, 1]])
    before = K.copy()
    assert solve_shifted(K, 0.1, np.ones((3, 1))) is None
    assert np.array_equal(K, before)


@pytest.mark.parametrize(
    ("alpha", "y", "message"),
    [(-1, [0, 1], "alpha"), ([], [0, 1], "empty"), (1, [0, np.nan], "NaN"), (1, ["a", "b"], "SVC")],
)
def test_bad_input(alpha, y, message):
    with pytest.raises(ValueError, match=message):
        kl.KernelRidge(alpha=alpha).fit([[0], [1]], y)


def test_features_lost_in_rounding_are_an_error():
    years = np.arange(1950.0, 2021)[:, None]
    with pytest.raises(kl.SolverError, match="Standardise"):
        kl.KernelRidge(kl.Polynomial(3)).fit(years, (years[:, 0] - 1985) ** 2)
    start, duration = 1.7e9 + 1e8 * X[:, 0], 10 * X[:, 1]
    with pytest.raises(kl.SolverError, match="difference"):
        kl.KernelRidge(kl.Linear()).fit(np.c_[start, start + duration], duration)


@pytest.mark.parametrize(
    "y", [np.ma.masked_equal([1, -999, 3], -999), np.array([1, "NaT", 3], "m8[D]")]
)
def test_other_kinds_of_missing_target(y):
    with pytest.raises(ValueError, match="missing"):
        kl.KernelRidge().fit([[0], [1], [2]], y)
