"""What the pictures of a table's rows share."""

from dataclasses import replace

import numpy as np

from gdtui.engine import Data, DataFit, Vector
from gdtui.lab.sample import sample
from gdtui.lab.scene import Scene
from gdtui.plots import axis, ramps
from gdtui.plots.canvas import Codes
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import Pen
from gdtui.plots.picture import Space
from gdtui.text.lines import shortened_name
from gdtui.text.palette import FAINT

FEW_ROWS = 40
_MOST_KEYS = 6


def drawn_rows(scene: Scene) -> DataFit:
    assert isinstance(scene.problem, DataFit)
    return sample(scene.problem)


def say_if_sampled(chart: Chart, scene: Scene) -> None:
    if (few := drawn_rows(scene)) is not scene.problem:
        chart.keys.append([(f"{few.rows:,} of the rows", FAINT)])


def across(values: Vector, space: Space) -> axis.Axis:
    low, high = float(values.min()), float(values.max())
    return axis.linear(low - (high - low) / 20, high + (high - low) / 20, tick_gaps(space))


def upwards(values: Vector, space: Space) -> axis.Axis:
    return axis.fitted(float(values.min()), float(values.max()), space.height)


def probability_axis(space: Space) -> axis.Axis:
    """From 0 to 1, with a row to spare at each end for the marks of the two classes."""
    spare = 1 / (space.height - 3) if space.height > 5 else 0
    return axis.Axis(-spare, 1 + spare, ((0, "0"), (0.5, "0.5"), (1, "1")))


def class_heights(chart: Chart, fit: DataFit) -> Vector:
    """The first class at the bottom, the last at the top, and any others evenly between."""
    return chart.y.low + (chart.y.high - chart.y.low) * fit.data.target / (fit.model.classes - 1)


def held_out_rows(fit: DataFit) -> Data | None:
    """No more of them than of the training rows that are drawn."""
    if (rows := fit.held_out) is None:
        return None
    every = -(-len(rows.target) // max(fit.rows, 2 * FEW_ROWS))
    return replace(rows, features=rows.features[::every], target=rows.target[::every])


def draw_rows(chart: Chart, xs: Vector, ys: Vector, pen: Pen) -> None:
    """A few rows get a mark each, and many a dot each."""
    (chart.marks if len(xs) <= FEW_ROWS else chart.scatter)(xs, ys, pen)


def draw_classes(chart: Chart, fit: DataFit, xs: Vector, ys: Vector) -> None:
    """Class by class would let the last hide the first, so they take turns."""
    target = fit.data.target
    for rows in np.array_split(np.arange(len(xs)), min(len(xs), 4)):
        for value in sorted(set(target[rows].tolist())):
            own = rows[target[rows] == value]
            chart.marks(xs[own], ys[own], ramps.class_pen(int(value)))
    for index, name in enumerate(fit.model.labels[:_MOST_KEYS]):
        chart.key(ramps.class_pen(index), shortened_name(name, 12))


def shading(probabilities: Vector, space: Space) -> Codes:
    """The likeliest class's colour, deeper the further it leads. Classes are on the last axis."""
    colours, ranked = ramps.chances(space.look), np.sort(probabilities, axis=-1)
    # The power keeps the grey band narrow, so that an unsure model still shows its boundary.
    lead = (ranked[..., -1] - ranked[..., -2]) ** 0.6
    likeliest = probabilities.argmax(axis=-1) % len(colours)
    shades: Codes = colours[likeliest, ramps.steps_of(lead, colours.shape[1])]
    return shades
