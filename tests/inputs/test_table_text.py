"""Text columns, label targets and held-out rows."""

import io

import numpy as np
import pandas as pd
import pytest

from gdtui.common.errors import InputError
from gdtui.inputs.load import load
from gdtui.settings import Settings


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(2, 60)).round(2)
TOWN = RANDOM.choice(["york", "ayr", "hull"], 60)
KIND = np.repeat(["a", "b", "c"], [30, 20, 10])


def test_text_is_coded_as_pandas_codes_it(read):
    text = table(town=TOWN, x=X, kind=KIND, y=Y)
    expected = pd.get_dummies(pd.read_csv(io.StringIO(text)), prefix_sep="=", drop_first=True)
    data = read(text).problem.data
    assert data.feature_names == ("town=hull", "town=york", "x", "kind=b", "kind=c")
    assert (data.features == expected[list(data.feature_names)].to_numpy(float)).all()


@pytest.mark.parametrize(
    "other",
    [
        [f"name {row % 13}" for row in range(60)],
        [f"PC {row}" if row % 4 == 0 else 1000 + row for row in range(60)],
        ["A/5 21171", "PC 17599", *range(58)],
        ["check", "odd", "odd", *[""] * 57],
        ["same"] * 60,
    ],
    ids=["13 values", "tickets", "two tickets", "remarks", "constant"],
)
def test_other_text_is_left_out_aloud(read, other):
    loaded = read(table(other=other, x=X, y=Y))
    assert (loaded.features, loaded.problem.rows) == (("x",), 60)
    assert "'other'" in " ".join(loaded.notes)


def test_a_named_column_may_have_hundreds_of_values(read):
    text = table(code=[f"c{row % 300}" for row in range(600)], y=range(600))
    assert len(read(text, x="code").problem.names) == 300
    with pytest.raises(InputError, match="over 2,000"):
        read(table(code=[f"c{row}" for row in range(2100)], y=range(2100)), x="code")


def test_numbers_and_none_can_be_among_the_values(read):
    text = table(kids=["0", "1", "3+"] * 20, pain=["None", "mild", "bad", "mild"] * 15, y=Y)
    assert read(text).problem.names == ("b", "kids=1", "kids=3+", "pain=mild", "pain=None")


@pytest.mark.parametrize(
    ("last", "settings", "model", "target"),
    [
        (KIND, {}, "softmax", "last"),
        (KIND == "a", {}, "logistic", "last"),
        ((KIND == "a") * 1, {}, "logistic", "last"),
        ((KIND == "a") * 1, {"method": "lstsq"}, "linear", "last"),
        ((KIND == "a") * 1, {"loss": "mse"}, "linear", "last"),
        ((KIND == "a") * 2, {}, "linear", "last"),
        ((KIND == "a") * 1, {"model": "network"}, "network", "last"),
        (KIND, {"model": "linear"}, "linear", "size"),
        (KIND, {"loss": "sse"}, "linear", "size"),
        ([f"n{row}" for row in range(60)], {}, "linear", "size"),
    ],
)
def test_the_target_and_the_model_choose_each_other(read, last, settings, model, target):
    fit = read(table(x=X, size=Y, last=last), **settings).problem
    assert (fit.settings.model, fit.data.target_name) == (model, target)


def test_a_misspelt_label_is_not_a_new_class(read):
    text = table(x=X, y=["yes", "no"] * 29 + ["yse", "no"])
    with pytest.raises(InputError, match="Line 60 has 'yse'"):
        read(text)
    assert len(read(text, model="softmax").problem.data.labels) == 3


def test_spellings_of_one_value_are_joined_and_a_likely_slip_is_named(read):
    loaded = read(table(town=["York.", " YORK", "yrok", *TOWN[3:]], y=Y))
    assert loaded.problem.names == ("b", "town=hull", "town=York.", "town=yrok")
    assert "Line 4 has 'yrok'" in " ".join(loaded.notes)


