import numpy as np
import pandas as pd
import pytest

import kernellab as kl

X = np.random.default_rng(0).normal(size=(8, 2))
k1, k2 = kl.RBF(2.0), kl.Linear()
K1, K2 = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / 8), X @ X.T
f = np.sin(X[:, 0])
A = np.array([[2.0, -1.0], [-1.0, 3.0]])


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        (3 * k1, 3 * K1),
        (np.float64(3) * k1 / 2, 1.5 * K1),
        (k1 + k2, K1 + K2),
        (sum([k1, k2, k1]), 2 * K1 + K2),
        (k1 * k2, K1 * K2),
        (k2.weighted(lambda x: np.sin(x[0])), f[:, None] * K2 * f),
        (2 * k2**3 + k2**0 + 5, 2 * K2**3 + 6),
        (k2.exp(), np.exp(K2)),
        (kl.Linear(A), X @ A @ X.T),
        (k2.on(np.tanh), np.tanh(X) @ np.tanh(X).T),
        (k2.normalized(), K2 / np.sqrt(np.outer(np.diag(K2), np.diag(K2)))),
    ],
)
def test_construction_rules(k, expected):
    np.testing.assert_allclose(k(X), expected, rtol=1e-12)


@pytest.mark.parametrize(
    "build",
    [
        lambda: -1 * k1,
        lambda: -k1,
        lambda: k1 - k2,
        lambda: 1 - k1,
        lambda: k1 + -1,
        lambda: k1**0.5,
        lambda: k1**-1,
        lambda: k1 / k2,
        lambda: (2 * k1).set_params(factor=-1),
    ],
)
def test_what_would_break_validity_is_refused_with_the_reason(build):
    with pytest.raises(ValueError, match=r"positive\s+semi-definite"):
        build()


def test_a_plain_function_is_not_mistaken_for_a_kernel():
    with pytest.raises(TypeError, match="FunctionKernel"):
        k1 + np.dot


def test_norm_zero_gives_zero():
    np.testing.assert_array_equal(k2.normalized()([[0.0], [2.0]]), [[0, 0], [0, 1]])


def test_sums_are_flat_and_their_parameters_nest():
    k = 2 * k1 + k2 + kl.Periodic()
    k.set_params(k1__factor=5, k1__kernel__sigma=0.5, k3__period=7)
    assert repr(k) == "5 * RBF(sigma=0.5) + Linear() + Periodic(period=7, sigma=1.0)"
    assert k1.sigma == 2.0


def test_a_part_used_twice_is_set_separately():
    k = (k1.on(0) + k1.on(1)).set_params(k1__kernel__sigma=9.0)
    assert (k.k1.kernel.sigma, k.k2.kernel.sigma) == (9.0, 2.0)


def test_a_refused_change_leaves_the_kernel_as_it_was():
    k = kl.Periodic()
    with pytest.raises(ValueError, match="sigma"):
        k.set_params(period=2, sigma=-1)
    with pytest.raises(ValueError, match="no parameter 'gamma'"):
        k.set_params(gamma=1)
    assert k.get_params() == {"period": 1.0, "sigma": 1.0}


def test_assigning_a_parameter_is_checked_and_takes_effect():
    k = kl.Linear()
    k.A = [[4.0]]
    assert k([[1.0]]) == 4
    with pytest.raises(ValueError, match="positive"):
        kl.RBF().sigma = 0


def test_columns_of_tables_records_and_arrays_agree():
    table = pd.DataFrame({"note": "text", "u": X[:, 0], "v": X[:, 1]}, index=range(8, 0, -1))
    k = k1.on(["u", "v"]) + k2.on("v")
    expected = K1 + np.outer(X[:, 1], X[:, 1])
    np.testing.assert_allclose(k(table), expected)
    np.testing.assert_allclose(k(table.to_dict("records"), table[["v", "u"]]), expected)
    np.testing.assert_allclose((k1.on([0, 1]) + k2.on(1))(X), expected)
    np.testing.assert_allclose(k2.on(lambda row: row["u"])(table), np.outer(X[:, 0], X[:, 0]))


@pytest.mark.parametrize("data", [pd.DataFrame({"u": [1.0]}), [{"age": 1}, {"u": 2}], X])
def test_a_missing_column_is_named(data):
    with pytest.raises(ValueError, match="no column 'age'"):
        k1.on("age")(data)


def test_names_in_formulas_stay_text():
    latex = k1.on(r"a$}\href{x}{<b>")._repr_latex_()
    assert r"\text{a href x b}" in latex
