"""The outlier machine: the distance to a centroid that is never computed."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from kernellab.arrays import Labels, Objects
from kernellab.inputs.parameters import POSITIVE, Interval
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.centroids import dots_with_centroid, squared_distances
from kernellab.machines.sphere import SphereMachine


@dataclass(eq=False, repr=False)
class OutlierMachine(SphereMachine):
    """Flags objects that lie far from the training objects' centroid in feature space.

    ‖φ(z) − c‖² = k(z, z) − (2/N) Σᵢ k(z, xᵢ) + (1/N²) Σᵢⱼ k(xᵢ, xⱼ)

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    contamination : float
        The share of normal objects that may be flagged, from 0 to 0.5. The threshold is that
        quantile of the training objects' distances, each to the centroid of the others.
    n_sigmas : float, optional
        Use the threshold ``n_sigmas * sigma_`` instead.

    Warns
    -----
    UserWarning
        If the threshold is further than any object can be.

    Attributes
    ----------
    kernel_ : Kernel
    sigma_ : float
        σ_H, the root mean square distance of the training objects from their centroid.
    threshold_ : float
        The distance beyond which an object is an outlier.

    Examples
    --------
    >>> import kernellab as kl
    >>> machine = kl.OutlierMachine(kl.Linear(), n_sigmas=3).fit([[-1], [1]])
    >>> machine.distance([[2], [4]])
    array([2., 4.])
    >>> machine.predict([[2], [4]])
    array([ 1, -1])
    """

    kernel: KernelLike = None
    contamination: float = 0.01
    n_sigmas: float | None = None

    @guarded
    def fit(self, X: Objects, y: None = None) -> Self:
        """Learn the centroid and the threshold from normal objects."""
        Interval(0, 0.5)("contamination", self.contamination)
        phi = self._embed_training(self._training_objects(X))
        N = len(phi)
        if N < 2:
            raise ValueError("OutlierMachine needs two or more objects, but got 1 sample.")

        row_means = dots_with_centroid(phi, phi)
        mean_of_K = row_means.mean()
        squared = squared_distances(phi, row_means, mean_of_K)
        self.sigma_ = float(np.sqrt(squared.mean()))

        if self.n_sigmas is None:
            # Leaving an object out moves the centroid straight away from it.
            leave_one_out = np.sqrt(squared) * N / (N - 1)
            threshold = np.quantile(leave_one_out, 1 - self.contamination)
        else:
            threshold = POSITIVE("n_sigmas", self.n_sigmas) * self.sigma_
        self._warn_if_out_of_reach(threshold)
        self._keep_sphere(phi.rounding_error(), np.full(N, 1 / N), mean_of_K, threshold**2)
        self._keep()
        return self

    def fit_predict(self, X: Objects, y: None = None) -> Labels:
        """−1 for each object that is an outlier among the others, and +1 for the rest."""
        distances = self.fit(X).distance(X)
        if self.n_sigmas is not None:
            return np.where(distances > self.threshold_, -1, 1)
        leave_one_out = distances * len(distances) / (len(distances) - 1)
        return np.where(leave_one_out > min(self.threshold_, self._farthest() or np.inf), -1, 1)

    def _farthest(self) -> float:
        """No new object is further: k(z, z) ≤ high, ⟨φ(z), c⟩ ≥ low and ⟨c, c⟩ ≤ high − σ²."""
        low, high = self.kernel_.known("value_range")
        return float(np.sqrt(max(2 * (high - low) - self.sigma_**2, 0.0)))

    def _warn_if_out_of_reach(self, threshold: float) -> None:
        if threshold >= (farthest := self._farthest()):
            hint = "Leave n_sigmas unset to calibrate the threshold on the data."
            if self.n_sigmas is None:
                hint = "Training objects are that far: widen the kernel, or raise contamination."
            warnings.warn(
                f"This rule can never fire: its threshold is {threshold:.3f}, and with this kernel "
                f"no object lies further than {farthest:.3f} from the centroid. {hint}",
                stacklevel=4,
            )
