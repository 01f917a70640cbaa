"""A run as a notebook shows it. The chart is plain SVG, so it needs no matplotlib."""

from html import escape
from io import BytesIO
from typing import TYPE_CHECKING, Any

from gdtui.engine import Vector, quiet
from gdtui.lab.scene import Scene
from gdtui.plots.losses import scale_for, thinned, titles_for
from gdtui.text import num
from gdtui.text.safe import safe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEFT, _TOP, _WIDTH, _HEIGHT = 80, 26, 400, 150
_ROWS = 10  # of text, that fit beside the chart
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
    last, scale = len(losses) - 1, scale_for([losses], _ROWS, log, None)
    steps, kept = thinned(losses, last, _WIDTH // 4)
    xs, ys = _LEFT + _WIDTH * steps / (last or 1), _height(scale.share(kept).clip(0, 1))
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    labels = [
        (_LEFT, _TOP - 12, "start", titles_for(["Loss"], scale)[0]),
        (_LEFT, bottom + 18, "start", "0"),
        (right, bottom + 18, "end", f"step {last:,}"),
    ]
    for place, label in scale.ticks:
        share = (place - scale.low) / (scale.high - scale.low)
        labels.append((_LEFT - 6, round(_height(share)) + 4, "end", label))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 10}" height="{bottom + 24}" '
        'font-size="12" fill="currentColor" role="img" aria-label="The loss at each step">'
        f'<path d="M{_LEFT} {_TOP}V{bottom}H{right}" fill="none" stroke="#888"/>'
        f'<polyline points="{line}" fill="none" stroke="#2b8cc4" stroke-width="2"/>'
        f'<circle cx="{xs[-1]:.1f}" cy="{ys[-1]:.1f}" r="3" fill="#2b8cc4"/>'
        + "".join(f'<text x="{x}" y="{y}" text-anchor="{a}">{t}</text>' for x, y, a, t in labels)
        + "</svg>"
    )


def _height(share: Any) -> Any:
    return _TOP + _HEIGHT * (1 - share)
