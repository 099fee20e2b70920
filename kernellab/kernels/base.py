"""What the author of a kernel defines. What users call on it is in algebra.py."""

import inspect
import math
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from kernellab.arrays import Floats, Objects
from kernellab.engine.embedding import Embedding, field
from kernellab.engine.limits import densified, require_room
from kernellab.engine.threads import checkpoint
from kernellab.inputs.collections import OnePerObject, as_objects, snapshot
from kernellab.inputs.columns import matched, require_complete
from kernellab.saved import SavedByName

#: φ(x) with a row for each object, and the name of each column.
NamedFeatures = tuple[sparse.csr_array, list[Hashable]]
#: Parameters' values, or derivatives by them, under the names that `get_params` gives them.
Values = dict[str, Any]
# Each of these states the kernel's values, and different calls use different ones.
_STATEMENTS = ("evaluate", "block", "diagonal")
# mypy does not know that a class is hashable.
_for_each_class: Any = cache


class Task(NamedTuple):
    """What a recipe may know about the machine that it is fitted for."""

    finds_outliers: bool = False
    compares_samples: bool = False
    #: If the machine has a target: its value, or its class, and the weight of each object.
    y: Any = None
    weights: Any = None
    has_classes: bool = False
    #: Whether the machine learns all that it can about its kernel.
    learns: bool = False

    @classmethod
    def classify(cls, codes: Any, weights: Any = None) -> "Task":
        return cls(y=codes, weights=weights, has_classes=True)


class PlainObjects(Embedding):
    """Nothing is known about the kernel but its values. On numbers, those may have lost digits."""

    objects = field(0)

    def log_block(self, other: Self) -> Floats:
        logs = super().log_block(other)
        return logs if self._numbers() is None else np.where(logs == -np.inf, np.nan, logs)

    def _signature(self, witnesses: Self) -> Floats:
        values = np.column_stack([self.block(witnesses), self.diagonal()])
        # A kernel may ignore some of the numbers, but one that is constant has lost them all.
        if np.all(values == values[0, 0]) and np.ptp(witnesses.block(witnesses)) == 0:
            return values if (numbers := self._numbers()) is None else numbers
        return values

    def _numbers(self) -> Floats | None:
        try:
            numbers = np.array(self.objects.tolist())
        except ValueError:
            return None
        # A whole number by itself is more likely a code than a measurement.
        measured = numbers.dtype.kind in ("fiu" if numbers.ndim > 1 else "f")
        return numbers.reshape(len(self), -1).astype(np.float64) if measured else None


