import numpy as np
import pandas as pd
import pytest

from kernellab.tables import read_table

CLEAN = "size,code\n1.5,007\n,None\n-2e3,née\n"


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "table.csv", ["size"], ["code"], **options)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace(",", ";").replace(".", ","), {"sep": ";", "decimal": ","}),
        (CLEAN.replace(",", " , ") + ",\n\n", {}),
        ("Sizes\n\n" + CLEAN, {"skiprows": 2}),
        (CLEAN.replace(",None", "N/A,None").replace("é", "e\u0301"), {}),
        (CLEAN.replace(",None", "?,None"), {"na_values": ["?"]}),
        (CLEAN, {"saved_as": "cp1252", "encoding": "cp1252"}),
        ("code,other,size\n007,a,1.5\nNone,b,\nnée,c,-2000\n", {}),
    ],
)
def test_ways_of_saving_one_table(read, text, options):
    table = read(text, **options)
    np.testing.assert_array_equal(table["size"], [1.5, np.nan, -2000])
    assert table["code"].tolist() == ["007", "None", "née"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN.replace(",", ";"), {}, "header is .'size;code'.*sep=';'"),
        ("Sizes\n" + CLEAN, {}, "skiprows"),
        ("size,code\n1,5,007\n", {}, "line 2"),
        ('size,code\n1,a\n"1,5",b\n', {}, "'size'.*row 3 has '1,5'"),
        ("size,code\n1,a\n\n\n2 kg,b\n", {}, "row 5 has '2 kg'"),
        ("size;code\n1.234;a\n", {"sep": ";", "decimal": ","}, "row 2 has '1.234'"),
        ("size,code\ninf,a\n", {}, "row 2 has 'inf'"),
        ("size,code,size\n1,a,2\n", {}, "two columns called 'size'"),
        ("size,code\n", {}, "no rows"),
        (CLEAN, {"saved_as": "cp1252"}, "UTF-8"),
    ],
)
def test_a_refusal_names_the_cause(read, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, **options)


def test_a_column_cannot_be_both_target_and_feature(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="'a' is named twice"):
        read_table(tmp_path / "table.csv", ["a"], ["a"])


def test_what_pandas_writes_comes_back(read):
    rng = np.random.default_rng(0)
    codes = ["x" + "".join(rng.choice(list('a1,;"\n é'), 5)) + "x" for _ in range(200)]
    sizes = rng.normal(size=200) * 10.0 ** rng.integers(-9, 9, 200)
    table = read(pd.DataFrame({"size": sizes, "code": codes}).to_csv())
    np.testing.assert_allclose(table["size"], sizes, rtol=1e-9)
    assert table["code"].tolist() == codes
