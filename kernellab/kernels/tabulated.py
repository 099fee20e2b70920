"""Computing a dear kernel's values once, for all the steps of a fit to share."""

from dataclasses import dataclass

import numpy as np

from kernellab.arrays import Floats
from kernellab.kernels.base import Kernel
from kernellab.kernels.embedding import Embedding

# 32 MB of values, each of which takes at least 100 ns.
_MOST_POINTS = 2000
_DEAR = 100.0


@dataclass(eq=False, repr=False)
class _Table(Kernel):
    """Looks up rows of the Gram matrix of `source`, and speaks for its kernel."""

    source: Embedding

    @property
    def always_psd(self) -> bool:
        return self.source.kernel.always_psd

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return A.shared[np.ix_(A.fields[0], B.fields[0])]

    def diagonal(self, A: Embedding) -> Floats:
        return A.shared.diagonal()[A.fields[0]]

    def origin_dots(self, A: Embedding) -> Floats:
        return untabulated(A).origin_dots()

    def __repr__(self) -> str:
        return repr(self.source.kernel)


def tabulated(points: Embedding) -> Embedding:
    """The same points, backed by their Gram matrix if they are few and the kernel is dear."""
    if len(points) > _MOST_POINTS or points.cost < _DEAR or points.kernel.has_coordinates:
        return points
    return Embedding(_Table(points), np.arange(len(points)), shared=points.gram(), cost=2.0)


def untabulated(points: Embedding) -> Embedding:
    """Points from `tabulated` in their first form, which new objects can be compared with."""
    if isinstance(points.kernel, _Table):
        return points.kernel.source[points.fields[0]]
    return points