class Definition(SavedByName):
    """A kernel needs only `evaluate`. A fast one defines `prepare`, `block` and `diagonal`.

    Its whole state is its constructor's arguments, stored under their names.
    """

    #: The values that each parameter may take, here and in every subclass: an `Interval`, or any
    #: function of a name and a value that returns the value to store, or refuses it.
    ranges: ClassVar[Mapping[str, Callable[[str, Any], Any]]] = {}
    #: Whether the kernel is proven valid. Machines test any other kernel on their data.
    always_psd: Any = False
    #: Bounds on k(a, b) over all objects.
    value_range: Any = (-math.inf, math.inf)

    def evaluate(self, a: Any, b: Any) -> float:
        """k(a, b) for two single objects."""
        A = self.prepare(OnePerObject([a]))
        if type(self).block is Definition.block and type(A).block is Embedding.block:
            raise NotImplementedError(f"{type(self).__name__} must define evaluate or block.")
        return float(A.gram(self.prepare(OnePerObject([b]), A))[0, 0])

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        """Check the objects and do, once, all the work that concerns one object at a time.

        `like` is an earlier result that this one will be compared with. It must not be changed.
        """
        X, layout = matched(densified(X), like.shared if like else None, type(self).__name__)
        objects = as_objects(snapshot(X))
        require_complete(objects)
        return PlainObjects(self, objects, shared=layout)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        """A new matrix of k(a, b). A and B were prepared together, or one like the other."""
        values = np.empty((len(A), len(B)))
        for i, a in enumerate(A.fields[0]):
            checkpoint("kernel values")
            values[i] = [self.evaluate(a, b) for b in B.fields[0]]
        return values

    def diagonal(self, A: Embedding) -> Floats:
        """A new vector of k(a, a)."""
        singles = (A[i : i + 1] for i in range(len(A)))
        return np.array([self.block(single, single)[0, 0] for single in singles])

    def named_features(self, X: Objects) -> NamedFeatures:
        """φ(x) as a sparse matrix with a row for each object, and the name of each column."""
        raise TypeError(
            f"{self!r} has no list of named features. Linear, the string kernels and the graph "
            "kernels have, and so have their sums, multiples and normalized forms."
        )

    def formula(self, a: str = "a", b: str = "b") -> str:
        """k(a, b) in LaTeX."""
        return rf"{latex_name(type(self).__name__)}({a}, {b})"

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        """Σᵢⱼ Gᵢⱼ ∂k(aᵢ, bⱼ)/∂θ, for the named parameters θ. Any left out is found numerically."""
        return {}

    def starting_values(self, X: Objects) -> Values:
        """Values of the kernel's own parameters that suit the units of X, for learning."""
        return {"sigma": vars(self)["sigma"]} if "sigma" in vars(self) else {}

    def known(self, name: str) -> Any:
        """An attribute that makes a claim about the values, such as `always_psd`.

        A class that states new values inherits no such claim, and gets the default.
        """
        if _inherits_claim(type(self), name):
            return getattr(self, name)
        default = getattr(Definition, name, None)
        return default.__get__(self) if callable(default) else default

    def require_finite(self, values: Floats) -> Floats:
        """This kernel's values, or sums of them. They are refused if any is infinite or NaN."""
        if not np.isfinite(values).all():
            raise ValueError(
                f"{self!r} overflows float64, or gives NaN, on these objects: its values are "
                "not finite. Scale the data down, or choose milder kernel parameters."
            )
        return values

    def __init_subclass__(cls) -> None:
        """Refuse a subclass whose values would depend on the call by which they are computed."""
        super().__init_subclass__()
        parent: Any = max(cls.__bases__, key=lambda base: issubclass(base, Definition))
        stated = [n for n in _STATEMENTS if getattr(parent, n) is not getattr(Definition, n)]
        restated = [n for n in _STATEMENTS if getattr(cls, n) is not getattr(parent, n)]
        # Machines use none of these, so an override would hold for the user's own calls only.
        derived = sorted({"__call__", "diag", "distance"} & set(vars(cls)) & set(dir(parent)))
        built_in = parent.prepare is not Definition.prepare and _is_built_in(parent.prepare)
        if derived or (restated and (built_in or set(stated) - set(restated))):
            instead = " and ".join(stated) or "evaluate"
            raise TypeError(
                f"{cls.__name__} overrides {' and '.join(derived or restated)}, which only some "
                f"calls would use. Override {'profile or prepare' if built_in else instead}, or "
                "subclass Kernel."
            )

    # Recipes

    def fitted_to(self, X: Objects) -> Any:
        """This kernel, with each recipe in it made into an ordinary kernel from the objects X."""
        return self._with_parts_fitted(X, Task())

    def fitted_for(self, task: Task, X: Objects) -> Any:
        """The same, for a machine. A recipe that depends on the `task` overrides this."""
        if type(self).fitted_to is not Definition.fitted_to:
            return self.fitted_to(X)
        return self._with_parts_fitted(X, task)

    def _with_parts_fitted(self, X: Objects, task: Task) -> Self:
        if not (recipes := {n: part for n, part in self._parts().items() if part._has_recipe()}):
            return self
        seen = self._seen_by_parts(X)
        fitted = {name: recipe.fitted_for(task, seen) for name, recipe in recipes.items()}
        return self._build(self._own_parameters() | fitted)

    def _has_recipe(self) -> bool:
        own = type(self).fitted_to is not Definition.fitted_to
        return own or any(part._has_recipe() for part in self._parts().values())

    def _parts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Definition)}

    def _seen_by_parts(self, X: Objects) -> Objects:
        return X

    # Parameters, which scikit-learn can read, set, clone and search over

    def __setattr__(self, name: str, value: Any) -> None:
        check = ranges_of(type(self)).get(name)
        super().__setattr__(name, check(name, value) if check else value)
        vars(self).pop("_derived", None)

    def __getstate__(self) -> Values:
        """The attributes, without `_derived`, which a kernel may work out from them and keep."""
        return {name: value for name, value in vars(self).items() if name != "_derived"}

    def get_params(self, deep: bool = True) -> Values:
        """The parameters by name; with `deep`, those of the parts too, as ``part__name``."""
        parameters = self._own_parameters()
        for name, value in list(parameters.items()) if deep else ():
            if isinstance(value, Definition):
                parameters |= {f"{name}__{key}": item for key, item in value.get_params().items()}
        return parameters

    def set_params(self, **changes: Any) -> Self:
        """Change parameters, named as in `get_params`. If one is refused, none is changed."""
        parameters = self._own_parameters()
        nested: dict[str, Values] = {}
        for key, value in changes.items():
            name, _, rest = key.partition("__")
            if name not in parameters or (rest and not isinstance(parameters[name], Definition)):
                known = list(self.get_params())
                raise ValueError(f"{self!r} has no parameter {key!r}. It has {known}.")
            if rest:
                nested.setdefault(name, {})[rest] = value
            else:
                parameters[name] = value
        for name, inner in nested.items():
            # The part may also belong to another kernel, which must not change with this one.
            parameters[name] = parameters[name].__sklearn_clone__().set_params(**inner)
        self.__dict__ = self.__getstate__() | vars(self._build(parameters))
        return self

    def _own_parameters(self) -> Values:
        return {name: getattr(self, name) for name in _signature_of(type(self))}

    def _build(self, parameters: Values) -> Self:
        return type(self)(**parameters)

    def __sklearn_clone__(self) -> Self:
        # Functions and matrices are shared: nothing changes them, and a matrix may be huge.
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            vars(twin)[name] = value.__sklearn_clone__() if isinstance(value, Definition) else value
        return twin

    def __repr__(self) -> str:
        defaults = _signature_of(type(self))
        arguments = ", ".join(
            f"{name}={describe(value)}"
            for name, value in self._own_parameters().items()
            if not (isinstance(value, str | bool | None) and value == defaults[name].default)
        )
        return f"{type(self).__name__}({arguments})"

    def _repr_latex_(self) -> str:
        return f"$k(a, b) = {self.known('formula')()}$"


