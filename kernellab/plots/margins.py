"""Straight boundaries, and the streets around them."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from kernellab.arrays import Floats
from kernellab.plots import plane, style
from kernellab.plots.contours import Field


def street(
    X: Floats,
    y: Floats,
    w: ArrayLike,
    b: float,
    *,
    kerb: float = 1.0,
    legend: bool = True,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw the line f(z) = ⟨w, z⟩ + b = 0 and shade the street where `|f| ≤ kerb`. y is ±1."""
    limits = plane.limits_around(X)
    across, up, Z = plane.grid(limits, 2)  # f is linear, so the corners determine it
    f = Field(across, up, Z @ np.asarray(w) + b)
    fig, ax = style.axes_for(ax)
    if kerb > 0:
        f.fill(ax, [-kerb, kerb], [style.tint(style.GREY, 0.22)])
        for level in (-kerb, kerb):
            f.trace(ax, level, "margin", linewidth=0.9, linestyle="--")
    f.trace(ax, 0, "boundary", linewidth=1.6)
    plane.points(X, np.asarray(y, dtype=int), legend=legend, title=title, ax=ax)
    return fig


def streets(X: Floats, y: Floats, lines: Mapping[str, tuple[ArrayLike, float]]) -> Figure:
    """Draw each named line (w, b) with the widest street that leaves all points on their side."""
    fig, axes = style.figure(len(lines), squeeze=False)
    for index, (ax, (name, (w, b))) in enumerate(zip(axes.flat, lines.items(), strict=True)):
        nearest = np.min(y * (X @ np.asarray(w) + b))
        street(X, y, w, b, kerb=nearest, legend=index == 0, title=style.literal(name), ax=ax)
    return fig


def supported_street(
    X: Floats,
    y: Floats,
    beta: Floats,
    b: float,
    *,
    forces: bool = True,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw a linear SVM from its βᵢ = yᵢαᵢ and b, with the support vectors circled.

    With `forces`, an arrow of length proportional to αᵢ pushes on the street through each.
    """
    w, alpha = beta @ X, np.abs(beta)
    support = alpha > 1e-6 * alpha.max()
    fig, ax = style.axes_for(ax, size=(5.2, 4.4))
    street(X, y, w, b, title=title, ax=ax)
    plane.circle(ax, X[support], "_support vectors")
    if forces:
        pushes = -1.5 * np.outer(beta / alpha.max(), w / (w @ w))
        arrow = {"arrowstyle": "-|>", "color": style.RED, "lw": 1.8, "shrinkA": 0, "shrinkB": 0}
        for x, push in zip(X[support], pushes[support], strict=True):
            ax.annotate("", xy=x + push, xytext=x, arrowprops=arrow)
    return fig
