"""Kernels on graphs.

The objects are networkx graphs, whose vertices may have the attribute `label`, or adjacency
matrices. Edges have no labels or weights. In a directed graph they are followed forwards.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from kernellab.arrays import Indices, Objects
from kernellab.errors import TooLargeError
from kernellab.kernels.counting import CountingKernel, Occurrences
from kernellab.kernels.graph_inputs import Graphs, read_graphs
from kernellab.kernels.numbering import Numbering
from kernellab.parameters import require_whole

LARGEST_FOR_PATHS = 20_000
_LONGEST_NAME = 60
_PAIRS_BETWEEN_PAUSES = 10**7


def _label_names(numbering: Numbering) -> list[str]:
    return ["•" if label is None else str(label) for label in numbering.items()]


@dataclass(eq=False, repr=False)
class WeisfeilerLehman(CountingKernel):
    """Counts the labels that two graphs share, as each is refined `depth` times.

    Each round gives a vertex a new label, made of its own and those of its neighbours
    (Shervashidze et al. 2011). The original labels count too, so there are depth + 1 terms.

    Parameters
    ----------
    depth : int

    Examples
    --------
    >>> import networkx as nx
    >>> WeisfeilerLehman(depth=1).explain(nx.path_graph(3), nx.path_graph(4)).to_dict()
    {'0: •': 12.0, '1: •(•)': 4.0, '1: •(• •)': 2.0}
    """

    depth: int = 3

    def __post_init__(self) -> None:
        require_whole("depth", self.depth, least=0)

    def _rounds(self, graphs: Graphs, numbering: Numbering) -> Iterator[Indices]:
        """The label of every vertex before the first round, and after each."""
        degrees, firsts = graphs.degrees, graphs.first_neighbours
        sources = np.repeat(np.arange(len(degrees)), degrees)
        labels = numbering.of_pairs(0, graphs.labels, graphs.labels)
        yield labels
        for depth in range(1, int(self.depth) + 1):
            around = np.sort(sources << 31 | labels[graphs.neighbours]) & (2**31 - 1)
            # Take in the sorted neighbours one at a time, among the vertices that have any more.
            labels, vertices = labels.copy(), np.flatnonzero(degrees)
            for taken in range(degrees.max(initial=0)):
                neighbour = around[firsts[vertices] + taken]
                labels[vertices] = numbering.of_pairs((depth, taken), labels[vertices], neighbour)
                vertices = vertices[degrees[vertices] > taken + 1]
            labels = numbering.of_pairs(depth, degrees, labels)
            yield labels

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        graphs = read_graphs(X, numbering, "WeisfeilerLehman")
        rounds = enumerate(self._rounds(graphs, numbering))
        features = [numbering.end_to_end(depth, labels) for depth, labels in rounds]
        owners = np.tile(graphs.owners, len(features))
        return Occurrences(len(graphs.sizes), owners, np.concatenate(features))

    def _names_by_round(self, numbering: Numbering) -> list[list[str]]:
        rounds = [_label_names(numbering)]
        for depth in range(1, int(self.depth) + 1):
            labels, earlier, names = numbering.pairs(depth), rounds[-1], []
            steps = [numbering.pairs((depth, i)) for i in range(max(labels, default=(0, 0))[0])]
            for number, (degree, label) in enumerate(labels):
                around = []
                for step in reversed(steps[:degree]):
                    label, neighbour = step[label]
                    around.append(earlier[neighbour])
                name = f"{earlier[label]}({' '.join(sorted(around))})"
                names.append(
                    name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…#{number}"
                )
            rounds.append(names)
        return rounds

    def names(self, numbering: Numbering) -> list[Hashable]:
        rounds = enumerate(self._names_by_round(numbering))
        return [f"{depth}: {name}" for depth, names in rounds for name in names]

    def vertex_labels(self, graphs: Objects) -> list[list[list[Any]]]:
        """The label of each vertex, as text: ``result[round][graph][vertex]``."""
        numbering = Numbering()
        read = read_graphs(graphs, numbering, "WeisfeilerLehman")
        rounds = list(self._rounds(read, numbering))
        return [
            [
                [names[label] for label in part]
                for part in np.split(labels, np.cumsum(read.sizes)[:-1])
            ]
            for labels, names in zip(rounds, self._names_by_round(numbering), strict=True)
        ]

    def formula(self, a: str = "a", b: str = "b") -> str:
        counts = rf"\#_{{h, \ell}}({a}) \, \#_{{h, \ell}}({b})"
        return rf"\sum_{{h=0}}^{{{int(self.depth)}}} \sum_{{\text{{labels }} \ell}} {counts}"


@dataclass(eq=False, repr=False)
class ShortestPath(CountingKernel):
    """Counts the pairs of shortest paths, one in each graph, with the same end labels and length.

    A path joins two different vertices, and counts once in each direction (Borgwardt and Kriegel
    2005). A graph may have up to 20,000 vertices, since every pair of them is visited.

    Examples
    --------
    >>> import networkx as nx
    >>> ShortestPath().explain(nx.path_graph(3), nx.path_graph(4)).to_dict()
    {'• to • in 1': 24.0, '• to • in 2': 8.0}
    """

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        graphs = read_graphs(X, numbering, "ShortestPath")
        sizes, ends = graphs.sizes, np.cumsum(graphs.sizes)
        if sizes.max() > LARGEST_FOR_PATHS:
            raise TooLargeError(
                f"Graph {sizes.argmax()} has {sizes.max():,} vertices, and ShortestPath takes at "
                f"most {LARGEST_FOR_PATHS:,}. WeisfeilerLehman has no limit."
            )
        pauses = np.flatnonzero(np.diff(np.cumsum(sizes**2) // _PAIRS_BETWEEN_PAUSES)) + 1
        layout = ends - sizes, sizes, graphs.labels, graphs.first_neighbours, graphs.degrees
        batches = np.split(np.arange(len(sizes)), pauses)
        found = [_count_paths(batch, *layout, graphs.neighbours) for batch in batches]
        owners, source, target, length, times = np.concatenate(found).T
        paths = numbering.of_pairs("path", numbering.of_pairs("ends", source, target), length)
        return Occurrences(len(sizes), owners, paths, times.astype(np.float64))

    def names(self, numbering: Numbering) -> list[Hashable]:
        labels = _label_names(numbering)
        ends = [
            f"{labels[source]} to {labels[target]}" for source, target in numbering.pairs("ends")
        ]
        return [f"{ends[pair]} in {length}" for pair, length in numbering.pairs("path")]

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\sum_{{\text{{paths }} p}} \#_p({a}) \, \#_p({b})"


@njit(cache=True)
def _count_paths(
    batch: Indices,
    starts: Indices,
    sizes: Indices,
    labels: Indices,
    firsts: Indices,
    degrees: Indices,
    neighbours: Indices,
) -> Indices:
    """Rows of (graph, source label, target label, length, times), by breadth-first searches."""
    rows, filled = np.empty((1024, 5), dtype=np.intp), 0
    kind_of = np.full(labels.max() + 1 if len(labels) else 0, -1)
    for graph in batch:
        start, n = starts[graph], sizes[graph]
        # The graph's own labels are numbered from zero, and its vertices chained by label.
        kinds, heads, following = 0, np.full(n, -1), np.empty(n, dtype=np.intp)
        for v in range(n):
            if kind_of[labels[start + v]] < 0:
                kind_of[labels[start + v]], kinds = kinds, kinds + 1
            kind = kind_of[labels[start + v]]
            following[v], heads[kind] = heads[kind], v
        row_of = np.zeros((n, kinds), dtype=np.intp)  # by length and target; one more than the row
        queue, distance = np.empty(n, dtype=np.intp), np.empty(n, dtype=np.intp)
        for kind in range(kinds):
            source, first_row = heads[kind], filled
            while source >= 0:
                if filled + n > len(rows):
                    rows = np.concatenate((rows, np.empty((len(rows) + n, 5), dtype=np.intp)))
                reached = _search(source, start, firsts, degrees, neighbours, queue, distance)
                for target in queue[1:reached]:
                    label, length = labels[start + target], distance[target]
                    if row_of[length, kind_of[label]] <= first_row:
                        row = rows[filled]
                        row[0], row[1], row[2] = graph, labels[start + source], label
                        row[3], row[4] = length, 0
                        row_of[length, kind_of[label]] = filled = filled + 1
                    rows[row_of[length, kind_of[label]] - 1, 4] += 1
                source = following[source]
        for v in range(n):
            kind_of[labels[start + v]] = -1
    return rows[:filled]


@njit(cache=True)
def _search(
    source: int,
    start: int,
    firsts: Indices,
    degrees: Indices,
    neighbours: Indices,
    queue: Indices,
    distance: Indices,
) -> int:
    """Fill `queue` with the vertices that `source` reaches, and return their number."""
    distance[:] = -1
    queue[0], distance[source] = source, 0
    visited, reached = 0, 1
    while visited < reached:
        vertex = queue[visited]
        visited += 1
        for edge in range(firsts[start + vertex], firsts[start + vertex] + degrees[start + vertex]):
            other = neighbours[edge] - start
            if distance[other] < 0:
                distance[other], queue[reached] = distance[vertex] + 1, other
                reached += 1
    return reached
