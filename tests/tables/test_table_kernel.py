"""TableKernel and the kernels on cells that it is made of."""

import ast
import datetime
import io
import pickle
import re
from decimal import Decimal

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score

import kernellab as kl
from kernellab.machines.base import KernelMachine
from kernellab.tables import read_table

N = 60
random = np.random.default_rng(0)
WORDS = ["flat", "tyre", "brakes", "squeal", "chain", "slips"]
TABLE = pd.DataFrame(
    {
        "debt": np.where(np.arange(N) % 9, -random.exponential(100, N), np.nan),
        "kind": random.choice(np.array(["city", "road", None]), N),
        "new": random.random(N) < 0.5,
        "day": pd.to_datetime(random.integers(20_000, 20_500, N), unit="D"),
        "note": [" ".join(random.choice(WORDS, 4)) if i % 7 else None for i in range(N)],
        "shop": 7,
        "job_id": np.arange(N),
    }
)
y = (TABLE["kind"] == "city").to_numpy().astype(int)
K = kl.TableKernel().fitted_to(TABLE)
MACHINES = [
    found
    for found in map(vars(kl).get, kl.__all__)
    if isinstance(found, type) and issubclass(found, KernelMachine)
]


def gram(table, **options):
    return kl.TableKernel(**options).fitted_to(table)(table)


def test_equal_is_pythons_equality_with_one_gap():
    objects = [1, 1.0, "1", "a", "A", (1, 2), 2**60, 2**60 + 1, frozenset("a")]
    assert kl.Equal()(objects).tolist() == [[a == b for b in objects] for a in objects]
    assert kl.Equal()([None, np.nan, pd.NA, pd.NaT], [float("nan")]).all()
    assert kl.Equal()(["é"], ["e\N{COMBINING ACUTE ACCENT}"]).all()
    assert kl.Equal("text")([113.0, " a", "", "A"], ["113", "a", None]).tolist() == [
        *np.eye(3).tolist(),
        [0, 0, 0],
    ]


def test_number_is_its_formula():
    s = (x := random.normal(size=9)) / 2 - 0.5
    expected = abs(s)[:, None] + abs(s) - abs(s[:, None] - s)
    np.testing.assert_allclose(kl.Number(1, 2)(x), expected, atol=1e-14)


def test_values_are_a_product_over_the_columns():
    x, kind = TABLE["debt"].dropna().to_numpy(), TABLE["new"][TABLE["debt"].notna()].to_numpy()
    distances = abs(x[:, None] - x) / x.std() + (kind[:, None] != kind)
    expected = 3 * np.exp(-distances / distances.mean() / 2**2)
    found = gram(pd.DataFrame({"x": x, "kind": kind}), scale=2)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_one_pass_gives_what_the_algebra_does_also_for_unseen_values():
    new = TABLE.assign(kind=["tandem", "unicycle", "city"] * 20, day=TABLE["day"].shift())
    edited = kl.TableRBF(K.kernel + 0.3 * kl.Equal().on("shop") + kl.RBF(9).on("job_id"), 2, 5)
    for k in (K, edited):
        expected = k.factor * np.exp(-(k.kernel.distance(TABLE, new) ** 2) / (2 * k.sigma**2))
        np.testing.assert_allclose(k(TABLE, new), expected, rtol=1e-9)
        np.testing.assert_allclose(k.prepare(new, k.prepare(TABLE)).gram(), k(new), rtol=1e-9)


def test_it_prints_as_code_that_gives_the_same_kernel():
    table = TABLE.rename(columns={"debt": "it's\n$"})
    k = kl.TableKernel().fitted_to(table)
    assert np.array_equal(eval(repr(k), vars(kl).copy())(table), k(table))


