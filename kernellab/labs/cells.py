"""Closing the labs that a notebook cell made, when that cell is run again."""

from collections import defaultdict
from collections.abc import Callable

from IPython import get_ipython

_closers: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)


def _running_cell() -> str | None:
    """The cell's id or, from a front end that sends none, its source."""
    request: dict = getattr(get_ipython(), "get_parent", dict)() or {}
    return request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")


def _close_earlier_run(_info: object) -> None:
    for close in _closers.pop(_running_cell() or "", []):
        close()


def close_on_rerun(close: Callable[[], None]) -> None:
    """Call `close` just before the cell that is running now runs again."""
    shell, cell = get_ipython(), _running_cell()
    if shell and cell:
        shell.events.register("pre_run_cell", _close_earlier_run)  # a repeat is ignored
        _closers[cell].append(close)
