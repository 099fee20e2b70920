"""Points with explicit coordinates, and the distances between vectors without loss of digits.

The recast ‖u − v‖²/2 = ‖u‖²/2 − ⟨u, v⟩ + ‖v‖²/2 is as fast as a matrix product, but its rounding
error is in proportion to the norms. So the points are first centred, and the few values that would
still lose digits are computed again from the differences of the coordinates.
"""

from typing import Any, Self

import numpy as np

from kernellab.arrays import Floats
from kernellab.engine.embedding import ROUNDING, Embedding, field, middle
from kernellab.engine.limits import require_room
from kernellab.engine.loops import compiled

#: A squared distance below this share of the squared norms has lost five digits in the recast.
CANCELLATION = 1e-5


class Features(Embedding):
    """Points with explicit coordinates, which keep twice the digits that their products do."""

    vectors = field(0)
    is_linear = True

    def __init__(self, kernel: Any, vectors: Floats, shared: Any = None) -> None:
        super().__init__(kernel, vectors, shared=shared, cost=0.6 + vectors.shape[1] / 50)
        #: What was subtracted from the vectors, and whether they had been rounded before that.
        self.origin, self.are_computed = np.zeros(vectors.shape[1]), False

    @classmethod
    def of(cls, points: Embedding) -> "Features":
        """Points that have `features`, as those. The points themselves are the second field."""
        with np.errstate(all="ignore"):
            width = np.shape(points[:1].features(10**9))[1]  # type: ignore[arg-type]
            require_room(len(points), width, "Listing these features", "Pass fewer objects.")
            vectors = points.kernel.require_finite(np.ascontiguousarray(points.features(width)))
        return cls(points.kernel, vectors)._with(fields=(vectors, points), are_computed=True)

    def at(self, vectors: Floats) -> Self:
        """Other points of the same space, measured from the same origin."""
        return self._with(fields=(vectors,))

    def block(self, other: Self) -> Floats:
        return self.vectors @ other.vectors.T

    def diagonal(self) -> Floats:
        return np.vecdot(self.vectors, self.vectors)

    def block_dot(self, other: Self, weights: Floats) -> Floats:
        return self.vectors @ (other.vectors.T @ weights)

    def distance_block(self, other: Self) -> Floats:
        return squared_distances(self.vectors, other.vectors, are_centred=self.origin.any())

    def coordinate_errors(self) -> Floats:
        """How far rounding may have moved each coordinate. A constant one is rounded alike."""
        sizes = np.abs(self.vectors) + self.are_computed * np.abs(self.origin)
        return ROUNDING * sizes * (self.vectors != 0)

    def rounding_error(self, of_distances: bool = False) -> Floats:
        if not (of_distances or self.are_computed):
            return super().rounding_error()
        moved = np.linalg.norm(self.coordinate_errors(), axis=1)
        # A point that is off by e changes a product by e ‖φ‖, and a squared distance by 2 e d.
        return 10 * moved if of_distances else np.sqrt(moved * (self.diagonal() ** 0.5 + moved))

    def choose_origin(self) -> Floats:
        return middle(self.vectors)

    def centred_at(self, origin: Any) -> Self:
        if origin is None:
            return self
        fields = self.vectors - origin, *self.fields[1:]
        return self._with(fields=fields, origin=self.origin + origin)

    def origin_dots(self) -> Floats:
        return self.vectors @ self.origin

    def features(self, most: int) -> Floats | None:
        return self.vectors if self.vectors.shape[1] <= most else None

    def _signature(self, witnesses: Self) -> Floats:
        return super()._signature(witnesses) if self.are_computed else self.vectors


def squared_distances(X: Floats, Y: Floats, are_centred: Any = False) -> Floats:
    """‖x − y‖² for each row of X and each of Y."""
    X, Y = np.ascontiguousarray(X), np.ascontiguousarray(Y)
    U, V = (X, Y) if are_centred else (X - (origin := middle(Y)), Y - origin)
    halves = (np.vecdot(each, each) / 2 for each in (U, V))
    return recast(U @ V.T, *halves, X, Y, np.ones(X.shape[1]))


@compiled("contract")
def recast(
    dots: Floats, halves_x: Floats, halves_y: Floats, X: Floats, Y: Floats, unit: Floats
) -> Floats:
    """Overwrite inner products with the squared distances ‖(x − y) / unit‖², to ten digits.

    The `dots` and the half squared norms may be from any origin, and are in that unit already.
    """
    for i in range(len(X)):
        row, half, doubtful = dots[i], halves_x[i], 0
        for j in range(len(row)):
            row[j] = squared = 2 * (half + halves_y[j] - row[j])
            doubtful += not squared > CANCELLATION * (half + halves_y[j])
        for j in range(len(row) if doubtful else 0):
            if not row[j] > CANCELLATION * (half + halves_y[j]):
                row[j] = 0.0
                for k in range(len(unit)):
                    row[j] += ((X[i, k] - Y[j, k]) / unit[k]) ** 2
    return dots
