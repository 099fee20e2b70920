"""Graph kernels against their definitions, written with networkx."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

import kernellab as kl


def subtrees(graph, depth):
    labels = {v: repr(label) for v, label in graph.nodes(data="label")}
    counts = Counter((0, label) for label in labels.values())
    for level in range(1, depth + 1):
        labels = {v: (labels[v], tuple(sorted(labels[u] for u in graph[v]))) for v in graph}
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
