"""Files as people save them are read right, or refused with advice that works."""

import ast
import csv
import datetime
import gzip
import io
import json
import pickle
import re
from io import StringIO
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import kernellab as kl
from kernellab.tables import read_table, write_table

NAN = np.nan
EXPORTED = Path(__file__).parent / "exported"


def lines(text):
    return StringIO(text.replace(" / ", "\n"))


def same(table, expected):
    expected = pd.DataFrame(expected)
    units = dict.fromkeys(expected.select_dtypes("datetime"), "datetime64[us]")
    units |= dict.fromkeys(expected.select_dtypes("timedelta"), "timedelta64[us]")
    pd.testing.assert_frame_equal(table, expected.astype(units), rtol=1e-14, atol=0)


def days(*texts):
    return [pd.Timestamp(text) for text in texts]


def hours(*numbers):
    return pd.to_timedelta(numbers, unit="h").round("s")


def column(*cells):
    """A file in which the column a has these cells."""
    return "a,b / " + " / ".join(f'"{cell}",x' for cell in cells)


def workbook(*rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return io.BytesIO(content.getvalue())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("american.csv", {}),
        ("british-cp1252.csv", {"encoding": "cp1252"}),
        ("french-tabs.csv", {}),
        ("german.csv", {}),
        ("workbook.xlsx", {}),
    ],
)
def test_one_sheet_as_libreoffice_exported_it_in_four_countries(name, options):
    """The sheet has a merged title, empty rows, formats and a column of formulas."""
    expected = {
        "code": [7, 12, 113] if name.endswith("xlsx") else ["007", "012", "113"],
        "country": ["NA", "FR", "DE"],
        "day": days("2026-03-04", "2026-01-25", "2026-02-01"),
        "weight": [1.234, NAN, -0.25],
        "price": [1250.5, 18000.75, 7.25],
        "share": [0.125, 0.5, 1],
        "count": [3, 12, 1500],
        "double": [6, 24, 3000],
        "note": ['née "Zoë"; a, b', NAN, "two\nlines"],
    }
    same(read_table(EXPORTED / name, **options), expected)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("t,n / 3.5,a / -999,b", {"na_values": {"t": [-999]}}, {"t": [3.5, NAN], "n": [*"ab"]}),
        ("t / 3.50 / -999.00", {"na_values": [-999]}, {"t": [3.5, NAN]}),
        ("a,b / mm,g / 1,2", {"skiprows": [1]}, {"a": [1], "b": [2]}),
        ('a / "1,234" / 5', {"thousands": ","}, {"a": [1234, 5]}),
        ("a;b / 1.234;2,5", {"thousands": "."}, {"a": [1234], "b": [2.5]}),
        ("a;b / 1.234;2.5", {}, {"a": [1.234], "b": [2.5]}),
        ("a;b / 1,234;2,5", {}, {"a": [1.234], "b": [2.5]}),
        ("a;b / 1.234;2,5", {}, {"a": [1234], "b": [2.5]}),
        ("a;b / 1.5;2,05", {}, {"a": [1.5], "b": [2.05]}),
        ("a :: b / 1 :: x", {"sep": "::"}, {"a": [1], "b": ["x"]}),
        ('a, b / 1, "x, y" / 2 , z ', {}, {"a": [1, 2], "b": ["x, y", "z"]}),
        ("a,b / 1,'x, y'", {"quotechar": "'"}, {"a": [1], "b": ["x, y"]}),
        ("a / ne\u0301e", {}, {"a": ["née"]}),
        ("a,b / 9,1 / 1,2", {"skiprows": lambda row: row == 1}, {"a": [1], "b": [2]}),
        (" / a,b / −1.5,2, / 3,4,", {}, {"a": [-1.5, 3], "b": [2, 4]}),
        ("sep=; / a;b / 1;2", {}, {"a": [1], "b": [2]}),
        ("a,tags / 1,p;q;r / 2,s;t;u", {}, {"a": [1, 2], "tags": ["p;q;r", "s;t;u"]}),
        (",a, / x,1,", {}, {"column 1": ["x"], "a": [1]}),
        ("a / $5 / -$1.50", {}, {"a": [5, -1.5]}),
        ("a / 12345678901234567", {}, {"a": ["12345678901234567"]}),
        ("a / 0 / 1 / 3+ / 1 / 3+", {}, {"a": ["0", "1", "3+", "1", "3+"]}),
        ("a / 1.2.10 / 1.3.1", {}, {"a": ["1.2.10", "1.3.1"]}),
        ("a / 1 / 2 / x", {"text": ["a"]}, {"a": ["1", "2", "x"]}),
        ("a / TRUE / false", {}, {"a": [True, False]}),
        ("a / TRUE / NA", {}, {"a": pd.array([True, None])}),
        ("a,b / None,1 / NA,2", {}, {"a": ["None", "NA"], "b": [1, 2]}),
        (
            "mass,sex,country,sauce / NA,NA,NA,None / 1,male,FR,hot",
            {},
            {
                "mass": [NAN, 1],
                "sex": [NAN, "male"],
                "country": ["NA", "FR"],
                "sauce": ["None", "hot"],
            },
        ),
        ("a / 03/04/2026", {"dayfirst": True}, {"a": days("2026-04-03")}),
        ("a / 03/04/2026", {"dayfirst": False}, {"a": days("2026-03-04")}),
        (
            "a / 2026-03-04 / 5 Jan 2026",
            {"dayfirst": True},
            {"a": days("2026-03-04", "2026-01-05")},
        ),
        ("a / 1/13/26 1:05 PM / NA", {}, {"a": days("2026-01-13 13:05", None)}),
        ("a / 2026-03-04T10:00+02:00", {}, {"a": days("2026-03-04 08:00")}),
        ('a\tb / 1\t"x / 2\t3" y', {"quoting": csv.QUOTE_NONE}, {"a": [1, 2], "b": ['"x', '3" y']}),
    ],
)
def test_columns_get_their_types(text, options, expected):
    same(read_table(lines(text), **options), expected)


