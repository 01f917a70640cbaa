"""Every step of a run, or of all the runs of a race, as rows for a spreadsheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gdtui.common.errors import InputError, suggest
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit, Vector, quiet
from gdtui.lab.scene import Rival, Run, Scene
from gdtui.text import num

Row = list[str | float]

_BLOCK = 1024


@dataclass(frozen=True)
class Extra:
    """Columns that are added on request."""

    headings: Callable[[Scene], list[str]]
    values: Callable[[Run, range], Vector]  # a row for each step; NaN leaves a cell empty
    applies: Callable[[Run], bool] = lambda run: True
    needs: str = ""


def runs_of(scene: Scene) -> list[Run]:
    return [rival.run for rival in scene.rivals] or [scene.run]


def run_label(scene: Scene, rival: Rival) -> str:
    """With the α that the run really used."""
    alpha = rival.run.plan.alpha
    if alpha is None or scene.viewer.sets_rate:
        return rival.label
    return f"{rival.label}, α {num(alpha, 4)}"


def _points(run: Run, steps: range) -> Vector:
    return run.points[steps.start : steps.stop]


@quiet
def _gradient_norms(run: Run, steps: range) -> Vector:
    gradients = [run.plan.space.gradient(point) for point in _points(run, steps)]
    norms: Vector = np.hypot.reduce(np.abs(gradients), axis=1)
    return norms


def _rates(run: Run, steps: range) -> Vector:
    taken = run.step if run.plan.method.has_rate else 0
    return np.array([run.descent.rate_at(k) if k < taken else np.nan for k in steps], float)


def has_held_out(run: Run) -> bool:
    return isinstance(run.plan.space, DataFit) and run.plan.space.held_out is not None


def _held_out_losses(run: Run, steps: range) -> Vector:
    assert isinstance(run.plan.space, DataFit)
    return run.plan.space.held_out_losses(_points(run, steps))


def _scaled(run: Run, steps: range) -> Vector:
    points = _points(run, steps)
    return points if run.plan.scaled else np.full_like(points, np.nan)


def _gradient_heading(scene: Scene) -> list[str]:
    scaled = [run.plan.scaled for run in runs_of(scene)]
    if all(scaled):
        return ["gradient norm (scaled)"]
    return ["gradient norm (in each run's own scaling)" if any(scaled) else "gradient norm"]


EXTRAS = {
    "gradient": Extra(_gradient_heading, _gradient_norms),
    "alpha": Extra(lambda scene: ["alpha"], _rates),
    "held-out": Extra(
        lambda scene: ["held-out loss"], _held_out_losses, has_held_out, "--holdout or --test"
    ),
    "scaled": Extra(
        lambda scene: [f"{symbol} (scaled)" for symbol in scene.problem.symbols],
        _scaled,
        lambda run: run.plan.scaled,
        "a run on scaled features (--scale)",
    ),
}


def available(scene: Scene) -> list[str]:
    return [name for name, extra in EXTRAS.items() if any(map(extra.applies, runs_of(scene)))]


def check_extras(scene: Scene, extras: Sequence[str]) -> None:
    for name in extras:
        if name not in EXTRAS:
            known = ", ".join(EXTRAS)
            raise InputError(f"--columns: '{name}' is not one of {known}.{suggest(name, EXTRAS)}")
        if name not in available(scene):
            raise InputError(f"--columns {name} needs {EXTRAS[name].needs}.")


def step_rows(
    scene: Scene, extras: Sequence[str] = (), on_progress: ProgressCallback = ignore_progress
) -> Iterator[Row]:
    """The header, then the steps. Parameters are in the data's own units."""
    check_extras(scene, extras)
    chosen = [EXTRAS[name] for name in dict.fromkeys(extras)]
    before = ["run", "step", "loss"] if scene.rivals else ["step", "loss"]
    after = [heading for extra in chosen for heading in extra.headings(scene)]
    taken = {*before, *after}
    names = [f"{name} (parameter)" if name in taken else name for name in scene.problem.names]
    yield [*before, *names, *after]
    labels = [[run_label(scene, rival)] for rival in scene.rivals] or [[]]
    for label, run in zip(labels, runs_of(scene), strict=True):
        for first in range(0, run.step + 1, _BLOCK):
            on_progress("Saving", first / (run.step + 1))
            steps = range(first, min(first + _BLOCK, run.step + 1))
            params = run.plan.to_units(_points(run, steps))
            parts = [run.losses[first : steps.stop], params]
            numbers = np.column_stack([*parts, *(extra.values(run, steps) for extra in chosen)])
            cells = np.where(np.isnan(numbers), "", numbers.astype(object)) if chosen else numbers
            for step, row in zip(steps, cells.tolist(), strict=True):
                yield [*label, step, *row]
