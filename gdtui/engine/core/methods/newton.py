"""Newton's method: solve H·d = g, then w ← w − α·d"""

from collections.abc import Callable

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.core.working import Sum, Update, Working, damped, equations


def newton(
    k: int,
    w: Vector,
    gradient: Vector,
    memory: Memory,
    *,
    newton_step: Callable[[Vector, Vector], Vector],
) -> tuple[Vector, Memory]:
    return newton_step(w, gradient), memory


def no_gain(k: int, memory: Memory) -> float:
    return 0.0  # Its step already allows for an L1 penalty.


class Newton(Method):
    direction, gain = staticmethod(newton), staticmethod(no_gain)
    rule = ("w ← w − J′(w) / J″(w)",)
    options = ("line_search",)
    full_steps = uses_curvature = few_steps = True

    def work(self, rows: int) -> int:
        return rows * self.size**2 + self.size**3

    def explain(self, update: Update) -> Working:
        g, rate = update.gradient, "" if update.alpha == 1 else "{A}·"
        hessian = self.objective.hessian(update.w) if self.size <= 2 else None
        if hessian is not None and self.size == 1:
            fitted = "J({W}+d) ≈ {loss}{g:term}d{half:term}d²"
            return Working(
                [Sum("{W} ← {W} − " + rate + "{G} / J″({W})")],
                {0: damped(update, "{g:factor} / {h:factor}", g=g[0], h=hessian[0, 0])},
                [Sum(fitted, loss=update.loss, g=g[0], half=hessian[0, 0] / 2)],
            )
        amount = "{d:factor}" if update.taken else "d"
        return Working(
            [Sum("solve H·d = {G}, {W} ← {W} − " + rate + "d")],
            {i: damped(update, amount, d=update.direction[i]) for i in update.axes},
            [] if hessian is None else equations(hessian, ("d₁", "d₂"), g),
        )

    def contraction(self, curvatures: Vector, alpha: float) -> Vector:
        return np.full_like(curvatures, alpha)

    def limit(self, spectrum: Spectrum) -> float:
        return 2.0