@pytest.mark.parametrize("path", sorted(EXPORTED.glob("ledger-*")), ids=lambda path: path.name)
def test_a_ledger_as_libreoffice_saved_it_in_germany_and_america(path):
    """It has a title of two cells, a merged cell, an error, totals and a page number."""
    with pytest.raises(ValueError, match=r"Row 8 holds the sums.*skiprows=\[7\]"):
        read_table(path)
    is_merged = path.suffix in (".xlsx", ".xls")
    expected = {
        "region": ["North", *["North" if is_merged else NAN] * 2, "South"],
        "born": days("1958-07-23", "1990-01-02", "2001-12-30", "1975-03-14"),
        "amount": [1250.5, -14.27, 18000, 7.25],
        "rate": [0.0439, 0.125, 0.5, NAN],
        "units": [6718, 980, 12400, 35],
        "hours": hours(36.25, 2, 0.75, 8 + 1 / 120),
    }
    same(read_table(path, skiprows=[7]), expected)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["(14.27)", "$1,250.00", "($3.50)", "7.5-"], [-14.27, 1250, -3.5, -7.5]),
        (["₹11,20,500", "₹950"], [1120500, 950]),
        (["6,718", "980"], [6718, 980]),
        (["1.250,50 €", "−3,00 €"], [1250.5, -3]),
        (["CHF 1'250.50", "CHF 3.00"], [1250.5, 3]),
        (["R$ 12,50", "R$ 3"], [12.5, 3]),
        (["12.3 kg", "7kg", "0"], [12.3, 7, 0]),
        (["1250 sq ft", "980 sq ft"], [1250, 980]),
        (["-3 °C", "20 °C"], [-3, 20]),
        (["4.39%", "50 %"], [0.0439, 0.5]),
        (["%12,5", "-%3,25", "0"], [0.125, -0.0325, 0]),
        (["12,- €", "1.250,– €", "3,50 €"], [12, 1250, 3.5]),
        (["04.2026", "12.2026", "01-2027"], days("2026-04-01", "2026-12-01", "2027-01-01")),
        (["48.2012", "13.2012", "20.1999"], [48.2012, 13.2012, 20.1999]),
        (["13APR2026", "01may58"], days("2026-04-13", "1958-05-01")),
        (["4/13/2026, 1:05:00\u202fPM"], days("2026-04-13 13:05")),
        (["1:05\u202fPM"], hours(13 + 1 / 12)),
        (["#DIV/0!", "#REF!", "#NAME?", "#WERT!", "1.5"], [NAN] * 4 + [1.5]),
        (["1234567890123456", "2", "3"], [1234567890123456, 2, 3]),
        (["2020-01", "2020-02"], days("2020-01-01", "2020-02-01")),
        (["Jan 2020", "02/2020"], days("2020-01-01", "2020-02-01")),
        (["1066/10/14", "5 Jan 1700"], days("1066-10-14", "1700-01-05")),
        (["Dec-99", "Jan-20"], days("1999-12-01", "2020-01-01")),
        (["Jan-05-2026", "Feb-13-1958"], days("2026-01-05", "1958-02-13")),
        (["23/07/58", "01/02/29"], days("1958-07-23", "2029-02-01")),
        (["23-Jul-58", "5-Jan-26"], days("1958-07-23", "2026-01-05")),
        (["13/04/26", "28/04/26"], days("2026-04-13", "2026-04-28")),
        (["03.04.2026 09:30"], days("2026-04-03 09:30")),
        (["Monday, January 5th, 2026"], days("2026-01-05")),
        (
            ["2026-03-04 12:30 AM", "2026-03-04 10:00 UTC"],
            days("2026-03-04 0:30", "2026-03-04 10:00"),
        ),
        (["36:15", "1:30 PM"], hours(36.25, 13.5)),
        (["9:47", "00:34.9"], pd.to_timedelta([587, 34.9], unit="s").round("ms")),
        *[
            (cells, cells)
            for cells in [
                ["90210", "10001", "02134"],
                ["12A", "14C", "3F"],
                ["Lot-12", "Lot-13"],
                ["Marker-12", "Octane-95"],
                ["January 20-26", "March 19-24"],
                ["50-", "55-"],
                ["1:75", "1:87"],
                ["10.100.200.1", "10.0.0.1"],
                ["E11.9", "J45.0"],
                ["12 High St", "7 Low Rd"],
                ["Room 1", "Lot 12", "Lot 13"],
                ["1st", "2nd", "3rd", "1st"],
                ["40-47-84", "20-00-00"],
                [*"123456", "A/5 21171", "PC 17599", "C85", "W./C. 6608"],
            ]
        ],
    ],
)
def test_decorated_numbers_and_dates_are_read_and_codes_are_not(cells, expected):
    same(read_table(lines(column(*cells)))[["a"]], {"a": expected})


