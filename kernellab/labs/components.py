"""The lab for kernel PCA."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

import kernellab as kl
from kernellab import plots
from kernellab.arrays import Floats, Objects
from kernellab.labs.controls import KernelMenu, slider
from kernellab.labs.points import Points, PointsLab
from kernellab.plots import plane
from kernellab.plots.components import shade_signed
from kernellab.plots.contours import Field

N_COMPONENTS = 8


class ComponentLab(PointsLab):
    """A component over the plane, beside the points by two components: rings, or your own X."""

    title = "kernel PCA"
    n_panels = 2

    def __init__(self, X: Objects = None, y: Any = None) -> None:
        points = Points(*kl.datasets.make_rings(100, noise=0.06)) if X is None else Points(X, y)
        self.kernel = KernelMenu(kl.RBF(0.5))
        self._last_maps: Floats | None = None
        self._first_places = set(map(tuple, points.at))
        numbers = range(1, N_COMPONENTS + 1)
        pair = {"across": slider("Across", numbers, 1), "up": slider("Up, and shaded", numbers, 2)}
        super().__init__(points, self.kernel.controls | pair)

    def restore(self) -> None:
        super().restore()
        self._last_maps = None

    def _steady_signs(self, maps: Floats) -> Floats:
        """Signs are arbitrary. These keep each component from flipping while a point is dragged."""
        last = maps if self._last_maps is None else self._last_maps
        signs = np.where(np.einsum("ij,ij->j", maps, last) < 0, -1.0, 1.0)
        self._last_maps = maps * signs
        return signs

    def draw(self, left: Axes, right: Axes) -> str:
        self.require_points()
        at, pair = self.points.at, (self["across"], self["up"])
        self.model = self.fit(kl.KernelPCA(self.kernel(), N_COMPONENTS), at)
        across, up, Z = plane.grid(self.points.limits, 100)
        # Fewer than eight points have fewer components. The others are zero.
        found = np.eye(len(self.model.eigenvalues_), N_COMPONENTS)
        maps, T = self.model.transform(Z) @ found, self.model.transform(at) @ found
        signs = self._steady_signs(maps)

        shade_signed(left, Field(across, up, (maps * signs)[:, pair[1] - 1]))
        self.show_points(left, f"Input space, shaded by component {pair[1]}")
        look: dict[str, Any] = {"classes": self.points.classes, "limits": (-1.1, 1.1, -1.1, 1.1)}
        T *= signs / (np.abs(T).max() or 1.0)
        plots.component_plane(
            T, self.y, pair, legend=False, title="Feature space", ax=right, **look
        )
        edited = [tuple(place) not in self._first_places for place in at]
        rings = T[edited][:, [pair[0] - 1, pair[1] - 1]]
        right.plot(*rings.T, "o", color="black", fillstyle="none", markersize=14)
        right.set(xticks=[0], yticks=[0])
        shares = self.model.explained_variance_ratio_ @ found
        first, second = (f"{shares[m - 1]:.1%}" if shares[m - 1] else "none" for m in pair)
        return f"Share of the variance: {first} in component {pair[0]}, {second} in {pair[1]}."
