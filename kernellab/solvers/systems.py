"""The system (K + W⁻¹) β + b = y with Σβ = 0, by passes over a K that need not be stored.

For ridge, W is 1 / alpha. For a Newton step of logistic regression, it is the loss's Hessian.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from kernellab.arrays import Floats
from kernellab.engine.embedding import Embedding
from kernellab.engine.linalg import cholesky_solve, jittered_cholesky
from kernellab.engine.threads import checkpoint, parallel_map
from kernellab.engine.tiles import cuts
from kernellab.solvers.low_rank import PivotedCholesky


@dataclass
class Weights:
    """The matrix W, from a row q for each object.

    One column is the diagonal of W. With a column for each class, each object has the block
    diag(q) − qqᵀ / Σq, which ignores what all the classes have in common.
    """

    q: Floats

    def balanced(self, v: Floats) -> Floats:
        """v, less the multiple of q that makes each object's classes sum to zero."""
        if (q := self.q).shape[1] == 1:
            return v
        v = v - q * (v.sum(axis=1) / q.sum(axis=1))[:, None]
        # Where one class is nearly certain, its entry has cancelled. The others give it exactly.
        v[likeliest := (np.arange(len(q)), q.argmax(axis=1))] = 0.0
        v[likeliest] = -v.sum(axis=1)
        return v

    def times(self, v: Floats) -> Floats:
        return self.balanced(self.q * v)

    def between(self, F: Floats) -> Floats:
        """F W Fᵀ, with a block for each two classes."""
        k, m = self.q.shape[1], len(F)
        Z = ((self.q.T / np.sqrt(self.q.sum(axis=1)))[:, None] * F).reshape(k * m, -1)
        blocks, each = (Z @ Z.T).reshape(k, m, k, m), np.arange(k)
        if k > 1:  # each row of blocks sums to zero, which gives its diagonal without cancellation
            blocks[each, :, each] = 0.0
            blocks[each, :, each] = -blocks.sum(axis=2)
            blocks *= -1
        return blocks.reshape(k * m, k * m)


def normal_equations(F: Floats, W: Weights) -> Callable[[Floats], Floats]:
    """A function that solves with F W Fᵀ + I. The first row of F is ones, and has no penalty."""
    size, parts = len(F) * W.q.shape[1], cuts(len(W.q), max(2048, len(W.q) // 16))
    H = reduce(np.add, parallel_map(lambda p: Weights(W.q[p]).between(F[:, p]), parts, "pivots"))
    # With a diagonal of ones, the units of F do not matter.
    units = np.sqrt(H.diagonal() + (np.arange(size) % len(F) > 0))[:, None]
    scaled = H / units / units.T
    np.fill_diagonal(scaled, 1.0)
    R = jittered_cholesky(scaled)

    def solve(right: Floats) -> Floats:
        u = cholesky_solve(R, right.reshape(size, -1, order="F") / units) / units
        u = u.reshape(right.shape, order="F")
        return u if size == len(F) else u - u.mean(axis=1, keepdims=True)

    return solve


def conjugate_gradients(
    phi: Embedding, factor: PivotedCholesky, W: Weights, Wy: Floats, total: Floats | float = 0.0
) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """After each pass: β with Σβ = `total`, b, Kβ and the residual. Ends if rounding stops it.

    It takes W y, which stays finite where W vanishes. The preconditioner is the same system with
    FᵀF + D in the place of K, as in Díaz, Epperly, Frangella, Tropp and Webber (2023).
    """
    # The last term keeps one huge object from making the preconditioner itself ill-conditioned.
    F, D = factor.with_ones, (factor.residual + 1e-9 * factor.diagonal)[:, None]
    damping = 1 / (1 + D * W.q)
    V = Weights(W.q * damping)  # (W⁻¹ + D)⁻¹
    solve, parts = normal_equations(F, V), cuts(len(phi), 1 + 2**21 // len(F))

    def precondition(Wy: Floats, total: Floats | float) -> tuple[Floats, Floats, Floats]:
        """β, b and (FᵀF + D) β, by the Woodbury identity."""
        Vy = V.balanced(damping * Wy)
        right = np.sum(parallel_map(lambda part: F[:, part] @ Vy[part], parts, "pivots"), axis=0)
        right[0] -= total
        u = solve(right)
        Fu = np.hstack(parallel_map(lambda part: u[1:].T @ F[1:, part], parts, "pivots")).T
        beta = Vy - V.times(Fu + u[0])
        return beta, u[0], Fu + D * beta

    beta, b, expected = precondition(Wy, total)
    K_beta = phi.dot(phi, beta)
    residual, direction, before = expected - K_beta, np.zeros_like(beta), np.inf
    while True:
        checkpoint("conjugate gradients")
        step, constant, _ = precondition(W.q * residual, 0.0)
        b, residual = b + constant, residual - constant
        yield beta, b, K_beta, residual
        size = float(np.vdot(residual, step))
        direction, before = step + size / before * direction, size
        K_direction = phi.dot(phi, direction)
        change = K_direction + direction / W.q
        if not (size > 0 and (curvature := np.vdot(direction, change)) > 0):
            return
        length = size / curvature
        beta, K_beta = beta + length * direction, K_beta + length * K_direction
        residual = residual - length * change
