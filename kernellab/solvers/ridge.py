"""Ridge regression by passes over K, or in K's eigenvectors, where any alpha is cheap."""

from itertools import islice

import numpy as np

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.embedding import Embedding, tested_gram
from kernellab.engine.features import Features
from kernellab.engine.limits import has_room, require_room
from kernellab.engine.precision import (
    TOLERANCE,
    copies,
    has_few_features,
    require_precise,
    require_precise_fit,
)
from kernellab.engine.threads import limited_blas
from kernellab.errors import SolverError
from kernellab.solvers.eigen import all_eigenpairs, centre, eigenvalue_error, feature_eigenpairs
from kernellab.solvers.low_rank import PivotedCholesky, for_many_passes
from kernellab.solvers.systems import Weights, conjugate_gradients

# A penalty this many times the rounding in the eigenvalues leaves no trace of it in the fit.
_CLEARLY_ABOVE = 1e4
# The largest residual that conjugate gradients leave, as a share of the spread of y.
_RESIDUAL = 2e-7
# Up to this many objects a factorisation is over sooner than a preconditioner is found.
_ALWAYS_FACTORISE = 2500


def rounding_rivals(penalty: float, errors: Floats) -> bool:
    """Whether a penalty is so small that these rounding errors in K could show in the fit."""
    return not penalty > _CLEARLY_ABOVE * eigenvalue_error(errors)


def needs_eigenvectors(phi: Embedding, shift: Floats) -> bool:
    """Whether a linear solve is the slower way, or the less exact one."""
    if isinstance(phi, Features):
        return has_few_features(phi) or rounding_rivals(shift.min(), phi.rounding_error())
    # A factorisation is not disturbed by one huge object, so the typical error counts. Even exact
    # values are rounded as they are factorised.
    typical = max(np.median(phi.rounding_error()), np.sqrt(EPSILON * np.median(phi.diag())))
    ill_conditioned = rounding_rivals(shift.min(), np.full(len(phi), typical))
    return ill_conditioned and (has_room(len(phi), len(phi)) or not shift.any())


