"""Head starts for SMO, which usually leave it nothing to do.

On the data that it is for, each makes a fit at least twice as fast. Whatever it finds, the KKT
conditions are judged afresh.
"""

from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding
from kernellab.engine.features import Features
from kernellab.engine.loops import LOG2_E, compiled, copy_submatrix
from kernellab.engine.precision import error_of_sums
from kernellab.engine.stored import Stored
from kernellab.kernels.counts import Counts, SparseVectors
from kernellab.kernels.gaussian import Float32RBF, Gaussian, from_dots
from kernellab.solvers.dual.coordinate_ascent import ascend
from kernellab.solvers.dual.problem import Box, Dual, Solution, extremes
from kernellab.solvers.dual.smo import SLOW_VALUE, first_choice, second_choice, take_step
from kernellab.solvers.dual.working_sets import ActiveSet

# Single rows are cheap while the points' coordinates, and the stored values, stay in the cache.
_MOST_POINTS, _MOST_COORDINATES, _STORED_VALUES = 2**13, 2**17, 2**19
# Work of this cost takes a millisecond or two, which is what working sets need to get started.
_BRIEF = 1.5e6
#: An RBF's vectors as columns, or a stored K; the half squared norms; and the points' rows in K.
_Source = tuple[Floats, Floats, Indices]


def warm_start(dual: Dual, tol: float, work: float) -> Solution:
    """A β near the optimum, and its gradient. For most kernels, the dual's own start."""
    start, n = dual.at(dual.start.copy()), len(dual.p)
    points: Any = dual.Q
    beta, gradient, aim = start.beta, start.gradient, tol * dual.unit
    if type(points) in (Features, Counts, SparseVectors) and not (dual.hard or beta.any()):
        return ascend(dual, points, 0.4 * aim)
    if has_cheap_rows(points, n):
        start = _row_by_row(dual, start, 0.99 * aim)
    # The sphere's radius needs the exact gradient of every support vector, so it gains little.
    is_long = n * n * points.cost > 2 * _BRIEF and not dual.start.any()
    if is_long and dual.kkt_violation(beta, gradient) > aim and (singles := Float32RBF.of(points)):
        return _in_float32(dual, singles, start, tol, work / 2)
    return start


def has_cheap_rows(points: Embedding, n: int) -> bool:
    """Whether one compiled loop can find single rows of K, for a problem on n such points."""
    if type(points) is not Gaussian:
        return type(points) is Stored
    return n <= min(_MOST_POINTS, _MOST_COORDINATES / points.vectors.shape[1]) and points.is_near


def _row_by_row(dual: Dual, start: Solution, tol: float) -> Solution:
    """Plain SMO, which needs few rows of K besides those of the support vectors."""
    points: Any = dual.Q
    n, box = len(points), (start.beta, start.gradient, dual.lower, dual.upper)
    if type(points) is Stored:
        source, most = (points.K, points.diagonal() / 2, points.rows.copy()), 4 * n
    else:
        source = points.vectors.T.copy(), points.half_squared_norms, np.empty(0, np.intp)
        most = min(int(_BRIEF / (n * points.cost)), 2 * n)
    steps = _steps(source, points.diagonal(), box, tol, most, doubtful := np.zeros(n, bool))
    if doubtful.any():  # a negative one is refused
        points[np.flatnonzero(doubtful)[:64]].squared_distances(points)
    return start._replace(steps=steps)


@compiled("contract")
def _steps(source: _Source, diagonal: Floats, box: Box, tol: float, most: int, doubts: Any) -> int:
    slots = min(len(diagonal), max(_STORED_VALUES // len(diagonal), 2))
    cache = np.empty((slots, len(diagonal))), np.full(slots, -1), np.zeros(slots, np.intp), doubts
    i, state = first_choice(box[0], box[1], box[2], box[3])
    for step in range(most if i >= 0 else 0):
        row_i = _row(i, step, source, cache)
        j = second_choice(i, row_i, diagonal, state, tol)
        if j < 0:
            return step
        i = take_step(i, j, row_i, _row(j, step, source, cache), diagonal, state)
    return most


@compiled("contract")
def _row(i: int, step: int, source: _Source, cache: tuple[Any, ...]) -> Floats:
    """The row of point i. If it is not in K, it replaces the least recently used one."""
    (table, halves, positions), (K, owners, used, doubtful) = source, cache
    found, oldest = -1, 1 << 62
    for slot in range(len(K)):
        found = max(found, slot if owners[slot] == i else -1)
        oldest = min(oldest, used[slot] << 16 | slot)
    if found < 0:
        found = oldest & 0xFFFF
        owners[found] = i
        if len(positions):
            copy_submatrix(table, positions[i : i + 1], positions, K[found:])
            row, faults = K[found], 0
            for t in range(len(row)):  # a squared distance that is clearly negative
                faults += row[t] > 1.0001 * (halves[i] + halves[t])
            doubtful[i] = faults > 0
        else:
            np.dot(table[:, i].copy(), table, K[found])
            from_dots(K[found : found + 1], halves[i : i + 1], halves, LOG2_E)
            K[found, i] = 1.0
    used[found] = step + 1
    return K[found]


def _in_float32(
    dual: Dual, points: Float32RBF, start: Solution, tol: float, work: float
) -> Solution:
    """Go as far as float32 can see, and then compute in float64 each gradient that matters."""
    active, errors = ActiveSet(dual, points, start), points.rounding_error()
    # The aim leaves a little room for rounding, so that float64 seldom has steps to add. Each round
    # reads all the vectors, so wide ones gain by rounds that leave less of the violation.
    aim, left = 0.85 * tol * dual.unit, 0.03 if points.cost >= SLOW_VALUE else 0.2
    active.optimise(lambda beta: max(aim, 2 * float(error_of_sums(errors, beta))), work, left)
    if active.shrunk:
        active.unshrink()
    beta, gradient, support = active.beta, active.gradient, np.flatnonzero(active.beta)

    cached, summed = active.cache.slots >= 0, active.travel
    if cached[support].all():  # a new sum is then cheap, and has a smaller error
        gradient, summed = dual.p - active.cache.combination(support, beta[support]), np.abs(beta)
    sizes = points.sizes(summed)
    # No kernel value is above 1, which bounds the terms whose rows are not at hand.
    sums = active.cache.combination(np.flatnonzero(cached), sizes[cached]) + sizes[~cached].sum(0)
    bounds = points.error_bounds(sums, sizes)
    # Whatever its error, no other gradient is one of the two extremes, or has a part in b.
    rises, falls = beta < dual.upper, beta > dual.lower
    highest, _ = extremes(beta, gradient - bounds, dual.lower, dual.upper)
    _, lowest = extremes(beta, gradient + bounds, dual.lower, dual.upper)
    matters = rises & (falls | (gradient + bounds >= highest))
    matters |= falls & (gradient - bounds <= lowest)
    for rows in map(np.flatnonzero, (matters, ~matters)):
        gradient[rows] = dual.p[rows] - dual.Q[rows].dot(dual.Q[support], beta[support])
        if dual.kkt_violation(beta, gradient) <= dual.tolerance(beta, tol):
            break  # otherwise there are steps to add, and those need every gradient
    return Solution(beta, gradient, active.steps)
