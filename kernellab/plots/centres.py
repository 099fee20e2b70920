"""Centroids, and the distances to them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from kernellab.arrays import Floats, Objects
from kernellab.plots import plane, style
from kernellab.plots.contours import Field


def _mark_centroids(ax: Axes, at: Floats) -> None:
    plane.scatter(ax, at, marker="X", markersize=12, color=style.INK, zorder=4, gid="centroids")


def sigma_circles(X: Objects, *, title: str | None = None, ax: Axes | None = None) -> Figure | None:
    """Draw points, their centroid, and circles at 1, 2 and 3 root mean square distances."""
    vectors = plane.as_plane(X)
    centroid, sigma = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
    window = np.vstack([vectors, centroid - 3 * sigma, centroid + 3 * sigma])
    fig, ax = style.axes_for(ax)
    plane.points(X, limits=plane.limits_around(window, 0.06), title=title, ax=ax)
    _mark_centroids(ax, centroid[None])
    for multiple, color in [(1, style.INK), (2, style.INK), (3, style.RED)]:
        ax.add_patch(Circle(centroid, multiple * sigma, fill=False, color=color, zorder=3))
        top = (centroid[0], centroid[1] + multiple * sigma)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(*top, f"{multiple}σ", color=color, ha="center", va="center", bbox=box, zorder=4)
    return fig


def distance_maps(distances: Mapping[str, Callable[[Floats], Floats]], X: Objects) -> Figure:
    """Shade the plane around X by each named function of an array of points. Dark is near."""
    limits = plane.limits_around(X, 0.25)
    across, up, Z = plane.grid(limits, 100)
    size = (3.3 * len(distances), 3.9)
    fig, axes = style.figure(len(distances), size=size, squeeze=False)
    for ax, (name, distance) in zip(axes.flat, distances.items(), strict=True):
        values = distance(Z).reshape(len(up), len(across))
        bands = ax.contourf(across, up, values, levels=10, cmap=style.SEQUENTIAL.reversed())
        bar = fig.colorbar(bands, ax=ax, location="bottom", shrink=0.85, ticks=MaxNLocator(4))
        bar.set_label("distance to the centroid")
        plane.scatter(ax, plane.as_plane(X), color=style.ORANGE, markersize=4)
        plane.frame(ax, limits, title=style.literal(name))
    return fig


def bisector(
    X: Objects,
    y: Objects,
    *,
    names: Sequence[str] | None = None,
    limits: plane.Limits | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw two classes, their centroids, and the line that is equally far from both.

    `names` label the axes.
    """
    vectors = plane.as_plane(X)
    labels = plane.as_labels(y, len(vectors))
    centroids = np.array([vectors[labels == name].mean(axis=0) for name in np.unique(labels)])
    if len(centroids) != 2:
        raise ValueError(f"A bisector needs two classes, not {len(centroids)}.")
    limits = limits or plane.limits_around(vectors)
    across, up, Z = plane.grid(limits, 2)
    f = Field(across, up, (Z - centroids.mean(axis=0)) @ (centroids[1] - centroids[0]))

    fig, ax = style.axes_for(ax, size=(6.4, 4.4))
    f.fill(ax, [-np.inf, 0, np.inf], [style.tint(style.color(index), 0.13) for index in (0, 1)])
    f.trace(ax, 0, "boundary", linewidth=1.6, zorder=3)
    plane.points(vectors, labels, ax=ax)
    ax.plot(*centroids.T, color=style.INK, linestyle=":", zorder=3)
    _mark_centroids(ax, centroids)
    plane.frame(ax, limits, names, title)
    ax.set_aspect("equal")  # or the right angle would not look like one
    return fig
