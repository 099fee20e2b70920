"""The test of independence by the Hilbert–Schmidt independence criterion."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.limits import require_room
from kernellab.engine.loops import compiled
from kernellab.inputs.collections import count, taken_from
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.functions import KernelLike
from kernellab.statistics.permutations import PermutationResult, Permutations, p_value
from kernellab.statistics.sample import TAKE_FEWER, Sample, as_sample
from kernellab.statistics.time_order import has_time_index, in_time_order


@dataclass(frozen=True, eq=False, repr=False)
class HSICResult(PermutationResult):
    """What `hsic_test` found."""

    kernel_x: Kernel
    kernel_y: Kernel


def hsic_test(
    X: Objects,
    Y: Objects,
    kernel_x: KernelLike = None,
    kernel_y: KernelLike = None,
    n_permutations: int = 999,
    random_state: Any = None,
    ordered: bool = False,
) -> HSICResult:
    """Test whether the two members of the pairs (xᵢ, yᵢ) are independent.

    The statistic is HSIC = tr(KHLH) / n², where K and L are the Gram matrices of X and Y, and H
    centres them. The test is exact if the pairs were drawn independently of one another.

    Parameters
    ----------
    X, Y : collections of objects
        Paired by position. The two may be of different kinds. Plain numbers are points on a line.
    kernel_x, kernel_y : Kernel, callable or None
        None is the default for that kind of object.
    n_permutations : int
        The smallest possible p-value is 1 / (1 + n_permutations).
    random_state : int, generator or None
    ordered : bool
        Whether the pairs are a stationary series in time order, as pairs with a time index are
        taken to be. Y is then shifted in a circle, so the p-value is about 1 / n at the least.

    Returns
    -------
    HSICResult
        ``statistic``; ``pvalue``; ``null_distribution``, the statistic under each permutation of
        Y; ``kernel_x`` and ``kernel_y``, as they were used.

    Examples
    --------
    >>> import kernellab as kl
    >>> x = np.linspace(-1, 1, 50)
    >>> kl.hsic_test(x, x**2, random_state=0).pvalue
    0.001
    """
    X, Y, times = as_sample(X), as_sample(Y), X if has_time_index(X) else Y
    n = count(X)
    if count(Y) != n or n < 2:
        raise ValueError(
            f"hsic_test needs 2 or more pairs, with one object of Y for each of X, but X has {n} "
            f"and Y has {count(Y)}. To compare two separate samples, use mmd_test."
        )
    require_room(n, n, "hsic_test", TAKE_FEWER)
    X, Y = in_time_order(X, by=times), in_time_order(Y, by=times)
    permutations = Permutations(n, n_permutations, random_state)
    first, second = Sample(kernel_x), Sample(kernel_y)
    with taken_from(np.full(n, 1), "sample", np.arange(n)):
        x = first.gram(X, centred=True)
    with taken_from(np.full(n, 2), "sample", np.arange(n)):
        y = second.gram(Y, centred=True)

    def hsic(orders: Indices) -> Floats:
        """tr(KHLH) is the sum of the products of the entries of HKH and HLH."""
        return np.maximum(_permuted_products(x.K, y.K, orders.astype(np.uint32)), 0.0) / n**2

    values = permutations.apply(hsic, shifts=ordered or has_time_index(times))
    error = x.errors @ x.errors * np.linalg.norm(y.K) + y.errors @ y.errors * np.linalg.norm(x.K)
    pvalue = p_value(values, float(error) / n**2, x.detail * y.detail / n)
    with np.errstate(over="ignore"):
        values = first.kernel_.require_finite(values * x.unit * y.unit)
    return HSICResult(float(values[0]), pvalue, values[1:], first.kernel_, second.kernel_)


@compiled("reassoc", "contract")
def _permuted_products(K: Floats, L: Floats, orders: Indices) -> Floats:
    """Σᵢⱼ K[i, j] L[p[i], p[j]] for each row p of `orders`. Unsigned ones are faster."""
    sums = np.zeros(len(orders))
    for i in range(len(K)):  # a row of K stays in the nearest cache for all the orders
        k_row = K[i]
        for t in range(len(orders)):
            p, total = orders[t], 0.0
            l_row = L[p[i]]
            for j in range(i):
                total += k_row[j] * l_row[p[j]]
            sums[t] += 2 * total + k_row[i] * l_row[p[i]]
    return sums
