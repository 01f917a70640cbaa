"""A finished run, as Python sees it."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gdtui.api.function import Function
from gdtui.common.errors import InputError
from gdtui.engine import Vector, quiet
from gdtui.export.result import result
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.finishing import finish
from gdtui.lab.setup import Setup
from gdtui.text.safe import safe

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@contextmanager
def value_errors() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError as error:
        raise ValueError(str(error)) from None


class Result:
    """What `descend` and `fit` return. Printing it gives the verdict.

    Its attributes are the keys of `gdtui run --json`, with arrays for lists of numbers.
    `remedy` is the verdict's advice, as keywords to add to the call or to replace those given.
    """

    method: str
    alpha: float | None
    scaled: bool
    names: list[str]
    params: Vector
    scaled_params: Vector | None
    loss: float
    gradient: Vector
    gradient_norm: float | None
    steps: int
    outcome: str
    finding: str
    verdict: str
    fix: list[str] | None
    steps_to_go: float | None
    alpha_limit: float | None
    rows: int | None
    model: str | None
    labels: list[str] | None
    scores: Any
    overfit: bool | None
    notes: list[str]

    def __init__(self, setup: Setup, builder: SceneBuilder, keeps_method: bool = False) -> None:
        self._builder, self._scene = builder, finish(builder, setup, keeps_method)
        if self._scene.refusal:
            raise InputError(self._scene.refusal)
        vars(self).update(_with_arrays(result(self._scene)))
        self.remedy: dict[str, Any] = dict(self._scene.verdict.fix)

    @cached_property
    def recorded_steps(self) -> NDArray[np.intp]:
        """The steps of `path` and `losses`: all from 0, unless a large fit used batches."""
        return np.array(self._scene.run.measured_steps)

    @cached_property
    @quiet
    def path(self) -> Vector:
        """The parameters at each recorded step, one step to a row, in the data's units."""
        run = self._scene.run
        path = np.array(run.plan.to_units(run.points_at(self.recorded_steps)), order="C")
        path[0], path[-1] = run.descent.params(0), run.params  # Scaling and back would round them.
        return path

    @cached_property
    def losses(self) -> Vector:
        """The loss at each recorded step."""
        return self._scene.run.losses[self.recorded_steps]

    def predict(self, X: Any) -> NDArray[Any]:
        """For each row: a number, the probability of the second of two labels, or a label.

        A frame's columns are matched by name. A row that lacks a value gets NaN, or None.
        """
        from gdtui.api.tables import examples_of
        from gdtui.export.predictions import Predictions

        scene = self._scene
        with value_errors():
            examples = examples_of(X, scene.loaded, getattr(scene.setup.problem, "content", None))
            values = Predictions(scene, examples).values()
        labels = self.labels or []
        if len(labels) <= 2:
            return np.array(values, dtype=float)
        if all(label.removeprefix("-").isdecimal() for label in labels):
            return np.array([None if value is None else int(value) for value in values])
        return np.array(values, dtype=object)

    def figure(self) -> "Figure":
        """The charts of `gdtui run --figure`. It needs matplotlib, and does not use pyplot."""
        from gdtui.api.notebook import as_png
        from gdtui.export.figure import make_figure

        with value_errors():
            figure = make_figure(replace(self._scene, window=()) if self._slow else self._scene)
        # Until pyplot is used, a notebook does not know how to show a figure.
        vars(figure)["_repr_png_"] = partial(as_png, figure)
        return figure

    def show(self) -> None:
        """Opens the panel at the end of this run, until you quit it. It needs a terminal."""
        from gdtui.cli.interactive import open_panel
        from gdtui.cli.terminal import has_terminal

        if not (has_terminal() and sys.stdout.isatty()):
            raise ValueError(
                "show() needs a terminal, and this program does not run in one. "
                "In a notebook, use figure(), or end a cell with the result."
            )
        setup = self._scene.setup
        if self._slow:  # The usual views draw the loss all round the path.
            setup = replace(setup, view=setup.view or ("paths" if self.names[1:] else "steps"))
        # The app suits the interpreter to itself, and trims what it imports. This one is not ours.
        import_module("textual.app")
        collects, thresholds, interval = gc.isenabled(), gc.get_threshold(), sys.getswitchinterval()
        try:
            with value_errors():
                open_panel(setup, builder=self._builder)
        finally:
            gc.unfreeze()
            gc.set_threshold(*thresholds)
            (gc.enable if collects else gc.disable)()
            sys.setswitchinterval(interval)

    @property
    def _slow(self) -> bool:
        return isinstance(problem := self._scene.problem, Function) and problem.slow_to_draw

    def __repr__(self) -> str:
        return safe(self.verdict)

    def _repr_html_(self) -> str:
        from gdtui.api.notebook import as_html

        return as_html(self._scene, self.notes)


def _with_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_arrays(item) for key, item in value.items()}
    if not (isinstance(value, list) and value) or isinstance(value[0], str):
        return value
    if isinstance(value[0], dict):
        return list(map(_with_arrays, value))
    return np.array(value, dtype=float if None in value else None)
