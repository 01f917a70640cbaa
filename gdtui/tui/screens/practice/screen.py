"""Practice on the screen: the drill, its picture, and the learner's record."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.session import Practice
from gdtui.course.practice.standing import standings, topic_of
from gdtui.text.lines import Line, fit, spread
from gdtui.text.palette import ACCENT, BAD, FAINT, GOOD, TEAL
from gdtui.tui.screens.practice.controller import PracticeController
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.widgets.cards import CardLines, card_lines
from gdtui.tui.widgets.pane import PicturePane, TextPane

_RECENT_RESULTS = 12
_TITLE_WIDTH = 24
_WIDEST_CARD = 56
_RECORD_ROWS = len(TOPICS) + 2
_BAR_ROWS = 2


class PracticeScreen(BaseScreen[PracticeController]):
    def compose_body(self) -> ComposeResult:
        self._drill = TextPane(id="drill", classes="plain")
        self._picture = PicturePane(id="picture", classes="bare")
        self._picture.styles.width = "1fr"
        self._record = TextPane(id="record")
        self._record.styles.height = _RECORD_ROWS
        self._drill.on_press = self._click
        self._card = CardLines([], [], 0)
        self._column = Vertical(self._drill, self._record)
        self._scrolled_for: object = None
        self._drawn_for: object = None
        yield Horizontal(self._column, self._picture)

    def heading(self) -> tuple[Line, Line]:
        practice = self.controller.practice
        left: Line = [("practice  ", FAINT), (f"drill {len(practice.asked)}", "bold")]
        if practice.is_review:
            left.append(("  a kind that you missed", ACCENT))
        score: Line = [(f" {practice.summary} ", FAINT)] if practice.results else []
        if membership := self.controller.membership:
            score.append((f" {membership.label} ", TEAL))
        return left, _marks(practice.results[-_RECENT_RESULTS:]) + score

    def arrange_panes(self) -> None:
        """The record gives way when the card needs its rows."""
        width, height = self.controller.size
        width = min(width // 2, _WIDEST_CARD)
        self._column.styles.width = width
        self._card = card_lines(self.controller.practice.card, width, self.controller.cursor)
        self._record.display = len(self._card.lines) + _RECORD_ROWS + _BAR_ROWS <= height

    def update_panes(self) -> None:
        practice = self.controller.practice
        self._show_card(practice)
        self._record.show(_record_lines(practice, self._record.room[0]), "Your practice")
        state = (self._picture.space, practice.last_answer, practice.done)
        if (len(practice.asked), state) != self._drawn_for:
            self._drawn_for = len(practice.asked), state
            self._picture.show_picture(practice.drill.picture(*state))

    def _show_card(self, practice: Practice) -> None:
        controller, pane, card = self.controller, self._drill, practice.card
        lines, option_rows, news_row = self._card
        pane.lines = lines
        if (card, controller.cursor) != self._scrolled_for:
            is_new = not card.notes and not controller.cursor
            self._scrolled_for = card, controller.cursor
            if is_new:
                pane.top = 0
            elif card.notes:
                pane.reveal(news_row, len(lines))
            else:
                pane.reveal(option_rows[controller.cursor].start, len(lines))
        pane.scroll_rows(controller.take_scroll())
        pane.show(lines)

    def _click(self, column: int, row: int, dragging: bool) -> None:
        for index, rows in enumerate(self._card.option_rows):
            if row in rows and not dragging:
                self.controller.pick(index)


def _marks(results: list[bool]) -> Line:
    return [("✓", GOOD) if right else ("✗", BAD) for right in results]


def _record_lines(practice: Practice, width: int) -> list[Line]:
    results = practice.progress.practice
    practised = {standing.topic: standing for standing in standings(results)}
    lines = []
    for topic in TOPICS:
        standing, is_open = practised.get(topic), topic == topic_of(practice.kind)
        style = f"bold {ACCENT}" if is_open else "" if standing else FAINT
        left = fit([(TOPICS.title(topic), style)], _TITLE_WIDTH)
        right: Line = [(f"{standing.right}/{standing.asked}", "")] if standing else []
        if standing and standing.owed:
            right.insert(0, (f"{standing.owed} due  ", BAD))
        if room := max(min(width - _TITLE_WIDTH - len("10 due  100/100"), _RECENT_RESULTS), 0):
            left += _marks([mark for kind, mark in results if topic_of(kind) == topic][-room:])
        lines.append(spread(left, right, width))
    return lines
