"""gdtui.fit, against scikit-learn and the same table in a file."""

import numpy as np
import pandas as pd
import pytest
from commands import gdtui as command
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression

import gdtui
from gdtui.common.files import ASSETS

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 3))
Y = X @ [1, -2, 3] + 5 + RANDOM.normal(size=40)


@pytest.fixture
def penguins():
    frame = pd.read_csv(ASSETS / "data" / "penguins.csv")
    frame["island"] = frame["island"].astype("category")
    frame["heavy"] = frame["bill_depth_mm"] > 17
    frame["body_mass_g"] = frame["body_mass_g"].astype("Int64")
    frame["seen"] = pd.date_range("2020-01-01", periods=len(frame))
    return frame.assign(id=range(len(frame)), same=1)


@pytest.mark.parametrize("target", ["body_mass_g", "sex", "species", "heavy"])
def test_a_frame_gives_what_its_file_gives(penguins, target, tmp_path):
    penguins.to_csv(file := tmp_path / "birds.csv", index=False)
    before = penguins.copy(deep=True)
    flags = ["--y", target, "--l2", 0.01, "--holdout", 0.2, "--method", "newton"]
    printed = command("run", file, *flags, "--json").json
    features = penguins.drop(columns=target)
    run = gdtui.fit(features, penguins[target], l2=0.01, holdout=0.2, method="newton")
    np.testing.assert_equal({key: getattr(run, key) for key in printed}, printed)

    expected = command("run", file, *flags, "--predict", file, "--json").json["predictions"]
    predicted = run.predict(penguins[penguins.columns[::-1]])
    assert [None if pd.isna(each) else each for each in predicted] == pytest.approx(expected)
    assert list(run.predict(features.iloc[5])) == pytest.approx([expected[5]])
    pd.testing.assert_frame_equal(penguins, before)


@pytest.mark.parametrize("cell", [np.inf, "oops"])
def test_a_bad_cell_has_the_files_message(cell, tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2, cell, 4, 5], "y": [1, 3, 2, 5, 4]})
    frame.to_csv(file := tmp_path / "bad.csv", index=False)
    with pytest.raises(ValueError) as error:
        gdtui.fit(frame, "y")
    assert command("run", file).err == f"bad.csv: {error.value}\n"


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "kind",
    [
        np.array,
        np.asfortranarray,
        np.ndarray.tolist,
        np.matrix,
        pd.DataFrame,
        lambda x: x.astype(object),
        lambda x: x.astype(str),
        lambda x: dict(zip("abc", x.T, strict=True)),
        lambda x: np.rec.fromarrays(x.T),
    ],
)
@pytest.mark.parametrize("y", [Y, list(Y), Y[:, None], pd.Series(Y), pd.DataFrame({"t": Y})])
def test_every_kind_of_table_gives_the_least_squares_fit(kind, y):
    run, theirs = gdtui.fit(kind(X), y, method="lstsq"), LinearRegression().fit(X, Y)
    assert run.params == pytest.approx([theirs.intercept_, *theirs.coef_], 1e-12)
    for rows in (kind(X[:4]), X[:4]):
        assert run.predict(rows) == pytest.approx(theirs.predict(X[:4]))
    assert run.predict(X[0]) == pytest.approx(theirs.predict(X[:1]))


def test_one_feature_and_its_gaps():
    for x in ([0, 1, None, 3], np.ma.array([0, 1, 9, 3], mask=[0, 0, 1, 0]), [0, 1, np.nan, 3]):
        run = gdtui.fit(x, [1, 3, 100, 7], method="lstsq")
        assert (run.rows, run.names[1:]) == (3, ["x"])
        assert run.predict(x) == pytest.approx([1, 3, np.nan, 7], nan_ok=True)
        assert run.predict(10) == pytest.approx([21])


def test_a_target_that_kept_the_name_of_its_feature():
    x = pd.Series([0.0, 1, 2], name="y")
    run = gdtui.fit(x, 2 * x + 1, method="lstsq")
    assert run.names[1:] == ["y"]
    assert run.predict(x) == pytest.approx([1, 3, 5])


