"""Saved models: how our classes are named in a file, and migrations from earlier formats."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, SupportsIndex

import joblib
import numpy as np

#: The layout of a pickled machine.
FORMAT = 3
State = dict[str, Any]

_classes: dict[str, Any] = {}
# The modules that files of formats 1 and 2 name.
_EARLIER_MODULES = {
    "kernels": "algebra base cells composite counting custom dot_products embedding euclidean "
    "graph_inputs graphs inputs mapped networks numbering rescaled sequences series sets "
    "stationary strings subsequence substrings tables tabulated validity vectors",
    "machines": "centroid_classifier centroids gaussian_process kmeans logistic neighbors "
    "nystroem one_against_one outlier pca ridge svc svdd svr",
    "statistics": "_sample hsic mmd",
    "engine": "remembered",
    "inputs": "kernel_values parameters",
}
_one_at_a_time = threading.RLock()


class SavedByName:
    """A pickle names the package's own subclasses without their modules, which are free to move."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("kernellab."):
            _classes.setdefault(cls.__name__, cls)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if _classes.get(name := type(self).__name__) is type(self):
            return new, (name,), self.__getstate__()
        return super().__reduce_ex__(protocol)


def new(name: str) -> Any:
    """An empty instance, for a pickle to fill. Files name this function, so it must stay here."""
    return object.__new__(_classes[name])


def load_model(path: str | Path) -> Any:
    """Open a file written by `joblib.dump` or `pickle.dump`, with this release or an earlier one.

    Like any pickle, such a file can run code when it is opened. Open only files that you trust.

    Parameters
    ----------
    path : str or Path
        A file that holds a machine, or anything with machines in it.
    """
    with _one_at_a_time, _earlier_modules():
        return joblib.load(Path(path).expanduser())


class _Discarded:
    """Stands in for a class of the engine, which format 1 stored and no machine now needs."""

    def __new__(cls, *_: object) -> "_Discarded":
        return super().__new__(cls)

    def __setstate__(self, state: object) -> None:
        self.state = state


@contextmanager
def _earlier_modules() -> Iterator[None]:
    """While a file is read, each earlier module offers all our classes by their names."""
    names = [
        f"kernellab.{k}.{n}" for k, modules in _EARLIER_MODULES.items() for n in modules.split()
    ]
    present = {name: sys.modules[name] for name in names if name in sys.modules}
    for name in names:
        sys.modules[name] = stand_in = ModuleType(name)
        vars(stand_in).update(vars(present[name]) if name in present else {}, **_classes)
        engine = "Embedding Frame Layout Numbering OneAgainstOne _Shared Sequences Graphs"
        vars(stand_in).update(dict.fromkeys(engine.split(), _Discarded))
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]
        sys.modules.update(present)


def migrated(machine: Any, state: State) -> State:
    """The attributes of a machine, from those that any release saved."""
    state = dict(state)
    if (found := state.pop("_format", 1)) > FORMAT:
        raise ValueError(
            f"This model was saved in format {found}, not {FORMAT}. Upgrade kernellab."
        )
    if found < 2 and "_points" in state:
        _from_format_1(machine, state)
    if found < 3 and "_form" in state:
        _from_format_2(state)
    return state


def _from_format_1(machine: Any, state: State) -> None:
    """An SVC's public results state it whole, with the origin of feature space left in place."""
    if not isinstance(machine, _classes["SVC"]):
        raise ValueError(
            f"This {type(machine).__name__} was saved by kernellab 0.1, without the objects "
            "that it was fitted on. Fit it again: only an SVC can be carried over."
        )
    if _reads_graphs_differently(state["kernel_"], state["support_vectors_"]):
        raise ValueError(
            "This SVC was saved by kernellab 0.1, in which WeisfeilerLehman did not see incoming "
            "arcs or parallel edges. Its decisions on these graphs would change, so fit it again."
        )
    del state["_points"], state["_votes"]
    state["_objects"], state["_form"] = state["support_vectors_"], (False, None)
    state["_biases"] = state["intercept_"] * (-1 if len(state["classes_"]) == 2 else 1)


def _reads_graphs_differently(kernel: Any, X: Any) -> bool:
    if isinstance(kernel, _classes["WeisfeilerLehman"]):
        sources, targets = kernel._read(X).arcs
        arcs = set(zip(sources, targets, strict=True))
        return len(arcs) < len(sources) or arcs != {(b, a) for a, b in arcs}
    seen = (
        _reads_graphs_differently(k, kernel._seen_by_parts(X)) for k in kernel._parts().values()
    )
    return any(seen)


def _from_format_2(state: State) -> None:
    state["_representation"] = _classes["Representation"](*state.pop("_form"))
    if "_biases" in state and len(state["classes_"]) == 2:  # SVC
        state["_biases"] = -state["_biases"]
    if "epsilon" in state:  # SVR
        state["C_"], state["epsilon_"] = state["C"], state["epsilon"]
    elif "C" in state and "tol" not in state:  # KernelLogisticRegression
        state["C_"], state["class_weight"] = state["C"], None
    if "_centres" in state and (state["_representation"].explicit or "_squared_norms" not in state):
        state["_squared_norms"] = (state["_centres"] ** 2).sum(axis=1)
    if "_directions" in state:  # KernelPCA
        state["_w" if state.pop("_in_features") else "_beta"] = state.pop("_directions")
    if (w := state.get("_w")) is not None:
        state["_w"] = w.reshape(len(w), -1)
        state["_beta"] = np.eye(w.shape[1]) if w.ndim > 1 else np.ones(1)
