"""Functions on the vertices of one graph."""

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from kernellab.arrays import Floats
from kernellab.plots import plane, style

#: How near two vertices may be drawn, where an edge is about 1 long.
CLEARANCE = 0.55


def vertex_places(A: ArrayLike) -> Floats:
    """Where to draw the vertices of a small, connected graph: none overlap, and it lies level."""
    graph = nx.from_numpy_array(np.asarray(A))
    start = nx.spectral_layout(graph) if len(graph) > 2 else None
    at = np.array(list(nx.kamada_kawai_layout(graph, pos=start, weight=None).values()))
    at *= nx.diameter(graph) / 2
    # Vertices with the same neighbours may have landed on one spot.
    at += np.random.default_rng(0).normal(scale=0.01, size=at.shape)
    for _ in range(100):
        offsets = at[:, None] - at
        distances = np.linalg.norm(offsets, axis=2, keepdims=True) + np.eye(len(at))[..., None]
        at += np.sum(offsets * np.maximum(CLEARANCE / distances - 1, 0), axis=1) / 4
    at -= at.mean(axis=0)
    at = at @ np.linalg.svd(at)[2].T
    return at * np.where(at[0] > 0, -1, 1)


def vertex_values(
    A: ArrayLike,
    at: ArrayLike,
    values: ArrayLike,
    *,
    classes: Any = None,
    labelled: ArrayLike = (),
    top: float | None = None,
    numbers: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw the graph with adjacency matrix A, with its vertices `at` these points in the plane.

    A vertex is red where its value is positive, white at zero and blue below. The colours are
    full at ±`top`, by default the largest size of a value. `classes` gives each vertex a shape,
    the `labelled` ones get a ring, and `numbers` writes its number on each.
    """
    places, f = plane.as_plane(at), np.asarray(values, dtype=float)
    N = len(places)
    if np.shape(A) != (N, N) or f.shape != (N,):
        raise ValueError(
            f"There are {N} vertices, but A has shape {np.shape(A)} and the values {f.shape}."
        )
    fig, ax = style.axes_for(ax, size=(7.0, 4.4))
    plane.frame(ax, plane.limits_around(places, 0.07), title=title)
    ends = places[np.argwhere(np.triu(A))]
    edges = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    ax.plot(*edges.T, color=style.tint(style.GREY, 0.7), linewidth=0.6, zorder=1)

    top = top or np.abs(f).max() or 1.0
    area = 190 if numbers else min(70, 5000 / N)
    shapes = np.zeros(N) if classes is None else plane.as_labels(classes, N)
    for index, name in enumerate(np.unique(shapes)):
        own = shapes == name
        look: dict[str, Any] = {"marker": "osD"[index % 3], "edgecolors": style.INK, "lw": 0.5}
        # The darkest ends of the scale would hide the numbers.
        shades = style.SIGNED(0.5 + (0.35 if numbers else 0.5) * np.clip(f[own] / top, -1, 1))
        ax.scatter(places[own, 0], places[own, 1], area, shades, zorder=2, **look)
    ringed = places[np.asarray(labelled, dtype=int)]
    ring = 1.45 * np.sqrt(area) + 4
    ax.plot(*ringed.T, "o", ms=ring, mfc="none", mec=style.INK, mew=1.5, zorder=3)
    for index, (x, y) in enumerate(places if numbers else []):
        ax.text(x, y, str(index), ha="center", va="center_baseline", fontsize=8)
    ax.set_axis_off()
    return fig
