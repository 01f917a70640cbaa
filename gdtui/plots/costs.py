"""What a choice costs: steps against the rate, and seconds against the features."""

import numpy as np

from gdtui.lab.scene import Scene
from gdtui.lab.timing import Timing
from gdtui.plots import axis
from gdtui.plots.chart import HERE, RIVALS, RUN, Chart, Pen, Space
from gdtui.text import num
from gdtui.text.palette import ORANGE, TEAL

_LIMIT = Pen(ORANGE, "│", "|", fine=False)
_BEST = Pen(TEAL, "▼", "v")


def sweep_chart(scene: Scene, space: Space) -> Chart:
    assert scene.sweep
    alphas, plan = scene.sweep.alphas, scene.rivals[0].run.plan
    arrives = np.isfinite(scene.sweep.steps)
    steps = np.where(arrives, np.maximum(scene.sweep.steps, 1), np.nan)
    limit = plan.alpha_limit if plan.settings.method == "gd" else None
    known = steps[arrives] if arrives.any() else np.ones(1)
    y = axis.logarithmic(float(known.min()), float(known.max()), space.rows)
    x = axis.decades(float(np.log10(alphas[0])) - 0.1, float(np.log10(alphas[-1])) + 0.3)
    chart = Chart(space, "steps needed by α", y, x)
    chart.line(alphas, steps, RUN)
    if limit:
        chart.line([limit, limit], np.power(10.0, [y.low, y.high]), _LIMIT)
        chart.key(_LIMIT, f"limit {num(limit, 3)}")
    if arrives.any():
        best = np.nanargmin(steps)
        chart.marks(alphas[best], steps[best], _BEST)
        chart.key(_BEST, f"best {num(alphas[best], 3)}")
    else:
        chart.note("none arrives")
    if (alpha := scene.run.plan.alpha) and alphas[0] <= alpha <= alphas[-1]:
        yours = np.exp(np.interp(np.log(alpha), np.log(alphas), np.log(steps)))
        chart.marks(alpha, yours, HERE)
        chart.key(HERE, "this run")
    return chart


def timing_chart(scene: Scene, space: Space) -> Chart:
    sizes = [timing.features for timing in scene.timings]
    series = {
        "gradient step": [timing.gradient * 1e3 for timing in scene.timings],
        "solve": [timing.solve * 1e3 for timing in scene.timings],
    }
    known = [0.01, 10.0, *(value for values in series.values() for value in values)]
    places = np.log10(Timing.SIZES).tolist()
    ticks = tuple(zip(places, map(str, Timing.SIZES), strict=True))
    x = axis.Axis(places[0], places[-1], ticks, log=True)
    y = axis.logarithmic(min(known), max(known), space.rows)
    chart = Chart(space, "ms by features, n", y, x)
    for (label, values), pen in zip(series.items(), RIVALS, strict=False):
        chart.line(sizes, values, pen)
        chart.marks(sizes, values, pen)
        chart.key(pen, label)
    return chart
