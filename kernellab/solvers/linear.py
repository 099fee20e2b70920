"""The linear system of ridge regression."""

from scipy.linalg import lapack

from kernellab.arrays import Floats


def solve_shifted(K: Floats, alpha: float, right: Floats) -> Floats | None:
    """Solve (K + alpha I) x = right, overwriting K. If that is not definite, K is left whole."""
    diagonal = K.diagonal().copy()
    K.flat[:: len(K) + 1] += alpha
    factor, failed = lapack.dpotrf(K.T, lower=True, clean=False, overwrite_a=True)
    if not failed:
        return lapack.dpotrs(factor, right, lower=True)[0]
    for row in range(len(K)):  # the factorisation has touched only the upper triangle
        K[row, row], K[row, row + 1 :] = diagonal[row], K[row + 1 :, row]
    return None