def solve_by_passes(phi: Embedding, shift: Floats, y: Floats) -> tuple[Floats, Floats] | None:
    """β and b with (K + diag(shift)) β + b = y, for a centred y; None if factorising is quicker."""
    n, alpha = len(phi), np.median(shift)
    if (fits := has_room(n, n)) and n <= _ALWAYS_FACTORISE:
        return None
    # The passes that take as long as a factorisation, or as long as anyone would wait.
    most = 4000 if phi.is_linear else 40 if fits else 800
    factor = PivotedCholesky(phi, 8 if phi.is_linear else n // 8, np.random.default_rng(0))
    passes = np.inf
    while factor.can_grow and passes > 7:
        # The eigenvalues that the pivots leave are about as large as what each new one explains.
        explained = np.vdot(new := factor.grow(), new) / max(len(new), 1)
        passes = 10 * np.sqrt(min(explained, factor.residual.sum()) / alpha)
    if passes <= most or not len(factor.F):
        W, spreads = Weights(1 / shift[:, None]), np.sqrt(np.mean(y**2, axis=0)) + 1e-300
        # An object whose own rounding rivals alpha cannot have so many digits.
        aims = np.clip(phi.rounding_error() ** 2 / shift, _RESIDUAL, TOLERANCE / 10)
        attempts = conjugate_gradients(for_many_passes(phi), factor, W, W.times(y / spreads))
        with limited_blas():
            for beta, b, _, residual in islice(attempts, 2 * most):
                if np.all(np.abs(residual) < aims[:, None]):
                    return beta * spreads, b * spreads
    if fits:
        return None
    raise SolverError(
        f"With alpha = {alpha:g}, conjugate gradients would need over {most} passes, and the Gram "
        f"matrix of {n:,} objects is past kernellab.matrix_limit. Raise alpha or the limit, or use "
        "Nystroem's features with KernelRidge(Linear())."
    )


class RidgePath:
    """Along the eigenvector of each eigenvalue λ, ridge keeps the share λ / (λ + alpha) of y.

    y has a column for each target, whose mean is zero.
    """

    def __init__(self, phi: Embedding, y: Floats, weights: Floats) -> None:
        if isinstance(phi, Features):
            self.pairs = feature_eigenpairs(phi, weights)
        else:
            K = tested_gram(phi)
            self.pairs = all_eigenpairs(K, centre(K, weights), phi, weights)
        self.phi, self.weights, self.y = phi, weights, np.sqrt(weights)[:, None] * y
        self.V = np.ascontiguousarray(self.pairs.vectors)
        self.projected = self.V.T @ self.y
        #: The part of y along the eigenvalues that are zero and not listed.
        self.rest = self.y - self.V @ self.projected
        if self.pairs.axes is None or np.count_nonzero(self.pairs.values) == len(y) - 1:
            self.rest[:] = 0.0

    def solution(self, alpha: float) -> tuple[Floats, Floats, Floats | None]:
        """β and b. From explicit features, also the w of f = ⟨w, φ⟩ + b."""
        self.require_precise(alpha)
        values, _, _, centroid, axes = self.pairs
        # Where λ = 0, β changes no prediction. If it is huge there, it would only add rounding.
        at_zero = alpha if alpha > 1e6 * EPSILON * values.max(initial=0.0) else np.inf
        shrunk = self.projected / np.where(values > 0, values + alpha, at_zero)[:, None]
        beta = np.sqrt(self.weights)[:, None] * (self.V @ shrunk + self.rest / at_zero)
        beta -= np.outer(self.weights, beta.sum(axis=0) / self.weights.sum())
        w = None if axes is None else axes @ (np.sqrt(values)[:, None] * shrunk)
        return beta, -centroid @ (beta if w is None else w), w

    def leave_one_out_errors(self, alphas: list[float]) -> Floats:
        """Leaving xᵢ out gives the residual βᵢ / Gᵢᵢ, where G = V diag(1 / (λ + alpha)) Vᵀ."""
        self.require_precise(min(alphas))
        values, V, weights = self.pairs.values, self.V, self.weights
        require_room(len(V), len(alphas), "Choosing among these alphas", "Try fewer.")
        tried = np.maximum(alphas, 1e-12 * values[values > 0].min(initial=1.0))
        inverses, squares = 1 / (values[:, None] + tried), V * V
        G = squares @ inverses
        if V.any(axis=0).sum() < len(V) - 1:  # the other eigenvalues are zero
            left = np.maximum(1 - weights / weights.sum() - squares.sum(axis=1), 0.0)
            G += np.outer(left, 1 / tried)
            require_precise(8 * EPSILON / tried, G, "A far object's leave-one-out error")
        # Of an object of weight w > 1, one copy is left out.
        share = 1 / np.maximum(weights, 1.0)[:, None]
        G = G * share + (1 - share) / tried
        pairs = zip(self.projected.T, self.rest.T, strict=True)
        residuals = ((V @ (inverses * p[:, None]) + np.outer(r, 1 / tried)) / G for p, r in pairs)
        return sum((each**2).sum(axis=0) for each in residuals) / weights.sum() / self.y.shape[1]

    def require_precise(self, alpha: float) -> None:
        """Refuse if moving each eigenvalue by its error would visibly change the share kept."""
        values, errors, scale = self.pairs.values, self.pairs.errors, np.linalg.norm(self.y, axis=0)
        high, low = values + errors, np.maximum(values - errors, 0.0)
        doubt = high / (high + alpha + 1e-300) - low / (low + alpha + 1e-300)
        # A direction that is lost in rounding could have explained all the rest of y.
        is_known, rest = np.any(self.V, axis=0, keepdims=True).T, np.linalg.norm(self.rest, axis=0)
        moves = doubt[:, None] * np.where(is_known, self.projected, rest)
        if np.any(np.linalg.norm(moves, axis=0) > TOLERANCE * scale) and self._zeros_are_true():
            moves = moves[values > 0]
        hint = f"Use no alpha below {2 * errors.max(initial=0.0) / TOLERANCE:.1g}."
        require_precise_fit(np.linalg.norm(moves, axis=0), scale, self.phi, hint)

    def _zeros_are_true(self) -> bool:
        """Whether collinear features, exact values or copies explain the zero eigenvalues."""
        phi, positive = self.phi, self.pairs.values > 0
        if isinstance(phi, Features):
            # A zero eigenvalue is real only if the smallest positive one is far above rounding
            # error. Otherwise a large offset may have wiped it out.
            clear = np.all(self.pairs.errors[positive] < 1e-10 * self.pairs.values[positive])
            return not phi.are_computed or bool(positive.any() and clear)
        repeats = len(phi) - len(copies(phi)[0])
        return bool(np.sum(~positive) <= repeats) or not phi.rounding_error().any()
