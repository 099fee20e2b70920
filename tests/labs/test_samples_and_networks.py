"""What the tasks under the labs of chapters 21 and 22 say will happen."""

import numpy as np
import pytest

import kernellab as kl
from kernellab import labs
from kernellab.kernels.networks import NeuralTangent
from kernellab.labs.networks import train, with_ones


def test_the_lab_shows_the_test_of_its_own_samples():
    lab = labs.two_samples()
    expected = kl.mmd_test(*lab.samples(), kl.RBF(0.5), random_state=0)
    assert f"p = {expected.pvalue:.3f}: at the 5% level the test rejects" in lab.caption


@pytest.mark.parametrize(
    ("difference", "kernel", "found"),
    [
        ("shape", "polynomial", False),
        ("spread", "polynomial", True),
        ("spread", "linear", False),
        ("shape", "linear", False),
        ("mean", "linear", True),
        ("nothing", "RBF", False),
    ],
)
def test_a_kernel_finds_only_the_differences_in_its_features(difference, kernel, found):
    lab = labs.two_samples()
    lab.set(difference=difference, kernel=kernel, degree=2)
    assert (lab.result.pvalue <= 0.05) == found


def test_a_wider_network_is_nearer_to_its_kernel():
    lab, gaps = labs.wide_network(), {}
    for units in (16, 2048):
        for draw in (1, 2, 3):
            lab.set(units=units, draw=draw, steps=300)
            gaps.setdefault(units, []).append(lab.gap)
    assert max(gaps[2048]) < 0.1 < np.mean(gaps[16])
    lab.set(steps=0)
    assert lab.gap < 1e-12


@pytest.mark.parametrize("steps", [1, 30, 300])
def test_both_curves_are_those_of_plain_gradient_descent(steps, send):
    lab = labs.wide_network()
    lab.controls["steps"].options = [steps]
    send(lab, "add", at=(lab.X[0, 0], 1.0))  # two points at one x make K singular
    (z, network), (_, kernel) = (line.get_data() for line in lab._panels[0].ax.lines[:2])
    X, y, Z = with_ones(lab.X[:, 0]), lab.X[:, 1], with_ones(z)
    k = NeuralTangent()
    K, beta = k(X), np.zeros(len(y))
    rate, gain = 0.5 / np.linalg.norm(K, 2), np.sqrt(2 / 16)
    W, u = train(X[:, 0], y, 16, rate, 0, seed=1)
    for _ in range(steps):
        beta -= rate * (K @ beta - y)
        hidden = np.maximum(W @ X.T, 0)
        errors = u @ hidden - y
        W = W - rate * u[:, None] * ((hidden > 0) * errors) @ X
        u = u - rate * gain**2 * hidden @ errors
    assert kernel == pytest.approx(k(Z, X) @ beta, abs=1e-9)
    assert network == pytest.approx(np.maximum(Z @ W.T, 0) @ u, abs=1e-9)
