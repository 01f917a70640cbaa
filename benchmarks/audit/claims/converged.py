"""Claims that a run has reached a minimum, and about what other minima there are."""

import numpy as np
from scipy.optimize import minimize

from benchmarks.audit.claims.checks import (
    CAUSES,
    REMARKS,
    checks,
    require,
    require_number,
)


def stays_at_a_minimum(case):
    if case.problem.knows_minima:
        require(case.stays_within(case.slack), "it is not at a minimum, or does not stay")
        return
    w, loss = case.w, case.problem.loss
    later = case.path.points(case.step + max(case.step, 100))[-1]
    now, then = map(case.problem.predictions, (w, later))
    require(np.abs(then - now).max() <= 100 * case.tolerance * max(np.ptp(now), 1), "it moves on")
    if case.tolerance < 0.01 and not (case.settings.l1 or case.settings.l2):
        best = minimize(loss, w, bounds=np.c_[w - 1e-3 * np.abs(w), w + 1e-3 * np.abs(w)])
        require(best.fun >= loss(w) * (1 - 1e-6) - 1e-9, "the loss is lower nearby")


@checks(CAUSES, "local-minimum", "not-lowest", "not-unique")
def names_the_minimum(case):
    stays_at_a_minimum(case)
    if not case.problem.knows_minima:
        return
    quoted = np.array(case.facts["best"])
    require(case.errors(quoted[None], case.best, 1e-4)[0] <= 1, f"the minimum is at {case.best}")
    require(case.facts["arrived"] in (None, case.step), f"it took {case.step} steps")
    exact = case.errors(case.w[None], case.best, 1e-4)[0] <= 1
    require(exact or "roughly" in case.verdict.remarks, "it is only roughly there")


@checks(REMARKS, "loss-there")
def loss_there(case):
    require_number(case.facts["lowest"], case.bottom.loss, "its loss", 1e-5, absolute=1e-7)


@checks(REMARKS, "roughly")
def within_a_hundredth(case):
    require(case.errors(case.w[None], case.bottom.point, 0.01)[0] <= case.slack, "it is further")


def _is_lowest(case):
    return case.bottom.loss <= case.problem.lowest() + 1e-6


@checks(CAUSES, "global-minimum")
def the_minimum(case):
    names_the_minimum(case)
    if case.problem.knows_minima:
        require(_is_lowest(case), "the loss is lower elsewhere")
        require(not case.problem.has_another_as_low(case.best), "it is one of many")


@checks(REMARKS, "lower-elsewhere")
def lower_elsewhere(case):
    require(not _is_lowest(case), "no point is lower")


@checks(REMARKS, "a-lower-one")
def a_lower_one(case):
    possible = case.problem.lowest() - 1e-6 <= case.facts["lower"] < case.bottom.loss - 1e-9
    require(possible, "no other minimum has that loss")


@checks(REMARKS, "others-as-low")
def others_as_low(case):
    require(case.problem.has_another_as_low(case.best), "no other minimum is as low")


@checks(REMARKS, "few-rows")
def few_rows(case):
    require(case.problem.rows < len(case.w), "there are enough rows")


@checks(REMARKS, "dependent-columns")
def dependent_columns(case):
    require(case.problem.has_another_as_low(case.best), "the columns are independent")
