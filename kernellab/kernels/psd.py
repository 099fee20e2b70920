"""Testing Gram matrices for positive semi-definiteness."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.embedding import Embedding, never_negative, tested_gram
from kernellab.engine.limits import require_room
from kernellab.engine.precision import evenly
from kernellab.engine.threads import run_interruptibly
from kernellab.engine.tiles import cuts
from kernellab.engine.validity import ALLOWANCE, epsilon_of, invalid_kernel, require_symmetric
from kernellab.inputs.parameters import NOT_NEGATIVE
from kernellab.saved import SavedByName


@dataclass(frozen=True, eq=False)
class PSDReport(SavedByName):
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


def as_symmetric_matrix(K: ArrayLike) -> Floats:
    """K as a float64 matrix that is symmetric to its last digits, or a refusal. It may be K."""
    matrix = np.asarray(K, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise ValueError(f"The matrix must be square and not empty, but has shape {matrix.shape}.")
    matrix = np.ascontiguousarray(matrix.T if matrix.flags.f_contiguous else matrix)
    if is_symmetric(matrix):
        return matrix
    if not np.isfinite(matrix).all():
        raise ValueError("The matrix contains NaN or infinity: every entry must be finite.")
    require_symmetric(matrix, matrix.T, "The matrix")
    return matrix / 2 + matrix.T / 2


def is_symmetric(K: Floats) -> bool:
    """Whether K is finite, and equals its transpose but for the last digits."""
    # Kv = Kᵀv for a random v (Freivalds), since reading K by columns would take much longer.
    lengths, z = np.sqrt(np.abs(K.diagonal())), np.random.default_rng(0).normal(size=len(K))
    with np.errstate(all="ignore"):
        v = (z + np.sign(z)) / np.where(lengths > 0, lengths, 1.0)
        return bool(np.all(np.abs(K @ v - v @ K) < 4 * EPSILON * len(K) * lengths + 1e-300))


def check_psd(K: ArrayLike, tol: float | None = None) -> PSDReport:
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
    NOT_NEGATIVE("tol", tol)
    rows = np.shape(K)[0] if np.ndim(K) else 1
    require_room(rows, rows, "check_psd", "Test the Gram matrix of a sample of the objects.")
    matrix = as_symmetric_matrix(K)
    eigenvalues = run_interruptibly(rows, lambda: np.linalg.eigvalsh(matrix))
    if eigenvalues[0] >= -tol * np.abs(eigenvalues).max():
        return PSDReport(True, float(eigenvalues[0]), None)
    witness = run_interruptibly(rows, lambda: np.linalg.eigh(matrix)).eigenvectors[:, 0]
    leading = np.flatnonzero(np.abs(witness) > 1e-6)[0]
    return PSDReport(False, float(eigenvalues[0]), witness * np.sign(witness[leading]))


def tested(points: Embedding) -> Embedding:
    """Test an unproven kernel on all the points, or on a sample and on a few pairs for the rest."""
    most, partners = (2000, 16) if points.is_compiled else (200, 2)
    if len(points) <= most:
        tested_gram(points)
        return points._with(is_proven=True)
    drawn = np.random.default_rng(0).permutation(len(points))[: min(most, 500)]
    tested_gram(points[np.sort(drawn)])
    diagonal, few = points.diag(), evenly(len(points), partners)
    if diagonal.min() < -ALLOWANCE * np.median(np.abs(diagonal)):
        raise invalid_kernel(points.kernel, f"k(a, a) comes out as {diagonal.min():.4g}")
    for rows in cuts(len(points), 10_000):
        values, norms = points[rows].gram(points[few]), diagonal[rows, None] + diagonal[few]
        require_symmetric(values, points[few].gram(points[rows]).T, points.kernel)
        never_negative(norms - 2 * values, norms, points, epsilon_of(values))
    return points
