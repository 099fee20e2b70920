"""The playground: any kernel and any machine, on the user's own points."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.base import clone, is_classifier, is_regressor

import kernellab as kl
from kernellab.arrays import Objects
from kernellab.kernels.custom import as_kernel
from kernellab.kernels.tiles import is_compiled
from kernellab.labs.classifiers import describe
from kernellab.labs.controls import PRICES, KernelMenu, menu, slider
from kernellab.labs.points import Points, PointsLab
from kernellab.machines.base import KernelMachine

MACHINES = {
    "SVM": kl.SVC,
    "centroid classifier": kl.CentroidClassifier,
    "outlier machine": kl.OutlierMachine,
}


class Playground(PointsLab):
    """Edit points in the plane, and watch any machine refit with any kernel.

    Parameters
    ----------
    X : array or DataFrame with two columns, optional
        Two moons by default. The lab works on a copy.
    y : labels or measurements, optional
    kernel : Kernel or callable, optional
        By default the machine's own, or else an RBF whose width comes from the data.
    machine : estimator, optional
        One of kernellab's or scikit-learn's, or a pipeline. It is cloned. By default a menu
        offers the SVM, the centroid classifier and the outlier machine.
    sliders : dict, optional
        For any parameter of `machine`, the values that a slider should offer.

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
        self._machine = None if machine is None else clone(machine)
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
            default = kl.RBF(float(f"{kl.RBF.from_data(points.at).sigma:.2g}"))
            start = as_kernel(kernel or parameters["kernel"] or default)
            if any(name.startswith("kernel__") for name in sliders):
                first.set_params(kernel=clone(start))  # the sliders steer it, in place of the menu
            else:
                self._menu = KernelMenu(start, unit=10 ** round(np.log10(default.sigma)))
                controls |= self._menu.controls
        if "C" in parameters and y is not None:
            sliders.setdefault("C", PRICES if isinstance(first, kl.SVC) else PRICES[:-1])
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
        self.resolution = 200 if all(is_compiled(k.prepare(self.X)) for k in kernels) else 40
        supervised = is_classifier(machine) or is_regressor(machine)
        model = self.show(ax, machine, type(machine).__name__, labelled=supervised)
        if model is None:
            return ""
        if is_classifier(model):
            return f"{describe(model, self.X, self.y)}."
        return f"Fitted to {len(self.X)} points."
