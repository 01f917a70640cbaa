"""Claims about a network's hidden units, and about overfitting."""

import numpy as np

from benchmarks.audit.claims import converged
from benchmarks.audit.claims.checks import CAUSES, REMARKS, checks, require, require_number


def _dead(case):
    sums = case.problem.hidden_sums(case.w) if case.problem.activation == "relu" else []
    return sum(int((layer.max(axis=0) <= 0).sum()) for layer in sums)


@checks(CAUSES, "dead-units")
@checks(REMARKS, "some-dead")
def dead_units(case):
    require(case.facts["dead"] == _dead(case) > 0, f"{_dead(case)} units are dead")


@checks(CAUSES, "saturated-units")
@checks(REMARKS, "some-saturated")
def saturated_units(case):
    stretch = {"tanh": 1, "sigmoid": 2, "relu": np.inf}[case.problem.activation]
    sums = np.hstack(case.problem.hidden_sums(case.w))
    slopes = (np.cosh(sums / stretch) ** -2.0).mean(axis=0)  # as shares of the steepest
    least, most = (slopes < 0.005).sum(), (slopes < 0.05).sum()
    require(max(least, 1) <= case.facts["saturated"] <= most, f"{least} to {most} units are flat")


@checks(CAUSES, "equal-units")
def equal_units(case):
    equal = 0
    layers = (case.problem.hidden_sums(w) for w in (case.points[0], case.w))
    for sums in map(np.vstack, zip(*layers, strict=True)):
        alike = np.isclose(sums[:, :, None], sums[:, None, :]).all(axis=0)
        equal += (alike.sum(axis=0) > 1).sum()
    require(case.facts["equal"] == equal > 0, f"{equal} units have stayed equal")


@checks(CAUSES, "fitted")
def fitted(case):
    x, y = case.problem.train
    wrong = (case.problem.log_chances(x, case.w).argmax(axis=1) != y).sum()
    require(not wrong, f"{wrong} training rows are in the wrong class")
    require(not (case.settings.l1 or case.settings.l2), "the penalty limits the weights")


@checks(CAUSES, "at-rest", "at-rest-convex")
def at_rest(case):
    converged.stays_at_a_minimum(case)


@checks(CAUSES, "network-saddle")
def network_saddle(case):
    require(np.abs(case.move).max() <= 1e-5 * max(np.abs(case.w).max(), 1), "it is still moving")
    nudged = case.w + np.random.default_rng(0).normal(0, 0.1, len(case.w))
    lower = case.path.varied(start=tuple(nudged), method="bfgs", alpha=None).losses(100)[-1]
    require(lower < case.loss, "a nudge leads to no lower loss")


@checks(REMARKS, "not-known-lowest")
def not_known_lowest(case):
    require(case.problem.hidden or case.problem.knows_minima, "every start ends equally low")


@checks(CAUSES, "overfit")
def overfitted(case):
    problem = case.problem
    train, test = problem.loss(case.w), problem.loss(case.w, problem.test)
    require_number(case.facts["train"], train, "the training loss", absolute=1e-6)
    require_number(case.facts["test"], test, "the held-out loss", absolute=1e-6)
    require(train < problem.guessing_loss(), "it fits the training rows worse than a guess")
    require(test > 1.25 * train, "it fits the held-out rows about as well")


@checks(CAUSES, "converged-overfit")
def converged_and_overfitted(case):
    overfitted(case)
    converged.stays_at_a_minimum(case)


@checks(CAUSES, "penalised-overfit")
def overfitted_with_a_penalty(case):
    overfitted(case)
    require(case.settings.l1 or case.settings.l2, "there is no penalty")
