"""A verdict says what was seen, names only a tested cause, and survives its own faults."""

import shlex

import numpy as np
import pytest
from commands import gdtui
from engine.support import descend, table, verdict
from pytest import approx
from scipy.optimize import linprog

from gdtui.engine import judge, minimum, run
from gdtui.engine.numerics.minima import find
from gdtui.engine.numerics.minima.minimum import Minimum, Walls
from gdtui.engine.numerics.runs.stopping import AutoRule
from gdtui.engine.verdict import verdict as judging
from gdtui.inputs.formula.read import read_formula
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS

# A made-up table.
PURCHASES = """\
age,salary,bought
34,61000,yes
29,28000,no
33,83000,no
44,35000,no
44,71000,yes
22,80000,no
62,37000,yes
48,83000,yes
57,65000,no
22,53000,no
49,76000,yes
41,92000,yes
33,88000,no
52,67000,yes
38,53000,yes
24,48000,no
57,75000,no
66,62000,yes
64,49000,yes
66,46000,yes
19,40000,no
42,45000,no
31,68000,no
55,42000,no
60,37000,yes
25,45000,no
34,40000,no
27,39000,no
18,78000,no
57,97000,yes
"""


def result(command):
    found = gdtui("run", *shlex.split(command), "--json").json
    assert found["finding"] != "analysis-failed"
    return found


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("lstsq", "sgd")])
@pytest.mark.parametrize("flags", ["", "--start 1 --alpha 0.1 --steps 100"])
def test_a_cusp_gets_a_verdict(method, flags):
    flags = flags.replace("--alpha 0.1", "") if method == "cg" else flags
    found = result(f"sqrt(abs(x)) --method {method} {flags}")
    assert found["loss"] == approx(abs(found["params"][0]) ** 0.5)


@pytest.mark.parametrize(
    "command",
    [
        "x^2-y^2 --start 1,0 --method momentum",
        "x^2-y^2 --start 1,0 --method adam --alpha 0.1",
        "x^2+y^4-y^2 --start 1,0 --method momentum",
        "(x*y-1)^2 --start 1,-1 --method momentum --alpha 0.1 --beta 0.5 --stop none",
        "x*y --start 1,1 --method newton --line-search backtracking",
    ],
)
def test_a_run_at_rest_on_a_saddle_is_stuck(command):
    found = result(command)
    assert (found["outcome"], found["finding"]) == ("saddle-or-maximum", "saddle")
    assert found["params"] == approx([0, 0], abs=0.01)


def test_a_run_that_is_bound_for_a_saddle_does_not_keep_falling():
    assert result("x^2-y^2 --start 1,0 --alpha 0.1 --steps 5")["outcome"] == "unfinished"


@pytest.mark.parametrize(
    "command",
    [
        "sin(x+y)+(x-y)^2-1.5x+2.5y+1 --start -2,3 --method momentum",
        "sin(x)+0.5x --start 1 --method momentum",
        "max(0,1-x)+0.1x^2 --start 0.3 --steps 10 --stop loss",
    ],
)
def test_a_run_that_never_arrives_has_no_forecast_and_has_not_settled(command):
    found = result(command)
    assert found["steps_to_go"] is None
    assert found["finding"] not in ("saddle", "ringing")


@pytest.mark.parametrize(
    "command",
    [
        "(x+2y-7)^2+(2x+y-5)^2 --start -5,6 --method rmsprop --alpha 0.01 --steps 2000",
        "sqrt(x^2+y^2) --start 1,2.6 --method adam --alpha 0.01",
    ],
)
def test_a_run_that_arrived_and_bounces_is_advised_within_its_method(command):
    found = result(command)
    assert found["finding"] == "not-settling"
    fixed = gdtui("run", *found["fix"], "--json").json
    assert (fixed["method"], fixed["outcome"]) == (found["method"], "converged")


@pytest.mark.parametrize("method", ["gd", "momentum", "adagrad", "rmsprop", "adam", "newton"])
def test_a_rate_is_too_small_only_if_a_larger_one_ends_lower(method):
    given = {"method": method, "steps": 60}
    found = verdict("two-weights", alpha=1e-4, **given)
    assert found.finding == "timid" and "method" not in found.fix
    larger = descend("two-weights", alpha=found.facts["better"], **given)
    assert larger.plan.alpha > 1e-4 and larger.losses[-1] < found.facts["loss"]


