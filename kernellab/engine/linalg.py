"""Factorisations in place that let go of Python's lock, so that Ctrl-C is heard while they run.

SciPy's wrappers of LAPACK hold the lock, and NumPy's copy the matrix.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg import lapack

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.threads import run_interruptibly


@cache
def _routine(name: str, n_arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)


def _succeeds(name: str, options: str, K: Floats, *rest: Any) -> bool:
    """Call LAPACK, which takes the address of everything, and ends with a code for failure."""
    if K.dtype != np.float64 or not K.flags.c_contiguous:
        raise TypeError("The matrix must be float64, and contiguous by rows.")
    given: Any = len(K), K, len(K), *rest
    failure = ctypes.c_int()
    addresses = [ctypes.byref(ctypes.c_int(x)) if type(x) is int else x.ctypes for x in given]
    arguments = *map(str.encode, options), *addresses, ctypes.byref(failure)
    run_interruptibly(len(K), lambda: _routine(name, len(arguments))(*arguments))
    return not failure.value


def cholesky_in_place(K: Floats) -> bool:
    """Overwrite the upper triangle of K with R, where RᵀR = K. Returns whether K was definite."""
    return _succeeds("dpotrf", "L", K)


def cholesky_solve(R: Floats, right: Floats) -> Floats:
    """Solve RᵀR x = right."""
    return lapack.dpotrs(R.T, right, lower=True)[0]


def invert_in_place(R: Floats) -> None:
    """Overwrite the R that `cholesky_in_place` left with the upper triangle of (RᵀR)⁻¹."""
    _succeeds("dpotri", "L", R)


def jittered_cholesky(
    K: Floats, shift: Floats | float = 0.0, least: float = 1.0, out: Floats | None = None
) -> Floats:
    """R, in the upper triangle, with RᵀR = K + diag(shift) + whatever ridge rounding calls for.

    The first ridge that is tried is `least` times the typical rounding error.
    """
    R = np.empty(K.shape) if out is None else out
    rounding = 4 * EPSILON * len(K) * (K.diagonal().max() or 1.0)
    for ridge in rounding * np.append(least, 100.0 ** np.arange(least, 9)):
        np.copyto(R, K)
        R.flat[:: len(K) + 1] += shift + ridge
        if cholesky_in_place(R):
            return R
    raise ArithmeticError("The matrix is not positive semi-definite.")


def eigh_in_place(K: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of K, the smallest first, and their eigenvectors as columns in its memory."""
    n, values = len(K), np.empty(len(K))
    work, indices = np.empty(2 * n * (n + 40) + 8192), np.empty(5 * n + 3, np.intc)
    if not _succeeds("dsyevd", "VL", K, values, work, len(work), indices, len(indices)):
        raise ArithmeticError("The eigenvalues did not converge.")
    return values, K.T
