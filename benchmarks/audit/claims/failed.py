"""Claims about why the next step could not be taken."""

import numpy as np
from numpy.linalg import norm

from benchmarks.audit.claims.checks import CAUSES, REMARKS, checks, require
from benchmarks.audit.problems.surface import compass


@checks(REMARKS, "then-overflow", "then-not-finite")
@checks(CAUSES, "not-finite")
def next_step_fails(case):
    require(case.fails and case.facts["next_step"] == case.step + 1, "that step can be taken")


@checks(CAUSES, "over-the-edge")
def lands_outside(case):
    next_step_fails(case)
    there = np.array(case.facts["there"])
    require(not np.isfinite(case.problem.loss(there)), "the loss has a value there")


@checks(CAUSES, "outside-domain")
def jumps_too_far(case):
    lands_outside(case)
    require(case.bottom.kind != "edge", "a step of any length would end at that edge")


@checks(REMARKS, "falls-to-the-edge")
def falls_to_the_edge(case):
    require(case.bottom.kind != "minimum", f"there is a minimum at {case.bottom.point}")


def _is_a_corner(case):
    nearby = case.w + 1e-9 * max(norm(case.w), 1) * compass(len(case.w))
    slopes = np.array([case.problem.gradient(w) for w in nearby])
    return not np.ptp(slopes, axis=0).max() < 1e-3


@checks(CAUSES, "no-slope")
def no_slope(case):
    next_step_fails(case)
    exists = np.isfinite(case.problem.gradient(case.w)).all() and not _is_a_corner(case)
    require(not exists, "the loss has a slope there")


@checks(CAUSES, "slope-overflows")
def slope_overflows(case):
    next_step_fails(case)
    # eˣ overflows from 710 on, and its square from 355. A quotient overflows beside its pole.
    far = np.abs(case.w).max() > 18 or not case.problem.slope(case.w) < 1e100
    require(far or _is_a_corner(case), "nothing in the slope is that large")


@checks(CAUSES, "zero-curvature")
def zero_curvature(case):
    next_step_fails(case)
    sizes, diagonal = (
        np.abs(case.problem.curvatures(case.w)),
        case.problem.hessian(case.w).diagonal(),
    )
    gentlest = min(sizes.min(), np.abs(diagonal).min())
    is_zero = gentlest <= 1e-8 * max(sizes.max(), 1) or _is_a_corner(case)
    require(is_zero, f"the gentlest curvature is {gentlest:.3g}")


@checks(CAUSES, "no-curvature")
def no_curvature(case):
    next_step_fails(case)
    exists = np.abs(case.problem.hessian(case.w)).max() < 1e100 and not _is_a_corner(case)
    require(not exists, "the loss has a curvature there")
