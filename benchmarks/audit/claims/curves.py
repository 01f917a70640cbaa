"""Claims that only describe the curve of the loss."""

import numpy as np

from benchmarks.audit.claims.checks import CAUSES, checks, require, require_number


def _quarters(case):
    """The mean loss in each. The first and last losses that are quoted must be right."""
    require_number(case.facts["first"], case.losses[0], "the first loss")
    require_number(case.facts["loss"], case.loss, "the loss")
    if not (case.settings.l1 or case.settings.l2):
        require_number(case.loss, case.problem.loss(case.w), "the loss", absolute=1e-7)
    return [part.mean() for part in np.array_split(case.losses, min(4, case.step + 1))]


@checks(CAUSES, "too-short")
def too_short(case):
    require(case.step < 3, f"there are {case.step} steps")


@checks(CAUSES, "exploding", "rising")
def rising(case):
    quarters = _quarters(case)
    require(case.loss > case.losses[0], "the loss has not grown")
    require(case.fails or quarters[-1] > quarters[1], "the loss is coming down")


@checks(CAUSES, "flat")
def flat(case):
    require(np.ptp(case.losses) <= 1e-4 * abs(case.loss), "the loss changes")


@checks(CAUSES, "bouncing", "noisy-floor")
def up_and_down(case):
    quarters, late = _quarters(case), case.losses[case.step // 2 :]
    rises = np.diff(late) > 0
    require(0.1 < rises.mean() < 0.9, "it does not go up and down")
    require(late.min() <= case.facts["typical"] <= late.max(), "it is not around that value")
    require(quarters[-2] - quarters[-1] <= np.ptp(late) / 2, "it is still getting lower")
    if case.verdict.finding == "noisy-floor":
        require(quarters[-1] < case.losses[: case.step // 4 + 1].max(), "the loss has not fallen")


@checks(CAUSES, "levelled-off", "little-gain")
def levelled_off(case):
    quarters = _quarters(case)
    gained = case.losses[0] - case.loss
    require(abs(quarters[-2] - quarters[-1]) < 0.05 * gained, "it is still changing")


@checks(CAUSES, "no-lower")
def no_lower(case):
    last = max(_quarters(case)[-1], case.loss)
    require(last >= case.losses[0] * (1 - 1e-3), "the loss is lower than at the start")


@checks(CAUSES, "no-longer-falling")
def no_longer_falling(case):
    quarters, midway = _quarters(case), case.losses[case.step // 4 : case.step * 3 // 4]
    require(midway.min() <= case.facts["middle"] <= midway.max(), "it was not that half way")
    require(quarters[-1] > 0.9 * quarters[1], "it has made progress since")


@checks(CAUSES, "falling")
def falling(case):
    _quarters(case)
    require(case.loss < case.losses[0], "the loss has not fallen")


@checks(CAUSES, "slow")
def slow(case):
    quarters = _quarters(case)
    require(0.3 * case.losses[0] < case.loss < case.losses[0], "it did not fall only a little")
    require(quarters[-1] < quarters[-2], "it is no longer falling")
