"""A weight for each column of a table, chosen by the marginal likelihood of a Gaussian process."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.engine.loops import compiled
from kernellab.engine.precision import evenly
from kernellab.engine.stored import Stored
from kernellab.engine.threads import blas_for, checkpoint
from kernellab.kernels.algebra import Kernel, Sum
from kernellab.kernels.base import Task, Values
from kernellab.solvers.likelihood import Likelihood, Measurements
from kernellab.tables.rbf import ColumnWeight, TableRBF, TableRows, rounded

#: The weights are learned on at most this many rows, since a step's cost grows with their cube.
MOST_ROWS = 1000
_STEPS = 20
# The prior's standard deviations: of the log weights about their mean, and of that mean about 0.
_SPREAD, _LEVEL = 1.0, 2.0
# The noise, as a share of k(x, x): the least, the first that is tried, and the most.
_SHARES = np.log([0.01, 0.2, 10.0])


def reweighted(kernel: TableRBF, table: pd.DataFrame, which: Indices, task: Task) -> TableRBF:
    """The kernel with the weights, the width and the factor that explain the target best."""
    rows, data = _measurements(task, which)
    if not data.y.size:
        return kernel
    points = kernel.prepare(table.iloc[rows])
    texts = [Stored(text.kernel, np.arange(len(rows)), text.gram()) for text in points.fields[1:]]
    w, factor = _most_probable(points._with(fields=(points.cells, *texts)), data)
    w = w * [before for _, before, _, _ in kernel.terms]
    pairs = zip(w / w.mean(), kernel.terms, strict=True)
    terms = [ColumnWeight(k.on(name), rounded(each, 3)) for each, (*_, k, name) in pairs]
    sigma = kernel.sigma / math.sqrt(w.mean())
    return TableRBF(Sum(*terms), rounded(sigma), rounded(factor), kernel.reasons)


@dataclass(eq=False, repr=False)
class _Weighted(Kernel):
    """k(a, b) = exp(−Σⱼ wⱼ rⱼ), where rⱼ = dⱼ² / 2σ² is column j's part of the exponent."""

    w: Floats
    always_psd = True

    def prepare(self, X: Any, like: Any = None) -> TableRows:
        return X._with(w=X.w * self.w[X.owners])

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        """∂k/∂wⱼ = −k rⱼ."""
        H, used = G * A.block(B), np.flatnonzero(A.in_use)
        cells = _weighted_distances(A.cells, np.ascontiguousarray(B.cells.T), used, A.caps, H)
        pairs = zip(A.fields[1:], B.fields[1:], strict=True)
        sums = np.append(cells, [np.vdot(H, a.distance_block(b)) for a, b in pairs])
        return {"w": -np.bincount(A.owners, A.w * sums) / self.w}


@compiled("nnan", "nsz", "reassoc", "contract")
def _weighted_distances(A: Floats, B: Floats, used: Indices, caps: Floats, H: Floats) -> Floats:
    """Σ_ab H_ab min(|aⱼ − bⱼ|, capⱼ) for each j. B has a row for each of A's columns."""
    sums = np.zeros(len(caps))
    for i in range(len(A)):
        for j in used:
            a, b, h, cap, total = A[i, j], B[j], H[i], caps[j], 0.0
            for t in range(len(h)):
                total += h[t] * min(abs(a - b[t]), cap)
            sums[j] += total
    return sums


def _measurements(task: Task, which: Indices) -> tuple[Indices, Measurements]:
    """Some distinct rows, and their mean targets. The task's object i is row ``which[i]``.

    A class is a target of 0 and 1. The rows are spread evenly over the targets' values.
    """
    weights = np.ones(len(which)) if task.weights is None else task.weights
    y = task.y.reshape(len(which), -1)
    y = y == np.unique(y) if task.has_classes else y / np.abs(y).max(axis=0).clip(1e-300)
    y = y[:, :1] if task.has_classes and y.shape[1] == 2 else y  # the second says the same
    counts = np.bincount(which, weights).astype(np.float64)
    means = np.column_stack([np.bincount(which, weights * column) / counts for column in y.T])
    means = means[:, np.ptp(means, axis=0) > 8 * EPSILON]
    means -= np.average(means, axis=0, weights=counts)
    means /= 1.0 if task.has_classes else means.std(axis=0)
    order = np.lexsort([np.random.default_rng(0).permutation(len(means)), *means.T])
    rows = order[evenly(len(order), MOST_ROWS)]
    return rows, Measurements(means[rows], counts[rows], scatter=0.0, repeats=0.0)


def _most_probable(points: TableRows, data: Measurements) -> tuple[Floats, float]:
    """The most probable weights w, and the ratio of the signal's variance to the noise's."""
    likelihood, size = Likelihood(points, ["w"], data), math.sqrt(len(points))

    def loss(t: Floats) -> tuple[float, Floats]:
        """−log p(y | w) − log p(w), and its gradient. t holds log w, and the log of the share."""
        checkpoint("column weights")
        kernel, level = _Weighted(np.exp(t[:-1])), t[:-1].mean()
        value = likelihood.value(kernel, math.exp(t[-1]), factor=None, noise=None)
        slopes, z = likelihood.gradient(), (t[:-1] - level) / _SPREAD
        value -= (z @ z + (level / _LEVEL) ** 2) / 2
        by_log_w = kernel.w * slopes["w"] - z / _SPREAD - level / _LEVEL**2 / len(z)
        return -value / size, -np.append(by_log_w, slopes[""]) / size

    start = np.append(np.zeros(points.owners.max() + 1), _SHARES[1])
    bounds = [(-15, 15)] * (len(start) - 1) + [_SHARES[::2]]
    options = {"maxfun": _STEPS, "ftol": 0, "gtol": 0.1 / size}
    with blas_for(len(points)):
        t = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return np.exp(t[:-1]), math.exp(-t[-1]) / data.counts.mean()
