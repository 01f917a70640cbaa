"""The loss against the step, for one run or for several."""

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Rival, Run, Scene
from gdtui.lab.view import Pane, Pointer
from gdtui.plots.chart import Chart
from gdtui.plots.losses import Curve, against_step, marked_trails, trail
from gdtui.plots.pens import GHOST, HERE, RUN
from gdtui.plots.picture import Picture, Space

_GHOST_STEPS = 100
_MOST_FALL = 1e8
_MOST_RISE = 0.7  # of the first loss, that the chart shows of a run that diverges
_ROUNDING = 4e-16


@quiet
def _heights(scene: Scene, run: Run) -> Vector:
    """The run's losses, or how far they lie above the minimum if that is asked for and known."""
    least = scene.home.least
    if not scene.setup.gap or least is None:
        return run.losses
    # A smaller gap is only rounding, and would stretch the axis over decades of noise.
    return np.maximum(run.losses - least, _ROUNDING * abs(least))


def _chart(scene: Scene, space: Space, framed: list[Vector], last: int) -> Chart:
    setup, last = scene.setup, max(last, scene.setup.reach)
    if setup.gap and scene.home.least is not None:
        names = ["Loss above the minimum, J − J*", "J − J*"]
        return against_step(space, names, framed, last, setup.log is not False, 0.0)
    chart = against_step(space, ["Loss"], framed, last, setup.log, scene.home.floor)
    if setup.gap:
        chart.note("J* is not known")
    return chart


def draw_loss(scene: Scene, space: Space) -> Picture:
    run, ghost, losses = scene.run, scene.ghost, _heights(scene, scene.run)
    # A far longer ghost would squeeze the run itself against the axis.
    room = max(_GHOST_STEPS, run.step * (1 if scene.verdict.outcome == "diverged" else 10))
    chart = _chart(scene, space, [losses], max(run.step, min(ghost.step, room) if ghost else 0))
    if ghost:
        trail(chart, _heights(scene, ghost)[: int(chart.x.high) + 1], GHOST)
        chart.key(GHOST, scene.ghost_label, line=True)
    trail(chart, losses, RUN)
    chart.marks(run.step, losses[-1], HERE)
    return chart.picture()


def draw_rival_losses(scene: Scene, space: Space) -> Picture:
    def framed_part(rival: Rival, losses: Vector) -> Vector:
        """A run that explodes, or that plunges to 0, would flatten all the others."""
        if losses.min() >= 0 and not scene.setup.gap:
            losses = losses.clip(min=losses[0] / _MOST_FALL)
        ceiling = max(losses[:2].max(), losses[0] + _MOST_RISE * abs(losses[0]))
        return losses.clip(max=ceiling) if rival.outcome == "diverged" else losses

    series = [_heights(scene, rival.run) for rival in scene.rivals]
    chart = _chart(scene, space, list(map(framed_part, scene.rivals, series)), scene.step)
    marked_trails(chart, [Curve(losses) for losses in series])
    return chart.picture()


def scrub(lab: Lab, picture: Picture, pointer: Pointer) -> None:
    """Moves the playhead to the step under the mouse."""
    if place := picture.locate(pointer.column, 0):
        lab.scrub(round(place[0]), reach=round(picture.x_limits[1]))


LOSS_PANE = Pane(draw_loss, scrub)
RIVAL_LOSS_PANE = Pane(draw_rival_losses, scrub)
