"""Newton's method for  Σᵢ Cᵢ · log-lossᵢ + ½ ‖w‖².  Each step is a weighted ridge regression.

The scores f have one column for two classes, and else a column for each class.
"""

from itertools import islice
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import brentq
from scipy.special import softmax

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding
from kernellab.engine.features import Features
from kernellab.engine.limits import room
from kernellab.engine.precision import error_of_sums, require_precise_fit
from kernellab.engine.threads import checkpoint, limited_blas
from kernellab.solvers.low_rank import PivotedCholesky
from kernellab.solvers.systems import Weights, conjugate_gradients, normal_equations

# The most unknowns that a step solves for exactly: features or pivots, times columns of f.
_MOST_UNKNOWNS = 2500
_MOST_STEPS, _MOST_PASSES = 200, 1000
_TOL, _HINT = 1e-8, "A lower C helps."


def class_scores(f: Floats) -> Floats:
    """A column for each class, stored by columns: NumPy is slow to sum many short rows."""
    return (f.T * [[-0.5], [0.5]]).T if f.shape[1] == 1 else np.asfortranarray(f)


class LogLoss:
    """Σᵢ Cᵢ · −log P(yᵢ), where P is the softmax of the classes' scores."""

    def __init__(self, codes: Indices, C: Floats) -> None:
        self.C, self.own = C[:, None], (np.arange(len(codes)), codes)
        logs = np.log(np.bincount(codes, C))
        self.best_constant = np.diff(logs) if len(logs) == 2 else logs - logs.mean()

    def descent(self, f: Floats) -> Floats:
        """C (y − P), the gradient's negative, with 1 − P(yᵢ) summed from the other classes."""
        errors = -softmax(class_scores(f), axis=1)
        errors[self.own] = 0.0
        errors[self.own] = -errors.sum(axis=1)
        return self.C * errors[:, -f.shape[1] :]

    def hessian(self, f: Floats) -> Weights:
        """C P (1 − P), or C (diag P − PPᵀ) for more classes. It is kept above zero."""
        P = softmax(class_scores(f), axis=1)
        return Weights(self.C * (P[:, :1] * P[:, 1:] if f.shape[1] == 1 else P) + 1e-100)


class Newton:
    """Finds the w of f = ⟨w, φ⟩ + b from explicit features, the rows of F below one of ones."""

    def __init__(self, loss: LogLoss, phi: Any, F: Floats) -> None:
        self.phi, self.F, self.b, self.steps = phi, F, loss.best_constant, 0
        self.f, self.w = np.tile(self.b, (len(phi), 1)), np.zeros((len(F) - 1, len(self.b)))

    def minimise(self, loss: LogLoss, tol: float) -> Floats:
        """Step from the last optimum until the scores are right to the share `tol`."""
        self.move = np.inf
        with limited_blas(), np.errstate(all="ignore"):  # whatever overflows is refused later
            for _ in range(_MOST_STEPS):
                self.steps += 1
                checkpoint(f"Newton step {self.steps}")
                accuracy = min(self.move, 0.3)  # far from the optimum, a rough step will do
                dw, db, df, K_dw = self.step(loss, accuracy, tol)
                self.move = float(np.max(np.abs(df) / (1 + np.abs(self.f))))
                if not (t := 1.0 if self.move < 0.01 else self.step_length(loss, dw, df, K_dw)):
                    break
                self.w, self.b, self.f = self.w + t * dw, self.b + t * db, self.f + t * df
                if self.move * max(accuracy, self.move) < tol:
                    break
        return self.f

    def step(self, loss: LogLoss, accuracy: float, tol: float) -> tuple[Floats, ...]:
        """The changes of w, of b, of f, and of the gradient of ½ ‖w‖²."""
        downhill = self.F @ loss.descent(self.f)
        downhill[1:] -= self.w
        u = normal_equations(self.F, loss.hessian(self.f))(downhill)
        return u[1:], u[0], (u.T @ self.F).T, u[1:]

    def step_length(self, loss: LogLoss, dw: Floats, df: Floats, K_dw: Floats) -> float:
        """The lowest point on the step's line, up to twice its length."""

        def slope(t: float) -> float:
            of_penalty = np.vdot(self.w + t * dw, K_dw)
            return float(of_penalty - np.vdot(loss.descent(self.f + t * df), df))

        if not (start := slope(0.0)) < 0:
            return 0.0
        if abs(slope(1.0)) < -start / 10:
            return 1.0
        return 2.0 if slope(2.0) <= 0 else brentq(slope, 0, 2, xtol=1e-300, rtol=0.01, disp=False)

    def solution(self, loss: LogLoss) -> tuple[Floats, Floats, Floats | None]:
        """β and b; from explicit features also w. Refuses if rounding hides the optimum."""
        self.minimise(loss, _TOL)
        beta = loss.descent(self.minimise(loss, _TOL))  # C magnifies what is left, so once more
        # A gradient g leaves up to ½ ‖g‖² to gain. That must be small beside one object's weight,
        # and beside a nearly zero objective.
        gradient = np.linalg.norm(self.F[1:] @ beta - self.w)
        scale = np.sqrt(min(loss.C.mean(), np.vdot(self.w, self.w) + np.abs(beta).sum()))
        require_precise_fit(gradient, scale, self.phi, _HINT)
        self.require_precise(self.phi.coordinate_errors() @ np.abs(self.w))
        return beta, self.b, self.w

    def require_precise(self, error: Floats) -> None:
        require_precise_fit(error / (1 + np.abs(self.f)) + self.move, 1.0, self.phi, _HINT)


