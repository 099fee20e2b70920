"""Searching for points on which a kernel is not positive semi-definite."""

from collections.abc import Callable
from itertools import product

import numpy as np

from kernellab.arrays import Floats
from kernellab.errors import InvalidKernelError
from kernellab.inputs.parameters import WHOLE
from kernellab.kernels.functions import KernelLike, as_kernel
from kernellab.kernels.psd import check_psd

_SIZES = (2, 3, 5, 8, 16, 40)
_SCALES = (1.0, 3.0, 0.3, 10.0, 0.1, 100.0, 0.01, 1e3, 1e-3)
# Many kernels are meant for positive numbers only.
_SIGNS = 3 * (np.positive, np.abs)
# Far beyond rounding, so that a valid kernel is never refuted.
_MARGIN = 1e-8


def find_counterexample(kernel: KernelLike, dim: int = 1, random_state: int = 0) -> Floats | None:
    """Search for a few points whose Gram matrix refutes a kernel.

    Random sets of 2 to 40 points are tried at scales from 0.001 to 1000, and the first that fails
    is thinned out and rounded. Finding none proves nothing.

    Parameters
    ----------
    kernel : Kernel or callable
    dim : int
        The number of coordinates of each point.
    random_state : int

    Returns
    -------
    array of shape (n, dim), or None
        Points on which the kernel has a negative eigenvalue, or is not symmetric.

    Examples
    --------
    >>> import kernellab as kl
    >>> tanh = kl.Sigmoid(scale=2, offset=1)
    >>> kl.check_psd(tanh(kl.find_counterexample(tanh))).is_psd
    False
    >>> kl.find_counterexample(kl.RBF(), dim=2) is None
    True
    """
    kernel, dim = as_kernel(kernel), int(WHOLE("dim", dim))
    random = np.random.default_rng(random_state)
    trials, outside_domain = list(product(_SIGNS, _SIZES, _SCALES)), []

    def refutes(points: Floats) -> bool:
        try:
            return not check_psd(kernel(points), tol=_MARGIN).is_psd
        except (ValueError, ArithmeticError) as error:  # such as a root of a negative number
            outside_domain.append(error)
            return isinstance(error, InvalidKernelError)

    for signed, size, scale in trials:
        if refutes(points := signed(scale * random.standard_normal((size, dim)))):
            return _simplified(points, refutes)
    if len(outside_domain) == len(trials):
        raise outside_domain[0]
    return None


def _simplified(points: Floats, refutes: Callable[[Floats], bool]) -> Floats:
    for row in reversed(range(len(points))):
        fewer = np.delete(points, row, axis=0)
        if len(fewer) and refutes(fewer):
            points = fewer
    rounded = (points.round(digits) + 0.0 for digits in range(8))
    points = next((simple for simple in rounded if refutes(simple)), points)
    return points[np.lexsort(points.T[::-1])]