def test_a_table_of_words_alone(read):
    text = table(town=TOWN, kind=KIND)
    assert read(text).problem.data.feature_names == ("town=hull", "town=york")
    assert read(text).problem.rows == read(text.partition("\n")[2]).problem.rows == 60


@pytest.mark.parametrize(
    ("heading", "values", "used"),
    [
        ("id", RANDOM.permutation(60) * 7, False),
        ("customer_id", [*range(58), 3, 4], False),
        ("id", np.arange(60) % 5, True),
        ("index", X, True),
        ("", range(1960, 2020), True),
        ("year", range(1960, 2020), True),
        ("paid", range(60), True),
    ],
)
def test_an_identifier_needs_its_heading_and_its_values(read, heading, values, used):
    assert len(read(table(**{heading: values}, x=X, y=Y)).features) == 1 + used


@pytest.mark.parametrize(
    ("copy", "y", "told"),
    [
        (Y * 1.8 + 32, Y, True),
        (Y + RANDOM.normal(0, 1e-3, 60), Y, False),
        (np.where(KIND == "a", "dead", "alive"), (KIND == "a") * 1, True),
        (np.searchsorted(["a", "b", "c"], KIND), KIND, True),
        (Y, KIND, False),
    ],
)
def test_a_feature_that_reproduces_the_target_is_named(read, copy, y, told):
    notes = read(table(x=X, copy=copy, y=y)).notes
    assert any(note.startswith("'copy'") for note in notes) == told


def test_a_share_is_held_out_of_each_class_by_the_seed(read):
    text = table(x=np.arange(60) / 2, kind=KIND)
    fit, same, other = (read(text, holdout=0.2, seed=seed).problem for seed in (0, 0, 1))
    assert np.bincount(fit.held_out.target.astype(int)).tolist() == [6, 4, 2]
    rows = np.concatenate([fit.data.features, fit.held_out.features]).ravel()
    assert sorted(2 * rows) == list(range(60))
    assert (fit.held_out.features == same.held_out.features).all()
    assert (fit.held_out.features != other.held_out.features).any()


def test_held_out_rows_do_not_shape_the_fit(read):
    x = np.arange(60) / 2
    fit = read(table(x=x, town=TOWN, y=Y), holdout=0.25).problem
    held = np.isin(x, fit.held_out.features[:, 0])
    towns = np.where(held & (x < 15), "aberdeen", TOWN)
    other = read(table(x=x + 999 * held, town=towns, y=Y - 99 * held), holdout=0.25)
    assert other.problem.names == fit.names
    assert other.problem.standardised.loss(np.ones(4)) == fit.standardised.loss(np.ones(4))
    assert len(other.problem.held_out.target) == (held & (x >= 15)).sum()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"holdout": 0.001}, "none"), ({"holdout": 0.2, "test": "a.csv"}, "one of them")],
)
def test_held_out_settings_that_cannot_work(read, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(table(x=X, y=Y), **settings)


@pytest.fixture
def tested_on(tmp_path):
    def tested_on(text):
        (tmp_path / "train.csv").write_text(table(x=X, town=TOWN, kind=KIND))
        (tmp_path / "test.csv").write_text(text)
        return load("train.csv", Settings(test="test.csv"), tmp_path).problem.held_out

    return tested_on


def test_a_second_file_is_matched_by_name_and_uses_the_training_codes(tested_on):
    held_out = tested_on("Kind;more;town;x\nc;7;York;1,5\nb;8;york;NA\nB;9;hull;2\n")
    assert held_out.features.tolist() == [[1.5, 0, 1], [2, 1, 0]]
    assert held_out.target.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,town,kind\n1,ayr,a\n2,bath,b\n", r"test\.csv: Line 3 has 'bath'"),
        ("x,town,kind\n1,ayr,d\n2,ayr,b\n", r"test\.csv: Line 2 has 'd'"),
        ("x,kind\n1,a\n2,b\n", "no column 'town'"),
    ],
)
def test_a_second_file_that_does_not_match(tested_on, text, cause):
    with pytest.raises(InputError, match=cause):
        tested_on(text)
