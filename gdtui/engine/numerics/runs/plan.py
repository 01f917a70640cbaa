"""A run with nothing left open: the settings as given, and gdtui's choices for the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, length, quiet
from gdtui.engine.core.batches import Batches, batches, on_batches
from gdtui.engine.core.line_searches import downhill
from gdtui.engine.core.loop import Evaluate, Memory, Step, descend
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.core.step_sizes import StepSize
from gdtui.engine.numerics.minima.goal import LOOSE, TIGHT, Goal
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.runs.bowl import steps_in_bowl
from gdtui.engine.numerics.runs.choices import choose_settings, round_down
from gdtui.engine.numerics.runs.searching import remembering_last, without_dead_ends
from gdtui.engine.numerics.runs.start import find_start
from gdtui.settings import MAX_STEPS, Settings
from gdtui.settings.parts import LINE_SEARCHES, METHODS, SCHEDULES
from gdtui.text import count, num, vector

FAR_OUT = 1e12  # times the size of the start
MAX_HISTORY = 50_000_000
MOST_KEPT = 500  # parameters, where no search for the minimum needs every step's
BATCH_OVERHEAD = 100_000  # multiply-adds that take as long as numpy's calls for one batch
WORTH_SKIPPING = 3  # steps with batches; a whole loss that costs less is measured at every step
QUICK_WORK, LIGHTEST_STEP = 400_000_000, 10_000  # multiply-adds: about 0.3 s, and 8 µs
FEWEST_LOSSES = 20  # on the curve of a whole run


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Problem
    settings: Settings  # as given
    resolved: Settings  # as run
    space: Problem  # the problem in the coordinates where it descends
    origin: Vector  # the start, in the data's units
    start: Vector  # and in the space's
    choices: tuple[str, ...]

    @property
    def alpha(self) -> float | None:
        """None if there is no use for one."""
        return self.resolved.alpha

    @property
    def scaled(self) -> bool:
        return self.space is not self.problem

    @cached_property
    def method(self) -> Method:
        return METHODS[self.resolved.method](self.space, self.resolved)

    @cached_property
    def step_size(self) -> StepSize:
        search, schedule = self.resolved.line_search, self.resolved.schedule
        return (LINE_SEARCHES[search] if search else SCHEDULES[schedule])(self.resolved)

    def for_loop(self, evaluate: Evaluate, batches: Batches) -> dict[str, Any]:
        """The arguments of `descend`. The run and the script of --code are both made from them."""
        method, memory, correct = self.method.for_loop()
        if self.step_size.searches:
            method = partial(downhill, method=method)
        if self.uses_batches:
            rows = self.space.evaluate_rows
            evaluate = partial(on_batches, evaluate=evaluate, evaluate_rows=rows, batches=batches)
        step_size = self.step_size.for_loop(evaluate)
        return {
            "evaluate": evaluate,
            "method": method,
            "step_size": step_size,
            "memory": memory,
            "correct": correct,
        }

    def loop(self, w: Vector, memory: Memory = (), first: int = 0) -> Iterator[Step]:
        """The steps from the start; or from a later step, given its point and memory."""
        evaluate, searches = self.space.evaluate, self.step_size.searches
        parts = self.for_loop(
            remembering_last(evaluate) if searches else evaluate,
            islice(batches(*self.batch_sizes), first, None),
        )
        if searches:
            parts["step_size"] = without_dead_ends(parts["step_size"])
        parts["memory"] = memory or parts["memory"]
        return descend(w, **parts, first=first)

    @property
    def batch_sizes(self) -> tuple[int, int, int, int]:
        """The arguments of `batches`."""
        return self.space.rows, self.batch_at(0), self.resolved.grow, self.resolved.seed

    def alpha_at(self, step: int) -> float:
        """The rate that is planned for the move from `step` to `step + 1`."""
        return self.step_size.planned(step)

    def batch_at(self, step: int) -> int:
        """The rows that the move from `step` looks at."""
        size, grow = self.resolved.batch or self.space.rows, self.resolved.grow
        return min(size << min(step // grow, 32) if grow else size, self.space.rows)

    @property
    def is_untuned(self) -> bool:
        """Whether its rate and its length are left to gdtui."""
        given = self.settings
        return given.stop == "auto" and not any(map(given.was_given, ("alpha", "steps", "epochs")))

    @property
    def uses_batches(self) -> bool:
        return self.batch_at(0) < self.space.rows

    @property
    def step_cost(self) -> int:
        """Rough multiply-adds for one step as gdtui takes it, on average over a growing batch."""
        batch = self.batch_at(self.resolved.steps // 2)
        if batch == self.space.rows or self.loss_stride == 1:
            return self.space.work
        return self.space.work * batch // self.space.rows + BATCH_OVERHEAD

    @cached_property
    def loss_stride(self) -> int:
        """The steps between two measurements of the whole loss, which batches do not need."""
        if not self.uses_batches or self.resolved.stop in ("loss", "gradient"):
            return 1
        batch = self.space.work * self.batch_at(0) / self.space.rows
        steps = self.space.work / (batch + BATCH_OVERHEAD)  # that cost as much as one measurement
        if steps < WORTH_SKIPPING:
            return 1
        return int(round_down(max(min(2 * steps, self.resolved.steps / FEWEST_LOSSES), 1)))

    @cached_property
    def keeps_points(self) -> bool:
        """Whether every step's parameters are stored. If not, steps are replayed when needed."""
        return keeps_points(self.space)

    @property
    def has_theory(self) -> bool:
        """Whether what the method knows about bowls describes this run."""
        return self.space.has_hessian and not (self.uses_batches or self.step_size.searches)

    @cached_property
    def is_plain(self) -> bool:
        """Whether each step is exactly w − α·g."""
        return self.method.follows_gradient and not (self.uses_batches or self.step_size.searches)

    @property
    def seeks_level_ground(self) -> bool:
        """Whether a maximum or a saddle attracts the run as much as a minimum does."""
        return self.method.uses_curvature and not self.step_size.searches

    @property
    def work_per_step(self) -> int:
        return self.method.work(self.batch_at(0) or 1)

    @property
    def _bowl(self) -> Spectrum | None:
        return self.space.steepest_spectrum() if self.space.quadratic else None

    @property
    def alpha_limit(self) -> float | None:
        """The rate above which gradient descent diverges, on a quadratic."""
        return self._bowl.limit if self._bowl else None

    @property
    def rate_limit(self) -> float | None:
        """The same for this run's own method."""
        return self.method.limit(self._bowl) if self.has_theory and self._bowl else None

    @property
    def best_alpha(self) -> float | None:
        return self._bowl.best_rate if self._bowl else None

    @property
    def condition(self) -> float | None:
        """The steepest curvature over the gentlest, leaving out perfectly level directions."""
        return self._bowl.condition if self._bowl else None

    def is_far_out(self, w: Vector) -> bool:
        """So far away that ground may look level only because of rounding or overflow."""
        return length(w) > FAR_OUT * max(length(self.start), 1.0)

    def to_units(self, points: Vector) -> Vector:
        return self.space.to_units(np.asarray(points, dtype=float))

    def from_units(self, params: Vector) -> Vector:
        return self.space.from_units(np.asarray(params, dtype=float))

    def goal(self, minimum: Minimum) -> Goal:
        exacting = self.resolved.stop == "auto" and not self.resolved.batch
        return Goal(self.space, minimum, self.start, TIGHT if exacting else LOOSE)


