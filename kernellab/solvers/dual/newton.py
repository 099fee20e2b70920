"""Exact steps on the free coefficients, for the narrow valleys in which SMO only zigzags."""

import numpy as np
from scipy.linalg import lapack

from kernellab.arrays import Floats
from kernellab.engine.linalg import jittered_cholesky
from kernellab.engine.loops import compiled


def newton_steps(K: Floats, beta: Floats, gradient: Floats, lower: Floats, upper: Floats) -> int:
    """Move the free coefficients to their joint optimum, fixing each that meets a bound on the way.

    `beta` and `gradient` are updated in place. Returns how many were free.
    """
    free = np.flatnonzero((beta > lower) & (beta < upper))
    if len(free) < 2:
        return len(free)
    rows = K.take(free, axis=0)
    face, moved = rows.take(free, axis=1), beta[free]
    # A constant added to the matrix changes no move that keeps Σβ, and makes it less singular.
    R = jittered_cholesky(face + (face.diagonal().max() or 1.0))
    W = np.triu(lapack.dtrtri(R.T, lower=True, overwrite_c=True)[0].T)
    _descend(face, W, moved, gradient[free], lower[free], upper[free])
    gradient -= (moved - beta[free]) @ rows
    beta[free] = moved
    return len(free)


@compiled("reassoc", "contract")
def _descend(
    K: Floats, W: Floats, beta: Floats, gradient: Floats, lower: Floats, upper: Floats
) -> None:
    """Newton's direction is WWᵀ times the gradient, where WWᵀ inverts K on the moves allowed."""
    free, full_steps = np.ones(len(beta)), 0  # 1 for a free coefficient, and 0 once it is fixed
    _constrain(W, free @ W)  # Σβ
    while full_steps < 2 and free.sum() > 1:  # the second full step corrects the first's rounding
        slopes = (gradient - gradient @ free / free.sum()) * free
        direction = (W @ (slopes @ W)) * free
        direction -= direction.sum() / free.sum() * free
        slope, pull = slopes @ direction, K @ direction
        if not slope > 0:
            return
        length, stopper = slope / max(pull @ direction, 0.0), -1
        bounds = np.where(direction > 0, upper, lower)
        for t, room in enumerate((bounds - beta) / direction):
            if direction[t] != 0 and room <= length:
                length, stopper = room, t
        for t in range(len(beta)):
            beta[t] = min(max(beta[t] + length * direction[t], lower[t]), upper[t])
            gradient[t] -= length * pull[t]
        if stopper < 0:
            full_steps += 1
        else:
            beta[stopper], free[stopper] = bounds[stopper], 0.0
            _constrain(W, W[stopper].copy())


@compiled("reassoc", "contract")
def _constrain(W: Floats, w: Floats) -> None:
    """Project the rows of W away from w = aᵀW, so that no later move changes aᵀβ."""
    for t, share in enumerate(W @ w / (w @ w)):
        for k in range(len(w)):
            W[t, k] -= share * w[k]
