"""A titled pane of styled lines: text, a table or a picture."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

from rich.segment import Segment
from textual import events
from textual.strip import Strip

from gdtui.plots.picture import Picture, Space
from gdtui.text import character_set
from gdtui.text.lines import Line, fit, width_of, wrap
from gdtui.text.palette import BORDER, KEY, Look
from gdtui.tui.terminal.painter import Spans
from gdtui.tui.textual_private import RowWidget
from gdtui.tui.widgets.theme import content_of, spans_of

if TYPE_CHECKING:
    from gdtui.tui.screens.controller import Controller

_WHEEL_ROWS = 3
# A border's label stops this many cells short of the pane's full width.
_BESIDE_A_LABEL = 6


class TextPane(RowWidget):
    """Only the rows that differ from the last `show` are drawn again."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Line] = []
        self.top = 0
        # Called with a column, a row of `lines`, and whether the button was already down.
        self.on_press: Callable[[int, int, bool], object] | None = None
        # For a pane whose scrolling is kept elsewhere: called with a number of rows.
        self.on_scroll: Callable[[int], object] = self.scroll_rows
        self._visible: list[Line] = []
        self._labels: tuple[Line, Line] = ([], [])
        self._drawn_for: object = None
        self._width, self._look, self._tone = 0, Look(), ""

    @property
    def controller(self) -> "Controller":
        return cast("Controller", cast(Any, self.screen).controller)

    @property
    def room(self) -> tuple[int, int]:
        (width, height), gutter = self.outer_size, self.styles.gutter
        return max(width - gutter.width, 0), max(height - gutter.height, 0)

    @property
    def has_more(self) -> bool:
        return self.top + self.room[1] < len(self.lines)

    def show(
        self,
        lines: Sequence[Line],
        title: str | Line = "",
        corner: Line | None = None,
        foot: Line | None = None,
        tone: str = "",
    ) -> None:
        (width, height), look = self.room, self.controller.look
        if tone != self._tone:
            self.update_classes({name: name == tone for name in (self._tone, tone) if name})
            self._tone = tone
        if (drawn_for := (width, height, look, character_set())) != self._drawn_for:
            self._drawn_for, self._width, self._look = drawn_for, width, look
            self.changed_rows = set()
            self._visible, self._labels = [[("", "")]] * height, ([("", "")], [("", "")])
        self.lines = lines
        self.top = max(min(self.top, len(lines) - height), 0)
        visible = list(lines[self.top : self.top + height])
        visible += [[]] * (height - len(visible))
        before, self._visible = self._visible, visible
        self.changed_rows.update(row for row in range(height) if before[row] != visible[row])

        title = [(title, "")] if isinstance(title, str) else title
        corner = [*(corner or []), (" ▲" if corner else "▲", KEY)] if self.top else corner
        if self.top + height < len(lines):
            foot = [*(foot or []), (" ▼ more" if foot else "▼ more", KEY)]
        self._label(self._heading(title, corner) if corner else title, foot or [])

    def _heading(self, title: Line, corner: Line) -> Line:
        room = self.outer_size.width - _BESIDE_A_LABEL - width_of(corner) - 2
        title = title if width_of(title) <= room else fit(title, max(room, 0))
        rule = (f" {'─' * (room - width_of(title))} ", f"not bold {BORDER}")
        return [*title, rule, *((text, f"not bold {style}") for text, style in corner)]

    def _label(self, heading: Line, foot: Line) -> None:
        if len(self._visible) == self.outer_size.height:
            return  # It has no border.
        if heading != self._labels[0]:
            self.set_title(content_of(heading, self._look))
        if foot != self._labels[1]:
            self.set_subtitle(content_of(foot, self._look))
        self._labels = heading, foot

    def row(self, y: int) -> Spans:
        return spans_of(self._visible[y] if y < len(self._visible) else [], self._width, self._look)

    def render_line(self, y: int) -> Strip:
        return Strip(map(Segment._make, self.row(y)), self._width)

    def scroll_rows(self, rows: int) -> None:
        self.top = max(min(self.top + rows, len(self.lines) - self.room[1]), 0)

    def reveal(self, first: int, stop: int) -> None:
        """Scrolls as little as will show these rows, or the first of them if they do not fit."""
        self.top = max(min(max(self.top, stop - self.room[1]), first), 0)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        event.stop()
        self.on_scroll(direction * _WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.on_press and event.get_content_offset(self) is not None:
            self.capture_mouse()
            self._press(event, False)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._press(event, True)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _press(self, event: events.MouseEvent, dragging: bool) -> None:
        column, row = event.get_content_offset_capture(self)
        self.controller.notice = ""
        with self.controller.acting():
            if self.on_press:
                self.on_press(column, row + self.top, dragging)


class PicturePane(TextPane):
    """Its title, legend and axis stand in the border."""

    picture: Picture | None = None

    @property
    def space(self) -> Space:
        return Space(*self.room, self.controller.look)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.show(picture.lines, picture.heading, foot=picture.footer)


def message_lines(message: str, style: str, width: int) -> list[Line]:
    """Lines after the first may point at a place in a formula, so they are never re-flowed."""
    first, *pointing = message.split("\n")
    skip = max(len(pointing[-1].rstrip()) - width + 10, 0) if pointing else 0
    return wrap([(first, style)], width) + [[(row[skip:], "")] for row in pointing]
