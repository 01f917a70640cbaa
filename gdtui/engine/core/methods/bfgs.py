"""BFGS: w ← w − α·B·g, where B estimates H⁻¹ from how the gradient has changed so far."""

import math
from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.methods.working import Sum, Update, Working, times_alpha
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings


class BFGS(Method):
    options = ("line_search",)
    defaults: ClassVar[dict[str, Any]] = {"line_search": "backtracking"}
    full_steps = few_steps = True
    code = (
        "B, last = None, None",
        "if last is not None:\n"
        "    s, y = w - last[0], g - last[1]\n"
        "    if s @ y > 1e-12 * np.linalg.norm(s) * np.linalg.norm(y):\n"
        "        B = np.eye(len(w)) * (s @ y) / (y @ y) if B is None else B\n"
        "        u = B @ y / (s @ y)\n"
        "        u = u - s * (1 + y @ u) / (2 * (s @ y))\n"
        "        B = B - np.outer(s, u) - np.outer(u, s)\n"
        "    else:\n"
        "        B = None\n"
        "last = w, g\n"
        "d = g if B is None else B @ g",
    )

    def __init__(self, objective: Problem, settings: Settings) -> None:
        super().__init__(objective, settings)
        self._inverse: Vector | None = None
        self._last: tuple[Vector, Vector] | None = None

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        if self._last:
            self._learn(w - self._last[0], gradient - self._last[1])
        self._last = w, gradient
        return gradient if self._inverse is None else self._inverse @ gradient

    def _learn(self, s: Vector, y: Vector) -> None:
        """The smallest change to B for which B·y = s: the move s changed the gradient by y."""
        bend = s @ y
        if not bend > 1e-12 * math.sqrt(s @ s) * math.sqrt(y @ y):
            self._inverse = None  # The loss does not curve upwards here, so begin again.
            return
        if self._inverse is None:
            self._inverse = np.eye(self.size) * bend / (y @ y)
        u = self._inverse @ y / bend
        u = u - s * (1 + y @ u) / (2 * bend)
        self._inverse -= np.array([s, u]).T @ np.array([u, s])

    @classmethod
    def refusal(cls, objective: Problem) -> str | None:
        if objective.kinks is None:
            return None
        return "BFGS needs a smooth loss, and --l1 gives it corners. Try coordinate descent."

    def work(self, rows: int) -> int:
        return rows * self.size + 4 * self.size**2

    def explain(self, update: Update) -> Working:
        g, d = update.gradient, update.direction
        return Working(
            [Sum("d = B·{G}, where B ≈ H⁻¹;  {W} ← {W} − {A}·d")],
            times_alpha(update, d),
            [
                Sum("{G}{i:index} {g} gives d{i:index} {d}", i=i, g=g[i], d=d[i])
                for i in update.axes
            ],
        )
