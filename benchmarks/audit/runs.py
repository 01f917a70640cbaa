"""All that the audit takes from gdtui: a run's points, and what is said about them."""

import math
from dataclasses import replace

from gdtui.common.errors import InputError
from gdtui.common.progress import ignore_progress
from gdtui.engine import Descent, held_out_axes, held_out_curve, judge, plan, run
from gdtui.export.result import result
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import END, Setup
from gdtui.settings import DEFINITIONS, Settings


def read_flags(words):
    given, words = {}, list(words)
    while words:
        name = words.pop(0).removeprefix("--").replace("-", "_")
        switch = name.removeprefix("no_")
        value = words.pop(0) if DEFINITIONS[switch].shape else switch == name
        given[switch] = (*given.get("x", ()), value) if switch == "x" else value
    return Settings().changed(given)


def verdicts(words, pauses=()):
    """The run and its verdict at each pause, as the app shows them, and then at the end."""
    builder, setup = SceneBuilder(), Setup(problem=words[0], settings=read_flags(words[1:]))
    for step in (*pauses, END):
        scene = builder.build(replace(setup, step=step))
        if scene.refusal:
            raise InputError(scene.refusal)
        yield Path(scene.run.descent, scene.run.step), scene.verdict
        if scene.run.finished:
            result(scene)  # `run --json` must not crash either.
            return


class Path:
    """The points of a run up to `step`, and those that would follow, in the data's own units."""

    def __init__(self, descent, step):
        self._descent, self._plan, self.step = descent, descent.plan, step
        self.given, self.settings = self._plan.settings, self._plan.resolved
        self.scaled, self.start = self._plan.scaled, self._plan.origin

    def _reach(self, last):
        self._descent.iterates.reach(last, ignore_progress)
        return self._descent.iterates

    def points(self, last):
        """There are fewer if a step fails."""
        return self._plan.to_units(self._reach(last).points[: last + 1])

    def losses(self, last):
        return self._reach(last).history["losses"][: last + 1]

    def rate(self):
        """The α of the last step."""
        return self._descent.rate_at(max(self.step - 1, 0))

    def batch(self):
        return self._plan.batch_at(max(self.step - 1, 0))

    def best_held_out_loss(self, against):
        """At the point that the holdout view marks."""
        if against not in held_out_axes(self._plan.space):
            return math.inf
        return min((p.test for p in held_out_curve(self._descent, against)), default=math.inf)

    def varied(self, **changes):
        """The same run, with gdtui's choices written down, and then these changes."""
        settings = self.settings.replaced(scale=self.scaled or None, **changes)
        return Path(Descent(plan(self._plan.problem, settings)), self.step)

    def rerun(self, changes):
        """The whole run and its verdict, if the learner changed these settings."""
        problem, settings = self._plan.problem, self.given.changed(changes).used()
        if settings.data_key != self.given.data_key:
            problem = problem.refit(settings)
        descent = run(problem, settings)
        return Path(descent, descent.steps), judge(descent, advises=False)
