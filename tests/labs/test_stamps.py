"""Stamped text is matplotlib's text, moved to the nearest whole pixel."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from kernellab.labs.stamps import StampingCanvas

TEXTS = ["0.25", "Åjgy, σ_H ␣", "_", "'", ".", " ", "ff", r"$\frac{a_1}{\sqrt{b^2}}$", r"$10^{-4}$"]


def pixels(canvas, text, size=11, angle=0, color="#0072B2", alpha=None, clip=None):
    figure = Figure((4, 4), 100, facecolor="#FFE0B0")
    renderer = canvas(figure).get_renderer()
    figure.patch.draw(renderer)
    label = figure.text(0, 0, text, size=size, style="italic")
    pen = renderer.new_gc()
    pen.set_foreground(color)
    pen.set_alpha(alpha)
    pen.set_clip_rectangle(clip)
    renderer.draw_text(pen, 190, 220, text, label.get_fontproperties(), angle, "$" in text)
    return np.asarray(renderer.buffer_rgba()).astype(int)


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"angle": 90},
        {"angle": 225},
        {"size": 40},
        {"color": "white"},
        {"alpha": 0.4},
        {"color": (0, 0, 0, 0.4)},
    ],
    ids=lambda look: next(iter(look), "plain"),
)
def test_a_stamp_has_the_pixels_of_the_text(look):
    for text in TEXTS:
        stamped, typeset = (pixels(c, text, **look) for c in (StampingCanvas, FigureCanvasAgg))
        assert np.abs(stamped - typeset).max() <= 3, text


def test_a_stamp_is_clipped():
    whole = pixels(StampingCanvas, "clipped")
    clipped = pixels(StampingCanvas, "clipped", clip=Bbox([[0, 0], [200, 400]]))
    assert np.array_equal(clipped[:, :200], whole[:, :200])
    assert (clipped[:, 201:] == whole[0, 0]).all()
    assert (whole[:, 201:] != whole[0, 0]).any()