@_for_each_class
def _signature_of(cls: Any) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(cls).parameters


@_for_each_class
def ranges_of(cls: Any) -> dict[str, Callable[[str, Any], Any]]:
    """The `ranges` of a class of kernels, with those that it inherits."""
    declared = [vars(owner).get("ranges", {}) for owner in reversed(cls.__mro__)]
    return {name: check for each in declared for name, check in each.items()}


@_for_each_class
def _inherits_claim(cls: Any, name: str) -> bool:
    """Whether the class that defines `name` has the values of `cls`, or leaves them open."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), None)
    methods = {n: getattr(owner, n) for n in ("profile", *_STATEMENTS) if hasattr(owner, n)}
    return owner is not None and all(
        getattr(cls, n) is method or getattr(method, "__isabstractmethod__", False)
        for n, method in methods.items()
    )


def _is_built_in(method: Callable[..., Any]) -> bool:
    """Whether a method is the package's own, and no user's override of it."""
    return method.__module__.startswith("kernellab.")


def gradient_of(kernel: Definition, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
    """The kernel's `gradient`, unless a subclass has changed what that is the gradient of."""
    return kernel.known("gradient")(A, B, G, names) if _is_built_in(kernel.prepare) else {}


def describe(value: Any) -> str:
    """A parameter as Python, with no memory address and no large array."""
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, np.ndarray):
        return repr(value.tolist()) if value.size <= 25 else f"<array of shape {value.shape}>"
    if callable(value) and not isinstance(value, Definition):
        return getattr(value, "__name__", type(value).__name__)
    return repr(value)


def latex_name(name: object) -> str:
    """A user's name as upright LaTeX, less any sign that could act as a command."""
    plain = "".join(sign if sign.isalnum() else " " for sign in str(name))
    return rf"\text{{{' '.join(plain.split())}}}"


def as_table(features: NamedFeatures) -> pd.DataFrame:
    """A row for each object and a named column for each feature."""
    matrix, names = features
    require_room(matrix.shape[0], len(names), "This table of features", "Look at fewer objects.")
    return pd.DataFrame(matrix.toarray(), columns=pd.Index(names, tupleize_cols=False))


def ranked(values: Floats, names: list[Hashable]) -> pd.Series:
    """The values that are not zero, by name, from the largest down."""
    order = [i for i in np.argsort(-values, kind="stable") if values[i] != 0]
    return pd.Series(values[order], index=pd.Index([names[i] for i in order], tupleize_cols=False))
