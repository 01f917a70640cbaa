"""What the views that compare several runs share."""

from gdtui.lab.scene import Run, Scene
from gdtui.lab.view import Pane, Table
from gdtui.plots.pens import RIVALS
from gdtui.text import num
from gdtui.text.lines import Line, columns, width_of
from gdtui.text.palette import FAINT
from gdtui.views.contours import CONTOURS_PANE
from gdtui.views.curve import CURVE_PANE
from gdtui.views.parts.base import RunView
from gdtui.views.parts.history import RIVAL_LOSS_PANE

_SHORT_OUTCOMES = {"saddle-or-maximum": "no minimum", "stopped-early": "stopped"}


class RivalsView(RunView):
    comparison = True

    def picture(self, scene: Scene) -> Pane | None:
        return next(iter(self._panes(scene)), None)

    def history(self, scene: Scene) -> Pane | None:
        return next(iter(self._panes(scene)[1:]), None)

    def _panes(self, scene: Scene) -> list[Pane]:
        """Paths on a map get the larger pane, but on a curve the losses say more."""
        losses = [RIVAL_LOSS_PANE] if super().history(scene) else []
        by_size = {1: [*losses, CURVE_PANE], 2: [CONTOURS_PANE, *losses]}
        return by_size.get(len(scene.problem.names), losses)

    def status(self, scene: Scene) -> Line:
        return [(f"step {scene.step}", "bold")]

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        return [self._standings(scene, 6)]

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        """As the room shrinks, the table loses digits, then long words, then its work column."""
        for brevity in range(4):
            table = self._standings(scene, 3 if brevity else 6, terse=brevity > 1)
            header, *body = columns(
                [row[:-2] + row[-1:] if brevity > 2 else row for row in table], 1
            )
            if max(width_of([(row, "")]) for row in body) <= width:
                break
        lines = [[(row, pen.style)] for row, pen in zip(body, RIVALS, strict=False)]
        return [[(header, FAINT)], *lines]

    def _standings(self, scene: Scene, digits: int, terse: bool = False) -> Table:
        """Work is the multiplications that the textbook form of the method needs."""
        table = [["", "α", "steps", "loss", "work", ""]]
        for rival, pen in zip(scene.rivals, RIVALS, strict=False):
            run, outcome = rival.run, rival.outcome
            status = "" if outcome == "unfinished" and not run.finished else outcome
            status = _SHORT_OUTCOMES.get(status, status)
            label = rival.label
            if terse:
                status = status and ("✓" if outcome == "converged" else "✗")
                label = run.method if self.sets_method else label
            work = num(run.step * run.plan.work_per_step, 2)
            numbers = [_rate(run, digits, terse), str(run.step), num(run.loss, digits), work]
            table.append([f"{pen.mark} {label}", *numbers, status])
        # Where the rivals are rates, each one's name already gives its α.
        return table if self.sets_method else [row[:1] + row[2:] for row in table]


def _rate(run: Run, digits: int, terse: bool) -> str:
    """The α that the run began with, and the latest if a schedule or a search has changed it."""
    first, latest = (
        num(rate, min(digits, 4)) if rate else "" for rate in (run.plan.alpha, run.rate)
    )
    return f"{first}→{latest}" if first and first != latest and not terse else latest
