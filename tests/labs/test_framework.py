import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances
from nbclient import NotebookClient
from threadpoolctl import threadpool_info

from kernellab import labs, plots
from kernellab.labs.controls import slider
from kernellab.labs.panel import Panel


class Quotient(labs.Lab):
    def __init__(self, start=1):
        super().__init__({"n": slider("n", range(-1, 3), start)})

    def draw(self, ax):
        if self["n"] < 0:
            raise labs.ImpossibleStateError("Keep n positive.")
        ax.plot([0, 1 / self["n"]])
        return "Fine."


def test_a_fault_is_shown_and_raised_but_an_impossible_state_is_only_shown():
    lab = Quotient()
    with pytest.raises(ZeroDivisionError):
        lab.controls["n"].value = 0
    assert lab._screen.frame["message"].startswith("ZeroDivisionError")
    lab.set(n=-1)
    assert lab._screen.frame["message"] == "Keep n positive."
    lab.set(n=2)
    assert (lab._screen.frame["message"], lab.caption) == ("", "Fine.")


def test_a_lab_that_fails_at_the_start_leaves_no_widgets():
    before = set(_instances)
    with pytest.raises(ZeroDivisionError):
        Quotient(0)
    assert set(_instances) == before


def test_set_says_what_it_accepts():
    with pytest.raises(ValueError, match=r"choose from \[-1, 0, 1, 2\]"):
        Quotient().set(n=7)
    with pytest.raises(ValueError, match="No control is called 'm'"):
        Quotient().set(m=1)


@pytest.mark.parametrize(
    "plot",
    [
        lambda ax, n: ax.plot([0, n], [0, 1000**n], label="a") and ax.legend(),
        lambda ax, n: ax.bar(range(n + 1), n),
        lambda ax, n: plots.points([[0, 0], [n, 1]], title=f"{n}", ax=ax),
        lambda ax, n: plots.eigenvalues(np.diag([100.0**n, -1]), log=True, ax=ax),
        lambda ax, n: plots.gram_matrix(n * np.eye(9), ax=ax),
    ],
    ids=["autoscaled", "bars", "titled", "log", "colour bar"],
)
def test_a_reused_panel_looks_like_a_new_one(plot):
    def pixels(panel, n):
        panel.wipe()
        plot(panel.ax, n)
        return panel.render()

    reused = Panel((3, 3))
    for n in (2, 1, 2, 2):
        assert pixels(reused, n) == pixels(Panel((3, 3)), n)


def test_in_a_kernel_figures_show_once_in_order_and_a_rerun_closes_only_its_own_lab():
    cells = [
        "from kernellab import labs, plots\nfrom ipywidgets.widgets.widget import _instances",
        "plots.figure(size=(1, 1))\nplots.figure(size=(2, 1))\nplots.points([[0, 1], [1, 0]])",
        "kept = labs.gram()",
        *["print(len(_instances))\nlabs.gram()"] * 3,
        "print(kept.widget.comm is not None)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    outputs = [cell.outputs for cell in NotebookClient(notebook).execute().cells]
    assert [output.data["text/plain"] for output in outputs[1]] == ["<Figure>"] * 3
    sizes = [len(output.data["image/png"]) for output in outputs[1]]
    assert sizes == sorted(sizes)
    assert outputs[3][0].text == outputs[4][0].text == outputs[5][0].text
    assert outputs[6][0].text == "True\n"


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs/labs.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["WordLab"]().caption == f"The mean of K is {(5 + 4 * np.exp(-0.5)) / 9:.2f}."
    assert names["SoftMarginLab"]().model is not None


def test_a_frame_holds_blas_to_one_thread_and_gives_the_rest_back():
    def threads():
        return max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    class Counting(labs.Lab):
        def draw(self, ax):
            return str(threads())

    before = threads()
    assert Counting({}).caption == "1"
    assert threads() == before
