"""Whether a verdict is true, decided from the run's points and an independently known minimum."""

from dataclasses import replace

import numpy as np

from gdtui.common.progress import ignore_progress
from gdtui.engine import Descent, plan
from gdtui.inputs.load import load
from gdtui.settings import DEFINITIONS, Settings

SLACK = 1.2  # A run this near the edge of its tolerance may be judged either way.
MOST_STEPS = 60_000  # that are taken to check a forecast


def read_flags(words):
    given, words = {}, list(words)
    while words:
        name = words.pop(0).removeprefix("--").replace("-", "_")
        switch = name.removeprefix("no_")
        given[switch] = words.pop(0) if DEFINITIONS[switch].metadata["shape"] else switch == name
    return Settings().changed(given)


class Replay:
    """The points of a run, and those that would follow them."""

    def __init__(self, problem, words, result):
        self.problem, self.result, self.steps = problem, result, result["steps"]
        settings = read_flags(words[1:])
        self.plan = plan(load(words[0], settings).problem, settings)
        self.iterates = Descent(self.plan).iterates
        self.w = self.points(self.steps)[-1]
        self.best = problem.minimum_near(self.w, result["scaled"])
        batches = settings.method == "sgd" or settings.used().batch
        self.tolerance = 1e-6 if settings.stop == "auto" and not batches else 0.01

    def points(self, last):
        self.iterates.reach(last, ignore_progress)
        return self.plan.to_units(self.iterates.points[: last + 1])

    def errors(self, points, best):
        """As multiples of what is allowed."""
        way = np.linalg.norm(best - self.plan.origin)
        best = self.problem.nearest(best, points, self.result["scaled"])
        allowed = self.tolerance * np.where(best == 0, max(np.abs(best).max(), way), np.abs(best))
        errors = np.abs(points - best)
        remaining = np.linalg.norm(errors, axis=1) / (0.01 * way + 1e-13)
        return np.maximum((errors / (allowed + 1e-15)).max(axis=1), remaining)

    def stays_within(self, multiple):
        if self.best is None:
            return False
        later = self.points(self.steps + max(self.steps, 100))[self.steps :]
        return bool((self.errors(later, self.best) <= multiple).all())

    def arrival(self, last, multiple=1):
        """The step from which it stays at a minimum, looking no further than `last`."""
        points = self.points(last)
        if (best := self.problem.minimum_near(points[-1], self.result["scaled"])) is None:
            return None
        outside = np.append(-1, np.flatnonzero(self.errors(points, best) > multiple))
        inside = np.diff(np.append(outside, 10 * last + 200)) - 1
        first = outside[inside >= np.maximum(outside + 1, 100)][0] + 1
        return int(first) if first < len(points) else None

    def untruth(self):
        """What is wrong with the verdict, or None."""
        outcome, finding, problem = self.result["outcome"], self.result["finding"], self.problem
        if outcome == "converged":
            if not self.stays_within(SLACK):
                return "it is not at a minimum, or does not stay"
            if finding in ("global-minimum", "not-lowest"):
                lower = problem.has_lower_than(self.best)
                return None if lower == (finding == "not-lowest") else "wrong about lower points"
            return None
        if self.stays_within(1 / SLACK):
            return "it has converged"
        if outcome in ("unfinished", "stopped-early"):
            ran_out = self.steps == self.plan.resolved.steps
            ruled = outcome == "stopped-early" and self.plan.resolved.stop in ("loss", "gradient")
            return None if ran_out or ruled else "it stopped for no stated reason"
        end = self.steps + max(self.steps, 100)
        soon = self.arrival(self.steps + 100, 1 / SLACK)
        if soon and soon < self.steps + 50 and self.steps == self.plan.resolved.steps:
            return "it was about to converge"
        self.points(end)
        losses = self.iterates.history["losses"]
        fails = self.iterates.failure and self.iterates.steps == self.steps
        holds = {
            "undefined": lambda: fails,
            "diverged": lambda: fails or losses[self.steps] > losses[: self.steps].min(),
            "unbounded": lambda: (
                problem.falls_for_ever(self.w)
                or problem.falls_for_ever(self.points(end + 2_000)[-1])
            ),
            "oscillating": lambda: (np.diff(losses[self.steps // 2 : end]) >= 0).mean() > 0.05,
            "saddle-or-maximum": lambda: not problem.rows and self._is_level(),
        }[outcome]()
        return None if holds else f"it is not {outcome}"

    def _is_level(self):
        around = self.w + np.random.default_rng(0).normal(0, 2, (50, len(self.w)))
        slopes = [np.linalg.norm(self.problem.gradient(w)) for w in (*around, self.plan.origin)]
        return np.linalg.norm(self.problem.gradient(self.w)) <= max(0.05 * np.nanmax(slopes), 1e-3)

    def steps_to_go(self, forecast):
        """The true number, inf if it is far more than the forecast, or None if it is unknown."""
        last = int(self.steps + 2.1 * forecast + 1)
        if last <= MOST_STEPS:
            found = self.arrival(last)
            return np.inf if found is None else found - self.steps
        return self._by_a_larger_rate(forecast)

    def _by_a_larger_rate(self, forecast):
        """Far below its limit, a descent takes the same path at any rate, in proportion."""
        faster = forecast / 8_000
        limit, resolved = self.plan.rate_limit, self.plan.resolved
        if not (self.plan.step_size.steady and limit and faster * resolved.alpha < 0.5 * limit):
            return self._by_eigenvalues()
        quick = replace(self.plan, resolved=resolved.replaced(alpha=faster * resolved.alpha))
        own, self.iterates = self.iterates, Descent(quick).iterates
        found, self.iterates = self.arrival(int(self.steps / faster) + 20_000), own
        return np.inf if found is None else found * faster - self.steps

    def _by_eigenvalues(self):
        plan = self.plan
        if not (plan.is_plain and plan.step_size.steady and plan.space.quadratic):
            return None
        curvatures, axes = np.linalg.eigh(plan.space.hessian(plan.start))
        counts, best = np.geomspace(1, 1e18, 2_000), plan.from_units(self.best)
        logs = np.log(np.abs(1 - np.longdouble(plan.alpha) * curvatures))
        left = (plan.start - best) @ axes * np.exp(counts[:, None] * logs).astype(float)
        outside = self.errors(plan.to_units(best + left @ axes.T), self.best) > 1
        return counts[np.flatnonzero(outside)[-1]] - self.steps
