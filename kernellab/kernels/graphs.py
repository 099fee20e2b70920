"""Kernels on graphs.

The objects are networkx graphs or adjacency matrices. Weights on the edges play no part.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from kernellab.arrays import Indices, Objects
from kernellab.engine.limits import require_room, room
from kernellab.engine.loops import compiled
from kernellab.engine.threads import checkpoint
from kernellab.errors import TooLargeError
from kernellab.inputs.collections import place
from kernellab.inputs.graphs import Graphs, read_graphs
from kernellab.inputs.parameters import Interval
from kernellab.inputs.strings import composed
from kernellab.kernels.counting import CountingKernel, Numbering, Occurrences, places

LARGEST_FOR_PATHS = 20_000
# Numbering and sorting a kind of path takes about this many words of memory.
_WORDS = 24
_LONGEST_NAME = 60
# The directions of a link: an edge, an arc out, an arc in.
_WAYS = ("", "→", "←")


def _numbered(labels: list[Hashable], numbering: Numbering, stage: Hashable) -> Indices:
    try:
        spelling = {x: None if x != x else composed(x) for x in set(labels)}
    except (TypeError, ValueError):
        raise TypeError("A label must be a name or a number, not a list or an array.") from None
    return numbering.of_items(map(spelling.__getitem__, labels), stage)


def _links(graphs: Graphs, numbering: Numbering) -> Indices:
    """Four rows: a vertex, its neighbour, and the label and the direction of their link."""
    labels = _numbered(graphs.arc_labels or [None], numbering, "edges")
    arcs = np.array(np.broadcast_arrays(*graphs.arcs, labels))
    if not graphs.directed:
        return np.vstack([arcs, np.zeros_like(arcs[0])])
    # Opposite arcs with one label make an edge. Any other arc is seen from both its ends.
    out = Counter(zip(*arcs.tolist(), strict=True))
    into = Counter((v, u, label) for u, v, label in out.elements())
    ways = enumerate([out & into, out - into, into - out])
    links = [(*arc, way) for way, some in ways for arc in some.elements()]
    return np.array(links, np.intp).reshape(-1, 4).T


def _label_names(numbering: Numbering) -> list[str]:
    return ["•" if label is None else str(label) for label in numbering.items(0)]


@dataclass(eq=False, repr=False)
class WeisfeilerLehman(CountingKernel):
    """Counts the labels that two graphs share, as each is refined `depth` times.

    Each round gives a vertex a new label, made of its own and those of its neighbours
    (Shervashidze et al. 2011). The original labels count too, so there are depth + 1 terms. The
    direction of an arc matters, and a neighbour counts once for each parallel edge.

    Parameters
    ----------
    depth : int
    node_label : str or None
        The attribute of the vertices that holds their labels.
    edge_label : str or None
        The same for the edges, such as the kinds of bond in a molecule.

    Examples
    --------
    >>> import networkx as nx
    >>> WeisfeilerLehman(depth=1).explain(nx.path_graph(3), nx.path_graph(4)).to_dict()
    {'0: •': 12.0, '1: •(•)': 4.0, '1: •(• •)': 2.0}
    """

    depth: int = 3
    node_label: Any = "label"
    edge_label: Any = None
    ranges = {"depth": Interval(0, whole=True)}

    def _read(self, X: Objects) -> Graphs:
        return read_graphs(X, "WeisfeilerLehman", self.node_label, self.edge_label)

    def _rounds(self, graphs: Graphs, numbering: Numbering) -> Iterator[Indices]:
        """The label of every vertex before the first round, and after each."""
        yield (labels := _numbered(graphs.labels, numbering, 0))
        vertices, neighbours, *marks = _links(graphs, numbering)
        kinds = numbering.of_pairs("kinds of link", *marks)
        ends = np.bincount(vertices, minlength=len(labels)).cumsum().tolist()
        for depth in range(1, int(self.depth) + 1):
            seen = numbering.of_pairs((depth, "neighbours"), kinds, labels[neighbours])
            around = (np.sort(vertices << 31 | seen) % 2**31).tolist()
            # A new label is the degree, the vertex's own label and its neighbours' sorted labels.
            spans = zip(labels.tolist(), [0, *ends], ends, strict=False)
            new = [(end - start, own, *around[start:end]) for own, start, end in spans]
            distinct = sorted(set(new))
            number = dict(zip(distinct, numbering.of_items(distinct, depth).tolist(), strict=True))
            yield (labels := np.fromiter(map(number.__getitem__, new), np.intp))

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        graphs = self._read(X)
        rounds = enumerate(self._rounds(graphs, numbering))
        features = [numbering.end_to_end(depth, labels) for depth, labels in rounds]
        owners = np.tile(places(graphs.sizes)[0], len(features))
        return Occurrences(len(graphs.sizes), owners, np.concatenate(features))

    def _names_by_round(self, numbering: Numbering) -> list[list[str]]:
        rounds = [_label_names(numbering)]
        edges = ["" if label is None else f"[{label}]" for label in numbering.items("edges")]
        marks = [_WAYS[way] + edges[label] for label, way in numbering.pairs("kinds of link")]
        for depth in range(1, int(self.depth) + 1):
            earlier, names = rounds[-1], []
            seen = [marks[kind] + earlier[i] for kind, i in numbering.pairs((depth, "neighbours"))]
            for number, (_, own, *around) in enumerate(numbering.items(depth)):
                name = f"{earlier[own]}({' '.join(sorted(seen[i] for i in around))})"
                is_short = len(name) <= _LONGEST_NAME
                names.append(name if is_short else f"{name[:_LONGEST_NAME]}…#{number}")
            rounds.append(names)
        return rounds

    def names(self, numbering: Numbering) -> list[Hashable]:
        rounds = enumerate(self._names_by_round(numbering))
        return [f"{depth}: {name}" for depth, names in rounds for name in names]

    def vertex_labels(self, graphs: Objects) -> list[list[list[Any]]]:
        """The label of each vertex, as text: ``result[round][graph][vertex]``."""
        numbering, read = Numbering(), self._read(graphs)
        rounds, ends = list(self._rounds(read, numbering)), np.cumsum(read.sizes)[:-1]
        named = map(np.take, self._names_by_round(numbering), rounds)
        return [[part.tolist() for part in np.split(names, ends)] for names in named]

    def formula(self, a: str = "a", b: str = "b") -> str:
        counts = rf"\#_{{h, \ell}}({a}) \, \#_{{h, \ell}}({b})"
        return rf"\sum_{{h=0}}^{{{int(self.depth)}}} \sum_{{\text{{labels }} \ell}} {counts}"


@dataclass(eq=False, repr=False)
class ShortestPath(CountingKernel):
    """Counts the pairs of shortest paths, one in each graph, with the same end labels and length.

    A path joins two different vertices, and counts once in each direction (Borgwardt and Kriegel
    2005). Arcs are followed forwards. A graph may have up to 20,000 vertices, since every pair of
    them is visited.

    Parameters
    ----------
    node_label : str or None
        The attribute of the vertices that holds their labels.

    Examples
    --------
    >>> import networkx as nx
    >>> ShortestPath().explain(nx.path_graph(3), nx.path_graph(4)).to_dict()
    {'• to • in 1': 24.0, '• to • in 2': 8.0}
    """

    node_label: Any = "label"

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        graphs = read_graphs(X, "ShortestPath", self.node_label)
        sizes = np.array(graphs.sizes)
        if sizes.max() > LARGEST_FOR_PATHS:
            raise TooLargeError(
                f"{place(sizes.argmax(), 'Graph')} has {sizes.max():,} vertices, and ShortestPath "
                f"takes at most {LARGEST_FOR_PATHS:,}. WeisfeilerLehman has no limit."
            )
        labels, owners = _numbered(graphs.labels, numbering, 0), places(sizes)[0]
        arcs = sparse.csr_array((np.ones(len(graphs.targets)), graphs.arcs), (len(labels),) * 2)
        if len(parallel := owners[(arcs > 1).nonzero()[0]]):
            raise ValueError(
                f"{place(parallel[0], 'Graph')} has parallel edges, which change no shortest "
                "path. Use WeisfeilerLehman, which counts them, or merge them with nx.Graph(graph)."
            )
        found, total, most = [], 0, room() / _WORDS
        for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
            checkpoint()
            found.append(_paths(start, size, labels, arcs.indptr, arcs.indices, most - total))
            total += len(found[-1])
            hint = "Use fewer different labels, or WeisfeilerLehman."
            require_room(total, _WORDS, "Listing the kinds of path in these graphs", hint)
        source, target, length, times = np.concatenate(found).T
        paths = numbering.of_pairs("path", numbering.of_pairs("ends", source, target), length)
        owners = places([len(kinds) for kinds in found])[0]
        return Occurrences(len(sizes), owners, paths, times.astype(np.float64))

    def names(self, numbering: Numbering) -> list[Hashable]:
        labels = _label_names(numbering)
        ends = [f"{labels[a]} to {labels[b]}" for a, b in numbering.pairs("ends")]
        return [f"{ends[pair]} in {length}" for pair, length in numbering.pairs("path")]

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\sum_{{\text{{paths }} p}} \#_p({a}) \, \#_p({b})"


@compiled()
def _paths(start: int, n: int, labels: Indices, firsts: Any, targets: Any, most: float) -> Indices:
    """Search breadth first from each of the n vertices of a graph, and count the paths.

    A row is (source label, target label, length, times). The search stops after `most` rows.
    """
    times = {(0, 0, 0): 0}
    times.clear()  # numba has now seen its type
    for source in range(start, start + n):
        queue, distance = [source], np.full(n, -1)
        distance[source - start] = 0
        for vertex in queue:
            for other in targets[firsts[vertex] : firsts[vertex + 1]]:
                if distance[other - start] < 0 and len(times) <= most:
                    queue.append(other)
                    distance[other - start] = length = distance[vertex - start] + 1
                    path = labels[source], labels[other], length
                    times[path] = times.get(path, 0) + 1
    rows = np.empty((len(times), 4), np.intp)
    for row, (path, count) in enumerate(times.items()):
        rows[row] = (*path, count)
    return rows
