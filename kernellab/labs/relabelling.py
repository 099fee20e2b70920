"""The lab for the Weisfeiler–Lehman kernel."""

from collections import Counter

import networkx as nx
from matplotlib.axes import Axes

import kernellab as kl
from kernellab import plots
from kernellab.labs.base import Lab
from kernellab.labs.controls import menu, slider
from kernellab.plots import style

# Rows of MUTAG that are small enough to follow by eye.
MOLECULES = (115, 75, 4, 123, 44, 80, 83, 114, 0)
LAST_ROUND = 4


class RelabellingLab(Lab):
    """Step through the relabelling of two molecules, and count the labels that they share."""

    title = "relabelling two molecules"
    n_panels = 2
    panel_size = (4.0, 3.0)
    hint = "Coloured labels occur in both molecules, and white ones in only one."

    def __init__(self) -> None:
        mutag = kl.datasets.load_mutag().X
        self.molecules = {row: mutag[row] for row in MOLECULES}
        choices = [(f"{row}: {_formula(graph)}", row) for row, graph in self.molecules.items()]
        controls = {
            "a": menu("Molecule a", choices, 115),
            "b": menu("Molecule b", choices, 75),
            "round": slider("Round", range(LAST_ROUND + 1), 1),
        }
        super().__init__(controls)

    def draw(self, left: Axes, right: Axes) -> str:
        pair, h = [self.molecules[self[side]] for side in "ab"], self["round"]
        k = kl.WeisfeilerLehman(h)
        names: list[list[str]] = k.vertex_labels(pair)[h]
        in_a, in_b = Counter(names[0]), Counter(names[1])
        # Names grow with every round, so past the elements the pictures show a number for each.
        short = {name: str(n) if h else name for n, name in enumerate(in_a + in_b, 1)}
        shared = [name for name in in_a if name in in_b]
        colors = {short[name]: style.color(n) for n, name in enumerate(shared)}
        for ax, side, graph, own in zip((left, right), "ab", pair, names, strict=True):
            labels = [short[name] for name in own]
            plots.molecule(graph, labels, colors, title=f"Molecule {side}", ax=ax)
        terms = " + ".join(f"{in_a[name]}·{in_b[name]}" for name in shared)
        added = sum(in_a[name] * in_b[name] for name in shared)
        lines = [
            f"Round {h} adds {terms} = {added}." if shared else f"Round {h} adds nothing.",
            f"So far k(a, b) = {k.evaluate(*pair):g}, "
            f"normalised {k.normalized().evaluate(*pair):.2f}.",
        ]
        if h == 1:
            lines.append(", ".join(f"{n} is {name}" for name, n in short.items()) + ".")
        return "\n".join(lines)


def _formula(graph: nx.Graph) -> str:
    counts = sorted(Counter(label for _, label in graph.nodes(data="label")).items())
    return " ".join(f"{element}{count if count > 1 else ''}" for element, count in counts)
