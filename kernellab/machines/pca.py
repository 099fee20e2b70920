"""Principal components in feature space."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from kernellab.arrays import Floats, Objects
from kernellab.machines.base import KernelMachine
from kernellab.machines.centroids import row_means_of
from kernellab.parameters import require_whole
from kernellab.solvers.spectrum import centred_spectrum, leading_spectrum


class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelMachine):
    """Projects objects on the directions in feature space along which the data varies most.

    With (λ, v) an eigenpair of the centred Gram matrix, the direction is Σᵢ vᵢ φ(xᵢ) / √λ.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    n_components : int, optional
        At most one for each object. By default, all that have any variance.

    Attributes
    ----------
    kernel_ : Kernel
    eigenvalues_ : array
        Largest first. As in scikit-learn, each is N times the variance along its component.
    eigenvectors_ : array of shape (N, n_components)
        Unit vectors, each with its largest entry positive.
    explained_variance_ratio_ : array
        Each component's share of the variance in feature space.

    Examples
    --------
    >>> import kernellab as kl
    >>> pca = kl.KernelPCA(kl.Linear()).fit([[0, 0], [3, 4], [9, 12]])
    >>> pca.transform([[0, 0], [3, 4], [9, 12]]).round(2)
    array([[-6.67],
           [-1.67],
           [ 8.33]])
    """

    def __init__(self, kernel: Any = None, n_components: int | None = None) -> None:
        self.kernel = kernel
        self.n_components = n_components

    def fit(self, X: Objects, y: None = None) -> Self:
        """Find the components."""
        if self.n_components is not None:
            require_whole("n_components", self.n_components)
        self._require_room_for_gram(X)
        phi = self._embed_training(X)
        N = len(phi)
        K = self._valid_gram(phi)
        row_means, trace = row_means_of(K), K.trace()

        values, vectors = self._spectrum(K)
        sizes = np.abs(vectors)
        leading = (sizes >= (1 - 1e-7) * sizes.max(axis=0)).argmax(axis=0)
        self.eigenvalues_ = values
        self.eigenvectors_ = vectors * np.sign(vectors[leading, np.arange(len(values))])
        self.explained_variance_ratio_ = values / (
            trace - N * row_means.mean() if values.any() else 1
        )

        directions = self.eigenvectors_ / np.sqrt(np.where(values > 0, values, np.inf))
        # Weights that sum to zero need no centring of the kernel values of new objects.
        self._directions = directions - directions.mean(axis=0)
        self._centroid = row_means @ self._directions
        self._n_features_out = len(values)
        self._keep(phi)
        return self

    def _spectrum(self, K: Floats) -> tuple[Floats, Floats]:
        N = len(K)
        if self.n_components is not None and 20 * self.n_components < N:
            found = leading_spectrum(K, int(self.n_components))
            if found:
                return found
        values, vectors = centred_spectrum(K)
        kept = np.count_nonzero(values) if self.n_components is None else int(self.n_components)
        if kept >= N:  # the constant vector, along which centred data cannot vary
            return np.append(values, 0.0), np.column_stack([vectors, np.full(N, N**-0.5)])
        return values[:kept].copy(), vectors[:, :kept].copy()

    def transform(self, X: Objects) -> Floats:
        """The coordinates of each object along the components, measured from the centroid."""
        return self._embed(X).dot(self._points, self._directions) - self._centroid

    def fit_transform(self, X: Objects, y: None = None) -> Floats:
        """Find the components, and return the training objects' coordinates √λ v."""
        self.fit(X)
        return self.eigenvectors_ * np.sqrt(self.eigenvalues_)
