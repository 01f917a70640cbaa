"""Everything that one frame shows, already worked out. It never changes once made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdtui.engine import Descent, Plan, Problem, Vector, Verdict
from gdtui.inputs.load import Loaded
from gdtui.lab.setup import SHOWABLE, VIEWS, Setup
from gdtui.lab.switching import BASELINE
from gdtui.lab.view import View
from gdtui.lab.window import Home, round_stride
from gdtui.settings import DEFINITIONS, in_order
from gdtui.settings.parts import METHODS
from gdtui.text import num


@dataclass(frozen=True)
class Run:
    """A trace as far as the playhead. Nothing later can be read from it."""

    descent: Descent
    step: int
    finished: bool

    @property
    def plan(self) -> Plan:
        return self.descent.plan

    @property
    def method(self) -> str:
        return self.plan.settings.method

    @property
    def points(self) -> Vector:
        """Of a large model, these hold only the first parameters. `points_at` has them all."""
        return self.descent.points[: self.step + 1]

    def points_at(self, steps: Iterable[int]) -> Vector:
        if self.plan.keeps_points:
            return self.points[np.fromiter(steps, np.intp)]
        return np.array([self.descent.point(step) for step in steps])

    @cached_property
    def losses(self) -> Vector:
        return self.descent.iterates.losses_until(self.step)

    @cached_property
    def measured_steps(self) -> Sequence[int]:
        """Those whose loss was recorded. The losses between them are only good for a chart."""
        stride = self.descent.iterates.stride_until(self.step)
        return range(self.step + 1) if stride == 1 else [*range(0, self.step, stride), self.step]

    @cached_property
    def point(self) -> Vector:
        return self.descent.point(self.step)

    @property
    def loss(self) -> float:
        return float(self.losses[-1])

    @property
    def rate(self) -> float | None:
        """The α that the last step really used, after any schedule or line search."""
        if self.step == 0 or not self.plan.method.has_rate:
            return self.plan.alpha
        return self.descent.rate_at(self.step - 1)

    @cached_property
    def params(self) -> Vector:
        return self.descent.params(self.step)


class Rival(NamedTuple):
    label: str
    run: Run
    outcome: str


@dataclass(frozen=True)
class Scene:
    setup: Setup
    loaded: Loaded
    view: str
    run: Run
    verdict: Verdict
    gradient: Vector
    # The slope and curvature where the last step set out from, if the method fitted a parabola.
    parabola: tuple[float, float] | None
    scores: dict[str, dict[str, Any]]  # a fit's, for its training rows and any held-out rows
    home: Home
    # Low and high for each parameter, when there are few enough to draw.
    window: tuple[float, ...]
    # The same before the path widened it.
    first_window: tuple[float, ...]
    asked: tuple[float, ...] = ()  # the features of the example in `setup.predict`
    ghost: Run | None = None
    rivals: tuple[Rival, ...] = ()
    detail: Any = None  # whatever else the view's `build` worked out for its own use
    rate_limit: float | None = None
    # Why the chosen method does not apply; the run then only marks the start.
    refusal: str | None = None
    chosen: tuple[str, ...] = ()  # those of the setup's settings that the user did not give
    interrupted: bool = False  # by Ctrl+C

    @property
    def problem(self) -> Problem:
        return self.loaded.problem

    @property
    def viewer(self) -> View:
        return VIEWS[self.view]

    @property
    def step(self) -> int:
        return self.viewer.playhead(self)[0]

    @property
    def finished(self) -> bool:
        return self.viewer.playhead(self)[1]

    @property
    def ghost_label(self) -> str:
        """What sets the ghost apart from the run."""
        assert self.ghost
        ghost, own = self.ghost.plan, self.run.plan
        if (method := self.ghost.method) != self.setup.settings.method:
            return "descent" if method == BASELINE else METHODS.title(method)
        if ghost.scaled != own.scaled:
            return "scaled" if ghost.scaled else "unscaled"
        for name in in_order(ghost.resolved.given() | own.resolved.given()):
            value = getattr(ghost.resolved, name)
            if (
                (symbol := DEFINITIONS[name].symbol)
                and value is not None
                and value != getattr(own.resolved, name)
            ):
                return f"{symbol} {value if isinstance(value, str) else num(value, 4)}"
        return "before"

    def stride(self, axis: int) -> float:
        """How far a key moves the start."""
        return self.setup.stride or round_stride(*self.first_window[2 * axis : 2 * axis + 2])

    def shows(self, part: str) -> bool:
        """Extras show only when the page asks for them, and the rest unless it hides them."""
        return part in self.setup.show if part in SHOWABLE else part not in self.setup.hide
