"""Objects as a kernel has prepared them: points in feature space, known only by dot products."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.kernels import tiles

if TYPE_CHECKING:
    from kernellab.kernels.base import Kernel


class Embedding:
    """The points φ(x₁), …, φ(xₙ). ``phi[rows]`` selects some without preparing them again.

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
        Roughly the nanoseconds that one kernel value takes, beyond those of embeddings among the
        fields. It decides the size of blocks, and whether values are worth caching. A finite cost
        also says that blocks may run on several threads; the default is for plain Python.
    """

    __slots__ = ("cost", "fields", "kernel", "shared")

    def __init__(
        self, kernel: Kernel, *fields: Any, shared: Any = None, cost: float = math.inf
    ) -> None:
        self.kernel = kernel
        self.fields = fields
        self.shared = shared
        self.cost: float = cost + sum(
            field.cost for field in fields if isinstance(field, Embedding)
        )

    def __len__(self) -> int:
        first = self.fields[0]
        return len(first) if isinstance(first, Embedding) else first.shape[0]

    def __bool__(self) -> bool:
        return True  # even with no points, it can be prepared `like`

    def __getitem__(self, rows: slice | Indices) -> Embedding:
        part = object.__new__(Embedding)
        part.kernel, part.shared, part.cost = self.kernel, self.shared, self.cost
        if isinstance(rows, slice):
            part.fields = tuple([field[rows] for field in self.fields])
        else:  # `take` gathers rows several times faster than indexing does
            part.fields = tuple(
                [f.take(rows, axis=0) if type(f) is np.ndarray else f[rows] for f in self.fields]
            )
        return part

    def block(self, other: Embedding) -> Floats:
        """One block of kernel values, unchecked. This is for kernels built from kernels."""
        return self.kernel.block(self, other)

    def gram(self, other: Embedding | None = None) -> Floats:
        """The matrix of k(a, b), for a here and b in `other` (by default, here too)."""
        return self.kernel.gram(self, self if other is None else other)

    def diag(self) -> Floats:
        """k(a, a) for each a."""
        with np.errstate(all="ignore"):
            return tiles.require_finite(self.kernel.diagonal(self), self)

    def dot(self, other: Embedding, weights: Floats) -> Floats:
        """``self.gram(other) @ weights``, without ever holding that matrix."""
        with np.errstate(all="ignore"):
            return tiles.require_finite(self.kernel.product(self, other, weights), self)

    def squared_distances(self, other: Embedding | None = None) -> Floats:
        """The matrix of ‖φ(a) − φ(b)‖²."""
        return tiles.matrix(_squared_distances, self, self if other is None else other)

    def centred(self, like: Embedding | None = None) -> Embedding:
        """The same points, seen from an origin among them, or from the origin of `like`.

        No machine's answer depends on the origin, but its rounding error does: far from the
        origin, dot products are huge and the differences between them are lost.
        """
        return self.kernel.centre(self, like)

    def origin_dots(self) -> Floats:
        """⟨φ(a) − o, o⟩ for each a, where o is the origin that `centred` chose."""
        return self.kernel.origin_dots(self)


def _squared_distances(A: Embedding, B: Embedding) -> Floats:
    return A.kernel.squared_distances(A, B)
