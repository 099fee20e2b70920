"""Cases set against each other: as panels in a row, or as curves on one pair of axes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kernellab.plots import style
from kernellab.plots.charts import DASHES


def side_by_side(
    plot: Callable[..., Any],
    cases: Mapping[str, Any],
    *,
    size: tuple[float, float] | None = None,
    **options: Any,
) -> Figure:
    """Draw one panel for each case, under its name, by ``plot(case, **options)``.

    A case that is a tuple is spread over the first arguments of `plot`.
    """
    if not cases:
        raise ValueError("There is no case to draw.")
    fig, axes = style.figure(len(cases), size=size, squeeze=False)
    for ax, (title, case) in zip(axes.flat, cases.items(), strict=True):
        plot(*(case if isinstance(case, tuple) else (case,)), title=title, ax=ax, **options)
    return fig


def function_graphs(
    x: Any,
    curves: Any,
    *,
    labels: tuple[str, str] = ("x", "y"),
    log: str = "",
    marks: Mapping[str, float] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw curves over x: a dict of them by name, or the unnamed columns of a matrix.

    `log` names the logarithmic axes: "x", "y" or "xy". `marks` are upright lines, by name.
    """
    named = isinstance(curves, Mapping)
    if not named:
        curves = {f"_{i}": column for i, column in enumerate(np.atleast_2d(np.transpose(curves)))}
    fig, ax = style.axes_for(ax, size=(7.0, 3.3))
    for index, (name, values) in enumerate(curves.items()):
        dashes = DASHES[index % len(DASHES)] if named else "-"
        ax.plot(x, values, color=style.color(index), linestyle=dashes, label=name)
    for name, place in (marks or {}).items():
        ax.axvline(place, color=style.INK, linewidth=1, linestyle=":", label=name)
    if "x" in log:
        ax.set_xscale("log")
    if "y" in log:
        ax.set_yscale("log")
    elif ax.dataLim.y0 < 0 < ax.dataLim.y1:
        ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=1)
    if named or marks:
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        ax.legend(fontsize=9, **(beside if fig else {}))
    style.label(ax, *labels, title)
    return fig


def two_distances(
    ordinary: Any, by_kernel: Any, *, title: str | None = None, ax: Axes | None = None
) -> Figure | None:
    """Draw a dot for each pair of objects: its distance in feature space against the ordinary."""
    fig, ax = style.axes_for(ax)
    ax.plot(ordinary, by_kernel, "o", color=style.BLUE, markersize=3, alpha=0.6)
    style.label(ax, "ordinary distance", "distance in feature space", title)
    return fig
