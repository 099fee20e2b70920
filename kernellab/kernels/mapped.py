"""The rule k(ψ(a), ψ(b)): a kernel on a function of each object, or on some of its columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kernellab.arrays import Objects
from kernellab.kernels.composite import OfOne, grouped_formula
from kernellab.kernels.configurable import describe
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.inputs import OnePerObject, as_objects, is_table


@dataclass(eq=False, repr=False)
class Mapped(OfOne):
    """k(ψ(a), ψ(b)). Its embedding is the inner kernel's own, of the mapped objects."""

    psi: Any

    def _images(self, X: Objects) -> Objects:
        if callable(self.psi):
            return OnePerObject(self.psi(x) for x in as_objects(X))
        return _columns(X, self.psi)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        return self.kernel.prepare(self._images(X), like)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = self.kernel.named_features(self._images(X))
        if callable(self.psi) or not _is_one_name(self.psi):
            return matrix, names
        return matrix, [name if name == self.psi else f"{self.psi}: {name}" for name in names]

    @property
    def has_own_remoteness(self) -> bool:
        return self.kernel.has_own_remoteness

    @property
    def has_coordinates(self) -> bool:
        return self.kernel.has_coordinates

    @property
    def value_range(self) -> tuple[float, float]:
        return self.kernel.value_range

    def formula(self, a: str = "a", b: str = "b") -> str:
        if callable(self.psi):
            return grouped_formula(self.kernel, rf"\psi({a})", rf"\psi({b})")
        names = ", ".join(self._latex_name(name) for name in _as_names(self.psi))
        return grouped_formula(self.kernel, f"{{{a}}}_{{{names}}}", f"{{{b}}}_{{{names}}}")

    def __repr__(self) -> str:
        return f"{self._as_receiver()}.on({describe(self.psi)})"


def _is_one_name(key: Any) -> bool:
    return isinstance(key, str) or not hasattr(key, "__iter__")


def _as_names(key: Any) -> list[Any]:
    return [key] if _is_one_name(key) else list(key)


def _columns(X: Objects, key: Any) -> Objects:
    """One column of a DataFrame, array or list of records; or a table of several."""
    names = _as_names(key)
    if is_table(X):
        _require_names(names, X.columns, "The table")
        return X[key] if _is_one_name(key) else X[names]
    records = as_objects(X)
    if isinstance(records[0], Mapping):
        import pandas as pd

        for position, record in enumerate(records):
            _require_names(names, record, f"Record {position}")
        columns = {name: pd.Series([r[name] for r in records], name=name) for name in names}
        return columns[key] if _is_one_name(key) else pd.DataFrame(columns)
    try:
        rows = [[record[name] for name in names] for record in records]
    except (IndexError, KeyError, TypeError):
        raise ValueError(
            f"These objects have no column {key!r}. Names need a DataFrame or a list of dicts; "
            "arrays and tuples take positions."
        ) from None
    return OnePerObject(row[0] if _is_one_name(key) else row for row in rows)


def _require_names(names: list[Any], present: Any, owner: str) -> None:
    for name in names:
        if name not in present:
            raise ValueError(f"{owner} has no column {name!r}. It has {list(present)}.")
