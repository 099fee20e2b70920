"""The pixels of a photograph as points, and the few colours that stand in for them."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kernellab.arrays import Floats
from kernellab.plots import style


def colour_cloud(
    pixels: Floats,
    palette: Floats | None = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure | None:
    """Place each (red, green, blue) row by its red and blue, in its own colour, on grey.

    The colours of the `palette` are drawn on top, as large discs.
    """
    fig, ax = style.axes_for(ax)
    ax.set_facecolor("0.85")  # white and black pixels both have to show
    ax.scatter(pixels[:, 0], pixels[:, 2], c=pixels, s=7, linewidths=0)
    if palette is not None:
        ax.scatter(palette[:, 0], palette[:, 2], c=palette, s=130, edgecolors=style.RED, lw=1.5)
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), aspect="equal")
    style.label(ax, "red", "blue", title)
    return fig


def photo_and_colours(image: Floats, pixels: Floats) -> Figure:
    """Show a colour photograph beside the cloud of some of its pixels."""
    fig, (left, right) = style.figure(2, size=(8.4, 3.3), width_ratios=(3, 2))
    left.imshow(image)
    left.set_axis_off()
    colour_cloud(pixels, ax=right)
    return fig
