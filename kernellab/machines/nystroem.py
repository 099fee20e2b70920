"""Explicit features for any kernel, from a sample of landmarks."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

from kernellab.arrays import Floats, Objects
from kernellab.kernels import tiles
from kernellab.kernels.inputs import count, select
from kernellab.limits import require_room
from kernellab.machines.base import KernelMachine
from kernellab.parameters import require_whole
from kernellab.solvers.linear import inverse_factor
from kernellab.threads import spread


class Nystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelMachine):
    """Turns objects into vectors whose dot products approximate the kernel.

    The features of z are the coordinates of φ(z), projected on the span of m landmarks drawn from
    the training objects. With LLᵀ the landmarks' Gram matrix, they are L⁻¹ k(landmarks, z). Time
    and memory grow in proportion to the number of objects.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    n_components : int
        m, or the number of training objects if that is smaller. A landmark that lies in the span
        of the others gives a feature that is always zero.
    random_state : int, RandomState or None

    Attributes
    ----------
    kernel_ : Kernel
    component_indices_ : array
        The positions of the landmarks in the training data.
    components_ : collection
        The landmarks.

    Examples
    --------
    >>> import kernellab as kl
    >>> X = [[0.0], [1.0], [3.0]]
    >>> F = kl.Nystroem(kl.RBF(), n_components=3).fit_transform(X)
    >>> np.allclose(F @ F.T, kl.RBF()(X))
    True
    """

    def __init__(
        self, kernel: Any = None, n_components: int = 100, random_state: Any = None
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Objects, y: None = None) -> Self:
        """Draw the landmarks, and factor their Gram matrix."""
        wanted = require_whole("n_components", self.n_components)
        X = self._begin_fit(X)
        m = min(wanted, count(X))
        require_room(m, m, "Nystroem.fit", "Use fewer components.")
        drawn = check_random_state(self.random_state).permutation(count(X))[:m]
        landmarks = self.kernel_.prepare(select(X, drawn))
        K = self._valid_gram(landmarks)

        order, self._inverse = inverse_factor(K)
        self.component_indices_ = drawn[order]
        self.components_ = select(X, self.component_indices_)
        self._n_features_out = m
        self._keep(landmarks[order[: len(self._inverse)]])
        return self

    def transform(self, X: Objects) -> Floats:
        """A row of features for each object."""
        psi = self._prepare(X)
        features = np.empty((len(psi), self._n_features_out))
        features[:, len(self._points) :] = 0.0
        if len(self._points) == 0:
            return features

        def fill(rows: slice) -> None:
            K = psi[rows].gram(self._points)
            for part in tiles.cuts(len(self._points), 64):  # skips the triangle of zeros
                np.matmul(
                    K[:, : part.stop], self._inverse[: part.stop, part], out=features[rows, part]
                )

        spread(fill, tiles.cuts(len(psi), 512), "Features", tiles.is_compiled(psi))
        return features
