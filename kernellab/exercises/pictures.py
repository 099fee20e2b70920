"""Pictures of what went wrong. Each is drawn only if a notebook is there to show it."""

import io
import sys
import warnings
from typing import Any

import numpy as np

from kernellab.arrays import Floats
from kernellab.exercises.verdicts import Picture

BLUE, ORANGE = "#0072B2", "#E69F00"
COORDINATES = ("$x_1$", "$x_2$")
CLASS_STYLES = ({"color": BLUE, "marker": "o"}, {"color": ORANGE, "marker": "^"})


def draw(picture: Picture) -> Any:
    """The picture on a new figure, of which pyplot knows nothing."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 2.9), layout="constrained")
    picture(figure)
    return figure


def display(picture: Picture) -> None:
    ipython = sys.modules.get("IPython")
    if ipython is None or ipython.get_ipython() is None:
        return
    from IPython.display import publish_display_data

    png = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        draw(picture).savefig(png, format="png", dpi=90)
    publish_display_data({"image/png": png.getvalue(), "text/plain": "<picture of the fault>"})


def expected_against_got(expected: Floats, got: Floats) -> Picture:
    """Two matrices and their difference, or two vectors entry by entry."""
    got = np.where(np.abs(got) < 1e150, got, np.nan)

    def matrices(figure: Any) -> None:
        panels = {"expected": expected, "got": got, "got − expected": got - expected}
        reach = np.nanmax(np.abs([expected, got, got - expected])) or 1.0
        axes = figure.subplots(1, 3)
        for ax, (title, matrix) in zip(axes, panels.items(), strict=True):
            image = ax.imshow(matrix, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
            ax.set(title=title, xlabel="column", facecolor="0.6")
            ax.locator_params(integer=True, min_n_ticks=1)
            for (i, j), value in np.ndenumerate(matrix if matrix.size <= 25 else []):
                colour = "white" if abs(value) > 0.6 * reach else "black"
                ax.text(j, i, f"{value:.4g}", ha="center", va="center", color=colour)
        axes[0].set_ylabel("row")
        figure.colorbar(image, ax=axes)

    def vectors(figure: Any) -> None:
        ax = figure.subplots()
        ax.plot(expected.ravel(), "o", color=BLUE, fillstyle="none", ms=9, label="expected")
        ax.plot(got.ravel(), "x", color=ORANGE, label="got")
        ax.set(xlabel="entry", ylabel="value")
        ax.locator_params(axis="x", integer=True)
        figure.legend(loc="outside right upper")

    return matrices if expected.ndim == 2 else vectors


def labelled_points(
    X: Floats,
    y: Any,
    wrong: Any = None,
    axes: tuple[str, str] = COORDINATES,
    names: tuple[str, str] = ("class −1", "class +1"),
) -> Picture:
    """Two classes in the plane, the second where y > 0, with a ring round each `wrong` point."""

    def picture(figure: Any) -> None:
        ax = figure.subplots()
        for members, name, style in zip((y <= 0, y > 0), names, CLASS_STYLES, strict=True):
            ax.scatter(*X[members].T, s=12 if len(X) > 40 else 45, label=name, **style)
        if wrong is not None:
            ax.scatter(
                *X[wrong].T,
                s=50 if len(X) > 40 else 180,
                lw=0.7,
                fc="none",
                ec="black",
                label="got wrong",
            )
        ax.set(xlabel=axes[0], ylabel=axes[1])
        if axes == COORDINATES:
            ax.set_aspect("equal", adjustable="datalim")
        figure.legend(loc="outside right upper")

    return picture
