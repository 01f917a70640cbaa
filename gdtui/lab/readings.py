"""The named facts about a scene that lessons set goals on and quote."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gdtui.common.errors import InputError, suggest
from gdtui.engine import Vector, minimum, quiet
from gdtui.lab.fit_readings import FIT_READINGS, confusion, probabilities, residuals
from gdtui.lab.scene import Scene
from gdtui.lab.view import Reading
from gdtui.settings import DEFINITIONS, spelled

Value = float | str | None


def guesses(scene: Scene) -> tuple[float, ...]:
    """Ends with the point, however it got there."""
    tried, point = scene.setup.guesses, float(scene.run.point[0])
    return tried if tried[-1:] == (point,) else (*tried, point)


@quiet
def steepness(scene: Scene) -> float:
    return math.hypot(*scene.gradient.tolist())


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
    moves = np.diff(scene.run.points_at(range(scene.run.step + 1)), axis=0)
    return float(np.sum(np.sum(moves[1:] * moves[:-1], axis=1) < 0))


def _stride(scene: Scene) -> float | None:
    run = scene.run
    return math.dist(run.descent.point(run.step - 1), run.point) if run.step else None


def _error(scene: Scene, back: int = 0) -> float | None:
    """The first parameter less its value at the minimum, so many steps ago."""
    run = scene.run
    if back > run.step or (bottom := minimum(run.plan.space, run.point)) is None:
        return None
    return float(run.descent.params(run.step - back)[0] - run.plan.to_units(bottom)[0])


def _factor(scene: Scene) -> float | None:
    now, before = _error(scene), _error(scene, back=1)
    return now / before if before and now is not None else None


def _epochs(scene: Scene) -> float | None:
    plan = scene.run.plan
    return (
        sum(map(plan.batch_at, range(scene.run.step))) / rows if (rows := plan.space.rows) else None
    )


def _winner(scene: Scene) -> str | None:
    arrived = [rival.run for rival in scene.rivals if rival.outcome == "converged"]
    return min(arrived, key=lambda run: run.step).method if arrived else None


def _hessian(scene: Scene) -> Vector:
    space = scene.run.plan.space
    return space.hessian(scene.run.point) if space.has_hessian else np.empty(0)


def _curvature(scene: Scene) -> float | None:
    space = scene.run.plan.space
    return space.curvature(scene.run.point, 0) if space.has_hessian else None


def _extreme_curvature(scene: Scene, place: int) -> float | None:
    """`place` counts along the eigenvalues, from the smallest."""
    hessian = _hessian(scene)
    known = hessian.size and np.isfinite(hessian).all()
    return float(np.linalg.eigvalsh(hessian)[place]) if known else None


def _recalls(scene: Scene) -> list[float | None]:
    rows = enumerate(confusion(scene, "train"))
    return [100 * row[label] / row.sum() if row.any() else None for label, row in rows]


# These come before a parameter of the same name.
_FIRST: dict[str, Reading] = {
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
    "curvature": _curvature,
    "stride": _stride,
    "tries": lambda scene: scene.setup.tries,
    "rises": _rises,
    "reversals": _reversals,
    "peak": lambda scene: float(scene.run.losses.max()),
    "gap": _gap,
    "distance": _distance,
    "limit": lambda scene: scene.run.plan.alpha_limit,
    "best": lambda scene: scene.run.plan.best_alpha,
    "condition": lambda scene: scene.run.plan.condition,
    "work": lambda scene: scene.run.step * scene.run.plan.work_per_step,
    "rows": lambda scene: scene.problem.rows or None,
    "parameters": lambda scene: len(scene.problem.names),
    "guesses": lambda scene: len(guesses(scene)) - 1,
    "angle": lambda scene: scene.setup.angle,
    "mismatch": lambda scene: None,
}
# A reading that is None here has a value only in a view that gives it one.
READINGS: dict[str, Reading] = {
    **_FIRST,
    **FIT_READINGS,
    "finding": lambda scene: scene.verdict.finding,
    "overfit": lambda scene: spelled(bool(scene.verdict.overfit)),
    "rate": lambda scene: scene.run.rate,
    "epochs": _epochs,
    "error": _error,
    "factor": _factor,
    "largest_curvature": lambda scene: _extreme_curvature(scene, -1),
    "smallest_curvature": lambda scene: _extreme_curvature(scene, 0),
    "winner": _winner,
    "lowest_at": lambda scene: None,
    "lowest_test_loss": lambda scene: None,
}
# Each is followed by a place from 1, as in slope2, or by a row and a column, as in hessian12.
_NUMBERED: dict[str, Callable[[Scene], Any]] = {
    "param": lambda scene: scene.run.params,
    "slope": lambda scene: scene.gradient,
    "start": lambda scene: scene.run.descent.params(0),
    "point": lambda scene: scene.run.point,
    "hessian": _hessian,
    "residual": residuals,
    "probability": probabilities,
    "confusion": lambda scene: confusion(scene, "train"),
    "test_confusion": lambda scene: confusion(scene, "test"),
    "class_rows": lambda scene: [row.sum() for row in confusion(scene, "train")],
    "recall": _recalls,
    "steps": lambda scene: [rival.run.step for rival in scene.rivals],
    "loss": lambda scene: [rival.run.loss for rival in scene.rivals],
    "alpha": lambda scene: [rival.run.plan.alpha for rival in scene.rivals],
}


@quiet
def reading(scene: Scene, name: str) -> Value:
    """None when it does not apply just now. An unknown name is bad input."""
    names = scene.problem.names
    if name in names and name not in _FIRST:
        return float(scene.run.params[names.index(name)])
    if name in READINGS:
        return scene.viewer.readings.get(name, READINGS[name])(scene)
    if name.startswith("settings.") and name[9:] in DEFINITIONS:
        value = getattr(scene.setup.settings, name[9:])
        return None if value is None else spelled(value)
    if (numbered := re.fullmatch(r"(\D+)([1-9]\d{0,3})", name)) and numbered[1] in _NUMBERED:
        values = np.asarray(_NUMBERED[numbered[1]](scene))
        places = [int(part) - 1 for part in (numbered[2] if values.ndim == 2 else [numbered[2]])]
        known = len(places) == values.ndim and all(0 <= place < len(values) for place in places)
        value = values[tuple(places)] if known else None
        return None if value is None else float(value)
    raise InputError(f"There is no reading '{name}'.{suggest(name, [*READINGS, *names])}")
