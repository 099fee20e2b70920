"""Steps for nbgrader's autograde, so that it reads and runs a notebook as `kernellab check` does.

nbgrader still holds the tests, awards the points and keeps the gradebook. Only
coursework/nbgrader_config.py imports this module, which needs the extra ``teach``.
"""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Float

from kernellab.exercises.catalogue import assignments
from kernellab.exercises.marking import notebooks
from kernellab.exercises.marking.command import find_submissions
from kernellab.exercises.marking.running import run_notebook

Step = tuple[NotebookNode, dict[str, Any]]


def expect_released_name(**converting: Any) -> None:
    """A pre-convert hook: have a renamed notebook marked, where nbgrader would skip it."""
    files = converting["notebooks"]
    folder = Path(files[0]).parent
    if folder.name in assignments():
        files[:] = [str(folder / f"{folder.name}.ipynb")]


def handed_in(expected: Path) -> Path:
    """The file that holds a student's answers: the expected one, or its one answered copy."""
    if expected.stem not in assignments():
        return expected
    found, problems = find_submissions(expected.parent)
    found = [each for each in found if each.assignment.stem == expected.stem]
    started = [each.path for each in found if each.is_started]
    if expected in started:
        return expected
    if len(started) > 1:
        names = ", ".join(map(str, started))
        raise notebooks.NotebookError(f"Keep only the one to be marked of {names}.")
    if problems or not found:
        raise notebooks.NotebookError(" ".join(problems) or f"{expected} was not handed in.")
    return started[0] if started else found[0].path


class SubmissionReader(NotebookExporter):
    """Reads the notebook whatever its name, and whichever editor saved it."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        path = handed_in(Path(filename))
        resources["metadata"] = {"name": Path(filename).stem, "path": str(Path(filename).parent)}
        return self.from_notebook_node(notebooks.read(path), resources, **options)


class RestoreTests(NbGraderPreprocessor):
    """Puts in the gradebook's tests, however the student's were edited, copied or deleted."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        where = resources["nbgrader"]
        with Gradebook(where["db_url"]) as gradebook:
            source = gradebook.find_notebook(where["notebook"], where["assignment"])
            points = {cell.name: cell.max_score for cell in source.grade_cells}
            answers = {cell.name for cell in [*source.solution_cells, *source.task_cells]}
            types = {cell.name: cell.cell_type for cell in source.source_cells}
            tests = [
                notebooks.new_test(cell.name, cell.source, points[cell.name])
                for cell in source.source_cells
                if cell.name in points and cell.name not in answers
            ]
        notebooks.restore_tests(nb, tests)
        # nbgrader accepts each answer cell once. Any other cell becomes an ordinary one.
        for cell in reversed(nb.cells):
            name = cell.metadata.get("nbgrader", {}).get("grade_id")
            if name in answers and types[name] == cell.cell_type:
                answers.remove(name)
            elif not notebooks.is_test(cell):
                cell.metadata.pop("nbgrader", None)
        nb.metadata.pop("kernelspec", None)
        return nb, resources


class Execute(NbGraderPreprocessor):
    """Runs the notebook. With nbgrader's own step, one crash would cost all the marks."""

    timeout = Float(60.0, help="The seconds that one cell may take.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        run_notebook(nb, Path(resources["metadata"]["path"]), self.timeout)
        nb.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
        return nb, resources
