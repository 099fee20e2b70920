"""What every lab shares: controls, panels, a reset, and a way to say what went wrong."""

import re
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import ipywidgets as widgets
from traitlets import TraitError

from kernellab import InvalidKernelError, NotSeparableError, SolverError, TooLargeError
from kernellab.engine.threads import limited_blas
from kernellab.labs.cells import close_on_rerun
from kernellab.labs.panel import Box, Panel, still
from kernellab.labs.screen import Screen
from kernellab.plots.style import compact_png

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

# JupyterLab delivers widget messages on another thread than the one that runs the cells.
_drawing = threading.RLock()


class ImpossibleStateError(ValueError):
    """The controls or the points ask for something that cannot be done. The lab says so."""


IMPOSSIBLE = (
    ImpossibleStateError,
    InvalidKernelError,
    NotSeparableError,
    SolverError,
    TooLargeError,
)


class Lab:
    """Controls above a row of pictures. A subclass passes its controls and defines `draw`.

    Attributes
    ----------
    controls : dict
        The ipywidgets by name. ``lab[name]`` is the value of one.
    caption : str
        What `draw` last returned.
    messages : list of str
        Why the present state is impossible, and any warnings that it raised.
    widget : ipywidgets.VBox
        The whole lab, for use in a larger layout.
    """

    #: Names the lab where only text can be shown.
    title = "Lab"
    #: How many axes `draw` gets, and the size of each in inches.
    n_panels = 1
    panel_size = (4.0, 3.8)
    #: Fixed places for the axes of some panels, which saves time where the ticks keep changing.
    panel_boxes: ClassVar[dict[int, Box]] = {}
    #: A line of instructions under the pictures.
    hint = ""
    #: What to do in this lab when the package refuses to answer.
    remedy = "Change the controls, or press Reset."

    def __init__(self, controls: Mapping[str, Any], *extras: widgets.Widget) -> None:
        """`extras` are widgets to show between the controls and the pictures."""
        self.controls = dict(controls)
        self.caption = ""
        self.messages: list[str] = []
        self._start = {name: control.value for name, control in self.controls.items()}
        self._held, self._frames = False, 0
        self._panels = [
            Panel(self.panel_size, self.panel_boxes.get(i)) for i in range(self.n_panels)
        ]
        self._screen = Screen()
        reset = widgets.Button(description="Reset", layout={"width": "80px"})
        reset.on_click(lambda _: self.reset())
        row = widgets.Box([*self.controls.values(), reset]).add_class("kernellab-controls")
        self.widget = widgets.VBox([row, *extras, self._screen]).add_class("kernellab-lab")
        for control in self.controls.values():
            control.observe(lambda _: self.refresh(), "value")
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise
        close_on_rerun(self.close)

    # What a lab defines

    def draw(self, *axes: Any, **_: Any) -> str:  # this signature lets a subclass name its axes
        """Draw the present state on empty axes, one for each panel, and return a caption."""
        raise NotImplementedError(f"{type(self).__name__} must define draw.")

    def draw_instead(self, *axes: Any) -> None:
        """Draw what can still be shown when `draw` has failed."""

    def advice(self) -> list[str]:
        """Sentences to show under the picture, whatever `draw` did."""
        return []

    def restore(self) -> None:
        """Put back any state that is kept outside the controls."""

    def fit(self, machine: Any, *data: Any) -> Any:
        """Fit a machine. If it refuses the data, that is an impossible state and not a fault."""
        try:
            return machine.fit(*data)
        except IMPOSSIBLE:
            raise
        except ValueError as refusal:
            raise ImpossibleStateError(str(refusal)) from refusal

    def explained(self, error: Exception) -> str:
        """The cause of a refusal. The package's advice is for programs, so a lab has its own."""
        if isinstance(error, ImpossibleStateError | NotSeparableError):
            return str(error)
        if isinstance(error, InvalidKernelError):
            return f"{str(error).partition('. ')[0]}. Choose another kernel, or press Reset."
        return f"{re.split('[.:] ', str(error))[0]}. {self.remedy}"

    # What a user calls

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def set(self, **values: Any) -> None:
        """Move controls from Python, and draw once."""
        if unknown := values.keys() - self.controls.keys():
            raise ValueError(f"No control is called {min(unknown)!r}: use {list(self.controls)}.")
        with self.changing():
            for name, value in values.items():
                try:
                    self.controls[name].value = value
                except TraitError as error:
                    options = getattr(self.controls[name], "options", ())
                    stops = [item[1] if isinstance(item, tuple) else item for item in options]
                    advice = f"choose from {stops}" if stops else error
                    raise ValueError(f"{name} cannot be {value!r}: {advice}.") from None

    def reset(self) -> None:
        """Return to the state in which the lab started."""
        with self.changing():
            self.restore()
            self.set(**self._start)

    def close(self) -> None:
        """Free the widgets and the figures. The lab's data and model can still be read."""
        with _drawing:
            _close_tree(self.widget)
            self._panels = []
            self._screen.frame = {}

    # Frames

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make any number of changes, and draw one frame after them."""
        with _drawing:
            held, self._held = self._held, True
            try:
                yield
            finally:
                self._held = held
                self.refresh()

    def refresh(self) -> None:
        """Draw a frame and send it. A fault is shown in the lab, and raised as well."""
        with _drawing:
            if self._held or not self._panels:
                return
            self._held, self.caption, self.messages = True, "", []
            try:
                # After their work, BLAS's threads spin on the cores that the browser needs.
                with limited_blas(), warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", UserWarning)
                    self.caption = self.draw(*self._wiped_axes())
                self.messages += [str(warning.message) for warning in caught]
                self._send()
            except Exception as error:
                impossible = isinstance(error, IMPOSSIBLE)
                fault = f"{type(error).__name__}: {error}"
                self.messages = [self.explained(error) if impossible else fault]
                self.draw_instead(*self._wiped_axes())
                self._send()
                if not impossible:
                    raise
            finally:
                self._held = False

    def _wiped_axes(self) -> list[Any]:
        for panel in self._panels:
            panel.wipe()
        return [panel.ax for panel in self._panels]

    def _send(self) -> None:
        self._frames += 1
        self.messages = list(dict.fromkeys([*self.messages, *self.advice()]))
        self._screen.frame = self._frame()

    def _frame(self) -> dict[str, Any]:
        panels = [
            {
                "jpeg": panel.render(),
                "box": panel.box(),
                "size": panel.canvas.get_width_height(),
                "title": panel.ax.get_title() or self.title,
            }
            for panel in self._panels
        ]
        texts = {"caption": self.caption, "message": "\n".join(self.messages), "hint": self.hint}
        return {"number": self._frames, "panels": panels, **texts}

    def __repr__(self) -> str:
        return f"<Lab: {self.title}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The live lab, with a picture for readers who have no kernel."""
        with _drawing:
            if not self._panels:
                return {"text/plain": f"{self!r} is closed. Run the cell that made it again."}
            picture = still(self._panels, "\n".join([self.caption, *self.messages]))
        view = self.widget._repr_mimebundle_()[WIDGET_VIEW]
        return {"text/plain": repr(self), "image/png": compact_png(picture), WIDGET_VIEW: view}


def _close_tree(widget: widgets.Widget) -> None:
    """Close a widget with its children, layout and style, which are widgets too."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    widget.close()
    for part in filter(None, [*getattr(widget, "children", ()), *parts]):
        _close_tree(part)
