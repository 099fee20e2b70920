"""Reading networkx graphs and adjacency matrices as one large graph."""

from collections.abc import Hashable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from kernellab.arrays import Indices, Objects
from kernellab.kernels.inputs import single_column, wrong_kind
from kernellab.kernels.numbering import Numbering


class Graphs(NamedTuple):
    """The vertices of all graphs in one list, each with its label and its neighbours."""

    sizes: Indices
    labels: Indices
    degrees: Indices
    #: The neighbours of the first vertex, then those of the second, and so on.
    neighbours: Indices

    @property
    def owners(self) -> Indices:
        """For each vertex, the graph that it is in."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def first_neighbours(self) -> Indices:
        """For each vertex, where its neighbours start."""
        return np.cumsum(self.degrees) - self.degrees


def read_graphs(X: Objects, numbering: Numbering, kernel_name: str) -> Graphs:
    """Read graphs. A vertex's label is its attribute `label`; all without one share a label."""
    sizes: list[int] = []
    labels: list[Hashable] = []
    degrees: list[int] = []
    neighbours: list[int] = []
    for row, graph in enumerate(single_column(X, kernel_name)):
        if hasattr(graph, "adjacency"):
            adjacency = dict(graph.adjacency())
            place = {vertex: i for i, vertex in enumerate(adjacency, start=len(labels))}
            label_of = dict(graph.nodes(data="label"))
            labels += map(label_of.__getitem__, adjacency)
            degrees += map(len, adjacency.values())
            neighbours += map(place.__getitem__, chain.from_iterable(adjacency.values()))
            sizes.append(len(adjacency))
        else:
            matrix = _adjacency_matrix(graph)
            if matrix is None:
                mend = (
                    "A matrix must be square and hold only 0 and 1: edges have no weights, so pass "
                    "A != 0. Put a single graph in a list."
                )
                raise wrong_kind(
                    kernel_name, "networkx graphs or adjacency matrices", X, row, graph, mend
                )
            neighbours += (matrix.indices.astype(np.intp) + len(labels)).tolist()
            labels += [None] * matrix.shape[0]
            degrees += np.diff(matrix.indptr).tolist()
            sizes.append(matrix.shape[0])
    try:
        numbers = numbering.of_items(None if label != label else label for label in labels)
    except (TypeError, ValueError):
        raise TypeError(
            "A vertex's label must be a name or a number, not a list or an array."
        ) from None
    return Graphs(
        np.array(sizes), numbers, np.array(degrees, np.intp), np.array(neighbours, np.intp)
    )


def _adjacency_matrix(graph: Any) -> sparse.csr_array | None:
    try:
        matrix = sparse.csr_array(
            graph if sparse.issparse(graph) else np.asarray(graph, float), copy=True
        )
    except (TypeError, ValueError):
        return None
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    return matrix if square and np.all(matrix.data == 1) else None