@quiet
def plan(
    problem: Problem, settings: Settings, on_progress: ProgressCallback = ignore_progress
) -> Plan:
    given, method = settings.used(), METHODS[settings.method]
    # The stopping rule and the verdict need the minimum. Finding it here lets it be cancelled.
    space = problem.standardised if _scales(problem, given) else problem
    space.known_minimum(on_progress)
    _check(problem, given)
    origin, start = find_start(problem, space, given, on_progress)

    choices = []
    if given.start is None and problem.start is None and not problem.rows:
        choices.append(f"Started at a random point, {vector(origin)}.")
    elif given.start is None and problem.rows and not problem.can_scale:
        choices.append(f"Started at {vector(origin)}, the best of the starts that were tried.")
    if space is not problem and given.scale is None:
        choices.append("Standardised the features.")
    resolved = _with_steps(problem, given.completed())
    if given.alpha is None and "alpha" not in given.idle():
        chosen = choose_settings(problem, space, given, start, on_progress)
        resolved = resolved.changed(chosen)
        full = method.full_steps and not resolved.line_search
        choices.append("Chose full steps, α 1." if full else _in_words(resolved, chosen))
    made = Plan(problem, settings, resolved, space, origin, start, ())
    if steps := _steps_past_the_default(made):
        made = replace(made, resolved=resolved.replaced(steps=steps))
    if (stride := made.loss_stride) > 1:
        choices.append(f"To save time, the loss of all the rows is recorded every {stride} steps.")
    return replace(made, choices=tuple(choices))


