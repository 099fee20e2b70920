"""Drawing a machine's surface from as few of its values as the picture needs."""

from typing import Any

import numpy as np
from scipy.ndimage import binary_dilation
from sklearn.base import is_regressor

from kernellab import RBF, Linear, Polynomial
from kernellab.arrays import Floats
from kernellab.plots.plane import Limits

# Grids that put a smooth function's level lines within a pixel of their true place.
FEWEST_STEPS, STEPS_PER_WIDTH = 72, 8
CELL = 4


def smooth_steps(kernel: Any, limits: Limits) -> float:
    """The steps across a window that a sum of this kernel's values needs; infinite if unknown."""
    if type(kernel) in (Linear, Polynomial):
        return FEWEST_STEPS
    if type(kernel) is RBF:
        widths = np.max(np.ptp(np.reshape(limits, (2, 2)), axis=1) / kernel.sigma)
        return max(FEWEST_STEPS, STEPS_PER_WIDTH * widths)
    return np.inf


def sampled(model: Any, at: Floats, limits: Limits, finest: int) -> tuple[Any, int]:
    """What to hand to `decision_surface` for a model fitted `at` these points, and a resolution."""
    signed = hasattr(model, "decision_function") and len(getattr(model, "classes_", ())) <= 2
    if signed or is_regressor(model):
        parts = [part for _, part in getattr(model, "steps", [("", model)])]
        steps = max(smooth_steps(getattr(part, "kernel_", None), limits) for part in parts)
        return model, int(min(finest, steps))
    if hasattr(model, "predict") and hasattr(model, "kernel_") and finest >= FEWEST_STEPS:
        return CoarseFirst(model, at, finest), finest
    return model, finest


class CoarseFirst:
    """A classifier or clusterer that predicts a `side` × `side` grid from a part of its points.

    It predicts the corners of small cells. A cell is then predicted in full only if the class
    changes in or beside it, or if a training point may have a small region of its own there.
    """

    def __init__(self, model: Any, at: Floats, side: int) -> None:
        self._model, self._at, self._side = model, at, side

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def predict(self, Z: Any) -> np.ndarray:
        predict, side = self._model.predict, self._side
        if len(Z) != side**2 or len(Z) == len(self._at):
            return predict(Z)
        lines = np.unique(np.r_[0:side:CELL, side - 1])
        corners = predict(Z.take((side * lines[:, None] + lines).ravel(), axis=0))
        corners = corners.reshape(len(lines), len(lines))
        first = corners[:-1, :-1]
        mixed = (first != corners[1:, :-1]) | (first != corners[:-1, 1:])
        mixed = binary_dilation(mixed | (first != corners[1:, 1:]))

        grid = np.asarray(Z)
        across = np.searchsorted(grid[lines[1:-1], 0], self._at[:, 0])
        up = np.searchsorted(grid[side * lines[1:-1], 1], self._at[:, 1])
        own = predict(self._at if Z is grid else type(Z)(self._at, columns=Z.columns))
        islands = np.zeros_like(mixed)
        np.logical_or.at(islands, (up, across), own != first[up, across])
        mixed |= binary_dilation(islands, np.ones((3, 3)))

        cell = np.minimum(np.arange(side) // CELL, len(first) - 1)
        classes = first[cell][:, cell].ravel()
        if len(doubtful := np.flatnonzero(mixed[cell][:, cell])):
            classes[doubtful] = predict(Z.take(doubtful, axis=0))
        return classes
