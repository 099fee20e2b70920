"""Small graphs with labelled vertices, and the rounds of their relabelling."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from kernellab.arrays import Floats
from kernellab.engine.threads import limited_blas
from kernellab.plots import style

ELEMENTS = {"C": style.GREY, "N": style.BLUE, "O": style.RED}


@lru_cache(maxsize=64)
def _layout(size: int, edges: tuple[tuple[int, int], ...]) -> Floats:
    """Places within the unit circle for vertices 0, 1, ..., with the long side level."""
    graph = nx.empty_graph(size)
    graph.add_edges_from(edges)
    # From any one start a ring may end up twisted, so keep the roomiest of several layouts.
    rough = np.array(list(nx.spectral_layout(graph).values()))
    starts = rough + np.random.default_rng(0).normal(scale=0.2, size=(6, size, 2))
    with limited_blas():  # threads only slow down matrices this small
        layouts = [nx.kamada_kawai_layout(graph, pos=dict(enumerate(start))) for start in starts]
    places = [np.array(list(layout.values())) for layout in layouts]
    at = max(places, key=lambda at: pdist(at).min(initial=2).round(3))
    at = (at - at.mean(axis=0)) @ np.linalg.svd(at - at.mean(axis=0))[2].T
    at -= (at.max(axis=0) + at.min(axis=0)) / 2
    return at / (np.linalg.norm(at, axis=1).max() or 1.0)


def molecule(
    graph: nx.Graph,
    labels: Sequence[str] | None = None,
    colors: Mapping[str, str] | None = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw a graph, with each vertex's attribute `label` written on it, or else its `labels`.

    `colors` gives a colour by label, and the others stay white. By default C, N and O have one.
    """
    graph = nx.convert_node_labels_to_integers(graph)
    if labels is None:
        labels = [label for _, label in graph.nodes(data="label", default="")]
    colors = ELEMENTS if colors is None else colors
    at = _layout(len(graph), tuple(graph.edges))
    fig, ax = style.axes_for(ax)
    height = max(0.8, np.abs(at[:, 1]).max() + 0.12)
    ax.set(xlim=(-1.12, 1.12), ylim=(-height, height), aspect="equal")
    bonds = np.array([[at[u], at[v], [np.nan] * 2] for u, v in graph.edges]).reshape(-1, 2)
    ax.plot(*bonds.T, color=style.INK, linewidth=1.2, zorder=1)
    fills = [style.tint(colors.get(label, "white"), 0.5) for label in labels]
    area = min(330, 4200 / len(at))
    ax.scatter(at[:, 0], at[:, 1], s=area, c=fills, edgecolors=style.INK, zorder=2)
    centred: dict[str, Any] = {"ha": "center", "va": "center_baseline", "fontsize": 9}
    for (x, y), label in zip(at, labels, strict=True):
        ax.text(x, y, style.literal(label), **centred)
    ax.set_axis_off()
    style.label(ax, title=title)
    return fig
