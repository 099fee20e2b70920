"""Graph kernels against their definitions, written with networkx."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

import kernellab as kl


def subtrees(graph, depth, edge_label=None):
    def links(v, labels):
        """Each neighbour, with the label of the link and whether it leads out, in or both ways."""
        ends = graph.edges(v, data=True)
        out = Counter((u, repr(edge.get(edge_label))) for _, u, edge in ends)
        into = out
        if graph.is_directed():
            ends = graph.in_edges(v, data=True)
            into = Counter((u, repr(edge.get(edge_label))) for u, _, edge in ends)
        ways = enumerate([out & into, out - into, into - out])
        return sorted((way, kind, labels[u]) for way, some in ways for u, kind in some.elements())

    labels = {v: repr(label) for v, label in graph.nodes(data="label")}
    counts = Counter((0, label) for label in labels.values())
    for level in range(1, depth + 1):
        labels = {v: (labels[v], tuple(links(v, labels))) for v in graph}
        counts.update((level, label) for label in labels.values())
    return counts


def paths(graph):
    label = dict(graph.nodes(data="label"))
    lengths = nx.all_pairs_shortest_path_length(graph)
    return Counter(
        (label[u], label[v], d) for u, reached in lengths for v, d in reached.items() if d
    )


def random_graphs(seed):
    """With lone vertices and separate parts; later ones have labels not seen before."""
    random = np.random.default_rng(seed)
    for i in range(40):
        graph = nx.gnp_random_graph(
            random.integers(0, 9), random.random(), seed=i, directed=seed == 2
        )
        for vertex in graph:
            if random.random() < 0.8:
                graph.nodes[vertex]["label"] = ["C", "N", 7, ("x", 1)][random.integers(1 + i // 10)]
            if seed == 1 and random.random() < 0.2:
                graph.add_edge(vertex, vertex)
        yield nx.relabel_nodes(graph, {vertex: f"v{9 - vertex}" for vertex in graph})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("depth", [None, 0, 1, 3])
def test_against_the_definitions(seed, depth):
    graphs = list(random_graphs(seed))
    k = kl.ShortestPath() if depth is None else kl.WeisfeilerLehman(depth)
    counts = [paths(graph) if depth is None else subtrees(graph, depth) for graph in graphs]
    expected = np.array([[sum(n * b[u] for u, n in a.items()) for b in counts] for a in counts])
    assert np.array_equal(k(graphs), expected)
    assert np.array_equal(k(graphs[:9], graphs), expected[:9])
    assert np.array_equal(k.prepare(graphs, like=k.prepare(graphs[:9])).gram(), expected)
    table = k.features(graphs)
    assert table.columns.is_unique
    assert np.array_equal(table @ table.T, expected)


def test_grakels_values_on_mutag():
    molecules = kl.datasets.load_mutag().X
    assert kl.WeisfeilerLehman(3)(molecules)[0, :3].tolist() == [374, 210, 206]
    assert kl.ShortestPath()(molecules)[0, :3].tolist() == [6660, 2950, 2950]


def edge(first, second):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: first, 1: second}, "label")
    return graph


def test_an_unseen_label_gives_the_same_value_in_any_batch():
    k, ab, az = kl.WeisfeilerLehman(1).normalized(), edge("a", "b"), edge("a", "z")
    values = [k([ab], [az])[0, 0], k([ab, az])[0, 1], k([edge("z", "q"), ab], [ab, az])[1, 1]]
    np.testing.assert_allclose(values, 0.25)


def test_a_lone_vertex_has_no_paths():
    K = kl.ShortestPath().normalized()([nx.empty_graph(1), nx.path_graph(2)])
    np.testing.assert_allclose(K, [[0, 0], [0, 1]])


def test_vertex_labels_by_round():
    rounds = kl.WeisfeilerLehman(2).vertex_labels([edge("a", "b"), nx.empty_graph(1)])
    assert rounds[1] == [["a(b)", "b(a)"], ["•()"]]
    assert rounds[2][0] == ["a(b)(b(a))", "b(a)(a(b))"]


@pytest.mark.parametrize("k", [kl.WeisfeilerLehman(), kl.ShortestPath()], ids=repr)
def test_adjacency_matrices_and_bad_input(k):
    graphs = [nx.petersen_graph(), nx.path_graph(10), nx.empty_graph(10)]
    assert np.array_equal(k(np.array([nx.to_numpy_array(g) for g in graphs])), k(graphs))
    assert np.array_equal(k([nx.to_scipy_sparse_array(g) for g in graphs], graphs), k(graphs))
    assert not k([nx.Graph()]).any()
    for data in (["text"], np.eye(3), [np.ones((2, 3))], [2 * np.eye(2)]):
        with pytest.raises(TypeError, match="graphs or adjacency matrices"):
            k(data)
    with pytest.raises(TypeError, match="single Graph"):
        k(graphs[0])
    with pytest.raises(TypeError, match="label must be"):
        k([edge([1], [2])])


def test_too_many_vertices_for_all_pairs():
    with pytest.raises(kl.TooLargeError, match="WeisfeilerLehman"):
        kl.ShortestPath()([nx.empty_graph(20_001)])


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_edge_labels_arcs_and_parallel_edges_against_the_definition(kind):
    random, graphs = np.random.default_rng(0), [kind() for _ in range(30)]
    for i, graph in enumerate(graphs):
        for u, v, bond in random.integers(0, [4, 4, 1 + i // 10], (5, 3)).tolist():
            graph.add_edge(u, v, bond=bond)
    k, counts = kl.WeisfeilerLehman(2, edge_label="bond"), [subtrees(g, 2, "bond") for g in graphs]
    expected = np.array([[sum(n * b[u] for u, n in a.items()) for b in counts] for a in counts])
    assert np.array_equal(k(graphs), expected)
    assert np.array_equal(k(graphs[:9], graphs), expected[:9])
    assert k.features(graphs).columns.is_unique


def test_no_part_of_a_graph_is_dropped_in_silence():
    k, joined = kl.WeisfeilerLehman(3), nx.DiGraph([(0, 2), (1, 2)])
    joined.add_node(3)
    assert k.distance([joined], [nx.DiGraph([(0, 2), (1, 3)])]) > 0
    double = nx.MultiGraph([(0, 1), (0, 1)])
    assert k.distance([double], [nx.Graph(double)]) > 0
    with pytest.raises(ValueError, match="Graph 1 has parallel edges"):
        kl.ShortestPath()([nx.Graph(double), double])
    with pytest.raises(ValueError, match=r"lacks the attribute 'bnd', but has \['bond'\]"):
        kl.WeisfeilerLehman(edge_label="bnd")([nx.Graph([(0, 1, {"bond": 2})])])


@pytest.mark.parametrize("kind", [kl.WeisfeilerLehman, kl.ShortestPath])
def test_the_attribute_of_the_vertices_is_named_or_missed_aloud(kind):
    labelled, renamed = edge("C", "N"), nx.path_graph(2)
    nx.set_node_attributes(renamed, {0: "C", 1: "N"}, "element")
    with pytest.raises(ValueError, match=r"lacks the attribute 'label', but has \['element'\]"):
        kind()([labelled], [renamed])
    assert kind(node_label="element")([renamed]) == kind()([labelled])
    assert kind(node_label=None)([renamed]) == kind()([nx.path_graph(2)])
    assert kind().distance([edge("é", "a")], [edge("e\u0301", "a")]) == 0


@pytest.mark.parametrize("n", [2000, 20_000])
def test_too_many_kinds_of_path_are_refused(n):
    path = nx.path_graph(n)
    nx.set_node_attributes(path, {v: v for v in path}, "label")
    with kl.matrix_limit(0.1), pytest.raises(kl.TooLargeError, match="fewer different labels"):
        kl.ShortestPath()([path])


def test_features_come_by_round_and_then_by_degree():
    arc = nx.DiGraph([(0, 1, {"bond": 2})])
    names = kl.WeisfeilerLehman(1, edge_label="bond").features([nx.star_graph(2), arc]).columns
    assert list(names) == ["0: •", "1: •(•)", "1: •(→[2]•)", "1: •(←[2]•)", "1: •(• •)"]
