"""The charts of a figure: the loss, the way that the run took, and the fit."""

from collections.abc import Callable
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gdtui.engine import DataFit, Vector, quiet
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.export.figure_style import MOST_ROWS, colour, drawable, label_axes, log_axis, pen, text
from gdtui.export.fit_panels import draw_fit
from gdtui.export.steps import has_held_out, run_label
from gdtui.lab import captions
from gdtui.lab.scene import Run, Scene
from gdtui.text import count, num
from gdtui.text.lines import plain

_CURVE_NAMES = {"train": "training", "test": "held out"}

Panel = Callable[[Scene, Axes], None]

_MOST_STEPS = 2_000
_MOST_LINES = 8


def panels(scene: Scene) -> list[Panel]:
    chosen: list[Panel] = [_losses]
    problem = scene.problem
    if _studies(scene):
        chosen.append(_study)
    elif scene.window:
        chosen.append(_curve if len(problem.names) == 1 else _contours)
    elif not scene.rivals and scene.run.step > 1 and len(problem.names) <= _MOST_LINES:
        chosen.append(_parameters)
    if isinstance(problem, DataFit) and not scene.rivals:
        chosen.append(draw_fit)
    return chosen


def title(scene: Scene, width: int) -> str:
    settings = ", ".join(filter(None, plain(captions.settings_caption(scene)).split("  ")))
    lines = text(captions.problem_caption(scene), 2 * width), settings + _ending(scene)
    return "\n".join(fill(line, width) for line in lines)


def _ending(scene: Scene) -> str:
    """A run that took the steps that were asked for is a result, and not unfinished."""
    given, outcome = scene.setup.settings, scene.verdict.outcome
    if scene.rivals:
        return ""
    if outcome == "unfinished" and (given.was_given("steps") or given.epochs):
        return f": after {count(scene.step, 'step')}"
    return f": {outcome} at step {scene.step:,}"


