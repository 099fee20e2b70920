"""The kernel values that SMO asks for: computed afresh where that is cheap, cached where not."""

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.kernels.embedding import Embedding
from kernellab.solvers.steps import add_rows

CACHE_BYTES = 256 * 2**20
# Below this many nanoseconds, computing a value again is as quick as fetching it from memory.
_WORTH_CACHING = 2.5


class Rows:
    """Rows of the Gram matrix of the points that SMO is still working on."""

    def __init__(self, points: Embedding) -> None:
        self.points = points

    @property
    def wants_fewer_points(self) -> bool:
        """Whether setting points aside would save more than checking them later will cost."""
        return True

    def block(self, chosen: Indices) -> Floats:
        """K[chosen, chosen]."""
        return self.points[chosen].gram()

    def combination(self, rows: Indices, weights: Floats) -> Floats:
        """weights @ K[rows]."""
        return self.points.dot(self.points[rows], weights)

    def keep(self, kept: Indices) -> None:
        """Drop all other points, and number the kept ones from zero."""
        self.points = self.points[kept]


class CachedRows(Rows):
    """Rows, of which the most recently used are remembered."""

    def __init__(self, points: Embedding) -> None:
        super().__init__(points)
        n = len(points)
        self._memory = np.empty(min(n * n, CACHE_BYTES // 8))
        self._slot = np.full(n, -1)
        self._last_use = np.zeros(n, dtype=np.intp)
        self._clock = 0
        self._overflowed = False

    @property
    def _table(self) -> Floats:
        n = len(self.points)
        return self._memory[: min(n, len(self._memory) // n) * n].reshape(-1, n)

    @property
    def wants_fewer_points(self) -> bool:
        return self._overflowed

    def block(self, chosen: Indices) -> Floats:
        slots = self._slot[chosen]
        known, unknown = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0)
        if self.points.cost < 10 or len(known) == 0:
            return super().block(chosen)
        K = np.empty((len(chosen), len(chosen)))
        K[known] = self._table[np.ix_(slots[known], chosen)]
        if len(unknown):
            K[np.ix_(unknown, known)] = K[np.ix_(known, unknown)].T
            K[np.ix_(unknown, unknown)] = super().block(chosen[unknown])
        return K

    def combination(self, rows: Indices, weights: Floats) -> Floats:
        table = self._table
        if len(rows) > len(table):
            self._overflowed = True
            return super().combination(rows, weights)
        self._clock += 1
        self._last_use[rows] = self._clock
        missing = rows[self._slot[rows] < 0]
        if len(missing):
            self._slot[missing] = slots = self._vacate(len(missing), len(table))
            table[slots] = self.points[missing].gram(self.points)
        total = np.zeros(len(self.points))
        add_rows(table, self._slot[rows], weights, total)
        return total

    def _vacate(self, wanted: int, capacity: int) -> Indices:
        """Free slots: those never used first, then those unused for longest."""
        owners = np.flatnonzero(self._slot >= 0)
        fresh = np.arange(len(owners), min(capacity, len(owners) + wanted))
        if len(fresh) == wanted:
            return fresh
        self._overflowed = True
        evicted = owners[np.argsort(self._last_use[owners], kind="stable")[: wanted - len(fresh)]]
        reused, self._slot[evicted] = self._slot[evicted], -1
        return np.concatenate([fresh, reused])

    def keep(self, kept: Indices) -> None:
        old_table, old_slots = self._table, self._slot[kept]
        super().keep(kept)
        table, self._slot = self._table, np.full(len(kept), -1)
        owners = np.flatnonzero(old_slots >= 0)
        # In this order, each row moves to memory that has already been read.
        for slot, owner in enumerate(owners[np.argsort(old_slots[owners])]):
            table[slot] = old_table[old_slots[owner]].take(kept)
            self._slot[owner] = slot
        self._last_use = self._last_use[kept]
        self._overflowed = False


def rows_of(points: Embedding) -> Rows:
    """The kind of `Rows` that suits the kernel's cost."""
    cached = points.cost > _WORTH_CACHING and not points.kernel.has_coordinates
    return CachedRows(points) if cached else Rows(points)
