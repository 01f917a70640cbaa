"""Turns a setup into a scene, keeping the problems and traces that the next one may need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit, Descent, Problem, Verdict, fold_scores, judge, plan
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.inputs.load import Loaded, load
from gdtui.lab.sample import sample
from gdtui.lab.scene import Rival, Run, Scene
from gdtui.lab.setup import VIEWS, Setup
from gdtui.lab.switching import BASELINE, FIRST_METHODS
from gdtui.lab.window import Home, find_home, grown
from gdtui.settings import Settings, spelled
from gdtui.settings.parts import METHODS

Kept = TypeVar("Kept")
DraftCallback = Callable[[Scene], None]

_PROBLEMS_KEPT = 3
_RESULTS_KEPT = 4
_TRACES_KEPT = 12
_NUMBERS_KEPT = 20_000_000
_LEAST_TRACES_KEPT = 6  # however large, so that a race keeps its runs
_LIGHT_WORK = 100_000


def views_for(problem: Problem) -> Iterator[str]:
    """The views that apply, the most telling first."""
    return (name for name in VIEWS if VIEWS[name].applies(problem))


def recent(store: dict[Any, Any], key: object, make: Callable[[], Kept], most: int) -> Kept:
    """What is stored under `key`, made if need be. What was used longest ago gives way."""
    kept: Kept = store.pop(key) if key in store else make()
    store[key] = kept
    if len(store) > most:
        del store[next(iter(store))]
    return kept


@dataclass(frozen=True)
class Job:
    """What a view may use while it builds one scene."""

    builder: "SceneBuilder"
    problem: Problem
    on_progress: ProgressCallback
    # Shows a scene that is not complete yet, so that slow results appear as they come.
    on_draft: DraftCallback

    def run(self, settings: Settings, step: int) -> Run:
        return self.builder.run(self.problem, settings, step, self.on_progress)

    def rival(self, label: str, settings: Settings, step: int) -> Rival:
        run = self.run(settings, step)
        verdict = judge(run.descent, run.step, self.on_progress, advises=False)
        return Rival(label, run, verdict.outcome)

    def keep(self, key: tuple[object, ...], make: Callable[[], Kept]) -> Kept:
        """A view's own results, kept for the scenes that follow."""
        return recent(self.builder.results, key, make, _RESULTS_KEPT)


