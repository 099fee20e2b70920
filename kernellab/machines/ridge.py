"""Ridge regression in feature space."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from kernellab.arrays import Floats, Numbers, Objects, Targets
from kernellab.engine.embedding import tested_gram
from kernellab.engine.linalg import cholesky_in_place, cholesky_solve
from kernellab.engine.precision import error_of_sums, require_precise_fit
from kernellab.inputs.parameters import NOT_NEGATIVE
from kernellab.inputs.targets import as_targets, as_weights
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.weights import LinearInFeatureSpace
from kernellab.solvers.ridge import RidgePath, needs_eigenvectors, solve_by_passes


@dataclass(eq=False, repr=False)
class KernelRidge(MultiOutputMixin, RegressorMixin, LinearInFeatureSpace):
    """f(z) = Σᵢ βᵢ k(xᵢ, z) + b, minimising Σᵢ (yᵢ − f(xᵢ))² + λ ‖w‖², where λ is `alpha`.

    The intercept b is not penalised, so far from the data f returns to the data's level, not to 0.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    alpha : float or list of floats
        The regularisation parameter λ. Of a list, the one with the least leave-one-out error is
        used, for all the columns of y.

    Attributes
    ----------
    kernel_ : Kernel
    alpha_ : float
    loo_errors_ : array or None
        If `alpha` is a list, the mean squared leave-one-out error of each.
    dual_coef_ : array, shaped like y
        βᵢ = (yᵢ − f(xᵢ)) / λ, times any sample weight.
    intercept_ : float, or an array if y has several columns

    Examples
    --------
    >>> import kernellab as kl
    >>> kl.KernelRidge(kl.Linear(), alpha=2).fit([[-1], [1]], [10, 14]).predict([[0], [3]])
    array([12., 15.])
    """

    kernel: KernelLike = None
    alpha: Numbers = 1.0

    @guarded
    def fit(self, X: Objects, y: Targets, sample_weight: Numbers = None) -> Self:
        """Solve (K + λI) β + b = y with Σᵢ βᵢ = 0. A sample weight of n counts as n copies."""
        X = self._training_objects(X)
        y, weights = as_targets(y, X), as_weights(sample_weight, X)
        used, choosing = np.flatnonzero(weights), np.ndim(self.alpha) > 0
        alphas = [float(NOT_NEGATIVE("alpha", a)) for a in np.ravel(self.alpha).tolist()]
        if choosing and (not alphas or len(used) < 2):
            raise ValueError("Choosing alpha needs a list that is not empty, and over 1 sample.")
        task = Task(y=y[used], weights=weights[used])
        phi = self._embed_training(X, used, task, penalty=min(alphas) / weights.max())
        Y, weights = y[used].reshape(len(used), -1), weights[used]
        Y = Y - (mean := np.average(Y, axis=0, weights=weights))

        self.alpha_, self.loo_errors_, w = alphas[0], None, None
        if choosing or needs_eigenvectors(phi, shift := self.alpha_ / weights):
            path = RidgePath(phi, Y, weights)
            if choosing:
                # Without xᵢ, the error is βᵢ / (A⁻¹)ᵢᵢ, where A = [[K + λI, 1], [1ᵀ, 0]].
                self.loo_errors_ = path.leave_one_out_errors(alphas)
                self.alpha_ = alphas[self.loo_errors_.argmin()]
            beta, b, w = path.solution(self.alpha_)
        else:
            if found := solve_by_passes(phi, shift, Y):  # the same answer, by iteration
                beta, b = found
            else:
                M = tested_gram(phi)
                M.flat[:: len(M) + 1] += shift  # M = K + λI
                # M β = y − b, so β = u − b v, where M u = y and M v = 1. Then Σβ = 0 gives b.
                right = np.column_stack([Y, np.ones(len(Y))])
                solved = cholesky_solve(M, right) if cholesky_in_place(M) else np.nan * right
                u, v = solved[:, :-1], solved[:, -1:]
                b = u.sum(axis=0) / v.sum()
                beta = u - b * v
            error = error_of_sums(phi.rounding_error(), beta)
            require_precise_fit(error, Y.std(axis=0), phi, "A larger alpha helps.")

        # f needs every xᵢ. If w = Σᵢ βᵢ φ(xᵢ) is explicit, one is kept, to check new columns by.
        self._keep(None if w is None else np.arange(1))
        self._keep_sum(beta, w)
        self._beta = self._beta.reshape(-1, *y.shape[1:])
        self._bias = (b + mean).reshape(y.shape[1:])[()]
        self.intercept_ = self._bias - self._points.origin_dots() @ self._beta  # for unshifted φ
        self.dual_coef_ = np.zeros(y.shape)
        self.dual_coef_[used] = beta.reshape(-1, *y.shape[1:])
        return self

    def predict(self, X: Objects) -> Floats:
        """f(z) = Σᵢ βᵢ k(xᵢ, z) + b for each object."""
        phi_z = self._embed(X)
        return phi_z.dot(self._points, self._beta) + self._bias  # k(Z, X) @ β + b
