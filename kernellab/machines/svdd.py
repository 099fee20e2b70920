"""Support vector data description: the smallest sphere around the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernellab.arrays import EPSILON, Labels, Numbers, Objects
from kernellab.engine.precision import copies, evenly
from kernellab.inputs.parameters import POSITIVE, SHARE
from kernellab.inputs.targets import as_weights
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.centroids import dots_with_centroid, squared_distances
from kernellab.machines.sphere import SphereMachine
from kernellab.solvers.dual.problem import Dual
from kernellab.solvers.dual.solve import require_solver, solve


@dataclass(eq=False, repr=False)
class SVDD(SphereMachine):
    """The sparse outlier machine: the smallest sphere that holds all but a share ν of the objects.

    Its centre is c = Σᵢ αᵢ φ(xᵢ), where the α maximise  Σᵢ αᵢ k(xᵢ, xᵢ) − Σᵢⱼ αᵢ αⱼ k(xᵢ, xⱼ)
    over  0 ≤ αᵢ ≤ 1 / νN  with  Σᵢ αᵢ = 1. Objects on the sphere count as inside.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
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

    kernel: KernelLike = None
    nu: float = 0.05
    solver: str = "auto"
    tol: float = 1e-3

    @guarded
    def fit(self, X: Objects, y: None = None, sample_weight: Numbers = None) -> Self:
        """Find the sphere. An object of weight w counts as w copies."""
        X = self._training_objects(X)
        weights = as_weights(sample_weight, X)
        used = np.flatnonzero(weights)
        weights = weights[used]
        # Below the least weight, the bounds on α make no difference.
        total = max(float(f"{SHARE('nu', self.nu) * weights.sum():.12g}"), weights.min())
        require_solver(self.solver, len(used))
        phi = self._embed_training(X, used)
        diagonal, errors = phi.diag(), phi.rounding_error()
        some = evenly(len(phi), 48)
        dots = dots_with_centroid(phi, phi[some])
        from_mean = squared_distances(phi, dots, dots[some].mean())  # to estimate the radius

        # With β = νN α: maximise  (νN / 2) Σᵢ βᵢ k(xᵢ, xᵢ) − ½ βᵀKβ  over  0 ≤ β ≤ 1,  Σβ = νN.
        dual = Dual(
            Q=phi,
            p=total * diagonal / 2,
            lower=np.zeros(len(phi)),
            upper=weights,
            total=total,
            likely=np.argsort(-from_mean),  # the furthest objects are likely support vectors
            unit=max(from_mean.mean(), 1e-9 * diagonal.max()) * min(total, 1.0) or 1.0,
        )
        beta, gradient, self.n_iter_ = solve(dual, self.solver, POSITIVE("tol", self.tol))

        # The gradient is (‖φ(xᵢ) − c‖² − ⟨c, c⟩) · νN / 2.
        squared_norm = float(beta @ (dual.p - gradient)) / total**2
        on_sphere = gradient[beta < weights].max(initial=dual.bias(beta, gradient))
        squared_radius = max(squared_norm + 2 * on_sphere / total, 0.0)

        support = np.flatnonzero(beta)
        self.support_, self.support_vectors_ = used[support], self._keep(support)
        self.dual_coef_ = beta[None, support] / total
        self._keep_sphere(errors[support], self.dual_coef_[0], squared_norm, squared_radius)
        return self

    def fit_predict(self, X: Objects, y: None = None, sample_weight: Numbers = None) -> Labels:
        """−1 for the share ν of the objects that lie furthest out when each is judged as new.

        `predict` would miss a far training object, which pulls the sphere out to itself. Without
        its term the centre is (c − αφ(x)) / (1 − α), at the distance ‖φ(x) − c‖ / (1 − α).
        """
        distances, weights = self.fit(X, y, sample_weight).distance(X), as_weights(sample_weight, X)
        # Copies share their α equally, and one of them is left out.
        groups = copies(self._embed(X))[1]
        shared = np.bincount(groups[self.support_], self.dual_coef_[0], groups.max() + 1)
        alpha = (shared / np.maximum(np.bincount(groups, weights), 1.0))[groups]
        as_new = distances / np.maximum(1 - alpha * (weights > 0), EPSILON)
        inside = max(1 - self.nu - 0.5001 / max(weights.sum(), len(weights)), 0.0)  # rounded
        limit = np.quantile(as_new, inside, method="inverted_cdf", weights=weights)
        return np.where(as_new > max(limit, self.threshold_), -1, 1)
