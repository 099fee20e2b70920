import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist

import kernellab as kl
from kernellab import plots


def test_every_atom_and_bond_is_drawn_and_no_atom_hides_another():
    graph = kl.datasets.load_mutag().X[0]
    ax = plots.molecule(graph).axes[0]
    at = np.array([text.get_position() for text in ax.texts])
    assert [text.get_text() for text in ax.texts] == [e for _, e in graph.nodes(data="label")]
    assert np.allclose(ax.lines[0].get_xydata().reshape(-1, 3, 2)[:, :2], at[list(graph.edges)])
    assert pdist(at).min() > 0.15


def test_only_the_labels_with_a_colour_get_one():
    ax = plots.molecule(nx.path_graph("xyz"), ["1", "2", "1"], {"1": "black"}).axes[0]
    assert ax.collections[0].get_facecolors()[:, 0].tolist() == [0.5, 1, 0.5]
