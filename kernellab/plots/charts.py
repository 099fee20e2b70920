"""Plain charts of named series: curves and histograms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from kernellab.plots import style

SIZE = (6.4, 3.4)
DASHES = ("-", "--", ":", "-.")


def curves(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str,
    *,
    logx: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw each named series against x, with a colour and a marker of its own."""
    fig, ax = style.axes_for(ax, size=SIZE)
    for index, (name, values) in enumerate(series.items()):
        look = {"color": style.color(index), "marker": style.marker(index), "markersize": 5}
        ax.plot(x, values, label=style.literal(name), **look)  # type: ignore[arg-type]
    if logx:
        ax.set_xscale("log")
        if np.ptp(np.log10(x)) < 2.5:  # the powers of ten alone would leave too few labels
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_minor_formatter(NullFormatter())
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    style.label(ax, xlabel, ylabel, title)
    ax.legend(fontsize=9)
    return fig


def histograms(
    samples: Mapping[str, ArrayLike],
    xlabel: str,
    *,
    marks: Mapping[str, float] | None = None,
    log: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw each named sample's histogram on shared bins, and a vertical line at each mark.

    `log` makes the counts logarithmic, so that a small sample shows beside a large one.
    """
    fig, ax = style.axes_for(ax, size=(7.4, 3.2))
    edges = np.histogram_bin_edges(np.concatenate([np.ravel(s) for s in samples.values()]), 60)
    for index, (name, values) in enumerate(samples.items()):
        counts, color = np.histogram(values, edges)[0], style.color(index)
        look: dict[str, Any] = {"facecolor": to_rgba(color, 0.3), "edgecolor": color, "lw": 1.3}
        ax.stairs(counts, edges, fill=True, label=style.literal(name), **look)
    for index, (name, value) in enumerate((marks or {}).items()):
        dashes = DASHES[index % len(DASHES)]
        ax.axvline(value, color=style.INK, linestyle=dashes, label=style.literal(name))
    if log:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    style.label(ax, xlabel, "count", title)
    ax.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return fig
