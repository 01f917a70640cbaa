"""Random problems and settings, with SciPy to say what is a minimum."""

import numpy as np
import pytest
from engine.support import descend, named, table
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.linalg import lstsq
from scipy.optimize import linprog, minimize

from gdtui.common.errors import InputError
from gdtui.engine import OUTCOMES, judge, minimum
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.settings.parts import METHODS

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = ["{}^2", "{}^2", "{}^3", "{}^4", "abs({})", "sin({})", "exp({})", "exp(-{}^2)", "tanh({})"]
terms = st.builds(
    lambda sign, shape, inner: sign + shape.format(inner),
    st.sampled_from(["+", "+", "+3*", "-", "+0.1*"]),
    st.sampled_from(SHAPES),
    st.sampled_from(["x", "(x-1)", "y", "(y+2)", "(x+y)"]),
)
runs = st.fixed_dictionaries(
    {
        "method": st.sampled_from(list(METHODS)),
        "alpha": st.sampled_from([None, None, None, 1e-12, 0.01, 0.1, 0.5, 1, 10, 1e12]),
        "stop": st.sampled_from(["auto", "auto", "none", "loss", "gradient"]),
        "steps": st.sampled_from([300, 300, 20, 1, 0]),
        "seed": st.integers(0, 9),
    }
)


def attempt(problem, chosen):
    try:
        return descend(problem, **chosen)
    except InputError:
        assume(False)


@settings(max_examples=150)
@given(st.lists(terms, min_size=1, max_size=3), runs)
def test_a_formula_converges_only_at_a_minimum(parts, chosen):
    trace = attempt("0" + "".join(parts), chosen)
    assert np.isfinite(trace.points).all()
    if judge(trace).outcome != "converged":
        return
    problem, w = trace.plan.problem, trace.points[-1]
    best = minimum(problem, w)
    simplex = best + np.vstack([0 * w, 1e-3 * np.eye(len(w))])
    options = {"initial_simplex": simplex, "xatol": 1e-9, "fatol": 1e-13}
    oracle = minimize(problem.loss, best, method="Nelder-Mead", options=options)
    assert oracle.fun >= problem.loss(best) - 1e-9 * (1 + abs(oracle.fun))
    tolerance = 1e-6 if chosen["stop"] == "auto" else 0.01
    size = max(np.abs(best).max(), np.linalg.norm(best - trace.points[0]))
    assert np.abs(w - best).max() <= tolerance * size


@settings(max_examples=120)
@given(
    st.integers(0, 999),
    st.lists(st.sampled_from([1, 1, 1e-12, 1e12]), min_size=1, max_size=3),
    runs,
)
def test_a_linear_fit_converges_exactly_when_it_stays_close(seed, units, chosen):
    random = np.random.default_rng(seed)
    x, y = random.normal(1, 1, (12, len(units))), random.normal(size=12)
    best = lstsq(np.c_[np.ones(12), x], y)[0] / [1, *units]
    trace = attempt(table(x * units, y), chosen)
    tolerance = 1e-6 if chosen["stop"] == "auto" and chosen["method"] != "sgd" else 0.01
    end = trace.steps + max(trace.steps, 100)
    onward = descend(trace.plan.problem, **chosen | {"stop": "none", "steps": end})
    later = [onward.params(step) for step in range(trace.steps, onward.steps + 1)]
    close = (np.abs(np.array(later) / best - 1) <= tolerance).all()
    assert (judge(trace).outcome == "converged") == close


@given(st.integers(0, 9999), st.integers(4, 14))
def test_classes_separate_exactly_when_a_linear_programme_says_so(seed, rows):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 4, (rows, 2)), random.integers(0, 2, rows)
    signed = np.c_[np.ones(rows), x] * (2 * y - 1)[:, None]
    widest = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(rows), bounds=(-1, 1))
    trace = descend(table(x, y, model="logistic"), method="newton", steps=30)
    assert judge(trace).outcome == ("unbounded" if widest.fun < -1e-9 else "converged")


@settings(max_examples=150)
@given(st.sampled_from(list(BUILT_IN)), runs, st.integers(-12, 12), st.integers(0, 300))
def test_any_rate_on_any_built_in_gets_a_readable_verdict(name, chosen, power, step):
    trace = attempt(named(name), chosen | {"alpha": 10.0**power})
    for found in (judge(trace), judge(trace, step)):
        assert found.outcome in OUTCOMES
        assert 0 < len(found.text) < 200
        assert "undefined" not in found.text
        assert not found.fix or trace.plan.settings.changed(found.fix) != trace.plan.settings
