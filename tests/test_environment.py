"""The conda environment must not drift from pyproject.toml."""

import tomllib
from pathlib import Path

import yaml
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
CONDA = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]


def test_conda_and_pyproject_list_the_same_dependencies():
    _python, pip, *libraries = CONDA
    assert pip == "pip"
    # conda-forge's plain matplotlib would bring Qt with it.
    as_on_pypi = [line.replace("matplotlib-base", "matplotlib") for line in libraries]
    assert sorted(as_on_pypi) == sorted(PROJECT["dependencies"])


def test_conda_pins_one_supported_python():
    name, version = CONDA[0].split("=")
    assert name == "python"
    assert version in SpecifierSet(PROJECT["requires-python"])


def test_binder_uses_the_same_environment():
    assert (ROOT / "binder/environment.yml").resolve() == (ROOT / "environment.yml").resolve()
