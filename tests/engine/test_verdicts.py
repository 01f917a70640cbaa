import numpy as np
import pytest
from engine.support import descend, named, table, verdict

from benchmarks.audit.runs import read_flags
from gdtui.engine import OUTCOMES, judge, minimum, run
from gdtui.inputs.formula.read import read_formula

# The problem, the flags, the outcome, the finding, and whether there is advice.
CASES = [
    ("x - log(x)", "--alpha 10 --start 3", "undefined", "outside-domain", True),
    ("x - log(x)", "--method newton --start 3", "undefined", "outside-domain", True),
    ("sqrt(x)", "", "undefined", "over-the-edge", False),
    ("sqrt(x)", "--start 0", "undefined", "no-slope", False),
    ("log(x)", "", "undefined", "over-the-edge", False),
    ("x^2 + y", "--method newton", "undefined", "zero-curvature", False),
    ("x*y", "--method coordinate", "undefined", "zero-curvature", False),
    ("penguin-sex", "--method newton --start 1", "undefined", "zero-curvature", True),
    ("bowl", "--start 0.795", "converged", "global-minimum", False),
    ("two-wells", "--alpha 0.05", "converged", "not-lowest", True),
    ("x^3 - 3x", "--start 2", "converged", "not-lowest", False),
    ("sin(x)", "", "converged", "not-unique", False),
    ("(x + y)^2", "", "converged", "not-unique", False),
    ("(x*y - 1)^2", "", "converged", "not-unique", False),
    ("x + abs(x)", "--start 1", "converged", "not-unique", False),
    ("x^4", "--method newton", "converged", "local-minimum", False),
    ("(x - 1)^4 + 5", "--method newton", "converged", "local-minimum", False),
    ("x^4 - 4x^3 + 6x^2 - 4x + 1", "--method newton", "converged", "local-minimum", False),
    ("abs(x)", "--start 1 --alpha 0.25", "converged", "local-minimum", False),
    ("x*log(x)", "", "converged", "local-minimum", False),
    ("1e-24(x - 1e12)^4 + (y - 1)^2", "--method newton", "converged", "local-minimum", False),
    ("x^2 - y^2", "--alpha 0.1 --start 1,0", "saddle-or-maximum", "saddle", False),
    ("x^2 + y^4 - y^2", "--start 1,0", "saddle-or-maximum", "saddle", True),
    ("two-wells", "--method newton --start 0.3", "saddle-or-maximum", "maximum", True),
    ("cos(x)", "--start 0", "saddle-or-maximum", "maximum", True),
    ("cos(x)", "--start 6.283185307179586 --steps 9", "saddle-or-maximum", "maximum", True),
    ("x^3", "--start 1 --alpha 0.1", "saddle-or-maximum", "inflection", False),
    ("(x - 1)^3 + 5", "--start 2 --method newton", "saddle-or-maximum", "inflection", False),
    ("(y - x^2)(y - 2x^2)", "--start 0", "saddle-or-maximum", "level-point", False),
    ("x^3 - 3x*y^2", "--start 0", "saddle-or-maximum", "level-point", False),
    ("-exp(-x^2)", "--start 5 --steps 99", "saddle-or-maximum", "plateau", True),
    ("-exp(-x^2)", "--start 1 --alpha 1000", "saddle-or-maximum", "plateau", True),
    ("-exp(-x^2)", "--start 1 --method newton", "saddle-or-maximum", "plateau", True),
    ("y^2 - exp(-x^2)", "--start 50", "saddle-or-maximum", "plateau", True),
    ("bowl", "--alpha 0.1000001", "diverged", "above-limit", True),
    ("bowl", "--alpha 1e12", "diverged", "above-limit", True),
    ("bowl", "--alpha 0.2 --method momentum", "diverged", "above-limit", True),
    ("bowl", "--alpha 3 --method coordinate", "diverged", "above-limit", True),
    ("cars", "--alpha 0.01", "diverged", "above-limit", True),
    ("rosenbrock", "--alpha 0.01", "diverged", "growing", True),
    ("x^4", "--alpha 1 --start 2", "diverged", "growing", True),
    ("sqrt(1 + x^2)", "--method newton --start 1.1", "diverged", "thrown-further", True),
    ("penguins", "--method sgd --alpha 0.01", "diverged", "too-large-for-batches", True),
    ("x", "", "unbounded", "keeps-falling", False),
    ("x^3 - 3x", "--start -2", "unbounded", "keeps-falling", True),
    ("x + 1/x", "--start -2", "unbounded", "keeps-falling", True),
    ("x^2 - y^2", "--alpha 0.1 --start 1,1e-9", "unbounded", "keeps-falling", False),
    ("exp(x)", "--stop loss", "unbounded", "falls-to-a-floor", False),
    ("exp(x)", "--alpha 1e12", "unbounded", "falls-to-a-floor", False),
    ("exp(x) + 5", "--method newton", "unbounded", "falls-to-a-floor", False),
    ("tanh(x)", "--steps 99", "unbounded", "falls-to-a-floor", False),
    ("1/x", "--start 1 --method newton", "unbounded", "falls-to-a-floor", False),
    ("1/x", "--start -1 --steps 5", "unfinished", "none-in-sight", False),
    ("bowl", "--alpha 0.1", "oscillating", "at-limit", True),
    ("parabola", "--alpha 1 --stop loss", "oscillating", "at-limit", True),
    ("x^4", "--alpha 0.5 --start 1 --stop loss", "oscillating", "not-settling", True),
    ("two-wells", "--alpha 0.3 --steps 999", "oscillating", "cannot-settle", True),
    ("sin(x)", "--alpha 4 --steps 999", "oscillating", "cannot-settle", True),
    ("abs(x) + x^2", "--start 2", "oscillating", "not-settling", True),
    ("abs(x - 1) + abs(y + 2)", "", "oscillating", "not-settling", True),
    ("abs(x)", "--alpha 0.1 --start 1.03", "oscillating", "not-settling", True),
    ("x^4/4 - x^2 + 2x", "--method newton --start 0 --steps 9", "oscillating", "hopping", True),
    ("penguin-sex", "--alpha 0.01 --steps 999", "oscillating", "cannot-settle", True),
    ("two-weights", "--method sgd --alpha 0.005 --steps 200", "oscillating", "noise", True),
    ("parabola", "--alpha 0.1 --stop loss --tol 1e-3", "stopped-early", "small-loss", True),
    ("bowl", "--alpha 1e-12 --stop loss", "stopped-early", "small-loss", True),
    ("x^4", "--start 1 --stop gradient --tol 0.01", "stopped-early", "small-gradient", True),
    ("bowl", "--steps 0", "unfinished", "no-steps", True),
    ("bowl", "--alpha 1e-12", "unfinished", "timid", True),
    ("bowl", "--alpha 0.09999", "unfinished", "bold", True),
    ("bowl", "--alpha 0.01 --decay 1", "unfinished", "decayed", True),
    ("bowl", "--alpha 0.01 --method momentum --beta 0.9999", "unfinished", "ringing", True),
    ("bowl", "--alpha 1e-4 --method newton --steps 99", "unfinished", "timid", True),
    ("two-weights", "--alpha 0.01 --steps 5", "unfinished", "out-of-steps", True),
    ("penguins", "--alpha 2e-5", "unfinished", "valley", True),
    ("penguins", "--alpha 2e-5 --scale", "unfinished", "timid", True),
    ("cars", "--method coordinate --no-scale --steps 999", "unfinished", "out-of-steps", True),
    ("rosenbrock", "", "unfinished", "valley", True),
    ("x^4 + y^2", "--start 1", "unfinished", "flat-minimum", True),
    ("cosh(x)", "--start 50 --steps 99", "unfinished", "timid", True),
    ("sqrt(1 + x^2) + 1/(x - 1)", "--start 999 --alpha 1e-12", "unfinished", "timid", True),
    (
        "2x^4 + 10(0.5x + y)^2 - (0.5x + y)^3 - 3",
        "--start 1.2,-1.8 --method newton",
        "converged",
        "not-lowest",
        False,
    ),
    ("abs(x) + softplus(-y) - 3", "--start 0,36 --steps 5", "unbounded", "falls-to-a-floor", False),
    (
        "softplus(-x) + cosh(x + 2y) - 1",
        "--method bfgs --steps 200",
        "unbounded",
        "falls-to-a-floor",
        False,
    ),
    ("relu(x)^4 + (x + y)^2", "--start -3,2", "converged", "not-unique", False),
    ("relu(1 - x) + relu(x - 3)", "--start 0", "converged", "not-unique", False),
    ("tanh(x)", "--start -700", "unbounded", "falls-to-a-floor", False),
    ("x", "--line-search exact", "unbounded", "keeps-falling", False),
    ("x^2 - x^3/30", "--start 1", "converged", "local-minimum", False),
    ("x^2(x-30)^2 - x", "--start 1", "converged", "local-minimum", False),
    ("x^3 - 3x + cosh(y+3)", "--start -4,5 --method newton", "saddle-or-maximum", "saddle", True),
    ("-exp(-x^2)", "--start 3.5 --alpha 1 --steps 100", "unfinished", "gentle-slope", True),
    ("log(1+exp(-w))", "", "unbounded", "falls-to-a-floor", False),
    ("x cos(0.15 pi x)", "--start 10", "converged", "not-lowest", False),
    ("sqrt(1+(x+3)^2) + y^3 - 0.1y", "--start -2.5,3", "unbounded", "keeps-falling", True),
    ("sqrt(1+x^2)", "--start 2 --method newton --stop none", "diverged", "thrown-further", True),
    ("bowl", "--method momentum --alpha 0.05 --steps 1", "unfinished", "passing-through", True),
    ("bowl", "--method adam --alpha 0.5", "converged", "global-minimum", False),
    ("bowl", "--method rmsprop --alpha 0.1", "converged", "global-minimum", False),
    ("bowl", "--alpha 0.2 --decay 1 --steps 1", "unfinished", "out-of-steps", True),
    ("exp(x)/(1+exp(x)) + (x-800)^2", "--start 0 --alpha 0.1", "converged", "local-minimum", False),
    ("cars", "--method sgd", "converged", "global-minimum", False),
    ("line", "--method adam --alpha 0.1 --batch 1 --steps 2000", "oscillating", "noise", True),
    ("bowl", "--alpha 0.001 --schedule cosine --steps 50", "unfinished", "decayed", True),
    ("x^3", "--line-search exact --start -1", "unbounded", "keeps-falling", False),
]


