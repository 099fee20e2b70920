"""Objects as a kernel has prepared them: points in feature space, known by inner products."""

import math
from typing import Any, Self

import numpy as np

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.engine import tiles, validity
from kernellab.engine.limits import require_room, require_room_for_result

#: The relative error of a value that took a few operations to compute.
ROUNDING = 2 * EPSILON
# A matrix of fewer values is some step's working space, which the size limit does not govern.
_WORKING_SPACE = 10**7


def field(position: int) -> Any:
    """A name for one of an embedding's fields."""
    return property(lambda self: self.fields[position])


class Embedding:
    """The points φ(x₁), …, φ(xₙ). ``phi[rows]`` selects some without preparing them again.

    Machines ask for `gram`, `diag`, `dot` and `squared_distances`. Those are made from tiles, which
    the kernel computes. A subclass may know a faster or a more exact way to a tile.

    Parameters
    ----------
    kernel : Kernel
        Evaluates blocks of these points.
    *fields
        What the kernel keeps for each object: arrays, sparse matrices or other embeddings, each
        with one row for each object.
    shared : object
        What all the objects have in common, such as a vocabulary.
    cost : float
        Roughly the nanoseconds that one kernel value takes. It decides the size of blocks, and
        whether values are worth caching. A finite cost also says that blocks may run on several
        threads; the default is for plain Python.
    """

    #: Whether `dot` goes through explicit features, and so takes linear time.
    is_linear = False

    def __init__(self, kernel: Any, *fields: Any, shared: Any = None, cost: float = math.inf):
        self.kernel, self.fields, self.shared, self.cost = kernel, fields, shared, cost
        self.is_proven: bool = kernel.known("always_psd")
        self.is_compiled = math.isfinite(cost)

    def __len__(self) -> int:
        first = self.fields[0]
        return len(first) if isinstance(first, Embedding) else first.shape[0]

    def __bool__(self) -> bool:
        return True  # even with no points, it can be prepared `like`

    def __getitem__(self, rows: slice | Indices) -> Self:
        # `take` gathers rows several times faster than indexing does.
        take = isinstance(rows, np.ndarray) and rows.dtype != bool
        at: Any = rows
        parts = [f.take(at, 0) if take and type(f) is np.ndarray else f[at] for f in self.fields]
        return self._with(fields=tuple(parts))

    def _with(self, **changes: Any) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | changes
        return twin

    # What machines ask for

    def gram(self, other: Self | None = None) -> Floats:
        """The matrix of k(a, b), for a here and b in `other` (by default, here too)."""
        other = other or self
        if len(self) * len(other) > _WORKING_SPACE:
            require_room(len(self), len(other), "This Gram matrix")
        return tiles.matrix(self, other)

    def diag(self) -> Floats:
        """k(a, a) for each a."""
        with np.errstate(all="ignore"):
            return self.kernel.require_finite(self.diagonal())

    def dot(self, other: Self, weights: Floats) -> Floats:
        """``self.gram(other) @ weights``, without ever holding that matrix."""
        if weights.ndim > 1 and len(self) * weights.shape[1] > _WORKING_SPACE:
            require_room_for_result(len(self), weights.shape[1], "This answer")
        with np.errstate(all="ignore"):
            product = type(self).block_dot if self.is_linear else tiles.product
            return self.kernel.require_finite(product(self, other, weights))

    def squared_distances(self, other: Self | None = None) -> Floats:
        """The matrix of ‖φ(a) − φ(b)‖²."""
        return tiles.matrix(self, other or self, "distance_block")

    # One tile, on one thread

    def block(self, other: Self) -> Floats:
        """A new tile of k(a, b)."""
        return self.kernel.block(self, other)

    def diagonal(self) -> Floats:
        """A new vector of k(a, a)."""
        return self.kernel.diagonal(self)

    def block_dot(self, other: Self, weights: Floats) -> Floats:
        """``self.block(other) @ weights``."""
        if len(self) * len(other) <= tiles.tile_side(self) ** 2:
            return self.block(other) @ weights
        total = np.zeros((len(self), *weights.shape[1:]))
        for (rows, columns), block in tiles.blocks(self, other):
            total[rows] += block @ weights[columns]
        return total

    def distance_block(self, other: Self) -> Floats:
        """A new tile of ‖φ(a) − φ(b)‖² = k(a, a) − 2 k(a, b) + k(b, b)."""
        norms, values = self.diagonal()[:, None] + other.diagonal(), self.block(other)
        epsilon = EPSILON if self.is_proven else validity.epsilon_of(values)
        squared = never_negative(norms - 2 * values, norms, self, epsilon)
        if self is other:
            np.fill_diagonal(squared, 0.0)
        return squared

    # Ways to keep more digits, which precision.py explains

    def rounding_error(self, of_distances: bool = False) -> Floats:
        """How far rounding may have moved each point, in `block` or else in `distance_block`."""
        return np.sqrt(ROUNDING * np.abs(self.diagonal()))

    def choose_origin(self) -> Any:
        """A point amid these, as plain data, or None if the origin cannot be moved."""
        return None

    def centred_at(self, origin: Any) -> "Embedding":
        """The points φ(a) − o, for an origin o from `choose_origin`. Distances stay the same."""
        return self

    def origin_dots(self) -> Floats:
        """⟨φ(a) − o, o⟩ for each a: what `centred_at` took off k(a, b), apart from a constant."""
        return np.zeros(len(self))

    def features(self, most: int) -> Floats | None:
        """φ(a) itself, in columns that are the same for all objects, if at most `most` do."""
        return None

    def log_block(self, other: Self) -> Floats:
        """log k(a, b), also where k underflows. A true zero is −inf, and an unknown one NaN."""
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(self.block(other), 0.0))

    def _signature(self, witnesses: Self) -> Floats:
        """A row for each point, which it shares with its copies only, however close others are."""
        pairs = zip(self.fields, witnesses.fields, strict=True)
        parts = [a._signature(b) for a, b in pairs if isinstance(a, Embedding)]
        return np.column_stack(parts or [self.block(witnesses), self.diagonal()])


def tested_gram(points: Embedding) -> Floats:
    """The Gram matrix. Since it is at hand, an unproven kernel is tested on all of it."""
    K = np.ascontiguousarray(points.gram())
    if not points.is_proven:
        validity.require_psd(K, points.kernel)
    return K


def never_negative(
    squared: Floats, norms: Floats, points: Embedding, epsilon: float = validity.ALLOWANCE
) -> Floats:
    """Squared distances, cleared in place of the rounding in k(a, a) + k(b, b) = `norms`.

    One that is further below zero than that shows the kernel to be invalid.
    """
    if not points.is_proven and squared.size and squared.min() < 0:
        norms = np.abs(norms)
        allowed = validity.ALLOWANCE * np.minimum(norms, squared.max()) + 16 * epsilon * norms
        if np.any(squared < -allowed):
            evidence = f"a squared distance comes out as {squared.min():.4g}"
            raise validity.invalid_kernel(points.kernel, evidence)
    return np.maximum(squared, 0.0, out=squared)


def middle(X: Floats) -> Floats:
    """A point amid the data: the median of some rows, which no stray row can drag away."""
    sample = np.sort(X[:: -(-len(X) // 31)], axis=0)
    return sample[len(sample) // 2].copy()
