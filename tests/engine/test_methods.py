"""What every method, schedule and line search must do."""

import re

import numpy as np
import pytest
from engine.support import descend, named, table
from pytest import approx
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Lasso

from gdtui.common.errors import InputError
from gdtui.engine import judge, plan
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import Setup
from gdtui.settings import Settings, method_settings
from gdtui.settings.parts import LINE_SEARCHES, METHODS, SCHEDULES
from gdtui.text.lines import plain

pytestmark = pytest.mark.filterwarnings("error")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(30, 3))
Y = X @ [2, -1, 0.02] + 4 + RANDOM.normal(size=30) / 3
WITH_RATE = [name for name in METHODS if METHODS[name].has_rate]


def unbiased(method):
    return {"method": method, **dict.fromkeys(METHODS[method].biased_by, 0)}


@pytest.mark.parametrize("method", METHODS)
def test_its_default_converges_to_the_least_squares_fit(method):
    descent = descend(table(X, Y), **unbiased(method))
    best = np.linalg.lstsq(np.c_[np.ones(30), X], Y)[0]
    assert judge(descent).finding == "global-minimum"
    assert descent.params(descent.steps) == approx(
        best, 0.01 if descent.plan.uses_batches else 1e-6
    )


@pytest.mark.parametrize("method", METHODS)
def test_it_reaches_exact_zeros_under_l1_or_refuses(method):
    problem = table(X, Y, l1=0.4)
    if METHODS[method].refusal(problem):
        with pytest.raises(InputError):
            descend(problem, method=method)
        return
    descent, lasso = (
        descend(problem, scale=False, **unbiased(method)),
        Lasso(0.2, tol=1e-14).fit(X, Y),
    )
    assert judge(descent).outcome == "converged"
    assert descent.params(descent.steps) == approx([lasso.intercept_, *lasso.coef_], rel=0.01)
    assert descent.params(descent.steps)[3] == 0


@pytest.mark.parametrize("method", METHODS)
def test_it_uses_exactly_the_options_that_it_lists(method):
    def end(**given):
        return descend(table(X, Y), method=method, alpha=0.3, steps=6, **given).points[-1].tolist()

    others = {name: [0.3] for name in method_settings() if name != "grow"}
    others |= {"batch": [7], "line_search": LINE_SEARCHES}
    used = {name for name in others if any(end(**{name: each}) != end() for each in others[name])}
    assert used == set(filter(METHODS[method].uses, others))
    for name in set(others) - used:
        with pytest.raises(InputError, match=name.replace("_", "-")):
            Settings(method).refuse_idle([name])


@pytest.mark.parametrize("method", WITH_RATE)
def test_its_limit_is_where_it_stops_being_stable(method):
    limit = plan(table(X, Y), Settings(method, alpha=0.1)).rate_limit
    if limit is None:
        assert judge(descend(table(X, Y), method=method, alpha=0.1, steps=5)).outcome != "diverged"
        return
    below, above = (descend(table(X, Y), method=method, alpha=limit * k) for k in (0.97, 1.03))
    assert (judge(below).outcome, judge(above).finding) == ("converged", "above-limit")


@pytest.mark.parametrize("method", WITH_RATE)
@pytest.mark.parametrize("step", [1, 4])
def test_its_arithmetic_adds_up(method, step):
    setup = Setup("two-weights").changed({"method": method, "alpha": 0.004, "step": step})
    scene, sums = SceneBuilder().build(setup), 0
    for line in map(plain, arithmetic(scene, 100, 8)):
        if found := re.fullmatch(r"\S+ +=([-−+×/√²()\d.e ]+)= (\S+)", line):
            left, right = (text.replace("−", "-") for text in found.groups())
            left = re.sub(r"√([\d.e-]+)", r"\1**0.5", left).replace("×", "*").replace("²", "**2")
            assert eval(left) == approx(float(right), rel=1e-4, abs=1e-5), line
            sums += 1
    assert sums


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ("inverse", lambda k: 1 / (1 + 0.2 * k)),
        ("exponential", lambda k: np.exp(-0.2 * k)),
        ("cosine", lambda k: (1 + np.cos(np.pi * k / 12)) / 2),
    ],
)
def test_a_schedule_sets_each_rate(schedule, factor):
    descent = descend("x", start=0, alpha=3, schedule=schedule, decay=0.2, warmup=4, steps=12)
    k = np.arange(12)
    expected = 3 * factor(k) * np.minimum(1, (k + 1) / 4)
    assert -np.diff(descent.points[:, 0]) == approx(expected)
    assert [descent.rate_at(step) for step in range(12)] == approx(expected)
    assert len(SCHEDULES) == 3


