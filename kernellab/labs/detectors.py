"""The lab for the outlier machine."""

import numpy as np
from matplotlib.axes import Axes

import kernellab as kl
from kernellab.arrays import Objects
from kernellab.labs.controls import KernelMenu, slider, steps
from kernellab.labs.points import Points, PointsLab
from kernellab.plots import plane


class OutlierLab(PointsLab):
    """The 3σ rule beside the calibrated threshold. `model` is the calibrated machine."""

    title = "the outlier machine"
    n_panels = 2
    editable = (0, 1)

    def __init__(self, X: Objects = None) -> None:
        if X is None:
            X, y = kl.datasets.make_moons(120, noise=0.12)
            points = Points(X[y == 0] - (0, 0.6), limits=(-3.5, 3.5, -3.5, 3.5))
        else:
            points = Points(X, limits=plane.limits_around(X, padding=0.6))
        self.kernel = KernelMenu(kl.RBF(2.0))
        thresholds = {
            "n_sigmas": slider("Sigmas n", steps(1, 4, 0.25), 3),
            "contamination": slider("Contamination", steps(0, 0.3, 0.01), 0.05),
        }
        super().__init__(points, self.kernel.controls | thresholds)

    def draw(self, left: Axes, right: Axes) -> str:
        kernel, lines = self.kernel(), []
        for ax, parameter, name in [
            (left, "n_sigmas", "The nσ rule"),
            (right, "contamination", "Calibrated"),
        ]:
            machine = kl.OutlierMachine(kernel, **{parameter: self[parameter]})
            if self.show(ax, machine, name) is not None:
                flagged = np.count_nonzero(self.model.predict(self.X) == -1)
                lines.append(
                    f"{name}: threshold {self.model.threshold_:.2f}, which is "
                    f"{self.model.threshold_ / (self.model.sigma_ or np.inf):.2f} σ_H; "
                    f"{flagged} of {len(self.X)} points flagged."
                )
        return "\n".join(lines)
