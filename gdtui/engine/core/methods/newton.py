"""Newton's method: solve H·d = g, then w ← w − α·d"""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.methods.working import Sum, Update, Working, damped, equations
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.problems.problem import Problem


class Newton(Method):
    options = ("line_search",)
    full_steps = uses_curvature = few_steps = True
    code = "", "d = solve(hessian(w), g)"
    l1_code = (
        "H, d = hessian(w), np.zeros_like(w)\n"
        "for _ in range(100_000):  # Minimise the parabola plus the penalty, a weight at a time.\n"
        "    before = d.copy()\n"
        "    for i in np.flatnonzero(np.diag(H)):\n"
        "        best, pull = w[i] - d[i] - (g[i] - H[i] @ d) / H[i, i], L1[i] / H[i, i]\n"
        "        d[i] = w[i] - (best - np.clip(best, -pull, pull))\n"
        "    if np.allclose(d, before, rtol=1e-13, atol=1e-15):\n"
        "        break"
    )

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        return self.objective.newton_step(w, gradient)

    def gain(self) -> float:
        return 0.0  # Its step already allows for an L1 penalty.

    @classmethod
    def refusal(cls, objective: Problem) -> str | None:
        if objective.has_hessian:
            return None
        return "Newton needs the Hessian, which gdtui does not find for this model. Try BFGS."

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
