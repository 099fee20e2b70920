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
_MOST_MARKERS = 40
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}


def curves(
    x: Any,
    series: Any,
    xlabel: str,
    ylabel: str,
    *,
    logx: bool = False,
    logy: bool = False,
    marks: Mapping[str, float] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Draw series against x: a dict of them by name, or the unnamed columns of a matrix.

    Named series differ in their markers or, if they have many points, in their dashes. `marks`
    are upright lines, by name.
    """
    fig, ax = style.axes_for(ax, size=SIZE)
    named, few = isinstance(series, Mapping), len(x) <= _MOST_MARKERS
    columns = series.items() if named else (("", c) for c in np.atleast_2d(np.transpose(series)))
    for index, (name, values) in enumerate(columns):
        look: dict[str, Any] = {"color": style.color(index), "label": style.literal(name)}
        if named and few:
            look |= {"marker": style.marker(index), "markersize": 5}
        elif named:
            look["linestyle"] = DASHES[index % len(DASHES)]
        ax.plot(x, values, **look)
    for name, place in (marks or {}).items():
        ax.axvline(place, color=style.INK, linewidth=1, linestyle=":", label=style.literal(name))
    if logx:
        ax.set_xscale("log")
        decades = np.ptp(np.log10(x))
        if decades < 2.5:  # the powers of ten alone would leave too few labels
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_minor_formatter(NullFormatter())
        if np.max(x) < 1e6:
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    if logy:
        ax.set_yscale("log")
    elif ax.dataLim.y0 < 0 < ax.dataLim.y1:
        ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=1)
    if named or marks:
        ax.legend(fontsize=9, **(_BESIDE if fig and not few else {}))
    style.label(ax, xlabel, ylabel, title)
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
    ax.legend(fontsize=9, **_BESIDE)
    return fig