def quick_steps(problem: Problem) -> int:
    """As many steps on all the rows as take a moment."""
    return QUICK_WORK // (problem.work + LIGHTEST_STEP)


def _steps_past_the_default(plan: Plan) -> int | None:
    """A fit that is left to gdtui gets the steps that theory says it needs, if they are quick."""
    space, most = plan.space, min(quick_steps(plan.space), most_steps(plan.space))
    has_ratios = space.rows and plan.has_theory and space.kinks is None and plan.step_size.steady
    if not (plan.is_untuned and has_ratios and most > Settings.steps):
        return None
    if not ((best := space.known_minimum()) and best.exists):
        return None
    needed = steps_in_bowl(plan, best, plan.start, plan.alpha_at(0)) or 0
    return most if Settings.steps / 2 < needed < most else None


def keeps_points(problem: Problem) -> bool:
    knows_minima = problem.solvable or problem.searchable
    return knows_minima or not problem.rows or len(problem.names) <= MOST_KEPT


def most_steps(problem: Problem) -> int:
    room = MAX_HISTORY // (len(problem.names) + 1)
    return min(MAX_STEPS, room) if keeps_points(problem) else MAX_STEPS


def _scales(problem: Problem, settings: Settings) -> bool:
    wanted = settings.alpha is None if settings.scale is None else settings.scale
    return wanted and (METHODS[settings.method].has_rate or problem.scaling_matters)


def _check(problem: Problem, settings: Settings) -> None:
    if refusal := METHODS[settings.method].refusal(problem):
        raise InputError(refusal)
    for name in ("scale", "batch", "epochs"):
        if getattr(settings, name) and not problem.rows:
            raise InputError(f"--{name} applies to rows of data, and a formula has none.")
    if settings.scale and not problem.can_scale:
        raise InputError("--scale would change the meaning of this model's formula. Leave it out.")
    if settings.line_search and problem.kinks is not None:
        raise InputError("A line search needs a smooth loss, and --l1 gives it corners.")


def _with_steps(problem: Problem, settings: Settings) -> Settings:
    steps, most = settings.steps, most_steps(problem)
    if settings.epochs:
        steps = settings.epochs * math.ceil(problem.rows / (settings.batch or problem.rows))
    if steps > MAX_STEPS:
        raise InputError(
            f"These epochs take {steps:,} steps, which is past the limit of {MAX_STEPS:,}. "
            "Use fewer epochs or a larger --batch."
        )
    if steps > most and METHODS[settings.method].has_rate:
        raise InputError(
            f"{steps:,} steps of {len(problem.names):,} parameters are past the limit of 50 "
            f"million numbers in a run's history. Use --steps {most} or fewer."
        )
    return settings.replaced(steps=steps, epochs=None)


def _in_words(resolved: Settings, chosen: dict[str, object]) -> str:
    words = f"Chose α {num(resolved.alpha or 1.0)}"
    if resolved.line_search:
        words += " to begin each line search"
    if "decay" in chosen:
        words += f", with {SCHEDULES.title(resolved.schedule)} {num(resolved.decay)}"
    elif "steps" in chosen:
        words += f", with {SCHEDULES.title(resolved.schedule)} over {count(resolved.steps, 'step')}"
    elif "schedule" in chosen:
        words += f", with {SCHEDULES.title(resolved.schedule)}"
    if "grow" in chosen:
        words += f", and a batch that doubles after every {count(resolved.grow, 'step')}"
    if "batch" in chosen:
        words += f", and batches of {count(resolved.batch or 1, 'row')}"
    return f"{words}."