@pytest.mark.parametrize(("source", "flags", "outcome", "finding", "advises"), CASES)
def test_outcome_finding_and_fix(source, flags, outcome, finding, advises):
    settings = read_flags(flags.split())
    found = judge(run(named(source), settings))
    assert (found.outcome, found.finding, found.final) == (outcome, finding, True)
    assert len(found.text) <= 200
    brief = judge(run(named(source), settings), advises=False)
    assert (brief.outcome, brief.finding, brief.overfit) == (outcome, finding, found.overfit)
    assert bool(found.fix) == advises
    if advises:
        assert judge(run(named(source), settings.changed(found.fix))).outcome == "converged"


def test_every_outcome_has_a_case():
    assert {case[2] for case in CASES} == set(OUTCOMES)


@pytest.mark.parametrize(
    ("source", "flags", "numbers"),
    [
        ("bowl", "--alpha 0.1000001", ["0.1000001", "0.1 ", "0.05"]),
        ("bowl", "--alpha 0.2 --method momentum", ["0.19"]),
        ("bowl", "--alpha 0.2 --method nesterov", ["0.06786"]),
        ("two-wells", "--alpha 0.05", ["0.9304", "-1.515"]),
        ("x - log(x)", "--alpha 10 --start 3", ["Step 1 ", "-3.667"]),
        ("x^3 - 3x", "--start -2", ["Step 23 "]),
        ("penguins", "--alpha 2e-5", ["8.3 million"]),
        ("tanh(x) + 3", "--steps 99", ["towards 2,"]),
    ],
)
def test_the_words_hold_the_runs_own_numbers(source, flags, numbers):
    text = judge(run(named(source), read_flags(flags.split()))).text
    assert [number for number in numbers if number not in text] == []


