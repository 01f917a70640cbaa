"""Turns a setup into a scene, keeping the problems and traces that the next one may need."""

from dataclasses import replace

import numpy as np

from gdtui.engine import DataFit, Descent, Objective, Verdict, judge, plan, steps_needed
from gdtui.errors import InputError
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.inputs.load import Loaded, load
from gdtui.lab.gradient_check import check_gradient
from gdtui.lab.scene import Rival, Run, Scene, Sweep
from gdtui.lab.setup import VIEWS, Setup
from gdtui.lab.timing import Timing, measure
from gdtui.lab.window import Home, find_home, grown
from gdtui.progress_callback import ProgressCallback, ignore_progress
from gdtui.settings import METHODS, Settings
from gdtui.text import num

RACERS = ("gd", "newton", "lstsq")
COMPARISONS = ("race", "rates", "sweep")
# Views that a page must ask for; the view key passes them by.
SPECIAL = ("guess", "compass", "cost", "check")

_PROBLEMS_KEPT = 3
_TRACES_KEPT = 12
_NUMBERS_KEPT = 20_000_000
_LIGHT_WORK = 100_000
_SWEEP_RATES = 33
# The rates to compare when a page names none: shares of the limit, or else of the chosen rate.
_OF_LIMIT = (0.02, 0.1, 0.45, 0.9, 1.1)
_OF_CHOSEN = (0.1, 0.3, 1, 2, 4)


def views_for(problem: Objective) -> list[str]:
    """The views that apply, the most telling first."""
    n = len(problem.names)
    applies = {"curve": n == 1, "guess": n == 1, "contours": n == 2, "compass": n == 2}
    applies |= {"paths": n > 1, "data": False, "predicted": False}
    if isinstance(problem, DataFit):
        features = len(problem.data.feature_names)
        applies["data"] = features == 1 or (features == 2 and problem.model == "logistic")
        applies["predicted"] = True
    return [view for view in VIEWS if applies.get(view, True)]


