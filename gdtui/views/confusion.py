"""How the rows of each class were labelled: right on the diagonal, and wrong elsewhere."""

import numpy as np

from gdtui.engine import DataFit, Problem
from gdtui.lab.captions import ROWS, percent
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Table
from gdtui.plots import ramps
from gdtui.plots.canvas import Canvas
from gdtui.plots.picture import Picture, Space, text_picture
from gdtui.text.lines import Line, shortened, shortened_name, width_of
from gdtui.text.palette import BAD, FAINT, GOOD
from gdtui.views.parts.base import RunView

_HEAD_ROWS = 2
_WIDEST_CELL, _WIDEST_LABEL = 12, 14
_GAP = 3  # between two tables


class ConfusionView(RunView):
    needs = "a classifier"

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit) and problem.model.classes > 0

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, prints=False)

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        labels = _labels(scene)
        return super().tables(scene, parameters) + [
            [
                [f"{ROWS[rows]} rows", *(f"as {label}" for label in labels)],
                *(
                    [label, *map(str, row)]
                    for label, row in zip(labels, scores["confusion"], strict=True)
                ),
            ]
            for rows, scores in scene.scores.items()
        ]


def _labels(scene: Scene) -> tuple[str, ...]:
    assert isinstance(scene.problem, DataFit)
    return scene.problem.model.labels


def _draw(scene: Scene, space: Space) -> Picture:
    labels, kinds = _labels(scene), list(scene.scores)
    left = min(max(width_of([(label, "")]) for label in (*labels, "true")), _WIDEST_LABEL) + 2
    left = min(left, space.width // 3)
    narrowest = max(len(str(np.max(scene.scores["train"]["confusion"]))) + 1, 3)
    # With room for only one table, the held-out rows say more.
    if (space.width - left - _GAP) // len(kinds) < max(len(labels) * max(narrowest, 6), 16):
        kinds = kinds[-1:]
    room = (space.width - left - 1 - _GAP * (len(kinds) - 1)) // len(kinds)
    shown = max(min(len(labels), room // narrowest, space.height - _HEAD_ROWS), 1)
    wide = min(room // shown, _WIDEST_CELL)
    tall = min((space.height - _HEAD_ROWS) // shown, 3) or 1
    left += (room - wide * shown) * len(kinds) // 2
    top = (space.height - _HEAD_ROWS - tall * shown) // 2 + _HEAD_ROWS
    canvas = Canvas(space, space.width)
    canvas.fill = np.zeros((2 * space.height, space.width), np.int32)
    for index, label in enumerate(("true", *labels[:shown]), -1):
        text: Line = [(shortened_name(label, left - 1), FAINT if index < 0 else "")]
        row = top - 1 if index < 0 else top + index * tall + (tall - 1) // 2
        canvas.write(left - 1 - width_of(text), row, text)
    for index, rows in enumerate(kinds):
        corner = left + index * (wide * shown + _GAP), top
        _table(canvas, scene, rows, corner, (wide, tall), shown)
    some = f", {shown} of {len(labels)} classes" if shown < len(labels) else ""
    titles = [
        f"Confusion: true class down, predicted across{some}",
        f"Confusion: predicted across{some}",
        f"Confusion{some}",
    ]
    return text_picture(space, titles, canvas.rows())


def _table(
    canvas: Canvas,
    scene: Scene,
    rows: str,
    corner: tuple[int, int],
    cell: tuple[int, int],
    shown: int,
) -> None:
    (left, top), (wide, tall), scores = corner, cell, scene.scores[rows]
    counts, look = np.array(scores["confusion"]), canvas.space.look

    def centred(column: int, width: int, row: int, text: str, style: str) -> None:
        line: Line = [(shortened(text, width), style)]
        canvas.write(column + (width - width_of(line)) // 2, row, line)

    caption = f"{ROWS[rows]}: {percent(scores['accuracy'])}"
    centred(left, max(wide * shown, len(caption)), top - 2, caption, "bold")
    for given, label in enumerate(_labels(scene)[:shown]):
        centred(left + given * wide, wide - 1, top - 1, label, FAINT)
    for (true, given), count in np.ndenumerate(counts[:shown, :shown]):
        column, row = left + given * wide, top + true * tall
        if look.fills and canvas.fill is not None:
            share = np.sqrt(count / max(counts[true].sum(), 1))
            ramp = ramps.chances(look)[ramps.GREEN if true == given else ramps.RED]
            colour = ramps.pick(ramp[1:], share) if count else ramp[0]
            # A margin of half a row, where a cell is tall enough to spare it.
            rim = tall == 3
            canvas.fill[
                2 * row + rim : 2 * (row + tall) - (tall > 1), column : column + wide - 1
            ] = colour
        style = FAINT if not count else GOOD if true == given else BAD
        centred(
            column,
            wide - 1,
            row + (tall - 1) // 2,
            str(count),
            "bold" if count and look.fills else style,
        )


VIEW = ConfusionView()