SALES = {"item": ["a", "b", "c"], "sold": [12, 40, 7], "price": [1.5, 2.25, 9]}
BODY = "a,12,1.5 / b,40,2.25 / c,7,9"
CLEAN = f"item,sold,price / {BODY}"
TWO = {"item": ["a", "b"], "sold": [12, 40]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Sales report, March / {CLEAN}", SALES),
        ("Sales report, March / item,sold / a,12 / b,40", TWO),
        ("Sales report, March / a,b,c / x,y,z / u,v,w", {"a": [*"xu"], "b": [*"yv"], "c": [*"zw"]}),
        (f"Verkäufe,,Stand: 01.04.2025 / {CLEAN}".replace(",", ";"), SALES),
        (
            "Verkäufe;;;;Stand: 01.04.2025 / a;b;c;d;e / v;w;x;y;z",
            dict(zip("abcde", map(list, "vwxyz"), strict=True)),
        ),
        (f"Shop,North / Year,2025 /  / {CLEAN}", SALES),
        (f"{CLEAN} /  / Page 1 of 1", SALES),
        (f"{CLEAN} / ,, / Source: the till,, / ,,Confidential", SALES),
        (
            f"{CLEAN} / d,,".replace("40,2.25", ","),
            {"item": [*"abcd"], "sold": [12, NAN, 7, NAN], "price": [1.5, NAN, 9, NAN]},
        ),
        (",,, / ,item,sold, / ,a,12, / ,b,40,", TWO),
        (
            '"sold" / "a",12 / "b",40'.replace('"sold"', '"item","sold"')
            .replace('"a",', '"1","a",')
            .replace('"b",', '"2","b",'),
            {"column 1": [1, 2], **TWO},
        ),
        (
            "sold\tprice / a\t12\t1.5 / b\t40\t2.25 / c\t7\t9",
            {"column 1": [*"abc"], "sold": [12, 40, 7], "price": [1.5, 2.25, 9]},
        ),
        ('"sold" "price" / "a b" 12 1.5', {"column 1": ["a b"], "sold": [12], "price": [1.5]}),
        (",a / x,1 / y,2", {"column 1": [*"xy"], "a": [1, 2]}),
        ("a,a / 1,2", {"a": [1], "a (2)": [2]}),
        ("a,a,a (2) / 1,2,3", {"a": [1], "a (2)": [2], "a (2) (2)": [3]}),
        ('a,b / x,y / """","""" / u,v', {"a": [*'x"u'], "b": [*'y"v']}),
        (
            "id,Wing, / ,min,max / x,1,2 / y,3,5",
            {"id": [*"xy"], "Wing min": [1, 3], "Wing max": [2, 5]},
        ),
        ("a,b / mm,g / 1,2 / 3,4", {"a mm": [1, 3], "b g": [2, 4]}),
        (
            ",In,,Out, / id,2024,2025,2024,2025 / x,1,2,3,4",
            {"id": ["x"], "In 2024": [1], "In 2025": [2], "Out 2024": [3], "Out 2025": [4]},
        ),
        ("a,b / 1,x / 2,y / 3,z", {"a": [1, 2, 3], "b": [*"xyz"]}),
        (
            'a,b / 1,"High St\nEly, Cambs" / 2,12" pipe',
            {"a": [1, 2], "b": ["High St\nEly, Cambs", '12" pipe']},
        ),
    ],
)
def test_the_table_is_found_among_titles_and_notes(text, expected):
    same(read_table(lines(text)), expected)


