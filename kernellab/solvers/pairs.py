"""The SVM's dual for every pair of classes."""

import itertools
from typing import NamedTuple

import numpy as np

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.tiles import is_compiled
from kernellab.kernels.validity import require_psd
from kernellab.solvers.choice import solve
from kernellab.solvers.problem import Dual
from kernellab.solvers.steps import solve_pairs_on_gram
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
    rounding_is_harmless = 100 * EPSILON * float(C.max()) * float(diagonal.max()) < tol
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
        solve_pairs_on_gram(K, rows, np.array(codes), edges, split, C, float(tol), *found)

    jobs = itertools.combinations_with_replacement(groups, 2)
    jobs_with_pairs = [(left, right) for left, right in jobs if left is not right or len(left) > 1]
    spread(solve_between, jobs_with_pairs, "Pairs of classes", is_compiled(phi))
