"""Level lines and bands of a function on a grid, at a fraction of the cost of `ax.contourf`."""

from collections.abc import Sequence
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Colormap
from matplotlib.lines import Line2D
from matplotlib.path import Path

from kernellab.arrays import Floats
from kernellab.plots import style


class Field:
    """The values of a function at the points of `plane.grid`."""

    def __init__(self, across: Floats, up: Floats, values: Any) -> None:
        self.values = np.asarray(values, dtype=float).reshape(len(up), len(across))
        self._contours: Any = contourpy.contour_generator(
            across, up, self.values, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
        )

    def trace(self, ax: Axes, level: float, name: str, **options: Any) -> None:
        """Draw the line on which the function equals `level`. Its `gid` is `name`."""
        (line,) = self._contours.lines(level)[0]
        if line is not None:
            look: dict[str, Any] = {"color": style.INK, "zorder": 1.5, "gid": name}
            ax.add_artist(Line2D(*line.T, **look | options))

    def fill(self, ax: Axes, levels: Sequence[float], colors: Sequence[Any]) -> None:
        """Give the band between each level and the next its colour."""
        bands = [self._contours.filled(*levels[i : i + 2]) for i in range(len(colors))]
        paths = [Path(np.empty((0, 2)) if at is None else at, codes) for (at,), (codes,) in bands]
        shapes = PathCollection(paths, facecolors=colors, linewidths=0, antialiaseds=False)
        ax.add_collection(shapes, autolim=False)

    def shade(
        self,
        ax: Axes,
        colormap: Colormap,
        span: tuple[float, float] | None = None,
        strength: float = 1.0,
        bands: int = 9,
    ) -> None:
        """Fill equal bands over `span`, by default all values, with that share of the colormap."""
        low, high = span or (self.values.min(), self.values.max())
        inner = np.linspace(low, high if high > low else low + max(1, abs(low)), bands + 1)[1:-1]
        colors = colormap(np.linspace(0, strength, bands))
        # Values that differ only by rounding leave levels that coincide.
        levels = [-np.inf, *np.unique(inner), np.inf]
        self.fill(ax, levels, list(colors[: len(levels) - 1]))
