"""Claims about why a run that is on its way has not got there."""

import numpy as np
from numpy.linalg import norm

from benchmarks.audit.claims.checks import (
    CAUSES,
    REMARKS,
    checks,
    require,
    require_number,
)
from benchmarks.audit.claims.unstable import limits
from benchmarks.audit.problems.surface import Undecided

LARGER = (3, 10, 1.5, 100, 1e4, 1e6)


@checks(CAUSES, "small-loss")
def small_change(case):
    change = abs(case.loss - case.previous_loss)
    require(change < case.facts["tol"], f"the loss changed by {change:.3g}")


@checks(CAUSES, "small-gradient")
def small_slope(case):
    slope = case.problem.slope(case.w)
    require(not slope > 1.01 * case.facts["tol"], f"the slope is {slope:.3g}")


def _share_left(case, best):
    if case.problem.has_valleys:
        raise Undecided("the way to a curved valley has no one length")
    ends = np.array([case.w, case.path.start])
    return np.divide(*norm(ends - case.problem.nearest(best, ends), axis=1))


@checks(REMARKS, "way-left")
def way_left(case):
    shares = [100 * _share_left(case, best) for best in case.minima()]
    close = np.isclose(shares, case.facts["percent"], rtol=0.05)
    require(close.any(), f"the percentage that remains is {np.round(shares[:1], 2)}")


@checks(REMARKS, "further")
def further(case):
    require(any(_share_left(case, best) >= 0.99 for best in case.minima()), "it is nearer")


@checks(REMARKS, "still-out")
def still_out(case):
    require(not case.is_within(1 / case.slack), "every parameter is within 1%")


@checks(CAUSES, "passing-through", "passing")
@checks(REMARKS, "would-move-on")
def passing_through(case):
    require(case.is_within(case.slack), "it is not at the minimum")
    require(not case.stays_within(1 / case.slack), "it stays")


@checks(CAUSES, "left-again")
def left_again(case):
    then = case.points[case.facts["arrived"]]
    below = case.problem.bottom(then)
    was_there = below.kind == "minimum" and case.errors(then[None], below.point)[0] <= case.slack
    require(was_there, "it was not at a minimum then")
    require(not case.stays_within(1 / case.slack), "it is still there")


@checks(CAUSES, "no-steps", "ready")
def no_steps(case):
    require(case.step == 0, "it has taken a step")


@checks(CAUSES, "rounding")
def rounding(case):
    require(case.best is not None, "there is no minimum ahead")
    # The step that it would take with only a millionth of each parameter left to go.
    left = case.w - case.best
    near = case.best + left / max(case.errors(case.w[None], case.best)[0], 1)
    step = case.path.rate() * case.problem.slope(near)
    lost = step <= 1e-14 * norm(np.linalg.solve(case.problem.axes(len(near)), near))
    require(lost or not case.move.any(), f"its last steps would be {step:.3g} long")


@checks(CAUSES, "decayed")
def decayed(case):
    settings, k = case.settings, case.step - 1
    factor = {
        "inverse": 1 / (1 + settings.decay * k),
        "exponential": np.exp(-settings.decay * k),
        "cosine": (1 + np.cos(np.pi * k / settings.steps)) / 2,
    }[settings.schedule]
    require(factor < 0.8, "the schedule has hardly shrunk α")
    factor *= min(1, (k + 1) / (settings.warmup or 1))
    require_number(case.facts["alpha"], factor * settings.alpha, "α", 0.01, absolute=1e-300)
    require(case.does_better(decay=0.0, schedule="inverse"), "no decay does no better")


@checks(CAUSES, "ringing")
def ringing(case):
    require(case.settings.method in ("momentum", "nesterov", "adam", "adamw"), "it has no β")
    require(case.does_better(beta=0.5), "a smaller β does no better")
    points = case.around(max(case.span, round(10 / (1 - case.settings.beta))))
    for best in case.minima():
        sides = np.sign(points - case.problem.nearest(best, points))
        if np.count_nonzero(np.diff(sides, axis=0), axis=0).max() >= 2:
            return
    require(False, "it does not roll to and fro past a minimum")


@checks(CAUSES, "timid")
def too_small(case):
    require(not case.has_arrived, "it has arrived, and is bouncing")
    require(case.a_rate_does_better(*LARGER), "a larger α does no better")


@checks(CAUSES, "bold")
def near_the_limit(case):
    shares = case.path.rate() / np.array(limits(case))
    require(((shares > 0.7) & (shares < 1.01)).any(), f"α is {shares[0]:.2g} of the limit")
    require(case.problem.gradient(case.w) @ case.move > 0, "the step did not cross")
    require(case.a_rate_does_better(0.5, 0.3), "a smaller α does no better")


@checks(CAUSES, "valley")
def valley(case):
    curvatures = [case.problem.curvatures(point) for point in (*case.minima(), case.w)]
    ratios = np.array([each.max() / each.min() for each in curvatures])
    close = np.isclose(ratios, case.facts["times"], rtol=0.1) & (ratios > 10)
    require(close.any(), f"the ratio of its curvatures is {ratios[0]:.3g}")


@checks(CAUSES, "flat-minimum")
def flat_minimum(case):
    require(case.best is not None, "there is no minimum ahead")
    # In a bowl, the gentlest rise grows a hundred times on a ring that is ten times as wide.
    near, far = (case.problem.rises(case.best, radius).min() for radius in (0.01, 0.1))
    require(near <= far / 300, "the minimum is not flat")


@checks(CAUSES, "gentle-slope")
def gentle_slope(case):
    require_number(case.facts["slope"], case.problem.slope(case.w), "the slope", 0.05)
    require(case.best is not None, "there is no minimum ahead")
    require(norm(case.move) < 0.02 * norm(case.w - case.best), "the steps are not tiny")


@checks(CAUSES, "held-away")
def held_away(case):
    name = case.facts["setting"]
    require(getattr(case.settings, name) == case.facts["value"] != 0, "it has no such setting")
    require(case.settles_at is None, "it goes on to converge")
    without = case.path.varied(**{name: 0.0})
    require(case.does_better(**{name: 0.0}), "it does no better with 0")
    ends = [path.losses(case.step)[-case.span :] for path in (without, case.path)]
    require(ends[0].min() < ends[1].min() or ends[0][-1] < ends[1][-1], "it ends no lower with 0")


@checks(CAUSES, "out-of-steps")
def out_of_steps(case):
    require(case.step == case.settings.steps, "it had steps left")
