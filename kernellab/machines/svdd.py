"""Support vector data description: the smallest sphere around the data."""

from typing import Any, Self

import numpy as np

from kernellab.arrays import Objects
from kernellab.kernels.inputs import as_collection, count, select
from kernellab.machines.centroids import dots_with_centroid, squared_distances
from kernellab.machines.sphere import SphereMachine
from kernellab.parameters import require_positive
from kernellab.solvers.choice import require_solver, solve
from kernellab.solvers.problem import Dual


class SVDD(SphereMachine):
    """The sparse outlier machine: the smallest sphere that holds all but a share ν of the objects.

    Its centre is c = Σᵢ αᵢ φ(xᵢ), where the α maximise  Σᵢ αᵢ k(xᵢ, xᵢ) − Σᵢⱼ αᵢ αⱼ k(xᵢ, xⱼ)
    over  0 ≤ αᵢ ≤ 1 / νN  with  Σᵢ αᵢ = 1. Objects on the sphere count as inside.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    nu : float
        In (0, 1]. At most this share of the training objects are outliers, and at least this
        share are support vectors.
    solver : {"auto", "smo", "qp"}
        As for `SVC`.
    tol : float
        The stopping tolerance, relative to the spread of the data in feature space.

    Attributes
    ----------
    kernel_ : Kernel
    threshold_ : float
        The radius.
    support_ : array
        The positions of the support vectors in the training data.
    support_vectors_ : collection
        Those objects.
    dual_coef_ : array of shape (1, n_support_vectors)
        Their α.

    Examples
    --------
    >>> import kernellab as kl
    >>> sphere = kl.SVDD(kl.Linear()).fit([[0], [1], [2], [10]])
    >>> sphere.support_, round(sphere.threshold_, 6)
    (array([0, 3]), 5.0)
    >>> sphere.predict([[10], [11]])
    array([ 1, -1])
    """

    def __init__(
        self, kernel: Any = None, nu: float = 0.05, solver: str = "auto", tol: float = 1e-3
    ) -> None:
        self.kernel = kernel
        self.nu = nu
        self.solver = solver
        self.tol = tol

    def fit(self, X: Objects, y: None = None) -> Self:
        """Find the sphere."""
        X = as_collection(X)
        if require_positive("nu", self.nu) > 1:
            raise ValueError(f"nu is a share of the objects, so at most 1, not {self.nu}.")
        require_positive("tol", self.tol)
        require_solver(self.solver, count(X))
        phi = self._embed_training(X)
        diagonal, N = phi.diag(), len(phi)

        # The objects furthest from a rough centroid are likely support vectors: start from them.
        some = slice(None, None, -(-N // 48))
        dots = dots_with_centroid(phi, phi[np.arange(N)[some]])
        rough = squared_distances(diagonal, dots, dots[some].mean())
        unit = max(rough.mean(), 1e-9 * diagonal.max()) or 1.0
        total = max(round(self.nu * N, 9), 1.0)  # below 1, the bound on α makes no difference
        dual = Dual.of_sphere(total, diagonal, np.argsort(-rough), unit)
        beta, gradient, self.n_iter_ = solve(phi, dual, self.solver, self.tol)

        # The gradient is (‖φ(xᵢ) − c‖² − ⟨c, c⟩) · total / 2.
        squared_norm = float(beta @ (dual.targets - gradient)) / total**2
        on_sphere = gradient[beta < 1].max(initial=dual.bias(beta, gradient))
        squared_radius = max(squared_norm + 2 * on_sphere / total, 0.0)

        self.support_ = np.flatnonzero(beta)
        self.support_vectors_ = select(X, self.support_)
        alpha = beta[self.support_] / total
        self.dual_coef_ = alpha[None, :]
        self._keep_sphere(phi[self.support_], alpha, squared_norm, squared_radius)
        return self
