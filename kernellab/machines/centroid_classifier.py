"""The centroid classifier: each object joins the class whose centroid is nearest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Labels, Objects, Targets
from kernellab.engine.embedding import Embedding
from kernellab.inputs.targets import encode_labels
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.centroids import NearestCentroidMachine, dots_with_centroid


@dataclass(eq=False, repr=False)
class CentroidClassifier(ClassifierMixin, NearestCentroidMachine):
    """Assigns each object to the class whose centroid in feature space is nearest.

    ‖φ(z) − c‖² = k(z, z) − (2/N) Σᵢ k(z, xᵢ) + (1/N²) Σᵢⱼ k(xᵢ, xⱼ), over the N objects of a class.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.

    Attributes
    ----------
    kernel_ : Kernel
    classes_ : array

    Examples
    --------
    >>> import kernellab as kl
    >>> machine = kl.CentroidClassifier(kl.Linear()).fit([[0], [2], [9]], ["low", "low", "high"])
    >>> machine.predict([[4], [6]]).tolist()
    ['low', 'high']
    >>> machine.distance([[4]])
    array([[5., 3.]])
    """

    kernel: KernelLike = None

    @guarded
    def fit(self, X: Objects, y: Targets) -> Self:
        """Remember the objects of each class, whose centroid is c = (1/N) Σᵢ φ(xᵢ)."""
        X = self._training_objects(X)
        self.classes_, codes = encode_labels(y, X)
        phi = self._embed_training(X, None, Task.classify(codes), few_features=True)
        classes = self._keep_groups(phi, codes, np.ones(len(phi)))

        # ⟨c, c⟩ = (1/N²) Σᵢⱼ k(xᵢ, xⱼ), the mean of the class's Gram matrix
        self._squared_norms = np.array([dots_with_centroid(x, x).mean() for x, _ in classes])
        mean_diagonals = np.array([x.diag().mean() for x, _ in classes])
        self._require_apart(classes, spreads=mean_diagonals - self._squared_norms)
        return self

    def _scores(self, phi_z: Embedding) -> Floats:
        """2⟨φ(z), c⟩ − ⟨c, c⟩ for each class, with ⟨φ(z), c⟩ = (1/N) Σᵢ k(z, xᵢ)."""
        dots = np.column_stack([dots_with_centroid(phi_z, x) for x, _ in self._groups()])
        return 2 * dots - self._squared_norms

    def distance(self, Z: Objects) -> Floats:
        """d = ‖φ(z) − c‖, from each object (rows) to each centroid (columns)."""
        return np.sqrt(self._squared_distances(self._embed(Z)))

    def decision_function(self, X: Objects) -> Floats:
        """For two classes f(z) = d₀² − d₁², positive for ``classes_[1]``; for more, each −d²."""
        phi_z = self._embed(X)
        if len(self.classes_) > 2:
            return -self._squared_distances(phi_z)
        # d² = k(z, z) − score, so f(z) = ⟨w, φ(z)⟩ + b with w = 2 (c₁ − c₀) = Σᵢ βᵢ φ(xᵢ), where
        # βᵢ = 2/N₁ or −2/N₀ by class, and b = ⟨c₀, c₀⟩ − ⟨c₁, c₁⟩.
        score_0, score_1 = self._refined(phi_z)[1].T  # `_scores`, with less rounding
        return score_1 - score_0

    def predict(self, X: Objects) -> Labels:
        """The class of the nearest centroid, which has the highest of the `_scores`."""
        nearest = self._nearest(self._embed(X))
        return self.classes_[nearest]
