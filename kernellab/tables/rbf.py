"""The kernel on a table's rows, whose squared distances add up column by column."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import field
from kernellab.engine.limits import densified
from kernellab.engine.loops import LOG2_E, compiled, half_to
from kernellab.inputs.columns import columns_of, is_one_name, matched
from kernellab.inputs.parameters import POSITIVE
from kernellab.kernels.algebra import Kernel, Mapped, Scaled, Sum, require_kernel
from kernellab.kernels.base import describe
from kernellab.kernels.counting import Numbering
from kernellab.kernels.distances import RadialPoints
from kernellab.tables.cells import as_frame
from kernellab.tables.column_kernels import Date, Equal, Number, fixed


def rounded(value: float, digits: int = 6) -> float:
    """Short enough to read in the printed kernel."""
    return float(f"{value:.{digits}g}")


class ColumnWeight(Scaled):
    """A factor that `TableKernel` chose, and that a Gaussian process therefore leaves alone."""

    ranges = {"factor": fixed(Scaled.ranges["factor"])}


@dataclass(eq=False, repr=False)
class TableRBF(Kernel):
    """k(a, b) = factor · exp(−d² / 2σ²), where d is the distance under a sum of column kernels.

    Squared distances add up, so this is a product with one factor for each column. It is what
    `TableKernel` makes. Terms of `Number`, `Date` and `Equal` are computed together, in one pass.

    Parameters
    ----------
    kernel : Kernel
        Any kernel on rows.
    sigma, factor : float
    reasons : tuple, optional
        The rows of `roles`. They do not change the kernel's values.

    Examples
    --------
    >>> k = TableRBF(Number(unit=10).on("age") + Equal().on("town"), sigma=1)
    >>> k([{"age": 30, "town": "Ely"}], [{"age": 40, "town": "Rye"}]).round(6)  # exp(−1 − 1)
    array([[0.135335]])
    """

    kernel: Kernel
    sigma: float = 1.0
    factor: float = 1.0
    reasons: Any = None
    ranges = {"kernel": require_kernel, "sigma": POSITIVE, "factor": fixed(POSITIVE)}

    @property
    def terms(self) -> list[tuple[Any, float, Any, Any]]:
        """Each term of the sum with its w, k and name, if it is ``w * k.on(name)``."""
        found: list[Any] = []
        terms: Any = self.kernel.parts if isinstance(self.kernel, Sum) else [self.kernel]
        for term in terms:
            is_scaled = type(term) in (Scaled, ColumnWeight)
            w, part = (term.factor, term.kernel) if is_scaled else (1.0, term)
            by_name = type(part) is Mapped and is_one_name(part.psi) and not callable(part.psi)
            found.append((term, w, part.kernel, part.psi) if by_name else (term, w, None, None))
        return found

    @property
    def roles(self) -> pd.DataFrame:
        """The role that `TableKernel` gave each column, why, and its weight in the sum."""
        table = pd.DataFrame(list(self.reasons or ()), columns=["column", "role", "why"])
        weights = {name: float(w) for _, w, _, name in self.terms}
        table["weight"] = [weights.get(name, 0.0) for name, *_ in self.reasons or ()]
        return table.set_index("column").rename_axis(None)

    def profile(self, r: Floats) -> Floats:
        """r is d² / 2σ²."""
        return self.factor * np.exp(-r)

    def log_profile(self, r: Floats) -> Floats:
        return math.log(self.factor) - r

    def prepare(self, X: Objects, like: Any = None) -> "TableRows":
        layout, earlier = like.shared if like else (None, dict[int, Any]())
        if isinstance(X := densified(X), np.ndarray):
            X, layout = matched(X, layout, "TableRBF")
        table, seen, cells, others = as_frame(X), dict[int, Any](), [], {}
        for j, (term, w, k, name) in enumerate(self.terms):
            if type(k) in (Number, Date):
                seen[j] = k.prepare(columns_of(table, name), earlier.get(j))
                cells += [(steps, np.inf, w, j) for steps in seen[j].steps.T]
            elif type(k) is Equal:
                seen[j] = Numbering(earlier.get(j))
                cells += [(k.codes(columns_of(table, name), seen[j]), 1.0, w, j)]
            else:
                seen[j] = others[j] = term.prepare(table, earlier.get(j))
        return TableRows(self, len(table), cells, others, shared=(layout, seen))

    def _times(self, factor: float) -> Kernel:
        return replace(self, factor=factor * self.factor)

    @property
    def always_psd(self) -> bool:
        return self.kernel.known("always_psd")

    @property
    def value_range(self) -> tuple[float, float]:
        return 0.0, self.factor

    def formula(self, a: str = "a", b: str = "b") -> str:
        distance = rf"\sum_\text{{columns}} d^2({a}, {b})"
        exponent = rf"\frac{{{distance}}}{{2 \cdot {self.sigma:g}^2}}"
        return rf"{self.factor:g} \exp\left(-{exponent}\right)"

    def __repr__(self) -> str:
        notes = {name: f"  # {role}: {why}" for name, role, why in self.reasons or ()}
        lines = [repr(term) + notes.pop(name, "") for term, _, _, name in self.terms]
        left_out = "".join(f"    # {name!r}, {note[4:]}\n" for name, note in notes.items())
        start = f"TableRBF(sigma={describe(self.sigma)}, factor={describe(self.factor)}, kernel=("
        return f"{start}\n    " + "\n    + ".join(lines) + f"\n{left_out}))"

    def _ipython_display_(self) -> None:
        print(self)  # The formula would hide the columns.


class TableRows(RadialPoints):
    """r = Σⱼ wⱼ min(|aⱼ − bⱼ|, capⱼ) over the `cells`, plus w d² for each further field.

    A column of numbers has no cap. One of codes has a cap of 1, and so counts if they differ.
    Each comes with its cap, its weight and its term's place in the sum.
    """

    cells = field(0)
    are_squared = False

    def __init__(self, kernel: Any, n: int, cells: list[Any], others: dict[int, Any], shared: Any):
        values, caps, weights, owners = zip(*cells, strict=True) if cells else [()] * 4
        columns = np.reshape(values, (-1, n)).clip(-1e300, 1e300)
        #: The weight of each column of cells and each further field, and the term that it is from.
        self.w = np.array([*weights, *[0.5] * len(others)]) / kernel.sigma**2
        self.owners, self.caps = np.array([*owners, *others]), np.array(caps, float)
        self.in_use = columns.any(axis=1)  # Most of the columns that mark gaps are all zero.
        cost = 1 + self.in_use.sum() / 6 + sum(3 + other.cost for other in others.values())
        super().__init__(kernel, columns.T.copy(), *others.values(), shared=shared, cost=cost)

    def separations(self, other: Self) -> Floats:
        used = np.flatnonzero(self.in_use | other.in_use)
        A, B = np.ascontiguousarray(self.cells), np.ascontiguousarray(other.cells)
        r = _capped_distances(A, B, used, self.caps, self.w)
        for j in range(1, len(self.fields)):
            r += self.w[len(self.caps) + j - 1] * self.fields[j].distance_block(other.fields[j])
        return r

    def block(self, other: Self) -> Floats:
        _decay((tile := self.separations(other)).reshape(-1), float(self.kernel.factor))
        return tile

    def _error_of_separations(self) -> Floats:
        squares = (other.rounding_error(True) ** 2 for other in self.fields[1:])
        return np.sqrt(sum(squares, np.zeros(len(self)))) / self.kernel.sigma

    def _signature(self, witnesses: Self) -> Floats:
        pairs = zip(self.fields[1:], witnesses.fields[1:], strict=True)
        return np.hstack([self.cells, *(a._signature(b) for a, b in pairs)])


@compiled("nnan", "nsz", "contract")
def _capped_distances(A: Floats, B: Floats, used: Indices, caps: Floats, w: Floats) -> Floats:
    r, columns = np.zeros((len(A), len(B))), np.ascontiguousarray(B.T[used])
    for i in range(len(A)):
        for place, j in enumerate(used):
            a, b, cap, weight, sums = A[i, j], columns[place], caps[j], w[j], r[i]
            for t in range(len(sums)):
                sums[t] += weight * min(abs(a - b[t]), cap)
    return r


@compiled("contract")
def _decay(values: Floats, factor: float) -> None:
    """Replace each r ≥ 0 by factor · exp(−r)."""
    for i in range(len(values)):
        values[i] = factor * half_to(LOG2_E * values[i])
