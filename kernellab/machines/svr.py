"""Support vector regression."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from kernellab.arrays import EPSILON, Floats, Numbers, Objects, Targets
from kernellab.inputs.parameters import NOT_NEGATIVE, POSITIVE, SHARE
from kernellab.inputs.targets import as_weights, one_target
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.weights import LinearInFeatureSpace
from kernellab.solvers.dual.problem import Dual
from kernellab.solvers.dual.smo import EXACT_TOL, EXACT_UP_TO
from kernellab.solvers.dual.solve import require_solver, solve


@dataclass(eq=False, repr=False)
class SVR(RegressorMixin, LinearInFeatureSpace):
    """f(z) = Σᵢ βᵢ k(xᵢ, z) + b, minimising ``C Σᵢ max(0, |yᵢ − f(xᵢ)| − ε) + ½ ‖w‖²``.

    The β maximise ``Σᵢ yᵢβᵢ − ε Σᵢ |βᵢ| − ½ βᵀKβ`` over  −C ≤ βᵢ ≤ C  with  Σᵢ βᵢ = 0.
    An object inside the tube ``|y − f(x)| < ε`` has β = 0. None has more than C, however far out.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    C : float, optional
        The regularisation parameter: the weight of the loss, in the units of y. By default, the
        standard deviation of y, to which outliers add little.
    epsilon : float, optional
        The half-width ε of the tube, in the units of y. By default, a tenth of that deviation.
    solver : {"auto", "smo", "qp"}
        As for `SVC`. "qp" holds a matrix with two rows for each object.
    tol : float
        The largest violation of the KKT conditions that is accepted, as a share of the spread of
        y. Where the tube is narrow beside that spread, up to a hundred times less is accepted.

    Attributes
    ----------
    kernel_ : Kernel
    C_, epsilon_ : float
    support_ : array
        The positions of the support vectors in the training data.
    support_vectors_ : collection
        Those objects.
    n_support_ : array of shape (1,)
        Their number.
    dual_coef_ : array of shape (1, n_support_vectors)
        Their β.
    intercept_ : array of shape (1,)
        b.
    n_iter_ : int
        The solver's steps.

    Examples
    --------
    >>> import kernellab as kl
    >>> line = kl.SVR(kl.Linear(), C=10, epsilon=1).fit([[0], [2], [4]], [100, 104, 108])
    >>> line.support_, line.coef_, line.intercept_
    (array([0, 2]), array([[1.5]]), array([101.]))
    """

    kernel: KernelLike = None
    C: float | None = None
    epsilon: float | None = None
    solver: str = "auto"
    tol: float = 1e-3

    @guarded
    def fit(self, X: Objects, y: Targets, sample_weight: Numbers = None) -> Self:
        """Solve the dual. An object's weight multiplies its C, so a weight of w is w copies."""
        X = self._training_objects(X)
        y, weights = one_target(y, X), as_weights(sample_weight, X)
        used = np.flatnonzero(weights)
        level, spread, deviation = _level_and_spreads(y[used], weights[used])
        self.C_ = deviation if self.C is None else POSITIVE("C", self.C)
        epsilon = 0.1 * deviation if self.epsilon is None else self.epsilon
        self.epsilon_, tol = NOT_NEGATIVE("epsilon", epsilon), SHARE("tol", self.tol)
        require_solver(self.solver, 2 * len(used))
        phi = self._embed_training(X, used, Task(y=y[used], weights=weights[used]))
        y, C, unit = y[used] - level, self.C_ * weights[used], max(spread, epsilon) or 1.0

        # |βᵢ| has a corner, so βᵢ is split into αᵢ in [0, C], for the top of the tube, and −αᵢ* in
        # [−C, 0], for the bottom: maximise  Σᵢ (yᵢ − ε) αᵢ − Σᵢ (yᵢ + ε) αᵢ* − ½ βᵀKβ,  Σᵢ βᵢ = 0.
        dual = Dual(
            Q=phi[np.arange(len(phi)).repeat(2)],
            p=np.add.outer(y, [-epsilon, epsilon]).ravel(),
            lower=np.outer(C, [0, -1]).ravel(),
            upper=np.outer(C, [1, 0]).ravel(),
            total=0,
            unit=unit,
        )
        # A narrow tube needs a finer tolerance, and the exact optimum of few objects is cheap.
        tol *= min(max(10 * epsilon / unit, 0.01), 1.0)
        tol = min(tol, EXACT_TOL) if len(y) <= EXACT_UP_TO else tol
        parts, gradient, self.n_iter_ = solve(dual, self.solver, tol)
        beta = parts[::2] + parts[1::2]

        support = np.flatnonzero(beta)
        kept = support if len(support) else np.arange(1)  # a flat f still checks its input
        self._beta, self._bias = beta[kept], level + dual.bias(parts, gradient)
        self.support_, self.n_support_ = used[support], np.array([len(support)])
        self.support_vectors_ = self._keep(kept)[: len(support)]
        self.dual_coef_ = beta[None, support]
        self.intercept_ = np.array([self._bias - self._points.origin_dots() @ self._beta])
        return self

    def predict(self, X: Objects) -> Floats:
        """f(z) = Σᵢ βᵢ k(xᵢ, z) + b for each object."""
        phi_z = self._embed(X)
        return phi_z.dot(self._points, self._beta) + self._bias

    def _summed(self, features: Any) -> Floats:
        return super()._summed(features)[None]


def _level_and_spreads(y: Floats, weights: Floats) -> tuple[float, float, float]:
    """The median of y; the median distance of other values from it; and a standard deviation."""
    median = partial(np.quantile, q=0.5, method="inverted_cdf")
    level = float(median(y, weights=weights))
    if not (differ := np.abs(y - level) > 4 * EPSILON * abs(level)).any():
        return level, 0.0, abs(level) or 1.0
    spread = float(median(np.abs(y - level)[differ], weights=weights[differ]))
    drawn_in = np.clip((y - level) / spread, -20, 20)  # so that outliers add little
    return level, spread, spread * float(np.cov(drawn_in, aweights=weights, bias=True)) ** 0.5
