"""A slice of the audit in benchmarks/audit, and proof that it can tell a false claim."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.audit import FAILED_ANALYSIS, audit, audit_seed, runs
from benchmarks.audit.case import Case
from benchmarks.audit.claims import checks, claims_of
from benchmarks.audit.problems import FAMILIES, shapes
from benchmarks.audit.problems.functions import Function
from benchmarks.audit.report import faults
from gdtui.engine import OUTCOMES
from gdtui.engine.verdict import sentences

SHAPES = shapes.STANDARD | shapes.CORNERS | shapes.SADDLES | shapes.RUNAWAYS


def test_every_sentence_has_a_check():
    assert set(checks.CAUSES) == set(sentences.CAUSES)
    assert set(checks.REMARKS) | {FAILED_ANALYSIS} == set(sentences.REMARKS)  # That one is a crash.
    assert set(checks.OUTCOMES) == set(OUTCOMES)
    headlines = {sentences.CAUSES[code][0] for code in checks.CAUSES}
    assert set(checks.HEADLINES) == headlines


def test_the_manual_names_every_finding():
    manual = (Path(__file__).parents[2] / "docs/mathematics.md").read_text()
    assert [code for code in sentences.CAUSES if f"`{code}`" not in manual] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_problems_get_true_verdicts(family, tmp_path):
    seeds = range(16 if family == "networks" else 5)
    results = [audit_seed(seed, tmp_path, family) for seed in seeds]
    assert [fault for audited in results for fault in faults(audited)] == []
    claims = [claim for audited in results for *_, made in audited.judged for claim in made]
    assert sum(claim.status == "true" for claim in claims) >= 9


def test_advice_and_forecasts_are_checked(tmp_path):
    results = [audit_seed(seed, tmp_path) for seed in range(49)]
    assert [fault for audited in results for fault in faults(audited)] == []
    claims = [claim for audited in results for *_, made in audited.judged for claim in made]
    confirmed = [claim.code for claim in claims if claim.status == "true"]
    assert confirmed.count("works") >= 16 and confirmed.count("forecast") >= 4


@pytest.mark.parametrize(
    ("family", "seed", "flags"),
    [
        ("tables", 10_083, "--steps 20 --batch 32"),
        ("wells", 10_372, "--alpha 2 --steps 5 --stop gradient"),
        ("wells", 10_402, "--method coordinate --alpha 0.0001 --stop loss"),
        ("wells", 10_672, "--method coordinate --alpha 0.0001 --steps 100 --stop none"),
    ],
)
def test_slow_runs_at_the_edges_of_the_theory(family, seed, flags, tmp_path):
    """Noise that has not yet begun, α exactly at a limit, and a goal set by 1% of the way."""
    problem = FAMILIES[family][0](np.random.default_rng(seed), tmp_path / "table.csv")
    assert faults(audit(problem, flags.split())) == []


@np.errstate(all="ignore")
def statuses(name, start, flags, **forged):
    """Of each claim, by its code, once the verdict has been changed to say something else."""
    problem = Function(SHAPES[name], np.array(start, dtype=float))
    [(path, verdict)] = runs.verdicts([*problem.words, *flags.split()])
    forged["facts"] = {**verdict.facts, **forged.get("facts", {})}
    forged["remarks"] = ("forecast",) if "steps_to_go" in forged else ()
    case = Case(problem, path, replace(verdict, **forged))
    return {claim.code: claim.status for claim in claims_of(case)}


@pytest.mark.parametrize(
    ("name", "start", "flags", "finding"),
    [
        ("saddle", (1, 0), "--method momentum", "keeps-falling"),
        ("saddle", (1, 0), "--method adam --alpha 0.1", "not-settling"),
        ("Booth", (-5, 6), "--method rmsprop --alpha 0.01 --steps 2000", "timid"),
        ("cone", (1, 2.6), "--method adam --alpha 0.01", "timid"),
        ("tilted waves", (1,), "--method momentum --alpha 0.5", "ringing"),
        ("Matyas", (3, 1), "--alpha 0.1 --steps 20", "bold"),
    ],
)
def test_a_false_finding_is_caught(name, start, flags, finding):
    assert statuses(name, start, flags, wording=finding)[finding] == "false"


@pytest.mark.parametrize(
    ("name", "start", "flags", "status"),
    [
        ("saddle", (1, 0), "--alpha 0.1", "true"),
        ("saddle", (1, 0.5), "--alpha 0.1 --steps 9", "false"),
    ],
)
def test_settled_means_that_it_has_stopped_there(name, start, flags, status):
    found = statuses(name, start, flags, wording="saddle", facts={"there": (0, 0)})
    assert found["saddle"] == status


@pytest.mark.parametrize(("to_go", "status"), [(20, "false"), (55, "true"), (150, "false")])
def test_a_forecast_must_be_right_to_a_factor_of_two(to_go, status):
    """Each step leaves 0.8 of the way, so a millionth remains after 62 steps."""
    found = statuses("sphere", (1, 0, 0), "--alpha 0.1 --steps 7", steps_to_go=to_go)
    assert found["forecast"] == status


def test_advice_must_work_and_keep_a_method_that_would():
    run = "Booth", (-5, 6), "--method momentum --alpha 1"
    assert statuses(*run, fix={"alpha": 0.5})["works"] == "false"
    switched = statuses(*run, fix={"method": "newton"})
    assert (switched["works"], switched["keeps the method"]) == ("true", "false")


def test_a_code_with_no_check_is_not_passed():
    assert statuses("Booth", (0, 0), "--steps 3", wording="new")["new"] == "unchecked"


def test_a_crash_is_counted(monkeypatch):
    monkeypatch.setattr(runs, "result", lambda scene: 1 / 0)
    assert "ZeroDivisionError" in audit(Function(SHAPES["Booth"], np.zeros(2)), []).crash


@pytest.mark.parametrize("name", SHAPES)
@np.errstate(all="ignore")
def test_what_is_known_of_each_function_is_right(name):
    shape = SHAPES[name]
    size = sum(letter in shape.text.replace("exp", "").replace("max", "") for letter in "xyz")
    function = Function(shape, np.zeros(size))
    points = np.random.default_rng(0).uniform(-shape.box, shape.box, (50_000, size))
    losses = function.losses(points)
    assert np.nanmin(losses) >= shape.lowest - 1e-9
    if np.isfinite(shape.lowest):
        bottom = function.bottom(points[np.nanargmin(losses)])
        assert function.loss(bottom.point) == pytest.approx(shape.lowest, abs=1e-4)
