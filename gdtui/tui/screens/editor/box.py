"""The built-in editor: Textual's TextArea, with the grader's reply beside or below it."""

import re
from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.timer import Timer
from textual.widgets import TextArea

from gdtui.text import safe
from gdtui.text.lines import Line, wrap
from gdtui.text.palette import BAD, FAINT, Look
from gdtui.text.python_code import highlights
from gdtui.tui.screens.actions import unmodified
from gdtui.tui.screens.editor.draft import Draft
from gdtui.tui.screens.editor.editing import Editing
from gdtui.tui.textual_private import label_border
from gdtui.tui.widgets.pane import TextPane
from gdtui.tui.widgets.theme import content_of

SECONDS_UNTIL_AUTOSAVE = 2.0
_INDENT = 4
_CODE_WIDTH, _LEAST_REPLY_WIDTH = 84, 36
_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


class CodeArea(TextArea):
    look = Look()

    def get_line(self, line_index: int) -> Text:
        """With colours, and with no character that a terminal would obey."""
        parts = self.document.get_line(line_index).split("\t")
        line = Text("\t".join(map(safe, parts)), end="", no_wrap=True)
        for style, start, end in highlights(tuple(self.document.lines)).get(line_index, ()):
            line.stylize(self.look.style(style), start, end)
        return line

    def type_text(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)

    @property
    def _before_cursor(self) -> str:
        row, column = min(self.selection)
        return self.document.get_line(row)[:column]

    def new_line(self) -> None:
        before = self._before_cursor
        indent = before[: len(before) - len(before.lstrip())]
        deeper = " " * _INDENT if before.rstrip().endswith(":") else ""
        self.type_text("\n" + indent + deeper)

    def indent(self) -> None:
        self.type_text(" " * (_INDENT - len(self._before_cursor) % _INDENT))

    def backspace(self) -> None:
        """Within the indentation, it goes back a whole level."""
        before, (row, column) = self._before_cursor, self.cursor_location
        if before and not before.strip(" ") and self.selection.is_empty:
            self.delete((row, (column - 1) // _INDENT * _INDENT), (row, column))
        else:
            self.action_delete_left()


class EditorBox(Container):
    DEFAULT_CSS = """
    EditorBox.wide { layout: horizontal; }
    EditorBox > CodeArea, EditorBox > CodeArea:focus {
        border: round $accent;
        border-title-color: $accent;
        border-title-style: bold;
        border-subtitle-color: $faint;
        padding: 0;
        scrollbar-size: 0 0;
    }
    EditorBox > CodeArea .text-area--gutter { color: $faint; }
    EditorBox > CodeArea .text-area--cursor-gutter { color: $accent; background: ansi_default; }
    EditorBox > CodeArea .text-area--cursor {
        color: ansi_default !important;
        background: ansi_default !important;
        text-style: reverse;
    }
    EditorBox > CodeArea .text-area--selection {
        color: $accent !important;
        background: ansi_default !important;
        text-style: reverse;
    }
    EditorBox > CodeArea .text-area--matching-bracket {
        background: ansi_default;
        text-style: bold underline;
    }
    """

    def __init__(self, editing: Editing, draft: Draft) -> None:
        super().__init__(id="dialog")
        self.styles.border, self.styles.padding = ("none", "transparent"), 0
        self._editing, self._draft, self._controller = editing, draft, editing.controller
        self.code = CodeArea(
            self._draft.text, show_line_numbers=True, highlight_cursor_line=False, id="code"
        )
        self.code.set_reactive(TextArea.cursor_blink, False)
        self.reply = TextPane(id="reply")
        self._shown = self._draft.text
        self._lines: list[Line] = []
        self._made_for: object = None
        self._autosave: Timer | None = None
        self._has_started, self._code_size = False, self.code.size

    def compose(self) -> ComposeResult:
        yield from (self.code, self.reply)

    # Keys

    async def press(self, key: str) -> None:
        self._follow()
        own: dict[str, Callable[[], None]] = {
            "escape": self._editing.leave,
            "ctrl+s": self._editing.save_and_grade,
            "enter": self.code.new_line,
            "tab": self.code.indent,
            "backspace": self.code.backspace,
            "ctrl+n": lambda: self.reply.scroll_rows(self.reply.size.height - 1),
            "ctrl+p": lambda: self.reply.scroll_rows(1 - self.reply.size.height),
        }
        before, key = self.code.text, key if key in _EDITS else unmodified(key)
        if key in own:
            own[key]()
        elif len(key) == 1:
            self.code.type_text(key)
        elif key in _EDITS:
            await self.code.run_action(_EDITS[key])
        self._note_typing(before)

    def insert(self, text: str) -> None:
        self._follow()
        before = self.code.text
        self.code.type_text(re.sub("\r\n?", "\n", text))
        self._note_typing(before)

    def _note_typing(self, before: str) -> None:
        if self.code.text != before:
            self._shown = self._draft.text = self.code.text
            self._autosave = self._autosave or self.set_timer(SECONDS_UNTIL_AUTOSAVE, self._save)

    def _save(self) -> None:
        self._autosave = None
        self._draft.save()
        self._controller.wake()

    # Showing

    def _follow(self) -> None:
        """Shows what another program has saved. At first, it goes to what is still to write."""
        if self._draft.text != self._shown:
            self._shown, cursor = self._draft.text, self.code.cursor_location
            self.code.load_text(self._shown)
            self.code.move_cursor(self.code.clamp_visitable(cursor))
        if not self._has_started:
            self._has_started = True
            self.screen.set_focus(self.code, scroll_visible=False)
            for row, line in enumerate(self.code.document.lines):
                if line.strip() == "raise NotImplementedError":
                    self.code.move_cursor((row, len(line) - len(line.lstrip())))
                    self.code.move_cursor((row, len(line)), select=True)
                    break

    def arrange_dialog(self) -> None:
        if self._controller.dialog is not self._editing:
            return
        self._follow()
        columns, rows = self._controller.size
        self.styles.width, self.styles.height, self.styles.offset = columns, rows - 2, (0, 1)
        self.set_class(is_wide := columns >= _CODE_WIDTH + _LEAST_REPLY_WIDTH, "wide")
        width = columns - _CODE_WIDTH if is_wide else columns
        editing, trouble = self._editing, self._draft.trouble or self._controller.notice
        if self._made_for != (made_for := (width, self._controller.look, editing.result, trouble)):
            self._made_for, self.reply.top = made_for, 0
            advice = [("Press Ctrl+S to save the file and have it graded.", FAINT)]
            self._lines = wrap([(trouble, BAD)], width - 4) if trouble else []
            self._lines += editing.result_lines(width - 4) or wrap(advice, width - 4)
        self.reply.styles.width = width
        self.reply.styles.height = rows - 2 if is_wide else min(len(self._lines) + 2, rows * 2 // 5)

    def show_dialog(self) -> None:
        editing, look = self._editing, self._controller.look
        if self._controller.dialog is not editing:
            return
        self.code.look = look
        state = "saved" if self._draft.is_saved else "not saved yet"
        label_border(self.code, *(content_of([(t, "")], look) for t in (editing.path.name, state)))
        if self.code.size != self._code_size:
            # The cursor goes near the bottom, because a function's instructions are above it.
            self._code_size = self.code.size
            row = self.code.wrapped_document.location_to_offset(self.code.cursor_location).y
            self.code.scroll_to(y=row + 2 - self._code_size.height, animate=False, immediate=True)
        more = [("ctrl+n/p scroll", FAINT)] if len(self._lines) > self.reply.size.height else []
        if self._controller.job or not editing.result:
            self.reply.show(self._lines, "Grading…" if self._controller.job else "Grader", more)
        else:
            tone = "good" if editing.result.passed else "bad"
            self.reply.show(self._lines, editing.headline[0], more, tone=tone)
