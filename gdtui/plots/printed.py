"""Charts and runs as plain text, for the commands that print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gdtui.lab import captions, tables
from gdtui.lab.own_code import nan_remark
from gdtui.lab.scene import Scene
from gdtui.plots.chart import RIVALS, Chart, Space
from gdtui.plots.history import comparison_chart
from gdtui.plots.views import history_for, picture_for
from gdtui.text import num
from gdtui.text.lines import columns, plain, wrap

_CHART_ROWS = 12
_EXPLODED = 1e9


def _as_text(chart: Chart) -> list[str]:
    return [plain(line).rstrip() for line in chart.lines()]


def comparison(
    theirs: Sequence[float], correct: Sequence[float], width: int, height: int
) -> list[str]:
    return _as_text(comparison_chart(theirs, correct, Space(width, height)))


def report(scene: Scene, width: int, dots: str) -> Iterator[str]:
    """What was run, its loss curve, the picture of any view asked for, and the verdict."""

    def said(*texts: str | None) -> list[str]:
        return [plain(line) for text in texts if text for line in wrap([(text, "")], width)]

    run, names = scene.run, scene.problem.names
    # On a linear axis an explosion is a flat line and then a wall.
    if run.losses.max() > _EXPLODED * run.losses[0] and run.losses.min() > 0:
        scene = replace(scene, setup=replace(scene.setup, log=True))
    yield from said(captions.problem_caption(scene), *scene.loaded.notes, *run.plan.choices)
    yield from said(
        f"{plain(captions.settings_caption(scene)).strip()}  step {run.step}  loss {num(run.loss)}"
    )
    for draw in (history_for(scene), picture_for(scene) if scene.setup.view else None):
        if draw:
            yield from ["", *_as_text(draw(scene, Space(width, _CHART_ROWS, dots)))]
    fits = len(names) <= 4 and sum(max(len(name), 11) + 2 for name in names) + 18 <= width
    for index, table in enumerate(tables.scene_tables(scene, len(names) if fits else 0)):
        if scene.rivals and index == 0:
            for row, pen in zip(table[1:], RIVALS, strict=False):
                row[0] = f"{pen.mark} {row[0]}"
        yield from ["", *columns(table, left=int(not table[0][0]))]
    if not fits:
        values = [[name, num(value, 10)] for name, value in zip(names, run.params, strict=True)]
        yield from ["", *columns([["parameter", "value"], *values], left=1)]
    yield ""
    if remark := captions.view_remark(scene):
        yield from said(tables.prediction_text(scene), remark)
    else:
        yield from said(tables.prediction_text(scene), nan_remark(scene), scene.verdict.text)
        yield from filter(None, [tables.advice_flags(scene)])