def test_an_unfinished_default_run_names_a_method():
    assert verdict("rosenbrock").fix == {"method": "newton"}
    assert verdict("cars", scale=False).fix["scale"]


def test_the_advice_for_noise_is_decay():
    found = verdict("penguins", method="sgd", alpha=0.04, scale=True, stop="none", steps=2_000)
    assert (found.finding, "decay" in found.fix) == ("noise", True)


def test_advice_is_never_slower_than_carrying_on():
    found = verdict("(x1^2 + 10x2^2)/2", start=(10, 1), alpha="2/11", steps=5)
    assert found.fix == {"steps": 100}


def test_a_run_converges_only_once_it_stays():
    descent = descend("bowl", method="momentum")
    later = descend("bowl", method="momentum", stop="none", steps=2 * descent.steps).points[:, 0]
    outside = np.flatnonzero(np.abs(later / 0.795 - 1) > 1e-6)
    assert 1 not in outside  # It lands on the minimum at once, at full speed.
    assert descent.steps == outside[-1] + 1


@pytest.mark.parametrize("alpha", [0.5, 5, 500])
def test_adam_is_never_called_diverging_on_its_way(alpha):
    descent = descend("bowl", method="adam", alpha=alpha)
    outcomes = {judge(descent, step).outcome for step in range(descent.steps)}
    assert (outcomes, judge(descent).outcome) == ({"unfinished"}, "converged")


