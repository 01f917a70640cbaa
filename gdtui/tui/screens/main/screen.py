"""The main screen: the lesson's pane and the live panel, side by side or zoomed."""

from textual.app import ComposeResult

from gdtui.course.lessons.model import Page
from gdtui.course.study import Study
from gdtui.text.lines import Line, width_of
from gdtui.text.palette import BAD, FAINT, GOOD, TEAL
from gdtui.tui.screens.dialogs import Prompt
from gdtui.tui.screens.main.panel import Panel
from gdtui.tui.screens.main.session import Session
from gdtui.tui.screens.main.state import SIDES
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.widgets.cards import one_row, prose
from gdtui.tui.widgets.pane import TextPane

_MOST_DOTS = 12
_MARK_WIDTH = len(" gdtui  ")


class MainScreen(BaseScreen[Session]):
    def compose_body(self) -> ComposeResult:
        self._text, self._panel = TextPane(id="lesson"), Panel(self.controller)
        self._caption: list[Line] | None = None
        self._answer_rows_before = 0
        if reader := self.controller.reader:
            self._text.on_press, self._text.on_scroll = self._click_text, reader.scroll
        self.kept_keys = 4 if reader else 3
        yield from (self._text, self._panel)

    def arrange_panes(self) -> None:
        session, text = self.controller, self._text
        width, height = session.size[0], session.size[1] - 2
        text.display = session.study is not None and session.zoom != "panel"
        self._panel.display = session.zoom != "text"
        rows = self._caption_rows(width, height) if session.is_demo and not session.zoom else 0
        self._caption = _caption(session.in_course.page, width) if rows else None
        self.body.set_class(bool(rows), "captioned")
        is_answering = isinstance(session.dialog, Prompt) and session.dialog.is_answer
        session.answer_rows = self.dialog_rows if is_answering else 0
        if text.display:
            size = (width, rows) if rows else (session.text_width, height - session.answer_rows)
            if size != text.outer_size:
                text.styles.width, text.styles.height = size
            width, height = (width, height - rows) if rows else (width - session.text_width, height)
        if self._panel.display:
            self._panel.arrange_panes(width, height, self.notice_rows)

    def _caption_rows(self, width: int, height: int) -> int:
        """A demo's words go above the panel, where a room can read them, unless they are many."""
        study, most = self.controller.in_course, height // 3 - 2
        if len(_caption(study.page, width)) > most:
            return 0
        lengths = (len(_caption(page, width)) for page in study.lesson.pages)
        return max((length for length in lengths if length <= most), default=most) + 2

    def update_panes(self) -> None:
        session = self.controller
        if session.study and self._text.display:
            reader, title = session.laid_out(), one_row(session.study.page.title)
            if session.answer_rows and session.answer_rows != self._answer_rows_before:
                reader.show_open_card()
            self._text.top, self._answer_rows_before = reader.top, session.answer_rows
            lines = reader.lines if self._caption is None else self._caption
            self._text.show(lines, title if reader.title_fits or self._caption else "")
        if self._panel.display:
            self._panel.update_panes()

    def _click_text(self, column: int, row: int, dragging: bool) -> None:
        if not dragging and self._caption is None:
            self.controller.answering.click(row)

    def heading(self) -> tuple[Line, Line]:
        session, study, scene = self.controller, self.controller.study, self.controller.lab.scene
        if study is None:
            view = [("view ", FAINT), (f"{scene.view} ", "")] if scene else []
            return [("lab  ", FAINT), (session.lab.setup.problem, "bold")], view
        where = f"lesson {study.lesson_index + 1}/{len(study.course.paths)}  "
        left = [
            ("demo  " if session.is_demo else where, FAINT),
            *one_row(study.lesson.title, "bold"),
        ]
        page = f" page {study.page_index + 1}/{len(study.lesson.pages)} "
        right = [(" ", ""), *_dots(study), (page, FAINT)]
        if member := session.membership:
            right = [(f" {member.label} ", GOOD if member.state == "joined" else BAD), *right]
        room = session.size[0] - _MARK_WIDTH - width_of(left)
        if study.route and width_of(right) + len(" short class ") <= room:
            right = [(" short class ", FAINT), *right]
        return left, right

    def footer_lead(self) -> Line:
        is_playing_alone = self.controller.demo_clock is not None
        return [(" Playing by itself; any key takes over. ", "")] if is_playing_alone else []


def _caption(page: Page, width: int) -> list[Line]:
    return prose("\n\n".join(part for part in page.parts if isinstance(part, str)), width - SIDES)


def _dots(study: Study) -> Line:
    """One for each page: filled once its work is done, and marked for the open one."""
    pages, dots = study.lesson.pages, []
    for index, page in enumerate(pages if len(pages) <= _MOST_DOTS else ()):
        is_done = all(study.record(item).done for item in page.items)
        is_filled = is_done and (page.items or index <= study.page_index)
        colour = "bold" if index == study.page_index else TEAL if is_filled else FAINT
        dots.append(("●" if is_filled else "◐" if index == study.page_index else "○", colour))
    return dots
