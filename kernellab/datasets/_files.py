"""Read the data files and their credits."""

import gzip
import json
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path(__file__).parent / "data"


def read_credit(name: str) -> str:
    return tomllib.loads((DATA / "CREDITS.toml").read_text(encoding="utf-8"))[name]


def read_arrays(name: str) -> dict[str, np.ndarray]:
    with np.load(DATA / f"{name}.npz") as archive:
        return dict(archive)


def read_records(name: str) -> list[dict[str, Any]]:
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
