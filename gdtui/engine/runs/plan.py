"""A run with nothing left open: the settings as given, and gdtui's choices for the rest."""

import math
from dataclasses import dataclass

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.analysis.goal import LOOSE, TIGHT, Goal
from gdtui.engine.analysis.rates import FRACTIONAL, descends, good_rate
from gdtui.engine.linalg.arrays import Vector, quiet
from gdtui.engine.linalg.spectrum import stiffest
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.objectives.objective import Objective
from gdtui.errors import InputError
from gdtui.progress_callback import ProgressCallback, ignore_progress
from gdtui.settings import Settings
from gdtui.text import count, num, vector

MAX_HISTORY = 50_000_000


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Objective
    settings: Settings
    alpha: float | None  # None for least squares
    space: Objective  # the problem in the coordinates where it descends
    origin: Vector  # the start, in the data's units
    start: Vector  # and in the space's
    choices: tuple[str, ...]

    @property
    def scaled(self) -> bool:
        return self.space is not self.problem

    @property
    def alpha_limit(self) -> float | None:
        return stiffest(self.space).limit if self.space.quadratic else None

    @property
    def best_alpha(self) -> float | None:
        return stiffest(self.space).best_rate if self.space.quadratic else None

    @property
    def condition(self) -> float | None:
        """The steepest curvature over the gentlest, leaving out perfectly level directions."""
        return stiffest(self.space).condition if self.space.quadratic else None

    def alpha_at(self, step: int) -> float:
        """The rate of the move from `step` to `step + 1`."""
        return 1.0 if self.alpha is None else self.alpha / (1 + self.settings.decay * step)

    def to_units(self, points: Vector) -> Vector:
        return self.space.to_units(np.asarray(points, dtype=float))

    def from_units(self, params: Vector) -> Vector:
        return self.space.from_units(np.asarray(params, dtype=float))

    def goal(self, bottom: Minimum) -> Goal:
        exacting = self.settings.stop == "auto" and self.settings.method != "sgd"
        return Goal(self.space, bottom, self.start, TIGHT if exacting else LOOSE)


@quiet
def plan(
    problem: Objective, settings: Settings, on_progress: ProgressCallback = ignore_progress
) -> Plan:
    _check(problem, settings, on_progress)
    choices = []
    origin = _origin(problem, settings)
    if settings.start is None and problem.start is None and not isinstance(problem, DataFit):
        choices.append(f"Started at a random point, {vector(origin)}.")

    space = problem
    scale = settings.alpha is None if settings.scale is None else settings.scale
    if isinstance(problem, DataFit) and scale and settings.method != "lstsq":
        space = problem.standardised
        if settings.scale is None:
            choices.append("Standardised the features.")
    start = space.from_units(origin)
    if not space.remember(("defined", start.tobytes()), lambda: math.isfinite(space.loss(start))):
        raise InputError(
            f"The loss is undefined or too large at the start, {vector(origin[:6])}. "
            "Choose another with --start."
        )

    if one_basin(space):
        downhill(
            space, start, on_progress
        )  # the rule and the verdict need it; here it can be watched

    alpha = None if settings.method == "lstsq" else settings.alpha
    if settings.alpha is None and settings.method != "lstsq":
        alpha = _own_rate(problem, space, settings, start)
        alpha = alpha or good_rate(space, settings, start, on_progress)
        full = settings.method in FRACTIONAL
        choices.append("Chose full steps, α 1." if full else f"Chose α {num(alpha)}.")
    return Plan(problem, settings, alpha, space, origin, start, tuple(choices))


def _check(problem: Objective, settings: Settings, on_progress: ProgressCallback) -> None:
    n = len(problem.names)
    if not isinstance(problem, DataFit):
        if settings.method == "sgd":
            raise InputError("sgd samples rows of data, and a formula has none. Use --method gd.")
        if settings.scale:
            raise InputError("--scale standardises columns of data, and a formula has none.")
    if settings.method == "lstsq":
        if not problem.quadratic:
            raise InputError(
                "Least squares needs a quadratic loss, and this one is not: no linear equation "
                "gives its minimum. Try Newton or gradient descent."
            )
        if not downhill(problem, np.zeros(n), on_progress).exists:
            raise InputError(
                "Least squares needs a bowl, and this quadratic has no minimum. "
                "Try gradient descent to watch it fall."
            )
    elif settings.steps * (n + 1) > MAX_HISTORY:
        raise InputError(
            f"{settings.steps:,} steps of {n:,} parameters are past the limit of 50 million "
            f"numbers in a run's history. Use --steps {MAX_HISTORY // (n + 1)} or fewer."
        )


def _origin(problem: Objective, settings: Settings) -> Vector:
    n = len(problem.names)
    if isinstance(settings.start, tuple):
        if len(settings.start) not in (1, n):
            names = ", ".join(problem.names[:6]) + (", …" if n > 6 else "")
            raise InputError(
                f"The start has {len(settings.start)} numbers, but there "
                f"{'is' if n == 1 else 'are'} {count(n, 'parameter')} ({names}). "
                "Give one for each, or one for all."
            )
        return np.full(n, settings.start, dtype=float)
    if settings.start is None and problem.start is not None:
        return np.array(problem.start, dtype=float)
    if settings.start is None and isinstance(problem, DataFit):
        return np.zeros(n)
    return problem.remember(("random", settings.seed), lambda: _random(problem, settings.seed))


def _random(problem: Objective, seed: int) -> Vector:
    """Standard normal; but further afield if the loss is not defined there."""
    random = np.random.default_rng(seed)
    for reach in (1, *np.geomspace(1, 1e15, 16), *np.geomspace(0.1, 1e-15, 15)):
        for _ in range(20):
            draw = reach * random.standard_normal(len(problem.names))
            for point in (draw, np.abs(draw), -np.abs(draw)):
                loss, gradient = problem.evaluate(point)
                if math.isfinite(loss) and np.isfinite(gradient).all():
                    return point
    raise InputError("No point was found where this loss is defined. Give one with --start.")


def _own_rate(
    problem: Objective, space: Objective, settings: Settings, start: Vector
) -> float | None:
    """A built-in's watchable rate, if it suits this run."""
    rate = problem.rate
    if rate is None or settings.method != "gd":
        return None
    if isinstance(problem, DataFit) and space is problem:
        return None
    if one_basin(space):
        return rate if not space.quadratic or rate * stiffest(space).steepest < 2 else None
    key = ("own rate", rate, start.tobytes())
    return rate if space.remember(key, lambda: descends(space, settings, start, rate)) else None
