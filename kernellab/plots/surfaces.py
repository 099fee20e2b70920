"""What a fitted machine makes of every place in the plane."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from sklearn.base import is_outlier_detector, is_regressor
from sklearn.pipeline import Pipeline

from kernellab import Nystroem
from kernellab.arrays import Floats, Objects
from kernellab.plots import plane, style
from kernellab.plots.components import shade_signed
from kernellab.plots.contours import Field

#: How far along the colour map a prediction goes. Black rings and lines must still show on it.
DARKEST = 0.55


def decision_surface(
    machine: Any,
    X: Objects,
    y: Any = None,
    *,
    limits: plane.Limits | None = None,
    resolution: int = 200,
    classes: Any = None,
    legend: bool = True,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw a fitted machine's decisions over the plane, under the points X with labels y.

    A classifier or clusterer gets a region for each class. An SVM also gets circled support
    vectors and, with two classes, dashed margin boundaries. An outlier detector gets shades of
    distance, its threshold in red, and a red ring around each outlier. A regressor gets
    shades of its prediction and the measurements y, with a colour scale. A transformer gets its
    first component, orange above zero and blue below. `Nystroem` gets the share of k(z, z) that
    its features keep, and circled landmarks. scikit-learn's estimators and pipelines work too.
    `classes` fixes the order of the colours.
    """
    vectors = plane.as_plane(X)
    limits = limits or plane.limits_around(vectors)
    across, up, Z = plane.grid(limits, resolution)
    if isinstance(X, pd.DataFrame):
        Z = pd.DataFrame(Z, columns=X.columns)
    machine = getattr(machine, "best_estimator_", machine)
    last = machine[-1] if isinstance(machine, Pipeline) else machine
    known: Any = getattr(machine, "classes_", None)
    classes = known if classes is None else classes
    detector = is_outlier_detector(last)
    signed = detector or (hasattr(machine, "decision_function") and np.size(known) == 2)
    if signed:
        values = machine.decision_function(Z)
    elif hasattr(machine, "predict"):
        values = machine.predict(Z)
    elif isinstance(machine, Nystroem):
        values = share_kept(machine, Z)
    elif hasattr(machine, "transform"):
        values = np.asarray(machine.transform(Z))[:, :1].sum(axis=1)  # 0 without any component
    else:
        raise ValueError(f"{type(last).__name__} has no surface: it cannot judge new points.")

    fig, ax = style.axes_for(ax)
    if detector:
        _shade_distances(ax, Field(across, up, values))
    elif signed:
        pair = [list(classes).index(name) for name in machine.classes_]
        _shade_sides(ax, Field(across, up, values), pair, hasattr(last, "support_"))
    elif is_regressor(last):
        _shade_predictions(ax, Field(across, up, values), vectors, y)
        y = None
    elif isinstance(machine, Nystroem):
        Field(across, up, values).shade(ax, style.SEQUENTIAL, span=(0, 1), strength=0.45)
        plane.circle(ax, plane.as_plane(machine.components_), "_landmarks")
    elif not hasattr(machine, "predict"):
        shade_signed(ax, Field(across, up, values))
    else:
        if known is None:  # a clusterer's numbers have nothing to do with anyone's labels
            clusters = machine.predict(X)
            regions = np.union1d(values, clusters)
            y, classes = (clusters, regions) if y is None else (y, classes)
        for index, name in enumerate(regions if known is None else classes):
            region = Field(across, up, values == name)
            region.fill(ax, [0.5, 2], [style.tint(style.color(index), 0.25)])
            region.trace(ax, 0.5, "boundary", linewidth=0.8)

    plane.points(X, y, classes=classes, limits=limits, legend=legend, title=title, ax=ax)
    if hasattr(last, "support_"):
        plane.circle(ax, _support_vectors(machine, X, vectors), "_support vectors")
    if detector:
        plane.circle(ax, vectors[machine.predict(X) == -1], "_outliers", style.RED)
    return fig


def _shade_sides(ax: Axes, f: Field, pair: list[int], has_margin: bool) -> None:
    step = 1.0 if has_margin else float(np.abs(f.values).max()) / 3 or 1.0
    negative, positive = map(style.color, pair)
    shades = [(negative, 0.3), (negative, 0.13), (positive, 0.13), (positive, 0.3)]
    f.fill(ax, [-np.inf, -step, 0, step, np.inf], [style.tint(*shade) for shade in shades])
    f.trace(ax, 0, "boundary", linewidth=1.6)
    if has_margin:
        for level in (-1, 1):
            f.trace(ax, level, "margin", linewidth=0.9, linestyle="--")


