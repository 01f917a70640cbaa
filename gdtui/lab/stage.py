"""Turns a setup into a scene, keeping the problems and traces that the next one may need."""

from dataclasses import replace

import numpy as np

from gdtui.engine import Problem, Regression, Trace, Verdict, judge, plan, steps_needed
from gdtui.errors import InputError
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.inputs.load import Loaded, load
from gdtui.lab.gradient_check import check_gradient
from gdtui.lab.scene import Rival, Run, Scene, Sweep
from gdtui.lab.setup import VIEWS, Setup
from gdtui.lab.timing import Timing, measure
from gdtui.lab.window import Home, find_home, grown
from gdtui.settings import METHODS, Settings
from gdtui.text import num
from gdtui.watch import Watch, unwatched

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


def views_for(problem: Problem) -> list[str]:
    """The views that apply, the most telling first."""
    n = len(problem.names)
    applies = {"curve": n == 1, "guess": n == 1, "contours": n == 2, "compass": n == 2}
    applies |= {"paths": n > 1, "data": False, "predicted": False}
    if isinstance(problem, Regression):
        features = len(problem.data.feature_names)
        applies["data"] = features == 1 or (features == 2 and problem.model == "logistic")
        applies["predicted"] = True
    return [view for view in VIEWS if applies.get(view, True)]