def _steps(run: Run) -> Any:
    """All of a short run. A long one keeps its start, its end and its extremes in each stretch."""
    if run.plan.loss_stride > 1:
        return np.array(run.measured_steps)
    if run.step <= _MOST_STEPS:
        return np.arange(run.step + 1)
    size = -(-4 * run.step // _MOST_STEPS)
    stretches = run.losses[: run.step // size * size].reshape(-1, size)
    firsts = size * np.arange(len(stretches))
    ends = [np.arange(_MOST_STEPS // 2), [run.step]]
    return np.unique(
        np.concatenate([*ends, firsts + stretches.argmin(1), firsts + stretches.argmax(1)])
    )


def _labelled(scene: Scene) -> list[tuple[str, Run]]:
    return [(run_label(scene, rival), rival.run) for rival in scene.rivals] or [("path", scene.run)]


def _losses(scene: Scene, axes: Axes) -> None:
    lowest = scene.home.least if scene.setup.gap else None
    curves = []
    for label, run in _labelled(scene):
        steps, space = _steps(run), run.plan.space
        penalised = captions.is_penalised(scene)
        own = "training, with the penalty" if penalised else "training"
        curves.append((label if scene.rivals else own, steps, run.losses[steps] - (lowest or 0)))
        if isinstance(space, DataFit) and has_held_out(run) and not scene.rivals and lowest is None:
            name = "held out, without it" if penalised else "held out"
            blocks = row_blocks(len(steps), len(run.point))
            losses = [space.held_out_losses(run.points_at(steps[block])) for block in blocks]
            curves.append((name, steps, np.concatenate(losses)))
    for index, (label, steps, losses) in enumerate(curves):
        marker = "o" if len(steps) <= 30 else None
        axes.plot(steps, drawable(losses), label=label, marker=marker, ms=3, **pen(index))
    every = np.concatenate([losses for *_, losses in curves])
    # Among several runs, one that diverges leaves the chart, so that the others can be seen.
    ceiling = 100 * abs(every[0])
    if is_cut := bool(scene.rivals and every.max() > ceiling > 0 and every.min() < every[0]):
        every = every[every <= ceiling]
    spans_decades = bool(every.min() > 0 and every.max() > 100 * every.min())
    log = lowest is not None or (spans_decades if scene.setup.log is None else scene.setup.log)
    if log := log and bool((every > 0).any()):
        log_axis(axes.yaxis)
    if is_cut:
        axes.set_ylim(every[every > 0].min() / 2 if log else every.min(), ceiling)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    name = getattr(scene.problem, "loss_name", "J")
    up = f"loss ({name})" if lowest is None else "loss above its minimum, J − J*"
    label_axes(axes, "Loss, log scale" if log else "Loss", "step", up)


def _studies(scene: Scene) -> list[list[dict[str, Any]]]:
    """What the view itself measured: records whose first number is varied."""
    results = scene.viewer.results(scene).values()
    return [
        each for each in results if isinstance(each, list) and each and isinstance(each[0], dict)
    ]


def _study(scene: Scene, axes: Axes) -> None:
    records = _studies(scene)[0]
    across, *others = [
        key for key, value in records[0].items() if not isinstance(value, dict | str)
    ]
    columns = {key: np.array([each[key] for each in records], float) for key in (across, *others)}
    for index, key in enumerate(others):
        axes.plot(
            columns[across],
            drawable(columns[key]),
            label=_CURVE_NAMES.get(key, key),
            marker=".",
            **pen(index),
        )
    heights = np.concatenate([columns[key] for key in others])
    for axis, values in ((axes.xaxis, columns[across]), (axes.yaxis, heights)):
        values = values[np.isfinite(values) & (values > 0)]
        if len(values) and values.max() > 50 * values.min():
            log_axis(axis)
    if axes.get_yscale() == "log":  # A loss of almost 0 would flatten all the others.
        axes.set_ylim(bottom=max(axes.get_ylim()[0], float(np.nanmedian(heights)) / 1000))
    up = others[0] if len(others) == 1 else captions.scored_loss(scene)
    label_axes(axes, f"{up.capitalize()} against {across}", across, up)


def _symbols(scene: Scene) -> list[str]:
    return [f"{each} (scaled)" if scene.run.plan.scaled else each for each in scene.problem.symbols]


def _paths(scene: Scene, axes: Axes, heights: Callable[[Vector], Vector]) -> None:
    space = scene.run.plan.space
    for index, (label, run) in enumerate(_labelled(scene)):
        points = run.points[_steps(run)]
        if run.plan.space is not space:
            points = space.from_units(run.plan.to_units(points))
        xs, ys = drawable(points[:, 0]), drawable(heights(points))
        style = pen(index) if scene.rivals else {"color": colour(1)}
        marker = "o" if len(points) <= 200 else None
        axes.plot(xs, ys, label=label, marker=marker, ms=2.5, lw=1, **style)
        axes.plot(xs[-1:], ys[-1:], "*", ms=9, color=style["color"])
    axes.plot(xs[:1], ys[:1], "o", mfc="white", color="black", label="start")


def _curve(scene: Scene, axes: Axes) -> None:
    space, xs = scene.run.plan.space, np.linspace(scene.window[0], scene.window[1], 400)
    axes.plot(xs, drawable(space.losses(xs[:, None])), color="#888888")
    limits = axes.axis()
    _paths(scene, axes, space.losses)
    axes.axis(limits)
    label_axes(axes, "The steps on the loss", _symbols(scene)[0], "loss")


@quiet
def _contours(scene: Scene, axes: Axes) -> None:
    space, (left, right, bottom, top) = scene.run.plan.space, scene.window
    few = space.sample(MOST_ROWS) if isinstance(space, DataFit) and not space.quadratic else space
    xs, ys = np.meshgrid(np.linspace(left, right, 150), np.linspace(bottom, top, 150))
    losses = drawable(few.losses(np.column_stack([xs.ravel(), ys.ravel()]))).reshape(xs.shape)
    finite = losses[np.isfinite(losses)]
    levels = np.unique(np.quantile(finite, np.linspace(0, 1, 13) ** 2)) if len(finite) else finite
    if len(levels) > 2:
        shades = colormaps["Blues"](np.linspace(0.5, 0.03, len(levels) - 1))
        axes.contourf(xs, ys, losses, levels, colors=shades)
        lines = axes.contour(xs, ys, losses, levels[1:-1], colors="#667788", linewidths=0.4)
        axes.clabel(lines, levels[2:-1:2], fmt=lambda level: num(level, 3), fontsize=6)
    _paths(scene, axes, lambda points: points[:, 1])
    axes.axis((left, right, bottom, top))
    label_axes(axes, "The path on the contours of the loss", *_symbols(scene))


def _parameters(scene: Scene, axes: Axes) -> None:
    run, steps = scene.run, _steps(scene.run)
    for index, symbol in enumerate(scene.problem.symbols):
        axes.plot(steps, drawable(run.points[steps, index]), label=text(symbol, 25), **pen(index))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    label_axes(
        axes, "Parameters", "step", "value, on scaled features" if run.plan.scaled else "value"
    )
