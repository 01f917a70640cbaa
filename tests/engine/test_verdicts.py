import re

import numpy as np
import pytest
from engine.support import descend, from_flags, named, table, verdict

from gdtui.engine import OUTCOMES, judge, minimum, run
from gdtui.inputs.formula import read_formula

# Problem, flags, outcome, words of the cause, and the outcome of taking the advice.
CASES = [
    ("x - log(x)", "--alpha 10 --start 3", "undefined", "x = -3.667", "converged"),
    ("x - log(x)", "--method newton --start 3", "undefined", "no value", "converged"),
    ("sqrt(x)", "", "undefined", "edge", None),
    ("sqrt(x)", "--start 0", "undefined", "no slope", None),
    ("log(x)", "", "undefined", "edge", None),
    ("x^2 + y", "--method newton", "undefined", "curvature", None),
    ("x*y", "--method coordinate", "undefined", "curvature", None),
    ("penguin-sex", "--method newton --start 1", "undefined", "curvature", "converged"),
    ("bowl", "--start 0.795", "converged", "no step", None),
    ("two-wells", "--alpha 0.05", "converged", "lower one has loss -1.515", "converged"),
    ("x^3 - 3x", "--start 2", "converged", "lower elsewhere", None),
    ("sin(x)", "", "converged", "not unique", None),
    ("(x + y)^2", "", "converged", "not unique", None),
    ("(x*y - 1)^2", "", "converged", "not unique", None),
    ("x + abs(x)", "--start 1", "converged", "not unique", None),
    ("x^4", "--method newton", "converged", "the minimum at x = 0", None),
    ("(x - 1)^4 + 5", "--method newton", "converged", "the minimum at x = 1", None),
    ("x^4 - 4x^3 + 6x^2 - 4x + 1", "--method newton", "converged", "x = 1", None),
    ("abs(x)", "--start 1 --alpha 0.25", "converged", "x = 0", None),
    ("x*log(x)", "", "converged", "0.3679", None),
    ("1e-24(x - 1e12)^4 + (y - 1)^2", "--method newton", "converged", "(1e12, 1)", None),
    ("x^2 - y^2", "--alpha 0.1 --start 1,0", "saddle-or-maximum", "saddle", None),
    ("x^2 + y^4 - y^2", "--start 1,0", "saddle-or-maximum", "saddle", "converged"),
    ("two-wells", "--method newton --start 0.3", "saddle-or-maximum", "maximum", "converged"),
    ("cos(x)", "--start 0", "saddle-or-maximum", "maximum", "converged"),
    ("cos(x)", "--start 6.283185307179586 --steps 9", "saddle-or-maximum", "maximum", "converged"),
    ("x^3", "--start 1 --alpha 0.1", "saddle-or-maximum", "inflection", None),
    ("(x - 1)^3 + 5", "--start 2 --method newton", "saddle-or-maximum", "inflection", None),
    ("(y - x^2)(y - 2x^2)", "--start 0", "saddle-or-maximum", "no minimum", None),
    ("x^3 - 3x*y^2", "--start 0", "saddle-or-maximum", "no minimum", None),
    ("-exp(-x^2)", "--start 5 --steps 99", "saddle-or-maximum", "plateau", "converged"),
    ("-exp(-x^2)", "--start 1 --alpha 1000", "saddle-or-maximum", "plateau", "converged"),
    ("-exp(-x^2)", "--start 1 --method newton", "saddle-or-maximum", "plateau", "converged"),
    ("y^2 - exp(-x^2)", "--start 50", "saddle-or-maximum", "no minimum", "converged"),
    ("bowl", "--alpha 0.1000001", "diverged", "0.1000001 is above", "converged"),
    ("bowl", "--alpha 1e12", "diverged", "limit, 0.1", "converged"),
    ("bowl", "--alpha 0.2 --method momentum", "diverged", "0.19", "converged"),
    ("bowl", "--alpha 3 --method coordinate", "diverged", "limit, 2", "converged"),
    ("cars", "--alpha 0.01", "diverged", "1.04e-7", "converged"),
    ("rosenbrock", "--alpha 0.01", "diverged", "overflows", "converged"),
    ("x^4", "--alpha 1 --start 2", "diverged", "overflows", "unfinished"),
    ("sqrt(1 + x^2)", "--method newton --start 1.1", "diverged", "too flat", "converged"),
    ("penguins", "--method sgd --alpha 0.01", "diverged", "batches", "converged"),
    ("x", "", "unbounded", "for ever", None),
    ("x^3 - 3x", "--start -2", "unbounded", "this way", "converged"),
    ("x + 1/x", "--start -2", "unbounded", "this way", "converged"),
    ("x^2 - y^2", "--alpha 0.1 --start 1,1e-9", "unbounded", "for ever", None),
    ("exp(x)", "--stop loss", "unbounded", "for ever", None),
    ("exp(x)", "--alpha 1e12", "unbounded", "for ever", None),
    ("exp(x) + 5", "--method newton", "unbounded", "for ever", None),
    ("tanh(x)", "--steps 99", "unbounded", "for ever", None),
    ("1/x", "--start 1 --method newton", "unbounded", "for ever", None),
    ("1/x", "--start -1 --steps 5", "unbounded", "for ever", None),
    ("bowl", "--alpha 0.1", "oscillating", "exactly", "converged"),
    ("parabola", "--alpha 1 --stop loss", "oscillating", "fooled", "converged"),
    ("x^4", "--alpha 0.5 --start 1 --stop loss", "oscillating", "fooled", "stopped-early"),
    ("two-wells", "--alpha 0.3 --steps 999", "oscillating", "0.212", "converged"),
    ("sin(x)", "--alpha 4 --steps 999", "oscillating", "limit, 2", "converged"),
    ("abs(x) + x^2", "--start 2", "oscillating", "Bouncing", "converged"),
    ("abs(x - 1) + abs(y + 2)", "", "oscillating", "Bouncing", "converged"),
    ("abs(x)", "--alpha 0.1 --start 1.03", "oscillating", "Bouncing", "converged"),
    (
        "x^4/4 - x^2 + 2x",
        "--method newton --start 0 --steps 9",
        "oscillating",
        "0 and 1",
        "converged",
    ),
    ("penguin-sex", "--alpha 0.01 --steps 999", "oscillating", "limit", "converged"),
    ("two-weights", "--method sgd --alpha 0.005 --steps 200", "oscillating", "batch", "converged"),
    ("parabola", "--alpha 0.1 --stop loss --tol 1e-3", "stopped-early", "3.5%", "converged"),
    ("bowl", "--alpha 1e-12 --stop loss", "stopped-early", "100%", "converged"),
    ("x^4", "--start 1 --stop gradient --tol 0.01", "stopped-early", "slope", "converged"),
    ("bowl", "--steps 0", "unfinished", "no steps", "converged"),
    ("bowl", "--alpha 1e-12", "unfinished", "timid", "converged"),
    ("bowl", "--alpha 0.09999", "unfinished", "overshoots", "converged"),
    ("bowl", "--alpha 0.01 --decay 1", "unfinished", "decay", "converged"),
    ("bowl", "--alpha 0.01 --method momentum --beta 0.9999", "unfinished", "β", "converged"),
    ("bowl", "--alpha 1e-4 --method newton --steps 99", "unfinished", "timid", "converged"),
    ("two-weights", "--alpha 0.01 --steps 5", "unfinished", "ran out", "converged"),
    ("penguins", "--alpha 2e-5", "unfinished", "8.3 million", "converged"),
    ("penguins", "--alpha 2e-5 --scale", "unfinished", "timid", "converged"),
    ("cars", "--method coordinate --no-scale --steps 999", "unfinished", "axis", "converged"),
    ("rosenbrock", "", "unfinished", "valley", "converged"),
    ("x^4 + y^2", "--start 1", "unfinished", "flat", "converged"),
    ("cosh(x)", "--start 50 --steps 99", "unfinished", "timid", "converged"),
    ("sqrt(1 + x^2) + 1/(x - 1)", "--start 999 --alpha 1e-12", "unfinished", "timid", "converged"),
]


