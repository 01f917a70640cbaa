"""The readings that only a fit to data has: its scores, its weights and its units."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gdtui.engine import DataFit, Layer, Vector, layers_of
from gdtui.lab.scene import Scene
from gdtui.lab.view import Reading


def _of_a_fit(read: Callable[[Scene, DataFit], float | None]) -> Reading:
    """`read` is given the fit that is being descended, which may be the scaled one."""

    def reading(scene: Scene) -> float | None:
        fit = scene.run.plan.space
        value = read(scene, fit) if isinstance(fit, DataFit) else None
        return None if value is None else float(value)

    return reading


def prediction(scene: Scene) -> float | None:
    if not (scene.asked and isinstance(scene.problem, DataFit)):
        return None
    return float(scene.problem.predict(scene.run.params, np.array([scene.asked]))[0])


def probabilities(scene: Scene) -> Vector:
    """Each class's, at the features that a prediction is asked for."""
    fit, asked = scene.problem, scene.asked
    if not (asked and isinstance(fit, DataFit) and fit.model.classes):
        return np.empty(0)
    return fit.chances(scene.run.params, np.array([asked])).ravel()


def residuals(scene: Scene) -> Vector:
    fit = scene.problem
    if not isinstance(fit, DataFit) or fit.model.classes > 2:
        return np.empty(0)
    return fit.predict(scene.run.params, fit.data.features) - fit.data.target


def confusion(scene: Scene, rows: str) -> Vector:
    return np.array(scene.scores.get(rows, {}).get("confusion", []), float)


def _score(scene: Scene, rows: str, name: str, factor: float = 1) -> float | None:
    value = scene.scores.get(rows, {}).get(name)
    return None if value is None else factor * value


def _mistakes(scene: Scene, rows: str) -> float | None:
    counts = confusion(scene, rows)
    return float(counts.sum() - counts.trace()) if counts.size else None


def _weights(scene: Scene, fit: DataFit) -> Vector:
    return np.abs(scene.run.point[fit.penalised])


def _units(count: Callable[[Layer], float]) -> Reading:
    def read(scene: Scene, fit: DataFit) -> float | None:
        return sum(map(count, layers_of(fit, scene.run.point)[:-1])) if fit.model.hidden else None

    return _of_a_fit(read)


FIT_READINGS: dict[str, Reading] = {
    "train_loss": partial(_score, rows="train", name="loss"),
    "test_loss": partial(_score, rows="test", name="loss"),
    **{
        prefix + name: read
        for prefix, rows in (("", "train"), ("test_", "test"))
        for name, read in {
            "rmse": partial(_score, rows=rows, name="rmse"),
            "r2": partial(_score, rows=rows, name="r2"),
            "accuracy": partial(_score, rows=rows, name="accuracy", factor=100),
            "mistakes": partial(_mistakes, rows=rows),
        }.items()
    },
    "prediction": prediction,
    "test_rows": _of_a_fit(lambda scene, fit: len(fit.held_out.target) if fit.held_out else None),
    "penalty": _of_a_fit(lambda scene, fit: fit.penalty(scene.run.point)),
    "zeros": _of_a_fit(lambda scene, fit: int(np.sum(_weights(scene, fit) == 0))),
    "largest_weight": _of_a_fit(lambda scene, fit: _weights(scene, fit).max(initial=0)),
    "units": _units(lambda layer: len(layer.units)),
    "distinct_units": _units(lambda layer: len(set(layer.twin or ()))),
    "dead_units": _units(lambda layer: np.asarray(layer.dead).sum()),
    "saturated_units": _units(lambda layer: np.asarray(layer.saturated).sum()),
}
