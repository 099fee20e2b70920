"""Finding a student's notebook in ``submitted/``, however it was named, nested or zipped."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from kernellab.course.files import COURSE, RELEASE
from kernellab.exercises.catalogue import assignments
from kernellab.exercises.marking import notebooks
from kernellab.exercises.marking.grading.fingerprints import of_file
from kernellab.exercises.marking.grading.unpacking import (
    files_in,
    is_notebook,
    portable,
    unpack,
    visible,
)
from kernellab.exercises.marking.marks import Submission
from kernellab.exercises.marking.notebooks import NotCoursework, NotebookError
from kernellab.exercises.marking.outlines import Outline

TIMESTAMP = "timestamp.txt"
#: What nbgrader's exchange adds to the work: when it came in, and the key to its feedback.
RECEIPT = (TIMESTAMP, "submission_secret.txt")

_assignment_by_file: dict[tuple[str, str], str] = {}


class NothingHandedIn(NotebookError):
    """The student's folder has no trace of the assignment."""


@dataclass
class Collected:
    notebooks: dict[str, NotebookNode]
    #: The digests of the files that came with them, such as a photograph of a proof, by name.
    enclosed: dict[str, str]
    #: The names of those, of the student's modules, and of what may be meant for any assignment.
    unread: list[str]


def collect(
    student: Path, source: Path, outlines: Mapping[str, Outline], known: Collection[str], into: Path
) -> Collected:
    """Read the notebooks that `outlines` names, and copy the files beside them to `into`.

    `source` is the assignment's folder in source/, and `known` has the names of all assignments.
    Raises NotebookError, with the reason, unless it is clear which file is to be marked.
    """
    with tempfile.TemporaryDirectory() as temporary:
        search = _Search(student, source, known, Path(temporary))
        chosen = {name: search.choose(name, outline) for name, outline in outlines.items()}
        found = {name: path for name, path in chosen.items() if path}
        if search.problems:
            reasons = " ".join(dict.fromkeys(search.problems))
            raise NotebookError(reasons.replace(f"{temporary}{os.sep}", ""))
        if not found:
            if held := [each for each in search.files if search.may_be_work(each)]:
                raise NotebookError(
                    f"No notebook of {source.name} is among {listed(map(search.place, held))}."
                )
            raise NothingHandedIn("Nothing was handed in.")

        into.mkdir(parents=True, exist_ok=True)
        folders = {path.parent for path in found.values()}
        for folder in folders:
            not_notebooks = shutil.ignore_patterns("*.[iI][pP][yY][nN][bB]*", TIMESTAMP, *known)
            shutil.copytree(folder, into, ignore=not_notebooks, dirs_exist_ok=True)
        if (timestamp := student / source.name / TIMESTAMP).is_file():
            shutil.copyfile(timestamp, into / TIMESTAMP)
        unread = search.unread(outlines)
        enclosed = {
            search.place(path): of_file(path)
            for path in unread
            if path.suffix != ".py" and (search.named(path) or folders.intersection(path.parents))
        }
        read = {name: notebooks.read(path) for name, path in found.items()}
        return Collected(read, enclosed, [search.place(path) for path in unread])


def named_in(place: str, known: Iterable[str]) -> set[str]:
    """The assignments that a path names, in any case and with any signs between the words."""

    def is_named(name: str) -> bool:
        words = r"[\W_]*".join(re.findall(r"[^\W_]+", name))
        return re.search(rf"(?<![^\W_]){words}(?![^\W_])", place, re.IGNORECASE) is not None

    return set(filter(is_named, known))


def assignment_of(file: Path) -> str:
    """The assignment that a file is a notebook of, if any. Each is asked about for every other."""
    if not (is_notebook(file) and file.is_file()):
        return ""
    if (key := (file.name, of_file(file))) not in _assignment_by_file:
        try:
            _assignment_by_file[key] = notebooks.identify(notebooks.read(file), file).stem
        except NotebookError:
            _assignment_by_file[key] = ""
    return _assignment_by_file[key]


def listed(places: Iterable[str]) -> str:
    names = list(places)
    return ", ".join(names[:5]) + (" and more" if names[5:] else "")


