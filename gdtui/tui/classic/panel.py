"""The live panel: where its words and its two pictures go."""

from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots.picture import Picture, Space
from gdtui.text.lines import Line, block, fit
from gdtui.text.palette import Look
from gdtui.tui.classic import readouts

_LEAST_PICTURE_ROWS = 6
# With fewer columns a row than this, and enough rows, two pictures go one above the other.
_SIDE_BY_SIDE = 3.0
_ROWS_TO_STACK = 21


class Panel:
    def __init__(self, scene: Scene, manner: readouts.Manner) -> None:
        self.scene, self.manner = scene, manner
        # The picture that takes clicks, and its top left corner.
        self._ground: tuple[Picture, int, int] | None = None
        head = [fit(line, manner.width) for line in readouts.above(scene, manner)]
        foot = [fit(line, manner.width) for line in readouts.below(scene, manner)]
        foot = foot[: max(manner.height - len(head) - _LEAST_PICTURE_ROWS, 0)]
        self.lines = head + self._pictures(len(head), manner.height - len(head) - len(foot)) + foot

    def point_at(self, column: int, row: int) -> tuple[float, ...] | None:
        if self._ground is None:
            return None
        chart, left, top = self._ground
        point = chart.locate(column - left - 1, row - top - 1)
        return point and point[: len(self.scene.problem.names)]

    def _pictures(self, top: int, height: int) -> list[Line]:
        scene, width = self.scene, self.manner.width
        first, second = scene.viewer.history(scene), scene.viewer.picture(scene)
        if first is None or second is None or height < 5:
            return self._picture(first or second, width, height, 0, top)
        if width < _SIDE_BY_SIDE * height and height >= _ROWS_TO_STACK:
            upper = max(height * 2 // 5, 6)
            lower = self._picture(second, width, height - upper, 0, top + upper)
            return self._picture(first, width, upper, 0, top) + lower
        left = width * 43 // 100
        left_side = self._picture(first, left, height, 0, top)
        right_side = self._picture(second, width - left, height, left, top)
        return [a + b for a, b in zip(left_side, right_side, strict=True)]

    def _picture(
        self, pane: Pane | None, width: int, height: int, left: int, top: int
    ) -> list[Line]:
        if pane is None or height < 5:
            return block([], width, height)
        picture = pane.draw(
            self.scene, Space(width - 2, height - 2, Look(16, dots=self.manner.dots))
        )
        if pane.pointer and pane is self.scene.viewer.picture(self.scene):
            self._ground = picture, left, top
        return picture.framed()
