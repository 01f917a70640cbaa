"""A run as a notebook shows it. The chart is plain SVG, so it needs no matplotlib."""

from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.lab.scene import Scene
from gdtui.text import num
from gdtui.text.safe import safe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEFT, _TOP, _WIDTH, _HEIGHT = 80, 26, 400, 150
_MOST_PARAMETERS = 12


def as_html(scene: Scene, notes: list[str]) -> str:
    pairs = zip(scene.problem.names[:_MOST_PARAMETERS], scene.run.params, strict=False)
    params = [f"{name} = {num(value)}" for name, value in pairs]
    params += ["…"] if scene.problem.names[_MOST_PARAMETERS:] else []
    verdict, *others = (
        f"<p>{escape(safe(text))}</p>" for text in (scene.verdict.text, ", ".join(params), *notes)
    )
    # The classes stop Jupyter from reading the dollar signs in a column's name as mathematics.
    parts = "".join([verdict, _chart(scene.run.losses, scene.setup.log), *others])
    return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'


def as_png(figure: "Figure") -> bytes:
    figure.savefig(content := BytesIO(), format="png", dpi=100)
    return content.getvalue()


@quiet
def _chart(losses: Vector, log: bool | None) -> str:
    last = len(losses) - 1
    spans_decades = losses.max() > 100 * np.abs(losses).min() and losses.min() >= 0
    if log := (spans_decades if log is None else log) and losses.max() > 0:
        losses = losses.clip(min=losses[losses > 0].min())
    heights = np.log(losses) if log else losses / 2  # halved, so that no difference overflows
    ys = _TOP + _HEIGHT * np.nan_to_num((heights.max() - heights) / np.ptp(heights), nan=0.5)
    # The highest and lowest of the steps in each column of pixels, so that no spike is lost.
    parts = np.array_split(np.arange(last + 1), min(last + 1, _WIDTH))
    ends = (part[at] for part in parts for at in (ys[part].argmin(), ys[part].argmax()))
    steps = sorted({0, last, *ends})
    line = " ".join(f"{_LEFT + _WIDTH * step / (last or 1):.1f},{ys[step]:.1f}" for step in steps)
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    labels = [
        (_LEFT, _TOP - 12, "start", "Loss, log scale" if log else "Loss"),
        (_LEFT - 6, _TOP + 4, "end", num(losses.max(), 4)),
        (_LEFT - 6, bottom + 4, "end", num(losses.min(), 4)),
        (_LEFT, bottom + 18, "start", "0"),
        (right, bottom + 18, "end", f"step {last:,}"),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 10}" height="{bottom + 24}" '
        'font-size="12" fill="currentColor" role="img" aria-label="The loss at each step">'
        f'<path d="M{_LEFT} {_TOP}V{bottom}H{right}" fill="none" stroke="#888"/>'
        f'<polyline points="{line}" fill="none" stroke="#2b8cc4" stroke-width="2"/>'
        f'<circle cx="{right if last else _LEFT}" cy="{ys[-1]:.1f}" r="3" fill="#2b8cc4"/>'
        + "".join(f'<text x="{x}" y="{y}" text-anchor="{a}">{t}</text>' for x, y, a, t in labels)
        + "</svg>"
    )
