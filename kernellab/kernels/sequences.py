"""Strings or series of any lengths, for kernels that run a dynamic programme on each pair."""

from typing import Any, Self

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding, field
from kernellab.engine.threads import parallel_map

LONGEST = 20_000
_NANOSECONDS_FOR_A_TASK = 2e7
#: All the symbols or frames, and the start and the length of each sequence.
Side = tuple[Any, Indices, Indices]


class Sequences(Embedding):
    """Sequence i is `lengths[i]` of the `items`, from `starts[i]` on.

    The kernel's `_compare` takes two sides, and gives a value for each pair in turn. Each cell of
    its table takes about `cell_cost` nanoseconds.
    """

    starts, lengths, own_values = field(0), field(1), field(2)

    def __init__(self, kernel: Any, items: Any, lengths: Indices, shared: Any, cell_cost: float):
        self.items, self.cell_cost = items, cell_cost
        cost = float(cell_cost * (lengths.mean() ** 2 + 60))
        super().__init__(kernel, np.cumsum(lengths) - lengths, lengths, shared=shared, cost=cost)
        self.fields += (self._pair_by_pair(self),)

    def block(self, other: Self) -> Floats:
        values = np.zeros((len(self), len(other)))
        i, j = np.triu_indices(len(self), 1) if self is other else np.nonzero(values == 0)
        values[i, j] = self[i]._pair_by_pair(other[j])
        return values + values.T + np.diag(self.own_values) if self is other else values

    def diagonal(self) -> Floats:
        return self.own_values.copy()

    def _pair_by_pair(self, other: Self) -> Floats:
        """The value for selfᵢ and otherᵢ, for each i."""

        def compare(pairs: Indices) -> None:
            a, b = ((side.items, side.starts[pairs], side.lengths[pairs]) for side in (self, other))
            values[pairs] = self.kernel._compare(a, b)

        # Pairs that run together may be padded to the longest, so neighbours should be alike.
        n, m, values = self.lengths, other.lengths, np.empty(len(self))
        order = np.argsort(np.floor(8 * np.log1p(n)) * LONGEST + m)
        task = np.cumsum((n * m)[order] * self.cell_cost) // _NANOSECONDS_FOR_A_TASK
        parallel_map(compare, np.split(order, np.flatnonzero(np.diff(task)) + 1), "pairs")
        return values
