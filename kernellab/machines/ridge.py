"""Ridge regression in feature space."""

from typing import Any, Self

import numpy as np
from scipy.linalg import svdvals
from sklearn.base import MultiOutputMixin, RegressorMixin

from kernellab.arrays import Floats, Objects
from kernellab.errors import SolverError
from kernellab.kernels.inputs import as_collection
from kernellab.machines.base import KernelMachine
from kernellab.machines.centroids import row_means_of
from kernellab.machines.targets import as_targets
from kernellab.parameters import require_non_negative
from kernellab.solvers.linear import solve_shifted
from kernellab.solvers.spectrum import centred_spectrum, rounding_level

# With an alpha below this share of K's trace, rounding in K would show in a direct solution.
_SMALL_ALPHA = 1e-9
_MOST_FEATURES = 2000


class KernelRidge(MultiOutputMixin, RegressorMixin, KernelMachine):
    """f(z) = Σᵢ βᵢ k(xᵢ, z) + b, minimising Σᵢ (yᵢ − f(xᵢ))² + alpha · ‖w‖².

    The intercept b is not penalised, so far from the data f returns to the data's level, not to 0.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    alpha : float or list of floats
        The penalty. Of a list, the one with the least leave-one-out error is used.

    Attributes
    ----------
    kernel_ : Kernel
    alpha_ : float
    loo_errors_ : array or None
        If `alpha` is a list, the mean squared leave-one-out error of each.
    dual_coef_ : array, shaped like y
        β.
    intercept_ : float, or an array if y has several columns

    Examples
    --------
    >>> import kernellab as kl
    >>> kl.KernelRidge(kl.Linear(), alpha=2).fit([[-1], [1]], [10, 14]).predict([[0], [3]])
    array([12., 15.])
    """

    def __init__(self, kernel: Any = None, alpha: Any = 1.0) -> None:
        self.kernel = kernel
        self.alpha = alpha

    def fit(self, X: Objects, y: Any) -> Self:
        """Solve (K + alpha I) β + b = y with Σᵢ βᵢ = 0."""
        y = as_targets(y, X)
        choosing = np.ndim(self.alpha) > 0
        alphas = [require_non_negative("alpha", a) for a in np.ravel(self.alpha).tolist()]
        if choosing and (not alphas or len(y) < 2):
            raise ValueError("Choosing alpha needs a list that is not empty, and over 1 sample.")
        self._require_room_for_gram(X)
        phi = self._embed_training(X)
        K = self._valid_gram(phi)
        row_means, level = row_means_of(K), y.mean(axis=0)
        targets = (y - level).reshape(len(y), -1)

        beta, self.alpha_, self.loo_errors_ = None, alphas[0], None
        if not choosing and self.alpha_ > _SMALL_ALPHA * K.trace():
            beta = self._solve_directly(K, targets)
        if beta is None:
            beta = self._solve_by_spectrum(X, K, targets, alphas)

        self.dual_coef_ = (beta - beta.mean(axis=0)).reshape(y.shape)
        self._bias = level - row_means @ self.dual_coef_
        self.intercept_ = self._bias - phi.origin_dots() @ self.dual_coef_
        self._keep(phi)
        return self

    def _solve_directly(self, K: Floats, targets: Floats) -> Floats | None:
        solved = solve_shifted(K, self.alpha_, np.column_stack([targets, np.ones(len(K))]))
        if solved is None:
            return None
        for_targets, for_ones = solved[:, :-1], solved[:, -1:]
        return for_targets - for_ones * for_targets.sum(axis=0) / for_ones.sum()

    def _solve_by_spectrum(
        self, X: Objects, K: Floats, targets: Floats, alphas: list[float]
    ) -> Floats:
        rounding = rounding_level(K.trace(), len(K))
        values, V = centred_spectrum(K)
        if np.any(values + min(alphas) < 100 * rounding):
            self._require_nothing_lost(X, min(alphas), rounding)
        V = np.ascontiguousarray(V)
        projected = V.T @ targets
        if np.ndim(self.alpha) > 0:
            # Leaving xᵢ out gives the residual βᵢ / Gᵢᵢ, where G = V diag(1 / (λ + alpha)) Vᵀ.
            floor = rounding_level(values[0] or 1.0, len(K))
            inverses = 1 / np.maximum(values[:, None] + alphas, floor)
            G_diagonals = (V * V) @ inverses
            squares = sum((V @ (inverses * p[:, None]) / G_diagonals) ** 2 for p in projected.T)
            self.loo_errors_ = np.mean(squares, axis=0) / targets.shape[1]
            self.alpha_ = alphas[self.loo_errors_.argmin()]
        # Directions with λ = 0 add nothing to any prediction but rounding error.
        return V @ (projected / np.where(values > 0, values + self.alpha_, np.inf)[:, None])

    def _require_nothing_lost(self, X: Objects, alpha: float, rounding: float) -> None:
        """Eigenvalues and alpha are down at K's rounding: refuse, unless it is harmless."""
        lost = rounding > 0.01  # an ordinary alpha is drowned too, so the values are just too large
        if self.kernel_.has_coordinates:
            features = self.kernel_.named_features(as_collection(X))[0]
            if features.shape[1] <= _MOST_FEATURES:  # they show which eigenvalues are truly zero
                dense = features.toarray()
                true = svdvals(dense - dense.mean(axis=0)) ** 2
                matters = true > max(1e-3 * alpha, 1e-26 * true.max(initial=0.0))
                lost = bool(np.any(matters & (true + alpha < 100 * rounding)))
        if lost:
            raise SolverError(
                "Some directions in feature space are so much larger than others that the smaller "
                "are lost in the rounding of the Gram matrix. Standardise the columns, and replace "
                "nearly equal ones by their difference."
            )

    def predict(self, X: Objects) -> Floats:
        """f(z) for each object."""
        return self._embed(X).dot(self._points, self.dual_coef_) + self._bias
