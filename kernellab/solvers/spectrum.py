"""Eigenvalues and eigenvectors of the centred Gram matrix."""

import numpy as np
from scipy.linalg import eigh, qr

from kernellab.arrays import EPSILON, Floats
from kernellab.kernels.tiles import cuts
from kernellab.threads import blas_for, serial_blas, spread

# Residuals below this share of an eigenvalue leave about as much error in its eigenvector.
_RESIDUAL = 1e-10


def rounding_level(largest: float, n: int) -> float:
    """The size below which an eigenvalue cannot be told from zero."""
    return 4 * EPSILON * np.sqrt(n) * largest


def centred_spectrum(K: Floats) -> tuple[Floats, Floats]:
    """All N − 1 eigenpairs of the centred K whose vectors sum to zero, largest first.

    Eigenvalues within rounding of zero are exactly zero. K is overwritten.
    """
    n, size = len(K), float(K.diagonal().mean()) or 1.0
    means = K.mean(axis=1)
    K -= means[:, None]
    # The constant vector gets the eigenvalue −size, which sets it apart from the other zeros.
    K -= means - means.mean() + size / n
    with blas_for(n):
        values, vectors = eigh(K.T, overwrite_a=True, check_finite=False, driver="evd")
    values, vectors = values[:0:-1], vectors[:, :0:-1]
    return _zeroed(values, max(values.max(initial=size), n * means.mean()), n), vectors


def leading_spectrum(K: Floats, wanted: int) -> tuple[Floats, Floats] | None:
    """The largest eigenpairs of the centred K, or None if the whole spectrum would be quicker.

    This is block Lanczos. Unlike Lanczos on one vector, it cannot miss a repeated eigenvalue, and
    symmetric data such as rings has them.
    """
    n, trace = len(K), K.trace()
    # Once K outgrows the cache, a pass over it takes hardly longer for a few more vectors.
    width = wanted if n < 1000 else max(8, wanted + 3)
    most = min(n // 3, 60 * width)
    basis, small = np.empty((most + 1, n)), np.zeros((most, most))
    basis[0] = n**-0.5  # staying orthogonal to the constant vector is what centres K
    block = _orthonormal(np.random.default_rng(0).standard_normal((width, n)), basis[:1])
    with serial_blas():
        for end in range(width, most + 1, width):
            basis[end + 1 - width : end + 1] = block
            known = basis[: end + 1]
            image = _times(block, K)
            overlaps = image @ known.T
            small[end - width : end, :end] = overlaps[:, 1:]
            image -= overlaps @ known
            block = _orthonormal(image, known)
            if n < 1000 and end % (4 * width):  # here a test costs more than a step
                continue
            values, mixtures = eigh(small[:end, :end], subset_by_index=(end - wanted, end - 1))
            # Only the newest block's image reaches outside the basis.
            residuals = np.linalg.norm(mixtures[-width:].T @ image, axis=1)
            if np.all(residuals <= _RESIDUAL * values + rounding_level(trace, n)):
                return _zeroed(values[::-1], trace, n), known[1:].T @ mixtures[:, ::-1]
    return None


def _times(block: Floats, K: Floats) -> Floats:
    """block @ K, for a symmetric K."""
    strips = cuts(len(K), max(64, 1_000_000 // len(K)))
    return np.hstack(spread(lambda rows: block @ K[rows].T, strips, "Eigenvectors"))


def _orthonormal(block: Floats, known: Floats) -> Floats:
    """Orthonormal rows, orthogonal to `known`, that with it span the rows of `block`."""
    for _ in range(3):  # a row that was nearly in the span needs a second pass
        block = block - (block @ known.T) @ known
        block = qr(block.T, mode="economic", check_finite=False)[0].T
        if np.abs(block @ known.T).max() < 1e-13:
            break
    return block


def _zeroed(values: Floats, largest: float, n: int) -> Floats:
    return np.where(values > rounding_level(largest, n), values, 0.0)
