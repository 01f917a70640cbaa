"""Answers that were worked out elsewhere: reference runs, NIST, and real files."""

import json

import numpy as np
import pytest
from conftest import SHARED
from engine.support import from_flags

from gdtui.engine import judge, run
from gdtui.inputs.load import load
from gdtui.settings import Settings


def listed(path):
    return json.loads((SHARED / path).read_text(encoding="utf-8")) if SHARED.is_dir() else {}


@pytest.mark.parametrize(
    "case", listed("expected-runs.json").get("cases", []), ids=lambda case: case["why"]
)
def test_reference_run(case, shared):
    settings = from_flags(case["args"][1:])
    problem = load(case["args"][0], settings, shared).problem
    trace = run(problem, settings)
    found = {
        "params": trace.params(trace.steps),
        "loss": trace.losses[-1],
        "steps": trace.steps,
        "alpha_limit": trace.plan.alpha_limit,
        "rows": getattr(problem, "rows", None),
    }
    expected = dict(case["expect"])
    within = expected.pop("within", 1e-7)
    if "outcome" in expected:
        assert judge(trace).outcome == expected.pop("outcome")
    for name, value in expected.items():
        np.testing.assert_allclose(found[name], value, rtol=within, err_msg=name)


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
