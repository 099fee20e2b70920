"""The dual as a quadratic programme for cvxopt: the taught solver, and the reference."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import blas

from kernellab.arrays import Floats
from kernellab.engine.linalg import jittered_cholesky
from kernellab.engine.threads import checkpoint
from kernellab.errors import SolverError
from kernellab.solvers.dual.newton import newton_steps
from kernellab.solvers.dual.problem import Dual, Solution
from kernellab.solvers.dual.smo import solve_on_matrix

_OPTIONS = {"show_progress": False, "abstol": 1e-9, "reltol": 1e-8, "feastol": 1e-8, "maxiters": 60}


def solve_qp(K: Floats, dual: Dual, tol: float) -> Solution:
    """Solve with cvxopt, put its answer exactly on the bounds, and check the KKT conditions.

    cvxopt's "optimal" is not taken on trust. Where the conditions fail on a fresh gradient, exact
    steps correct β.
    """
    beta, steps = _interior_point(K, dual)
    newton_steps(K, beta, dual.p - K @ beta, dual.lower, dual.upper)
    if solution := solve_on_matrix(K, dual, beta, tol, work=1e8 + 8000 * len(K) ** 2):
        return solution._replace(steps=steps)
    raise SolverError(
        "The KKT conditions cannot be met: the problem is too ill-conditioned. Standardise the "
        "data, or lower C."
    )


def _interior_point(K: Floats, dual: Dual) -> tuple[Floats, int]:
    """cvxopt's answer as a feasible β, and its number of iterations.

    It solves for x = sign · β / scale ≥ 0, where `scale` makes the problem's numbers of order 1
    whatever the units of the data: cvxopt's stopping rules are partly absolute.
    """
    import cvxopt

    n, sign, width = len(K), np.where(dual.upper > 0, 1.0, -1.0), dual.upper - dual.lower
    scale = min(width.max(), dual.unit / (K.diagonal().max() or 1.0))
    # Minimise ½ xᵀPx + qᵀx subject to Gx ≤ h and Ax = b. G is one diagonal for each kind of bound.
    P = cvxopt.matrix(K * sign * (sign[:, None] * scale / dual.unit))
    q = cvxopt.matrix(-sign * dual.p / dual.unit)
    diagonals = np.array([-np.ones(n)] if dual.hard else [-np.ones(n), scale / width])
    G = cvxopt.sparse([cvxopt.spdiag(each.tolist()) for each in diagonals])
    h = cvxopt.matrix(1.0 * (diagonals.ravel() > 0))
    A, b = cvxopt.matrix(sign[None, :]), cvxopt.matrix(dual.start.sum() / scale)
    kktsolver = partial(_kkt_solver, np.asarray(P).T, diagonals, sign, np.empty((n, n)))
    try:
        answer = cvxopt.solvers.qp(P, q, G, h, A, b, kktsolver=kktsolver, options=_OPTIONS)
    except (ArithmeticError, ValueError):  # as when an impossible hard margin runs off to infinity
        return dual.start.copy(), 0
    # A bound is met where its slack has become smaller than its multiplier.
    met = (_vector(answer["s"]) < _vector(answer["z"])).reshape(-1, n)
    alpha = np.clip(np.nan_to_num(_vector(answer["x"]) * scale), 0.0, width)
    if not dual.hard:
        alpha = np.where(met[1], width, alpha)
    beta = sign * np.where(met[0] & (alpha < width / 2), 0.0, alpha)
    return dual.rebalanced(beta), answer["iterations"] + 1


def _vector(matrix: Any) -> Floats:
    """A view of a cvxopt column."""
    return np.asarray(matrix)[:, 0]


def _kkt_solver(P: Floats, G: Floats, A: Floats, R: Floats, W: Any) -> Callable[..., None]:
    """Factor P + GᵀW⁻²G, and return the function with which cvxopt finds its next step.

    G and the scaling W are diagonals, so this is one Cholesky factorisation of an n × n matrix.
    Each overwrites R, since cvxopt would keep the earlier ones in memory.
    """
    checkpoint("QP")
    inverse = _vector(W["di"]).reshape(G.shape).copy()
    L = jittered_cholesky(P, ((G * inverse) ** 2).sum(axis=0), out=R).T

    def divide(right: Floats) -> Floats:
        return blas.dtrsv(L, blas.dtrsv(L, right, lower=True), lower=True, trans=True)

    along_A = divide(A)

    def solve(x: Any, y: Any, z: Any) -> None:
        x, y, z = _vector(x), _vector(y), _vector(z).reshape(G.shape)
        unconstrained = divide(x + (G * inverse**2 * z).sum(axis=0))
        y[0] = (A @ unconstrained - y[0]) / (A @ along_A)
        x[:] = unconstrained - y[0] * along_A
        z[:] = inverse * (G * x - z)

    return solve
