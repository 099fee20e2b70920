"""A kernel's continuous parameters, and the coordinates in which an optimiser moves them."""

from typing import Any

import numpy as np

from kernellab.arrays import Floats
from kernellab.inputs.parameters import Interval
from kernellab.kernels.base import Definition, Values, ranges_of

# One search changes a parameter by a factor of 10¹¹ at most, so nothing overflows.
_REACH = 1e11
_WIDTHS = Interval(0, above=True, per_column=True)


def continuous_parameters(kernel: Definition) -> dict[str, Interval]:
    """The range of each parameter that can be learned, in the kernel and in all its parts."""
    found: dict[str, Interval] = {}
    for name, value in kernel.get_params(deep=False).items():
        allowed = ranges_of(type(kernel)).get(name)
        if isinstance(value, Definition):
            found |= {f"{name}__{key}": each for key, each in continuous_parameters(value).items()}
        elif isinstance(allowed, Interval) and not allowed.whole:
            found[name] = allowed
    return found


def with_values(kernel: Any, values: Values) -> Any:
    """A copy of the kernel with these parameters changed."""
    return kernel.__sklearn_clone__().set_params(**values)


class Coordinates:
    """The named parameters as a function of one vector t, which has no units and starts at 0.

    A value above a lower bound is low + (start − low) eᵗ. Any other is start + size · t.
    """

    def __init__(self, kernel: Definition, names: list[str]) -> None:
        every, allowed = kernel.get_params(), continuous_parameters(kernel)
        #: The name of the parameter that each entry of t belongs to.
        self.owners = owners = [name for name in names for _ in np.ravel(every[name])]
        places = {n: np.equal(owners, n) if np.ndim(every[n]) else owners.index(n) for n in names}
        self._kernel, self._places = kernel, places
        ranges = [(allowed[n].low, allowed[n].high, allowed[n].above) for n in owners]
        low, high, above = np.array(ranges, np.float64).reshape(-1, 3).T
        self._ends = np.array([np.where(above, np.nextafter(low, high), low), high])
        start = np.hstack([[], *(every[name] for name in names)])
        self._is_log = (low > -np.inf) & (low < start)
        self._is_width = np.array([allowed[n] == _WIDTHS and owners.count(n) > 1 for n in owners])
        self._base = np.where(self._is_log, low, start)
        self._size = np.where(self._is_log, start - low, np.maximum(np.abs(start), 1))

    def values(self, t: Floats | float) -> Floats:
        """The parameters at t, as one vector."""
        return (self._base + self._size * np.where(self._is_log, np.exp(t), t)).clip(*self._ends)

    def slopes(self, t: Floats) -> Floats:
        """The derivative of each of the `values` by its entry of t."""
        return self._size * np.exp(t * self._is_log)

    def kernel(self, t: Floats | float) -> Any:
        """The kernel at t."""
        values = self.values(t)
        changes = {n: values[i] if np.ndim(i) else values.item(i) for n, i in self._places.items()}
        return with_values(self._kernel, changes)

    def bounds(self) -> Floats:
        """A row with the least and the greatest value of each t."""
        ends = (self._ends - self._base) / self._size
        return np.where(self._is_log, np.log(ends.clip(1 / _REACH, _REACH)), ends).T


class ColumnWidths(Coordinates):
    """The same, but the width of each column has 1/σ in proportion to |sinh(1 − t)|.

    A column that does not matter needs σ = ∞, which eᵗ would approach for many steps. Here it is an
    ordinary maximum, at t = 1.
    """

    def values(self, t: Floats | float) -> Floats:
        logs = np.log(np.sinh(1) / np.hypot(np.sinh(1 - t), 1 / _REACH))
        return super().values(np.where(self._is_width, logs, t))

    def slopes(self, t: Floats) -> Floats:
        growth = np.sinh(2 - 2 * t) / 2 / (np.sinh(1 - t) ** 2 + _REACH**-2)
        return np.where(self._is_width, self.values(t) * growth, super().slopes(t))
