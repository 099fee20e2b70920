"""Sparse features, such as counts of substrings or paths, and their inner products.

A few features are in most objects. Those form a dense matrix for BLAS, and the rest are matched
up one by one.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding, field
from kernellab.engine.features import CANCELLATION
from kernellab.engine.limits import has_room
from kernellab.engine.loops import compiled
from kernellab.engine.threads import parallel_map
from kernellab.engine.tiles import cuts

# A dense feature costs every pair a sixtieth of what a match of sparse features costs one pair.
_COMMON = (1 / 60) ** 0.5
# Every later object gets a dense row too, however short it is.
_MOST_COMMON = 1024
#: The rare features of some objects: where each object's are, their numbers and their amounts.
Rare = tuple[Any, Any, Floats]


class Counts(Embedding):
    """The rows of a sparse matrix, which is used up."""

    squared_norms, dense, spans = field(0), field(1), field(2)
    is_linear = True

    def __init__(self, kernel: Any, counts: sparse.csr_array, shared: Any, like: Any) -> None:
        n, self._width = counts.shape
        # The loops need no test for a negative index if the type has no sign.
        features, amounts = counts.indices.astype(np.uint32), counts.data
        self._features, self._amounts = features, amounts
        are_whole = np.array_equal(amounts, amounts.round())
        if like:
            common, cost = like._common, like.cost
        else:
            shares = np.bincount(features) / n
            common = np.flatnonzero(shares > max(_COMMON, 16 / n))
            common = np.sort(common[np.argsort(-shares[common], kind="stable")[:_MOST_COMMON]])
            rare = np.delete(shares, common)
            cost = 0.3 + len(common) / 50 + 1.2 * (rare @ rare) + rare.sum() / 50
        column_of = np.full(max(self._width, common.max(initial=0) + 1), -1)
        column_of[common] = np.arange(len(common))
        squared_norms, dense = np.zeros(n), np.zeros((n, len(common)))
        spans = np.column_stack([counts.indptr[:-1], counts.indptr[1:]]).astype(np.uint32)
        _move_common((spans, features, amounts), column_of, dense, squared_norms)
        super().__init__(kernel, squared_norms, dense, spans, shared=shared, cost=float(cost))
        self._common, self._is_exact = common, are_whole and squared_norms.max() < 2**53

    @property
    def rare(self) -> Rare:
        return np.ascontiguousarray(self.spans), self._features, self._amounts

    def block(self, other: Self) -> Floats:
        values = self.dense @ other.dense.T
        _add_matches(self.rare, other.rare, values)
        return values

    def gram(self, other: Self | None = None) -> Floats:
        B = other or self
        if not (self._is_exact and B._is_exact and self.cost < 1 and has_room(len(self), len(B))):
            return super().gram(other)
        # With few matches, adding them into a matrix of zeros is up to four times as fast as tiles.
        K = np.zeros((len(self), len(B)))

        def fill(rows: slice) -> None:
            if self.dense.size:
                np.matmul(self.dense[rows], B.dense.T, out=K[rows])
            _add_matches(self[rows].rare, B.rare, K[rows])

        parallel_map(fill, cuts(len(K), max(512, len(K) // 8)), "kernel values")
        return K

    def diagonal(self) -> Floats:
        return self.squared_norms.copy()

    def block_dot(self, other: Self, weights: Floats) -> Floats:
        total = self.dense @ (other.dense.T @ weights)
        columns = np.ascontiguousarray(np.atleast_2d(weights.T), dtype=np.float64)
        sums, w = np.zeros((len(columns), len(self))), np.zeros(max(self._width, other._width))
        _combine_rare(self.rare, other.rare, columns, w, sums)
        return total + sums.T.reshape(total.shape)

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return np.zeros(len(self)) if self._is_exact else super().rounding_error()


class SparseVectors(Counts):
    """A user's sparse rows, which are also kept as they came, for exact differences."""

    rows = field(3)

    def __init__(self, kernel: Any, X: sparse.csr_array, layout: Any, like: Any) -> None:
        super().__init__(kernel, X.copy(), layout, like)
        self.fields, self._matrix = (*self.fields, np.arange(len(self))), X

    @property
    def vectors(self) -> sparse.csr_array:
        return self._matrix[self.rows]

    def distance_block(self, other: Self) -> Floats:
        norms = self.diagonal()[:, None] + other.diagonal()
        squared = norms - 2 * self.block(other)
        i, j = np.nonzero(~(squared > CANCELLATION * norms))
        if len(i):
            squared[i, j] = (self[i].vectors - other[j].vectors).power(2).sum(axis=1)
        return squared

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return np.zeros(len(self)) if of_distances else super().rounding_error()

    def features(self, most: int) -> Floats | None:
        return self.vectors.toarray() if self._width <= most else None

    def _signature(self, witnesses: Self) -> Floats:
        return self.vectors @ np.random.default_rng(0).standard_normal((self._width, 1))


@compiled()
def _move_common(entries: Rare, column_of: Indices, dense: Floats, norms: Floats) -> None:
    """Move the common features into `dense`, close up each span, and sum the squares."""
    spans, features, amounts = entries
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


@compiled()
def _add_matches(A: Rare, B: Rare, values: Floats) -> None:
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


@compiled("reassoc", "contract")
def _combine_rare(A: Rare, B: Rare, columns: Floats, w: Floats, sums: Floats) -> None:
    """For each column of weights, form w = Σⱼ weightⱼ φ(bⱼ), and then ⟨φ(aᵢ), w⟩."""
    (spans_a, features_a, amounts_a), (spans_b, features_b, amounts_b) = A, B
    for c in range(len(columns)):
        for j, weight in enumerate(columns[c]):
            for e in range(spans_b[j, 0], spans_b[j, int(weight != 0)]):
                w[features_b[e]] += weight * amounts_b[e]
        for i in range(len(spans_a)):
            total = 0.0
            for e in range(spans_a[i, 0], spans_a[i, 1]):
                total += amounts_a[e] * w[features_a[e]]
            sums[c, i] = total
        w[:] = 0.0