@pytest.mark.parametrize(
    "command",
    [
        "5sqrt(x^2+(y+2)^2) --start 3,-5 --method bfgs --alpha 0.1 --steps 100 --stop gradient",
        "0.1sqrt((x-10)^2+y^2)+3 --start 12.64,2.35 --method cg --steps 2000 --stop loss",
        "'-20exp(-0.2sqrt(0.5(x^2+y^2)))-exp(0.5(cos(2pi x)+cos(2pi y)))' --start 2,2 --method cg",
    ],
)
def test_the_tip_of_a_cone_is_one_minimum_and_a_run_stays_on_it(command):
    assert result(command)["finding"] == "local-minimum"


def test_weight_decay_is_named_when_it_holds_a_run_back():
    found = result("(x-3)^2 --start 0 --method adamw --alpha 0.05 --weight-decay 2")
    assert (found["finding"], found["params"]) == ("held-away", approx([0.5], rel=0.01))
    assert gdtui("run", *found["fix"], "--json").json["params"] == approx([3])


EASOM = "-cos(x)cos(y)exp(-((x-pi)^2+(y-pi)^2))"
ACKLEY = "-20exp(-0.2sqrt(0.5((x-1)^2+(y-1)^2)))-exp(0.5(cos(2pi x)+cos(2pi y)))"
LEVI = "sin(3pi x)^2+(x-1)^2(1+sin(3pi y)^2)+(y-1)^2(1+sin(2pi y)^2)"
RASTRIGIN = "5(20+(x+2)^2-10cos(2pi x)+y^2-10cos(2pi y))"
GRIEWANK = "1+(x^2+y^2)/4000-cos(x)cos(y/sqrt(2))"


@pytest.mark.parametrize(
    ("formula", "flags", "untrue"),
    [
        (EASOM, "--start -5,5.9 --alpha 0.1", "timid"),
        (ACKLEY, "--start 1.3,1.2 --steps 100 --stop gradient", "valley"),
        (LEVI, "--start 2.5,-2.1 --alpha 0.15 --steps 1", "over-limit"),
        (RASTRIGIN, "--start -6,-1 --method momentum --alpha 0.3 --steps 5", "gentle-slope"),
        (GRIEWANK, "--start 2.34,-4.2 --method adam --alpha 0.1 --stop none", "not-settling"),
        ("abs(x)", "--start 1.03 --alpha 0.1 --schedule exponential --decay 0.001", "not-settling"),
        ("sin(x)+0.5x", "--start 1.62 --alpha 0.001 --steps 3", "keeps-falling"),
        ("x^3+y^3-3x*y", "--start 2,2 --method cg", "falls-to-a-floor"),
        ("x^2+2y^2-z^2", "--start 2,-1,-1 --alpha 1 --steps 9 --decay 1", "above-limit"),
        ("-log(1+x^2)", "--start 1.1 --method cg --steps 20", "falls-to-a-floor"),
    ],
)
def test_a_cause_that_does_not_hold_is_not_named(formula, flags, untrue):
    assert result(f"'{formula}' {flags}")["finding"] != untrue


@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("given", [{}, {"alpha": 50}, {"alpha": 1e-6}, {"method": "cg"}])
def test_an_absolute_error_is_judged_against_its_minimum(features, given):
    random = np.random.default_rng(1)
    x = random.normal(size=(41, features))
    y = 2 + x.sum(axis=1) + random.standard_t(2, len(x))
    ones = np.c_[np.ones(len(x)), x]
    best = -linprog(-y, A_eq=ones.T, b_eq=0 * ones[0], bounds=(-1, 1)).eqlin.marginals
    problem = table(x, y, loss="mae")
    assert minimum(problem, 0 * best) == approx(best)
    descent = descend(problem, **given | dict(verdict(problem, **given).fix))
    assert judge(descent).finding == "global-minimum"
    assert descent.params(descent.steps) == approx(best, rel=1e-5)


def test_the_nearest_of_many_medians_is_found():
    problem = table([1, 1, 1, 1], [1, 2, 6, 9], loss="mae", intercept=False)
    assert [minimum(problem, [start])[0] for start in (0, 3, 20)] == approx([2, 3, 6])


def test_a_line_search_that_cannot_move_ends_the_run():
    found = result("abs(x-y)+0.1(x+y)^2+abs(x+2) --start 3,1 --line-search exact")
    assert found["steps"] < 1_000


def test_a_badly_scaled_minimum_is_unique():
    assert result("cars --model 'mpg = a weight^p'")["finding"] == "local-minimum"


