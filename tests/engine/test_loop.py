import math
from itertools import pairwise

import numpy as np
import pytest
from engine.support import descend, named, table
from pytest import approx

from gdtui.common.errors import InputError
from gdtui.engine import Descent, judge, plan, steps_needed
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS

X, Y = np.c_[np.ones(4), [1, 2, 3, 4]], np.array([3.0, 5, 6, 9])


def line_gradient(w, rows=slice(None)):
    return 2 * X[rows].T @ (X[rows] @ w - Y[rows]) / len(Y[rows])


@pytest.mark.parametrize(("method", "beta"), [("gd", 0), ("momentum", 0.7)])
def test_steps_are_the_textbook_update(method, beta):
    w = velocity = np.zeros(2)
    trace = descend("line", method=method, alpha=0.05, beta=beta, decay=0.1, steps=20)
    for k in range(20):
        velocity = beta * velocity + line_gradient(w)
        w = w - 0.05 / (1 + 0.1 * k) * velocity
        assert trace.points[k + 1] == approx(w, rel=1e-13)


def test_sgd_visits_every_row_once_a_pass_in_a_new_order():
    points = descend("line", method="sgd", alpha=0.01, steps=20, stop="none").points
    rows = [
        next(i for i in range(4) if np.allclose(w - 0.01 * line_gradient(w, [i]), after))
        for w, after in pairwise(points)
    ]
    passes = [tuple(rows[first : first + 4]) for first in range(0, 20, 4)]
    assert all(sorted(order) == [0, 1, 2, 3] for order in passes)
    assert len(set(passes)) > 1


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_a_batch_gives_the_mean_gradient_of_its_rows(model):
    y, w, rows = np.array([0.0, 1, 0, 1]), np.array([0.3, -0.7]), np.array([3, 0, 2])
    scores = X[rows] @ w
    errors = 2 * (scores - y[rows]) if model == "linear" else 1 / (1 + np.exp(-scores)) - y[rows]
    problem = table(X[:, 1], y, model=model)
    assert problem.evaluate_rows(w, rows)[1] == approx(X[rows].T @ errors / 3)


def test_the_seed_decides_all_that_is_random():
    def end(seed):
        return descend("line", method="sgd", start="random", steps=9, seed=seed).points.tolist()

    assert end(1) == end(1) != end(2)


def test_newton_takes_the_shortest_solution_when_the_hessian_is_singular():
    assert descend("(x + 2y)^4", method="newton", start=(1, 1)).points[1] == approx([0.8, 0.6])


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("line", {"alpha": 0.001}),
        ("bowl", {"alpha": 0.11}),
        ("penguins", {"alpha": 2e-5}),
        ("x^2 - y^2", {"alpha": 0.2, "start": (1, 0)}),
        ("x^2 + y", {"alpha": 0.001, "start": (1, 0)}),
    ],
)
def test_leaps_agree_with_literal_steps(source, given):
    trace = descend(source, stop="none", steps=3_000, **given)
    w, literal = trace.plan.start, []
    for _ in range(trace.steps + 1):
        literal.append(w)
        w = w - given["alpha"] * trace.plan.space.gradient(w)
    np.testing.assert_allclose(trace.points, literal, rtol=1e-9, atol=1e-300)
    assert trace.steps == 3_000 or not math.isfinite(trace.plan.space.loss(w))


def test_rules_fire_at_the_right_step_within_a_leap():
    ratio = 1 - 2e-3
    assert descend("parabola", alpha=1e-3).steps == math.ceil(math.log(1e-6, ratio))
    by_slope = descend("parabola", alpha=1e-3, stop="gradient", tol=1e-3)
    assert by_slope.steps == math.ceil(math.log(1e-3 / 2, ratio))


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("line", {"alpha": 0.05}),
        ("two-wells", {"alpha": 0.01}),
        ("two-wells", {"method": "momentum"}),
        ("x^2 - y^2", {"alpha": 0.1, "start": (1, 0)}),
        ("two-weights", {"method": "sgd", "steps": 300}),
        ("rosenbrock", {"method": "newton", "stop": "loss"}),
    ],
)
def test_stepping_one_at_a_time_gives_the_same_run_and_verdicts(source, given):
    whole = descend(source, **given)
    trace, early = Descent(plan(named(source), whole.plan.settings)), {}
    while not trace.done:
        if trace.steps < 30:
            early[trace.steps] = judge(trace)
        trace.extend(trace.steps + 1)
    np.testing.assert_allclose(trace.points, whole.points, rtol=1e-13)
    assert early == {step: judge(whole, step) for step in early}


def test_a_step_that_is_never_reached_cannot_spoil_a_run():
    trace = descend("sqrt(abs(x))", alpha=2, start=1)  # lands on the cusp, which has no slope
    assert (trace.steps, judge(trace).outcome) == (1, "converged")


