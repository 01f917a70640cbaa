"""What the pictures of a loss over its parameters share."""

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import DataFit, Vector
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Run, Scene
from gdtui.lab.view import Pointer
from gdtui.plots.picture import Picture

_EARLY, _BETWEEN, _LATE = 120, 100, 30


def landmarks(run: Run) -> NDArray[np.int64]:
    """The steps worth drawing of a long path: the first, the latest, and some between."""
    if run.step <= _EARLY + _BETWEEN + _LATE:
        return np.arange(run.step + 1)
    # A ladder that does not depend on the step, so that the drawn path holds still as it grows.
    between = (_EARLY * 1.06 ** np.arange(160)).astype(int)
    between = between[between < run.step - _LATE]
    return np.concatenate([np.arange(_EARLY), between, np.arange(run.step - _LATE, run.step + 1)])


def path_of(run: Run, scene: Scene) -> Vector:
    """A run's path in the coordinates of the scene, whose scaling may be another."""
    points = run.points[landmarks(run)]
    if run.plan.space is scene.run.plan.space:
        return points
    return scene.run.plan.from_units(run.plan.to_units(points))


def with_units(scene: Scene, *titles: str) -> list[str]:
    """Each title with the units of the weights, which a fit has two kinds of."""
    if not isinstance(scene.problem, DataFit):
        return list(titles)
    long, short = (
        ("scaled units", "scaled") if scene.run.plan.scaled else ("the data's units", "unscaled")
    )
    return [f"{title}, {units}" for title in titles for units in (f"in {long}", short)]


def place_start(lab: Lab, picture: Picture, pointer: Pointer) -> None:
    if point := picture.locate(pointer.column, pointer.row):
        lab.start_at(np.array(point[: len(lab.shown.problem.names)]))
