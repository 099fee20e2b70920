import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

import kernellab as kl

X = np.random.default_rng(0).normal(size=(40, 3))
MEASURED = X[:, 0] + np.sin(2 * X[:, 1])
LABELS = np.digitize(MEASURED, [-0.5, 0.5])
KERNELS = [kl.Linear().on(0), kl.RBF(0.5).on(1), kl.RBF().on(2), kl.Polynomial()]


def centred(K):
    H = np.eye(len(K)) - 1 / len(K)
    return (H @ K @ H).ravel()


def alignment(K, L):
    return centred(K) @ centred(L) / np.linalg.norm(centred(K)) / np.linalg.norm(centred(L))


@pytest.mark.parametrize(
    ("y", "L"),
    [
        (LABELS, np.equal.outer(LABELS, LABELS)),
        (MEASURED, np.outer(MEASURED, MEASURED)),
        (X[:, :2], X[:, :2] @ X[:, :2].T),
    ],
)
def test_no_other_weights_are_better_aligned(y, L):
    weights, grams = kl.alignment_weights(KERNELS, X, y), np.array([k(X) for k in KERNELS])
    direct = nnls(np.column_stack([centred(K) for K in grams]), centred(L))[0]
    assert_allclose(weights, direct / direct.sum(), atol=1e-9)
    best = alignment(np.tensordot(weights, grams, 1), L)
    for other in np.random.default_rng(0).dirichlet([0.3] * 4, 100):
        assert alignment(np.tensordot(other, grams, 1), L) <= best + 1e-12


def test_labels_may_be_spelt_in_any_way():
    expected, names = kl.alignment_weights(KERNELS, X, LABELS), np.array(["b", "c", "a"])[LABELS]
    for y in (names, list(names), pd.Series(names, dtype="category"), LABELS[:, None] ** 3.0):
        assert_allclose(kl.alignment_weights(KERNELS, X, y), expected)


def test_whole_numbers_can_be_measurements():
    for y, kernel_y in [((1000 * MEASURED).round(), None), (LABELS, kl.Linear())]:
        expected = kl.alignment_weights(KERNELS, X, y + 0.5)
        assert_allclose(kl.alignment_weights(KERNELS, X, y, kernel_y), expected)


def test_a_kernel_that_is_scaled_up_gets_its_weight_scaled_down():
    factors = np.array([1e100, 1e-100, 1, 1])
    weights = kl.alignment_weights(map(lambda c, k: c * k, factors, KERNELS), X, LABELS) * factors
    assert_allclose(weights / weights.sum(), kl.alignment_weights(KERNELS, X, LABELS))


def test_copies_share_a_weight_and_a_constant_gets_none():
    a, b = KERNELS[:2]
    weights = kl.alignment_weights([a, b, a, kl.RBF().on(len)], X, LABELS)
    assert weights.min() == weights[3] == 0
    assert_allclose([weights[0] + weights[2], weights[1]], kl.alignment_weights([a, b], X, LABELS))


def test_recipes_and_records():
    records = [{"text": "ab"[int(x[0] > 0)] * 3, "noise": x[1]} for x in X]
    kernels = [kl.MedianRBF().on("noise"), kl.Spectrum(2).on("text")]
    assert_allclose(kl.alignment_weights(kernels, records, X[:, 0] > 0), [0, 1], atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        (([], X, LABELS), ValueError, "at least one kernel"),
        ((kl.RBF(), X, LABELS), TypeError, "list of kernels"),
        ((KERNELS, X, LABELS[1:]), ValueError, "40 objects"),
        ((KERNELS, X, LABELS[1:], kl.Linear()), ValueError, "40 objects"),
        ((KERNELS, X, np.ones(40)), ValueError, "same for every object"),
        ((KERNELS, X, ["a"] * 40), ValueError, "same for every object"),
        ((KERNELS, X, ["1", 1] * 20), ValueError, "only numbers or only strings"),
        ((KERNELS, X, np.r_[np.nan, MEASURED[1:]]), ValueError, "NaN"),
        (([kl.Sigmoid(2, 1)], X, LABELS), kl.InvalidKernelError, "not positive"),
        (([kl.Linear()], [-1, 0, 0, 1], [1, 0, 0, 1]), ValueError, "None of these"),
        ((KERNELS, range(10**4), range(10**4)), kl.TooLargeError, "random sample"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, error, says):
    with pytest.raises(error, match=says):
        kl.alignment_weights(*arguments)