def test_roles_of_the_raw_penguins_and_their_score():
    table = read_table(kl.datasets.penguins_path())
    X, species = table.drop(columns="Species"), table["Species"]
    model = kl.SVC(kl.TableKernel())
    assert cross_val_score(model, X, species).mean() > 0.97
    roles = model.fit(X, species).kernel_.roles["role"]
    assert {role: set(roles.index[roles == role]) for role in ("ignore", "date", "text")} == {
        "ignore": {"Region", "Stage", "Individual ID"},
        "date": {"Date Egg"},
        "text": {"Comments"},
    }


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("price", random.permutation(80)[:N] + 1000, "number"),
        ("Reynolds number", random.integers(10**6, size=N), "number"),
        ("white_cell_number", random.permutation(N), "number"),
        ("NO", random.integers(200, size=N), "number"),
        ("Tag", np.arange(N), "number"),
        ("Unnamed: 0", np.arange(N), "ignore"),
        ("Sample No.", np.arange(N) + 1, "ignore"),
        ("postcode", random.integers(10**4, 10**5, N), "text"),
        ("rownames", np.arange(N) ** 2, "ignore"),
        ("PassengerId", random.integers(10**9, size=N), "ignore"),
        ("ref", [f"A-{i:x}0" for i in range(N)], "text"),
        ("who", [f"Patient no {i}" for i in range(N)], "ignore"),
        ("blank", [None] * N, "ignore"),
        ("store_id", np.arange(N) % 4, "category"),
        ("code", [f"{i % 30:03}" for i in range(N)], "category"),
        ("level", pd.Categorical(np.arange(N) % 4), "category"),
        ("ticked", ["x", None] * 30, "category"),
        ("mixed", [1, "b", None] * 20, "category"),
        ("reply", ["I do not agree", "I agree very much"] * 30, "category"),
        ("week", ["January", "January 20-26", "March 19-24"] * 20, "category"),
        ("income", ["2,600 to 5,200", "Under 2,600", "5,200 to 10,400"] * 20, "category"),
        ("clock", ["9:47", "00:34.9", "11:05"] * 20, "number"),
        ("year", np.arange(N) + 1960, "number"),
        ("x1", np.arange(N), "number"),
        ("humid", random.integers(10**6, size=N), "number"),
        ("gear number", np.arange(N) % 5, "number"),
        ("cost", [Decimal(i) / 8 for i in range(N)], "number"),
        ("cost", [str(i / 8) for i in range(N)], "number"),
        ("wait", pd.to_timedelta(np.arange(N), unit="h"), "number"),
        ("month", pd.period_range("2020-01", periods=N, freq="M"), "date"),
        ("born", [datetime.date(1500 + i, 1, 1) for i in range(N)], "date"),
        ("gene", ["".join(random.choice(list("ACGT"), 30)) for _ in range(N)], "text"),
        ("意见", ["".join(random.choice(list("天气很好不错"), 9)) for _ in range(30)] * 2, "text"),
    ],
)
def test_role(name, values, role):
    table = TABLE[["debt", "new"]].assign(**{name: values})
    k = kl.TableKernel().fitted_to(table)
    assert k.roles.loc[name, "role"] == role
    assert np.linalg.eigvalsh(k(table))[0] > -1e-10
    assert np.array_equal(k(table), gram(TABLE[["debt", "new"]])) == (role == "ignore")


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.convert_dtypes(),
        lambda t: t.astype(object),
        lambda t: t.astype({"kind": "category", "new": "category"}),
        lambda t: t.assign(kind=t["kind"].str.upper(), day=t["day"].astype(str)),
        lambda t: t.assign(day=t["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        lambda t: t.assign(
            kind=pd.Series(
                [
                    k if k in ("city", "road") else [None, np.nan, pd.NA][i % 3]
                    for i, k in enumerate(t["kind"].fillna(""))
                ],
                dtype=object,
            )
        ),
        lambda t: t.iloc[:, ::-1].set_axis([0] * N),
        lambda t: t.to_dict("records"),
        lambda t: pytest.importorskip("pyarrow") and t.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_the_same_table_in_other_types(change):
    np.testing.assert_allclose(gram(change(TABLE)), K(TABLE), rtol=1e-9)
    np.testing.assert_allclose(K(TABLE, change(TABLE)), K(TABLE), rtol=1e-9)


@pytest.mark.parametrize(("factor", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_units_and_offsets_do_not_matter(factor, offset):
    table = TABLE.assign(debt=TABLE["debt"] * factor + offset)
    np.testing.assert_allclose(gram(table), K(TABLE), rtol=1e-4)


def test_a_stray_value_does_not_hide_its_column():
    X = pd.DataFrame(random.normal(size=(200, 2)), columns=["a", "b"])
    positive = X["a"] > 0
    X.loc[0, "a"] = 999_999_999
    assert cross_val_score(kl.SVC(kl.TableKernel()), X, positive).mean() > 0.95


def test_constant_columns_alone_give_a_constant_kernel():
    assert (gram(TABLE[["shop"]]) == 3).all()


@pytest.mark.parametrize("machine", MACHINES)
def test_every_machine_predicts_rows_alike_in_any_company_and_after_saving(machine, tmp_path):
    model = machine(kl.TableKernel()).fit(TABLE, y)
    method = next(m for m in ("decision_function", "transform", "predict") if hasattr(model, m))
    expected = getattr(model, method)(TABLE[:5])
    if is_classifier(model):
        assert model.score(TABLE, y) > 0.8

    assert b"kernellab.engine" not in pickle.dumps(model)
    joblib.dump(model, tmp_path / "model")
    loaded = getattr(kl.load_model(tmp_path / "model"), method)
    extreme = TABLE[:1].assign(debt=1e12, kind="tandem", day=pd.NaT)
    new = pd.concat([TABLE[:5], extreme]).drop(columns="job_id").assign(extra="x").iloc[:, ::-1]
    np.testing.assert_allclose(loaded(new)[:5], expected, atol=1e-9)
    np.testing.assert_allclose(loaded(new[:1]), expected[:1], atol=1e-9)
    assert np.isfinite(loaded(pd.DataFrame(np.nan, [0], TABLE.columns))).all()


def test_a_weight_is_the_same_as_copies():
    table, weights = TABLE[["debt", "kind"]], np.arange(N) % 3
    model = kl.KernelRidge(kl.TableKernel())
    copied = clone(model).fit(table.loc[table.index.repeat(weights)], y.repeat(weights))
    np.testing.assert_allclose(model.fit(table, y, weights).predict(table), copied.predict(table))


def test_the_width_is_searched_and_roles_are_obeyed_inside_other_algebra():
    model = kl.SVC(kl.TableKernel({"job_id": "number", "note": "ignore"}) + 1)
    search = GridSearchCV(model, {"kernel__k1__scale": [0.01, 1]}).fit(TABLE, y)
    assert search.best_params_ == {"kernel__k1__scale": 1}
    printed = repr(search.best_estimator_.kernel_)
    assert ".on('job_id')  # number: set in roles" in printed
    assert "# 'note', ignore: set in roles" in printed
    assert ".on('note')" not in printed


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: kl.TableKernel({"debt": "float"}), "must be one of"),
        (lambda: gram(TABLE, roles={"dept": "number"}), "no column 'dept'"),
        (lambda: gram(TABLE, roles={"kind": "number"}), "row 1 of column 'kind', 'city'"),
        (lambda: gram(TABLE, roles={"day": "number"}), "column 'day', .* is no number"),
        (lambda: gram(TABLE, roles={"debt": "date"}), "row 1 of column 'debt'"),
        (lambda: gram(TABLE.assign(debt=["n.d.", *map(str, range(59))])), "'n.d.' is no number"),
        (lambda: gram(TABLE.assign(debt=["1,250", "980"] * 30)), "either decimal mark"),
        (lambda: gram(TABLE.assign(tags=[["a"]] * N)), "'tags' holds list"),
        (lambda: gram(TABLE[["debt", "debt"]]), "two columns called 'debt'"),
        (lambda: gram(TABLE[["job_id"]].assign(id=range(N))), "Every column is left out"),
        (lambda: K(TABLE, TABLE.drop(columns="kind")), "no column 'kind'"),
        (lambda: K(TABLE, TABLE.assign(debt=np.inf)), "row 0 of column 'debt'"),
        (lambda: K(TABLE, TABLE.assign(day="03/04/2026")), "order of day, month"),
        (lambda: kl.TableKernel().fitted_to(np.eye(3))(np.eye(3), np.eye(4)), "expecting 3"),
    ],
)
def test_refusals_name_their_cause(attempt, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        attempt()


def test_a_gaussian_process_learns_the_weights_that_are_written():
    X = pd.DataFrame(np.random.default_rng(1).normal(size=(N, 2)), columns=["signal", "noise"])
    k = kl.TableRBF(1.0 * kl.Number().on("signal") + 1.0 * kl.Number().on("noise"))
    process = kl.GaussianProcessRegressor(k).fit(X, np.sin(2 * X["signal"]))
    signal, noise = process.kernel_.kernel.parts
    assert signal.factor > 20 * noise.factor


@pytest.mark.parametrize("kind", [int, float, str])
def test_truth_values_may_come_back_in_another_form(kind):
    table, labels = pd.DataFrame({"member": [True, False] * 10}), [1, 0] * 10
    assert kl.SVC(kl.TableKernel()).fit(table, labels).score(table.astype(kind), labels) == 1


VALUES = np.random.default_rng(2).integers(100, 900_000, N) / 100
DAYS = pd.Timestamp("2026-01-01") + pd.to_timedelta(VALUES.round(), "D")


@pytest.mark.parametrize(
    ("texts", "values", "later"),
    [
        ([f"${x:,.2f}" for x in VALUES], VALUES, {"$1,250": 1250}),
        (
            [f"({x:.2f})" if x < 900 else f"{x:.2f}" for x in VALUES],
            np.where(VALUES < 900, -VALUES, VALUES),
            {"(3)": -3},
        ),
        ([f"{x}%" for x in VALUES], VALUES / 100, {"NA": np.nan}),
        ([f"{x} kg".replace(".", ",") for x in VALUES], VALUES, {"1,250 kg": 1.25}),
        (DAYS.strftime("%d.%m.%Y"), DAYS, {"03.04.2030": pd.Timestamp("2030-04-03")}),
        (DAYS.strftime("%m/%d/%Y"), DAYS, {"03/04/2030": pd.Timestamp("2030-03-04")}),
    ],
)
def test_decorated_cells_of_a_dataframe_are_read_as_in_a_file(texts, values, later):
    written = pd.read_csv(io.StringIO(pd.DataFrame({"x": texts}).to_csv(index=False)))
    clean = pd.DataFrame({"x": values})
    k, expected = kl.TableKernel().fitted_to(written), kl.TableKernel().fitted_to(clean)
    np.testing.assert_allclose(k(written), expected(clean), rtol=1e-9)
    # One new row may not show how it is written, so the kernel remembers.
    new, meant = pd.DataFrame({"x": list(later)}), pd.DataFrame({"x": list(later.values())})
    np.testing.assert_allclose(eval(repr(k), vars(kl).copy())(clean, new), expected(clean, meant))


def test_a_column_that_was_kept_as_text_is_not_refused_again():
    file = io.StringIO("chromosome,b\n" + "\n".join(f"{c},x" for c in [*range(1, 9), "X"] * 3))
    roles = kl.TableKernel().fitted_to(read_table(file, text=["chromosome"])).roles
    assert roles.loc["chromosome", "role"] == "category"


@pytest.mark.parametrize(
    "values",
    [
        ["4", "6", "8", "rotary"],
        ["5+", "2", "<1", "none at all"],
        ["38:31:00", "22:07", "41:05:00"],
    ],
)
def test_the_advice_for_a_column_of_mixed_cells_works(values):
    table = pd.DataFrame({"x": values * 3})
    with pytest.raises(ValueError, match="of column 'x'") as refusal:
        gram(table)
    roles = ast.literal_eval(re.search(r"roles=({.*?})", str(refusal.value))[1])
    np.testing.assert_array_equal(gram(table, roles=roles) == 3, np.equal.outer(*[values * 3] * 2))


def test_a_race_clock_keeps_its_unit_in_rows_that_do_not_show_it():
    k = kl.TableKernel().fitted_to(pd.DataFrame({"t": ["9:47", "00:34.9", "2:00"]}))
    written, meant = pd.DataFrame({"t": ["9:47"]}), pd.DataFrame({"t": [pd.Timedelta(seconds=587)]})
    assert k(written, meant)[0, 0] == pytest.approx(3)


def test_a_counter_is_known_in_a_shuffled_part_of_the_rows():
    table = TABLE[["debt"]].assign(row=np.arange(N) + 1).sample(20, random_state=0)
    assert kl.TableKernel().fitted_to(table).roles.loc["row", "role"] == "ignore"


def test_a_code_matches_its_number_unless_the_column_tells_them_apart():
    codes, later = pd.DataFrame({"c": ["007", "012", "A"]}), pd.DataFrame({"c": [7, 12]})
    k = kl.TableKernel().fitted_to(codes)
    np.testing.assert_array_equal(k(codes, later), k(codes)[:, :2])
    assert gram(pd.DataFrame({"c": ["007", "7"]}))[0, 1] < 3


def test_durations_and_plain_numbers_are_not_compared():
    seconds = pd.DataFrame({"wait": VALUES})
    durations = seconds.apply(pd.to_timedelta, unit="s")
    for first, later in [(durations, seconds), (seconds, durations)]:
        with pytest.raises(TypeError, match="durations and plain numbers"):
            kl.KernelRidge(kl.TableKernel()).fit(first, y).predict(later)


def sample(seed, n, **columns):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"x": rng.normal(size=n), "c": rng.choice([*"abc"], n), **columns})