def test_a_cancelled_run_resumes():
    def cancel(doing, fraction):
        if fraction > 0.1:
            raise KeyboardInterrupt

    whole = descend("line", method="sgd", steps=500, stop="none")
    trace = Descent(whole.plan)
    with pytest.raises(KeyboardInterrupt):
        trace.extend(500, cancel)
    so_far = trace.points
    trace.extend(500)
    assert 0 < len(so_far) < 500
    assert (trace.points == whole.points).all()
    assert (so_far == whole.points[: len(so_far)]).all()


def test_what_gdtui_chooses():
    problem = table([1, 2, 3, 4], Y)
    assert plan(problem, Settings()).choices == ("Standardised the features.", "Chose α 0.5.")
    assert plan(problem, Settings()).space is plan(problem, Settings(alpha=1, scale=True)).space
    assert plan(problem, Settings(alpha=0.1)).space is problem
    assert plan(problem, Settings(scale=False)).alpha == 0.1
    assert plan(problem, Settings("newton")).alpha == 1
    solved = plan(problem, Settings("lstsq", alpha=3, scale=True))
    assert (solved.alpha, solved.scaled) == (None, False)


def test_starts_are_in_the_datas_units():
    trace = descend("penguins", start=(3, 0.1), steps=0)
    assert trace.params(0).tolist() == [3, 0.1]
    assert trace.losses[0] == approx(named("penguins").loss(np.array([3, 0.1])))


def test_a_random_start_is_in_the_domain():
    assert descend("log(x - 5000) + sqrt(y)", steps=0).params(0)[0] > 5000


@pytest.mark.parametrize(
    ("source", "given", "message"),
    [
        ("bowl", {"method": "sgd"}, "rows"),
        ("bowl", {"scale": True}, "--scale"),
        ("rosenbrock", {"method": "lstsq"}, "quadratic"),
        ("penguin-sex", {"method": "lstsq"}, "quadratic"),
        ("x^2 - y^2", {"method": "lstsq"}, "no minimum"),
        ("line", {"start": (1, 2, 3)}, "2 parameters"),
        ("log(x)", {"start": -1}, "undefined"),
        (table(np.eye(60), np.ones(60)), {"steps": 1_000_000}, "50 million"),
    ],
)
def test_settings_that_cannot_apply(source, given, message):
    with pytest.raises(InputError, match=message):
        descend(source, **given)


@pytest.mark.parametrize(
    ("source", "alphas"),
    [
        ("bowl", [1e-3, 0.01, 0.05, 0.09, 0.1, 0.11]),
        ("two-weights", [1e-3, 0.01, 0.016, 0.017]),
        ("two-wells", [0.01, 0.1, 0.3, 1]),
    ],
)
def test_steps_needed_are_the_steps_taken(source, alphas):
    traces = [descend(source, alpha=alpha) for alpha in alphas]
    taken = [trace.steps if judge(trace).outcome == "converged" else np.inf for trace in traces]
    assert steps_needed(traces[0].plan, np.array(alphas)).tolist() == taken


@pytest.mark.parametrize(
    ("source", "given", "alphas"),
    [
        ("penguin-sex", {"scale": True}, [0.5, 2, 12, 18, 19, 40]),
        ("penguin-sex", {"scale": True, "method": "momentum"}, [1, 20, 50]),
        ("log(1 + x^2)", {"start": 30}, [0.05, 0.5, 1.2]),
        ("rosenbrock", {}, [0.0015, 0.003]),
    ],
)
def test_a_sweep_that_cuts_its_trials_short_is_close(source, given, alphas):
    traces = [descend(source, alpha=alpha, steps=30_000, **given) for alpha in alphas]
    taken = [trace.steps if judge(trace).outcome == "converged" else np.inf for trace in traces]
    swept = plan(named(source), Settings().changed(given))
    assert steps_needed(swept, np.array(alphas)) == approx(taken, rel=0.05)


@pytest.mark.parametrize(
    ("source", "alpha"), [("penguin-sex", 0.5), ("penguin-sex", 40), ("exp(x)", 1), ("abs(x)", 1)]
)
def test_a_sweep_takes_few_real_steps(source, alpha, monkeypatch):
    swept = plan(named(source), Settings())
    moves, evaluate = [], swept.space.evaluate
    monkeypatch.setattr(swept.space, "evaluate", lambda w: moves.append(w) or evaluate(w))
    steps_needed(swept, np.array([alpha]))
    assert 0 < len(moves) < 1_000


def test_work_is_counted_as_a_textbook_would():
    work = {method: plan(named("cars"), Settings(method)).work_per_step for method in METHODS}
    assert (work["gd"], work["sgd"]) == (392 * 6, 6)
    assert work["newton"] == work["lstsq"] == 392 * 6**2 + 6**3
