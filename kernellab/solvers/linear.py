"""Cholesky factorisations of Gram matrices."""

import numpy as np
from scipy.linalg import lapack

from kernellab.arrays import Floats, Indices
from kernellab.threads import blas_for


def solve_shifted(K: Floats, alpha: float, right: Floats) -> Floats | None:
    """Solve (K + alpha I) x = right, overwriting K. If that is not definite, K is left whole."""
    diagonal = K.diagonal().copy()
    K.flat[:: len(K) + 1] += alpha
    with blas_for(len(K)):
        factor, failed = lapack.dpotrf(K.T, lower=True, clean=False, overwrite_a=True)
    if not failed:
        return lapack.dpotrs(factor, right, lower=True)[0]
    for row in range(len(K)):  # the factorisation has touched only the upper triangle
        K[row, row], K[row, row + 1 :] = diagonal[row], K[row + 1 :, row]
    return None


def inverse_factor(K: Floats) -> tuple[Indices, Floats]:
    """An order of the points, and R⁻¹, where RᵀR is the Gram matrix of the first that span all.

    Pivoting takes next whichever point is furthest from the span so far, while any is.
    """
    with blas_for(len(K)):
        factor, pivots, rank, _ = lapack.dpstrf(K, tol=1e-13 * K.diagonal().max())
        inverse = lapack.dtrtri(factor[:rank, :rank])[0] if rank else np.zeros((0, 0))
    return pivots.astype(np.intp) - 1, np.ascontiguousarray(np.triu(inverse))
