"""The dual problem that the SVM and the smallest sphere have in common."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.errors import NotSeparableError, SolverError
from kernellab.solvers.steps import kkt_bias

# A hard margin is solved with C = _HARD / max k(x, x). A coefficient that gets there proves that
# the margin is under a millionth of the data's radius, which float64 cannot tell from none.
_HARD = 1e12
# Decision values are on a scale where the margin is 1.
_MOST_NOISE = 1e-2


class Solution(NamedTuple):
    """The optimal β, the gradient there, and the number of steps taken."""

    beta: Floats
    gradient: Floats
    steps: int


@dataclass(frozen=True)
class Dual:
    """Maximise  targets·β − ½ βᵀKβ  over  lower ≤ β ≤ upper,  with Σβ = Σ start.

    For the SVM, βᵢ = yᵢαᵢ and the targets are the labels y. The gradient is g = targets − Kβ,
    and β is optimal when no coefficient that can rise has a larger g than one that can fall.
    """

    targets: Floats
    lower: Floats
    upper: Floats
    start: Floats
    #: The diagonal of K.
    diagonal: Floats
    #: The size of a gradient that matters; tolerances are shares of it.
    unit: float = 1.0
    #: Whether the outer bounds only stand in for infinity.
    hard: bool = False

    @classmethod
    def of_svm(cls, y: Floats, C: Floats, diagonal: Floats) -> "Dual":
        """The SVM's dual, for labels ±1 and a bound Cᵢ on each αᵢ, infinite for a hard margin."""
        hard = bool(np.isinf(C).all())
        bound = y * (_HARD / (diagonal.max() or 1.0) if hard else C)
        lower, upper = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
        return cls(y, lower, upper, np.zeros(len(y)), diagonal, hard=hard)

    @classmethod
    def of_sphere(cls, total: float, diagonal: Floats, order: Indices, unit: float) -> "Dual":
        """The smallest sphere's dual, for β = total · (the centre's weights), each at most 1.

        The search starts with all the weight on the first points in `order`.
        """
        n = len(diagonal)
        start = np.empty(n)
        start[order] = np.clip(total - np.arange(n), 0.0, 1.0)
        return cls(total * diagonal / 2, np.zeros(n), np.ones(n), start, diagonal, unit)

    def tolerance(self, beta: Floats, tol: float) -> float:
        """The gap to aim for at β: `tol`, or what rounding allows. Refuses a hopeless β."""
        largest = self.diagonal.max()
        with np.errstate(over="ignore"):
            terms = beta * np.sqrt(np.abs(self.diagonal)) * np.sqrt(largest)
            noise = 2 * EPSILON * float(np.linalg.norm(terms))
        hopeless = not noise <= max(tol, _MOST_NOISE) * self.unit
        if self.hard and (hopeless or np.abs(beta).max() >= self.upper.max()):
            raise NotSeparableError(
                "The classes are not separable with this kernel (or only by a margin too thin for "
                "float64), so no hard margin exists. Use a finite C, or a more flexible kernel."
            )
        if hopeless:
            raise SolverError(
                f"Kernel values up to {largest:.3g}, with coefficients up to {self.upper.max():.3g}"
                ", leave no digits for the margin. Standardise the data, or lower C."
            )
        return max(tol * self.unit, 2 * noise)

    def bias(self, beta: Floats, gradient: Floats) -> float:
        """The b that goes with an optimal β."""
        return kkt_bias(beta, gradient, self.lower, self.upper)
