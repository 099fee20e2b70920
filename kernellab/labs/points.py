"""Labs whose points can be dragged, added and deleted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import is_classifier

from kernellab import plots
from kernellab.arrays import Objects
from kernellab.labs.base import IMPOSSIBLE, ImpossibleStateError, Lab
from kernellab.labs.controls import menu
from kernellab.labs.sampling import sampled
from kernellab.plots import plane

SHAPES = ("blue circle", "orange triangle", "green square")
DELETE = -1
ONE_CLASS = (
    "A classifier needs two classes, and there is only one. "
    "Add a point of another class, or press Reset."
)
#: A column whose standard deviation is this many times the other's decides nearly every distance.
UNEVEN = 10


class Points:
    """A private copy of points in the plane, with or without labels.

    Parameters
    ----------
    limits : (left, right, bottom, top), optional
        The window in which they can move. By default it leaves some room around them.
    classes : sequence, optional
        The labels that a new point may get, by default those in y. If empty, y holds
        measurements, and a new point copies that of its nearest neighbour.
    growing : bool
        Whether points may be added and deleted.
    """

    def __init__(
        self,
        X: Objects,
        y: Any = None,
        *,
        limits: plane.Limits | None = None,
        classes: Any = None,
        growing: bool = True,
    ) -> None:
        at = plane.as_plane(X).copy()
        labels = None if y is None else plane.as_labels(y, len(at)).copy()
        self._start = at, labels
        self.columns = X.columns if isinstance(X, pd.DataFrame) else None
        self.limits = limits or _roomy_limits(at)
        if classes is None:
            classes = [] if labels is None else np.unique(labels)
            if labels is not None and labels.dtype.kind == "f" and np.any(labels % 1):
                raise ValueError(
                    "y holds measurements, not classes: those need a regressor, as in "
                    "labs.playground(X, y, machine=kl.KernelRidge())."
                )
        self.classes, self.growing = list(classes), growing
        self.spreads = at.std(axis=0)
        self.restore()

    def restore(self) -> None:
        """Undo every edit."""
        self.at, self.labels = self._start

    # An edit makes new arrays, so whatever was fitted on the old ones stays as it was.

    def move(self, index: int, to: Any) -> None:
        self.at = self.at.copy()
        self.at[index] = to

    def add(self, at: Any, label: Any = None) -> None:
        if self.labels is not None:
            if label is None:
                known, labels = (self.at, self.labels) if len(self.at) else self._start
                label = np.asarray(labels)[np.hypot(*(known - at).T).argmin()]
            self.labels = np.append(self.labels, label)
        self.at = np.vstack([self.at, at])

    def delete(self, index: int) -> None:
        self.at = np.delete(self.at, index, axis=0)
        if self.labels is not None:
            self.labels = np.delete(self.labels, index)


def _roomy_limits(at: np.ndarray) -> plane.Limits:
    """A square window if the two coordinates are of a size, else one that fits each."""
    window = np.reshape(plane.limits_around(at, padding=0.15), (2, 2))
    sides = np.ptp(window, axis=1)
    if sides.max() < 4 * sides.min():
        window = window.mean(axis=1, keepdims=True) + sides.max() * np.array([-0.5, 0.5])
    left, right, bottom, top = window.ravel().tolist()
    return left, right, bottom, top


class PointsLab(Lab):
    """A lab with `Points` that the user edits in the panels listed in `editable`.

    Attributes
    ----------
    model : estimator or None
        The machine that `show` fitted last; None while it cannot be fitted.
    """

    editable: tuple[int, ...] = (0,)
    resolution = 200
    remedy = "Move the points apart, change the controls, or press Reset."

    def __init__(self, points: Points, controls: Mapping[str, Any], *extras: Any) -> None:
        self.points = points
        self.model: Any = None
        self._batch = None
        self.hint = "Drag a point. With the keyboard: N and P choose a point, and arrows move it."
        if points.growing:
            self.hint = (
                "Drag a point, click to add, Shift-click to delete. "
                "Keys: N and P choose, arrows move, Enter adds, Delete deletes."
            )
            shapes = dict(enumerate(SHAPES))
            adds = [
                (f"add {name}" + (f" ({shapes[index]})" if index in shapes else ""), index)
                for index, name in enumerate(points.classes)
            ]
            choices = [*(adds or [("add a point", 0)]), ("delete a point", DELETE)]
            controls = {**controls, "click": menu("Click to", choices)}
        super().__init__(controls, *extras)
        self._screen.on_msg(lambda _screen, message, _buffers: self._edit(**message))

    @property
    def X(self) -> Any:
        """A copy of the points as they are now: a DataFrame if they came as one."""
        at, columns = self.points.at.copy(), self.points.columns
        return at if columns is None else pd.DataFrame(at, columns=columns)

    @property
    def y(self) -> Any:
        """A copy of their labels, or None."""
        return None if self.points.labels is None else self.points.labels.copy()

    def restore(self) -> None:
        self.points.restore()

    def advice(self) -> list[str]:
        spreads, columns = self.points.spreads, self.points.columns
        # Below rounding error a column is constant, and standardising it would not help.
        if not 1e-12 * spreads.max() < spreads.min() < spreads.max() / UNEVEN:
            return []
        narrow, wide = np.array(["x₁", "x₂"] if columns is None else columns)[spreads.argsort()]
        return [
            f"The standard deviation of {wide} is {spreads.max() / spreads.min():,.0f} times that "
            f"of {narrow}, so {narrow} has almost no effect.\nStandardise the columns first: "
            "X = (X - X.mean(axis=0)) / X.std(axis=0)"
        ]

    def require_points(self) -> None:
        """Stop drawing, with a sentence, if every point has been deleted."""
        if not len(self.points.at):
            raise ImpossibleStateError("No points are left. Add some, or press Reset.")

    def show_points(self, ax: Axes, title: str | None = None) -> None:
        """Draw the points alone."""
        points = self.points
        if len(points.at):
            y = self.y if points.classes else None
            plots.points(
                self.X, y, classes=points.classes, limits=points.limits, legend=False, ax=ax
            )
            self._name_classes(ax)
        plane.frame(ax, points.limits, points.columns, title)

    def _name_classes(self, ax: Axes) -> None:
        """Add a legend, unless the classes are the 0, 1 and 2 that the menu describes."""
        classes = self.points.classes
        if list(map(str, classes)) != [str(index) for index in range(len(SHAPES))][: len(classes)]:
            for panel in self._panels:
                if panel.ax is ax:
                    panel.classes = tuple(map(str, classes))

    def show(self, ax: Axes, machine: Any, title: str, labelled: bool = True) -> Any:
        """Fit a machine to the points and draw its surface. Return it, or None if it cannot be."""
        X, y, self.model = self.X, self.y if labelled else None, None
        try:
            self.require_points()
            if is_classifier(machine) and (y is None or len(np.unique(y)) < 2):
                raise ImpossibleStateError(ONE_CLASS)
            model = self.fit(machine, X, y)
            surface, steps = sampled(model, self.points.at, self.points.limits, self.resolution)
            window: dict[str, Any] = {"limits": self.points.limits, "resolution": steps}
            classes = self.points.classes or None
            plots.decision_surface(
                surface, X, y, classes=classes, legend=False, title=title, ax=ax, **window
            )
            if y is not None:
                self._name_classes(ax)
            self.model = model
        except IMPOSSIBLE as error:
            self.messages.append(self.explained(error))
            self.show_points(ax, title)
        return self.model

    def draw_instead(self, *axes: Any) -> None:
        self.model = None
        for index in self.editable:
            self.show_points(axes[index])

    def _window(self) -> tuple[np.ndarray, np.ndarray]:
        left, right, bottom, top = self.points.limits
        return np.array([left, bottom]), np.array([right - left, top - bottom])

    def _edit(self, batch: Any, edits: list[dict[str, Any]]) -> None:
        """Apply a batch from the browser. The frame that follows tells it to send the next."""
        points, (corner, sides) = self.points, self._window()
        with self.changing():
            self._batch = batch
            for edit in edits:
                if edit["action"] == "add":
                    label = points.classes[max(self["click"], 0)] if points.classes else None
                    points.add(corner + sides * edit["at"], label)
                elif edit["index"] >= len(points.at):
                    continue  # a reset, or another view of this lab, has taken the point away
                elif edit["action"] == "move":
                    points.move(edit["index"], corner + sides * edit["at"])
                else:
                    points.delete(edit["index"])

    def _frame(self) -> dict[str, Any]:
        frame, (corner, sides) = super()._frame(), self._window()
        for index in self.editable:
            frame["panels"][index]["editable"] = True
        editor = {
            "points": ((self.points.at - corner) / sides).round(5).tolist(),
            "growing": self.points.growing,
            "deleting": self.points.growing and self["click"] == DELETE,
        }
        return frame | {"editor": editor, "batch": self._batch}
