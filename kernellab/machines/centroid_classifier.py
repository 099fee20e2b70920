"""The centroid classifier: each object joins the class whose centroid is nearest."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Objects
from kernellab.kernels.embedding import Embedding
from kernellab.machines.centroids import dots_with_centroid
from kernellab.machines.nearest_centroid import NearestCentroidMachine
from kernellab.machines.targets import encode_labels


class CentroidClassifier(ClassifierMixin, NearestCentroidMachine):
    """Assigns each object to the class whose centroid in feature space is nearest.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.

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

    def __init__(self, kernel: Any = None) -> None:
        self.kernel = kernel

    def fit(self, X: Objects, y: Any) -> Self:
        """Remember each class, and ⟨c, c⟩ for its centroid c."""
        classes, codes = encode_labels(y, X)
        phi = self._embed_training(X)[np.argsort(codes, kind="stable")]
        self.classes_, self._ends = classes, np.cumsum(np.bincount(codes))
        self._squared_norms = np.array(
            [dots_with_centroid(members, members).mean() for members in self._by_class(phi)]
        )
        self._keep(phi)
        return self

    def _by_class(self, phi: Embedding) -> list[Embedding]:
        return [phi[start:end] for start, end in zip([0, *self._ends], self._ends, strict=False)]

    def _dots(self, psi: Embedding) -> Floats:
        """⟨φ(z), c⟩, with a row for each object and a column for each class."""
        return np.column_stack([dots_with_centroid(psi, c) for c in self._by_class(self._points)])

    def decision_function(self, X: Objects) -> Floats:
        """For two classes d₀² − d₁², positive for ``classes_[1]``; for more, −d² for each."""
        self._require_fitted()
        if len(self.classes_) > 2:
            return -(self.distance(X) ** 2)
        return self._scores(X) @ np.array([-1.0, 1.0])

    def predict(self, X: Objects) -> NDArray[Any]:
        """The class of the nearest centroid."""
        nearest = self._scores(X).argmax(axis=1)
        return self.classes_[nearest]
