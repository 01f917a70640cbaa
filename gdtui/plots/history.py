"""Charts of something against the step: the loss, and each parameter."""

from collections.abc import Sequence

import numpy as np

from gdtui.engine import Vector
from gdtui.lab.readings import guesses
from gdtui.lab.scene import Rival, Scene
from gdtui.plots import axis
from gdtui.plots.chart import GHOST, HERE, RIVALS, RUN, Chart, Pen, Space
from gdtui.text.lines import shortened

_MARKS_ON_A_LINE = 4
_GHOST_STEPS = 100


def thinned(values: Vector, last: float, columns: int) -> tuple[Vector, Vector]:
    """Steps and values, with only the extremes of the steps that share a dot."""
    width = int(last // (2 * columns))
    if width < 3:
        return np.arange(len(values), dtype=float), values
    firsts = np.arange(0, len(values), width)
    low, high = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
    falling = values[firsts] > values[np.minimum(firsts + width, len(values)) - 1]
    pairs = np.c_[np.where(falling, high, low), np.where(falling, low, high)]
    steps = np.r_[np.repeat(firsts, 2), len(values) - 1].astype(float)
    return steps, np.r_[pairs.ravel(), values[-1]]


def against_step(
    space: Space,
    title: str,
    framed: Sequence[Vector],
    last: int,
    log: bool = False,
    floor: float | None = None,
) -> Chart:
    """An empty chart whose axes hold the `framed` series, and `floor` if they lie above it."""
    low, high = min(float(s.min()) for s in framed), max(float(s.max()) for s in framed)
    if log and low >= 0 and high > 0:
        low = low or min(float(s[s > 0].min(initial=high)) for s in framed) / 10
        y, title = axis.logarithmic(low, high, space.rows), f"log {title}"
    else:
        low = low if floor is None else min(low, floor)
        y = axis.upright(0.0 if 0 < low < 0.8 * high else low, high, space.rows)
    chart = Chart(space, title, y, axis.steps(last, space.x_gaps))
    if log and not y.log:
        chart.note("no log of ≤ 0")
    return chart


def trail(chart: Chart, values: Vector, pen: Pen) -> None:
    chart.line(*thinned(values, chart.x.high, chart.size[0]), pen)


def marked_trails(chart: Chart, series: Sequence[Vector]) -> None:
    """Lines that differ by mark, with the marks staggered so that none hides another."""
    pairs = list(zip(series, RIVALS, strict=False))
    for values, pen in pairs:
        trail(chart, values, pen)
    gap = chart.x.high / _MARKS_ON_A_LINE
    for index, (values, pen) in enumerate(pairs):
        steps = np.arange(gap * (index + 1) / (len(pairs) + 1), len(values) - 1, gap).astype(int)
        chart.marks(steps, values[steps], pen)
    chart.ends([_last_in_view(chart, values) for values in series], RIVALS)


def _last_in_view(chart: Chart, values: Vector) -> tuple[int, float]:
    step = len(values) - 1
    if chart.y.share(values[-1:])[0] > 1:
        step = max(int((chart.y.share(values) > 1).argmax()) - 1, 0)
    return step, values[step]


def loss_chart(scene: Scene, space: Space) -> Chart:
    if scene.rivals:
        return _rival_losses(scene, space)
    run, ghost, title = scene.run, scene.ghost, "loss by step"
    losses = run.losses
    if scene.view == "guess":
        losses, title = scene.problem.losses(np.array(guesses(scene))[:, None]), "loss by guess"
        losses = losses[np.isfinite(losses)]
    # A far longer ghost would squeeze the run itself against the axis.
    room = max(_GHOST_STEPS, run.step * (1 if scene.verdict.outcome == "diverged" else 10))
    last = max(len(losses) - 1, min(ghost.step, room) if ghost else 0)
    chart = against_step(space, title, [losses], last, scene.setup.log, scene.home.floor)
    if ghost:
        trail(chart, ghost.losses[: int(chart.x.high) + 1], GHOST)
        chart.key(GHOST, scene.ghost_label)
    trail(chart, losses, RUN)
    chart.marks(len(losses) - 1, losses[-1], HERE)
    return chart


def _rival_losses(scene: Scene, space: Space) -> Chart:
    def framed_part(rival: Rival) -> Vector:
        """One run that explodes would flatten all the others, so it leaves by the top."""
        losses = rival.run.losses
        ceiling = max(losses[:2].max(), losses[0] + 0.7 * abs(losses[0]))
        return losses.clip(max=ceiling) if rival.outcome == "diverged" else losses

    framed = [framed_part(rival) for rival in scene.rivals]
    chart = against_step(
        space, "loss by step", framed, scene.step, scene.setup.log, scene.home.floor
    )
    marked_trails(chart, [rival.run.losses for rival in scene.rivals])
    return chart


def paths_chart(scene: Scene, space: Space) -> Chart:
    run = scene.run
    series = list(run.points.T[: len(RIVALS)])
    title = "scaled parameters" if run.plan.scaled else "parameters"
    if len(series) < len(run.point):
        title += f" 1–{len(series)}"
    chart = against_step(space, title, series, run.step)
    marked_trails(chart, series)
    for name, pen in zip(scene.problem.names, RIVALS, strict=False):
        chart.key(pen, shortened(name, max(space.width // 3, 6)))
    return chart


def comparison_chart(theirs: Sequence[float], correct: Sequence[float], space: Space) -> Chart:
    """A learner's loss curve beside the right one."""
    series = [np.array(values, float) for values in (correct, theirs)]
    series = [values[: np.append(np.isfinite(values), False).argmin()] for values in series]
    series = [values for values in series if len(values)]
    low, high = series[0].min(), series[0].max()
    wild = any(values.max() > 10 * high for values in series) and low > 0
    chart = against_step(space, "loss by step", series, max(map(len, series)) - 1, wild, 0.0)
    marked_trails(chart, series)
    chart.key(RIVALS[0], "correct")
    chart.key(RIVALS[1], "yours")
    return chart