def _shade_predictions(ax: Axes, f: Field, at: Floats, y: Any) -> None:
    known = f.values if y is None else plane.as_labels(y, len(at)).astype(float)
    low, high = known.min(), known.max()
    f.shade(ax, style.SEQUENTIAL, span=(low, high), strength=DARKEST)
    _colour_scale(ax, low, high)
    if y is not None:
        shades = style.SEQUENTIAL(DARKEST * (known - low) / (high - low or 1.0))
        across, up = at.T
        ax.scatter(across, up, 50, shades, edgecolors=style.INK, zorder=3, gid="measurements")


def _colour_scale(ax: Axes, low: float, high: float) -> None:
    """A strip inside the axes, since a colour bar would make a lab lay out every frame again.

    It lies under the points, so that it cannot hide one.
    """
    look: dict[str, Any] = {"transform": ax.transAxes, "zorder": 1.8, "gid": "colour scale"}
    edges = np.linspace(0.3, 0.7, 10)
    boxes = [[(a, 0.95), (b, 0.95), (b, 0.985), (a, 0.985)] for a, b in pairwise(edges)]
    shades = style.SEQUENTIAL(np.linspace(0, DARKEST, len(boxes)))
    strip = PolyCollection(boxes, facecolors=shades, edgecolors=style.INK, linewidths=0.5, **look)
    ax.add_collection(strip, autolim=False)
    decimals = max(0, 2 - math.floor(math.log10(high - low or abs(high) or 1.0)))
    paper = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    for value, place, side in [(low, 0.285, "right"), (high, 0.715, "left")]:
        text = f"{value:z,.{decimals}f}".replace("-", "−")
        ax.text(place, 0.965, text, ha=side, va="center", fontsize=8, bbox=paper, **look)


def share_kept(nystroem: Nystroem, Z: Objects) -> Floats:
    """For each object, the squared length of its features as a share of k(z, z)."""
    whole, kept = nystroem.kernel_.diag(Z), np.square(np.asarray(nystroem.transform(Z))).sum(axis=1)
    return np.divide(kept, whole, out=np.ones_like(kept), where=whole > 0)


def _shade_distances(ax: Axes, room: Field) -> None:
    room.shade(ax, colormaps["Greys"], strength=0.35)  # the points are blue
    room.trace(ax, 0, "threshold", color=style.RED, linewidth=2)


def _support_vectors(machine: Any, X: Objects, vectors: Floats) -> Floats:
    """The support vectors in the units of the plot, whether or not X is the training set."""
    if not isinstance(machine, Pipeline):
        if hasattr(machine, "support_vectors_") and np.size(machine.support_vectors_):
            return np.asarray(machine.support_vectors_, dtype=float)
        # With a callable kernel, scikit-learn keeps only their positions in the training set.
        same_size = getattr(machine, "shape_fit_", [0])[0] == len(vectors)
        return vectors[machine.support_] if same_size else vectors[:0]
    seen = np.asarray(machine[:-1].transform(X) if len(machine) > 1 else X)
    support = {tuple(row) for row in np.asarray(getattr(machine[-1], "support_vectors_", []))}
    return vectors[[tuple(row) in support for row in seen]]


def decision_surfaces(
    machines: Mapping[str, Any] | Sequence[Any],
    X: Objects,
    y: Any = None,
    *,
    columns: int | None = None,
    **options: Any,
) -> Figure:
    """Draw several fitted machines side by side. A dict gives each its title.

    The `options` go to `decision_surface`.
    """
    if isinstance(machines, Mapping):
        titled = list(machines.items())
    else:
        titled = [(style.literal(getattr(m, "kernel_", type(m).__name__)), m) for m in machines]
    if not titled:
        raise ValueError("There is no machine to draw.")
    columns = columns or (len(titled) if len(titled) <= 4 else 3)
    fig, axes = style.figure(columns, math.ceil(len(titled) / columns), squeeze=False)
    for index, (ax, (title, machine)) in enumerate(zip(axes.flat, titled, strict=False)):
        defaults: dict[str, Any] = {"legend": index == 0, "title": title}
        decision_surface(machine, X, y, ax=ax, **defaults | options)
        if index % columns:
            ax.set_ylabel("")
    for ax in axes.flat[len(titled) :]:
        ax.remove()
    return fig
