"""gdtui.descend, against closed forms, SciPy and the command line."""

import math
import time
from fractions import Fraction
from itertools import count

import numpy as np
import pytest
from commands import gdtui as command
from scipy.optimize import rosen, rosen_der, rosen_hess

import gdtui


def bowl(w):
    return w[0] ** 2 + 10 * w[1] ** 2


def bowl_gradient(w):
    return np.array([2 * w[0], 20 * w[1]])


def counted(f, pause=0.0):
    def function(w):
        function.calls += 1
        if pause:
            time.sleep(pause)
        return f(w)

    function.calls = 0
    return function


@pytest.mark.parametrize(
    ("problem", "settings", "flags"),
    [
        ("x^2 + 10y^2", {"start": np.array([4, 1]), "alpha": 0.9}, "--start 4,1 --alpha 0.9"),
        (
            "rosenbrock",
            {"line_search": "exact", "steps": np.int64(9)},
            "--line-search exact --steps 9",
        ),
        ("penguins", {"scale": np.False_, "method": "newton"}, "--no-scale --method newton"),
        ("bowl", {"race": ["gd:0.01", "adam"]}, "--race gd:0.01,adam"),
    ],
)
def test_the_attributes_are_the_keys_of_the_json(problem, settings, flags):
    run = gdtui.descend(problem, **settings)
    printed = command("run", problem, *flags.split(), "--json").json
    np.testing.assert_equal({key: getattr(run, key) for key in printed}, printed)
    assert isinstance(run.params, np.ndarray)
    assert str(run) == printed["verdict"]
    assert printed.keys() - {"runs"} == gdtui.Result.__annotations__.keys()


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({"alpha": -1}, "--alpha -1"),
        ({"method": "adma"}, "--method adma"),
        ({"beta": 0.9}, "--beta 0.9"),
        ({"l2": 0.1}, "--l2 0.1"),
        ({"steps": 2.5}, "--steps 2.5"),
        ({"method": "sgd", "batch": 4}, "--method sgd --batch 4"),
    ],
)
@pytest.mark.parametrize("f", ["x^2 + 10y^2", bowl])
def test_bad_input_has_the_command_lines_message(f, settings, flags):
    with pytest.raises(ValueError) as error:
        gdtui.descend(f, [4, 1], **settings)
    assert str(error.value) == command("run", "x^2 + 10y^2", *flags.split()).err.strip()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ((bowl,), {}, "needs a start"),
        ((bowl,), {"x0": [1, 2]}, "Did you mean 'start'"),
        ((bowl, [1, 2]), {"jac": bowl_gradient}, "Did you mean 'gradient'"),
        ((bowl, [1, math.nan]), {}, "not a number"),
        ((bowl, np.ones((2, 1))), {}, "flat vector"),
        ((bowl, [1, 2]), {"view": "guess"}, "needs keys"),
        ((3.0, [1, 2]), {}, "must be a function or a formula"),
        ((bowl, [1, 2], [2, 40]), {}, "gradient must be a function"),
        (("x^2", 1, bowl_gradient), {}, "Leave out gradient"),
        ((lambda w: w**2, [1, 2]), {}, "one real number"),
        ((lambda w: None, 1), {}, "returned None"),
        ((lambda w: 1j, 1), {}, "one real number"),
        ((lambda w: (bowl(w), bowl_gradient(w)), [1, 2]), {}, "one real number"),
        ((bowl, [1, 2], lambda w: [1, 2, 3]), {}, "2 in all"),
        ((lambda w: np.log(w[0]), -1), {}, "undefined or too large at the start"),
        ((bowl, [1, 2]), {"method": "lstsq"}, "quadratic"),
    ],
)
def test_mistakes_that_only_python_allows(arguments, settings, message):
    with pytest.raises(ValueError, match=message):
        gdtui.descend(*arguments, **settings)


@pytest.mark.parametrize("gradient", [bowl_gradient, None])
def test_the_path_is_that_of_the_closed_form(gradient):
    run = gdtui.descend(bowl, [4, 1], gradient, alpha=0.04, steps=30, stop="none")
    expected = [4, 1] * np.array([0.92, 0.2]) ** np.arange(31)[:, None]
    assert run.path == pytest.approx(expected, abs=1e-9)
    assert run.losses == pytest.approx(bowl(expected.T))
    assert any("differences" in note for note in run.notes) == (gradient is None)


def test_functions_may_write_to_their_argument_and_reuse_their_answer():
    buffer, start = np.zeros(2), np.array([4.0, 1.0])

    def spoiling(w):
        loss = bowl(w)
        w[:] = 99
        return loss

    def reusing(w):
        buffer[:] = bowl_gradient(w)
        w *= 0
        return buffer

    run = gdtui.descend(spoiling, start, reusing, method="bfgs")
    assert np.array_equal(run.path, gdtui.descend(bowl, start, bowl_gradient, method="bfgs").path)
    assert start.tolist() == [4, 1]


@pytest.mark.parametrize(
    "kind", [float, Fraction, np.array, np.atleast_1d, np.atleast_2d, lambda v: [v]]
)
def test_one_parameter_and_answers_of_any_shape(kind):
    run = gdtui.descend(lambda w: kind((w[0] - 3) ** 2), 0, lambda w: kind(2 * w[0] - 6))
    assert (run.outcome, run.params.tolist()) == ("converged", [pytest.approx(3)])


