"""The lab in which a network is trained beside its tangent kernel."""

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import root_mean_squared_error

from kernellab.arrays import Floats
from kernellab.engine.loops import compiled
from kernellab.kernels.networks import NeuralTangent
from kernellab.labs.controls import slider
from kernellab.labs.points import Points, PointsLab
from kernellab.plots import style

START = [(-1.6, -0.5), (-1.0, 0.8), (-0.4, 0.5), (0.1, -0.7), (0.7, -0.4), (1.5, 0.9)]


def with_ones(x: Floats) -> Floats:
    """Each number as the vector (x, 1), which gives the units intercepts."""
    return np.column_stack([x, np.ones(len(x))])


def train(
    x: Floats, y: Floats, units: int, rate: float, steps: int, seed: int
) -> tuple[Floats, Floats]:
    """W and u of f(x) = Σⱼ uⱼ relu(⟨wⱼ, (x, 1)⟩), after gradient descent from f = 0."""
    start = np.random.default_rng(seed).normal(size=(units // 2, 3))
    W, v = np.tile(start[:, :2], (2, 1)), np.r_[start[:, 2], -start[:, 2]]
    gain = np.sqrt(2 / units)
    _descend(x.copy(), y.copy(), W, v, gain, rate, steps)
    return W, gain * v


@compiled("reassoc", "contract")
def _descend(
    x: Floats, y: Floats, W: Floats, v: Floats, gain: float, rate: float, steps: int
) -> None:
    """Take the steps on inputs (x, 1), in place. They are too many and too small for NumPy."""
    errors = np.empty(len(x))
    for _ in range(steps):
        for i in range(len(x)):
            errors[i] = -y[i]
        for j in range(len(v)):
            slope, intercept, u = W[j, 0], W[j, 1], gain * v[j]
            for i in range(len(x)):
                errors[i] += u * max(slope * x[i] + intercept, 0.0)
        for j in range(len(v)):
            slope, intercept = W[j, 0], W[j, 1]
            by_slope = by_intercept = 0.0
            for i in range(len(x)):
                error = errors[i] * (slope * x[i] + intercept > 0)
                by_slope += error * x[i]
                by_intercept += error
            W[j, 0] -= rate * gain * v[j] * by_slope
            W[j, 1] -= rate * gain * v[j] * by_intercept
            v[j] -= rate * gain * (slope * by_slope + intercept * by_intercept)


class WideNetworkLab(PointsLab):
    """A network with one hidden layer, and its tangent kernel, after the same steps of training."""

    title = "a network and its tangent kernel"
    panel_size = (7.0, 3.9)

    def __init__(self) -> None:
        controls = {
            "units": slider("Hidden units", [2**power for power in range(1, 12)], 16),
            "steps": slider("Steps", [0, 3, 10, 30, 100, 300, 1000, 2000], 1000),
            "draw": slider("Random draw", range(1, 11), 1),
        }
        super().__init__(Points(START, limits=(-3, 3, -1.6, 1.6)), controls)

    def show_points(self, ax: Axes, title: str | None = None) -> None:
        super().show_points(ax, title)
        style.label(ax, "x", "y")

    def draw(self, ax: Axes) -> str:
        self.require_points()
        z = np.linspace(*self.points.limits[:2], 200)
        X, y, Z = with_ones(self.points.at[:, 0]), self.points.at[:, 1], with_ones(z)
        k = NeuralTangent()
        mu, V = np.linalg.eigh(k(X))
        rate = 0.5 / mu[-1]
        # Each step adds rate · (y − Kβ) to β. Along an eigenvector, that is a geometric series.
        shrink = np.maximum(rate * mu, np.finfo(float).eps)
        beta = V @ (y @ V * rate * -np.expm1(self["steps"] * np.log1p(-shrink)) / shrink)
        W, u = train(X[:, 0], y, self["units"], rate, self["steps"], self["draw"])
        network, kernel = np.maximum(Z @ W.T, 0) @ u, k(Z, X) @ beta
        ax.plot(z, network, color=style.ORANGE, linewidth=2)
        ax.plot(z, kernel, "--", color=style.INK, linewidth=1.2)
        self.show_points(ax, "The network (solid) and the NTK (dashed)")
        self.gap = root_mean_squared_error(kernel, network)
        return f"RMS gap between the two curves: {self.gap:.2f}."
