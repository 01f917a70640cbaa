"""What the charts of a figure share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from gdtui.engine import Vector
from gdtui.text import num
from gdtui.text.lines import shortened
from gdtui.text.safe import safe

MOST_ROWS = 2_000
_MOST_KEYS = 12
_LARGEST = 1e150  # matplotlib's own arithmetic overflows on values much larger
# Colours that stay distinct for colour-blind readers, and dashes and marks for print in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_DASHES = ("-", "--", "-.", ":")
_MARKS = "os^Dvp<"


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def mark(index: int) -> str:
    return _MARKS[index % len(_MARKS)]


def pen(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)]}


def drawable(values: Any) -> Vector:
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def text(words: str, most: int = 45) -> str:
    """The space is there because a legend hides a label that starts with an underscore."""
    label = shortened(" ".join(safe(words).split()), most)
    return f" {label}" if words.startswith("_") else label


def label_axes(axes: Axes, heading: str, across: str, up: str) -> None:
    axes.set(title=heading, xlabel=text(across), ylabel=text(up))
    if 1 < len(axes.get_legend_handles_labels()[0]) <= _MOST_KEYS:
        axes.legend(framealpha=0.85)


def log_axis(axis: Any) -> None:
    """matplotlib writes its own labels for one as maths, which is turned off."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    low, high = axis.get_view_interval()
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs="all" if high < 5 * low else (1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: num(value, 3)))
    axis.set_minor_formatter(NullFormatter())