@pytest.mark.parametrize("shift", [0, 0.3, -7])
@pytest.mark.parametrize(
    "shape", ["exp({0}) - {0} - 1", "cosh({0}) - 1", "1 - cos({0})", "sqrt(1 + {0}^2) - 1"]
)
def test_terms_that_cancel_do_not_hide_a_minimum(shape, shift):
    descent = descend(shape.format(f"(x - {shift})"), start=shift + 0.7)
    assert judge(descent).outcome == "converged"
    assert descent.points[-1, 0] == pytest.approx(shift, abs=1e-5)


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


@pytest.mark.parametrize("given", [{"alpha": 0.9, "scale": True}, {"alpha": 0.01}, {"alpha": 1e-3}])
def test_the_advice_for_sgd_converges(given):
    problem, given = table(*noisy_table(1, 100)), {"method": "sgd", **given}
    found = verdict(problem, **given)
    assert found.outcome in ("diverged", "oscillating")
    assert verdict(problem, **given | dict(found.fix)).outcome == "converged"


def test_advised_steps_are_a_roomy_limit():
    found = verdict("sqrt(1 + x^2)", method="newton", start=50, alpha=0.01, steps=3)
    assert found.fix == {"alpha": None, "line_search": "backtracking", "steps": 100}
    assert verdict("parabola", alpha=0.3, steps=3).fix == {"steps": 100}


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
        ("line", {"alpha": 0.1, "decay": 0.002}),
        ("rosenbrock", {}),
        ("rosenbrock", {"method": "coordinate"}),
        ("rosenbrock", {"method": "nesterov", "alpha": 5e-4}),
        ("cosh(x)", {"method": "newton", "alpha": 0.002, "start": 4}),
        ("(sigmoid(w) - 0.5)^2", {"alpha": 2, "start": 10}),
        ("penguin-sex", {"alpha": 0.5, "scale": True}),
    ],
)
def test_the_estimate_of_steps_is_close(source, given):
    estimate = verdict(source, steps=50, **given).steps_to_go
    assert estimate == pytest.approx(descend(source, steps=60_000, **given).steps - 50, rel=0.15)


@pytest.mark.parametrize(
    ("alpha", "outcome", "finding"),
    [
        (1e-5, "unfinished", "crawling"),
        (0.01, "unfinished", "on-course"),
        (0.09, "unfinished", "crossing"),
        (0.1, "oscillating", "at-limit"),
        (0.11, "diverged", "above-limit"),
    ],
)
def test_a_run_in_progress(alpha, outcome, finding):
    trace = descend("bowl", alpha=alpha)
    start, early = judge(trace, 0), judge(trace, 3)
    assert (start.outcome, start.advice, start.fix) == ("unfinished", "", {})
    assert (early.outcome, early.final) == (outcome, False)
    assert early.finding == finding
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
    assert (found.outcome, found.finding) == ("unbounded", "separable")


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


def test_classes_that_only_partly_separate_are_not_said_to_separate():
    whole = verdict(table([1, 2, 5, 6], [0, 0, 1, 1], model="logistic"), steps=50)
    part = verdict(table([1, 3, 3, 3, 6], [0, 0, 1, 0, 1], model="logistic"), steps=50)
    assert whole.finding == part.finding == "separable"
    assert "the classes" in whole.detail and "the classes" not in part.detail


def test_a_rate_that_climbs_is_pointed_out_when_classes_separate():
    problem = table([100, 200, 500, 600], [0, 0, 1, 1], model="logistic")
    assert "too long" in verdict(problem, alpha=1, steps=3).detail
    assert "too long" not in verdict(problem, steps=3).detail


def test_a_floor_is_found_beyond_a_pole():
    assert verdict("1/x", start=-1).finding == "falls-to-a-floor"


def test_advice_that_drops_a_schedule_says_so():
    found = verdict("cars", schedule="cosine", steps=20)
    assert found.fix["schedule"] is None and "schedule" in found.advice


@pytest.mark.parametrize("search", ["backtracking", "exact"])
def test_a_line_search_at_the_edge_of_the_domain_does_little_work(search, monkeypatch):
    problem, calls = read_formula("sqrt(x)"), []
    evaluate = problem.evaluate
    monkeypatch.setattr(problem, "evaluate", lambda w: calls.append(1) or evaluate(w))
    assert descend(problem, start=2, line_search=search, steps=3_000, stop="none").steps == 3_000
    assert len(calls) < 30_000


def test_a_scaled_runs_minimum_is_given_with_its_units():
    assert "unscaled" in verdict("penguins").detail
    assert "unscaled" not in verdict("penguins", method="lstsq").detail


def test_advice_does_not_suggest_the_rate_that_was_used():
    found = verdict("cars", schedule="cosine", steps=20)
    assert "alpha" in found.fix and "α" not in found.advice
