"""Which columns differ between two tables: a test for each, corrected for their number."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.limits import require_room
from kernellab.inputs.collections import taken_from
from kernellab.statistics.permutations import Permutations
from kernellab.statistics.sample import TAKE_FEWER, pooled
from kernellab.statistics.time_order import has_time_index
from kernellab.tables.cells import as_floats, as_frame
from kernellab.tables.kernel import TableKernel
from kernellab.tables.roles import Column

# Numbers and dates are grouped by percentile, so that their Gram matrices stay small.
_LEVELS = np.linspace(0, 1, 101)
# Statistics that differ by less than this differ only by rounding.
_TIE = 1e-9


def mmd_by_column(
    X: Objects, Y: Objects, n_permutations: int = 999, random_state: Any = None
) -> pd.DataFrame:
    """Test each column of two tables for a difference, and hold the family-wise error.

    A column's statistic is its MMD² under `TableKernel`, standardised by its mean and standard
    deviation over the permutations. Its p-value is the share of permutations in which the largest
    statistic of any column is as large. So if the rows are independent and the tables have one
    distribution, the chance that any p-value is at most α is at most α.

    Parameters
    ----------
    X, Y : tables with the same columns
        At least two rows in each. A time index is refused, since such rows depend on each other.
    n_permutations : int
        The smallest possible p-value is 1 / (1 + n_permutations).
    random_state : int, generator or None

    Returns
    -------
    DataFrame
        ``statistic`` and ``pvalue`` for each column, the least p first. A constant column or an
        identifier is not compared, and gets 0 and 1.

    Examples
    --------
    >>> old = pd.DataFrame({"pet": ["ox", "cat"] * 20, "age": range(20, 100, 2)})
    >>> mmd_by_column(old, old.assign(age=old["age"] + 61), random_state=0)["pvalue"].to_dict()
    {'age': 0.001, 'pet': 1.0}
    """
    if has_time_index(X) or has_time_index(Y):
        raise ValueError(
            "mmd_by_column needs independent rows, and rows with a time index may depend on their "
            "neighbours. Use mmd_test, which allows for that, on a column that you choose in "
            "advance. If the rows are independent, drop the index with reset_index(drop=True)."
        )
    X, Y = as_frame(X), as_frame(Y)
    m, n = len(X), len(Y)
    if min(m, n) < 2:
        raise ValueError(f"Each table needs at least 2 rows, but X has {m} and Y has {n}.")
    pool, permutations = pooled(X, Y), Permutations(m + n, n_permutations, random_state)
    with taken_from(np.repeat([1, 2], [m, n]), "sample", np.r_[:m, :n]):
        grams = [_gram_of_values(cells, pool.shape[1] == 1) for _, cells in pool.items()]

    def mmd_squared(orders: Indices) -> Floats:
        """wᵀKw for each order and column, where w is 1/m on the first m rows and −1/n on others."""
        w = np.full((m + n, len(orders)), -1 / n)
        np.put_along_axis(w, orders[:, :m].T, 1 / m, axis=0)
        by_value = ((K, has_value @ w) for K, has_value in grams)
        return np.column_stack([np.einsum("ij,ij->j", v, K @ v) for K, v in by_value])

    # The tables as they are count as one more permutation, which makes the test exact.
    found = permutations.apply(mmd_squared)
    varies = found.std(axis=0) > _TIE * found.mean(axis=0)
    z = (found - found.mean(axis=0)) / np.where(varies, found.std(axis=0), np.inf)
    pvalues = (z.max(axis=1, keepdims=True) >= z[0] - _TIE).mean(axis=0)
    result = pd.DataFrame({"statistic": z[0], "pvalue": pvalues}, pool.columns)
    result.loc[~varies] = 0.0, 1.0
    return result.sort_values(["pvalue", "statistic"], ascending=[True, False])


def _gram_of_values(cells: pd.Series, alone: bool) -> tuple[Floats, sparse.sparray]:
    """The Gram matrix of a column's values, and a row for each value that marks where it is."""
    column, n = Column(cells, None, alone, drift=True), len(cells)
    if column.role == "ignore":
        return np.zeros((1, 1)), sparse.csr_array((1, n))
    keys, order = column.which, column.which.astype(float)
    if column.role in ("number", "date"):
        order = as_floats(cells, column.role, column.form)
        keys = np.nanquantile(order, _LEVELS, method="inverted_cdf").searchsorted(order)
    # A group's largest value stands for it, whichever table that came from.
    rows = np.argsort(-order)
    values, first = np.unique(keys[rows], return_index=True)
    require_room(len(values), len(values), "mmd_by_column", TAKE_FEWER)
    table = cells.to_frame()
    K = TableKernel({cells.name: column.role}).fitted_to(table)(table.iloc[rows[first]])
    return K, sparse.csr_array((np.ones(n), (values.searchsorted(keys), np.arange(n))))
