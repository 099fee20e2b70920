"""Kernels on vectors that are a function of the dot product."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from kernellab.arrays import Floats, Objects
from kernellab.kernels import euclidean
from kernellab.kernels.algebra import whole_power
from kernellab.kernels.base import Kernel
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.inputs import Layout, as_vectors
from kernellab.kernels.validity import check_psd
from kernellab.parameters import require_non_negative, require_positive, require_real, require_whole


class Frame(NamedTuple):
    """What an embedding of vectors shares: their columns, and the point they are measured from."""

    layout: Layout
    origin: Floats | None = None


def read_vectors(kernel: Kernel, X: Objects, like: Embedding | None) -> tuple[Floats, Layout]:
    """X as vectors, with the columns of `like` if there is one."""
    return as_vectors(X, type(kernel).__name__, like.shared.layout if like else None)


def cost_of_vectors(width: int) -> float:
    """Roughly the nanoseconds for one kernel value that comes from a matrix product."""
    return 0.6 + width / 50


class _OfDotProduct(Kernel):
    """k(a, b) = g(⟨a, b⟩)."""

    def g(self, dots: Floats) -> Floats:
        """The kernel's values from the dot products, which may be overwritten."""
        return dots

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        vectors, layout = read_vectors(self, X, like)
        cost = cost_of_vectors(layout.width)
        return Embedding(self, self._coordinates(vectors), shared=Frame(layout), cost=cost)

    def _coordinates(self, vectors: Floats) -> Floats:
        return vectors.copy()

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return self.g(A.fields[0] @ B.fields[0].T)

    def diagonal(self, A: Embedding) -> Floats:
        return self.g(np.einsum("ij,ij->i", A.fields[0], A.fields[0]))


@dataclass(eq=False, repr=False)
class Linear(_OfDotProduct):
    """The dot product itself, k(a, b) = aᵀ A b.

    Parameters
    ----------
    A : array of shape (d, d), optional
        Symmetric and positive semi-definite. The identity by default.

    Examples
    --------
    >>> Linear()([[1, 2], [3, 4]])
    array([[ 5., 11.],
           [11., 25.]])
    """

    A: Any = None
    always_psd = True
    has_coordinates = True
    has_own_remoteness = True

    def __post_init__(self) -> None:
        self._root = None if self.A is None else _square_root(self.A)

    def _coordinates(self, vectors: Floats) -> Floats:
        if self._root is None:
            return vectors.copy()
        if vectors.shape[1] != len(self._root):
            size = len(self._root)
            raise ValueError(
                f"A is {size} × {size}, but the vectors have {vectors.shape[1]} columns."
            )
        return vectors @ self._root

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        return A.fields[0] @ (B.fields[0].T @ weights)

    def named_features(self, X: Objects) -> NamedFeatures:
        points = self.prepare(X)
        layout = points.shared.layout
        names = layout.names or [getattr(X, "name", None) or f"x{i}" for i in range(layout.width)]
        if self.A is not None:
            names = [f"axis {i} of A" for i in range(layout.width)]
        return sparse.csr_array(points.fields[0]), list(names)

    def squared_distances(self, A: Embedding, B: Embedding) -> Floats:
        return euclidean.squared_gaps_of_vectors(A.fields[0], B.fields[0])

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        origin = euclidean.middle(A.fields[0]) if like is None else like.shared.origin
        frame = A.shared._replace(origin=origin)
        return Embedding(self, A.fields[0] - origin, shared=frame, cost=A.cost)

    def origin_dots(self, A: Embedding) -> Floats:
        return A.fields[0] @ A.shared.origin

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\langle {a}, {b} \rangle" if self.A is None else rf"{{{a}}}^\top A \, {b}"


def _square_root(matrix: Any) -> Floats:
    """R with R Rᵀ = A, so that aᵀ A b is the plain dot product of Rᵀa and Rᵀb."""
    A = np.asarray(matrix, dtype=np.float64)
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise ValueError(f"A must be a square matrix, not of shape {A.shape}.")
    # A unit diagonal keeps columns in small units from drowning in the rounding of the others.
    units = np.sqrt(np.abs(np.diag(A)))
    units[units == 0] = 1.0
    balanced = A / units / units[:, None]
    if not check_psd(balanced, tol=1e-9).is_psd:
        lowest = np.linalg.eigvalsh(A)[0]
        raise ValueError(f"A must be positive semi-definite, but has the eigenvalue {lowest:.4g}.")
    eigenvalues, eigenvectors = np.linalg.eigh(balanced)
    return units[:, None] * eigenvectors * np.sqrt(np.maximum(eigenvalues, 0.0))


def _affine_formula(scale: float, offset: float, a: str, b: str) -> str:
    factor = "" if scale == 1 else f"{scale:g} "
    constant = "" if offset == 0 else f" {'-' if offset < 0 else '+'} {abs(offset):g}"
    return rf"\left({factor}\langle {a}, {b} \rangle{constant}\right)"


@dataclass(eq=False, repr=False)
class Polynomial(_OfDotProduct):
    """k(a, b) = (scale · ⟨a, b⟩ + offset) ^ degree.

    Parameters
    ----------
    degree : int
        A whole number: other powers are not valid kernels.
    offset : float
        Not negative. With 0 the features are the monomials of exactly this degree.
    scale : float
        Positive.

    Examples
    --------
    >>> Polynomial(degree=2, offset=0)([[1, 2]], [[3, 4]])
    array([[121.]])
    """

    degree: int = 2
    offset: float = 1.0
    scale: float = 1.0
    always_psd = True

    def __post_init__(self) -> None:
        reason = "Otherwise the kernel is not positive semi-definite."
        require_whole("degree", self.degree, reason=reason)
        require_non_negative("offset", self.offset, reason)
        require_positive("scale", self.scale)

    def g(self, dots: Floats) -> Floats:
        dots *= self.scale
        dots += self.offset
        return whole_power(dots, int(self.degree))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return f"{_affine_formula(self.scale, self.offset, a, b)}^{{{int(self.degree)}}}"


@dataclass(eq=False, repr=False)
class Sigmoid(_OfDotProduct):
    """k(a, b) = tanh(scale · ⟨a, b⟩ + offset). Not a valid kernel: it is here to be studied.

    Examples
    --------
    >>> check_psd(Sigmoid(scale=2, offset=1)([[1], [2]])).is_psd
    False
    """

    scale: float = 1.0
    offset: float = 0.0
    value_range = (-1.0, 1.0)

    def __post_init__(self) -> None:
        require_real("scale", self.scale)
        require_real("offset", self.offset)

    def g(self, dots: Floats) -> Floats:
        return np.tanh(self.scale * dots + self.offset)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\tanh{_affine_formula(self.scale, self.offset, a, b)}"