JANUARY = "a / " + " / ".join(f"25/01/{day:02}" for day in range(1, 29))
PRICES = "item;price / a;$1,250 / b;$980 / c;$12,400"
DITTO = 't,n / 1,pump / 2," / 3," / 4,fan'


@pytest.mark.parametrize(
    ("text", "cause", "argument", "expected"),
    [
        (PRICES, "row 2 has '$1,250'", "thousands", {"price": [1250, 980, 12400]}),
        (PRICES, "either decimal mark", "decimal", {"price": [1.25, 980, 12.4]}),
        ("a\tb / 1.234\t2", "row 2 has '1.234'", "thousands", {"a": [1234]}),
        ("a\tb / 1.234\t2", "row 2 has '1.234'", "decimal", {"a": [1.234]}),
        (column("1,250", "2.5"), "row 2 has '1,250'", "thousands", {"a": [1250, 2.5]}),
        (
            'ticked,age / "1,2",31 / "2,3",45 / 1,28',
            "a list",
            "text",
            {"ticked": ["1,2", "2,3", "1"]},
        ),
        (column("1,2", "2,3"), "row 2 has '1,2'", "decimal", {"a": [1.2, 2.3]}),
        ("dose count / 1 250 / 2 350", "'2 350'", "sep", {"dose": [1, 2], "count": [250, 350]}),
        ("a / 1,5 / 2,5", "holds values", "sep", {"a": [1.5, 2.5]}),
        ("a / 1,5 / 2 / 3", "row 2 has 2", "sep", {"a": [1.5, 2, 3]}),
        ("a / 03/04/2026", "row 2 has '03/04/2026'", "dayfirst", {"a": days("2026-04-03")}),
        (JANUARY, "row 2 has '25/01/01'", "yearfirst", {"a": pd.date_range("2025", periods=28)}),
        (
            column("2026-02-28", "2026-02-30", "2026-03-01"),
            "row 3",
            "na_values",
            {"a": days("2026-02-28", None, "2026-03-01")},
        ),
        (
            column("2026-02-28", "today", "2026-03-01"),
            "row 3 has 'today'",
            "na_values",
            {"a": days("2026-02-28", None, "2026-03-01")},
        ),
        (
            column("5. März 2026", "6. Mai 2026"),
            "no date",
            "text",
            {"a": ["5. März 2026", "6. Mai 2026"]},
        ),
        *[
            (column(*cells), f"row 2 has {cells[0]!r}", "text", {"a": cells})
            for cells in [
                ["12.5 ± 0.1", "7.2 ± 0.3"],
                ["$12.30/hr", "$7.10/hr"],
                ["$1.2M", "$3.4B"],
                ["RM12.50", "RM1,200.00"],
                ["2026. 04. 13.", "2026. 05. 01."],
                ["2026-Apr-13", "2026-May-01"],
                ["Mo, 13.04.2026", "Fr, 01.05.2026"],
                ["13 de abril de 2026", "1 de mayo de 2026"],
                ["2026-01-05 10:00 EST", "2026-01-06 10:00 EST"],
                ["2020年1月5日", "2020年2月7日"],
                ["Mon Jan 5 10:00:00 2026", "Tue Jan 6 11:00:00 2026"],
            ]
        ],
        (column("59:30", "1:02:10"), "row 2", "text", {"a": ["59:30", "1:02:10"]}),
        (column("$1", "€2"), "several units", "text", {"a": ["$1", "€2"]}),
        (column("5%", "7"), "several units", "text", {"a": ["5%", "7"]}),
        (column("500 g", "1.2 kg"), "several units", "text", {"a": ["500 g", "1.2 kg"]}),
        (column("<0.5", "1.2"), "row 2 has '<0.5'", "text", {"a": ["<0.5", "1.2"]}),
        (column(1, "-", "-", "-", 2), "row 3 has '-'", "na_values", {"a": [1, NAN, NAN, NAN, 2]}),
        (column(*range(5), *"wxyz"), "row 7 has 'w'", "na_values", {"a": [*range(5), *[NAN] * 4]}),
        ("a / 1 / 2 / 1e999", "row 4", "na_values", {"a": [1, 2, NAN]}),
        (f"{CLEAN} / {CLEAN}", "row 5 has 'sold'", "skiprows", {"sold": [12, 40, 7] * 2}),
        (f"{CLEAN} / Summe,59,12.75", "Row 5 holds the sums", "skiprows", SALES),
        (f"{CLEAN} / 合計,59,4.25", "Row 5 holds the sums", "skiprows", SALES),
        (f"{CLEAN} / Total,59, / Source: the till", "Row 6 may be a note", "skiprows", SALES),
        (f"item,sold,price / All,59,12.75 / {BODY}", "Row 2 holds the sums", "skiprows", SALES),
        (f"{CLEAN} / d,59,12.75", "Row 5", "keeprows", {"sold": [12, 40, 7, 59]}),
        (f"{CLEAN} / d,,", "Row 5 may be a note", "keeprows", {"item": [*"abcd"]}),
        (f"{CLEAN} / d,4", "row 5 has 2", "skiprows", SALES),
        (f"{CLEAN} / d,4,5,6", "row 5 has 4", "skiprows", SALES),
        ("1.5,2 / 3,4", "holds values", "keeprows", {"1.5": [3], "2": [4]}),
        ("5.1,3.5,setosa / 4.9,3,setosa", "holds values", "keeprows", {"5.1": [4.9]}),
        ("2026-01-05,$5,x / 2026-01-06,$6,y", "holds values", "keeprows", {"$5": [6]}),
        (f"{CLEAN} / d,3,4 /  / Mean,15.5,4.19", "Row 7 stands", "skiprows", {"item": [*"abcd"]}),
        (f"{CLEAN} / d,3,4 /  / e,15,4", "Row 7 stands", "keeprows", {"item": [*"abcde"]}),
        (
            "n,time / a,1:30 / b,2:15 / c, / d,0:45 / Total,4:30",
            "Row 6 holds the sums",
            "skiprows",
            {"time": hours(1.5, 2.25, NAN, 0.75)},
        ),
        (
            "sold,age,rate / 12,30,4 / 14,40,5 / 11,20,9 / 13,50,2 / 50,35,5",
            "Row 6 holds the sums",
            "skiprows",
            {"sold": [12, 14, 11, 13]},
        ),
        (
            "a,b / n.d.,<LOD / 1,2 / 3,<LOD / 9,1 / n.d.,7",
            "row 2 has 'n.d.'",
            "skiprows",
            {"a": [1, 9]},
        ),
        (
            column(*range(99), "A1", "B2", "C3"),
            "row 101 has 'A1'",
            "na_values",
            {"a": [*range(99), NAN, NAN, NAN]},
        ),
        (DITTO, "line 3 opens a quot", "quoting", {"n": ["pump", '"', '"', "fan"]}),
        (
            't,n / 1,"Good / 2,the 12" one',
            "line 2 opens",
            "quoting",
            {"n": ['"Good', 'the 12" one']},
        ),
        ('t,n / 1,"Good / 2,plain', "line 2 opens", "quoting", {"n": ['"Good', "plain"]}),
        ('t,n / 1,"a \\"b\\", c"', "line 2 opens", "escapechar", {"n": ['a "b", c']}),
    ],
)
def test_the_advice_in_a_refusal_gives_the_right_table(text, cause, argument, expected):
    with pytest.raises(ValueError, match=re.escape(cause)):
        read_table(lines(text))
    options = {}
    for _ in range(3):
        try:
            table = read_table(lines(text), **options)
        except ValueError as error:
            advice = re.search(rf"{argument}=(\[.*?\]|'.*?'|\w+)", str(error))
            options = {argument: ast.literal_eval(advice[1])}
    same(table[list(expected)], expected)


