"""Giving features numbers that agree between one batch of objects and a later one."""

from collections.abc import Hashable, Iterable

import numpy as np

from kernellab.arrays import Indices


class Numbering:
    """Numbers things from zero, in a series of named stages.

    Made `like` an earlier numbering, it gives what that one saw the same number, and new things
    numbers beyond. The earlier one is not changed, so a fitted machine never is.
    """

    def __init__(self, like: "Numbering | None" = None) -> None:
        self._like = like
        self._keys: dict[Hashable, Indices] = {}
        self._items: dict[Hashable, int] = {}
        self._offsets: dict[Hashable, int] = {}
        self._total = 0

    def of_items(self, items: Iterable[Hashable]) -> Indices:
        """A number for each of any hashable things."""
        own = self._items
        if self._like is None:
            return np.array([own.setdefault(item, len(own)) for item in items], dtype=np.intp)
        old = self._like._items
        numbers = [old[x] if x in old else own.setdefault(x, len(old) + len(own)) for x in items]
        return np.array(numbers, dtype=np.intp)

    def of_pairs(self, stage: Hashable, left: Indices, right: Indices) -> Indices:
        """A number for each pair of numbers below 2³¹. Longer tuples are pairs of pairs."""
        keys, numbers = np.unique(left << 31 | right, return_inverse=True)
        old = self._like._keys.get(stage, keys[:0]) if self._like else keys[:0]
        self._keys[stage] = keys
        if len(old) == 0:
            return numbers
        places = np.searchsorted(old, keys)
        is_new = old[np.minimum(places, len(old) - 1)] != keys
        places[is_new] = len(old) + np.arange(np.count_nonzero(is_new))
        return places[numbers]

    def items(self) -> list[Hashable]:
        """The items of a first numbering, in the order of their numbers."""
        return list(self._items)

    def pairs(self, stage: Hashable) -> list[tuple[int, int]]:
        """The pairs of one stage of a first numbering, in the order of their numbers."""
        return [divmod(key, 2**31) for key in self._keys.get(stage, np.empty(0)).tolist()]

    def end_to_end(self, stage: Hashable, numbers: Indices) -> Indices:
        """Shift the numbers of a stage past those of the stages shifted before it."""
        size = len(self._keys[stage])
        if self._like is None:
            self._offsets[stage], self._total = self._total, self._total + size
            return numbers + self._offsets[stage]
        known = len(self._like._keys.get(stage, ()))
        beyond, self._total = self._like._total + self._total, self._total + size
        return numbers + np.where(
            numbers < known, self._like._offsets.get(stage, 0), beyond - known
        )