class SceneBuilder:
    def __init__(self, advises: bool = True) -> None:
        self.advises = advises  # false where nobody will read the verdicts
        self.refits = True  # false where nobody waits for the folds and the test for overfitting
        self._loaded: dict[tuple[object, ...], Loaded] = {}
        self._traces: dict[tuple[Problem, Settings], Descent] = {}
        self._homes: dict[tuple[Problem, bool], Home] = {}
        self.results: dict[tuple[object, ...], Any] = {}

    def load(self, setup: Setup, on_progress: ProgressCallback = ignore_progress) -> Loaded:
        loaded = self._loaded.get(setup.problem_key)
        if not (loaded and loaded.suits_method(setup.settings.method)):
            loaded = load(setup.problem, setup.settings, setup.base, on_progress)
        others = [pair for pair in self._loaded.items() if pair[0] != setup.problem_key]
        self._loaded = dict([*others, (setup.problem_key, loaded)][-_PROBLEMS_KEPT:])
        return loaded

    def forget(self, setup: Setup) -> None:
        """So that a file is read afresh."""
        self.results = {}
        self._loaded = {key: kept for key, kept in self._loaded.items() if key[0] != setup.problem}

    def rehome(self) -> None:
        self._homes = {}

    def has(self, setup: Setup) -> bool:
        return setup.problem_key in self._loaded

    def is_light(self, setup: Setup) -> bool:
        """Whether every piece of work between two reports of progress is sure to be short."""
        if setup.view and VIEWS[setup.view].is_slow(setup):
            return False
        if loaded := self._loaded.get(setup.problem_key):
            problem = loaded.problem
            for_a_hessian = len(problem.names) if problem.has_hessian else 1
            return max(problem.work, problem.rows) * for_a_hessian < _LIGHT_WORK
        larger = map(setup.settings.was_given, ("degree", "hidden"))
        return setup.problem in BUILT_IN and not any(larger)

    def build_as_asked(
        self, setup: Setup, on_progress: ProgressCallback = ignore_progress
    ) -> Scene:
        """Like `build`, but a view that cannot apply is an error, not passed over."""
        problem = self.load(setup, on_progress).problem
        if setup.view and not VIEWS[setup.view].applies(problem):
            usual = ", ".join(view for view in views_for(problem) if VIEWS[view].offered)
            needs = VIEWS[setup.view].needs
            raise InputError(
                f"The {setup.view} view does not apply to this problem: it needs {needs}. "
                f"Try {usual}."
            )
        if setup.view:
            VIEWS[setup.view].refuse_idle(setup, problem)
        return self.build(setup, on_progress)

    def build(
        self,
        setup: Setup,
        on_progress: ProgressCallback = ignore_progress,
        on_draft: DraftCallback = lambda scene: None,
    ) -> Scene:
        loaded = self.load(setup, on_progress)
        problem = loaded.problem
        view = setup.view if setup.view and VIEWS[setup.view].applies(problem) else None
        view = view or next(name for name in views_for(problem) if VIEWS[name].offered)
        asked: tuple[float, ...] = ()
        if setup.predict:
            from gdtui.inputs.examples import features_of  # It imports the readers of tables.

            asked = features_of(loaded, spelled(setup.predict))
        settings, step = VIEWS[view].own_run(setup, problem)
        # The method key must be able to pass a method by, so its refusal is shown, not raised.
        in_cycle = settings.method in FIRST_METHODS
        if refusal := METHODS[settings.method].refusal(problem) if in_cycle else None:
            standing = settings.changed({"method": BASELINE, "steps": 0, "epochs": None})
            run = self.run(problem, standing, 0, on_progress)
            verdict = Verdict("unfinished", "refused", "Not possible", refusal)
        else:
            run = self.run(problem, settings, step, on_progress)
            verdict = judge(run.descent, run.step, on_progress, self.advises, self.refits)
        space = run.plan.space
        if isinstance(problem, DataFit):
            sample(problem)  # so that the thread that draws finds it ready
        home = self._home(run, setup.gap, on_progress)
        pinned = len(setup.window) == len(home.window) and not run.plan.scaled
        window = setup.window if pinned else home.window
        scene = Scene(
            setup,
            loaded,
            view,
            run,
            verdict,
            gradient=space.gradient(run.point),
            parabola=_parabola(run),
            scores=self._scores(run, on_progress),
            home=home,
            window=grown(window, run.points) if window else (),
            first_window=window,
            asked=asked,
            refusal=refusal,
            rate_limit=None if "limit" in setup.hide else run.plan.rate_limit,
        )
        return scene.viewer.build(scene, Job(self, problem, on_progress, on_draft))

    def run(
        self, problem: Problem, settings: Settings, step: int, on_progress: ProgressCallback
    ) -> Run:
        key = (problem, settings)
        descent = self._traces.pop(key, None) or Descent(plan(problem, settings, on_progress))
        while len(self._traces) >= _TRACES_KEPT or (
            len(self._traces) > _LEAST_TRACES_KEPT
            and sum(kept.points.size for kept in self._traces.values()) > _NUMBERS_KEPT
        ):
            del self._traces[next(iter(self._traces))]
        self._traces[key] = descent
        descent.extend(step, on_progress)
        return Run(
            descent, min(step, descent.steps), finished=descent.done and step >= descent.steps
        )

    def descent_so_far(self, setup: Setup) -> Descent | None:
        loaded = self._loaded.get(setup.problem_key)
        return self._traces.get((loaded.problem, setup.settings)) if loaded else None

    def _scores(self, run: Run, on_progress: ProgressCallback) -> dict[str, dict[str, Any]]:
        if not isinstance(fit := run.plan.space, DataFit):
            return {}
        scores = fit.scores(run.point)
        if fit.settings.folds and run.finished and self.refits:
            scores["folds"] = fold_scores(fit.original, run.plan.settings, on_progress)
        return scores

    def _home(self, run: Run, exact: bool, on_progress: ProgressCallback) -> Home:
        space, start = run.plan.space, run.plan.start
        key = (space, exact and len(start) > 2)
        if key not in self._homes:
            kept = list(self._homes.items())[-_PROBLEMS_KEPT:]
            self._homes = dict([*kept, (key, find_home(space, start, exact, on_progress))])
        return self._homes[key]


def _parabola(run: Run) -> tuple[float, float] | None:
    space, method = run.plan.space, run.plan.method
    if len(run.point) > 1 or not (method.uses_curvature and method.has_rate):
        return None
    before = run.points[max(run.step - 1, 0)]
    return float(space.gradient(before)[0]), space.curvature(before, 0)


def can_scale(settings: Settings, problem: Problem) -> bool:
    """Whether scaling would change the run."""
    return problem.can_scale and (METHODS[settings.method].has_rate or problem.scaling_matters)


def with_same_scaling(scene: Scene) -> Settings:
    """The scene's settings, with the scaling fixed so that a change of α cannot undo it."""
    settings = scene.setup.settings
    if can_scale(scene.run.plan.settings, scene.problem):
        return settings.replaced(scale=scene.run.plan.scaled)
    return settings
