"""Claims that there is no minimum ahead."""

import numpy as np

from benchmarks.audit.claims.checks import (
    CAUSES,
    REMARKS,
    checks,
    require,
    require_number,
)


def _runs_away(case):
    """Whether it sails over each minimum on its way, as momentum can on a tilted wave."""
    points, losses = case.path.points(case.horizon), case.later_losses
    midway = case.problem.bottom(points[(case.step + len(points)) // 2])
    return losses[-1] < min(case.bottom.loss, midway.loss) - 1e-6


def has_no_minimum_ahead(case):
    require(not case.rests_on_a_saddle, "it has come to rest on a level point")
    endless = case.bottom.kind != "minimum" or case.last_bottom.kind != "minimum"
    require(endless or _runs_away(case), f"there is a minimum at {case.bottom.point}")


def _is_falling(case):
    has_no_minimum_ahead(case)
    require(case.loss <= case.losses[case.step // 2] or case.step < 2, "the loss has not fallen")
    require(case.fails or case.later_losses[1:].min() <= case.loss, "the loss gets no lower")
    require(case.fails or case.arrival(case.horizon) is None, "it goes on to converge")


@checks(CAUSES, "keeps-falling")
def keeps_falling(case):
    _is_falling(case)
    if np.isfinite(loss := case.problem.loss(case.w)):
        require_number(case.facts["loss"], loss, "the loss")


@checks(CAUSES, "falls-to-a-floor")
def falls_to_a_floor(case):
    _is_falling(case)
    floor, drop = case.facts["floor"], abs(case.losses[0] - case.facts["floor"])
    ends = (case.bottom, case.last_bottom)
    require(
        any(abs(end.loss - floor) <= 1e-3 * max(drop, abs(floor)) + 1e-4 for end in ends),
        f"it falls towards {case.bottom.loss:.4g}",
    )
    require(case.later_losses.min() >= floor - 1e-3 * max(drop, 1), "it gets lower than that")


@checks(REMARKS, "above-the-start")
def above_the_start(case):
    require(case.loss > case.losses[0], "it did not begin lower")
    require(case.a_rate_does_better(0.1, 1e-3, 1e-6), "shorter steps do no better")


@checks(CAUSES, "towards-the-edge")
def towards_the_edge(case):
    require(case.bottom.kind == "edge", "the way down does not end at an edge")


@checks(CAUSES, "none-in-sight")
@checks(REMARKS, "none-in-sight")
def none_in_sight(case):
    require(case.best is None, f"there is a minimum downhill, at {case.best}")
