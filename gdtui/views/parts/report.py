"""A scene as plain text, for the commands that print."""

from collections.abc import Iterator, Sequence

from gdtui.lab import captions, tables
from gdtui.lab.own_code import nan_remark
from gdtui.lab.scene import Scene
from gdtui.plots.picture import Space
from gdtui.plots.printed import as_text
from gdtui.settings.parts import METHODS
from gdtui.text import num
from gdtui.text.lines import columns, plain, wrap
from gdtui.text.palette import Look
from gdtui.views.parts.weights import parameter_table

_CHART_ROWS = 10


def report(scene: Scene, width: int, dots: str, predictions: Sequence[str] = ()) -> Iterator[str]:
    """What was run, its loss curve, the picture of any view asked for, and the verdict."""

    def said(*texts: str | None) -> list[str]:
        return [plain(line) for text in texts if text for line in wrap([(text, "")], width)]

    run, view, names = scene.run, scene.viewer, scene.problem.symbols
    yield from said(view.caption(scene), *scene.loaded.notes, *run.plan.choices)
    status = f"step {scene.step}" + ("" if scene.rivals else f"  loss {num(run.loss)}")
    yield from said(f"{plain(captions.settings_caption(scene)).strip()}  {status}")
    space = Space(width - 2, _CHART_ROWS, Look(colours=0, dots=dots))
    history = view.history(scene) if scene.step else None  # One point makes no curve.
    for pane in (history, view.picture(scene) if scene.setup.view else None):
        if pane and pane.prints:
            yield from ["", *as_text(pane.draw(scene, space))]
    fits = len(names) <= 4 and sum(max(len(name), 11) + 2 for name in names) + 18 <= width
    for table in view.tables(scene, len(names) if fits else 0):
        yield from ["", *columns(table, left=int(not table[0][0]))]
    if (not fits or run.plan.scaled) and not scene.rivals:
        table, summary = parameter_table(scene)
        yield from ["", *columns(table, left=1), *said(summary)]
    if scores := captions.score_lines(scene, width):
        yield from ["", *map(plain, scores)]
    yield ""
    if remark := view.remark(scene):
        yield from said(*predictions, remark.text)
    else:
        whose = f"For {METHODS.title(run.method)}:" if view.sets_method else None
        yield from said(*predictions, whose, nan_remark(scene), scene.verdict.text)
        yield from filter(None, [tables.advice_flags(scene)])
