"""The named facts about a scene that lessons set goals on and quote."""

import math
import re
from collections.abc import Callable

import numpy as np

from gdtui.engine import DataFit, minimum, quiet, work_per_step
from gdtui.errors import InputError, suggest
from gdtui.lab.scene import Scene
from gdtui.settings import DEFINITIONS, spelled

Value = float | str | None


def guesses(scene: Scene) -> tuple[float, ...]:
    """Ends with the point, however it got there."""
    tried, point = scene.setup.guesses, float(scene.run.point[0])
    return tried if tried[-1:] == (point,) else (*tried, point)


@quiet
def steepness(scene: Scene) -> float:
    return math.hypot(*scene.gradient.tolist())


def prediction(scene: Scene) -> float | None:
    if not (scene.setup.predict and isinstance(scene.problem, DataFit)):
        return None
    return float(scene.problem.predict(scene.run.params, np.array([scene.setup.predict]))[0])


def accuracy(problem: object, scene: Scene) -> float | None:
    """The percentage of `problem`'s rows that the current parameters class rightly."""
    if not (isinstance(problem, DataFit) and problem.model == "logistic"):
        return None
    chances = problem.predict(scene.run.params, problem.data.features)
    return 100 * float(np.mean((chances > 0.5) == (problem.data.target > 0.5)))


def _distance(scene: Scene) -> float | None:
    bottom = minimum(scene.run.plan.space, scene.run.point)
    return None if bottom is None else math.dist(scene.run.params, scene.run.plan.to_units(bottom))


def _gap(scene: Scene) -> float | None:
    space = scene.run.plan.space
    bottom = minimum(space, scene.run.point)
    return None if bottom is None else scene.run.loss - space.loss(bottom)


def _rises(scene: Scene) -> float:
    losses = scene.run.losses
    return float(np.sum(np.diff(losses) > 1e-9 * np.abs(losses[:-1])))


def _reversals(scene: Scene) -> float:
    moves = np.diff(scene.run.points, axis=0)
    return float(np.sum(np.sum(moves[1:] * moves[:-1], axis=1) < 0))


def _stride(scene: Scene) -> float | None:
    return math.dist(*scene.run.points[-2:]) if scene.run.step else None


READINGS: dict[str, Callable[[Scene], Value]] = {
    "step": lambda scene: scene.step,
    "loss": lambda scene: scene.run.loss,
    "alpha": lambda scene: scene.run.plan.alpha,
    "method": lambda scene: scene.setup.settings.method,
    "outcome": lambda scene: scene.verdict.outcome,
    "finished": lambda scene: spelled(scene.finished),
    "scaled": lambda scene: spelled(scene.run.plan.scaled),
    "problem": lambda scene: scene.setup.problem,
    "view": lambda scene: scene.view,
    "slope": lambda scene: float(scene.gradient[0]),
    "gradient": steepness,
    "curvature": lambda scene: scene.run.plan.space.curvature(scene.run.point, 0),
    "stride": _stride,
    "rises": _rises,
    "reversals": _reversals,
    "peak": lambda scene: float(scene.run.losses.max()),
    "gap": _gap,
    "distance": _distance,
    "limit": lambda scene: scene.run.plan.alpha_limit,
    "best": lambda scene: scene.run.plan.best_alpha,
    "condition": lambda scene: scene.run.plan.condition,
    "work": lambda scene: scene.run.step * work_per_step(scene.run.plan),
    "rows": lambda scene: getattr(scene.problem, "rows", None),
    "parameters": lambda scene: len(scene.problem.names),
    "accuracy": lambda scene: accuracy(scene.problem, scene),
    "prediction": prediction,
    "guesses": lambda scene: len(guesses(scene)) - 1,
    "angle": lambda scene: scene.setup.angle,
    "mismatch": lambda scene: None,  # but in the view that checks a gradient
}


@quiet
def reading(scene: Scene, name: str) -> Value:
    """None when it does not apply just now. An unknown name is bad input."""
    names = scene.problem.names
    if name in READINGS:
        return scene.viewer.readings.get(name, READINGS[name])(scene)
    if name in names:
        return float(scene.run.params[names.index(name)])
    if name.startswith("settings.") and name[9:] in DEFINITIONS:
        value = getattr(scene.setup.settings, name[9:])
        return None if value is None else spelled(value)
    if numbered := re.fullmatch(r"(param|slope|start|point)([1-9]\d{0,3})", name):
        values = {
            "param": scene.run.params,
            "slope": scene.gradient,
            "start": scene.run.descent.params(0),
            "point": scene.run.point,
        }[numbered[1]]
        index = int(numbered[2]) - 1
        return float(values[index]) if index < len(values) else None
    raise InputError(f"There is no reading '{name}'.{suggest(name, [*READINGS, *names])}")