def test_a_column_that_was_left_out_is_still_given_to_predict():
    with_ones = np.c_[np.ones(40), X]
    run = gdtui.fit(with_ones, Y, method="lstsq")
    assert run.predict(with_ones) == pytest.approx(LinearRegression().fit(X, Y).predict(X))


def test_classifiers_agree_with_scikit_learn():
    flowers, kinds = load_iris(return_X_y=True)
    theirs = LogisticRegression(C=1 / (2 * 0.01 * 150), tol=1e-10, max_iter=9999)
    settings = {"l2": 0.01, "scale": False, "method": "newton"}
    run = gdtui.fit(flowers, kinds, model="softmax", **settings)
    assert np.array_equal(run.predict(flowers), theirs.fit(flowers, kinds).predict(flowers))
    run = gdtui.fit(flowers, kinds == 2, **settings)
    chances = theirs.fit(flowers, kinds == 2).predict_proba(flowers)[:, 1]
    assert run.predict(flowers) == pytest.approx(chances, abs=1e-5)
    assert run.scores["train"]["confusion"].sum() == 150


def test_rows_to_test_on_and_the_path_in_the_datas_units():
    run = gdtui.fit(X[:30] * 100, Y[:30], test=(X[30:] * 100, Y[30:]))
    theirs = LinearRegression().fit(X[:30], Y[:30])
    assert run.scores["test"]["r2"] == pytest.approx(theirs.score(X[30:], Y[30:]), 1e-5)
    errors = run.path[:, :1] + run.path[:, 1:] @ X[:30].T * 100 - Y[:30]
    assert run.scaled
    assert run.losses == pytest.approx((errors**2).mean(axis=1))


def test_a_million_rows_keep_every_digit():
    x = 1 + np.arange(1e6) * 2.0**-40
    run = gdtui.fit(x, np.arange(1e6), method="lstsq")
    assert run.params[1] == pytest.approx(2.0**40, 1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gdtui.fit(X, Y[:-1]), "40 rows and 'y' has 39"),
        (lambda: gdtui.fit(X, X), "y must be one column"),
        (lambda: gdtui.fit(X[None], Y), "3 dimensions"),
        (lambda: gdtui.fit(iter(X), Y), "must be an array"),
        (lambda: gdtui.fit([], []), "empty"),
        (lambda: gdtui.fit([[1, 2], [3]], [1, 2]), "differ in length"),
        (lambda: gdtui.fit(X, "price"), "no column 'price'"),
        (lambda: gdtui.fit("penguins", Y), "y must name a column"),
        (lambda: gdtui.fit("penguins", test=(X, Y)), "test a file"),
        (lambda: gdtui.fit(X, Y, sheet=1), "--sheet applies to files"),
        (lambda: gdtui.fit(X, Y).predict(X[:, :2]), "2 columns, and the fit was given 3"),
        (lambda: gdtui.fit({"a": X[:, 0]}, Y).predict({"b": [1]}), "no column 'a'"),
        (lambda: gdtui.fit(list("abab"), [1, 2, 3, 4]).predict(["c"]), "no training row has"),
        (lambda: gdtui.descend("bowl").predict([1]), "needs a fit to data"),
    ],
)
def test_bad_tables(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_settings_of_methods_and_models_are_keywords():
    t = np.linspace(0, 5, 30)
    run = gdtui.fit({"t": t}, 1 + 2 * np.exp(-0.7 * t), model="a + b exp(-k t)", method="bfgs")
    found = dict(zip(run.names, run.params, strict=True))
    assert found == pytest.approx({"a": 1, "b": 2, "k": 0.7}, 1e-4)
    assert run.predict([0, 100]) == pytest.approx([3, 1], 1e-4)
    run = gdtui.fit(X, Y, loss="huber", delta=np.float32(100), method="newton")
    assert run.predict(X) == pytest.approx(LinearRegression().fit(X, Y).predict(X))
    # With no slope, a step of AdamW only shrinks the weights.
    run = gdtui.descend(
        "(x - 1)^2", 1, method="adamw", alpha=0.1, weight_decay=0.5, steps=1, stop="none"
    )
    assert run.params == pytest.approx([0.95])
