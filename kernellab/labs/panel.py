"""One picture of a lab: a figure that lives on, and redraws only its data."""

import io
import textwrap
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator, ScalarFormatter
from PIL import Image, ImageDraw, ImageFont

from kernellab.labs.stamps import StampingCanvas
from kernellab.plots import style
from kernellab.plots.strings import drawable

#: Left, bottom, width and height, as shares of a picture.
Box: TypeAlias = tuple[float, float, float, float]

REMEMBERED_BACKGROUNDS = 6
MOST_NAMED = 30
LONGEST_NAME = 24


class Panel:
    """Axes for ordinary plot functions to draw on, frame after frame.

    Most of matplotlib's time goes on layout, ticks and labels. So these are kept as a background,
    for as long as the limits and the texts stay the same. So is a legend that names `classes`.
    """

    def __init__(self, size: tuple[float, float], box: Box | None = None) -> None:
        """`box` fixes the place of the axes, which is otherwise found from their labels."""
        self._box = box
        layout: Any = "none" if box else "constrained"
        self.figure = Figure(size, style.DPI, facecolor="white", layout=layout)
        self.canvas = StampingCanvas(self.figure)
        self.classes: tuple[str, ...] = ()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.figure.clear()
        self.ax = self.figure.add_subplot()
        style.dress(self.ax)
        self._backgrounds: dict[Hashable, tuple[Any, Any]] = {}

    def wipe(self) -> None:
        """Remove the last frame's data. Ticks, scales and labels stay until they are set again."""
        if len(self.figure.axes) > 1:
            self._start_afresh()
        for artist in self._data():
            artist.remove()
        self.classes = ()
        self.ax.containers.clear()
        self.ax.set_prop_cycle(color=style.COLORS)
        self.ax.relim()
        self.ax.set_autoscale_on(True)

    def _data(self) -> list[Artist]:
        ax = self.ax
        groups = ax.images, ax.collections, ax.patches, ax.lines, ax.texts, ax.artists, ax.tables
        return [artist for group in (*groups, filter(None, [ax.get_legend()])) for artist in group]

    def _describe_background(self) -> Hashable:
        ax = self.ax
        parts: list[Hashable] = [ax.get_title(), ax.get_aspect(), ax.axison, self.classes]
        for axis in (ax.xaxis, ax.yaxis):
            parts += [axis.get_label_text(), axis.get_scale()]
            locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
            # The ordinary ticks follow from the limits.
            if (type(locator), type(formatter)) != (AutoLocator, ScalarFormatter):
                ticks = list(axis.get_majorticklocs())
                parts += [len(ticks), *ticks, *formatter.format_ticks(ticks)]
        return (*ax.get_xlim(), *ax.get_ylim(), *parts)

    def _pin_labels(self, box: Box) -> None:
        """Put the labels at the picture's edges, which saves measuring the ticks."""
        left, bottom, width, height = box
        self.ax.xaxis.set_label_coords(left + width / 2, 0.05, self.figure.transFigure)
        self.ax.yaxis.set_label_coords(0.05, bottom + height / 2, self.figure.transFigure)
        self.ax.set_title(self.ax.get_title(), fontsize=self.ax.title.get_fontsize(), y=1)

    def _lay_background(self, data: list[Artist]) -> None:
        key = self._describe_background()
        if key in self._backgrounds:
            pixels, position = self._backgrounds.pop(key)
            self.canvas.restore_region(pixels)
            self._place(position)
        else:
            # Always the same start, or the layout would depend on the frames before.
            self._place(self._box or (0.1, 0.1, 0.8, 0.8))
            if self._box:
                self._pin_labels(self._box)
            for artist in data:
                artist.set_visible(False)
            self._draw_with_legend()
            for artist in data:
                artist.set_visible(True)
            pixels = self.canvas.copy_from_bbox(self.figure.bbox)
            position = self.ax.get_position(original=True)
        self._backgrounds[key] = pixels, position
        if len(self._backgrounds) > REMEMBERED_BACKGROUNDS:
            del self._backgrounds[next(iter(self._backgrounds))]

    def _draw_with_legend(self) -> None:
        self.figure.legends.clear()
        if self.classes:
            names = [
                name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
                for name in self.classes[:MOST_NAMED]
            ]
            marks = [
                Line2D([], [], color=style.color(index), marker=style.marker(index), linestyle="")
                for index in range(len(names))
            ]
            more = len(self.classes) - len(names)
            inches_each = 0.4 + 0.075 * max(map(len, names))
            self.figure.legend(
                marks,
                list(map(drawable, names)),
                title=f"The first {len(names)} classes" if more else None,
                loc="outside lower center",
                ncols=max(1, int(self.figure.get_figwidth() / inches_each)),
                fontsize=9,
                frameon=False,
                handletextpad=0,
                columnspacing=0.8,
            )
        self.canvas.draw()

    def _place(self, position: Any) -> None:
        self.ax.set_position(position)
        self.ax.set_in_layout(True)
        self.ax.apply_aspect()

    def render(self) -> bytes:
        """Draw the frame, and return it as a JPEG, which is many times quicker to make than PNG."""
        if len(self.figure.axes) > 1:  # a colour bar changes with the data, so nothing can be kept
            self.canvas.draw()
        else:
            data = [artist for artist in self._data() if artist.get_visible()]
            self._lay_background(data)
            for artist in sorted(data, key=lambda artist: artist.get_zorder()):
                self.ax.draw_artist(artist)
        buffer = io.BytesIO()
        self.pixels("RGBX").save(buffer, "jpeg", quality=88, subsampling=0)
        return buffer.getvalue()

    def pixels(self, mode: str) -> Image.Image:
        """The last frame, without a copy."""
        pixels: Any = self.canvas.buffer_rgba()
        return Image.frombuffer(mode, self.canvas.get_width_height(), pixels, "raw", mode, 0, 1)

    def box(self) -> list[float]:
        """The left, top, width and height of the axes, as shares of the picture."""
        left, bottom, width, height = self.ax.get_position().bounds
        return [float(share) for share in (left, 1 - bottom - height, width, height)]


def still(panels: Sequence[Panel], text: str) -> Image.Image:
    """The panels' last frames in a row, with the text under them."""
    width, height = panels[0].canvas.get_width_height()
    columns = width * len(panels) // 8
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, columns)]
    sheet = Image.new("RGB", (width * len(panels), height + 18 * len(lines) + 6), "white")
    for index, panel in enumerate(panels):
        sheet.paste(panel.pixels("RGBA"), (index * width, 0))
    font = ImageFont.truetype(str(findfont("DejaVu Sans")), 13)
    for row, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((8, height + 2 + 18 * row), line, style.INK, font)
    return sheet