class _Search:
    """A student's files as they bear on one assignment. They are unpacked into `top`."""

    def __init__(self, student: Path, source: Path, known: Collection[str], top: Path) -> None:
        self.student, self.assignment, self.known, self.top = student, source.name, known, top
        self.handed_out = {each.name for each in files_in(source) if not is_notebook(each)}
        self.problems: list[str] = []
        entries = [*visible(student), student.with_name(f"{student.name}.zip")]
        others = set(known) - {self.assignment}
        self.other_folders = [each for each in entries if each.name in others and each.is_dir()]
        own = (each for each in entries if each not in self.other_folders)
        self.files = self._unpack(file for each in own for file in files_in(each))

    def place(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def named(self, path: Path) -> set[str]:
        return named_in(self.place(path).removeprefix(self.student.name), self.known)

    def choose(self, name: str, outline: Outline) -> Path | None:
        """The one answered copy of a notebook, else a blank one. Any doubt joins `problems`."""
        answered, blank = self._copies(name, outline, self.files)
        if len(answered) > 1:
            copies = " and ".join(map(str, answered))
            self.problems.append(f"{copies} hold different answers. Keep the one to be marked.")
        elif not answered:
            # Only now, since whoever hands in all their files each time leaves drafts there.
            self.problems += [
                f"{path} is in the folder of another assignment. Move it, or remove it."
                for path in self._misplaced(name, outline)
            ]
        return next(iter(answered or blank), None)

    def may_be_work(self, path: Path) -> bool:
        """Whether a file may be meant for this assignment, of which there is no notebook."""
        if self.assignment in self.named(path):
            return True
        is_module = path.suffix == ".py" and any(map(assignment_of, visible(path.parent)))
        return self._may_belong(path) and not is_module and not assignment_of(path)

    def unread(self, names: Collection[str]) -> list[Path]:
        """The files that may hold answers, besides the notebooks."""
        return [
            path
            for path in self.files
            if self._may_belong(path)
            and path.name not in RECEIPT
            and not assignment_of(path)
            and not any(_is_called(path, name) for name in names if name not in assignments())
        ]

    def _may_belong(self, path: Path) -> bool:
        """Whether a file is the student's own, and its path names no other assignment."""
        named = self.named(path)
        is_given = path.name in self.handed_out or self._is_of_the_course(path)
        return not is_given and (self.assignment in named or not named)

    def _is_of_the_course(self, path: Path) -> bool:
        """Whether a file is a chapter, say, of a student who hands in their whole course."""
        return any(
            (folder / RELEASE).is_dir()
            and (COURSE / path.relative_to(folder)).is_file()
            and not path.is_relative_to(folder / RELEASE / self.assignment)
            for folder in path.parents
            if folder.is_relative_to(self.top)
        )

    def _unpack(self, files: Iterable[Path]) -> list[Path]:
        copies = []
        for file in files:
            copy = self.top / portable(str(file.relative_to(self.student.parent)))
            if (problem := unpack(file, copy)) and self._may_belong(copy):
                self.problems.append(problem)
            copies += files_in(copy)
        return copies

    def _misplaced(self, name: str, outline: Outline) -> list[Path]:
        """What may be work on a notebook, in the folders of the other assignments."""
        files = self._unpack(
            file
            for folder in self.other_folders
            for file in files_in(folder)
            if file.suffix.lower() == ".zip"
            or name in (assignment_of(file), file.stem)
            or named_in(str(file.relative_to(folder)), [self.assignment])
        )
        named = [each for each in files if self._may_belong(each) and not is_notebook(each)]
        return [*self._copies(name, outline, files)[0], *named]

    def _copies(
        self, name: str, outline: Outline, files: list[Path]
    ) -> tuple[list[Path], list[Path]]:
        """The copies of a notebook whose answers differ, and the blank ones."""
        answered: dict[str, Path] = {}
        blank = []
        for file in sorted(files, key=lambda each: (len(each.parts), each.stem != name)):
            try:
                if name not in assignments():  # an instructor's own, which only its name identifies
                    if _is_called(file, name):
                        answered.setdefault(_content(notebooks.read(file)), file)
                elif is_notebook(file) and assignment_of(file) in (name, ""):
                    if (found := Submission(file, outline)).is_started:
                        answered.setdefault(_content(found.notebook), file)
                    else:
                        blank.append(file)
            except NotCoursework:
                continue
            except NotebookError as error:
                if self._may_belong(file):
                    self.problems.append(str(error))
        return list(answered.values()), blank


def _is_called(file: Path, name: str) -> bool:
    return is_notebook(file) and (file.stem == name or file.stem.startswith(f"{name} ("))


def _content(notebook: NotebookNode) -> str:
    return repr([(cell.source, cell.get("attachments")) for cell in notebook.cells if cell.source])
