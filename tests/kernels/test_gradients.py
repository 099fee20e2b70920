"""The likelihood's gradient, against central differences of SciPy's normal density."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal

import kernellab as kl
from kernellab.kernels.base import gradient_of
from kernellab.solvers.coordinates import (
    ColumnWidths,
    Coordinates,
    continuous_parameters,
    with_values,
)
from kernellab.solvers.likelihood import Likelihood, Measurements

random = np.random.default_rng(0)
X = random.normal(size=(14, 3))
X[5] = X[4]
WORDS = ["".join(random.choice(list("abc"), 8)) for _ in X]
TABLE = pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "word": WORDS})
EACH = [0.7, 1.9, 3.0]
Y, NOISE = 4 * random.normal(size=14), 15.0


@dataclass(eq=False, repr=False)
class Cauchy(kl.Radial):
    power: float = 1.5
    ranges: ClassVar = {"power": kl.Interval(0, 2, above=True)}

    def profile(self, r):
        return 1 / (1 + r**self.power)


class Blunt(kl.RBF):
    def profile(self, r):
        return np.cos(r) * np.exp(-r)


@dataclass(eq=False, repr=False)
class Sinh(kl.DotProduct):
    rate: float = 0.3
    ranges: ClassVar = {"rate": kl.Interval(0)}

    def profile(self, dot):
        return np.sinh(self.rate * dot)


@dataclass(eq=False, repr=False)
class Overlap(kl.Kernel):
    weights: object = (1.0, 2.0, 3.0)
    ranges: ClassVar = {"weights": kl.Interval(0, per_column=True)}

    def evaluate(self, a, b):
        return float(self.weights**2 @ np.minimum(abs(a), abs(b)))


ANALYTIC = [
    *(
        (make(sigma), X)
        for sigma in (1.3, EACH)
        for make in (
            kl.RBF,
            kl.Laplacian,
            lambda s: kl.Matern(s, 0.5),
            lambda s: kl.Matern(s, 1.5),
            lambda s: kl.Matern(s, 2.5),
            lambda s: kl.RationalQuadratic(s, 0.8),
        )
    ),
    (kl.RBF(EACH), np.vstack([X[1:], [1e9, 0, 0]])),
    (kl.RBF(EACH), X + 1.7e9),
    (kl.Periodic(2.3, 1.4), X),
    (kl.Polynomial(3, 0.5, 0.2), X),
    (kl.Polynomial(1, 0.5, 0.2), X),
    (kl.Sigmoid(0.3, -0.4), X),
    (2 * kl.RBF(EACH) + kl.Linear() + 3, X),
    (kl.RBF(2) * kl.Periodic(1.7) * kl.Polynomial(), X),
    ((kl.Matern() + 0.5) ** 3, X),
    (kl.RBF() ** 0, X),
    ((0.4 * kl.RBF(2)).exp(), X),
    (kl.Polynomial(2, 0.7, 0.4).normalized(), X),
    (((kl.Linear() + 2).normalized() * kl.RBF(2) + 0.2 * kl.Linear()).normalized(), X),
    (kl.Laplacian(2).weighted(lambda x: x[0]), X),
    (kl.RBF(0.5).on(np.tanh), X),
    (kl.Spectrum(2).rbf(3), WORDS),
    ((kl.Polynomial(2, 0.7, 0.4) + 2 * kl.RBF()).rbf(2), X),
    (kl.Matern().cached(), X),
    (2 * kl.ArcCosine(2) + 3 * kl.NeuralTangent(), X),
    (kl.RBF(4) + kl.Polynomial(2, 1, 0.1), sparse.csr_array(np.pad(X, [(0, 0), (0, 300)]))),
    (kl.RBF([1.0, 2.0]).on(["u", "v"]) + 0.1 * kl.Spectrum(2).on("word"), TABLE),
]
BY_DIFFERENCES = [
    (Cauchy(1.2), X),
    (Cauchy(EACH), X),
    (Blunt(EACH), X),
    (2 * Sinh(), X),
    (Overlap(), X),
    (kl.GlobalAlignment(2), X),
    (kl.Sigmoid(0.5, 0.3).clipped().fitted_to(X), X),
    (kl.TableKernel().fitted_to(TABLE), TABLE),
    (kl.Subsequence(2, 0.6).normalized(), WORDS),
    (kl.MeanEmbedding(2 * kl.RBF(0.8)), [list(row) for row in X]),
]


def likelihood_and_gradient(kernel, objects):
    data = Measurements.of(Y, np.ones(14), np.arange(14))
    likelihood = Likelihood(objects, list(continuous_parameters(kernel)), data)
    return likelihood.value(kernel, 1.0, 1.0, NOISE), likelihood.gradient()


def by_formula(K):
    return multivariate_normal(cov=K + NOISE * np.eye(14)).logpdf(Y)


@pytest.mark.parametrize(
    ("kernel", "objects"),
    ANALYTIC + BY_DIFFERENCES,
    ids=lambda k: repr(k)[:50] if isinstance(k, kl.Kernel) else "",
)
def test_every_parameter_of_every_kernel_and_rule(monkeypatch, kernel, objects):
    monkeypatch.setattr("kernellab.solvers.likelihood._SIDE", 6)
    value, found = likelihood_and_gradient(kernel, objects)
    assert value == pytest.approx(by_formula(kernel(objects)))
    for name in continuous_parameters(kernel):
        value = np.array(kernel.get_params()[name], dtype=float)
        expected = []
        for step in 1e-6 * np.eye(value.size).reshape(-1, *value.shape):
            up, down = (with_values(kernel, {name: (value + s)[()]}) for s in (step, -step))
            expected.append((by_formula(up(objects)) - by_formula(down(objects))) / 2e-6)
        np.testing.assert_allclose(np.ravel(found[name]), expected, 1e-5, 1e-7, err_msg=name)


def test_the_vector_kernels_and_the_algebra_have_their_own_derivatives():
    for kernel, objects in ANALYTIC:
        names, points = list(continuous_parameters(kernel)), kernel.prepare(objects)
        assert set(gradient_of(kernel, points, points, np.eye(14), names)) >= set(names), kernel


def test_a_parameter_at_its_bound_has_a_one_sided_derivative():
    expected = (by_formula(Sinh(1e-7)(X)) - by_formula(Sinh(0.0)(X))) / 1e-7
    assert likelihood_and_gradient(Sinh(0.0), X)[1]["rate"] == pytest.approx(expected, rel=1e-4)


def test_only_continuous_parameters_are_listed():
    kernel = 2 * kl.Matern() + kl.Polynomial() ** 2
    names = ["k1__kernel__sigma", "k1__factor", "k2__kernel__offset", "k2__kernel__scale"]
    assert list(continuous_parameters(kernel)) == names


@pytest.mark.parametrize(
    ("start", "allowed"),
    [
        (3.0, kl.Interval(0, above=True)),
        (0.5, kl.Interval(0, 1, above=True)),
        (0.0, kl.Interval(0)),
        (-7.0, kl.Interval(high=2)),
        (np.array([2.0, 5.0]), kl.Interval(1, 9, per_column=True)),
        (np.array([2.0, 5.0]), kl.Interval(0, above=True, per_column=True)),
    ],
)
@pytest.mark.parametrize("kind", [Coordinates, ColumnWidths])
def test_coordinates_start_at_the_kernel_and_stay_in_range(kind, start, allowed):
    class Ranged(kl.Kernel):
        def __init__(self, rate):
            self.rate = rate

    Ranged.ranges = {"rate": allowed}

    line = kind(Ranged(start) + kl.RBF(0.5), ["k1__rate", "k2__sigma"])
    t = np.zeros(len(line.owners))
    np.testing.assert_allclose(line.values(t), np.append(start, 0.5))
    np.testing.assert_allclose(
        line.slopes(t), (line.values(t + 1e-7) - line.values(t)) / 1e-7, 1e-5
    )
    for end in np.clip(line.bounds().T, -30, 30):
        kernel = line.kernel(end)  # it would refuse a value that is out of range
        assert np.array_equal(np.append(kernel.k1.rate, kernel.k2.sigma), line.values(end))


@pytest.mark.parametrize("t", [-3.0, 0.0, 0.9, 1.7])
@pytest.mark.parametrize("kind", [Coordinates, ColumnWidths])
def test_the_slopes_of_widths(kind, t):
    line, t = kind(2 * kl.RBF([2.0, 5.0]), ["kernel__sigma", "factor"]), np.full(3, t)
    expected = (line.values(t + 1e-6) - line.values(t - 1e-6)) / 2e-6
    np.testing.assert_allclose(line.slopes(t), expected, rtol=1e-6)
