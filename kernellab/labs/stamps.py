"""A canvas that draws each piece of text once, and from then on stamps its pixels.

Setting a word in type takes matplotlib longer than drawing a curve, and a lab's frames keep
repeating the same few: tick labels, legends, and the names of points.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.font_manager import FontProperties


@lru_cache(maxsize=512)
def _stamp(
    text: str, font: FontProperties, angle: float, ismath: Any, color: Any, dpi: float
) -> tuple[np.ndarray, int, int]:
    """The pixels of a text, bottom row first, and how far right and up of its start they begin."""
    width, height, _ = RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, ismath)
    # The corners, as complex numbers, of a box that reaches to both sides of the baseline.
    corners = np.add.outer([0, width], [-1j * height, 1j * height]) * np.exp(1j * np.radians(angle))
    spare = round(font.get_size_in_points() * dpi / 72)  # for a stroke that starts far from it
    left, bottom = int(corners.real.min()) - spare, int(corners.imag.min()) - spare
    right, top = int(corners.real.max()) + spare, int(corners.imag.max()) + spare
    sheet = RendererAgg(right - left, top - bottom, dpi)
    pen = sheet.new_gc()
    pen.set_foreground(color)
    sheet.draw_text(pen, -left, top, text, font, angle, ismath)
    return np.asarray(sheet.buffer_rgba())[::-1].copy(), left, bottom


class StampingRenderer(RendererAgg):
    """Puts text on the nearest whole pixel."""

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        pixels, right, up = _stamp(s, prop.copy(), angle, ismath, gc.get_rgb(), self.dpi)
        self.draw_image(gc, round(x) + right, round(self.height - y) + up, pixels)


class StampingCanvas(FigureCanvasAgg):
    """For a figure whose size stays the same."""

    def __init__(self, figure: Any) -> None:
        super().__init__(figure)
        self.renderer = StampingRenderer(*self.get_width_height(), figure.dpi)

    def get_renderer(self) -> RendererAgg:
        return self.renderer
