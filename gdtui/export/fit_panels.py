"""The charts of a figure that show a fit beside its rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdtui.engine import Data, DataFit, Vector
from gdtui.export.figure_style import MOST_ROWS, colour, drawable, label_axes, mark, text
from gdtui.lab.scene import Scene

_MOST_COUNTS = 12  # classes, beyond which the cells have no room for their numbers


def draw_fit(scene: Scene, axes: Axes) -> None:
    fit, params = scene.problem, scene.run.params
    assert isinstance(fit, DataFit)
    features, classes = len(fit.data.feature_names), fit.model.classes
    if features == 1 and classes <= 2:
        _line(fit, params, axes)
    elif not classes:
        _predicted(fit, params, axes)
    elif features == 2:
        _boundary(fit, params, axes)
    else:
        _confusion(fit, params, axes)


def _parts(fit: DataFit) -> Iterator[tuple[str, Data, bool]]:
    """The rows to draw, their name, and whether they are held out."""
    for name, data in (("training", fit.data), ("held out", fit.held_out)):
        if data and (rows := len(data.target)) > MOST_ROWS:
            few = data.only(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
            yield f"{name} ({MOST_ROWS:,} of {rows:,} rows)", few, data is fit.held_out
        elif data:
            yield name, data, data is fit.held_out


def _dots(index: int, hollow: bool) -> dict[str, Any]:
    face = "none" if hollow else colour(index)
    return {"s": 12, "marker": mark(index), "facecolors": face, "edgecolors": colour(index)}


def _scored(fit: DataFit, params: Vector) -> str:
    key, name, form = ("accuracy", "Accuracy", ".0%") if fit.model.classes else ("r2", "R²", ".3g")
    pairs = zip(("in training", "held out"), fit.scores(params).values(), strict=False)
    words = [f"{scores[key]:{form}} {rows}" for rows, scores in pairs if scores[key] is not None]
    return f"{name} {', '.join(words)}" if words else "The fit"


def _line(fit: DataFit, params: Vector, axes: Axes) -> None:
    for name, data, held in _parts(fit):
        axes.scatter(data.features[:, 0], data.target, label=name, lw=0.7, **_dots(held, held))
    limits = axes.axis()
    xs = np.linspace(limits[0], limits[1], 400)
    axes.plot(xs, drawable(fit.predict(params, xs[:, None])), color="black", lw=1.3, label="fit")
    axes.axis(limits)
    labels = fit.data.labels
    up = f"probability of {labels[1]}" if labels else fit.data.target_name
    label_axes(axes, _scored(fit, params), fit.data.feature_names[0], up)


def _predicted(fit: DataFit, params: Vector, axes: Axes) -> None:
    for name, data, held in _parts(fit):
        predicted = drawable(fit.predict(params, data.features))
        axes.scatter(data.target, predicted, label=name, lw=0.7, alpha=0.6, **_dots(held, held))
    ends = [fit.data.target.min(), fit.data.target.max()]
    axes.plot(ends, ends, color="black", lw=1, label="a perfect fit")
    target = fit.data.target_name
    label_axes(axes, _scored(fit, params), f"actual {target}", f"predicted {target}")


def _boundary(fit: DataFit, params: Vector, axes: Axes) -> None:
    labels = fit.data.labels or ()
    for _, data, held in _parts(fit):
        for code, label in enumerate(labels):
            xs, ys = data.features[data.target == code].T
            name = None if held else text(f"{fit.data.target_name} {label}", 25)
            axes.scatter(xs, ys, label=name, lw=0.7, zorder=2, **_dots(code, held))
    if fit.held_out:
        axes.scatter([], [], 12, facecolors="none", edgecolors="black", lw=0.7, label="held out")
    limits = axes.axis()
    xs, ys = np.meshgrid(np.linspace(*limits[:2], 200), np.linspace(*limits[2:], 200))
    chances = np.nan_to_num(fit.chances(params, np.column_stack([xs.ravel(), ys.ravel()])))
    ranked = np.sort(chances, axis=1)
    for code in np.unique(chances.argmax(axis=1)).tolist():
        rival = np.where(chances[:, code] == ranked[:, -1], ranked[:, -2], ranked[:, -1])
        lead = (chances[:, code] - rival).reshape(xs.shape)
        axes.contourf(xs, ys, lead, [0, 1.1], colors=[colour(code)], alpha=0.15)
        axes.contour(xs, ys, lead, [0], colors="black", linewidths=0.8)
    axes.axis(limits)
    label_axes(axes, _scored(fit, params), *fit.data.feature_names)


def _confusion(fit: DataFit, params: Vector, axes: Axes) -> None:
    *_, scores = fit.scores(params).values()
    counts, labels = np.array(scores["confusion"]), fit.data.labels or ()
    axes.imshow(counts, cmap="Blues")
    if len(labels) <= _MOST_COUNTS:
        names = [text(label, 16) for label in labels]
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if count > counts.max() / 2 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=ink)
    heading = f"{'Held-out' if fit.held_out else 'Training'} rows: {scores['accuracy']:.0%} right"
    target = fit.data.target_name
    label_axes(axes, heading, f"predicted {target}", f"actual {target}")
