"""Kernels on vectors that depend only on the difference a − b."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from kernellab.arrays import Floats, Objects
from kernellab.kernels import euclidean
from kernellab.kernels.base import Kernel
from kernellab.kernels.dot_products import Frame, cost_of_vectors, read_vectors
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.inputs import as_vectors
from kernellab.parameters import require_positive

_SAMPLE = 256


class _Decaying(Kernel):
    """k(a, b) = exp(−r), where r ≥ 0 is the kernel's `remoteness` of a and b."""

    sigma: float
    always_psd = True
    has_own_remoteness = True
    value_range = (0.0, 1.0)

    def __post_init__(self) -> None:
        require_positive("sigma", self.sigma)

    def diagonal(self, A: Embedding) -> Floats:
        return np.ones(len(A))

    def squared_distances(self, A: Embedding, B: Embedding) -> Floats:
        return self.from_remoteness(A, self.remoteness(A, B))

    def from_remoteness(self, A: Embedding, remoteness: Floats) -> Floats:
        return -2 * np.expm1(-remoteness)


class _Gaussian(_Decaying):
    def _coordinates(self, vectors: Floats) -> Floats:
        return vectors

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        vectors, layout = read_vectors(self, X, like)
        vectors = self._coordinates(vectors)
        origin = euclidean.middle(vectors) if like is None else like.shared.origin
        fields = euclidean.cloud(vectors, origin, float(self.sigma))
        cost = cost_of_vectors(vectors.shape[1])
        return Embedding(self, *fields, shared=Frame(layout, origin), cost=cost)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return euclidean.gaussian(A.fields, B.fields, float(self.sigma))

    def strip_times(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        return euclidean.gaussian_times(A.fields, B.fields, float(self.sigma), weights)

    def remoteness(self, A: Embedding, B: Embedding) -> Floats:
        gaps = euclidean.squared_gaps(A.fields, B.fields, float(self.sigma))
        gaps /= 2
        return gaps

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        wide = A.fields[1].max() < 1e-4 if like is None else isinstance(like.kernel, _WideGaussian)
        if not wide:
            return A
        return Embedding(_WideGaussian(self.sigma), *A.fields, shared=A.shared, cost=A.cost + 5)


@dataclass(eq=False, repr=False)
class _WideGaussian(_Gaussian):
    """A Gaussian seen from φ(origin), for a σ so wide that its values would all round to 1."""

    sigma: float

    def strip_times(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        return Kernel.strip_times(self, A, B, weights)

    def origin_dots(self, A: Embedding) -> Floats:
        return np.expm1(-A.fields[1])

    def block(self, A: Embedding, B: Embedding) -> Floats:
        shifts = self.origin_dots(A)[:, None] + self.origin_dots(B)
        return np.expm1(-self.remoteness(A, B)) - shifts

    def diagonal(self, A: Embedding) -> Floats:
        return -2 * self.origin_dots(A)


@dataclass(eq=False, repr=False)
class RBF(_Gaussian):
    """The Gaussian or radial basis function kernel, k(a, b) = exp(−‖a − b‖² / 2σ²).

    Parameters
    ----------
    sigma : float
        The width σ, in the units of the data. scikit-learn's ``gamma`` is 1 / 2σ².

    Examples
    --------
    >>> RBF(sigma=0.5**0.5)([[1.7e9]], [[1.7e9 + 1]]).round(6)
    array([[0.367879]])
    """

    sigma: float = 1.0

    @classmethod
    def from_data(cls, X: Objects) -> "RBF":
        """The RBF whose σ² is half the median squared distance between distinct points.

        Machines use it when they are given no kernel. Of more than 256 points, that many are
        measured, chosen in a way that does not depend on their order.

        Examples
        --------
        >>> RBF.from_data([[0, 0], [3, 3]])
        RBF(sigma=3.0)
        """
        vectors, _ = as_vectors(X, cls.__name__)
        sample = vectors if len(vectors) <= _SAMPLE else _spread_sample(vectors)
        if (sample == sample[0]).all():
            return cls()
        # A power of two as the unit keeps the squares in range, and changes no digit.
        reaches = np.abs(sample - euclidean.middle(sample)).max(axis=1)
        unit = np.ldexp(1.0, np.frexp(np.median(reaches[reaches > 0]))[1])
        squared = euclidean.squared_gaps_of_vectors(sample / unit, sample / unit)
        first_copies = np.flatnonzero((squared == 0).argmax(axis=1) == np.arange(len(sample)))
        if len(first_copies) < len(sample):
            squared = squared[np.ix_(first_copies, first_copies)]
        # Each pair appears twice, after the zeros of the diagonal.
        centre = (squared.size + len(squared)) // 2
        ordered = np.partition(squared.ravel(), centre)
        median = (ordered[:centre].max() + ordered[centre]) / 2
        return cls(float(unit * np.sqrt(median / 2)))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\exp\left(-\frac{{\|{a} - {b}\|^2}}{{2 \cdot {self.sigma:g}^2}}\right)"


def _spread_sample(vectors: Floats) -> Floats:
    """Distinct points, evenly spaced in their order along an arbitrary direction."""
    varies = vectors.max(axis=0) > vectors.min(axis=0)
    direction = varies * np.random.default_rng(0).standard_normal(vectors.shape[1])
    order = np.unique(np.einsum("ij,j->i", vectors, direction), return_index=True)[1]
    if len(order) > _SAMPLE:
        order = order[(2 * np.arange(_SAMPLE) + 1) * len(order) // (2 * _SAMPLE)]
    return vectors[order]


@dataclass(eq=False, repr=False)
class Periodic(_Gaussian):
    """k(a, b) = exp(−2 Σᵢ sin²(π (aᵢ − bᵢ) / period) / σ²).

    This is the RBF kernel after each coordinate is wound onto a circle, so it is valid in any
    number of dimensions.

    Parameters
    ----------
    period : float
        The distance after which values repeat.
    sigma : float
        The width σ, on a circle of radius 1.

    Examples
    --------
    >>> Periodic(period=7)([[0]], [[3.5], [7], [70]]).round(3)
    array([[0.135, 1.   , 1.   ]])
    """

    period: float = 1.0
    sigma: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("period", self.period)

    def _coordinates(self, vectors: Floats) -> Floats:
        # fmod is exact, so a time stamp keeps its phase however large it is.
        angles = 2 * np.pi * (np.fmod(vectors, self.period) / self.period)
        return np.hstack([np.cos(angles), np.sin(angles)])

    def formula(self, a: str = "a", b: str = "b") -> str:
        sine = rf"\sin^2\frac{{\pi ({a} - {b})_i}}{{{self.period:g}}}"
        return rf"\exp\left(-\frac{{2}}{{{self.sigma:g}^2}} \sum_i {sine}\right)"


@dataclass(eq=False, repr=False)
class Laplacian(_Decaying):
    """k(a, b) = exp(−‖a − b‖₁ / σ), with the city-block distance as in scikit-learn.

    Examples
    --------
    >>> Laplacian(sigma=3)([[0, 0]], [[1, 2]]).round(6)
    array([[0.367879]])
    """

    sigma: float = 1.0

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        vectors, layout = read_vectors(self, X, like)
        return Embedding(self, vectors.copy(), shared=Frame(layout), cost=2 + layout.width / 3)

    def remoteness(self, A: Embedding, B: Embedding) -> Floats:
        return cdist(A.fields[0], B.fields[0], "cityblock") / self.sigma

    def block(self, A: Embedding, B: Embedding) -> Floats:
        values = -self.remoteness(A, B)
        euclidean.exp_of_negatives(values.ravel())
        return values

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\exp\left(-\frac{{\|{a} - {b}\|_1}}{{{self.sigma:g}}}\right)"
