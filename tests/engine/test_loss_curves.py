"""Verdicts on traces that hold nothing but losses."""

import numpy as np
import pytest
from engine.support import descend
from hypothesis import given
from hypothesis import strategies as st

from gdtui.engine import OUTCOMES, Trace, judge_trace

K = np.arange(200.0)
NOISE = np.random.default_rng(0).normal(size=200)


@pytest.mark.parametrize(
    ("losses", "outcome", "finding"),
    [
        ([], "unfinished", "too-short"),
        ([3, 2], "unfinished", "too-short"),
        ([np.nan], "undefined", "not-finite"),
        ([0.7, 0.5, 0.3, 0.1, np.nan], "undefined", "not-finite"),
        ([1, 1e3, 1e9, 1e200, np.inf, np.nan], "diverged", "exploding"),
        (1.2**K, "diverged", "exploding"),
        (1 + K / 100, "diverged", "rising"),
        (np.full(50, 0.693), "unfinished", "flat"),
        (5 + (-1) ** K, "oscillating", "bouncing"),
        (1 + 20 * 0.8**K + NOISE / 10, "unfinished", "noisy-floor"),
        (1 + 0.8**K, "unfinished", "levelled-off"),
        (100 - K / 100, "unfinished", "slow"),
        (0.99**K, "unfinished", "falling"),
        (10 * 0.99**K + NOISE / 10, "unfinished", "falling"),
    ],
)
def test_a_curve_is_described(losses, outcome, finding):
    found = judge_trace(Trace(np.array(losses, dtype=float)))
    assert (found.outcome, found.finding, found.fix) == (outcome, finding, {})


def test_a_runs_own_trace_can_be_judged_without_its_objective():
    assert judge_trace(descend("bowl", alpha=0.11, steps=50).trace).outcome == "diverged"
    assert judge_trace(descend("bowl", alpha=0.1, steps=50).trace).finding == "flat"


@given(st.lists(st.floats(), max_size=40))
def test_losses_alone_never_prove_convergence(losses):
    found = judge_trace(Trace(np.array(losses, dtype=float)))
    assert found.outcome in set(OUTCOMES) - {"converged", "saddle-or-maximum", "unbounded"}
    assert found.detail.endswith(".")
