"""The held-out curves, and the verdict on overfitting."""

import numpy as np
import pytest
from commands import gdtui
from models.fits import fit_of, noisy, rows_of
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from gdtui.engine import held_out_axes, held_out_curve, judge, run


def wave(rows, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, rows)
    return rows_of(x, np.sin(3 * x) + random.normal(0, 0.2, rows))


def descend(data, held_out, **given):
    fit = fit_of(data, held_out, **given)
    return run(fit, fit.settings)


def test_the_curve_against_degree_matches_polyfit():
    train, test = wave(14, 0), wave(40, 1)
    points = list(held_out_curve(descend(train, test, degree=3, method="lstsq"), "degree"))
    assert [point.x for point in points] == list(range(1, 11))
    for point in points:
        curve = np.polynomial.Polynomial.fit(train.features[:, 0], train.target, point.x)
        errors = [
            np.mean((curve(rows.features[:, 0]) - rows.target) ** 2) for rows in (train, test)
        ]
        assert [point.train, point.test] == approx(errors, rel=1e-6)


def test_the_curve_against_the_penalty_matches_ridge():
    train, test = noisy(0, 20, 6), noisy(0, 30, 6, seed=1)
    scale = StandardScaler().fit(train.features).transform
    points = list(held_out_curve(descend(train, test, l2=0.07), "penalty"))
    assert 0.07 in [point.x for point in points]
    for point in points:
        ridge = Ridge(20 * point.x).fit(scale(train.features), train.target)
        errors = ridge.predict(scale(test.features)) - test.target
        assert point.test == approx(np.mean(errors**2))


def test_the_curve_against_steps_follows_the_run():
    descent = descend(noisy(3), noisy(3, seed=1), model="network", steps=300)
    points = list(held_out_curve(descent, "steps"))
    assert (points[0].x, points[-1].x) == (0, 300)
    assert [point.train for point in points] == approx(descent.losses[[p.x for p in points]])
    assert held_out_axes(descent.plan.problem) == ("steps", "penalty", "rows")
    assert held_out_axes(fit_of(noisy(3))) == ()


@pytest.mark.parametrize(
    ("command", "axes"),
    [
        ("wave --degree 12 --method lstsq", "steps degree penalty"),
        ("wave --degree 12 --method newton --loss sse", "steps degree penalty"),
        ("wave --model network --hidden 32 --method adam --steps 6000", "steps penalty"),
    ],
)
def test_the_remedy_for_overfitting_is_as_good_as_the_holdout_view(command, axes):
    result = gdtui("run", *command.split(), "--json").json
    assert result["overfit"] is True
    fixed = gdtui("run", *result["fix"], "--json").json
    assert fixed["overfit"] is False
    for axis in axes.split():
        view = gdtui("run", *command.split(), "--view", "holdout", "--against", axis, "--json").json
        lowest = min(point["test"] for point in view["holdout"])
        assert fixed["scores"]["test"]["loss"] <= lowest * (1 + 1e-6)
    assert fixed["scores"]["test"]["loss"] < result["scores"]["test"]["loss"] / 1.5


@pytest.mark.parametrize("classes", [0, 2])
def test_too_many_features_are_answered_with_a_penalty(classes):
    descent = descend(noisy(classes, 32, 30), noisy(classes, 200, 30, seed=1), method="newton")
    verdict = judge(descent)
    assert verdict.overfit
    assert verdict.fix["l2"] > 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_sound_fit_is_not_called_overfitted(classes, seed):
    train, test = noisy(classes, 200, seed=seed), noisy(classes, 50, seed=seed + 100)
    assert judge(descend(train, test, method="newton")).overfit is False


def test_an_exact_fit_is_not_called_overfitted():
    train, test = (rows_of(x, 2 * x + 1) for x in (np.arange(9.0), np.arange(20.0) / 3))
    assert judge(descend(train, test, degree=5, method="lstsq")).overfit is False


def test_without_held_out_rows_the_question_does_not_apply():
    assert judge(descend(wave(14, 0), None, degree=10, method="lstsq")).overfit is None


def saved(path, x, y):
    np.savetxt(path, np.c_[x, y], delimiter=",")
    return str(path)


@pytest.mark.parametrize("method", ["gd", "lstsq"])
def test_the_lasso_is_advised_when_one_of_many_features_matters(method, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 120))
    file = saved(tmp_path / "wide.csv", x, 3 * x[:, 1] + random.normal(size=60))
    result = gdtui("run", file, "--holdout", "0.3", "--method", method, "--json").json
    assert result["overfit"] and "--l1" in result["fix"]
    fixed = gdtui("run", *result["fix"], "--json").json
    assert fixed["scores"]["test"]["loss"] < result["scores"]["test"]["loss"] / 1.5


def test_a_network_that_was_stopped_early_is_not_sent_back_to_overfitting(tmp_path):
    file = saved(tmp_path / "diabetes.csv", *load_diabetes(return_X_y=True))
    flags = "--model network --method gd --holdout 0.25 --json"
    result = gdtui("run", file, *flags.split()).json
    assert result["overfit"]
    assert gdtui("run", *result["fix"], "--json").json["fix"] is None