def test_a_first_row_of_data_with_words_is_no_part_of_the_header():
    text = "id,a,b / p,<LOD,n.d. / q,2,3 / r,9,1 / s,4,7"
    with pytest.raises(ValueError, match="row 2 has '<LOD'"):
        read_table(lines(text))
    same(read_table(lines(text), na_values=["<LOD", "n.d."])[["a"]], {"a": [NAN, 2, 9, 4]})


def test_the_advice_for_a_header_of_numbers_holds_beside_later_advice():
    text = "age,1,2 / a,12,5 / b,40,9 / c,7,1 / All,59,15"
    with pytest.raises(ValueError, match=r"keeprows=\[0\] if it is the header"):
        read_table(lines(text))
    with pytest.raises(ValueError, match=r"skiprows=\[4\]"):
        read_table(lines(text), keeprows=[0])
    same(read_table(lines(text), keeprows=[0], skiprows=[4])[["1"]], {"1": [12, 40, 7]})


def test_the_columns_that_arguments_name_must_exist():
    with pytest.raises(ValueError, match=r"no columns \['Sold'\]"):
        read_table(lines(CLEAN), na_values={"Sold": [40]})
    same(read_table(lines(CLEAN), text="sold"), SALES | {"sold": ["12", "40", "7"]})


def test_a_workbooks_numbers_have_no_decimal_mark():
    rows = ["a", "b", "c"], [1.5, "1,250", 823.912], ["NA", "2,500", "x"], [2.25, "3", "y"]
    with pytest.raises(ValueError, match="'1,250', which can be read with either"):
        read_table(workbook(*rows))
    expected = {"a": [1.5, NAN, 2.25], "b": [1.25, 2.5, 3], "c": ["823.912", "x", "y"]}
    same(read_table(workbook(*rows), decimal=","), expected)


