"""The ``kernellab`` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from kernellab import course

# Declared so that the value in "--port 9000" is not taken for DIR.
JUPYTERLAB_OPTIONS = {"port": "the port to listen on", "ip": "the address to listen on"}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kernellab", description="An executable course on kernel methods."
    )
    parser.add_argument("--version", action="version", version=version("kernellab"))
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        description="Open the course in JupyterLab, after copying into DIR the chapters and "
        "coursework that it lacks. No file is ever overwritten.",
        epilog="Other options go to JupyterLab. Write them as --flag or --name=value, for "
        "example --no-browser.",
        allow_abbrev=False,
    )
    lab.add_argument(
        "directory",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="where to work (default: the current folder if it holds the course, else the clone "
        f"that kernellab runs from, else ./{course.DEFAULT_COPY})",
    )
    for name, meaning in JUPYTERLAB_OPTIONS.items():
        lab.add_argument(f"--{name}", help=meaning)
    lab.set_defaults(run=run_lab)

    check = commands.add_parser(
        "check",
        help="mark coursework",
        description="Run assignment notebooks and print the marks for each exercise. The exit "
        "status is 1 unless all are solved. The notebooks are not changed.",
    )
    check.add_argument(
        "notebooks",
        metavar="NOTEBOOK",
        nargs="*",
        type=Path,
        help="a notebook, or a folder to search (default: the course's coursework/release)",
    )
    check.add_argument("--started", action="store_true", help="skip untouched assignments")
    check.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=seconds,
        default=60.0,
        help="the time that one cell may take (default: 60)",
    )
    check.add_argument(
        "--summary", metavar="FILE", type=Path, help="also append the marks to FILE, as Markdown"
    )
    check.set_defaults(run=run_check)
    return parser


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most 86400, not {text}")
    return float(text)


def run_check(arguments: argparse.Namespace) -> int:
    from kernellab.exercises.marking.command import check_notebooks

    if arguments.summary and arguments.summary.suffix == ".ipynb":
        sys.exit(f"kernellab: --summary would write into the notebook {arguments.summary}.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no σ
    try:
        return check_notebooks(
            arguments.notebooks, arguments.timeout, arguments.started, arguments.summary
        )
    except (OSError, RuntimeError) as error:
        sys.exit(f"kernellab: {error}")


def run_lab(arguments: argparse.Namespace) -> int:
    directory = (arguments.directory or course.default_directory()).expanduser()
    try:
        copied, differing = course.copy_course(course.COURSE, directory)
    except OSError as error:
        sys.exit(f"kernellab: cannot copy the course into {directory}: {error}")
    if copied:
        print(f"Copied {len(copied)} of the course's files into {directory}.", flush=True)
    if differing:
        print("Kept these files, which differ from the course's own:", *differing, sep="\n  ")
        print("For a fresh copy of one, rename it and run this command again.", flush=True)

    given = vars(arguments)
    declared = [f"--{name}={given[name]}" for name in JUPYTERLAB_OPTIONS if given[name]]
    course.open_in_jupyterlab(directory, declared + arguments.other_options)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments, others = parser.parse_known_args(argv)
    if others and arguments.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    arguments.other_options = others
    return arguments.run(arguments)