def test_an_exponential_that_has_vanished_is_no_minimum():
    found = result("cars --model 'a + b exp(-k horsepower)' --start 20,60,3 --steps 100")
    assert found["finding"] == "plateau"


def test_a_rate_that_is_far_too_large_is_not_overfitting(tmp_path):
    (file := tmp_path / "purchases.csv").write_text(PURCHASES)
    assert result(f"{file} --alpha 0.01 --holdout 0.2 --steps 1000")["overfit"] is False


def test_steps_that_equal_the_default_were_still_given():
    assert result("moons --steps 10000")["steps"] == 10_000


def test_advice_spells_a_flag_as_it_is_typed():
    out = gdtui("run", "abs(x)+10abs(y-x)", "--line-search", "exact", "--start", "1,1").out
    assert "without --line-search" in out and "line_search" not in out


def test_only_the_penalised_loss_is_called_the_loss():
    plain, penalised = (gdtui("run", "penguin-sex", *more).out for more in ([], ["--l2", "0.1"]))
    assert "right, loss" in plain
    assert "right, cross-entropy" in penalised and "right, loss" not in penalised


PARTS = [(find, "search"), (AutoRule, "fires"), (judging, "_judge")]


@pytest.mark.parametrize(("owner", "name"), PARTS)
def test_a_fault_in_the_analysis_leaves_the_run_and_what_was_seen(owner, name, monkeypatch):
    monkeypatch.setattr(owner, name, lambda *_, **__: 1 / 0)
    descent = run(read_formula("cosh(x)"), Settings(start=(1.0,), alpha=0.1, steps=9))
    x = 1.0
    for _ in range(9):
        x -= 0.1 * np.sinh(x)
    assert descent.params(9) == approx([x])
    found = judge(descent)
    assert (found.finding, found.headline) == ("analysis-failed", "Falling")
    assert isinstance(found.facts["fault"], ZeroDivisionError)


def test_a_fault_in_the_search_of_a_scaled_fit_is_reported(monkeypatch):
    monkeypatch.setattr(find, "among_corners", lambda *_: 1 / 0)
    found = gdtui("run", "cars", "--loss", "mae", "--scale", "--steps", "5", "--json").json
    assert found["finding"] == "analysis-failed"


def test_cancelling_is_not_a_fault():
    def cancel(doing, fraction):
        raise KeyError(doing)

    descent = run(read_formula("cosh(x)"), Settings(start=(1.0,), alpha=0.001, steps=9))
    with pytest.raises(KeyError):
        judge(descent, on_progress=cancel)
    assert judge(descent).finding == "timid"


def test_no_points_have_no_nearest_minima():
    walls = Walls(np.ones((1, 1)), np.ones(1))
    valley = Minimum("minimum", np.ones(2), 0.0, level=np.eye(2)[:, :1], walls=walls)
    assert valley.nearest(np.empty((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("formula", "flags"),
    [
        ("0.1(x + y^2)", "--start 2.5,-2.7 --method cg --steps 1000"),
        ("2sqrt(1+(x-2)^2) + log(1+(y+3)^2)", "--start 4.5,-4.9 --method newton --decay 0.001"),
        ("-log(1+x^2)", "--start -4 --method bfgs --stop loss --tol 0.0001"),
    ],
)
def test_a_run_that_was_thrown_far_away_is_not_said_to_rest_on_level_ground(formula, flags):
    found = result(f"'{formula}' {flags}")
    assert abs(found["params"][0]) > 1e20 and found["outcome"] != "saddle-or-maximum"


def test_a_loss_that_has_risen_is_not_said_to_keep_falling():
    flags = "--start 0.1,-2 --method momentum --alpha 0.1 --beta 0.5"
    found = result(f"x^3-3x*y^2 {flags}")
    assert found["loss"] > 1e200 and found["outcome"] != "unbounded"


def test_a_run_at_the_tip_of_a_cone_has_converged():
    flags = "--start 0.7,2.8 --method bfgs --alpha 2 --steps 100 --stop gradient --tol 0.01"
    assert result(f"sqrt(x^2+9y^2) {flags}")["outcome"] == "converged"


def test_momentum_that_passes_exactly_over_a_saddle_has_not_settled():
    descent = descend("x^2 - y^2", start=(1, 0), method="momentum", alpha=0.5, steps=100)
    assert not descent.points[1].any() and judge(descent, 1).outcome == "unfinished"
