"""Permutation tests: the null distribution of a statistic, and its p-value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine.limits import require_room
from kernellab.engine.precision import TOLERANCE, require_precise
from kernellab.engine.threads import parallel_map
from kernellab.engine.tiles import cuts
from kernellab.inputs.parameters import WHOLE
from kernellab.saved import SavedByName


@dataclass(frozen=True, eq=False, repr=False)
class PermutationResult(SavedByName):
    """A statistic, its p-value, and its value under each random permutation."""

    statistic: float
    pvalue: float
    null_distribution: Floats

    def __repr__(self) -> str:
        return f"{type(self).__name__}(statistic={self.statistic:.4g}, pvalue={self.pvalue:.4g})"


class Permutations:
    """Random orders of n objects. A seed gives the same ones on any number of threads."""

    def __init__(self, n: int, n_permutations: int, random_state: Any) -> None:
        self.n, self.count = n, int(WHOLE("n_permutations", n_permutations))
        require_room(self.count, 1, "The null distribution", "Use fewer permutations.")
        try:
            self.seed = int(np.random.default_rng(random_state).integers(2**63))
        except (TypeError, ValueError):
            raise ValueError(
                "random_state must be None, a whole number that is not negative, or a NumPy "
                f"generator, not {random_state!r}."
            ) from None

    def apply(self, statistic: Callable[[Indices], Floats], shifts: bool = False) -> Floats:
        """The statistic of the objects as they are, and then under each permutation.

        The statistic gets several orders at once, one in each row. With `shifts`, a permutation
        moves all objects along a circle, so neighbours stay together.
        """

        def of_batch(batch: slice) -> Floats:
            orders = np.tile(np.arange(self.n), (batch.stop - batch.start, 1))
            random = np.random.default_rng([self.seed, batch.start])
            if shifts:
                return statistic((orders + random.integers(self.n, size=(len(orders), 1))) % self.n)
            return statistic(random.permuted(orders, axis=1, out=orders))

        # A batch is short enough for Ctrl-C, and long enough to be worth a thread.
        most = max(min(10**9 // self.n**2, 10**5 // self.n), 16)
        null = parallel_map(of_batch, cuts(self.count, most), "permutations")
        return np.concatenate([statistic(np.arange(self.n)[None]), *null])


def p_value(values: Floats, error: float, scale: float) -> float:
    """The share of the values that are at least as large as the first, which is the observed one.

    Rounding moves each value by up to `error`, so two that are this close count as a tie. If ties
    matter to the answer, the error must be small beside the `scale` of a real difference.
    """
    extreme = np.count_nonzero(values >= values[0] - 2 * error)
    ties = np.count_nonzero(np.abs(values[1:] - values[0]) <= 2 * error)
    if ties <= TOLERANCE * extreme:
        scale = max(scale, float(values[1:].std()))
    hint = "If the kernel is very narrow, widen it."
    require_precise(error, scale, "The differences between permutations", hint)
    return float(extreme / len(values))
