"""The live panel: where its words and its two pictures go."""

from gdtui.lab import tables
from gdtui.lab.scene import Scene
from gdtui.plots.chart import Chart, Space
from gdtui.plots.views import GROUNDS, Draw, history_for, picture_for
from gdtui.text.lines import Line, block, fit, shortened, width_of
from gdtui.text.palette import BAD
from gdtui.tui import readouts

_LEAST_PICTURE_ROWS = 6
# With fewer columns a row than this, and enough rows, two pictures go one above the other.
_SIDE_BY_SIDE = 3.0
_ROWS_TO_STACK = 21
_TABLE_WIDTH = 46
_WIDTH_FOR_A_TABLE_BESIDE = 70


class Panel:
    def __init__(self, scene: Scene, manner: readouts.Manner) -> None:
        self.scene, self.manner = scene, manner
        # The picture that takes clicks, and its top left corner.
        self._ground: tuple[Chart, int, int] | None = None
        head = [fit(line, manner.width) for line in readouts.above(scene, manner)]
        foot = [fit(line, manner.width) for line in readouts.below(scene, manner)]
        foot = foot[: max(manner.height - len(head) - _LEAST_PICTURE_ROWS, 0)]
        self.lines = head + self._pictures(len(head), manner.height - len(head) - len(foot)) + foot

    def point_at(self, column: int, row: int) -> tuple[float, ...] | None:
        if self._ground is None:
            return None
        chart, left, top = self._ground
        point = chart.point_at(column - left, row - top)
        return point and point[: len(self.scene.problem.names)]

    def _pictures(self, top: int, height: int) -> list[Line]:
        """A picture of None is the view's table."""
        scene, width = self.scene, self.manner.width
        first, second = history_for(scene), picture_for(scene)
        has_table = scene.view in ("table", "cost")
        cramped = has_table and width < _WIDTH_FOR_A_TABLE_BESIDE
        if height < 5:
            return block([], width, height)
        if first is None or (cramped and height < 12):
            return self._picture(second, width, height, 0, top)
        if second is None and not has_table:
            return self._picture(first, width, height, 0, top)
        if cramped or (width < _SIDE_BY_SIDE * height and height >= _ROWS_TO_STACK):
            upper = height * 2 // 3 if scene.view == "cost" else max(height * 2 // 5, 6)
            lower = self._picture(second, width, height - upper, 0, top + upper)
            return self._picture(first, width, upper, 0, top) + lower
        narrow_table = scene.view == "cost" or (has_table and width < 100)
        left = width - _TABLE_WIDTH - 1 if narrow_table else width * 43 // 100
        left_side = self._picture(first, left, height, 0, top)
        right_side = self._picture(second, width - left - 1, height, left + 1, top)
        return [[*a, (" ", ""), *b] for a, b in zip(left_side, right_side, strict=True)]

    def _picture(
        self, draw: Draw | None, width: int, height: int, left: int, top: int
    ) -> list[Line]:
        if draw is None:
            return block(self._table(width, height - 1), width, height)
        chart = draw(self.scene, Space(width, height, self.manner.dots))
        if draw in GROUNDS:
            self._ground = chart, left, top
        return chart.lines()

    def _table(self, width: int, rows: int) -> list[Line]:
        if self.scene.view == "cost":
            header, *body = tables.timings_table(self.scene.timings)
            lines = readouts.tabled([header, *body[-rows:]])
            margin = " " * min(max(width - width_of(lines[0]), 0), 4)
            return [[(margin, ""), *line] for line in lines]
        run = self.scene.run
        steps = range(max(run.step - rows + 1, 0), run.step + 1)
        parameters = min(max((width - 17) // 13, 1), len(run.point))
        digits = 9 if parameters * 16 + 22 <= width else 6
        table = tables.steps_table(run, steps, parameters, digits)
        room = max((width - 17) // parameters - 2, 4)
        table[0][2:] = [shortened(name, room) for name in table[0][2:]]
        *earlier, [(latest, _)] = readouts.tabled(table)
        return [*earlier, [(latest, BAD)]]
