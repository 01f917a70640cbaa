"""Claims that a run flies off, or goes to and fro, and why."""

import numpy as np
from numpy.linalg import norm

from benchmarks.audit.claims.checks import (
    CAUSES,
    REMARKS,
    checks,
    require,
    require_number,
)
from benchmarks.audit.claims.level import SECOND_ORDER

SMALLER = (0.3, 0.1, 1e-2, 1e-4, 1e-7, 1e-12)


def limit_at(case, point):
    """The α above which the textbook update is unstable in a bowl like the one here."""
    method, beta = case.settings.method, case.settings.beta
    if method in SECOND_ORDER:
        return 2.0
    stable = {"momentum": 2 * (1 + beta), "nesterov": 2 * (1 + beta) / (1 + 2 * beta)}
    require(method in ("gd", "sgd", *stable), "this method has no such limit")
    return stable.get(method, 2) / case.problem.curvatures(point).max()


def limits(case):
    return [limit_at(case, point) for point in (*case.minima(), case.w)]


def is_above_the_limit(case):
    quoted, true = case.facts["limit"], limits(case)
    fair = np.isclose(true, quoted, rtol=2e-3, atol=0).any()
    # Among many minima, the way down from a high point may end in any of several.
    if not fair and (others := list(case.problem.other_minima(len(case.w)))):
        nearby = np.array(true + [limit_at(case, w) for w in others])
        fair = ((nearby < min(2 * quoted, case.path.rate())) & (nearby > quoted / 2)).any()
    require(fair, f"the limit is {true[0]:.6g}")
    require(case.path.rate() > quoted, "α is below the limit")


def loss_grows(case):
    lowest = case.losses[: max(case.step, 1)].min()
    require(case.fails or case.loss > lowest, "the loss has not grown")
    if not case.fails and case.problem.knows_minima:
        require(case.later_losses[-16:].max() > lowest, "the loss comes down again")


def goes_to_and_fro(case):
    require(not case.rests_on_a_saddle, "it has come to rest on a level point")
    require(not case.is_at_rest, "it has come to rest")
    require(case.turns >= 3, "it does not go to and fro")


def never_settles(case):
    if case.problem.knows_minima:
        require(case.settles_at is None, f"it settles at step {case.settles_at}")


@checks(CAUSES, "above-limit")
def above_the_limit(case):
    is_above_the_limit(case)
    loss_grows(case)


@checks(CAUSES, "cannot-settle", "over-limit")
def cannot_settle(case):
    is_above_the_limit(case)
    if not case.settings.decay and case.settings.schedule != "cosine":
        never_settles(case)


@checks(CAUSES, "at-limit")
def at_the_limit(case):
    require_number(case.path.rate(), limits(case)[0], "the limit", 1e-6)
    never_settles(case)


@checks(CAUSES, "growing")
def steps_too_long(case):
    loss_grows(case)
    require(case.a_rate_does_better(*SMALLER), "shorter steps do no better")


@checks(CAUSES, "thrown-further")
def thrown_further(case):
    require(case.settings.method in SECOND_ORDER, "this method fits no parabolas")
    loss_grows(case)
    distances = norm(case.points - case.points[0], axis=1)
    require(case.fails or distances[-2:].max() >= 0.5 * distances.max(), "it has come back")


@checks(CAUSES, "too-large-for-batches")
def too_large_for_batches(case):
    require(case.facts["batch"] == case.path.batch() < case.problem.rows, "it has no such batches")
    steps_too_long(case)


@checks(CAUSES, "noise", "still-noisy")
def noise(case):
    require(case.uses_batches, "it uses every row in each step")
    require((np.diff(case.losses[case.step // 2 :]) > 0).any(), "the loss falls at every step")
    if case.verdict.finding == "noise":
        never_settles(case)
    whole = case.does_better(batch=case.problem.rows, grow=0)
    require(whole, "it does no better with all the rows")


@checks(CAUSES, "not-settling")
def not_settling(case):
    goes_to_and_fro(case)
    never_settles(case)


@checks(CAUSES, "misled")
def misled(case):
    require(case.settings.method in SECOND_ORDER, "this method fits no parabolas")
    require((np.diff(case.losses[case.step // 2 :]) >= 0).any(), "every step goes downhill")
    never_settles(case)


def _repeats(case, period):
    later = case.path.points(case.horizon)[case.step :]
    require(len(later) > 2 * period, "it fails before it comes round again")
    size = np.ptp(later[: period + 1], axis=0).max()
    drift = np.abs(later[::period] - case.w).max()
    require(drift < 0.01 * size, f"it drifts by {drift:.3g} from that cycle")
    return later


@checks(CAUSES, "hopping")
def hopping(case):
    low, high = sorted(_repeats(case, 2)[:2, 0])
    require_number(case.facts["low"], low, "the lower end", absolute=1e-3 * (high - low))
    require_number(case.facts["high"], high, "the higher end", absolute=1e-3 * (high - low))


@checks(CAUSES, "cycle")
def cycle(case):
    _repeats(case, case.facts["period"])


@checks(REMARKS, "fooled")
def fooled(case):
    require(case.settings.stop in ("loss", "gradient"), "it has no such stopping rule")
    change, slope = abs(case.loss - case.previous_loss), case.problem.slope(case.w)
    measure = change if case.settings.stop == "loss" else slope
    require(measure < 1.01 * case.settings.tol, "the rule was not satisfied")
