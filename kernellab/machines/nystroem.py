"""Explicit features for any kernel, from a sample of landmarks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import qr, solve_triangular
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from kernellab.arrays import EPSILON, Floats, Indices, Objects, Seed
from kernellab.engine.features import Features
from kernellab.engine.limits import require_room, require_room_for_result, room
from kernellab.engine.precision import relative_error, require_precise
from kernellab.engine.threads import blas_for, parallel_map
from kernellab.engine.tiles import cuts
from kernellab.inputs.collections import count
from kernellab.inputs.parameters import WHOLE
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import KernelMachine, guarded
from kernellab.solvers.low_rank import PivotedCholesky


@dataclass(eq=False, repr=False)
class Nystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelMachine):
    """Turns objects into vectors whose inner products approximate the kernel.

    The features of z are the coordinates of φ(z), projected on the span of m landmarks among the
    training objects. With LLᵀ the landmarks' Gram matrix, they are L⁻¹ k(landmarks, z). Time and
    memory grow in proportion to the number of objects. Of 4m objects drawn at random, those that
    the earlier landmarks cover least are the likeliest to become the next.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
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

    kernel: KernelLike = None
    n_components: int = 100
    random_state: Seed = None

    @guarded
    def fit(self, X: Objects, y: None = None) -> Self:
        """Draw the landmarks, and factor their Gram matrix."""
        X = self._training_objects(X)
        m = min(int(WHOLE("n_components", self.n_components)), count(X))
        require_room(m, m, "Nystroem.fit", "Use fewer components.")
        random = check_random_state(self.random_state)
        drawn = random.permutation(count(X))[: 4 * m]
        self.kernel_ = self.kernel_.fitted_to(X)
        phi = self._embed_training(X, drawn, move_origin=False, few_features=True)
        factor = PivotedCholesky(phi, m, np.random.default_rng(random.randint(2**31)), room())
        pivots = factor.fill().pivots
        # If the pivots span all the points, any others make up the number.
        chosen = np.append(pivots, np.delete(np.arange(len(phi)), pivots))[:m]
        if isinstance(phi, Features):  # the same projection, with twice the digits
            order, self._projection = _basis_of_span(phi.vectors[chosen])
            chosen = chosen[order]
        else:
            with blas_for(m):  # the pivots' own columns of F are Lᵀ
                self._projection = solve_triangular(factor.F[:, pivots], np.eye(len(pivots)))
            dropped = 15 * relative_error(self._points)  # anything nearer counts as in the span
            require_precise(dropped, 1.0, "The differences between the landmarks")
        self.component_indices_, self.components_ = drawn[chosen], self._keep(chosen)
        self._n_features_out = m
        return self

    def transform(self, X: Objects) -> Floats:
        """A row of features for each object: L⁻¹ k(landmarks, z)."""
        phi_z, rank = self._embed(X), self._projection.shape[1]
        require_room_for_result(len(phi_z), self._n_features_out, "Listing these features")
        features, landmarks = np.empty((len(phi_z), self._n_features_out)), self._points[:rank]
        features[:, rank:] = 0.0
        if rank == 0:
            return features
        if isinstance(phi_z, Features):
            np.matmul(phi_z.vectors, self._projection, out=features[:, :rank])
            return features

        def fill(rows: slice) -> None:
            K = phi_z[rows].gram(landmarks)
            for part in cuts(rank, 64):  # skips the triangle of zeros
                left, right = K[:, : part.stop], self._projection[: part.stop, part]
                np.matmul(left, right, out=features[rows, part])

        parallel_map(fill, cuts(len(phi_z), 512), "features", phi_z.is_compiled)
        return features


def _basis_of_span(F: Floats) -> tuple[Indices, Floats]:
    """An order of the rows of F, and orthonormal columns that span the same as its first rows."""
    # Neither a column's unit nor a row's size may decide the rank.
    sizes = np.ma.median(np.ma.masked_equal(np.abs(F), 0), axis=0).filled(1.0)
    balanced = normalize(F / sizes, "max")
    R, order = qr(balanced.T, mode="r", pivoting=True)
    rank = int(np.count_nonzero(np.abs(R.diagonal()) > 8 * EPSILON * np.linalg.norm(balanced)))
    if rank == F.shape[1]:  # any basis will do, and this one mixes no small column with a large
        return order, np.eye(rank)
    largest_first = np.argsort(-sizes)
    return order, np.linalg.qr(F[order[:rank]].T[largest_first]).Q[np.argsort(largest_first)]
