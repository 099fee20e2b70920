"""Find the course's notebooks, copy them to a working folder, and open them in JupyterLab."""

import filecmp
import os
from collections.abc import Sequence
from pathlib import Path

FOLDERS = ("chapters", "coursework/release")
FIRST_CHAPTER = "chapters/00-start-here.ipynb"
DEFAULT_COPY = Path("kernellab-course")
PROMPT_FRAMES = (
    "--ServerApp.kernel_websocket_connection_class=kernellab.connection.PromptConnection"
)

# A wheel carries the course inside the package. In a clone it lies beside the package.
PACKAGED = Path(__file__).parent / "_course"
COURSE = PACKAGED if PACKAGED.is_dir() else Path(__file__).parent.parent


def default_directory() -> Path:
    """Choose the current folder if it holds the course, else the clone, else a new folder."""
    if Path(FIRST_CHAPTER).is_file():
        return Path()
    return DEFAULT_COPY if COURSE == PACKAGED else COURSE


def course_files(course: Path) -> list[Path]:
    """List a student's files, relative to ``course``, without checkpoints and caches."""
    names = (
        path.relative_to(course)
        for folder in FOLDERS
        for path in (course / folder).rglob("*")
        if path.is_file()
    )
    return sorted(
        name for name in names if not any(part.startswith((".", "__")) for part in name.parts)
    )


def copy_course(course: Path, directory: Path) -> tuple[list[Path], list[Path]]:
    """Copy the files that ``directory`` lacks, and never overwrite one.

    Returns
    -------
    copied, differing : list of Path
        The new files, and the existing ones that differ from those in ``course``.
    """
    copied, differing = [], []
    for name in course_files(course):
        original, copy = course / name, directory / name
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            # Bytes only: the copy must be writable even if the installed package is not.
            with copy.open("xb") as file:
                file.write(original.read_bytes())
            copied.append(name)
        elif not filecmp.cmp(original, copy, shallow=False):
            differing.append(name)
    return copied, differing


def open_in_jupyterlab(directory: Path, options: Sequence[str]) -> None:
    """Serve ``directory``, starting at the first chapter, until the user stops the server."""
    # Otherwise a "python3" kernel in the user's home can hide the one that has kernellab.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={directory.resolve()}",
            f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}",
            "--allow-root",  # Containers often have no other user.
            PROMPT_FRAMES,
            *options,
        ]
    )
