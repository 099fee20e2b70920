"""Many small classes at once: their pairs share one Gram matrix, and one compiled loop.

With 26 classes of 8 objects, this is thirty times as fast as a call from Python for each pair.
"""

import itertools

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine import tiles
from kernellab.engine.loops import compiled, copy_submatrix
from kernellab.engine.precision import error_of_sums
from kernellab.engine.threads import parallel_map
from kernellab.engine.validity import require_psd
from kernellab.solvers.dual.problem import Dual, kkt_bias
from kernellab.solvers.dual.smo import EXACT_TOL, EXACT_UP_TO, ONE_WORKING_SET, smo_steps
from kernellab.solvers.dual.warm_start import has_cheap_rows

#: Each point's β against each other class; and each pair's bias and steps, or −1 if unsolved.
Results = tuple[Floats, Floats, Indices]
#: A Gram matrix; the points and the classes that it is of; and where each class begins in it.
_Group = tuple[Floats, Indices, Indices, Indices]
# The Gram matrix of two groups of classes, of about this many points each, takes 134 MB.
_GROUP = 2048
_SMALL = 512


def solve_small_classes(
    all_points: Dual, members: list[Indices], tol: float, found: Results
) -> None:
    """Fill in the pairs of small classes that plain SMO finishes quickly. `upper` holds each C."""
    phi, C = all_points.Q, all_points.upper
    if all_points.hard or not error_of_sums(all_points.errors, C) < tol:
        return
    # Where values come cheaply one row at a time, only the smallest classes need all of theirs.
    largest = ONE_WORKING_SET // 2 if phi.is_linear or has_cheap_rows(phi, 2 * _SMALL) else _SMALL
    small = [code for code, rows in enumerate(members) if 0 < len(rows) <= largest]
    total = sum(len(members[code]) for code in small)
    groups = np.array_split(np.array(small), max(2, -(-total // _GROUP))) if len(small) > 1 else []

    def solve_among(codes: Indices) -> None:
        rows = np.concatenate([members[code] for code in codes])
        edges, points = np.cumsum([0] + [len(members[code]) for code in codes]), phi[rows]
        K = tiles.matrix(points, points)
        if not phi.is_proven:
            require_psd(K, phi.kernel)
        firsts = tiles.cuts(len(codes), len(codes) if len(rows) < ONE_WORKING_SET else 1)
        problem = (K, rows, codes, edges), C, float(tol), found
        parallel_map(lambda c: _solve(c.start, c.stop, *problem), firsts, "pairs of classes")

    for left, right in itertools.combinations(groups, 2):
        solve_among(np.concatenate([left, right]))


@compiled("contract")
def _solve(start: int, stop: int, group: _Group, C: Floats, tol: float, found: Results) -> None:
    """Set each class from `start` to `stop` against the later ones."""
    (K, rows, codes, edges), (coefficients, biases, steps) = group, found
    for a in range(start, stop):
        for b in range(a + 1, len(codes)):
            first, second = codes[a], codes[b]
            if steps[first, second] >= 0:
                continue
            at = np.append(np.arange(edges[a], edges[a + 1]), np.arange(edges[b], edges[b + 1]))
            n, y = len(at), np.where(at < edges[b], 1.0, -1.0)
            lower, upper = np.minimum(y * C[rows[at]], 0.0), np.maximum(y * C[rows[at]], 0.0)
            block, beta, gradient = np.empty((n, n)), np.zeros(n), y.copy()
            copy_submatrix(K, at, at, block)
            most, aim = 500 + 10 * n, min(tol, EXACT_TOL) if n <= EXACT_UP_TO else tol
            taken = smo_steps(block, beta, gradient, lower, upper, aim, most)
            if taken < most:
                for t in range(n):
                    coefficients[rows[at[t]], second - 1 if y[t] > 0 else first] = beta[t]
                biases[first, second] = kkt_bias(beta, gradient, lower, upper)
                steps[first, second] = taken