@pytest.mark.parametrize(("source", "flags", "outcome", "words", "then"), CASES)
def test_outcome_cause_and_fix(source, flags, outcome, words, then):
    settings = from_flags(flags.split())
    found = judge(run(named(source), settings))
    assert (found.outcome, found.final) == (outcome, True)
    assert words in found.cause
    assert "Try" not in found.cause
    assert len(found.text) <= 165
    assert bool(found.fix) == bool(then)
    if then:
        assert judge(run(named(source), settings.changed(found.fix))).outcome == then


def test_every_outcome_has_a_case():
    assert {case[2] for case in CASES} == set(OUTCOMES)


def test_the_words():
    text = verdict("bowl", alpha=0.11).text
    assert text == "Diverging: α 0.11 is above this bowl's limit, 0.1. Try 0.05."


def test_an_unfinished_default_run_names_a_method():
    assert verdict("rosenbrock").advice == "Try Newton."
    assert verdict("cars", scale=False).advice == "Try least squares."


def test_the_advice_for_noise_is_decay():
    found = verdict("penguins", method="sgd", alpha=0.04, scale=True, stop="none", steps=2_000)
    assert "decay" in found.fix


def noisy_table(seed, rows):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    y = x @ [2, -1, 0.5] + 4 + random.normal(size=rows)
    return x * [1, 5, 20] + [0, 3, 10], y


