"""The playground: any kernel and any machine, on the user's own points."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.base import clone, is_classifier, is_clusterer, is_outlier_detector, is_regressor
from sklearn.metrics import root_mean_squared_error

import kernellab as kl
from kernellab.arrays import Objects
from kernellab.kernels.functions import as_kernel
from kernellab.labs.captions import counted, describe, number
from kernellab.labs.controls import C_VALUES, LAMBDAS, KernelMenu, menu, slider, steps
from kernellab.labs.points import Points, PointsLab
from kernellab.machines.base import KernelMachine
from kernellab.plots import plane
from kernellab.plots.contours import Field
from kernellab.plots.surfaces import share_kept

MACHINES = {
    "SVM": kl.SVC,
    "centroid classifier": kl.CentroidClassifier,
    "outlier machine": kl.OutlierMachine,
}

#: The slider that a machine gets by default, for the parameter that matters most.
SLIDERS: dict[type, dict[str, Iterable[float]]] = {
    kl.KNeighborsClassifier: {"n_neighbors": range(1, 16)},
    kl.KernelKMeans: {"n_clusters": range(1, 10)},
    kl.SVDD: {"nu": [0.01, 0.02, *steps(0.05, 0.9, 0.05)]},
    kl.SVR: {"epsilon": [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]},
    kl.KernelRidge: {"alpha": LAMBDAS},
    kl.Nystroem: {"n_components": [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100]},
}


def summary(model: Any, X: Objects, y: Any) -> str:
    """What the picture of a fitted machine shows, in numbers."""
    if is_classifier(model):
        return describe(model, X, y)
    if is_regressor(model):
        error = root_mean_squared_error(y, model.predict(X))
        return f"RMS error on the {counted(len(X), 'point')}: {number(error)}"
    if is_outlier_detector(model):
        flagged = f"{np.count_nonzero(model.predict(X) == -1)} of {len(X)} points flagged"
        support = f", {len(model.support_)} support vectors" if hasattr(model, "support_") else ""
        return flagged + support
    if is_clusterer(model) and hasattr(model, "inertia_"):
        sizes = np.bincount(model.labels_).tolist()
        return f"Cluster sizes {sizes}, inertia {number(model.inertia_)}"
    if isinstance(model, kl.Nystroem):
        kept = f"{share_kept(model, X).mean():.0%} of k(x, x)"
        return f"Darker is better covered. On average, the circled landmarks keep {kept}"
    if hasattr(model, "explained_variance_ratio_"):
        share = model.explained_variance_ratio_[:1].sum()
        return f"Component 1, orange above zero and blue below, has {share:.0%} of the variance"
    return f"Fitted to {len(X)} points"


class Playground(PointsLab):
    """Edit points in the plane, and watch any machine refit with any kernel.

    Parameters
    ----------
    X : array or DataFrame with two columns, optional
        Two moons by default. The lab works on a copy.
    y : labels or measurements, optional
    kernel : Kernel or callable, optional
        By default the machine's own, or else the one that a machine takes when given none.
    machine : estimator, optional
        One of kernellab's or scikit-learn's, or a pipeline. It is cloned. By default a menu
        offers the SVM, the centroid classifier and the outlier machine.
    sliders : dict, optional
        For any parameter of `machine`, the values that a slider should offer. kernellab's
        machines get one for their main parameter anyway.

    Attributes
    ----------
    X, y
        The points and labels as they are now.
    model
        The machine fitted to them, or None while that is impossible.

    Examples
    --------
    >>> from kernellab import labs
    >>> lab = labs.playground([[0, 0], [1, 0], [3, 3], [4, 3]], ["low", "low", "high", "high"])
    >>> lab.set(kernel="linear", C=100)
    >>> lab.model.predict([[0, 1]]).tolist()
    ['low']
    >>> lab.close()
    """

    title = "the playground"
    panel_size = (4.8, 4.5)

    def __init__(
        self,
        X: Objects = None,
        y: Any = None,
        *,
        kernel: Any = None,
        machine: Any = None,
        sliders: Mapping[str, Iterable[float]] | None = None,
    ) -> None:
        if X is None:
            if y is not None:
                raise ValueError("There are labels y, but no points X.")
            X, y = kl.datasets.make_moons(60)
            y = y if machine is None or is_classifier(machine) or is_regressor(machine) else None
        self._machine: Any = None if machine is None else _seeded(clone(machine))
        first: Any = self._machine if machine is not None else kl.SVC()
        if machine is not None and y is None and (is_classifier(first) or is_regressor(first)):
            raise ValueError(f"{type(machine).__name__} learns from labels: pass y as well as X.")
        points = Points(X, y, classes=[] if is_regressor(first) else None)
        parameters, sliders = first.get_params(), dict(sliders or {})
        if sliders and (machine is None or sliders.keys() - parameters.keys()):
            raise ValueError(
                f"sliders must name parameters of a given machine, not {list(sliders)}."
            )
        if kernel is not None and "kernel" not in parameters:
            raise ValueError(f"{type(machine).__name__} has no kernel parameter to set.")
        kernel = None if kernel is None else as_kernel(kernel)

        controls, self._menu = {}, None
        if machine is None:
            controls["machine"] = menu("Machine", ["outlier machine"] if y is None else MACHINES)
        if kernel is not None or isinstance(first, KernelMachine):
            width = kl.RBF(float(f"{kl.RBF.from_data(points.at).sigma:.2g}"))
            start = kernel or parameters["kernel"]
            start = start and as_kernel(start)
            if any(name.startswith("kernel__") for name in sliders):
                first.set_params(kernel=clone(start or width))  # they replace the menu
            else:
                self._menu = KernelMenu(start, _power_of_ten(width.sigma), width.sigma)
                controls |= self._menu.controls
        own = dict(SLIDERS.get(type(first), {}))
        if "C" in parameters and y is not None:
            own = {"C": C_VALUES if isinstance(first, kl.SVC) else C_VALUES[:-1]} | own
        if isinstance(first, kl.SVR):  # its C and ε are in the units of y
            unit = _power_of_ten(kl.SVR().fit(X, y).C_)
            own = {name: [float(f"{unit * v:g}") for v in values] for name, values in own.items()}
        # From a list, the machine chooses for itself.
        sliders = {n: values for n, values in own.items() if np.ndim(parameters[n]) == 0} | sliders
        unset = [name for name in own if parameters[name] is None]
        if unset and isinstance(first, KernelMachine):  # start at its own choice
            fitted = clone(first).set_params(kernel=start).fit(X, y)
            first.set_params(**{n: float(f"{getattr(fitted, f'{n}_'):.2g}") for n in unset})
        parameters, self._sliders = first.get_params(), list(sliders)
        for name, values in sliders.items():
            stops, now = list(values), parameters[name]
            controls[name] = slider(name, stops, now if isinstance(now, int | float) else stops[0])
        super().__init__(points, controls)

    def draw(self, ax: Axes) -> str:
        machine = MACHINES[self["machine"]]() if self._machine is None else clone(self._machine)
        if self._menu:
            machine.set_params(kernel=self._menu())
        parameters = machine.get_params()
        for name in self._sliders:
            self.controls[name].disabled = name not in parameters
        machine.set_params(**{name: self[name] for name in self._sliders if name in parameters})
        # A kernel in plain Python is called for every pair of a place and a point.
        self.require_points()
        kernels = [as_kernel(k) for k in [parameters.get("kernel")] if callable(k)]
        self.resolution = 200 if all(k.prepare(self.X).is_compiled for k in kernels) else 40
        # A transformer ignores labels, but they help to read its picture.
        labelled = (
            is_classifier(machine) or is_regressor(machine) or not hasattr(machine, "predict")
        )
        model = self.show(ax, machine, type(machine).__name__, labelled=labelled)
        if model is None:
            return ""
        caption = f"{summary(model, self.X, self.y)}."
        if isinstance(model, kl.GaussianProcessRegressor):
            return f"{caption} {self._show_what_was_learned(model, ax)}"
        return caption

    def _show_what_was_learned(self, process: Any, ax: Axes) -> str:
        """Add lines of equal uncertainty, and return the hyperparameters in words."""
        widths = np.ravel(getattr(getattr(process.kernel_, "kernel", process.kernel_), "sigma", []))
        if self._menu and process.learn is True and self["kernel"] in ("RBF", "Laplacian"):
            self._menu.show_learned(widths[0])
        across, up, Z = plane.grid(self.points.limits, 40)
        deviations = Field(across, up, process.predict(Z, return_std=True)[1])
        levels = np.quantile(deviations.values, [0.35, 0.7])
        for level, dashes in zip(levels, (":", "--"), strict=True):
            deviations.trace(ax, level, "uncertainty", linewidth=1.1, linestyle=dashes)
        shown = " and ".join(number(w) if w < 1e100 else "∞" for w in widths)
        return (
            f"{f'Width {shown}, noise' if shown else 'Noise'} ±{number(process.noise_**0.5)}. The "
            f"standard deviation of f is {number(levels[0])} on the dotted line and "
            f"{number(levels[1])} on the dashed one."
        )

    def advice(self) -> list[str]:
        # A pipeline, or a kernel that the user wrote, may already allow for the units.
        if self._menu:
            plain = self["kernel"] not in ("yours", "default")
        else:
            plain = bool({"kernel", "metric", "n_clusters"} & self._machine.get_params().keys())
        return super().advice() if plain else []


def _power_of_ten(size: float) -> float:
    return 10.0 ** round(np.log10(size))


def _seeded(machine: Any) -> Any:
    """The machine with a seed wherever it has none, or every frame would be a new draw."""
    parameters = machine.get_params().items()
    unset = [name for name, value in parameters if name.endswith("random_state") and value is None]
    return machine.set_params(**dict.fromkeys(unset, 0))
