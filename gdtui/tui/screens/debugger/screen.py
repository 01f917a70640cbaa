"""The debugger's panes: the code, the loss chart, the evidence and the diagnosis."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from gdtui.debug import display
from gdtui.debug.finding import Comparison, Row, short
from gdtui.debug.program import Place
from gdtui.debug.repair.search import SEARCHING
from gdtui.text import num
from gdtui.text.lines import Line, joined, wrap
from gdtui.text.palette import BAD, FAINT, GOOD, KEY
from gdtui.tui.screens.debugger.controller import Debugger, FixSearch
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.widgets.pane import PicturePane, TextPane

_LEAST_CHART_ROWS = 7
_BAR_CELLS = 12
_WIDE = 70
_TONES = {None: "good", "unknown": "accent"}


class DebuggerScreen(BaseScreen[Debugger]):
    DEFAULT_CSS = """
    DebuggerScreen #top { height: 1fr; }
    DebuggerScreen #code { width: 1fr; padding: 0; }
    DebuggerScreen #side { width: 1fr; }
    """

    def compose_body(self) -> ComposeResult:
        self._code, self._chart = TextPane(id="code"), PicturePane(id="chart")
        self._evidence, self._diagnosis = TextPane(id="evidence"), TextPane(id="diagnosis")
        self._rows: list[Line] = []
        self._drawn_code: object = None
        self._drawn_chart: object = None
        yield Horizontal(self._code, Vertical(self._chart, self._evidence, id="side"), id="top")
        yield self._diagnosis

    def heading(self) -> tuple[Line, Line]:
        name = self.controller.path.name
        return [("debug  ", FAINT), (name, "bold"), ("   runs again when you save", FAINT)], []

    def arrange_panes(self) -> None:
        width, height = self.controller.size
        self._table = self._shown_table()
        self._message = self._message_lines(width - 4, most=max(height - 14, 3))
        if fix := self._fix_line():
            self._message.append(fix)
        self._diagnosis.styles.height = len(self._message) + 2
        room = height - 4 - len(self._message) - _LEAST_CHART_ROWS
        self._code.display = self.controller.program is not None
        self._evidence.display = self._table is not None and room >= 4
        if self._table:
            self._evidence.styles.height = max(
                min(len(self._table.rows) + 3, room, height // 3 + 1), 4
            )

    def update_panes(self) -> None:
        diagnosis = self.controller.diagnosis
        if self._code.display:
            self._show_code()
        self._show_chart()
        if self._table and self._evidence.display:
            self._evidence.show(display.table_lines(self._table), self._table.title)
        tone = _TONES.get(diagnosis.finding.code, "bad") if diagnosis else ""
        self._diagnosis.show(
            self._message, display.title(diagnosis) if diagnosis else "", tone=tone
        )

    def _message_lines(self, width: int, most: int) -> list[Line]:
        diagnosis, page = self.controller.diagnosis, self.controller.page
        if diagnosis is None:
            waiting = "Running your program." if self.controller.job else "Press r to run it."
            return [[(waiting, FAINT)]]
        lines = wrap([(diagnosis.finding.message, "")], width)
        last: Line = []
        if page:
            last = [
                (f"{display.lesson_words(page)}  ", FAINT),
                ("Enter", KEY),
                (" opens it", FAINT),
            ]
        if len(lines) + bool(last) > most:
            more: Line = [("m", KEY), (" shows the rest", FAINT)]
            return [*lines[: most - 1], joined([more, last], "   ")]
        gap: list[Line] = [[]] if len(lines) + 4 < most else []
        return [*lines, *gap, last] if last else lines

    def _fix_line(self) -> Line:
        """How the search for a fix stands. It never gives the fix away."""
        controller = self.controller
        if controller.is_searching and controller.job:
            doing, fraction = controller.job.progress
            filled = round(min(max(fraction, 0), 1) * _BAR_CELLS) if doing == SEARCHING else 0
            bar: Line = [("━" * filled, KEY), ("─" * (_BAR_CELLS - filled), FAINT)]
            return [(f"{SEARCHING}  ", ""), *bar, ("  Esc", KEY), (" stops", FAINT)]
        if controller.diff:
            ready = "A tested fix is ready. Try to find it yourself first.  "
            if controller.size[0] < _WIDE:
                ready = "A tested fix is ready.  "
            return [(ready, GOOD), ("d", KEY), (" shows it", FAINT)]
        if controller.search is FixSearch.BEGUN:
            return [
                ("The search for a fix was stopped.  ", FAINT),
                ("r", KEY),
                (" runs again", FAINT),
            ]
        has_ended = controller.search is FixSearch.FINISHED
        if has_ended and controller.diagnosis and display.could_have_fix(controller.diagnosis):
            return [(display.NO_FIX, FAINT)]
        return []

    def _shown_table(self) -> Comparison | None:
        diagnosis, index = self.controller.diagnosis, self.controller.playhead
        if diagnosis is None or index is None:
            return diagnosis.finding.table if diagnosis else None
        step = self.controller.step_numbers[index]
        descent = diagnosis.descent
        if descent is None:
            losses = diagnosis.losses
            value = losses.values[losses.steps.searchsorted(step)] if losses else 0
            return Comparison(f"Step {step:,}", ["", "value"], [Row(["loss", short(value)])])
        values = zip(
            diagnosis.entry_names, descent.points[index], descent.deltas[index], strict=True
        )
        rows = [Row([name, num(old, 4), num(by, 3), num(old + by, 4)]) for name, old, by in values]
        return Comparison(
            f"Step {step + 1:,} of {diagnosis.steps:,}", ["", "was", "change", "result"], rows[:64]
        )

    def _show_code(self) -> None:
        controller, pane = self.controller, self._code
        diagnosis, program = controller.diagnosis, controller.program
        if program is None:
            return
        stepping = controller.playhead is not None
        place = diagnosis and (diagnosis.update if stepping else diagnosis.finding.place)
        # With no line to blame, the update is still the part worth seeing.
        centre = place or (diagnosis and diagnosis.update) or Place(program.file, 1)
        if (drawn := (program, centre, place, stepping, pane.room)) != self._drawn_code:
            self._drawn_code = drawn
            style = KEY if stepping else f"reverse {BAD}"
            self._rows = display.code_lines(
                program, centre.file, place.line if place else None, style
            )
            self._rows = display.with_whole_line(
                self._rows, place.line if place else 0, pane.room[0]
            )
            pane.top = max(centre.line - 1 - pane.room[1] // 2, 0)
        pane.top = max(pane.top + controller.take_scroll(), 0)
        pane.show(self._rows, Path(centre.file).name)

    def _show_chart(self) -> None:
        controller, pane = self.controller, self._chart
        diagnosis, index = controller.diagnosis, controller.playhead
        if (drawn := (diagnosis, index, pane.space)) == self._drawn_chart:
            return
        self._drawn_chart = drawn
        until = None
        if index is not None:
            until = controller.step_numbers[index] + bool(diagnosis and diagnosis.descent)
        picture = diagnosis and display.chart(diagnosis, pane.space, until)
        if picture:
            pane.show_picture(picture)
        else:
            pane.show([[(" No loss has been seen.", FAINT)]], "Your loss")