@pytest.mark.parametrize(("seed", "rows"), [(0, 20), (1, 100), (2, 500), (3, 2_000)])
def test_sgd_converges_at_the_rate_that_gdtui_chooses(seed, rows):
    x, y = noisy_table(seed, rows)
    trace = descend(table(x, y), method="sgd")
    assert judge(trace).outcome == "converged"
    best = np.linalg.lstsq(np.c_[np.ones(rows), x], y)[0]
    assert trace.params(trace.steps) == pytest.approx(best, rel=0.01)


def test_a_default_run_that_jitters_is_also_told_a_method_that_finishes():
    found = verdict("cars", method="sgd", batch=16)
    assert (found.outcome, "decay" in found.fix) == ("oscillating", True)
    assert found.advice.endswith("Or try least squares.")
    assert len(found.text) <= 165


@pytest.mark.parametrize("given", [{"alpha": 0.9, "scale": True}, {"alpha": 0.01}, {"alpha": 1e-3}])
def test_the_advice_for_sgd_converges(given):
    problem, given = table(*noisy_table(1, 100)), {"method": "sgd", **given}
    found = verdict(problem, **given)
    assert found.outcome in ("diverged", "oscillating")
    assert verdict(problem, **given | dict(found.fix)).outcome == "converged"


def test_advised_steps_are_a_roomy_limit():
    found = verdict("sqrt(1 + x^2)", method="newton", start=1.1, steps=3)
    assert found.advice == "Try gradient descent, for up to 100 steps."
    assert verdict("parabola", alpha=0.3, steps=3).advice == "Try 100 steps."


@pytest.mark.parametrize(
    ("source", "corner"),
    [
        ("abs(x - 1) + abs(y + 2)", [1, -2]),
        ("abs(a - 1) + abs(b - 2) + abs(c - 3) + abs(d - 4) + abs(u - a)", [1, 2, 3, 4, 1]),
    ],
)
def test_a_minimum_where_creases_meet_is_found(source, corner):
    for start in np.random.default_rng(0).normal(size=(10, len(corner))):
        assert minimum(read_formula(source), start) == pytest.approx(corner)


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("bowl", {"alpha": 1e-4}),
        ("line", {"alpha": 0.01}),
        ("penguin-sex", {"alpha": 0.5, "scale": True}),
    ],
)
def test_the_estimate_of_steps_is_close(source, given):
    cause = verdict(source, steps=500, **given).cause
    estimate = int(re.search(r"about ([\d,]+) more", cause)[1].replace(",", ""))
    assert estimate == pytest.approx(descend(source, **given).steps - 500, rel=0.15)