def test_bare_numbers_in_a_dataframe_may_have_gaps():
    fitted = kl.TableKernel().fitted_to(pd.DataFrame({"a": ["1.125", "NA", "2.250", "3.375"]}))
    assert "centre=2.25," in repr(fitted)


def test_a_long_separator_may_stand_inside_quotation_marks():
    table = read_table(lines('a::b / "x::y"::1 / 5" z::2'), sep="::")
    same(table, {"a": ["x::y", '5" z'], "b": [1, 2]})


def test_a_bare_number_is_refused_where_earlier_rows_had_per_cents():
    earlier = read_table(lines("n,rate / a,5% / b,12%"))
    with pytest.raises(ValueError, match=r"'7', which is in one of several units"):
        read_table(lines("n,rate / c,7"), like=earlier)
    same(read_table(lines("n,rate / c,0"), like=earlier), {"n": ["c"], "rate": [0]})


def test_subtotals_are_named_too():
    with pytest.raises(ValueError, match=r"Row 8 holds the sums.*subtotals"):
        read_table(lines("a,b / p,3 / q,8 / P,11 / r,5 / s,1 / R,6 / All,17"))


def test_other_kinds_of_file_are_refused_with_their_cause(tmp_path):
    with pytest.raises(ValueError, match=r"not UTF-8.*encoding"):
        read_table(EXPORTED / "british-cp1252.csv")
    with pytest.raises(ValueError, match="'Other', not one of"):
        read_table(EXPORTED / "workbook.xlsx", sheet_name="Other")
    for empty in (lines(""), lines("a,b"), workbook()):
        with pytest.raises(ValueError, match="no rows"):
            read_table(empty)
    (tmp_path / "a.xlsx").write_text(CLEAN)
    with pytest.raises(ValueError, match="no Excel workbook"):
        read_table(tmp_path / "a.xlsx")


def test_a_workbooks_cells_keep_their_types():
    table = read_table(
        workbook(
            ["e", "version", "phone", "long", "wait", "note", 2024, "stored"],
            [
                "1E5",
                "1.10",
                "+4912",
                1234567890123456,
                datetime.timedelta(hours=36),
                "a_x000D_b",
                1.234,
                "2.5",
            ],
            ["2E3", "1.1", "+4913", 2, datetime.time(2, 30), 7, "NA", "$3.00"],
        )
    )
    expected = {"e": ["1E5", "2E3"], "version": ["1.10", "1.1"], "phone": ["+4912", "+4913"]}
    expected |= {"long": [1234567890123456, 2], "wait": hours(36, 2.5), "note": ["a\nb", "7"]}
    same(table, expected | {"2024": [1.234, NAN], "stored": [2.5, 3]})


def test_a_sheet_is_chosen_only_if_the_others_are_empty(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    cover, data = book.active, book.create_sheet("Data")
    data["A1"], data["A2"] = "a", 1.5
    book.save(path)
    same(read_table(path), {"a": [1.5]})
    cover["A1"], cover["A2"] = "Orders", "Exported today"
    book.save(path)
    with pytest.raises(ValueError, match=r"sheet_name to one of \['Sheet', 'Data'\]"):
        read_table(path)
    same(read_table(path, sheet_name="Data"), {"a": [1.5]})
    with path.open("rb") as file:
        same(read_table(file, sheet_name=1), {"a": [1.5]})
    assert list(read_table(path, sheet_name=0)) == ["Orders"]


def test_the_penguins_have_the_gaps_and_numbers_that_pandas_finds():
    path = kl.datasets.penguins_path()
    same(read_table(path), pd.read_csv(path, parse_dates=["Date Egg"]))


def random_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(3, 150)
    columns = {
        "size, mm": rng.normal(size=rows) * 10.0 ** rng.integers(-9, 9, rows),
        "gaps": np.where(np.arange(rows) % 3 == 1, NAN, rng.normal(size=rows)),
        "count": rng.integers(-5000, 5000, rows),
        "code": [f"0{each}" for each in rng.integers(99, size=rows)],
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(999, size=rows), "D"),
        "note": ["x" + "".join(rng.choice(list('a1,;"\n\t é'), 5)) + "x" for _ in range(rows)],
        "kept": rng.random(rows) < 0.5,
    }
    return pd.DataFrame(columns)[rng.permutation(list(columns))[: rng.integers(3, 8)].tolist()]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("sep", "decimal"), [",.", ";,", "\t.", "\t,"])
def test_any_way_of_saving_gives_the_table_back(seed, sep, decimal):
    table = random_table(seed)
    text = table.to_csv(index=False, sep=sep, decimal=decimal, lineterminator="\r\n")
    same(read_table(StringIO(text)), table)
    titled = "\ufeffResults of 2026\r\n" + text.replace("\r\n", "\r\n\r\n")
    same(read_table(StringIO(titled)), table)


FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "'=1", "plain"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.tsv", "out.csv.gz"])
def test_a_written_table_comes_back(tmp_path, name):
    table = random_table(0).head(6).assign(**{"=text": FORMULAS})
    write_table(table, tmp_path / name)
    same(read_table(tmp_path / name), table)


def test_two_columns_of_one_name_are_written(tmp_path):
    write_table(pd.DataFrame([[1, "x"]], columns=["a", "a"]), tmp_path / "out.csv")
    same(read_table(tmp_path / "out.csv"), {"a": [1], "a (2)": ["x"]})
    write_table(pd.DataFrame({"a": [1]}).set_index("a", drop=False), tmp_path / "out.csv")
    same(read_table(tmp_path / "out.csv"), {"a": [1], "a (2)": [1]})


def test_no_written_text_is_a_formula(tmp_path):
    table = pd.DataFrame({"=a": pd.Categorical(["\t=1", *FORMULAS]), "b": -1.5}).set_index("=a")
    write_table(table, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        texts, numbers = zip(*csv.reader(file, quoting=csv.QUOTE_NONNUMERIC), strict=True)
    assert texts == ("'=a", "'\t=1", "'=1+1", "'+1+1", "'-1+1", "'@SUM(1)", "''=1", "plain")
    assert numbers[1:] == (-1.5,) * 7
    write_table(table, tmp_path / "out.xlsx")
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert {cell.data_type for cell in column} == {"s"}


def test_new_rows_are_read_like_the_training_rows(tmp_path):
    (tmp_path / "old.csv").write_text("size,code,note\n1,1.50,a\n2,B,b\n3,C,c\n")
    (tmp_path / "new.csv").write_text("code,size\n1.50,1\n2.25,2\n7,NA\nB,4\nNA,5\n")
    new = read_table(tmp_path / "new.csv", like=read_table(tmp_path / "old.csv").head(0))
    assert new["code"].fillna("gap").tolist() == ["1.50", "2.25", "7", "B", "gap"]
    assert new["size"].sum() == 12


def test_every_digit_of_a_long_column_is_read_and_an_overflow_is_named(tmp_path):
    values = np.random.default_rng(0).normal(size=2000) * 10.0 ** np.arange(-10, 10).repeat(100)
    lines = ["x,y", *(f"{value!r},1" for value in values.tolist()), "nUlL,1", "1e111,1"]
    (tmp_path / "long.csv").write_text("\n".join(lines))
    np.testing.assert_array_equal(read_table(tmp_path / "long.csv")["x"], [*values, np.nan, 1e111])
    (tmp_path / "long.csv").write_text("\n".join([*lines, "1e999,1"]))
    with pytest.raises(ValueError, match="row 2004 has"):
        read_table(tmp_path / "long.csv")


def test_what_only_a_late_row_shows_still_counts():
    rows = [f"{10000 + i},{i % 7}.5,{i % 3},NA" for i in range(400)]
    rows[200] = "02134,NA,NA,x"
    table = read_table(StringIO("\n".join(["zip,a,b,c", *rows])))
    assert table["zip"][199:201].tolist() == ["10199", "02134"]
    assert table.isna().sum().tolist() == [0, 1, 1, 399]


def test_the_parts_of_a_long_file_agree_on_its_types(monkeypatch):
    monkeypatch.setattr("kernellab.tables.sources._PART", 70)
    monkeypatch.setattr("kernellab.tables.sources._PIECE", 500)
    rows = [f"{i};{i % 7},125;{i % 3 == 0};{i % 2}" for i in range(400)]
    rows[200] = "NA;1.250,5;NA;3+"
    table, i = read_table(StringIO("\n".join(["a;b;c;d", *rows]))), pd.Series(range(400))
    expected = {"a": i.mask(i == 200), "b": (i % 7 + 0.125).mask(i == 200, 1250.5)}
    expected["c"] = (i % 3 == 0).astype("boolean").mask(i == 200)
    same(table, expected | {"d": (i % 2).astype(str).mask(i == 200, "3+")})


def test_a_long_cell_changes_nothing_in_the_process():
    limit = csv.field_size_limit()
    assert len(read_table(lines(column("w, " * limit + "w")))["a"][0]) == 3 * limit + 1
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("options", [{"dayfirst": True}, {}])
def test_new_rows_need_no_arguments_and_are_written_back_as_they_were(tmp_path, options):
    old = "Ort;Tag;Zins;Zahl\nKöln;13/04/2026;1,50%;NA\nUlm;01/02/2026;2,00%;-\n"
    like = read_table(io.BytesIO(old.encode("cp1252")), encoding="cp1252", na_values="-", **options)
    like = pickle.loads(pickle.dumps(like.head(0)))
    new = ["Ort;Tag;Zins;Zahl", "Köln;03/04/2026;4,39%;1.250", "NA;05/06/2026;-1%;-"]
    rows = read_table(io.BytesIO("\n".join(new).encode("cp1252")), like=like)
    expected = {"Ort": ["Köln", NAN], "Tag": days("2026-04-03", "2026-06-05")}
    same(rows, expected := expected | {"Zins": [0.0439, -0.01], "Zahl": [1250, NAN]})

    write_table(rows.assign(p=[0.25, 1.125])[::-1].reset_index(drop=True), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        written = [";".join(row) for row in csv.reader(file, delimiter=";")]
    assert written == [f"{new[0]};p", f"{new[2]};1,1250", f"{new[1]};0,25"]
    same(
        read_table(tmp_path / "out.csv", like=like)[::-1].reset_index(drop=True),
        expected | {"p": [0.25, 1.125]},
    )


def test_new_rows_in_another_unit_or_order_are_refused():
    like = read_table(lines("mass,day / 1.5 kg,13/04/2026"))
    for text in (
        "mass,day / 900 g,13/04/2026",
        "mass,day / 1 kg,2026-01-01 / 2 kg,2026-01-02 / 3 kg,04/13/2026",
    ):
        with pytest.raises(ValueError, match=r"several units|no date"):
            read_table(lines(text), like=like)


def test_a_changed_column_is_written_with_its_new_values(tmp_path):
    table = read_table(lines("a;b / 1,5%;x / 2,5%;y"))
    write_table(table := table.assign(a=[0.025, 0.5], b=["y", "x"]), tmp_path / "out.csv")
    same(read_table(tmp_path / "out.csv"), table)
    write_table(table := table.assign(a=[-1.0439, NAN]), tmp_path / "out.csv")
    same(read_table(tmp_path / "out.csv", like=table), table)
    assert "-104,39%" in (tmp_path / "out.csv").read_text("utf-8")


def test_each_row_gets_its_own_spelling_of_a_value_back(tmp_path):
    rows = ["a,b,c", "1.50,NA,TRUE", "1.5,,NA", "NA,x,false"]
    write_table(read_table(lines(" / ".join(rows))), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").replace('"', "").split() == rows


def test_what_a_table_remembers_is_plain_data_without_its_cells():
    table = read_table(lines("name,mass / Secret,1.5"))
    assert b"Secret" not in pickle.dumps(table.head(0))
    assert json.loads(json.dumps(table.attrs)) == table.attrs


AWKWARD = {
    "id": (["1234567890123456789", "3", "4"], {"csv", "xlsx"}),
    "long": (["x" * 40_000, "y"], {"csv"}),
    "control": (["a\x0bb", "_x000D_"], {"csv", "xlsx"}),
    "zero": (["a\0b", "c"], {"xlsx"}),
    "inf": ([1.5, 2.5, np.inf], set()),
    "gap": ([1.5, NAN], {"csv", "xlsx"}),
    "third": ([1 / 3, 0.1 + 0.2], {"csv", "xlsx"}),
    "wait": (hours(36.25, 2), {"csv", "xlsx"}),
    "old": (days("1850-01-01", "2020-01-01"), {"csv"}),
    "flag": (pd.array([True, None]), {"csv", "xlsx"}),
}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("name", AWKWARD)
def test_a_table_reads_back_the_same_or_nothing_is_written(tmp_path, name, suffix):
    (values, holders), path = AWKWARD[name], tmp_path / f"out.{suffix}"
    table = pd.DataFrame({name: values, "other": "x"})
    path.write_text("earlier work")
    if suffix in holders:
        write_table(table, path)
        same(read_table(path), table)
    else:
        with pytest.raises(ValueError, match="would not read back"):
            write_table(table, path)
        assert path.read_text() == "earlier work"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_time_with_a_zone_stays_the_same_moment(tmp_path, name):
    write_table(pd.DataFrame({"t": days("2026-03-04 10:00+02:00")}), tmp_path / name)
    same(read_table(tmp_path / name), {"t": days("2026-03-04 08:00")})


def test_a_file_is_what_its_name_says(tmp_path):
    with pytest.raises(ValueError, match="'1234567890123456789' would change"):
        write_table(pd.Series([1234567890123456789], name="id"), tmp_path / "a.xlsx")
    for name in ("a.xlsm", "a.xls", "a.json", "a.zip"):
        with pytest.raises(ValueError, match="cannot be written"):
            write_table(pd.Series([1], name="a"), tmp_path / name)
    write_table(pd.Series([1], name="a"), tmp_path / "a.csv.gz")
    assert gzip.decompress((tmp_path / "a.csv.gz").read_bytes()).split()[1] == b"1"
