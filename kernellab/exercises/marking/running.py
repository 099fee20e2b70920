"""The order in which a submission's cells run, which is the same for every way of marking."""

import re
from contextlib import closing
from pathlib import Path

from nbformat import NotebookNode

from kernellab.exercises.marking.notebooks import defines, is_stub, is_test
from kernellab.exercises.marking.session import CRASHED, TIMED_OUT, Session


def error_of(cell: NotebookNode) -> NotebookNode | None:
    errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    return errors[-1] if errors else None


def run_notebook(notebook: NotebookNode, folder: Path, timeout: float) -> None:
    """Run the cells from top to bottom and fill in their outputs, with two allowances.

    Untouched stubs run first, so that none hides an answer in a copy above it. A test that fails
    in its place is tried again at the end, in case what it needs has been moved below it.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells.sort(key=lambda cell: not is_stub(cell.source))
    with closing(Session(folder, timeout)) as session:
        for cell in cells:
            cell.outputs = session.run(cell.source, is_test(cell))
        for place, cell in enumerate(cells):
            later = "\n".join(each.source for each in cells[place:] if not is_test(each))
            if is_test(cell) and _deserves_another_try(cell, later):
                cell.outputs = session.run(cell.source, is_test=True)


def _deserves_another_try(test: NotebookNode, later_code: str) -> bool:
    error = error_of(test)
    if error is None or not later_code.strip():
        return False
    if error.ename in (CRASHED, TIMED_OUT):  # too slow to repeat, unless the answer has changed
        return any(defines(later_code, name) for name in re.findall(r"\w+", test.source))
    return True
