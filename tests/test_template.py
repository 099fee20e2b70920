"""Chapter 16 is a template: with its settings cell changed, it must work on other tables."""

import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import kernellab as kl

CHAPTER = Path(__file__).parents[1] / "chapters/16-your-own-data.ipynb"
RELOAD = """
import sys, joblib
from kernellab.tables import read_table
loaded = joblib.load(sys.argv[1])
print(*loaded["model"].predict(read_table(sys.argv[2], loaded["numbers"], loaded["words"])))
"""


@pytest.fixture
def run(tmp_path):
    def run(table, **settings):
        table.to_csv(tmp_path / "mine.csv", index=False)
        defaults = {"TARGET": "y", "NUMBERS": [], "CATEGORIES": [], "TEXTS": []}
        names = {}
        for cell in nbformat.read(CHAPTER, as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
            if cell.id == "settings":
                names["scratch"].cleanup()
                names |= defaults | settings | {"PATH": str(tmp_path / "mine.csv")}
        return names

    yield run
    plt.close("all")


def score(names):
    return names["best"].score(names["X_test"], names["y_test"])


def test_numbers_with_gaps_missing_targets_and_a_stray_class(run, tmp_path):
    table = load_iris(as_frame=True).frame.set_axis([*"abcd", "y"], axis=1).astype({"y": object})
    table.loc[::9, "a"], table.loc[[3, 70], "y"], table.loc[5, "y"] = np.nan, None, "typo"
    (tmp_path / "mine-model-1.joblib").write_text("earlier work")
    names = run(table, NUMBERS=[*"abcd"])

    assert score(names) > 0.85
    assert len(names["X"]) == 147
    imputer = names["best"]["prepare"].named_transformers_["numbers"][0]
    assert imputer.statistics_ == pytest.approx(names["X_train"].median().to_numpy())
    assert (tmp_path / "mine-model-1.joblib").read_text() == "earlier work"
    assert names["saved"] == tmp_path / "mine-model-2.joblib"


def test_texts_in_many_classes_with_relatives_kept_together(run):
    countries = kl.datasets.load_country_names()
    rows = [
        (", ".join(names[start : start + 8]), language, start)
        for language, names in list(zip(countries.languages, countries.names, strict=True))[::2]
        for start in range(0, 120, 8)
    ]
    names = run(pd.DataFrame(rows, columns=["text", "y", "start"]), TEXTS=["text"], GROUP="start")

    start = names["table"]["start"]
    assert not set(start[names["X_train"].index]) & set(start[names["X_test"].index])
    assert len(names["best"].classes_) == 13
    assert score(names) > 0.5


def test_categories_that_matter_only_together_and_a_reload_elsewhere(run, tmp_path):
    a, b = np.random.default_rng(0).integers(2, size=(2, 120))
    table = pd.DataFrame({"a": a, "b": b, "y": np.where(a == b, "same", "None"), "id": range(120)})
    table["a"] = table["a"].map({0: "no", 1: "yes"})
    names = run(table.assign(c=table["id"] // 2), CATEGORIES=["a", "b", "c"], GROUP="id")
    assert score(names) == 1

    (tmp_path / "new.csv").write_text("c,b,extra,a\nunseen,1,x,Yes\n,0,x,YES\n")
    command = [sys.executable, "-c", RELOAD, names["saved"], tmp_path / "new.csv"]
    assert subprocess.check_output(command, text=True).split() == ["same", "None"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"TARGET": "bill", "NUMBERS": ["age_years"]}, "sort a measurement into bands"),
        ({"TARGET": "job", "CATEGORIES": ["kind"]}, "name it as GROUP"),
        ({"TARGET": "job", "NUMBERS": ["kind"]}, "'kind' should hold numbers"),
        ({"TARGET": "job", "TEXTS": ["blank"]}, "'blank'. are empty"),
        ({"TARGET": "job"}, "at least one column"),
    ],
)
def test_settings_that_cannot_work_are_refused(run, settings, cause):
    with pytest.raises(ValueError, match=cause):
        run(kl.datasets.make_repairs(200).assign(blank=""), **settings)