class SceneBuilder:
    def __init__(self) -> None:
        self._loaded: dict[tuple[object, ...], Loaded] = {}
        self._traces: dict[tuple[Objective, Settings], Descent] = {}
        self._homes: dict[Objective, Home] = {}
        self._sweep: tuple[tuple[object, ...], Sweep] | None = None

    def load(self, setup: Setup, on_progress: ProgressCallback = ignore_progress) -> Loaded:
        loaded = self._loaded.get(setup.problem_key)
        loaded = loaded or load(setup.problem, setup.settings, setup.base, on_progress)
        others = [pair for pair in self._loaded.items() if pair[0] != setup.problem_key]
        self._loaded = dict([*others, (setup.problem_key, loaded)][-_PROBLEMS_KEPT:])
        return loaded

    def forget(self, setup: Setup) -> None:
        """So that a file is read afresh."""
        self._loaded = {key: kept for key, kept in self._loaded.items() if key[0] != setup.problem}

    def rehome(self) -> None:
        self._homes = {}

    def has(self, setup: Setup) -> bool:
        return setup.problem_key in self._loaded

    def is_light(self, setup: Setup) -> bool:
        """Whether every piece of work between two calls of the watch is sure to be short."""
        if setup.view == "cost" and setup.step:
            return False
        if loaded := self._loaded.get(setup.problem_key):
            problem = loaded.problem
            rows = problem.rows if isinstance(problem, DataFit) else 0
            whole_table = rows if setup.settings.method in ("sgd", "lstsq") else 0
            return max(problem.work, whole_table) * len(problem.names) < _LIGHT_WORK
        return setup.problem in BUILT_IN and not setup.settings.degree

    def build_as_asked(
        self, setup: Setup, on_progress: ProgressCallback = ignore_progress
    ) -> Scene:
        """Like `build`, but a view that cannot apply is an error, not passed over."""
        views = views_for(self.load(setup, on_progress).problem)
        if setup.view not in (None, *views):
            usual = ", ".join(view for view in views if view not in SPECIAL)
            raise InputError(f"The {setup.view} view does not apply to this problem. Try {usual}.")
        return self.build(setup, on_progress)

    def build(self, setup: Setup, on_progress: ProgressCallback = ignore_progress) -> Scene:
        loaded = self.load(setup, on_progress)
        problem, settings = loaded.problem, setup.settings
        views = views_for(problem)
        view = setup.view if setup.view and setup.view in views else views[0]
        if setup.predict:
            _check_prediction(problem, setup.predict)
        step = 0 if view in ("guess", "cost") else setup.step
        refusal = None
        try:
            run = self._run(problem, settings, step, on_progress)
            verdict = judge(run.descent, run.step, on_progress)
        except InputError as error:
            if settings.method != "lstsq" or problem.quadratic:
                raise
            refusal = str(error)
            run = self._run(problem, replace(settings, method="gd", steps=0), 0, on_progress)
            verdict = Verdict("unfinished", refusal, "", {}, final=False)
        space, before = run.plan.space, run.descent.points[max(run.step - 1, 0)]
        uses_curvature = run.method in ("newton", "lstsq", "coordinate") and len(before) <= 2
        home = self._home(run, on_progress)
        pinned = len(setup.window) == len(home.window) and not run.plan.scaled
        window = setup.window if pinned else home.window
        scene = Scene(
            setup,
            loaded,
            view,
            run,
            verdict,
            gradient=space.gradient(run.point),
            gradient_before=space.gradient(before),
            hessian_before=space.hessian(before) if uses_curvature else None,
            home=home,
            window=grown(window, run.points) if window else (),
            first_window=window,
            refusal=refusal,
        )
        return self._with_extras(scene, on_progress)

    def _with_extras(self, scene: Scene, on_progress: ProgressCallback) -> Scene:
        setup, problem = scene.setup, scene.problem
        if scene.view == "race":
            return replace(scene, rivals=self._rivals(scene, _racers(scene), on_progress))
        if scene.view in ("rates", "sweep"):
            rivals = self._rivals(scene, _rates(scene), on_progress)
            sweep = self._swept(scene, rivals, on_progress) if scene.view == "sweep" else None
            return replace(scene, rivals=rivals, sweep=sweep)
        if scene.view == "cost":
            timings = []
            for size in Timing.SIZES[: setup.step]:
                on_progress(f"Timing {size} features", size / Timing.SIZES[-1])
                timings.append(measure(size))
            return replace(scene, timings=tuple(timings))
        if scene.view == "check":
            scene = replace(scene, check=check_gradient(problem, scene.run.params, setup.gradient))
        if setup.ghost and scene.view != "guess":
            step = max(setup.ghost_step, scene.run.step)
            return replace(scene, ghost=self._run(problem, setup.ghost, step, on_progress))
        return scene

    def _run(
        self, problem: Objective, settings: Settings, step: int, on_progress: ProgressCallback
    ) -> Run:
        key = (problem, settings)
        descent = self._traces.pop(key, None) or Descent(plan(problem, settings, on_progress))
        while len(self._traces) >= _TRACES_KEPT or (
            len(self._traces) > 6
            and sum(kept.points.size for kept in self._traces.values()) > _NUMBERS_KEPT
        ):
            del self._traces[next(iter(self._traces))]
        self._traces[key] = descent
        descent.extend(step, on_progress)
        return Run(
            descent, min(step, descent.steps), finished=descent.done and step >= descent.steps
        )

    def _rivals(
        self, scene: Scene, field: dict[str, Settings], on_progress: ProgressCallback
    ) -> tuple[Rival, ...]:
        rivals = []
        for label, settings in field.items():
            run = self._run(scene.problem, settings, scene.setup.step, on_progress)
            rivals.append(Rival(label, run, judge(run.descent, run.step, on_progress).outcome))
        return tuple(rivals)

    def _home(self, run: Run, on_progress: ProgressCallback) -> Home:
        space = run.plan.space
        if space not in self._homes:
            kept = list(self._homes.items())[-_PROBLEMS_KEPT:]
            self._homes = dict([*kept, (space, find_home(space, run.plan.start, on_progress))])
        return self._homes[space]

    def _swept(
        self, scene: Scene, rivals: tuple[Rival, ...], on_progress: ProgressCallback
    ) -> Sweep:
        swept = rivals[0].run.plan
        key = (scene.problem, replace(swept.settings, alpha=None), scene.setup.rates)
        if self._sweep is None or self._sweep[0] != key:
            tried = [rival.run.plan.alpha or 1.0 for rival in rivals]
            top = swept.alpha_limit if swept.settings.method == "gd" else None
            top = top or 2 * max(tried)
            alphas = np.geomspace(min(top / 100, *tried), top * 0.995, _SWEEP_RATES)
            if swept.best_alpha and swept.settings.method == "gd":
                alphas = np.unique([*alphas, swept.best_alpha])
            self._sweep = key, Sweep(alphas, steps_needed(swept, alphas, on_progress))
        return self._sweep[1]


def same_ground(scene: Scene) -> Settings:
    """The scene's settings, with the scaling fixed so that a change of α cannot undo it."""
    settings = scene.setup.settings
    if isinstance(scene.problem, DataFit) and scene.run.method != "lstsq":
        return replace(settings, scale=scene.run.plan.scaled)
    return settings


def _racers(scene: Scene) -> dict[str, Settings]:
    own, ghost = same_ground(scene), scene.setup.ghost
    field = {}
    for method in dict.fromkeys([*RACERS, own.method]):
        if method != "lstsq" or scene.problem.quadratic:
            given = next((s for s in (own, ghost) if s and s.method == method), None)
            alpha, decay = (given.alpha, given.decay) if given else (None, 0.0)
            field[METHODS[method]] = replace(own, method=method, alpha=alpha, decay=decay)
    return field


def _rates(scene: Scene) -> dict[str, Settings]:
    own = same_ground(scene)
    if own.method == "lstsq":
        own = replace(own, method="gd", scale=False if isinstance(scene.problem, DataFit) else None)
    rates = scene.setup.rates
    if not rates:
        chosen = plan(scene.problem, replace(own, alpha=None))
        limit = chosen.alpha_limit if own.method == "gd" else None
        unit, shares = (limit, _OF_LIMIT) if limit else (chosen.alpha, _OF_CHOSEN)
        rates = tuple(float(f"{share * (unit or 1.0):.2g}") for share in shares)
    return {f"α {num(rate, 4)}": replace(own, alpha=rate) for rate in rates}


def _check_prediction(problem: Objective, values: tuple[float, ...]) -> None:
    if not isinstance(problem, DataFit):
        raise InputError("A prediction needs a fit to data, and this problem is a formula.")
    if len(values) != len(names := problem.data.feature_names):
        raise InputError(f"A prediction needs one number for each of: {', '.join(names)}.")
