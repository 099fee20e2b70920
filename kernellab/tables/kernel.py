"""The recipe that makes a kernel for a table from its training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.limits import densified
from kernellab.inputs.columns import columns_of
from kernellab.inputs.parameters import POSITIVE
from kernellab.kernels.algebra import Kernel, Recipe, Sum
from kernellab.kernels.base import Task
from kernellab.kernels.counting import Numbering
from kernellab.tables.cells import as_floats, as_frame
from kernellab.tables.column_kernels import Date, Equal, Number, Text, one_of
from kernellab.tables.learning import reweighted
from kernellab.tables.rbf import ColumnWeight, TableRBF, rounded
from kernellab.tables.roles import CONSTANT, ROLES, Column, case_matters

# With this factor, the machines' default regularisation (C = 1, λ = 1) suits most tables.
_FACTOR = 3.0
# A text says more than one number does, and any two texts are nearly equally far apart.
_TEXT_WEIGHT = 2


def _known_roles(name: str, roles: Any) -> Any:
    if roles is not None and not isinstance(roles, Mapping):
        raise TypeError(f"{name} must be a dictionary from columns to roles, not {roles!r}.")
    for column, role in (roles or {}).items():
        one_of(f"The role of {column!r}", role, ROLES)
    return roles


@dataclass(eq=False, repr=False)
class TableKernel(Recipe):
    """A kernel for a DataFrame of numbers, categories, text and dates, with or without gaps.

    Each column gets a role, and a kernel for that role, from the training rows. The result is a
    `TableRBF` whose σ² is half the mean squared distance between those rows. A fitted machine has
    it as ``kernel_``: print that to see the algebra, with each column's role and the reason.

    Parameters
    ----------
    roles : dict, optional
        For any column, one of "number", "category", "text", "date" and "ignore".
    scale : float
        A factor on σ. Search over it: the same values suit any table.
    learn : bool
        Whether a machine learns the columns' weights, σ and the factor from its target. They
        maximise the marginal likelihood of a Gaussian process, with classes as targets of 0 and
        1, under a weak prior that ties the weights together. They are scaled to a mean of 1.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"id": [1, 2, 3], "age": [20, 30, None], "pet": ["ox", "ox", "cat"]})
    >>> TableKernel().fitted_to(table)
    TableRBF(sigma=1.33333, factor=3.0, kernel=(
        Number(centre=20.0, unit=5.0).on('age')  # number: 2 values
        + Equal(match='caseless').on('pet')  # category: 2 values
        # 'id', ignore: an identifier, by its name and its 3 values
    ))
    """

    roles: Any = None
    scale: float = 1.0
    learn: bool = False
    ranges = {
        "roles": _known_roles,
        "scale": POSITIVE,
        "learn": partial(one_of, options=(True, False)),
    }
    always_psd = True

    def fitted_for(self, task: Task, X: Objects) -> TableRBF:
        if self.learn and task.y is None:
            raise ValueError(
                "TableKernel(learn=True) learns its weights from a target for each row, and there "
                "is none here. Use TableKernel(), or the kernel_ of a fitted SVC or KernelRidge."
            )
        table, given = as_frame(densified(X)), self.roles or {}
        columns_of(table, list(given))  # refuses a misspelt name
        alone, drift = table.shape[1] == 1, task.compares_samples
        columns = [Column(cells, given.get(name), alone, drift) for name, cells in table.items()]
        if all(column.role == "ignore" for column in columns):
            for column in (column for column in columns if column.why == CONSTANT):
                column.role = "category"
        reasons = tuple((column.name, column.role, column.why) for column in columns)
        if not (used := [column for column in columns if column.role != "ignore"]):
            raise ValueError(f"Every column is left out: {reasons}. Give one a role, with roles=.")

        # Copies count once, so that a sample weight does the same as repeating a row.
        codes = np.column_stack([column.which for column in used])
        _, rows, which = np.unique(codes.view(f"V{codes[0].nbytes}").ravel(), True, True)
        terms, spreads = zip(*(_term(column, rows) for column in used), strict=True)
        kernel = TableRBF(Sum(*terms), rounded(np.sqrt(sum(spreads) / 2) or 1.0), _FACTOR, reasons)
        if (self.learn or task.learns) and task.y is not None:
            kernel = reweighted(kernel, table.iloc[rows], which, task)
        return replace(kernel, sigma=self.scale * kernel.sigma)


def _term(column: Column, rows: Indices) -> tuple[Kernel, float]:
    """A column's kernel, and the mean squared distance between the rows under it."""
    name, form = column.name, column.form
    if column.role in ("number", "date"):
        centre, unit, spread = _measured(as_floats(column.cells, column.role, form)[rows])
        if column.role == "number":
            return Number(centre, unit, form).on(name), spread
        moment = str(np.datetime64(round(centre * 86_400), "s")).removesuffix("T00:00:00")
        return Date(moment, unit, form).on(name), spread
    if column.role == "text":
        k = Text().normalized()
        phi, shares = k.prepare(column.cells.iloc[rows]), np.full(len(rows), 1 / len(rows))
        spread = 2 * max(shares @ (phi.diag() - phi.dot(phi, shares)), 0.0)
        return ColumnWeight(k.on(name), _TEXT_WEIGHT), _TEXT_WEIGHT * spread
    equal = Equal("text" if case_matters(column.values) else "caseless")
    keys, by_value = equal.keys(column.values), Equal("number").keys(column.values)
    # "007" may come back as 7, unless the column tells those apart.
    if keys != by_value and len(set(keys)) == len(set(by_value)) and equal.match != "text":
        equal = Equal("number")
    shares = np.bincount(Numbering().of_items(keys)[column.which[rows]]) / len(rows)
    return equal.on(name), 2 * float(1 - shares @ shares)


def _measured(values: Floats) -> tuple[float, float, float]:
    """The median, the standard deviation, and the mean squared distance under `Number`."""
    gaps = np.isnan(values)
    if len(x := np.sort(values[~gaps])) == 0:
        return 0.0, 1.0, 0.0
    centre, outer = x[(len(x) - 1) // 2], max(1, len(x) // 100)
    x = x - centre
    # A stray 999999 must not set the unit, so values far beyond nearly all others are drawn in.
    if len(x) >= 10 and (reach := x[-1 - outer] - x[outer]):
        x = x.clip(x[outer] - reach, x[-1 - outer] + reach)
    largest = np.abs(x).max()
    unit = rounded(largest * (x / largest).std()) if largest else 1.0
    s, n = np.sort(np.append(x / unit, np.zeros(gaps.sum()))), len(values)
    mean_difference = 2 * (2 * np.arange(n) - n + 1) @ s / n**2
    return float(centre), unit, 2 * mean_difference + 4 * gaps.mean() * (1 - gaps.mean())
