"""The kernel values that SMO asks for, with a cache for the rows that are worth one."""

import math
from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine import tiles
from kernellab.engine.embedding import Embedding
from kernellab.engine.loops import copy_submatrix
from kernellab.engine.stored import weighted_rows
from kernellab.engine.validity import require_psd
from kernellab.kernels.gaussian import Float32RBF
from kernellab.solvers.dual.smo import SLOW_VALUE, working_matrix

CACHE_BYTES = 256 * 2**20


class KernelCache:
    """Rows of the Gram matrix of the points that SMO is still working on.

    A row is stored once computing it has cost as much as storing it would: at once for a slow
    kernel, and for a quick one only if it keeps being needed. Nothing is evicted, since SMO visits
    the free points in turn, and the least recently used row would be the next one wanted.
    """

    def __init__(self, points: Embedding) -> None:
        self._points, self._stored, self._is_full = points, 0, False
        self._uses_before_storing = math.inf if points.is_linear else SLOW_VALUE / points.cost
        self._uses = np.zeros(len(points), dtype=np.intp)
        #: The row of the table that holds each point's values, or −1.
        self.slots = np.full(len(points), -1)
        self._memory: Any = np.empty(0, np.float32 if type(points) is Float32RBF else np.float64)

    @property
    def _table(self) -> Floats:
        n = len(self._points)
        return self._memory[: len(self._memory) // n * n].reshape(-1, n)

    @property
    def gains_by_shrinking(self) -> bool:
        """Whether dropping points would save more than checking them later will cost."""
        return self._points.is_linear or self._points.cost < SLOW_VALUE or self._is_full

    def block(self, chosen: Indices) -> Floats:
        """K[chosen, chosen]."""
        slots = self.slots[chosen]
        if self._points.cost < SLOW_VALUE or slots.max() < 0:
            return working_matrix(self._points[chosen])
        known, unknown = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0)
        rows, K = (
            np.empty((len(known), len(chosen)), self._memory.dtype),
            np.empty((len(chosen),) * 2),
        )
        copy_submatrix(self._table, slots[known], chosen, rows)
        K[known], K[np.ix_(unknown, known)] = rows, rows[:, unknown].T
        K[np.ix_(unknown, unknown)] = self._points[chosen[unknown]].gram() if len(unknown) else 0.0
        if not self._points.is_proven:
            require_psd(K, self._points.kernel)
        return K

    def combination(self, rows: Indices, weights: Floats) -> Floats:
        """K[:, rows] @ weights."""
        self._uses[rows] += 1
        self._store(rows[(self.slots[rows] < 0) & (self._uses[rows] > self._uses_before_storing)])
        known = self.slots[rows] >= 0
        total = weighted_rows(self._table, self.slots[rows[known]], weights[known])
        if not known.all():
            total += self._points.dot(self._points[rows[~known]], weights[~known])
        return total

    def _store(self, rows: Indices) -> None:
        if len(rows) == 0:
            return
        if self._memory.size == 0:
            size = min(len(self._points) ** 2, CACHE_BYTES // self._memory.itemsize)
            self._memory = np.empty(size, self._memory.dtype)
        room = self._table[self._stored :][: len(rows)]
        self._is_full |= len(room) < len(rows)
        if len(room):
            rows = rows[: len(room)]
            tiles.matrix(self._points[rows], self._points, out=room)
            self.slots[rows] = self._stored + np.arange(len(rows))
            self._stored += len(rows)

    def keep(self, kept: Indices) -> None:
        """Drop all other points, and number the kept ones from zero."""
        old_table, old_slots = self._table, self.slots[kept]
        self._points, self._uses = self._points[kept], self._uses[kept]
        table, self.slots = self._table, np.full(len(kept), -1)
        owners = np.flatnonzero(old_slots >= 0)
        # In this order, each row moves to memory that has already been read.
        owners = owners[np.argsort(old_slots[owners])]
        copy_submatrix(old_table, old_slots[owners], kept, table)
        self.slots[owners] = np.arange(len(owners))
        self._stored, self._is_full = len(owners), False
