"""The outcomes, and the headlines, which say in a word what kind of run it is."""

import numpy as np
from numpy.linalg import norm

from benchmarks.audit.claims import converged, level, no_minimum, unstable
from benchmarks.audit.claims.checks import CAUSES, HEADLINES, OUTCOMES, checks, require


def has_not_converged(case):
    if not case.problem.knows_minima or case.fails or not (case.step or case.verdict.final):
        return
    # Far from 0, an error of 1% can span a whole basin.
    there = case.stays_within(1 / case.slack) and (
        case.problem.rows or norm(case.w - case.best) < 0.01
    )
    require(not there, "it has converged")


def is_not_about_to_converge(case):
    has_not_converged(case)
    if case.problem.knows_minima and case.step == case.settings.steps:
        soon = case.arrival(case.step + 100, 1 / case.slack)
        if soon and case.step < soon < case.step + 50:  # To converge, it must also stay.
            stays = case.arrival(2 * soon + 100, 1 / case.slack) == soon
            require(not stays, "it was about to converge")


checks(OUTCOMES, "converged")(converged.stays_at_a_minimum)
checks(HEADLINES, "Converged")(converged.stays_at_a_minimum)


@checks(OUTCOMES, "unfinished")
def unfinished(case):
    has_not_converged(case)
    if case.verdict.final and case.problem.knows_minima:
        searches = case.settings.stop == "auto" and case.settings.line_search
        stuck = searches and not case.moves_at(case.horizon)
        require(case.step == case.settings.steps or stuck, "it stopped for no stated reason")


@checks(OUTCOMES, "stopped-early")
@checks(HEADLINES, "Stopped early")
def stopped_early(case):
    has_not_converged(case)
    require(case.settings.stop in ("loss", "gradient"), "it has no such stopping rule")


@checks(OUTCOMES, "undefined")
@checks(HEADLINES, "Undefined")
def undefined(case):
    require(case.fails, "the next step can be taken")


@checks(OUTCOMES, "diverged")
@checks(HEADLINES, "Diverging", "Rising")
def diverged(case):
    is_not_about_to_converge(case)
    unstable.loss_grows(case)


@checks(OUTCOMES, "unbounded")
@checks(HEADLINES, "No minimum", "No minimum this way")
def unbounded(case):
    no_minimum.has_no_minimum_ahead(case)


@checks(OUTCOMES, "oscillating")
@checks(HEADLINES, "Oscillating", "Cycling")
def oscillating(case):
    is_not_about_to_converge(case)
    unstable.goes_to_and_fro(case)


@checks(OUTCOMES, "saddle-or-maximum")
@checks(HEADLINES, "Stuck")
def stuck(case):
    is_not_about_to_converge(case)
    level.is_stuck(case)


@checks(HEADLINES, "Unfinished")
def headed_unfinished(case):
    has_not_converged(case)
    require(not case.rests_on_a_saddle, "it has come to rest on a level point")


@checks(HEADLINES, "Noisy")
def noisy(case):
    require(case.path.batch() < case.problem.rows, "the step used every row")


@checks(HEADLINES, "Falling")
def falling(case):
    require(case.loss < max(case.previous_loss, case.losses[0]), "the loss has not fallen")


@checks(HEADLINES, "Going uphill")
def going_uphill(case):
    require(case.loss > case.previous_loss, "the loss did not rise")


@checks(HEADLINES, "Levelled off")
def levelled_off(case):
    quarters = [part.mean() for part in np.array_split(case.losses, 4)]
    gained = case.losses[0] - quarters[-1]
    require(quarters[-2] - quarters[-1] < 0.15 * gained, "it is still gaining, or never gained")


@checks(
    HEADLINES,
    *("At the start", "Very slow", "Standing still", "Overshooting", "Passing through"),
    *("Equal units", "Dead units", "Saturated units", "Fitted", "Overfitted"),
    *("Too early to tell", "Not changing", "No progress", "Held back"),
)
def repeats_the_finding(case):
    """These only shorten the sentence that follows them, whose own check covers both."""
    CAUSES[case.verdict.wording](case)
