import io
import sys

import pytest
from jupyter_client.manager import run_kernel

import kernellab as kl
from kernellab import progress

SLOW_FIT = """
import kernellab as kl
kl.progress.PATIENCE = 0
machine = kl.SVC().fit(*kl.datasets.make_moons(1000))
"""


@pytest.mark.parametrize(("terminal", "patience"), [(True, 0), (False, 0), (True, 1e6)])
def test_only_a_slow_fit_in_a_terminal_draws_a_bar(monkeypatch, terminal, patience):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr(progress, "PATIENCE", patience)
    kl.SVC().fit(*kl.datasets.make_moons(1000))
    assert ("Solving the dual" in sys.stderr.getvalue()) == (terminal and patience == 0)


def test_a_notebook_shows_a_bar_only_to_a_person():
    with run_kernel() as client:
        for person in (False, True):
            messages = []
            reply = client.execute_interactive(
                SLOW_FIT, allow_stdin=person, output_hook=messages.append
            )
            assert reply["content"]["status"] == "ok"
            shown = [m["content"] for m in messages if m["msg_type"] in ("display_data", "stream")]
            assert ("Solving the dual" in str(shown)) if person else shown == []
