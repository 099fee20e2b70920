import matplotlib
import pytest

from kernellab import labs

matplotlib.use("agg")


@pytest.fixture
def send():
    """Hand a lab edits as the browser would, but with positions in the units of the data."""

    def send(lab, action, index=None, at=(0, 0)):
        left, right, bottom, top = lab.points.limits
        shares = [(at[0] - left) / (right - left), (at[1] - bottom) / (top - bottom)]
        edit = {"action": action, "index": index, "at": shares}
        lab._edit("batch", [edit])

    return send


@pytest.fixture(params=labs.catalogue())
def make(request):
    """Each lab's class in turn."""
    return labs.catalogue()[request.param]
