"""What the keys do to the panel: the playhead, the ghost, and each method's own α."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from gdtui.common.errors import InputError
from gdtui.engine import DataFit, Vector, idle_settings
from gdtui.lab.builder import SceneBuilder, can_scale, with_same_scaling
from gdtui.lab.scene import Scene
from gdtui.lab.setup import END, OPTIONS, VIEWS, Setup
from gdtui.lab.switching import (
    BASELINE,
    FIRST_METHODS,
    same_parameters,
    started_afresh,
    with_method,
)
from gdtui.lab.worker import Worker
from gdtui.plots.losses import spans_decades
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS
from gdtui.text import num

_RUNGS = (1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
_BETAS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)
_SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 300, 1000, 10_000)


def next_rate(alpha: float, direction: int) -> float:
    """The next rate up or down the ladder 1, 1.5, 2, 3 … 9 of each decade."""
    decade = min(max(math.floor(math.log10(alpha)), -298), 298)
    ladder = [float(f"{rung}e{decade + shift}") for shift in (-1, 0, 1) for rung in _RUNGS]
    return _next(ladder, alpha, direction, slack=1e-9 * alpha)


def _next(ladder: Sequence[float], now: float, direction: int, slack: float = 0) -> float:
    return next((rung for rung in ladder[::direction] if (rung - now) * direction > slack), now)


class Lab:
    """`setup` is what is asked for and `scene` is what is ready; slow work can part them.

    An action that cannot apply raises InputError and changes nothing.
    """

    def __init__(
        self, builder: SceneBuilder | None = None, wake: Callable[[], None] | None = None
    ) -> None:
        self.builder = builder or SceneBuilder()
        self.worker = Worker(self.builder, wake)
        self.original = self.setup = Setup()
        self.scene: Scene | None = None
        self.failure: str | None = None  # why there is no scene
        self.playing = False
        self._left: dict[str, Setup] = {}  # each method, as it was last left

    def open(self, setup: Setup) -> None:
        self.original, self.scene, self.failure = setup, None, None
        self.playing, self._left = setup.play, {}
        self.builder.rehome()
        self.become(setup)

    def open_problem(self, setup: Setup) -> None:
        """Another problem on the same page. If it cannot be read, the old one stays."""
        self.builder.forget(setup)
        self.builder.rehome()
        self.playing, self._left = False, {}
        self.become(setup)

    def restore(self) -> None:
        self.open(self.original)

    def collect(self) -> None:
        """Takes in a finished scene. If it could not be built, goes back to the last one."""
        result = self.worker.collect()
        if isinstance(result, Scene):
            self.scene, self.failure = result, None
            self.playing &= not result.finished
            if self.setup.step == END:
                self.setup = replace(self.setup, step=result.step)
        elif isinstance(result, InputError) and self.scene is None:
            self._go_back(str(result))
        elif result is not None:
            self._go_back(str(result))
            raise result

    def cancel(self) -> None:
        self.worker.cancel()
        self._go_back("Cancelled. Press R to try again.")

    def _go_back(self, why: str) -> None:
        self.playing = False
        if self.scene:
            self.setup = self.scene.setup
        else:
            self.failure = why

    def become(self, setup: Setup) -> None:
        self.setup = setup
        self.worker.order(setup)
        self.collect()

    @property
    def shown(self) -> Scene:
        if self.scene is None:
            raise InputError(self.failure or "The problem is still loading.")
        return self.scene

    @property
    def alpha(self) -> float | None:
        """The rate that is asked for, which the scene may not have caught up with."""
        if "alpha" in self.setup.settings.idle():
            return None
        return self.setup.settings.alpha or self.shown.run.plan.alpha

    @property
    def awaited(self) -> str:
        """What has been asked for and is not on screen yet, so that each key shows at once."""
        asked = self.setup
        shown = self.scene.setup if self.scene else asked
        new, old = asked.settings, shown.settings
        step = "the last step" if asked.step == END else f"step {asked.step}"
        words = {
            f"view {asked.view}": asked.view != shown.view,
            METHODS.title(new.method): new.method != old.method,
            f"α {num(new.alpha or 0)}": new.alpha and new.alpha != old.alpha,
            step: asked.step != shown.step,
        }
        return ", ".join(word for word, differs in words.items() if differs)

    # The playhead

    @property
    def _step(self) -> int:
        waiting = self.worker.busy and self.setup.step != END
        return self.setup.step if waiting or not self.scene else self.scene.step

    def go_to(self, step: int) -> None:
        self.become(replace(self.setup, step=min(max(step, 0), END)))

    def advance(self, steps: int) -> None:
        self.go_to(self._step + steps)

    def step(self, by: int) -> None:
        """The step keys, which move whatever the view is about."""
        self.playing = False
        if self.scene:
            self.scene.viewer.step(self, by)
        else:
            self.step_run(by)

    def step_run(self, by: int) -> None:
        if self.setup.settings.steps == 0:
            raise InputError("This run takes no steps. The arrow keys move its parameters.")
        self.advance(by)

    def scrub(self, step: int, reach: int) -> None:
        """Goes to a step on an axis that ends at `reach`, and keeps that axis."""
        self.playing = False
        self.become(replace(self.setup, step=min(max(step, 0), END), reach=reach))

    def jump(self, step: int) -> None:
        self.scrub(step, reach=0)

    def toggle_play(self) -> None:
        if self.shown.viewer.by_hand:
            raise InputError("Here you do the moving: press ← or →.")
        if not self.playing and self.shown.finished:
            self.go_to(0)
        self.playing = not self.playing

    def change_speed(self, direction: int) -> None:
        self.show(speed=_next(_SPEEDS, self.setup.speed, direction))

    # The run

    def change(self, values: Mapping[str, Any]) -> None:
        """New settings, or a new problem. The run before them stays as the ghost."""
        if "method" in values:
            self.switch(Settings().changed({"method": values["method"]}).method)
            values = {name: value for name, value in values.items() if name != "method"}
        self._apply(values, self._steady() if "alpha" in values else self.setup)

    def _apply(self, values: Mapping[str, Any], before: Setup) -> None:
        after = before.changed(values)
        if values.keys() & {"model", "loss"}:  # The old one's own settings are left behind.
            idle = idle_settings(after.settings, after.settings.given())
            left = dict.fromkeys(idle.keys() - values.keys())
            after = replace(after, settings=after.settings.replaced(**left))
        after = replace(after, tries=before.tries + (after.settings != before.settings))
        if not same_parameters(after, before):
            after = started_afresh(after, values.keys())
            self._left = {}
        elif after.problem_key != before.problem_key:
            after = replace(after, ghost=None)
        elif after.settings != before.settings and values.keys() - OPTIONS.keys():
            after = self._with_ghost(after, before)
        self.become(after)

    def _steady(self) -> Setup:
        """The setup, with gdtui's choice of scaling made explicit."""
        if self.scene is None or self.scene.setup.problem_key != self.setup.problem_key:
            return self.setup
        scale = self.setup.settings.scale
        scale = with_same_scaling(self.scene).scale if scale is None else scale
        return replace(self.setup, settings=self.setup.settings.replaced(scale=scale))

    def _with_ghost(self, after: Setup, before: Setup) -> Setup:
        """`after` with its ghost: gradient descent for another method, else the run before."""
        method, baseline = after.settings.method, self._left.get(BASELINE)
        switched = method != before.settings.method
        if baseline and method != BASELINE and (switched or method in FIRST_METHODS):
            ghost = with_method(after.settings, BASELINE, baseline.settings)
            return replace(after, ghost=ghost, ghost_step=baseline.step)
        if switched or not METHODS[method].has_rate:
            return replace(after, ghost=None)
        return replace(after, ghost=before.settings, ghost_step=self._step)

    def nudge_alpha(self, direction: int) -> None:
        self.shown.viewer.nudge(self, direction)

    def nudge_rate(self, direction: int) -> None:
        if (alpha := self.alpha) is None:
            raise InputError(f"α needs {self.setup.settings.idle()['alpha']}. Press m to leave.")
        self.change({"alpha": next_rate(alpha, direction)})

    def nudge_beta(self, direction: int) -> None:
        settings = self.setup.settings
        if not METHODS[settings.method].uses("beta"):
            raise InputError("This method has no β. Press M to choose one, such as momentum.")
        self.change({"beta": _next(_BETAS, settings.beta, direction)})

    def switch(self, method: str) -> None:
        before, current = self._steady(), self.setup.settings.method
        if method == current:
            return
        if self.setup.race and self.scene and self.scene.viewer.sets_method:
            raise InputError("This race names its own methods. Press v to leave it first.")
        if self.scene and self.scene.setup.problem_key == before.problem_key:
            before = replace(before, settings=self.scene.loaded.with_same_model(before.settings))
        self._left[current] = replace(before, step=self._step)
        left = self._left.get(method)
        settings = with_method(before.settings, method, left.settings if left else None)
        # A method opens at the current step the first time, so a jump to the minimum shows at once.
        step = left.step if left else self._step
        after = replace(before, settings=settings, step=step, tries=before.tries + 1)
        self.become(self._with_ghost(after, before))

    def next_method(self) -> None:
        following = dict(pairwise(FIRST_METHODS))
        self.switch(following.get(self.setup.settings.method, BASELINE))

    def toggle_scale(self) -> None:
        if not isinstance(self.shown.problem, DataFit):
            raise InputError("Scaling is for data: a formula has no features to standardise.")
        if not self.shown.problem.can_scale:
            raise InputError("Scaling would change the meaning of this model's formula.")
        if not can_scale(self.setup.settings, self.shown.problem):
            raise InputError("Least squares gives the same answer with or without scaling.")
        self.change({"scale": not self._steady().settings.scale})

    def take_advice(self) -> None:
        if not (fix := self.shown.verdict.fix):
            raise InputError("The verdict has no advice to take here.")
        # Exactly as it was tried: no setting of another method is brought back, and none pinned.
        before = self.shown.setup
        self._left[before.settings.method] = replace(before, step=self.shown.step)
        self._apply(fix, before)

    # The start

    def move_start(self, axis: int, direction: int) -> None:
        scene = self.shown
        if 2 * axis >= len(scene.window):
            raise InputError("The start cannot move that way here. Press w to type one.")
        start = scene.run.plan.start.copy()
        start[axis] += direction * scene.stride(axis)
        self.start_at(start)

    def start_at(self, point: Vector) -> None:
        """`point` is in the coordinates that are drawn."""
        params = self.shown.run.plan.to_units(point)
        self.set_start([float(f"{value:.12g}") for value in params])

    def set_start(self, start: object) -> None:
        self.shown.viewer.set_start(self, start)

    def start_here(self) -> None:
        self.change({"start": self.shown.run.params.tolist(), "step": 0})

    def random_start(self) -> None:
        self.change({"start": "random", "seed": self.setup.settings.seed + 1})

    # The view

    def show(self, **options: Any) -> None:
        self.become(self.setup.changed(options))

    def toggle_log(self) -> None:
        """From the scale that the loss has now, whoever chose it, to the other."""
        setup, scene = self.setup, self.scene
        chosen = scene is not None and spans_decades([scene.run.losses])
        self.show(log=not (setup.gap or (chosen if setup.log is None else setup.log)), gap=False)

    def views(self, comparisons: bool) -> list[str]:
        """What the view key offers. A comparison would give an open task's answer away."""
        return [name for name in VIEWS if self._offers(name, comparisons)]

    def _offers(self, name: str, comparisons: bool) -> bool:
        own, scene = self.original.view, self.shown
        if own == scene.view and scene.viewer.secret:
            return name == own
        view = VIEWS[name]
        usual = view.offered and (comparisons or not view.comparison)
        return (name == own or usual) and view.applies(scene.problem)

    def next_view(self, direction: int, comparisons: bool) -> None:
        names, asked = list(VIEWS)[::direction], self.setup.view
        current = asked if asked and VIEWS[asked].applies(self.shown.problem) else self.shown.view
        after = names.index(current) + 1
        # One at a time, since asking a view imports it.
        self.show(
            view=next(n for n in names[after:] + names[:after] if self._offers(n, comparisons))
        )