@pytest.mark.parametrize(
    ("alpha", "outcome", "words"),
    [
        (1e-5, "unfinished", "Crawling"),
        (0.01, "unfinished", "Falling steadily"),
        (0.09, "unfinished", "closing in"),
        (0.1, "oscillating", "Bouncing"),
        (0.11, "diverged", "Diverging"),
    ],
)
def test_a_run_in_progress(alpha, outcome, words):
    trace = descend("bowl", alpha=alpha)
    start, early = judge(trace, 0), judge(trace, 3)
    assert (start.outcome, start.advice, start.fix) == ("unfinished", "", {})
    assert (early.outcome, early.final) == (outcome, False)
    assert words in early.cause
    assert "0.795" not in early.text


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("two-wells", {"alpha": 0.05, "stop": "none"}),
        ("two-wells", {"alpha": 0.15, "start": 1.9, "stop": "none"}),
        ("two-wells", {"alpha": 0.3}),
        ("two-wells", {"method": "newton", "start": 0.3, "stop": "none"}),
        ("rosenbrock", {"method": "newton", "stop": "none"}),
    ],
)
def test_mid_run_outcome_is_as_if_the_steps_ran_out(source, given):
    trace = descend(source, steps=40, **given)
    for step in range(1, trace.steps):
        assert judge(trace, step).outcome == verdict(source, steps=step, **given).outcome


def test_one_rise_is_not_divergence():
    trace = descend("rosenbrock", method="newton")
    assert {judge(trace, step).outcome for step in range(6)} == {"unfinished"}


def test_a_relative_error_cannot_span_basins():
    trace = descend("sin(x)", alpha=1e7, start=1, steps=20, stop="none")
    assert judge(trace).outcome == "oscillating"


@pytest.mark.parametrize("method", ["gd", "newton", "coordinate", "momentum", "sgd"])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2, 3, 5, 6, 8], [0, 0, 0, 1, 1, 1]),
        ([1, 2, 3, 3, 3, 6, 8], [0, 0, 0, 1, 1, 1, 1]),
        ([[0, 1], [0, 2], [0, 3], [0, 4], [1, 1], [1, 2]], [0, 1, 0, 1, 1, 1]),
    ],
    ids=["separable", "touching", "one group pure"],
)
def test_classes_that_separate_have_no_minimum(x, y, method):
    found = verdict(table(x, y, model="logistic"), method=method, steps=100)
    assert (found.outcome, found.reason) == ("unbounded", "separable")


def test_classes_that_barely_overlap_have_one():
    problem = table([1, 2, 3, 3.001, 6, 8], [0, 0, 1, 0, 1, 1], model="logistic")
    assert verdict(problem, method="newton").outcome == "converged"


@pytest.mark.parametrize("method", ["gd", "newton", "coordinate", "momentum", "lstsq"])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1], [2]),
        ([0.1, 0.2, 0.3], [0.3, 0.6, 0.9]),
        ([1, 2, 3], [5, 5, 5]),
        ([1, 2, 3], [0, 0, 0]),
        ([[0, 1], [0, 2], [0, 4]], [1, 3, 4]),
        ([[3, 1], [3, 2], [3, 4]], [1, 3, 4]),
        ([[1, 3], [2, 5], [3, 7], [4, 9]], [3, 5, 6, 9]),
        ([[1, 2, 3, 4], [2, 1, 7, 3]], [1, 5]),
        ([1e-100, 2e-100, 4e-100], [1e100, 3e100, 4e100]),
        ([1e200, 2e200, 4e200], [1, 3, 4]),
        ([1.7e9, 1.7e9 + 1, 1.7e9 + 3], [1, 3, 4]),
    ],
)
def test_awkward_tables_converge_by_default(x, y, method):
    problem = table(x, y)
    trace = descend(problem, method=method)
    assert judge(trace).outcome == "converged"
    fitted = problem.predict(trace.params(trace.steps), problem.data.features)
    best = problem.predict(descend(problem, method="lstsq").params(1), problem.data.features)
    assert np.abs(fitted - best).max() <= 1e-4 * max(y)


def test_drifting_along_a_level_valley_is_not_progress():
    problem = table([[0.3, -1.2, 1.6]], [0])
    found = verdict(problem, method="coordinate", alpha=2, start=-1, stop="none", steps=2_000)
    assert found.outcome == "oscillating"