@pytest.mark.parametrize("gradient", [rosen_der, None])
@pytest.mark.parametrize("n", [2, 5, 12])
def test_newton_takes_the_steps_of_the_exact_hessian(gradient, n):
    w = np.linspace(0.9, 1.1, n)
    run = gdtui.descend(rosen, w, gradient, method="newton")
    assert run.path[1] == pytest.approx(w - np.linalg.solve(rosen_hess(w), rosen_der(w)), 1e-4)
    assert run.outcome == "converged"
    assert run.params == pytest.approx(np.ones(n), 1e-4)


@pytest.mark.parametrize("given", [True, False])
@pytest.mark.parametrize("n", [2, 10])
@pytest.mark.parametrize(
    ("last", "settings", "outcome"),
    [
        (3, {}, "converged"),
        (3, {"method": "adam"}, "converged"),
        (3, {"alpha": 0.4}, "diverged"),
        (3, {"alpha": 1e-5}, "unfinished"),
        (-1, {"method": "newton"}, "saddle-or-maximum"),
    ],
)
def test_verdicts_and_advice_that_works(given, n, last, settings, outcome):
    scales = np.append(np.ones(n - 1), last)
    f, gradient = (lambda w: 5 + scales @ (w - 1) ** 2), (lambda w: 2 * scales * (w - 1))
    problem = f, np.arange(n) + 2, gradient if given else None
    run = gdtui.descend(*problem, **settings)
    assert run.outcome == outcome
    if outcome in ("diverged", "unfinished"):
        assert gdtui.descend(*problem, **settings | run.remedy).params == pytest.approx(1, 1e-3)


def test_differences_suit_a_parameter_in_small_units():
    run = gdtui.descend(lambda w: np.exp(1e6 * w[0]) - 2e6 * w[0], 2e-6, method="bfgs")
    assert run.params[0] == pytest.approx(1e-6 * math.log(2), 1e-4)


class Own(Exception):
    pass


@pytest.mark.parametrize("method", ["gd", "bfgs", "adam"])
@pytest.mark.parametrize("fails", ["always", "once", "later", "on the way"])
@pytest.mark.parametrize("where", ["f", "gradient", "f alone"])
def test_an_error_on_the_run_arrives_as_it_is(method, fails, where):
    def check(w):
        calls = failing.calls
        cases = {"always": True, "once": calls == 9, "later": calls > 9, "on the way": w[0] < 1}
        if cases[fails]:
            raise Own("mine")
        return bowl_gradient(w) if where == "gradient" else bowl(w)

    failing = counted(check)
    f, gradient = {"f": (failing, bowl_gradient), "gradient": (bowl, failing)}.get(
        where, (failing, None)
    )
    with pytest.raises(Own, match="mine"):
        gdtui.descend(f, [4, 1], gradient, method=method)


@pytest.mark.parametrize("method", ["gd", "bfgs", "adam"])
@pytest.mark.parametrize(
    ("f", "best"),
    [
        (lambda w: w[0] - math.log(w[0]), 1),
        (lambda w: math.exp(w[0]) - 2 * w[0], math.log(2)),
        (lambda w: w[0] - 2 * float(w[0]) ** 0.5, 1),
        (lambda w: [(w[0] - 1) ** 2][int(abs(w[0]) > 10)], 1),
    ],
)
def test_an_error_away_from_the_run_does_not_spoil_it(f, best, method):
    run = gdtui.descend(f, 1.8, method=method)
    assert (run.outcome, run.params[0]) == ("converged", pytest.approx(best, 1e-5))
    assert len(run.figure().axes) == 2


@pytest.mark.parametrize("start", [[4], [4, 1], np.arange(12)])
def test_a_slow_function_is_called_sparingly(start):
    f = counted(lambda w: w @ w, pause=0.002)
    run = gdtui.descend(f, start, lambda w: 2 * w, alpha=0.01, steps=20)
    run.figure()
    assert run.steps == 20
    assert f.calls < 600


@pytest.mark.parametrize("settings", [{"alpha": 0.1, "steps": 20}, {"method": "adam"}, {}])
def test_many_parameters_need_no_call_for_each(settings):
    f = counted(lambda w: (w - 1) @ (w - 1))
    run = gdtui.descend(f, np.zeros(3000), lambda w: 2 * (w - 1), **settings)
    assert run.params == pytest.approx(1, abs=0.02)
    assert run.steps < 2000
    assert f.calls < 3 * run.steps + 1000


@pytest.mark.parametrize("method", ["gd", "newton", "bfgs"])
def test_a_function_that_is_too_large_to_search_still_converges(method):
    scales = np.linspace(1, 3, 40)
    f, gradient = (lambda w: scales @ (w - 1) ** 2 - 500), (lambda w: 2 * scales * (w - 1))
    run = gdtui.descend(f, np.zeros(40), gradient, method=method)
    assert (run.outcome, run.params) == ("converged", pytest.approx(1, 1e-5))
    assert run.steps < {"gd": 2000, "newton": 5, "bfgs": 50}[method]


@pytest.mark.parametrize("settings", [{}, {"alpha": 0.11}, {"method": "adam", "steps": 50}])
@pytest.mark.parametrize("n", [2, 6])
def test_a_run_does_not_depend_on_how_long_its_function_takes(monkeypatch, n, settings):
    scales = np.geomspace(1, 10, n)
    problem = (lambda w: scales @ w**2), np.ones(n), (lambda w: 2 * scales * w)
    runs = []
    for seconds in (1e-6, 1):
        monkeypatch.setattr("gdtui.api.function.perf_counter", count(0, seconds).__next__)
        runs.append(gdtui.descend(*problem, **settings))
    quick, slow = runs
    assert np.array_equal(quick.path, slow.path)
    assert (quick.alpha, quick.outcome, quick.finding) == (slow.alpha, slow.outcome, slow.finding)
    assert not slow.remedy
