"""Centroids in feature space, which are never computed and yet can be measured against."""

import numpy as np

from kernellab.arrays import Floats
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.tabulated import combine_rows


def dots_with_centroid(points: Embedding, members: Embedding) -> Floats:
    """⟨φ(z), c⟩ = (1/N) Σᵢ k(z, xᵢ) for each z of `points`, where c is the mean of `members`.

    On the members themselves these are the row means of K, and their mean is ⟨c, c⟩.
    """
    return points.dot(members, np.full(len(members), 1 / len(members)))


def row_means_of(K: Floats) -> Floats:
    """The same for the members themselves, from a Gram matrix that is in memory anyway."""
    return combine_rows(K, np.arange(len(K)), np.full(len(K), 1 / len(K)))


def squared_distances(diagonal: Floats, dots: Floats, squared_norm: Floats | float) -> Floats:
    """‖φ(z) − c‖² = k(z, z) − 2⟨φ(z), c⟩ + ⟨c, c⟩, which rounding must not take below zero."""
    return np.maximum(diagonal - 2 * dots + squared_norm, 0.0)