class KernelNewton(Newton):
    """The same from kernel values, with w held as the β of Σᵢ βᵢ φ(xᵢ)."""

    def __init__(self, loss: LogLoss, phi: Embedding, most: int) -> None:
        n, k = len(phi), len(loss.best_constant)
        self.factor = factor = PivotedCholesky(phi, min(most, n), np.random.default_rng(0))
        # With sparse or wide features, a pass over K costs less than a product with many pivots.
        factor.fill(16 if phi.is_linear else max(100, 4 * n**0.5) / k**0.5)
        start, beta = Newton(loss, phi, factor.with_ones), np.zeros((n, k))
        if not factor.residual.any():  # F is exact features, which keep more digits than K
            start.minimise(loss, _TOL)
            L = factor.F[:, factor.pivots]
            beta[factor.pivots] = solve_triangular(L, start.w, check_finite=False)
        self.phi, self.w, self.b, self.f, self.steps = phi, beta, start.b, start.f, start.steps

    def step(self, loss: LogLoss, accuracy: float, tol: float) -> tuple[Floats, ...]:
        """Solve (K + W⁻¹) δβ + δb = W⁻¹ (C (y − P) − β), where W is the loss's Hessian."""
        descent, W, factor = loss.descent(self.f), loss.hessian(self.f), self.factor
        attempts = conjugate_gradients(self.phi, factor, W, descent - self.w, -self.w.sum(axis=0))
        for passes, (beta, b, K_beta, residual) in enumerate(islice(attempts, _MOST_PASSES)):
            changes = beta, b, (df := K_beta + b), K_beta
            aim = accuracy**2 * np.vdot(df, W.times(df)) + tol**2 * np.abs(descent).sum()
            if np.vdot(residual, W.times(residual)) <= aim:
                break
            # Once the passes have cost more than twice the pivots would, start again with those.
            if factor.can_grow and passes > 20 + len(factor.F) ** 2 * len(b) / len(df) / 2:
                factor.fill(2 * len(factor.F))
                return self.step(loss, accuracy, tol)
        return changes

    def solution(self, loss: LogLoss) -> tuple[Floats, Floats, None]:
        self.minimise(loss, _TOL)
        errors = self.phi.rounding_error()
        # One far object need not spoil the scores of the others, and its own may be huge.
        shares = errors / (errors.max() or 1.0)
        self.require_precise(np.outer(shares, error_of_sums(errors, self.w)))
        return self.w, self.b, None


def newton(loss: LogLoss, phi: Embedding) -> Newton:
    """A search that starts from the best constant, and takes few explicit features as they are."""
    most = int(min(_MOST_UNKNOWNS, room() ** 0.5) / len(loss.best_constant))
    if isinstance(phi, Features) and phi.vectors.shape[1] <= most:
        return Newton(loss, phi, np.vstack([np.ones(len(phi)), phi.vectors.T]))
    return KernelNewton(loss, phi, most)
