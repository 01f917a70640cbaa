"""Claims that a run rests where the slope is zero, or nearly so, but there is no minimum."""

import numpy as np
from numpy.linalg import norm

from benchmarks.audit.claims.checks import (
    CAUSES,
    REMARKS,
    checks,
    require,
    require_number,
)
from benchmarks.audit.problems.surface import compass

RING = 0.01  # The named functions have features of about unit size.
SECOND_ORDER = ("newton", "coordinate")


def is_stuck(case):
    """It has stopped moving, or it moves where the ground is flat."""
    soon = case.path.points(case.step + 10)[case.step :]
    drift = norm(soon - case.w, axis=1).max()
    allowed = min(0.05 * norm(case.w - case.path.start), 0.1) + 1e-6
    change = np.abs(case.later_losses[:10] - case.loss).max()
    require(drift <= allowed or change < 1e-6, f"it moves {drift:.3g} in the next ten steps")


def _settled(case):
    """The rises around the level point where it is said to have settled."""
    is_stuck(case)
    there, problem = np.array(case.facts["there"]), case.problem
    near = min(0.025 * norm(there - case.path.start), 0.25) + 1e-9
    require(norm(case.w - there) <= near, f"it is {norm(case.w - there):.3g} away from there")
    around = np.nanmax([problem.slope(there + RING * way) for way in compass(len(there))])
    require(not problem.slope(there) > 0.01 * around, "the slope there is not 0")
    rises = problem.rises(there, RING)
    require(rises.min() < 0, "no point beside it is lower")
    return rises


@checks(CAUSES, "saddle")
def saddle(case):
    require(_settled(case).max() > 0 and len(case.w) > 1, "it is not a saddle")


@checks(CAUSES, "maximum")
def maximum(case):
    require(_settled(case).max() <= 0, "some points beside it are higher")


@checks(CAUSES, "inflection")
def inflection(case):
    require(_settled(case).max() > 0, "it is a maximum")


@checks(CAUSES, "level-point")
def level_point(case):
    _settled(case)


@checks(CAUSES, "plateau")
def plateau(case):
    is_stuck(case)
    problem = case.problem
    slope = problem.slope(case.w)
    require_number(case.facts["slope"], slope, "the slope", 0.05, absolute=1e-9)
    # A plateau is wide, and its slope is small beside the loss's ups and downs.
    relief = np.ptp(np.nan_to_num([case.losses[0], case.loss, problem.lowest()], neginf=-1))
    rises = problem.rises(case.w, 0.1)  # It may be flat only along the floor of a trough.
    flat = max(-rises.min(), np.abs(rises).min()) <= 1e-3 * max(relief, 1)
    require(flat, f"the ground is not flat there: the slope is {slope:.3g}")


@checks(REMARKS, "no-minimum")
def not_a_minimum(case):
    require(not case.is_within(0.1), "it is at a minimum")


@checks(REMARKS, "seeks-zero-slope")
def seeks_zero_slope(case):
    seeks = case.settings.method in SECOND_ORDER and not case.settings.line_search
    require(seeks, "this method only goes downhill")
