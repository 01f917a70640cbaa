"""Answers that were worked out elsewhere: reference runs, NIST, and real files."""

import json

import numpy as np
import pytest
from commands import gdtui
from conftest import SHARED

from gdtui.engine import judge, run
from gdtui.inputs.load import load
from gdtui.settings import Settings


def listed(path):
    file = SHARED / path
    return json.loads(file.read_text(encoding="utf-8")) if SHARED.is_dir() else {}


TRUTH = listed("expected-truth.json")
CASES = [
    pytest.param(case, id=case["why"])
    for name in ("runs", "truth", "term")
    for case in listed(f"expected-{name}.json").get("cases", [])
]
CASES += [
    pytest.param(case, id=case["why"])
    for group in ("models", "verdicts")
    for case in listed("expected-open.json").get(group, [])
]


@pytest.fixture
def result(shared, monkeypatch):
    monkeypatch.chdir(shared)
    return lambda words: gdtui("run", *words, "--json").json


def assert_agrees(found, expected, within):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_agrees(found[name], value, within)
    elif expected is None or np.asarray(expected).dtype.kind in "bU":
        assert found == expected
    else:
        np.testing.assert_allclose(found, expected, rtol=within)


@pytest.mark.parametrize("case", CASES)
def test_reference_run(case, result):
    expected = dict(case["expect"])
    within = expected.pop("within", 1e-7)
    found = result(case["args"])
    assert_agrees(found, expected, within)
    assert found["finding"] not in ["analysis-failed", *case.get("never", [])]


@pytest.mark.parametrize("words", TRUTH.get("advice", []), ids=" ".join)
def test_the_advice_is_a_command_that_converges(words, result):
    assert result(result(words)["fix"])["outcome"] == "converged"


@pytest.mark.parametrize("case", TRUTH.get("forecasts", []), ids=lambda case: case["args"][0])
def test_a_forecast_is_right_or_absent(case, result):
    forecast, true = result(case["args"])["steps_to_go"], case["steps_to_go"]
    assert forecast is None or true / 2 <= forecast <= 2 * true


@pytest.mark.parametrize(("name", "certified"), listed("data/nist/certified.json").items())
def test_least_squares_keeps_thirteen_digits(name, certified, shared):
    settings = Settings("lstsq", degree=certified["degree"], intercept=certified["intercept"])
    trace = run(load(f"data/nist/{name}.csv", settings, shared).problem, settings)
    expected = np.array(certified["coefficients"], dtype=float)
    # Filip's conditioning leaves its thirteenth digit to the build of LAPACK.
    np.testing.assert_allclose(trace.params(1), expected, rtol=1e-12 if name == "filip" else 1e-13)
    assert judge(trace).outcome == "converged"


@pytest.mark.parametrize(("name", "expected"), listed("data/wild/expected.json").items())
def test_real_files_converge_with_no_rate_given(name, expected, shared):
    settings = Settings().changed({key: expected[key] for key in ("x", "y", "model")})
    problem = load(f"data/wild/{name}", settings, shared).problem
    for method in ("gd", "newton", "coordinate", "momentum"):
        trace = run(problem, settings.changed({"method": method}))
        assert judge(trace).outcome == "converged"
        np.testing.assert_allclose(trace.params(trace.steps), expected["coefficients"], rtol=2e-6)
