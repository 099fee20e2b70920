"""The two-sample test by the maximum mean discrepancy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.limits import require_room
from kernellab.inputs.collections import count, taken_from
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.functions import KernelLike
from kernellab.statistics.permutations import PermutationResult, Permutations, p_value
from kernellab.statistics.sample import TAKE_FEWER, Sample, as_sample, pooled
from kernellab.statistics.time_order import has_time_index, in_time_order, rotation_changes


@dataclass(frozen=True, eq=False, repr=False)
class MMDResult(PermutationResult):
    """What `mmd_test` found."""

    kernel: Kernel
    _pool: Sample
    _weights: Floats

    def witness(self, Z: Objects) -> Floats:
        """The mean of k(x, z) less the mean of k(y, z): positive where X has more objects."""
        return self._pool.sums(as_sample(Z), self._weights)


def mmd_test(
    X: Objects,
    Y: Objects,
    kernel: KernelLike = None,
    n_permutations: int = 999,
    random_state: Any = None,
    ordered: bool = False,
) -> MMDResult:
    """Test whether two samples come from the same distribution.

    The statistic is the unbiased estimate of the squared distance between their mean embeddings,
    MMD² = mean k(x, x') + mean k(y, y') − 2 mean k(x, y), in which no object is paired with itself.
    It may be negative. The test is exact if all the objects were drawn independently.

    Parameters
    ----------
    X, Y : collections of objects of one kind
        At least two in each. Plain numbers are points on a line.
    kernel : Kernel, callable or None
        None is the default for the kind of object. Like any recipe, it is fitted to the pooled
        sample, so it does not know which object came from where.
    n_permutations : int
        The smallest possible p-value is 1 / (1 + n_permutations).
    random_state : int, generator or None
    ordered : bool
        Whether each sample is a stationary series in time order, as one with a time index is taken
        to be. The null distribution then keeps the dependence between rows, and is approximate.

    Returns
    -------
    MMDResult
        ``statistic``; ``pvalue``; ``null_distribution``, the statistic under each permutation;
        ``kernel``, as it was used; and ``witness(Z)``, which shows where the samples differ.

    Examples
    --------
    >>> import kernellab as kl
    >>> result = kl.mmd_test(range(20), range(15, 35), kl.Linear(), random_state=0)
    >>> result
    MMDResult(statistic=221.5, pvalue=0.001)
    >>> result.witness([-1, 2])
    array([ 15., -30.])
    """
    ordered = ordered or has_time_index(X) or has_time_index(Y)
    X, Y = (in_time_order(as_sample(Z), by=Z) for Z in (X, Y))
    m, n = count(X), count(Y)
    if min(m, n) < 2:
        raise ValueError(f"Each sample needs at least 2 objects, but X has {m} and Y has {n}.")
    require_room(m + n, m + n, "mmd_test", TAKE_FEWER)
    permutations, pool = Permutations(m + n, n_permutations, random_state), Sample(kernel)
    with taken_from(np.repeat([1, 2], [m, n]), "sample", np.r_[:m, :n]):
        gram = pool.gram(pooled(X, Y))
    pool.keep()

    K = gram.K
    changes = rotation_changes(K, m, permutations.count, permutations.seed) if ordered else 0.0
    np.fill_diagonal(K, 0.0)
    row_sums = K.sum(axis=1)
    # The sums over the larger sample follow from those over the smaller, with no loss of digits.
    few, many, smaller = min(m, n), max(m, n), slice(m) if m <= n else slice(m, None)

    def mmd_squared(orders: Indices) -> Floats:
        is_few = np.zeros(orders.shape)
        np.put_along_axis(is_few, orders[:, smaller], 1.0, axis=1)
        among_few = np.vecdot(is_few @ K, is_few)
        across = is_few @ row_sums - among_few
        among_many = row_sums.sum() - 2 * across - among_few
        within = among_few / (few * (few - 1)) + among_many / (many * (many - 1))
        return within - 2 * across / (m * n)

    if ordered:
        values = mmd_squared(np.arange(m + n)[None]) + np.append(0.0, changes)
    else:
        values = permutations.apply(mmd_squared)
    worst = np.sort(gram.errors)[-few:]
    # Four times the mean of worst[i] · worst[j] over i ≠ j.
    error = 8 * float(worst[1:] @ np.cumsum(worst)[:-1]) / (few * (few - 1))
    pvalue, values = p_value(values, error, gram.detail / few), values * gram.unit
    weights = np.repeat([1 / m, -1 / n], [m, n])
    return MMDResult(float(values[0]), pvalue, values[1:], pool.kernel_, pool, weights)
