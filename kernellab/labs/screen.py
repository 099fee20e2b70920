"""The widget that shows a lab's frames and reports what the user does to its points."""

from importlib.resources import files

import anywidget
import traitlets


class Screen(anywidget.AnyWidget):
    """Shows `frame`, and sends batches of edits as custom messages. See screen.js."""

    _esm = (files("kernellab.labs") / "screen.js").read_text("utf-8")
    _css = (files("kernellab.labs") / "screen.css").read_text("utf-8")

    frame = traitlets.Dict().tag(sync=True)
