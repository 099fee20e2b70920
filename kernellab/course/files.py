"""Find the course's notebooks and the student's folder, and copy the one into the other."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

RELEASE = Path("coursework/release")
FOLDERS = (Path("chapters"), RELEASE)
FIRST_CHAPTER = "chapters/00-start-here.ipynb"
DEFAULT_COPY = Path("kernellab-course")
#: The launcher sets this to the folder that it opens, for the terminals and kernels in it.
OPEN_FOLDER = "KERNELLAB_COURSE"
#: In a student's folder: the digests of the files as they were copied, and any that were replaced.
COPIED, REPLACED = Path(".kernellab/copied.txt"), Path(".kernellab/replaced")
#: The digests of the files that versions 0.1 and 0.2 copied, of which they kept no record.
COPIED_EARLIER = Path(__file__).with_name("copied_earlier.txt")

# A wheel carries the course inside the package. In a clone it lies beside the package.
PACKAGED = Path(__file__).parents[1] / "_course"
COURSE = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[2]


def default_directory() -> Path:
    """The course around the current folder, else the open one, the clone, or a new folder."""
    for steps_up in range(len(Path.cwd().parts)):
        folder = Path(*[os.pardir] * steps_up)
        if (folder / RELEASE).is_dir() or (folder / FIRST_CHAPTER).is_file():
            return folder
    if opened := os.environ.get(OPEN_FOLDER):
        return Path(opened)
    return DEFAULT_COPY if COURSE == PACKAGED else COURSE


def find_coursework(name: Path | None = None) -> Path:
    """The notebook or folder that a student means by `name`, from anywhere in their course.

    `name` is a path from here or from the top of the course, or an assignment's number or name.
    If nothing fits, it comes back as it is. Without a name, the answer is the assignment around
    the current folder, else all of them.
    """
    top = default_directory()
    release = top / RELEASE
    if name is None:
        return _assignment_around(Path.cwd(), release) or release
    name = name.expanduser()
    numbered = sorted(
        folder
        for folder in release.glob("*/")
        if folder.name.removeprefix("assignment-").partition("-")[0] == str(name).zfill(2)
    )
    places = [name, top / name, release / name, *numbered]
    return next((place for place in places if place.exists()), name)


def _assignment_around(here: Path, release: Path) -> Path | None:
    for steps_up, parent in enumerate(here.parents):
        if parent == release.resolve():
            return Path(*[os.pardir] * steps_up)
    return None


def course_files(course: Path) -> list[Path]:
    """List a student's files, relative to ``course``, without checkpoints, caches and results."""
    names = (
        path.relative_to(course)
        for folder in FOLDERS
        for path in (course / folder).rglob("*")
        if path.is_file()
    )
    made = (".", "__", "results")
    return sorted(name for name in names if not any(part.startswith(made) for part in name.parts))


def copy_course(course: Path, directory: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Bring ``directory`` up to date, except for the files that the student has changed.

    Returns the new files, the replaced ones, and the changed ones that may be out of date.
    """
    record = directory / COPIED
    recorded = set(record.read_text().split()) if record.is_file() else set()
    unchanged = recorded | set(COPIED_EARLIER.read_text().split())
    copied, replaced, kept = [], [], []
    for name in course_files(course):
        content, copy = (course / name).read_bytes(), directory / name
        latest = _digest(content)
        if not os.path.lexists(copy):
            copied.append(name)
        elif (digest := _digest(copy.read_bytes())) == latest:
            continue
        elif digest in unchanged and not copy.is_symlink():
            # It is set aside, because a course in a clone may itself have held answers.
            _write_whole(directory / REPLACED / f"{digest}-{name.name}", copy.read_bytes())
            replaced.append(name)
        else:
            if latest not in recorded:
                kept.append(name)
            continue
        _write_whole(copy, content)
        recorded.add(latest)
        _write_whole(record, "\n".join(sorted(recorded)).encode())
    return copied, replaced, kept


def _digest(content: bytes) -> str:
    """Of a notebook only the text counts, since running it or looking at it changes the rest."""
    with suppress(KeyError, TypeError, ValueError):
        cells = json.loads(content)["cells"]
        content = ascii([text for cell in cells if (text := "".join(cell["source"]))]).encode()
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _write_whole(path: Path, content: bytes) -> None:
    """Name a file only when it is complete, or half of it would pass for the student's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
