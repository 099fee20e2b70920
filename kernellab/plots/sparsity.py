"""How much weight a machine puts on each training object."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from kernellab.arrays import Floats
from kernellab.plots import plane, style


def coefficients(betas: Mapping[str, Floats], order_by: Floats | None = None) -> Figure:
    """Draw each named machine's βᵢ as stems, with the objects sorted by `order_by`."""
    size = (8.0, 0.6 + 1.7 * len(betas))
    fig, axes = style.figure(1, len(betas), size=size, sharex=True, squeeze=False)
    for ax, (name, beta) in zip(axes.flat, betas.items(), strict=True):
        ordered = beta if order_by is None else beta[np.argsort(order_by, kind="stable")]
        ax.axhline(0, color=style.GREY, linewidth=0.8)
        for index, side in enumerate((ordered < 0, ordered > 0)):
            at = np.flatnonzero(side)
            ax.vlines(at, 0, ordered[at], color=style.color(index), linewidth=0.7)
            plane.scatter(ax, np.column_stack([at, ordered[at]]), index, markersize=4)
        used = f"{np.count_nonzero(beta)} of {len(beta)} coefficients are not zero"
        style.label(ax, None, r"$\beta_i$", f"{style.literal(name)}: {used}")
    style.label(axes[-1, 0], "training object" + ("" if order_by is None else ", sorted"))
    return fig
