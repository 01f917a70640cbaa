"""Training and held-out loss, against the step, the degree, the penalty or the training rows."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import (
    DataFit,
    HeldOutPoint,
    Problem,
    held_out_axes,
    held_out_curve,
    quiet,
    row_counts,
    spaced_steps,
)
from gdtui.lab.builder import Job
from gdtui.lab.captions import ROWS, is_penalised, scored_loss
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.lab.view import Pane, Pointer, Reading, Table, ViewKey
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.losses import scale_for, titles_for
from gdtui.plots.pens import BACKDROP, BETTER, HERE, RUN, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text import num
from gdtui.views import boundary, data
from gdtui.views.parts.base import RunView

_NAMES = {"steps": "steps", "degree": "degree", "penalty": "λ", "rows": "training rows"}
_STEPS_AT_ONCE = 16
_LONG_RUN = 200  # steps, past which they are on a log scale
_WIDEST_RATIO = 30  # to the lowest held-out loss; a loss further from it leaves the chart
_HELD_OUT = Pen(BETTER.style, "■#", "+")
_NOW = Pen(BACKDROP.style, "+", "-", weak=True)
_LOWEST = Pen(f"bold {BETTER.style}", "▼v", fine=False)


def _is_folded(scene: Scene) -> bool:
    return isinstance(scene.problem, DataFit) and bool(scene.problem.settings.folds)


def _place_in_words(x: float) -> str:
    return f"{x:,}" if isinstance(x, int) else num(x, 3)


def _lowest(scene: Scene) -> HeldOutPoint | None:
    points = (point for point in scene.detail if np.isfinite(point.test))
    return min(points, key=lambda point: point.test, default=None)


class HoldoutView(RunView):
    needs = "held-out rows, from --holdout, --test or --folds"
    comparison = True
    readings: ClassVar[dict[str, Reading]] = {
        "lowest_at": lambda scene: best.x if (best := _lowest(scene)) else None,
        "lowest_test_loss": lambda scene: best.test if (best := _lowest(scene)) else None,
    }

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit) and bool(problem.held_out or problem.settings.folds)

    def refuse_idle(self, setup: Setup, problem: Problem) -> None:
        if setup.against not in (axes := held_out_axes(problem)):
            raise InputError(f"This fit has no {setup.against} to vary. Use {' or '.join(axes)}.")

    def build(self, scene: Scene, job: Job) -> Scene:
        fit = scene.run.plan.space
        assert isinstance(fit, DataFit)
        if scene.setup.against not in held_out_axes(fit):
            scene = replace(scene, setup=replace(scene.setup, against="steps"))
        if scene.setup.against == "steps" and not _is_folded(scene):
            return replace(scene, detail=_by_step(scene, fit, job))
        return replace(scene, detail=_by_refitting(scene, job))

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, _choose)

    def history_pane(self, scene: Scene) -> Pane:
        """The fit itself if it can be drawn, since the large picture already has the loss."""
        views = (view for view in (boundary.VIEW, data.VIEW) if view.applies(scene.problem))
        return next((view.picture(scene) for view in views), super().history_pane(scene))

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        points, best = scene.detail, _lowest(scene)
        every = -(-len(points) // 12) if scene.setup.against == "steps" else 1
        rows = [
            [
                _place_in_words(point.x),
                num(point.train),
                num(point.test),
                "lowest" if point is best else "",
            ]
            for index, point in enumerate(points)
            if index % every == 0 or point is best or point is points[-1]
        ]
        loss, tested = scored_loss(scene), ROWS["folds" if _is_folded(scene) else "test"]
        return [[[_NAMES[scene.setup.against], f"training {loss}", f"{tested} {loss}", ""], *rows]]

    def results(self, scene: Scene) -> dict[str, Any]:
        def known(loss: float) -> float | None:
            return loss if np.isfinite(loss) else None

        against = scene.setup.against
        rows = [
            {against: p.x, "train": known(p.train), "test": known(p.test)} for p in scene.detail
        ]
        return {"holdout": rows}

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        if scene.setup.against in ("steps", "rows"):
            return super().keys(scene)
        return (ViewKey(("left", "right"), "←/→", _NAMES[scene.setup.against], _next_setting),)


def _by_step(scene: Scene, fit: DataFit, job: Job) -> tuple[HeldOutPoint, ...]:
    run = scene.run
    known: dict[int, HeldOutPoint] = job.keep(("holdout", run.descent), dict)
    wanted = spaced_steps(run.step, run.plan.loss_stride)
    missing = [step for step in wanted if step not in known]
    for first in range(0, len(missing), _STEPS_AT_ONCE):
        if first:
            job.on_draft(replace(scene, detail=tuple(known[k] for k in wanted if k in known)))
            job.on_progress("Scoring the held-out rows", first / len(missing))
        steps = missing[first : first + _STEPS_AT_ONCE]
        points = run.points_at(steps)
        train, test = fit.training_losses(points), fit.held_out_losses(points)
        for step, on_train, on_test in zip(steps, train.tolist(), test.tolist(), strict=True):
            known[step] = HeldOutPoint(step, on_train, on_test, {})
    return tuple(known[step] for step in wanted)


def _by_refitting(scene: Scene, job: Job) -> tuple[HeldOutPoint, ...]:
    """The curve is kept while the run moves along it, and is made again when the run leaves it."""
    setup, (name, own) = scene.setup, _varied(scene)
    is_setting = setup.against not in ("steps", "rows")
    settings = setup.settings.changed({name: 1}) if is_setting else setup.settings
    finished: list[HeldOutPoint] = job.keep(
        ("holdout", setup.problem, setup.base, settings, name), list
    )

    def so_far(points: Iterable[HeldOutPoint]) -> tuple[HeldOutPoint, ...]:
        return tuple(point for point in points if name != "steps" or point.x <= own)

    if not finished or (is_setting and own not in (0, *(point.x for point in finished))):
        points: list[HeldOutPoint] = []
        job.on_draft(replace(scene, detail=so_far(finished)))
        curve = held_out_curve(scene.run.descent, setup.against, job.on_progress, _is_folded(scene))
        for point in curve:
            points.append(point)
            job.on_draft(replace(scene, detail=so_far(points)))
        finished[:] = points
    return so_far(finished)


def _varied(scene: Scene) -> tuple[str, float]:
    """What is on the horizontal axis, and its value in this run."""
    fit, against = scene.problem, scene.setup.against
    assert isinstance(fit, DataFit)
    if against == "penalty":
        return next(iter(fit.penalties.items()), ("l2", 0))
    if against == "rows":
        return against, row_counts(fit, _is_folded(scene))[-1]
    return against, fit.degree if against == "degree" else scene.run.step


def _own_place(scene: Scene) -> float:
    return _varied(scene)[1]


def _next_setting(lab: Lab, key: str) -> None:
    own, way = _own_place(lab.shown), 1 if key == "right" else -1
    beyond = [point for point in lab.shown.detail[::way] if (point.x - own) * way > 1e-9 * own]
    if beyond:
        _take(lab, beyond[0])


def _choose(lab: Lab, picture: Picture, pointer: Pointer) -> None:
    if not ((place := picture.locate(pointer.column, 0)) and lab.shown.detail):
        return
    if lab.shown.setup.against == "steps":
        lab.scrub(round(place[0]), reach=round(picture.x_limits[1]))
    elif lab.shown.setup.against != "rows":
        _take(lab, min(lab.shown.detail, key=lambda point: abs(point.x - place[0])))


def _take(lab: Lab, point: HeldOutPoint) -> None:
    """A finished run stays finished, so that the fit beside the chart is the one that it scored."""
    lab.change({**point.change, "step": "end" if lab.shown.finished else lab.shown.step})


def _across(scene: Scene, xs: Any, space: Space) -> axis.Axis:
    against, last = scene.setup.against, max(scene.run.step, scene.setup.reach)
    if against == "steps" and last <= _LONG_RUN:
        return axis.steps(last, tick_gaps(space))
    if against == "degree":
        top = int(max(xs.max(initial=2), _own_place(scene)))
        return axis.Axis(1, top, tuple((k, str(k)) for k in range(1, top + 1)))
    if against == "rows":
        assert isinstance(scene.problem, DataFit)
        counts = row_counts(scene.problem, _is_folded(scene))
        shown = dict.fromkeys([counts[0], counts[len(counts) // 2], counts[-1]])
        ticks = tuple((math.log10(rows), f"{rows:,}") for rows in shown)
        low, high = math.log10(counts[0]), math.log10(max(counts[-1], counts[0] + 1))
        return axis.Axis(low, high, ticks, log=True)
    positive = np.array([1.0, last]) if against == "steps" else xs[xs > 0]
    low, high = np.log10([positive.min(), positive.max()]) if len(positive) else (0, 1)
    return axis.decades(np.floor(low), max(np.ceil(high), np.floor(low) + 1))


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    name, best = _NAMES[scene.setup.against], _lowest(scene)
    xs, train, test = np.array([(p.x, p.train, p.test) for p in scene.detail]).reshape(-1, 3).T
    now = scene.scores.get("folds" if _is_folded(scene) else "test", {}).get("loss") or np.nan
    framed = np.r_[train, test] if best else np.array([now])
    framed = framed[np.isfinite(framed)]
    if best and best.test > 0:
        framed = framed.clip(best.test / _WIDEST_RATIO, best.test * _WIDEST_RATIO)
    y = scale_for(
        [framed if len(framed) else np.ones(1)], space.height, scene.setup.log is not False, 0.0
    )
    title = f"Unpenalised loss against {name}" if is_penalised(scene) else f"Loss against {name}"
    x, titles = _across(scene, xs, space), titles_for([title], y)
    chart = Chart(space, titles, y, x, ("log scale" if x.log else "", ""))
    own = np.isclose(xs, _own_place(scene), 1e-6, 0)
    if scene.setup.against not in ("steps", "rows"):
        chart.line([_own_place(scene)] * 2, [y.value(0), y.value(1)], BACKDROP)
    if not own.any() and np.isfinite(now):
        # Known at once, while each point of the curve may take a whole run.
        chart.line([x.value(0), x.value(1)], [now] * 2, _NOW)
        chart.minor_keys.append(_NOW.key("held out now", line=True))
    for losses, pen, end, label in (
        (train, RUN, HERE, "training"),
        (test, _HELD_OUT, _HELD_OUT, ROWS["folds"] if _is_folded(scene) else "held out"),
    ):
        chart.line(xs, losses, pen)
        chart.marks(xs[own], losses[own], end)
        chart.key(end, label)
    if best:
        chart.marks(best.x, best.test, _LOWEST)
        chart.name(chart.shares(best.x, best.test), _LOWEST, f"lowest at {_place_in_words(best.x)}")
    return chart.picture()


VIEW = HoldoutView()