@pytest.mark.parametrize("search", LINE_SEARCHES)
@pytest.mark.parametrize("method", ["gd", "newton", "bfgs"])
@pytest.mark.parametrize("source", ["two-wells", "sqrt(1 + x^2) + (y - 1)^2", "penguin-sex"])
def test_a_line_search_never_goes_uphill_and_converges(search, method, source):
    descent = descend(source, method=method, line_search=search, start=0.3 * ("-s" not in source))
    assert (np.diff(descent.losses) <= 1e-14).all()
    assert judge(descent).outcome == "converged"


def test_an_exact_search_finds_the_lowest_point_on_its_line():
    problem, descent = (
        named("cosh(x) + y^4"),
        descend("cosh(x) + y^4", line_search="exact", start=2),
    )
    for step, w in enumerate(descent.points[:3]):
        g = problem.gradient(w)
        best = minimize_scalar(lambda t, w=w, g=g: problem.loss(w - t * g), (0, 0.01), tol=1e-12)
        assert descent.rate_at(step) == approx(best.x, rel=1e-5)


def test_epochs_count_passes_over_the_rows():
    assert descend(table(X, Y), method="adam", batch=8, epochs=3).steps == 3 * 4
    assert descend(table(X, Y), alpha=0.01, epochs=3).steps == 3


def test_a_growing_batch_ends_as_gradient_descent():
    problem = table(X, Y)
    descent = descend(problem, method="sgd", alpha=0.01, grow=2, steps=12)
    exact = [
        np.allclose(after, w - 0.01 * problem.gradient(w))
        for w, after in zip(descent.points, descent.points[1:], strict=False)
    ]
    assert exact == [False] * 10 + [True] * 2


@pytest.mark.parametrize(
    "given",
    [
        {"method": "lstsq", "alpha": 1},
        {"line_search": "exact", "alpha": 1},
        {"method": "bfgs", "decay": 1},
        {"schedule": "cosine", "decay": 1},
        {"epochs": 2, "steps": 5},
        {"stop": "auto", "tol": 1},
        {"schedule": "exponential"},
        {"grow": 5},
    ],
)
def test_a_setting_that_would_do_nothing_is_refused_and_left_out_of_commands(given):
    settings, idle = Settings().changed(given), list(given)[-1]
    with pytest.raises(InputError, match=f"--{idle} does nothing"):
        settings.refuse_idle(given)
    assert f"--{idle}" not in settings.flags()


@pytest.mark.parametrize("method", WITH_RATE)
def test_a_narrow_pane_still_shows_each_result(method):
    scene = SceneBuilder().build(Setup("cars").changed({"method": method, "step": 40}))
    moves = [line for line in map(plain, arithmetic(scene, 46, 4)[1:]) if " − " in line]
    assert moves
    assert max(map(len, moves)) <= 46


def test_a_line_search_rests_once_the_slope_has_faded(monkeypatch):
    problem, calls = named("10softplus(-x) + 5"), []
    evaluate = problem.evaluate
    monkeypatch.setattr(problem, "evaluate", lambda w: calls.append(w) or evaluate(w))
    descent = descend(problem, line_search="exact", start=-0.5, steps=100, stop="none")
    assert judge(descent).outcome == "unbounded"
    assert len(calls) < 20_000
