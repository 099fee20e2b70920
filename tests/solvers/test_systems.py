"""Conjugate gradients against a dense solve of β + W (Kβ + b) = W y with Σβ = total."""

from itertools import islice

import numpy as np
import pytest
from scipy.linalg import block_diag

import kernellab as kl
from kernellab.solvers.low_rank import PivotedCholesky
from kernellab.solvers.systems import Weights, conjugate_gradients


@pytest.mark.parametrize("pivots", [0, 10, 40])
@pytest.mark.parametrize("k", [1, 4])
def test_the_passes_end_at_the_solution_though_some_weights_vanish(k, pivots):
    n, random = 40, np.random.default_rng(k)
    phi, q = kl.RBF().prepare(random.normal(size=(n, 3))), random.uniform(0.1, 5, (n, k))
    q[::7] = 1e-100
    Wy, total = random.normal(size=(n, k)), random.normal(size=k)
    if k > 1:
        Wy, total = Wy - Wy.mean(axis=1, keepdims=True), total - total.mean()
    W = block_diag(*(np.diag(row) - (k > 1) * np.outer(row, row) / row.sum() for row in q))
    K, ones = np.kron(phi.gram(), np.eye(k)), np.kron(np.ones((n, 1)), np.eye(k))
    system = np.block([[np.eye(n * k) + W @ K, W @ ones], [ones.T, np.zeros((k, k))]])
    expected = np.linalg.lstsq(system, np.append(Wy, total))[0].reshape(n + 1, k)

    factor = PivotedCholesky(phi, n, random).fill(pivots)
    for beta, b, K_beta, residual in islice(
        conjugate_gradients(phi, factor, Weights(q), Wy, total), 99
    ):
        np.testing.assert_allclose(K_beta, phi.gram() @ beta, atol=1e-9)
        found = np.vstack([beta, b])
        if np.abs(W @ residual.ravel()).max() < 1e-10:
            break
    np.testing.assert_allclose(found, expected, atol=1e-7)
