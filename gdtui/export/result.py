"""A finished run as plain data, for --json."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gdtui.engine import DataFit
from gdtui.export.command import fix_arguments
from gdtui.export.steps import step_rows
from gdtui.lab.readings import steepness
from gdtui.lab.scene import Rival, Scene

if TYPE_CHECKING:
    from gdtui.export.predictions import Predictions


def finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null, at any depth."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def result(
    scene: Scene, predictions: "Predictions | None" = None, extras: Sequence[str] = ()
) -> dict[str, Any]:
    run, plan, verdict = scene.run, scene.run.plan, scene.verdict
    fit = plan.space if isinstance(plan.space, DataFit) else None
    facts: dict[str, Any] = {
        "method": run.method,
        "alpha": plan.alpha,
        "scaled": plan.scaled,
        "names": scene.problem.names,
        "params": run.params.tolist(),
        "scaled_params": run.point.tolist() if plan.scaled else None,
        "loss": run.loss,
        "gradient": scene.gradient.tolist(),
        "gradient_norm": steepness(scene),
        "steps": run.step,
        "outcome": verdict.outcome,
        "finding": verdict.finding,
        "verdict": verdict.text,
        "fix": fix_arguments(scene),
        "steps_to_go": verdict.steps_to_go,
        "alpha_limit": plan.alpha_limit,
        "rows": fit and fit.rows,
        "model": fit and fit.settings.model,
        "labels": fit and fit.data.labels,
        "scores": fit and scene.scores,
        "overfit": verdict.overfit,
        "notes": [*scene.loaded.notes, *plan.choices, *(predictions.notes if predictions else ())],
    }
    if predictions:
        facts["predictions"] = values = predictions.values()
        facts |= {"prediction": values[0]} if len(values) == 1 else {}
    if scene.rivals:
        facts["runs"] = list(map(_rival, scene.rivals))
    if extras:
        header, *rows = step_rows(scene, extras)
        columns = (
            [None if cell == "" else cell for cell in each] for each in zip(*rows, strict=True)
        )
        facts["history"] = dict(zip(header, columns, strict=True))
    return dict(finite(facts | scene.viewer.results(scene)))


def _rival(rival: Rival) -> dict[str, Any]:
    run = rival.run
    return {
        "method": run.method,
        "alpha": run.plan.alpha,
        "steps": run.step,
        "loss": run.loss,
        "params": run.params.tolist(),
        "work": run.step * run.plan.work_per_step,
        "outcome": rival.outcome,
    }