def drift(X, Y):
    return kl.mmd_test(X, Y, kl.TableKernel(), random_state=0)


@pytest.mark.parametrize("name", ["postcode", "PLZ", "area_id"])
@pytest.mark.parametrize("kind", [int, str, "{:06}".format])
@pytest.mark.parametrize("step", [1, 3])
def test_postcodes_that_do_not_overlap_are_drift(name, kind, step):
    codes = np.random.default_rng(0).integers(40, size=(2, 200)) * step + [[10_000], [20_000]]
    X, Y = (sample(seed, 200, **{name: list(map(kind, codes[seed]))}) for seed in (0, 1))
    assert drift(X, Y).pvalue == 0.001


@pytest.mark.parametrize("name", ["visit", "customer_id"])
@pytest.mark.parametrize("kind", [int, "P{:03}".format])
@pytest.mark.parametrize("start", [1, 41, 5001])
def test_the_numbering_of_rows_is_no_drift(name, kind, start):
    X = sample(0, 40, **{name: list(map(kind, range(1, 41)))})
    Y = sample(1, 90, **{name: list(map(kind, range(start, start + 90)))})
    assert drift(X, Y).pvalue == drift(sample(0, 40), sample(1, 90)).pvalue > 0.05


def test_two_random_halves_of_a_numbered_table_are_no_drift():
    table = sample(0, 120, visit=range(120)).sample(frac=1, random_state=0)
    assert drift(table[:60], table[60:]).pvalue > 0.05


@pytest.mark.parametrize(
    "levels", [["1. Never married", "2. Married", "3. Widowed"], ["1.SW", "3.NL"]]
)
def test_numbered_levels_are_categories(levels):
    table = pd.DataFrame({"status": levels * 10})
    assert kl.TableKernel().fitted_to(table).roles["role"].tolist() == ["category"]