class Stage:
    def __init__(self) -> None:
        self._loaded: dict[tuple[object, ...], Loaded] = {}
        self._traces: dict[tuple[Problem, Settings], Trace] = {}
        self._homes: dict[Problem, Home] = {}
        self._sweep: tuple[tuple[object, ...], Sweep] | None = None

    def load(self, setup: Setup, watch: Watch = unwatched) -> Loaded:
        loaded = self._loaded.get(setup.problem_key)
        loaded = loaded or load(setup.problem, setup.settings, setup.base, watch)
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
            rows = problem.rows if isinstance(problem, Regression) else 0
            whole_table = rows if setup.settings.method in ("sgd", "lstsq") else 0
            return max(problem.work, whole_table) * len(problem.names) < _LIGHT_WORK
        return setup.problem in BUILT_IN and not setup.settings.degree

    def build_as_asked(self, setup: Setup, watch: Watch = unwatched) -> Scene:
        """Like `build`, but a view that cannot apply is an error, not passed over."""
        views = views_for(self.load(setup, watch).problem)
        if setup.view not in (None, *views):
            usual = ", ".join(view for view in views if view not in SPECIAL)
            raise InputError(f"The {setup.view} view does not apply to this problem. Try {usual}.")
        return self.build(setup, watch)

    def build(self, setup: Setup, watch: Watch = unwatched) -> Scene:
        loaded = self.load(setup, watch)
        problem, settings = loaded.problem, setup.settings
        views = views_for(problem)
        view = setup.view if setup.view and setup.view in views else views[0]
        if setup.predict:
            _check_prediction(problem, setup.predict)
        step = 0 if view in ("guess", "cost") else setup.step
        refusal = None
        try:
            run = self._run(problem, settings, step, watch)
            verdict = judge(run.trace, run.step, watch)
        except InputError as error:
            if settings.method != "lstsq" or problem.quadratic:
                raise
            refusal = str(error)
            run = self._run(problem, replace(settings, method="gd", steps=0), 0, watch)
            verdict = Verdict("unfinished", refusal, "", {}, final=False)
        space, before = run.plan.space, run.trace.points[max(run.step - 1, 0)]
        uses_curvature = run.method in ("newton", "lstsq", "coordinate") and len(before) <= 2
        home = self._home(run, watch)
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
        return self._with_extras(scene, watch)

    def _with_extras(self, scene: Scene, watch: Watch) -> Scene:
        setup, problem = scene.setup, scene.problem
        if scene.view == "race":
            return replace(scene, rivals=self._rivals(scene, _racers(scene), watch))
        if scene.view in ("rates", "sweep"):
            rivals = self._rivals(scene, _rates(scene), watch)
            sweep = self._swept(scene, rivals, watch) if scene.view == "sweep" else None
            return replace(scene, rivals=rivals, sweep=sweep)
        if scene.view == "cost":
            timings = []
            for size in Timing.SIZES[: setup.step]:
                watch(f"Timing {size} features", size / Timing.SIZES[-1])
                timings.append(measure(size))
            return replace(scene, timings=tuple(timings))
        if scene.view == "check":
            scene = replace(scene, check=check_gradient(problem, scene.run.params, setup.gradient))
        if setup.ghost and scene.view != "guess":
            step = max(setup.ghost_step, scene.run.step)
            return replace(scene, ghost=self._run(problem, setup.ghost, step, watch))
        return scene

    def _run(self, problem: Problem, settings: Settings, step: int, watch: Watch) -> Run:
        key = (problem, settings)
        trace = self._traces.pop(key, None) or Trace(plan(problem, settings, watch))
        while len(self._traces) >= _TRACES_KEPT or (
            len(self._traces) > 6
            and sum(kept.points.size for kept in self._traces.values()) > _NUMBERS_KEPT
        ):
            del self._traces[next(iter(self._traces))]
        self._traces[key] = trace
        trace.extend(step, watch)
        return Run(trace, min(step, trace.steps), finished=trace.done and step >= trace.steps)

    def _rivals(self, scene: Scene, field: dict[str, Settings], watch: Watch) -> tuple[Rival, ...]:
        rivals = []
        for label, settings in field.items():
            run = self._run(scene.problem, settings, scene.setup.step, watch)
            rivals.append(Rival(label, run, judge(run.trace, run.step, watch).outcome))
        return tuple(rivals)

    def _home(self, run: Run, watch: Watch) -> Home:
        space = run.plan.space
        if space not in self._homes:
            kept = list(self._homes.items())[-_PROBLEMS_KEPT:]
            self._homes = dict([*kept, (space, find_home(space, run.plan.start, watch))])
        return self._homes[space]

    def _swept(self, scene: Scene, rivals: tuple[Rival, ...], watch: Watch) -> Sweep:
        swept = rivals[0].run.plan
        key = (scene.problem, replace(swept.settings, alpha=None), scene.setup.rates)
        if self._sweep is None or self._sweep[0] != key:
            tried = [rival.run.plan.alpha or 1.0 for rival in rivals]
            top = swept.alpha_limit if swept.settings.method == "gd" else None
            top = top or 2 * max(tried)
            alphas = np.geomspace(min(top / 100, *tried), top * 0.995, _SWEEP_RATES)
            if swept.best_alpha and swept.settings.method == "gd":
                alphas = np.unique([*alphas, swept.best_alpha])
            self._sweep = key, Sweep(alphas, steps_needed(swept, alphas, watch))
        return self._sweep[1]


def same_ground(scene: Scene) -> Settings:
    """The scene's settings, with the scaling fixed so that a change of α cannot undo it."""
    settings = scene.setup.settings
    if isinstance(scene.problem, Regression) and scene.run.method != "lstsq":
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
        own = replace(
            own, method="gd", scale=False if isinstance(scene.problem, Regression) else None
        )
    rates = scene.setup.rates
    if not rates:
        chosen = plan(scene.problem, replace(own, alpha=None))
        limit = chosen.alpha_limit if own.method == "gd" else None
        unit, shares = (limit, _OF_LIMIT) if limit else (chosen.alpha, _OF_CHOSEN)
        rates = tuple(float(f"{share * (unit or 1.0):.2g}") for share in shares)
    return {f"α {num(rate, 4)}": replace(own, alpha=rate) for rate in rates}


def _check_prediction(problem: Problem, values: tuple[float, ...]) -> None:
    if not isinstance(problem, Regression):
        raise InputError("A prediction needs a fit to data, and this problem is a formula.")
    if len(values) != len(names := problem.data.feature_names):
        raise InputError(f"A prediction needs one number for each of: {', '.join(names)}.")
