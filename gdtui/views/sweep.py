"""How many steps each of many rates needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdtui.engine import Vector, quiet, steps_needed
from gdtui.lab.builder import Job
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Table
from gdtui.plots import axis
from gdtui.plots.chart import Chart
from gdtui.plots.pens import BETTER, FAILED, RUN, STEP, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text import num
from gdtui.text.palette import ORANGE, RATE
from gdtui.views.parts.history import RIVAL_LOSS_PANE
from gdtui.views.rates import RatesView

_RATES = 33
_LIMIT = Pen(ORANGE, "│|", "|", fine=False)
_BEST = Pen(BETTER.style, "▼v")
_OWN = Pen(f"bold {STEP.style}", "●@")


@dataclass(frozen=True)
class Sweep:
    alphas: Vector
    steps: Vector  # inf where the run does not converge, and NaN where it has not been tried yet
    limit: float | None


class SweepView(RatesView):
    def build(self, scene: Scene, job: Job) -> Scene:
        scene = super().build(scene, job)
        plan = scene.rivals[0].run.plan
        key = ("sweep", job.problem, plan.settings.replaced(alpha=None), scene.setup.rates)
        sweep = job.keep(key, lambda: _untried(scene))
        # A usual rate first, since it soon has an answer. Then coarse before fine, so that a few
        # results already give the shape.
        usual = scene.rivals[len(scene.rivals) // 2].run.plan.alpha or 1.0
        first = int(np.abs(np.log(sweep.alphas / usual)).argmin())
        order = sorted(range(len(sweep.alphas)), key=lambda k: (k != first, -(k & -k), -k))
        for done, index in enumerate(order):
            if np.isnan(sweep.steps[index]):
                job.on_draft(replace(scene, detail=replace(sweep, steps=sweep.steps.copy())))

                def report(doing: str, fraction: float, done: int = done) -> None:
                    job.on_progress(doing, (done + fraction) / len(order))

                sweep.steps[index] = steps_needed(plan, sweep.alphas[[index]], report)[0]
        return replace(scene, detail=sweep)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)

    def history(self, scene: Scene) -> Pane | None:
        return RIVAL_LOSS_PANE if scene.shows("chart") and scene.shows("loss") else None

    def results(self, scene: Scene) -> dict[str, Any]:
        pairs = zip(scene.detail.alphas.tolist(), scene.detail.steps.tolist(), strict=True)
        tried = [(alpha, steps) for alpha, steps in pairs if not np.isnan(steps)]
        return {"sweep": [{"alpha": a, "steps": n if n < np.inf else None} for a, n in tried]}

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        pairs = zip(scene.detail.alphas.tolist(), scene.detail.steps.tolist(), strict=True)
        rows = [[num(alpha, 3), "never" if n == np.inf else f"{n:.0f}"] for alpha, n in pairs]
        return [*super().tables(scene, parameters), [["α", "steps needed"], *rows]]


def _untried(scene: Scene) -> Sweep:
    plan = scene.rivals[0].run.plan
    tried = [rival.run.plan.alpha or 1.0 for rival in scene.rivals]
    limit = plan.rate_limit
    top = limit or 2 * max(tried)
    alphas = np.geomspace(min(top / 100, *tried), top * 0.995, _RATES)
    if limit and plan.is_plain and plan.best_alpha:
        alphas = np.unique([*alphas, plan.best_alpha])
    return Sweep(alphas, np.full(len(alphas), np.nan), limit)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    sweep: Sweep = scene.detail
    tried = ~np.isnan(sweep.steps)
    alphas, arrives = sweep.alphas[tried], np.isfinite(sweep.steps[tried])
    steps = np.where(arrives, np.maximum(sweep.steps[tried], 1), np.nan)
    known = steps[arrives] if arrives.any() else np.ones(1)
    y = axis.logarithmic(float(known.min()), float(known.max()), space.height)
    x = axis.decades(
        float(np.log10(sweep.alphas[0])) - 0.1, float(np.log10(sweep.alphas[-1])) + 0.3
    )
    titles = ["Steps needed for each α, log scales", "Steps needed, log scales", "Steps, log"]
    chart = Chart(space, titles, y, x, ("α", RATE))
    chart.line(alphas, steps, RUN)
    chart.scatter(alphas, steps, RUN)
    if sweep.limit:
        chart.line([sweep.limit] * 2, [y.value(0), y.value(1)], _LIMIT)
        chart.key(_LIMIT, f"limit {num(sweep.limit, 3)}")
    if not arrives.all():
        chart.marks(alphas[~arrives], np.full((~arrives).sum(), y.value(1)), FAILED)
        chart.key(FAILED, "never" if arrives.any() else "none arrives")
    if not tried.all():
        chart.note(f"{tried.sum()} of {len(tried)} tried")
    elif arrives.any():
        best = np.nanargmin(steps)
        chart.marks(alphas[best], steps[best], _BEST)
        chart.key(_BEST, f"best {num(alphas[best], 3)}")
    if (alpha := scene.run.plan.alpha) and len(alphas) and alphas[0] <= alpha <= alphas[-1]:
        chart.marks(alpha, np.exp(np.interp(np.log(alpha), np.log(alphas), np.log(steps))), _OWN)
        chart.key(_OWN, "this run")
    return chart.picture()


VIEW = SweepView()
