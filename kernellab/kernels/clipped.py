"""A feature space made from the positive eigenvalues of an indefinite Gram matrix K = V Λ Vᵀ."""

from typing import Any, NamedTuple, Self

import numpy as np

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.embedding import Embedding, field
from kernellab.engine.limits import require_room, require_room_for_result
from kernellab.engine.threads import run_interruptibly
from kernellab.engine.tiles import cuts
from kernellab.errors import InvalidKernelError, MissingDiagonalError


class PositivePart(NamedTuple):
    """The training points, and the matrix V₊ Λ₊^−½ that turns values against them into features."""

    points: Embedding
    projection: Floats
    eigenvalues: Floats
    #: What clipping added to each k(x, x).
    gains: Floats
    #: The size of eigenvalue that rounding alone can produce.
    error: float

    @classmethod
    def of(cls, points: Embedding) -> "PositivePart":
        """Find the eigenvalues of the points' Gram matrix, and keep the positive ones."""
        require_room(len(points), len(points), "Clipping", "Use .fitted_to(a sample of X).")
        K = points.gram()
        eigenvalues, V = run_interruptibly(len(K), lambda: np.linalg.eigh(K))
        error = 64 * EPSILON * np.abs(eigenvalues).max()
        positive = eigenvalues > error
        if K.any() and not positive.any():
            raise InvalidKernelError(
                f"{points.kernel!r} has no positive eigenvalue on these objects, so clipping "
                "leaves nothing. It must be a similarity: larger for objects that are more alike."
            )
        gains = V[:, ~positive] ** 2 @ -eigenvalues[~positive]
        kept = eigenvalues[positive]
        return cls(points, V[:, positive] / np.sqrt(kept), kept, gains, error)

    def gains_near(self, vectors: Floats) -> Floats:
        """What clipping added to k(x, x), for the training point x that is nearest each vector."""
        training = self.projection * self.eigenvalues
        half_squared_norms = np.vecdot(training, training) / 2
        strips = (vectors[z] @ training.T - half_squared_norms for z in cuts(len(vectors), 512))
        return self.gains[np.concatenate([scores.argmax(axis=1) for scores in strips])]

    def shortened(self, vectors: Floats, squared_lengths: Floats) -> Floats:
        """The vectors, cut down to these lengths with the least change in their kernel values.

        That multiplies each coordinate by λ / (λ + δ), and δ is found by bisection.
        """
        low, high = (np.full((len(vectors), 1), self.error * end) for end in (1e-12, 1e24))
        for _ in range(48):
            delta = np.sqrt(low) * np.sqrt(high)
            shorter = vectors / (1 + delta / self.eigenvalues)
            too_long = (np.vecdot(shorter, shorter) > squared_lengths)[:, None]
            low, high = np.where(too_long, delta, low), np.where(too_long, high, delta)
        return shorter


class Projections(Embedding):
    """φ(z) = Λ₊^−½ V₊ᵀ k(X, z), and one more coordinate: the `rest` of z's own length.

    The rest is 0 for a training object. Without it, an object unlike all of them would land on
    the origin, amid the data, and no machine could see that it is far away.

    Dividing by small eigenvalues makes new objects longer than the training objects. Their values
    against those hardly show it, but an outlier detector would flag most of them. So a kernel that
    `keeps_lengths` gives z its own k(z, z), plus what clipping gave the nearest training object.
    """

    vectors, rest, points = field(0), field(1), field(2)

    def __init__(self, kernel: Any, points: Embedding, part: PositivePart) -> None:
        rank = part.projection.shape[1]
        require_room_for_result(len(points), rank, "Projecting these objects")
        vectors = points.dot(part.points, part.projection) if rank else np.zeros((len(points), 0))
        try:
            own = points.diag()
        except MissingDiagonalError:  # most predictions will not ask for it
            own = np.full(len(points), np.nan)
        own += part.gains_near(vectors) if kernel.keeps_lengths else 0.0
        rest, rounding = own - np.vecdot(vectors, vectors), 1e-10 * np.abs(own) + 4 * part.error
        if kernel.keeps_lengths and (long := rest < -rounding).any():
            vectors[long] = part.shortened(vectors[long], own[long])
        rest[rest < rounding] = 0.0
        fields = vectors, np.sqrt(rest), points
        super().__init__(kernel, *fields, shared=part.error, cost=0.6 + rank / 50)

    def _known_rest(self) -> Floats:
        if np.isnan(self.rest).any():
            raise MissingDiagonalError
        return self.rest

    def block(self, other: Self) -> Floats:
        values = self.vectors @ other.vectors.T
        if self.rest.any() and other.rest.any():
            values += np.outer(self._known_rest(), other._known_rest())
        return values

    def diagonal(self) -> Floats:
        return np.vecdot(self.vectors, self.vectors) + self._known_rest() ** 2

    def rounding_error(self, of_distances: bool = False) -> Floats:
        # The eigenvalues that were too small to keep are spread over all the training points.
        return np.hypot(super().rounding_error(), np.sqrt(self.shared / 64))

    def log_block(self, other: Self) -> Floats:
        logs = super().log_block(other)
        logs[~self.vectors.any(axis=1)] = np.nan  # its values may have underflowed
        return logs
