"""What holds for every lab in the catalogue. A new lab is tested here without being named."""

import base64
import gc
import io
import itertools
import weakref

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances
from PIL import Image

from kernellab import labs

EDITABLE = [name for name, lab in labs.catalogue().items() if issubclass(lab, labs.PointsLab)]


def picture(lab):
    return [panel["jpeg"] for panel in lab._screen.frame["panels"]]


def ends(control):
    """Both ends of a slider, every choice of a menu, and awkward texts."""
    if hasattr(control, "options"):
        values = list(control._options_values)
        return [values[0], values[-1]] if "Slider" in type(control).__name__ else values
    if hasattr(control, "min"):
        return [control.min, control.max]
    return [False, True] if isinstance(control.value, bool) else ["", "$^{ <b>née " * 5]


def test_every_control_goes_to_both_ends_under_every_choice_and_reset_comes_back(make):
    lab = make()
    start = {name: lab[name] for name in lab.controls}
    first, caption, seen = picture(lab), lab.caption, set()
    assert not lab.messages
    menus = [name for name, c in lab.controls.items() if isinstance(c, ipywidgets.Dropdown)]
    choices = [{name: value} for name in menus for value in ends(lab.controls[name])]
    for choice in [{}, *(c for c in choices if "click" not in c and c.items() - start.items())]:
        lab.set(**start | choice)
        seen.add(tuple(picture(lab)))
        usable = [name for name, c in lab.controls.items() if name not in menus and not c.disabled]
        for name in usable:
            for value in ends(lab.controls[name]):
                frames, moved = lab._frames, lab[name] != value
                lab.controls[name].value = value  # a fault in the callback is raised here
                assert lab._frames == frames + moved
                assert lab.caption or lab.messages
                seen.add(tuple(picture(lab)))
            lab.controls[name].value = start[name]
    assert len(seen) > 1
    lab.widget.children[0].children[-1].click()
    assert {name: lab[name] for name in lab.controls} == start
    assert (lab.caption, lab.messages) == (caption, [])
    assert picture(lab) == first


def test_controls_are_labelled_and_private(make):
    lab, other = make(), make()
    before = picture(other), other.caption
    assert all(control.description for control in lab.controls.values())
    lab.set(**{name: ends(control)[0] for name, control in lab.controls.items()})
    other.refresh()
    assert picture(other) == before[0]
    assert other.caption == before[1] == make().caption


def test_the_bundle_has_fixed_text_and_a_picture_for_readers_without_a_kernel(make, capsys):
    bundle = make()._repr_mimebundle_()
    assert set(bundle) == {"text/plain", "image/png", "application/vnd.jupyter.widget-view+json"}
    assert bundle["text/plain"] == f"<Lab: {make.title}>"
    assert len(bundle["image/png"]) < 90_000
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(bundle["image/png"]))).convert())
    assert np.mean(np.ptp(pixels, axis=2) > 30) > 0.001  # something in colour, so not bare axes
    assert capsys.readouterr() == ("", "")


def test_frames_and_closing_leave_nothing_behind(make):
    widgets, figures = set(_instances), plt.get_fignums()
    lab = make()
    artists = [len(panel.figure.findobj()) for panel in lab._panels]
    for _ in range(3):
        lab.refresh()
    assert [len(panel.figure.findobj()) for panel in lab._panels] == artists
    remains = [weakref.ref(lab), weakref.ref(lab._panels[0].figure)]
    lab.close()
    assert "closed" in lab._repr_mimebundle_()["text/plain"]
    del lab
    gc.collect()
    assert (set(_instances), plt.get_fignums()) == (widgets, figures)
    assert [reference() for reference in remains] == [None, None]


@pytest.mark.parametrize("name", EDITABLE)
def test_points_can_be_piled_up_and_deleted_and_the_lab_recovers(name, send):
    lab = labs.catalogue()[name]()
    start, caption, first = lab.X, lab.caption, picture(lab)
    for corner in itertools.product(lab.points.limits[:2], lab.points.limits[2:]):
        send(lab, "move", 0, corner)
        assert np.allclose(lab.X[0], corner)
    assert picture(lab) != first
    assert np.array_equal(labs.catalogue()[name]().X, start)
    with lab.changing():
        for index in range(len(start)):
            send(lab, "move", index, (0, 0))
    assert lab.caption or lab.messages
    if lab.points.growing:
        with lab.changing():
            for _ in start:
                send(lab, "delete", 0)
        assert "No points are left" in lab.messages[0]
        send(lab, "add", at=(0.5, 0.5))
        assert np.allclose(lab.X, [[0.5, 0.5]])
    lab.reset()
    assert np.array_equal(lab.X, start)
    assert (lab.caption, lab.messages) == (caption, [])
