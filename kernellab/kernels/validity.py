"""Testing Gram matrices for positive semi-definiteness."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.linalg import eigvalsh, lapack

from kernellab.arrays import EPSILON, Floats
from kernellab.errors import InvalidKernelError
from kernellab.kernels.tiles import is_compiled, require_symmetric
from kernellab.limits import require_room
from kernellab.parameters import require_non_negative
from kernellab.threads import blas_for

if TYPE_CHECKING:
    from kernellab.kernels.base import Kernel
    from kernellab.kernels.embedding import Embedding


@dataclass(frozen=True, eq=False)
class PSDReport:
    """The verdict of `check_psd`. It is true if the matrix passed.

    Attributes
    ----------
    is_psd : bool
    min_eigenvalue : float
    witness : array or None
        If the matrix failed, a unit vector c with cᵀKc < 0.
    """

    is_psd: bool
    min_eigenvalue: float
    witness: Floats | None

    def __bool__(self) -> bool:
        return self.is_psd

    def __repr__(self) -> str:
        if self.is_psd:  # its lowest eigenvalue is often rounding noise, which would mislead
            return "<positive semi-definite>"
        return f"<not positive semi-definite: eigenvalue {self.min_eigenvalue:.4g}>"


def as_symmetric_matrix(K: Any) -> Floats:
    """K as an exactly symmetric float64 matrix, if it is square, finite and symmetric."""
    matrix = np.asarray(K, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise ValueError(f"The matrix must be square and not empty, but has shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise ValueError("The matrix contains NaN or infinity: every entry must be finite.")
    if np.array_equal(matrix, matrix.T):
        return matrix
    require_symmetric(matrix, "The matrix")
    return matrix / 2 + matrix.T / 2


def check_psd(K: Any, tol: float | None = None) -> PSDReport:
    """Test whether a symmetric matrix is positive semi-definite.

    Parameters
    ----------
    K : array of shape (n, n)
    tol : float, optional
        How far below zero an eigenvalue may lie, as a share of the largest in size. The default
        allows for rounding: 1e-10, or 2e-6 for a float32 matrix.

    Examples
    --------
    >>> report = check_psd([[1, 2], [2, 1]])
    >>> report
    <not positive semi-definite: eigenvalue -1>
    >>> report.witness.round(3)
    array([ 0.707, -0.707])
    """
    if tol is None:
        tol = 2e-6 if np.asarray(K).dtype == np.float32 else 1e-10
    require_non_negative("tol", tol)
    rows = np.shape(K)[0] if np.ndim(K) else 1
    require_room(rows, rows, "check_psd", "Test the Gram matrix of a sample of the objects.")
    matrix = as_symmetric_matrix(K)
    with blas_for(rows):
        eigenvalues = np.linalg.eigvalsh(matrix)
        if eigenvalues[0] >= -tol * np.abs(eigenvalues).max():
            return PSDReport(True, float(eigenvalues[0]), None)
        witness = np.linalg.eigh(matrix).eigenvectors[:, 0]
    leading = np.flatnonzero(np.abs(witness) > 1e-6)[0]
    return PSDReport(False, float(eigenvalues[0]), witness * np.sign(witness[leading]))


def invalid_kernel(kernel: Kernel, evidence: str) -> InvalidKernelError:
    """The one error that everything raises on finding a kernel invalid."""
    return InvalidKernelError(
        f"The kernel {kernel!r} is not positive semi-definite on these objects: {evidence}. "
        "So it is no dot product in any feature space. Use a valid kernel such as RBF, or build "
        "one by the construction rules; check_psd(kernel(X)) shows where this one fails."
    )


def never_negative(squared: Floats, lengths: Floats, kernel: Kernel) -> Floats:
    """Squared distances, cleared in place of the rounding in k(a, a) + k(b, b) = `lengths`."""
    if not kernel.always_psd and np.any(squared < -1e-6 * np.abs(lengths)):
        raise invalid_kernel(kernel, f"a squared distance comes out as {squared.min():.4g}")
    return np.maximum(squared, 0.0, out=squared)


def require_psd(K: Floats, kernel: Kernel) -> None:
    """Refuse `kernel` if its Gram matrix K is indefinite by more than float32 could explain."""
    if kernel.always_psd:
        return
    # Each object is allowed for by its own size, so that one huge object hides no fault elsewhere.
    sizes, largest = np.abs(K.diagonal()), np.abs(K).max()
    allowance = np.sqrt(len(K)) * (1e-6 * np.maximum(sizes, np.median(sizes)) + 1e-13 * largest)
    lifted = K.copy()
    lifted.flat[:: len(K) + 1] += allowance
    with blas_for(len(K)):
        if largest > 0 and lapack.dpotrf(lifted.T, overwrite_a=True)[1] != 0:
            lowest = eigvalsh(K, subset_by_index=(0, 0))[0]
            raise invalid_kernel(kernel, f"their Gram matrix has the eigenvalue {lowest:.4g}")


def require_valid(points: Embedding) -> None:
    """Test an unproven kernel on the points: on all of them, or on as many as are quickly done."""
    if points.kernel.always_psd:
        return
    diagonal = points.diag()
    most = 2000 if is_compiled(points) else 200
    if len(points) > most:
        points = points[np.sort(np.random.default_rng(0).choice(len(points), most, replace=False))]
    require_psd(points.gram(), points.kernel)
    if diagonal.min() < -1e-6 * np.abs(diagonal).max():
        raise invalid_kernel(points.kernel, f"k(a, a) comes out as {diagonal.min():.4g}")


def require_resolved(points: Embedding, prepared: Embedding) -> None:
    """Refuse objects that differ, but whose points are so close that rounding would decide."""
    lengths = points.diag()
    dots = points.dot(points[:1], np.ones(1))
    if (lengths - 2 * dots + lengths[0]).max() > 1e-11 * lengths.max():
        return
    if np.ptp(dots) > 1e3 * EPSILON * lengths.max() or _holds_different_vectors(prepared):
        raise ValueError(
            f"{points.kernel!r} cannot tell these objects apart: the distances between them are "
            "lost in rounding. Standardise the data first."
        )


def _holds_different_vectors(field: Any) -> bool:
    if isinstance(field, np.ndarray):
        return field.ndim == 2 and field.dtype.kind == "f" and bool((field != field[0]).any())
    return any(map(_holds_different_vectors, getattr(field, "fields", ())))
