"""Kernels that count features, such as substrings or paths, and take the dot product.

Counts are sparse, but a few features are in most objects. Those form a dense matrix for BLAS,
and the rest are matched up one by one.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from kernellab.arrays import Floats, Indices, Objects
from kernellab.kernels.base import Kernel
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.numbering import Numbering
from kernellab.kernels.tiles import cuts
from kernellab.threads import spread

# A dense feature costs every pair a sixtieth of what a match of sparse features costs one pair.
_COMMON = (1 / 60) ** 0.5
# Every later object gets a dense row too, however short it is.
_MOST_COMMON = 1024
_CHEAP = 10.0

#: The rare features of some objects: where each object's are, their numbers and their amounts.
_Rare = tuple[Indices, Indices, Floats]


class Occurrences(NamedTuple):
    """Object `owners[i]` has `amounts[i]` of feature `features[i]`. Repeats add up."""

    n_objects: int
    owners: Indices
    features: Indices
    amounts: Floats | None = None

    def matrix(self) -> sparse.csr_array:
        """A row for each object and a column for each feature."""
        amounts = np.ones(len(self.owners)) if self.amounts is None else self.amounts
        shape = self.n_objects, self.features.max(initial=-1) + 1
        # Owners come nearly in order, so sorting by feature first leaves SciPy little to sort.
        return sparse.csc_array((amounts, (self.owners, self.features)), shape=shape).tocsr()


class _Shared(NamedTuple):
    numbering: Numbering
    common: Indices
    rare_features: Indices
    rare_amounts: Floats
    n_features: int


class CountingKernel(Kernel):
    """k(a, b) = Σ over features of (the amount in a) · (the amount in b)."""

    always_psd = True
    has_coordinates = True
    counts_are_whole = True
    value_range = (0.0, np.inf)

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        """Find the features of the objects, numbered by `numbering`."""
        raise NotImplementedError

    def names(self, numbering: Numbering) -> list[Hashable]:
        """The name of each feature that `occurrences` numbered."""
        raise NotImplementedError

    def named_features(self, X: Objects) -> NamedFeatures:
        numbering = Numbering()
        return self.occurrences(X, numbering).matrix(), self.names(numbering)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        numbering = Numbering(like.shared.numbering if like else None)
        counts = self.occurrences(X, numbering).matrix()
        n, n_features = counts.shape
        features, amounts = counts.indices.astype(np.intp), counts.data
        if like:
            common, cost = like.shared.common, like.cost
        else:
            shares = np.bincount(features) / n
            common = np.flatnonzero(shares > max(_COMMON, 16 / n))
            common = np.sort(common[np.argsort(-shares[common], kind="stable")[:_MOST_COMMON]])
            rare = np.delete(shares, common)
            cost = 0.3 + len(common) / 50 + 1.2 * (rare @ rare) + rare.sum() / 50

        column_of = np.full(max(n_features, common.max(initial=0) + 1), -1)
        column_of[common] = np.arange(len(common))
        squared_norms, dense = np.zeros(n), np.zeros((n, len(common)))
        spans = np.column_stack([counts.indptr[:-1], counts.indptr[1:]]).astype(np.intp)
        _move_common(spans, features, amounts, column_of, dense, squared_norms)
        shared = _Shared(numbering, common, features, amounts, n_features)
        return Embedding(self, squared_norms, dense, spans, shared=shared, cost=float(cost))

    def block(self, A: Embedding, B: Embedding) -> Floats:
        values = A.fields[1] @ B.fields[1].T
        _add_matches(_rare(A), _rare(B), values)
        return values

    def gram(self, A: Embedding, B: Embedding) -> Floats:
        if not self.counts_are_whole or A.cost > _CHEAP or len(A) * len(B) < 10**6:
            return super().gram(A, B)
        # Sums of whole numbers are exact, so both triangles agree, and here it is quicker to
        # compute the second than to copy the first.
        values = np.zeros((len(A), len(B)))

        def fill(rows: slice) -> None:
            if A.fields[1].size:
                np.matmul(A.fields[1][rows], B.fields[1].T, out=values[rows])
            _add_matches(_rare(A[rows]), _rare(B), values[rows])

        spread(fill, cuts(len(A), max(256, len(A) // 8)), "Kernel values")
        return values

    def diagonal(self, A: Embedding) -> Floats:
        return A.fields[0].copy()

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        total = A.fields[1] @ (B.fields[1].T @ weights)
        columns = np.ascontiguousarray(np.atleast_2d(weights.T), dtype=np.float64)
        sums = np.zeros((len(columns), len(A)))
        w = np.zeros(max(A.shared.n_features, B.shared.n_features))
        _combine_rare(_rare(A), _rare(B), columns, w, sums)
        return total + sums.T.reshape(total.shape)


def _rare(A: Embedding) -> _Rare:
    return np.ascontiguousarray(A.fields[2]), A.shared.rare_features, A.shared.rare_amounts


@njit(cache=True, nogil=True)
def _move_common(
    spans: Indices,
    features: Indices,
    amounts: Floats,
    column_of: Indices,
    dense: Floats,
    norms: Floats,
) -> None:
    """Move the common features into `dense`, close up each span, and sum the squares."""
    for i in range(len(spans)):
        end = spans[i, 0]
        for e in range(spans[i, 0], spans[i, 1]):
            norms[i] += amounts[e] ** 2
            if column_of[features[e]] >= 0:
                dense[i, column_of[features[e]]] = amounts[e]
            else:
                features[end], amounts[end] = features[e], amounts[e]
                end += 1
        spans[i, 1] = end


@njit(cache=True, nogil=True)
def _add_matches(A: _Rare, B: _Rare, values: Floats) -> None:
    """Sort B's entries into buckets by feature, then look up each of A's."""
    (spans_a, features_a, amounts_a), (spans_b, features_b, amounts_b) = A, B
    total = (spans_b[:, 1] - spans_b[:, 0]).sum()
    mask = 1
    while mask < total:
        mask = 2 * mask + 1
    starts = np.zeros(mask + 3, dtype=np.uint32)
    for j in range(len(spans_b)):
        for e in range(spans_b[j, 0], spans_b[j, 1]):
            starts[(features_b[e] & mask) + 2] += 1
    for bucket in range(2, len(starts)):
        starts[bucket] += starts[bucket - 1]
    owners, features = np.empty(total, dtype=np.uint32), np.empty(total, dtype=np.intp)
    amounts = np.empty(total)
    for j in range(len(spans_b)):
        for e in range(spans_b[j, 0], spans_b[j, 1]):
            place = starts[(features_b[e] & mask) + 1]
            starts[(features_b[e] & mask) + 1] += 1
            owners[place], features[place], amounts[place] = j, features_b[e], amounts_b[e]
    for i in range(len(spans_a)):
        row = values[i]
        for e in range(spans_a[i, 0], spans_a[i, 1]):
            feature, amount = features_a[e], amounts_a[e]
            for place in range(starts[feature & mask], starts[(feature & mask) + 1]):
                if features[place] == feature:
                    row[owners[place]] += amount * amounts[place]


@njit(cache=True, nogil=True)
def _combine_rare(A: _Rare, B: _Rare, columns: Floats, w: Floats, sums: Floats) -> None:
    """For each column of weights, form w = Σⱼ weightⱼ φ(bⱼ), and then ⟨φ(aᵢ), w⟩."""
    (spans_a, features_a, amounts_a), (spans_b, features_b, amounts_b) = A, B
    for c in range(len(columns)):
        for j in range(len(spans_b)):
            for e in range(spans_b[j, 0], spans_b[j, 1] if columns[c, j] else 0):
                w[features_b[e]] += columns[c, j] * amounts_b[e]
        for i in range(len(spans_a)):
            for e in range(spans_a[i, 0], spans_a[i, 1]):
                sums[c, i] += amounts_a[e] * w[features_a[e]]
        w[:] = 0.0
