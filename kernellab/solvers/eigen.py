"""The eigenpairs of a centred Gram matrix, and how far rounding can move them."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.embedding import Embedding
from kernellab.engine.features import Features
from kernellab.engine.limits import room
from kernellab.engine.linalg import eigh_in_place
from kernellab.engine.threads import checkpoint, limited_blas, run_interruptibly
from kernellab.solvers.low_rank import PivotedCholesky, for_many_passes

# Residuals below this share of an eigenvalue leave about as much error in its eigenvector.
_RESIDUAL = 1e-10


class Eigenpairs(NamedTuple):
    """The largest come first."""

    #: An eigenvalue within its error of zero is exactly zero.
    values: Floats
    vectors: Floats
    #: How far rounding may have moved each eigenvalue.
    errors: Floats
    #: The centroid: its inner product with each point, or else its explicit features.
    centroid: Floats
    #: From explicit features, the directions in feature space too, as columns.
    axes: Floats | None = None


def eigenvalue_error(errors: Floats, size: float = 0.0) -> float:
    """The rounding in K, whose `errors` partly cancel, and in a solver on a matrix of this norm."""
    return 2 * float(errors.max() * np.linalg.norm(errors)) + 8 * EPSILON * size


def _listed(values: Floats, vectors: Floats, error: float, means: Floats) -> Eigenpairs:
    return Eigenpairs(values * (values > error), vectors, np.full(len(values), error), means)


def centre(K: Floats, weights: Floats | None = None) -> Floats:
    """Overwrite K with the Gram matrix of the points less their centroid. Returns K's row means."""
    shares = np.full(len(K), 1 / len(K)) if weights is None else weights / weights.sum()
    means = K @ shares
    K -= means[:, None]
    K -= means - means @ shares
    return means


def all_eigenpairs(K: Floats, means: Floats, phi: Embedding, weights: Floats) -> Eigenpairs:
    """The N − 1 pairs of the centred K, with row and column i times √weightsᵢ. K is used up."""
    n, roots = len(K), np.sqrt(weights)
    # The constant vector gets a negative eigenvalue, which sets it apart from the other zeros.
    K -= (np.average(phi.diag(), weights=weights) or 1.0) / n
    if np.any(weights != 1):
        K *= roots
        K *= roots[:, None]
    values, vectors = eigh_in_place(K)
    size = max(values[-1], abs(float(means @ weights)), n**0.5 * -values[0])
    error = eigenvalue_error(phi.rounding_error() * roots, size)
    return _listed(values[:0:-1], vectors[:, :0:-1], error, means)


def feature_eigenpairs(phi: Features, weights: Floats) -> Eigenpairs:
    """The same from explicit features, whose singular values keep twice the digits.

    There is at most one pair for each feature: the other eigenvalues are truly zero. Where a
    listed one is zero, so is its vector.
    """
    n, roots = len(phi), np.sqrt(weights)[:, None]
    centroid = np.average(phi.vectors, axis=0, weights=weights)
    centred = (phi.vectors - centroid) * roots
    errors = np.linalg.norm(phi.coordinate_errors() * roots, axis=0)
    errors += 4 * EPSILON * np.linalg.norm(centred, axis=0)
    (U, s, Vt), floor = run_interruptibly(
        int(np.cbrt(min(centred.shape) * centred.size)), lambda: _svd(centred)
    )
    moved = 4 * np.linalg.norm(Vt * errors, axis=1) + floor
    real = s > moved
    real[n - 1 :] = False
    if np.any(moved[real] > 1e-12 * s[real]):  # rounding has tilted them towards the constant
        Q, R = np.linalg.qr(np.column_stack([roots, U[:, real]]))
        U[:, real] = (Q * np.sign(R.diagonal()))[:, 1:]
    order = np.argsort(~real, kind="stable")[: n - 1]
    values, errors = s * s * real, moved * (2 * s + moved)
    return Eigenpairs(values[order], (U * real)[:, order], errors[order], centroid, Vt[order].T)


