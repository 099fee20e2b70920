"""Reading networkx graphs and adjacency matrices as one large graph."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from kernellab.arrays import Indices, Objects
from kernellab.inputs.collections import is_graph, place, single_column, wrong_kind


class Graphs(NamedTuple):
    """The vertices of all graphs in one list, and their arcs. An edge is an arc each way."""

    sizes: list[int]
    labels: list[Hashable]
    #: For each vertex, the number of arcs that leave it. The arcs are listed in that order.
    degrees: list[int]
    targets: list[int]
    #: The label of each arc, if an attribute was named.
    arc_labels: list[Hashable]
    #: Whether some arc may have no reverse.
    directed: bool

    @property
    def arcs(self) -> Indices:
        """Two rows: the source and the target of each arc."""
        return np.array([np.arange(len(self.labels)).repeat(self.degrees), self.targets], np.intp)


def read_graphs(X: Objects, kernel_name: str, node_label: Any, edge_label: Any = None) -> Graphs:
    """Read graphs, with the named attributes as labels. All that lack one share a label."""
    found, directed = Graphs([], [], [], [], [], False), False
    for row, graph in enumerate(single_column(X, kernel_name)):
        if is_graph(graph):
            vertices, adjacency = dict(graph.nodes(data=True)), dict(graph.adjacency())
            around = [adjacency[v] for v in vertices]
            edges = (edge for a in around for edge in a.values())
            if graph.is_multigraph():
                edges = (edge for parallel in edges for edge in parallel.values())
                around = [[v for v, parallel in a.items() for _ in parallel] for a in around]
        else:
            around = _neighbours_in_matrix(graph, kernel_name, X, row)
            vertices = {v: {} for v in range(len(around))}
            edges = ({} for a in around for _ in a)
        number = {vertex: i for i, vertex in enumerate(vertices, start=len(found.labels))}
        found.sizes.append(len(vertices))
        found.labels.extend(_labels(list(vertices.values()), "node_label", node_label, row))
        found.degrees.extend(map(len, around))
        found.targets.extend([number[v] for a in around for v in a])
        if edge_label is not None:
            found.arc_labels.extend(_labels(list(edges), "edge_label", edge_label, row))
        directed |= not is_graph(graph) or graph.is_directed()
    return found._replace(directed=directed)


def _labels(attributes: list[dict[Any, Any]], option: str, name: Any, row: int) -> list[Any]:
    """One attribute of a graph's vertices or edges, unless another seems to be the one meant."""
    if name is not None and attributes and not any(name in each for each in attributes):
        # Only the default can be meant for graphs without labels, which may still have positions.
        kinds = (str, int, np.integer) if (option, name) == ("node_label", "label") else object
        if others := [key for key, value in attributes[0].items() if isinstance(value, kinds)]:
            raise ValueError(
                f"{place(row, 'Graph')} lacks the attribute {name!r}, but has {others}. Rename "
                f"it, or pass {option}={others[0]!r}, or {option}=None to use no such labels."
            )
    return [each.get(name) for each in attributes]


def _neighbours_in_matrix(graph: Any, kernel_name: str, X: Objects, row: int) -> list[list[int]]:
    with suppress(TypeError, ValueError):
        matrix = sparse.csr_array(graph.copy() if sparse.issparse(graph) else np.float64(graph))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if matrix.shape == (matrix.shape[0],) * 2 and np.all(matrix.data == 1):
            return matrix.tolil().rows.tolist()
    hint = (
        "A matrix must be square and hold only 0 and 1: edges have no weights, so pass A != 0. "
        "Put a single graph in a list."
    )
    raise wrong_kind(kernel_name, "networkx graphs or adjacency matrices", X, row, graph, hint)
