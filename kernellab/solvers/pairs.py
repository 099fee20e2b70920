"""The SVM's dual for every pair of classes."""

import itertools
from typing import NamedTuple

import numpy as np
from numba import njit

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.tiles import is_compiled
from kernellab.kernels.validity import require_psd
from kernellab.solvers.choice import solve
from kernellab.solvers.problem import Dual
from kernellab.solvers.steps import EXACT_TOL, EXACT_UP_TO, kkt_bias, smo_steps
from kernellab.threads import spread

# Classes up to this size are solved many at a time, on one Gram matrix for two groups of them.
_SMALL_CLASS = 256
_GROUP = 512


class Boundaries(NamedTuple):
    """The solutions for all pairs. In each pair, the earlier class is the positive one."""

    #: [point, opponent]: β against each of the other classes, in order.
    coefficients: Floats
    #: [earlier class, later class].
    biases: Floats
    #: [earlier class, later class]; −1 until that pair is solved.
    steps: Indices


def solve_pairs(
    phi: Embedding, members: list[Indices], C: Floats, solver: str, tol: float
) -> Boundaries:
    """Separate each two classes, given the points in each class and each point's C."""
    k = len(members)
    sizes = np.array([len(rows) for rows in members])
    # A class with no points loses to every other, without a solver.
    present = np.sign(sizes)
    found = Boundaries(
        np.zeros((len(phi), k - 1)),
        np.subtract.outer(present, present).astype(np.float64),
        -np.triu(np.outer(present, present), 1).astype(np.intp),
    )
    diagonal = phi.diag()
    rounding_is_harmless = 100 * EPSILON * C.max() * diagonal.max() < tol
    if solver != "qp" and rounding_is_harmless:
        _solve_small_classes(phi, members, C, tol, found)

    def separate(pair: tuple[int, int]) -> None:
        first, second = pair
        rows = np.concatenate([members[first], members[second]])
        y = np.repeat([1.0, -1.0], sizes[[first, second]])
        dual = Dual.of_svm(y, C[rows], diagonal[rows])
        beta, gradient, found.steps[pair] = solve(phi[rows], dual, solver, tol)
        found.coefficients[rows, np.where(y > 0, second - 1, first)] = beta
        found.biases[pair] = dual.bias(beta, gradient)

    pairs = [(first, second) for first, second in np.argwhere(found.steps < 0).tolist()]
    pairs.sort(key=lambda pair: -sizes[pair[0]] - sizes[pair[1]])
    spread(separate, pairs, "Pairs of classes", is_compiled(phi) and solver != "qp")
    return found


def _solve_small_classes(
    phi: Embedding, members: list[Indices], C: Floats, tol: float, found: Boundaries
) -> None:
    """Solve whichever pairs of small classes plain SMO finishes quickly."""
    groups: list[list[int]] = []
    filled = _GROUP
    for code, rows in enumerate(members):
        if 0 < len(rows) <= _SMALL_CLASS:
            if filled + len(rows) > _GROUP:
                groups.append([])
                filled = 0
            groups[-1].append(code)
            filled += len(rows)

    def solve_between(job: tuple[list[int], list[int]]) -> None:
        left, right = job
        codes = left if left is right else left + right
        rows = np.concatenate([members[code] for code in codes])
        K = phi[rows].gram()
        require_psd(K, phi.kernel)
        edges = np.cumsum([0] + [len(members[code]) for code in codes])
        split = 0 if left is right else len(left)
        _solve_on_gram(K, rows, np.array(codes), edges, split, C, float(tol), *found)

    jobs = itertools.combinations_with_replacement(groups, 2)
    jobs_with_pairs = [(left, right) for left, right in jobs if left is not right or len(left) > 1]
    spread(solve_between, jobs_with_pairs, "Pairs of classes", is_compiled(phi))


@njit(cache=True, nogil=True)
def _solve_on_gram(
    K: Floats,
    rows: Indices,
    codes: Indices,
    edges: Indices,
    split: int,
    C: Floats,
    tol: float,
    coefficients: Floats,
    biases: Floats,
    steps: Indices,
) -> None:
    """Each class before `split` against each from there on; with no split, every pair."""
    for a in range(split or len(codes)):
        for b in range(max(a + 1, split), len(codes)):
            positives = edges[a + 1] - edges[a]
            n = positives + edges[b + 1] - edges[b]
            block, at = np.empty((n, n)), np.empty(n, dtype=np.intp)
            beta, gradient, lower, upper = np.zeros(n), np.empty(n), np.zeros(n), np.zeros(n)
            for t in range(n):
                if t < positives:
                    at[t] = edges[a] + t
                    gradient[t], upper[t] = 1.0, C[rows[at[t]]]
                else:
                    at[t] = edges[b] + t - positives
                    gradient[t], lower[t] = -1.0, -C[rows[at[t]]]
            for s in range(n):
                for t in range(n):
                    block[s, t] = K[at[s], at[t]]
            allowed, aim = 500 + 10 * n, min(tol, EXACT_TOL) if n <= EXACT_UP_TO else tol
            taken = smo_steps(block, beta, gradient, lower, upper, aim, allowed)
            if taken < allowed:
                first, second = codes[a], codes[b]
                for t in range(n):
                    coefficients[rows[at[t]], second - 1 if t < positives else first] = beta[t]
                biases[first, second] = kkt_bias(beta, gradient, lower, upper)
                steps[first, second] = taken
