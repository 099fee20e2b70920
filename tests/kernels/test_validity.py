import numpy as np
import pytest

import kernellab as kl


def test_the_tolerance_is_relative():
    v = 1e6 * np.array([1.1, 2.3, 3.7])
    assert kl.check_psd(np.outer(v, v)).is_psd
    assert not kl.check_psd(1e-12 * np.array([[1, 2], [2, 1]])).is_psd


@pytest.mark.parametrize("seed", range(30))
def test_known_spectra_at_any_scale(seed):
    random = np.random.default_rng(seed)
    Q = np.linalg.qr(random.normal(size=(12, 12))).Q
    scale, spectrum = 10.0 ** random.uniform(-100, 100), np.r_[random.random(5), np.zeros(7)]
    assert kl.check_psd(scale * Q * spectrum @ Q.T).witness is None
    spectrum[-1] = -1e-6
    K = scale * Q * spectrum @ Q.T
    report = kl.check_psd(K)
    assert not report
    assert report.min_eigenvalue / scale == pytest.approx(-1e-6)
    assert report.witness @ K @ report.witness / scale == pytest.approx(-1e-6)


def test_float32_rounding_is_allowed_for():
    X = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    assert kl.check_psd(X @ X.T).is_psd


def test_the_lectures_invalid_kernels():
    tanh = kl.Sigmoid(2, 1)([[1], [2]])
    root = np.sqrt(np.outer([0, 1, 2], [0, 1, 2]) + 1)
    assert kl.check_psd(tanh).min_eigenvalue == pytest.approx(-0.002385, abs=1e-6)
    assert kl.check_psd(root).min_eigenvalue == pytest.approx(-0.01277, abs=1e-5)


@pytest.mark.parametrize(
    ("K", "message"),
    [([[1, 2]], "square"), ([[np.nan]], "NaN"), ([[1, 1], [0, 1]], "symmetric"), ([], "empty")],
)
def test_bad_matrices(K, message):
    with pytest.raises(ValueError, match=message):
        kl.check_psd(K)


@pytest.mark.parametrize(
    "f",
    [
        lambda a, b: np.tanh(2 * a @ b + 1),
        lambda a, b: np.sqrt(a @ b + 1),
        lambda a, b: np.exp(-(np.linalg.norm(a - b) ** 3)),
        lambda a, b: float(np.linalg.norm(a - b) < 1),
        lambda a, b: max(a[0], b[0]),
        lambda a, b: a @ b - 1,
    ],
)
@pytest.mark.parametrize("dim", [1, 3])
def test_false_kernels_are_refuted_by_a_few_points(f, dim):
    points = kl.find_counterexample(f, dim=dim)
    assert points.shape[1] == dim
    assert len(points) <= 12
    assert np.linalg.eigvalsh([[f(a, b) for a in points] for b in points])[0] < 0


@pytest.mark.parametrize(
    "k", [kl.Linear(), kl.Polynomial(7), kl.RBF(), kl.Periodic(), kl.Linear().exp()], ids=repr
)
def test_valid_kernels_are_not_refuted(k):
    assert kl.find_counterexample(k, dim=2) is None


def test_a_kernel_that_never_runs_is_not_called_valid():
    with pytest.raises(ValueError, match="columns"):
        kl.find_counterexample(kl.Linear(np.eye(2)), dim=3)
