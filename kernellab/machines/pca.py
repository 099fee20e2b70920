"""Principal components in feature space."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array

from kernellab.arrays import Floats, Objects
from kernellab.engine.embedding import Embedding, tested_gram
from kernellab.engine.features import Features
from kernellab.engine.limits import require_room, require_room_for_result
from kernellab.engine.precision import has_few_features, require_precise, typical_squared_distance
from kernellab.engine.tiles import cuts
from kernellab.inputs.collections import count, is_table
from kernellab.inputs.parameters import WHOLE
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import KernelMachine, guarded
from kernellab.machines.preimages import PreImages
from kernellab.solvers import eigen


@dataclass(eq=False, repr=False)
class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelMachine):
    """Projects objects on the directions in feature space along which the data varies most.

    With (λ, v) an eigenpair of the centred Gram matrix K̃, the component is w = Σᵢ βᵢ φ̃(xᵢ),
    where β = v / √λ and φ̃ is φ less its centroid.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    n_components : int, optional
        At most one for each object. By default, all that have any variance.

    Attributes
    ----------
    kernel_ : Kernel
    eigenvalues_ : array
        Largest first. As in scikit-learn, each is N times the variance along its component.
    eigenvectors_ : array of shape (N, n_components)
        Unit vectors, each with its largest entry positive. One without variance may be zero.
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

    kernel: KernelLike = None
    n_components: int | None = None

    @guarded
    def fit(self, X: Objects, y: None = None) -> Self:
        """Find the eigenpairs of the centred Gram matrix."""
        X = self._training_objects(X)
        N, wanted = count(X), self.n_components
        wanted = None if wanted is None else min(int(WHOLE("n_components", wanted)), N)
        phi = self._embed_training(X, penalty=np.inf)  # no linear system is solved

        # A short cut for large data finds the same eigenpairs as the lines below it.
        pairs = self._without_the_matrix(phi, wanted)
        if pairs is None:
            require_room(N, N, "With many components, or nearly equal eigenvalues, KernelPCA.fit")
            K = tested_gram(phi)
            row_means = eigen.centre(K)  # K becomes Kᵢⱼ − row_meansᵢ − row_meansⱼ + the mean of K
            pairs = eigen.all_eigenpairs(K, row_means, phi, np.ones(N))  # K̃ v = λ v
        _require_precise(phi, pairs.values[:wanted], pairs.errors[:wanted])

        wanted = int(np.count_nonzero(pairs.values)) if wanted is None else wanted
        values, V = _first(wanted, pairs.values), _first(wanted, pairs.vectors)
        signs = _sign_of_largest(V)
        self.eigenvalues_, self.eigenvectors_, self._n_features_out = values, V * signs, wanted
        by_values = pairs.axes is None  # with explicit features, `axes` would hold each w
        total = phi.diag().sum() - pairs.centroid.sum() if by_values else pairs.values.sum()
        self.explained_variance_ratio_ = values / (total if values.any() else 1)

        w = None if pairs.axes is None else _first(wanted, pairs.axes) * signs * (values > 0)
        self._keep()  # the objects, from which the search for a pre-image starts
        self._keep_sum(beta := self._directions(), w)
        self._centroid = pairs.centroid @ (beta if w is None else w)  # Σᵢ βᵢ row_meansᵢ
        return self

    @staticmethod
    def _without_the_matrix(phi: Embedding, wanted: int | None) -> eigen.Eigenpairs | None:
        """The same eigenpairs, if few features or few components allow a quicker way."""
        if isinstance(phi, Features) and (wanted is None or has_few_features(phi)):
            return eigen.feature_eigenpairs(phi, np.ones(len(phi)))
        few = wanted is not None and len(phi) > max(20 * wanted, 100)
        return eigen.leading_eigenpairs(phi, wanted) if wanted and few else None

    def _directions(self) -> Floats:
        """The coefficients v / √λ of each component w = Σᵢ βᵢ φ(xᵢ). Chapter 11 calls them c."""
        values = np.where(self.eigenvalues_ > 0, self.eigenvalues_, np.inf)
        beta = self.eigenvectors_ / np.sqrt(values)
        return beta - beta.mean(axis=0)  # the rows of K̃ sum to 0, so Σβ = 0 but for rounding

    def transform(self, X: Objects) -> Floats:
        """t(z) = Σᵢ βᵢ k̃(z, xᵢ) for each object and component, where k̃ is the centred kernel.

        k̃(z, xᵢ) = k(z, xᵢ) − meanⱼ k(z, xⱼ) − row_meansᵢ + mean(K). Since Σβ = 0, the terms without
        i drop out. That leaves Σᵢ βᵢ k(z, xᵢ) − Σᵢ βᵢ row_meansᵢ.
        """
        phi_z = self._embed(X)
        require_room_for_result(len(phi_z), self._n_features_out, "Listing these coordinates")
        return phi_z.dot(self._points, self._beta) - self._centroid

    def fit_transform(self, X: Objects, y: None = None) -> Floats:
        """Find the components, and return the training objects' coordinates √λ v."""
        self.fit(X)
        return self.eigenvectors_ * np.sqrt(self.eigenvalues_)

    def inverse_transform(self, X: Any) -> Any:
        """For each row of coordinates, the vector that comes nearest to it in feature space.

        ``pca.inverse_transform(pca.transform(X))`` denoises X. With a linear kernel the result is
        exact. With any other it is a local optimum, and no worse than the best training vector.

        Parameters
        ----------
        X : array of shape (n, n_components)
            Coordinates, as from `transform`.

        Returns
        -------
        array, or DataFrame if the machine was fitted on one

        Examples
        --------
        >>> import kernellab as kl
        >>> pca = kl.KernelPCA(kl.Linear(), n_components=1).fit([[0, 0], [1, 1], [2, 2]])
        >>> pca.inverse_transform(pca.transform([[4, 2]])).round(6)
        array([[3., 3.]])
        """
        self._require_fitted()
        search, names = PreImages(self.kernel_, self._objects), list(self.get_feature_names_out())
        ordered = X[names] if is_table(X) and set(X.columns) == set(names) else X
        T = check_array(ordered, dtype=np.float64, ensure_min_features=0, input_name="X")
        if T.shape[1] != len(names):
            raise ValueError(
                f"inverse_transform takes coordinates along the {len(names)} components, as "
                f"transform returns them, but X has {T.shape[1]} columns."
            )
        (N, d), beta = search.X.shape, self._directions()
        require_room_for_result(len(T), d, "Listing these pre-images")
        # Minimise k(z, z) − 2 Σᵢ γᵢ k(z, xᵢ), with γ = 1/N for the centroid, plus Tβᵀ.
        # Under an RBF, a minimum has z = Σᵢ γᵢ k(z, xᵢ) xᵢ / Σᵢ γᵢ k(z, xᵢ).
        Z = np.vstack([search(1 / N + T[rows] @ beta.T) for rows in cuts(len(T), 1 + 10**6 // N)])
        if self._columns is None:
            return Z
        return pd.DataFrame(Z, X.index if is_table(X) else None, list(self._columns))


def _require_precise(phi: Embedding, values: Floats, errors: Floats) -> None:
    """Rounding must move a coordinate little, beside its component or the typical distance."""
    moved = errors / np.sqrt(np.maximum(np.maximum(values, errors), 1e-300))
    scale = np.maximum(values, len(phi) * typical_squared_distance(phi))
    require_precise(moved, np.sqrt(scale), "The smaller components")


def _sign_of_largest(V: Floats) -> Floats:
    """For each column. Of entries that are equally large, the first counts."""
    is_largest = np.abs(V) >= (1 - 1e-7) * np.abs(V).max(axis=0)
    return np.sign(V[is_largest.argmax(axis=0), np.arange(V.shape[1])])


def _first(wanted: int, columns: Floats) -> Floats:
    """The first columns, filled up with zeros if there are too few."""
    chosen = np.zeros((*columns.shape[:-1], wanted))
    chosen[..., : columns.shape[-1]] = columns[..., :wanted]
    return chosen