def _svd(F: Floats) -> tuple[tuple[Floats, ...], float]:
    """The thin SVD and its error, by Jacobi's method if the usual one would lose small columns."""
    sizes = np.linalg.norm(F, axis=0)
    if not sizes.any() or sizes.max() < 1e7 * sizes[sizes > 0].min():
        return np.linalg.svd(F, full_matrices=False), 8 * EPSILON * float(np.linalg.norm(sizes))
    tall = len(F) >= F.shape[1]
    s, U, V, scaling, _, _ = lapack.dgejsv(F if tall else F.T, joba=2, jobu=0, jobv=0, jobp=0)
    s *= scaling[0] / scaling[1]
    return (U, s, V.T) if tall else (V, s, U.T), 0.0


def leading_eigenpairs(phi: Embedding, wanted: int) -> Eigenpairs | None:
    """The largest pairs, from passes over K; or None if they come too slowly.

    This is Davidson's block method. A factor of low rank gives the start, and turns each residual
    into a good correction. A block cannot miss a repeated eigenvalue, and symmetric data such as
    rings has them.
    """
    n, random = len(phi), np.random.default_rng(0)
    # Once K outgrows the cache, a pass over it takes hardly longer for a few more vectors.
    width = wanted if n < 1000 else wanted + 3
    points, error = for_many_passes(phi), eigenvalue_error(phi.rounding_error(), phi.diag().sum())
    # Staying orthogonal to the constant vector, the first of the basis, is what centres K.
    basis, images = np.full((1, n), n**-0.5), np.empty((0, n))
    with limited_blas():
        others, axes = _approximate(phi, min(n // 10, 400 + 5 * width), random)
        block = random.standard_normal((width, n)) * 1e-3 / n**0.5
        block[: len(axes)] += axes[:width]
        others, axes = others[width:], axes[width:]
        while len(basis) + len(block) <= 1 + min(n // 3, 60 * width, room() // (2 * n)):
            basis = np.vstack([basis, _orthonormal(block, basis)])
            images = np.vstack([images, points.dot(points, basis[len(images) :].T.copy()).T])
            values, mixtures = np.linalg.eigh(images[1:] @ basis[1:].T)
            values, mixtures = values[::-1][:width], mixtures[:, ::-1][:, :width].T
            vectors, residuals = mixtures @ basis[1:], mixtures @ images[1:]
            residuals -= residuals.mean(axis=1, keepdims=True) + values[:, None] * vectors
            aims = _RESIDUAL * np.abs(values) + error * n**0.5 / 2 + 1e-300
            excess = np.linalg.norm(residuals, axis=1) / aims
            if excess[:wanted].max() <= 1:
                return _listed(values[:wanted], vectors[:wanted].T, error, images[0] / n**0.5)
            checkpoint("eigenvectors")
            # The correction is (λ − K)⁻¹ times the residual, with the factor in the place of K.
            block, values = residuals[excess > 1], np.abs(values[excess > 1, None]) + error
            block += (block @ axes.T) * (others / np.maximum(values - others, values / 20)) @ axes
    return None


def _approximate(phi: Embedding, rank: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The eigenvalues of a centred K of low rank, and their eigenvectors as rows."""
    F = PivotedCholesky(phi, rank, random).fill().F
    F -= F.mean(axis=1, keepdims=True)
    values, mixtures = np.linalg.eigh(F @ F.T)
    clear = np.flatnonzero(values > 1e-9 * values.max(initial=0.0))[::-1]
    return values[clear], (mixtures[:, clear] / np.sqrt(values[clear])).T @ F


def _orthonormal(block: Floats, known: Floats) -> Floats:
    """Orthonormal rows, orthogonal to `known`, that with it span the rows of `block`."""
    for _ in range(3):  # a row that was nearly in the span needs a second pass
        block = block - (block @ known.T) @ known
        block = qr(block.T, mode="economic", check_finite=False)[0].T
        if np.abs(block @ known.T).max() < 1e-13:
            break
    return block
