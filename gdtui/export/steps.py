"""Every step of a run, or of all the runs of a race, as rows for a spreadsheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gdtui.common.errors import InputError, suggest
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit, Vector, quiet
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.lab.scene import Rival, Run, Scene
from gdtui.text import num

Row = list[str | float]


@dataclass(frozen=True)
class Extra:
    """Columns that are added on request."""

    headings: Callable[[Scene], list[str]]
    values: Callable[[Run, Sequence[int]], Vector]  # a row for each step; NaN leaves a cell empty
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


@quiet
def _gradient_norms(run: Run, steps: Sequence[int]) -> Vector:
    gradients = [run.plan.space.gradient(point) for point in run.points_at(steps)]
    norms: Vector = np.hypot.reduce(np.abs(gradients), axis=1)
    return norms


def _rates(run: Run, steps: Sequence[int]) -> Vector:
    taken = run.step if run.plan.method.has_rate else 0
    return np.array([run.descent.rate_at(k) if k < taken else np.nan for k in steps], float)


def has_held_out(run: Run) -> bool:
    return isinstance(run.plan.space, DataFit) and run.plan.space.held_out is not None


def _held_out_losses(run: Run, steps: Sequence[int]) -> Vector:
    assert isinstance(run.plan.space, DataFit)
    return run.plan.space.held_out_losses(run.points_at(steps))


def _scaled(run: Run, steps: Sequence[int]) -> Vector:
    points = run.points_at(steps)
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
    """The header, then the recorded steps. Parameters are in the data's own units."""
    check_extras(scene, extras)
    chosen = [EXTRAS[name] for name in dict.fromkeys(extras)]
    before = ["run", "step", "loss"] if scene.rivals else ["step", "loss"]
    after = [heading for extra in chosen for heading in extra.headings(scene)]
    taken = {*before, *after}
    names = [f"{name} (parameter)" if name in taken else name for name in scene.problem.names]
    yield [*before, *names, *after]
    labels = [[run_label(scene, rival)] for rival in scene.rivals] or [[]]
    for label, run in zip(labels, runs_of(scene), strict=True):
        measured = run.measured_steps
        for block in row_blocks(len(measured), len(names), on_progress, "Saving", at_least=1):
            steps = measured[block]
            params = run.plan.to_units(run.points_at(steps))
            parts = [run.losses[steps], params]
            numbers = np.column_stack([*parts, *(extra.values(run, steps) for extra in chosen)])
            cells = np.where(np.isnan(numbers), "", numbers.astype(object)) if chosen else numbers
            for step, row in zip(steps, cells.tolist(), strict=True):
                yield [*label, step, *row]
