"""A verdict, with what the audit can see for itself of the run that it describes."""

from functools import cached_property

import numpy as np
from numpy.linalg import norm

SLACK = 1.2  # A run this near the edge of its tolerance may be judged either way.
AHEAD = 1_000  # steps: how far a run is carried on, at least, to see what becomes of it


class Case:
    def __init__(self, problem, path, verdict):
        self.problem, self.path, self.verdict = problem.as_run(path), path, verdict
        self.step, self.settings, self.facts = path.step, path.settings, verdict.facts
        self.points, self.losses = path.points(self.step), path.losses(self.step)
        self.w, self.loss = self.points[-1], self.losses[-1]
        before = max(self.step - 1, 0)
        self.move, self.previous_loss = self.w - self.points[before], self.losses[before]
        self.uses_batches = bool(self.settings.batch and self.settings.batch < problem.rows)
        self.tolerance = 1e-6 if self.settings.stop == "auto" and not self.settings.batch else 0.01
        # Along a curved valley of minima, the length of the way is open to opinion.
        self.slack = 10 if problem.has_valleys else SLACK
        self.horizon = self.step + min(max(self.step, AHEAD), 3 * AHEAD)

    def following(self, changes):
        """The case that a learner gets by changing these settings."""
        return Case(self.problem, *self.path.rerun(changes))

    # The minimum

    @cached_property
    def bottom(self):
        return self.problem.bottom(self.w)

    @property
    def best(self):
        """The minimum downhill, or None."""
        return self.bottom.point if self.bottom.kind == "minimum" else None

    @cached_property
    def last_bottom(self):
        """What lies downhill once the run has been carried on."""
        return self.problem.bottom(self.path.points(self.horizon)[-1])

    def minima(self):
        """Each minimum that a sentence could fairly mean."""
        for bottom in (self.bottom, self.last_bottom, self.problem.bottom(self.path.start)):
            if bottom.kind == "minimum":
                yield bottom.point

    def errors(self, points, best, tolerance=None):
        """As multiples of what the manual allows a run that has converged."""
        way = norm(self.problem.nearest(best, self.path.start[None]) - self.path.start)
        best = self.problem.nearest(best, points)
        sizes = np.where(best == 0, max(np.abs(best).max(), way), np.abs(best))
        errors = np.abs(points - best)
        in_each = errors / ((tolerance or self.tolerance) * sizes + 1e-13)
        return np.maximum(in_each.max(axis=1), norm(errors, axis=1) / (0.01 * way + 1e-13))

    def is_within(self, multiple):
        return self.best is not None and self.errors(self.w[None], self.best)[0] <= multiple

    def stays_within(self, multiple):
        if not self.is_within(multiple):
            return False
        later = self.path.points(self.step + max(self.step, 100))[self.step :]
        return bool((self.errors(later, self.best) <= multiple).all())

    def arrival(self, last, multiple=1, path=None):
        """The step from which it stays at a minimum, looking no further than `last`."""
        points = (path or self.path).points(last)
        bottom = self.problem.bottom(points[-1])
        if bottom.kind != "minimum":
            return None
        outside = np.append(-1, np.flatnonzero(~(self.errors(points, bottom.point) <= multiple)))
        inside = np.diff(np.append(outside, 10 * last + 200)) - 1
        first = outside[inside >= np.maximum(outside + 1, 100)][0] + 1
        return int(first) if first < len(points) else None

    @cached_property
    def settles_at(self):
        """The step at which it converges, if it does so before the horizon and then stays."""
        first = self.arrival(self.horizon)
        return first if first is not None and self.arrival(2 * first + 100) == first else None

    # The motion

    @cached_property
    def fails(self):
        """Whether the next step cannot be taken."""
        return len(self.path.points(self.step + 1)) == self.step + 1

    @cached_property
    def later_losses(self):
        return self.path.losses(self.horizon)[self.step :]

    def moves_at(self, step):
        """Whether it is then anywhere else than here, apart from the rounding in its units."""
        return np.abs(self.path.points(step)[-1] - self.w).max() > 1e-15 * np.abs(self.w).max()

    def around(self, steps):
        """The points from this many steps ago to this many steps on."""
        return self.path.points(self.step + steps)[max(self.step - steps, 0) :]

    @property
    def span(self):
        """The steps that a learner would call recent."""
        return min(max(self.step // 4, 16), 500)

    @cached_property
    def is_at_rest(self):
        """Whether it stays at one point, as far as anyone could see."""
        travelled = norm(self.points - self.path.start, axis=1).max()
        lately = self.path.points(self.horizon)[max(self.step - self.span, 0) :]
        return not self.fails and norm(lately - self.w, axis=1).max() <= 1e-7 * min(travelled, 1)

    @cached_property
    def rests_on_a_saddle(self):
        """Or on any other level point that has lower points beside it."""
        if self.problem.convex or not self.problem.knows_minima or self.fails:
            return False
        later = self.path.points(self.horizon)[self.step :]
        level = self.problem.level_point(np.median(later, axis=0), 1e-3)
        if level is None or not self.problem.rises(level, 0.01).min() < -1e-10:
            return False
        # Adam rests with a twitch now and then. A run that is lower than the point is leaving it.
        way = min(norm(level - self.path.start) + 1e-9, 1)
        recent = self.points[-min(self.span, self.step // 4 + 1) :]
        lately, away = (norm(each - level, axis=1) / way for each in (recent, later))
        leaves = self.later_losses[-1] < self.problem.loss(level) - 1e-9
        stays = np.median(away) <= 1e-4 and away.max() <= 0.1 and not leaves
        return stays and np.median(lately) <= 5e-3

    @cached_property
    def turns(self):
        """How often any one parameter changes its direction, in the steps around this one."""
        moves = np.sign(np.diff(self.around(4 * self.span), axis=0))
        return max(np.count_nonzero(np.diff(each[each != 0])) for each in moves.T)

    @cached_property
    def has_arrived(self):
        """Whether it is at the minimum already, and only goes to and fro across it."""
        recent = self.points[-min(self.span, self.step // 2 + 1) :]
        if self.best is None or len(recent) < 4:
            return False
        errors = recent - self.problem.nearest(self.best, recent)
        stride = norm(np.diff(recent, axis=0), axis=1).max()
        crosses = (errors @ errors[-1] < 0).any()
        return bool(crosses and norm(errors.mean(axis=0)) <= 2 * stride)

    def does_better(self, **changes):
        """Whether the run is clearly lower by now with these changes, or gets there sooner."""
        other, span = self.path.varied(**changes), min(self.span, self.step // 4 + 1)
        for last in (max(self.step, 1), self.step + 30, self.horizon):
            own, others = self.path.losses(last), other.losses(last)
            if len(others) <= last:
                continue
            if len(own) <= last or others[-span:].mean() < own[-span:].mean():
                return True
        if not self.problem.knows_minima:
            return False
        # Rounding may hide the difference between the losses.
        sooner = self.arrival(self.horizon, path=other) or np.inf
        return sooner < (self.arrival(self.horizon) or np.inf)

    def a_rate_does_better(self, *factors):
        return any(self.does_better(alpha=factor * self.settings.alpha) for factor in factors)
