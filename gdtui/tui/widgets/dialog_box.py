"""Shows the controller's dialog with Textual's Input and OptionList.

A modal screen starts to listen some frames after the key that opened it, and over a slow link the
next keys have arrived by then. This box is handed each key in turn, so none goes astray.
"""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option as ListOption

from gdtui.common.errors import InputError
from gdtui.text import safe, shown
from gdtui.text.lines import Line, block, fit, width_of, wrap
from gdtui.text.palette import BAD, BORDER, FAINT
from gdtui.tui.screens.actions import unmodified
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Menu, Option, Prompt, Search, Sheet, Workspace
from gdtui.tui.textual_private import label_border
from gdtui.tui.widgets.pane import TextPane, message_lines
from gdtui.tui.widgets.theme import content_of

_LONGEST_INPUT = 4_000
_WIDEST_SHEET, _WIDEST_MENU, _NARROWEST_MENU, _SEARCH_WIDTH = 118, 110, 36, 72
_MOST_FOUND, _DETAIL_ROWS, _FEW_ROWS = 14, 3, 20
# Cells that the border and the padding take, across and down.
_SIDES, _ENDS, _SCROLLBAR = 4, 2, 1
_ARROWS = {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}
_MOVES = _ARROWS | {"j": 1, "k": -1, "end": 10**6, "home": -(10**6)}
_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}
_EDITS |= {"alt+b": "cursor_left_word", "alt+f": "cursor_right_word", "alt+d": "delete_right_word"}
_EDITS |= {"alt+backspace": "delete_left_word"}


class DialogBox(Vertical):
    def __init__(self, controller: Controller) -> None:
        super().__init__(id="dialog")
        self.controller = controller
        self.words = TextPane(classes="plain")
        self.entry = Input(compact=True, select_on_focus=False)
        self.entry.set_reactive(Input.cursor_blink, False)
        self.choices = OptionList(compact=True, markup=False)
        self.choices.can_focus = False
        self._dialog: Prompt | Menu | Sheet | None = None
        self._options: Sequence[Option] = ()
        self._lines: list[Line] = []
        self._made_for: object = None

    def compose(self) -> ComposeResult:
        yield from (self.choices, self.words, self.entry)

    # Keys

    def takes_alt(self, key: str) -> bool:
        """Whether Alt with a key is meant for the text, rather than being Esc and then that key."""
        self._follow()
        return self.entry.display and (bool(self.entry.value) or key in _EDITS)

    async def press(self, key: str) -> None:
        self._follow()
        dialog, key = self._dialog, key if key in _EDITS else unmodified(key)
        if key == "escape":
            self.controller.dialog = None
        elif isinstance(dialog, Sheet):
            self.words.scroll_rows(_MOVES.get(key, 0))
            self.controller.dialog = dialog if key in _MOVES else None
        elif isinstance(dialog, Prompt):
            await self._press_in_prompt(dialog, key)
        elif isinstance(dialog, Search) and key != "enter" and key not in _ARROWS:
            await self._edit(key)
        elif dialog:
            self._press_in_menu(dialog, key)

    async def _press_in_prompt(self, prompt: Prompt, key: str) -> None:
        if key == "enter":
            self.controller.dialog = None
            try:
                if typed := self.entry.value.strip():
                    prompt.submit(typed)
            except InputError as error:
                self.controller.dialog, prompt.error = prompt, str(error)
        elif key == "tab" and prompt.complete:
            before = self.entry.value[: self.entry.cursor_position]
            self.insert(prompt.complete(before)[len(before) :])
        else:
            await self._edit(key)

    async def _edit(self, key: str) -> None:
        if len(key) == 1:
            self.insert(key)
        elif key in _EDITS:
            await self.entry.run_action(_EDITS[key])
            self._search()

    def insert(self, text: str) -> None:
        self._follow()
        if self.entry.display:
            room = _LONGEST_INPUT - len(self.entry.value)
            self.entry.insert_text_at_cursor(safe(text).replace("\n", " ")[:room])
            self._search()

    def _search(self) -> None:
        if isinstance(search := self._dialog, Search):
            search.options, search.cursor = search.find(self.entry.value), 0

    def _press_in_menu(self, menu: Menu, key: str) -> None:
        option = menu.current
        if menu.is_spelling(key):
            menu.jump(key)
        elif key in _MOVES:
            menu.move(_MOVES[key])
        elif option and key in option.marks:
            option.marks[key]()
        elif key in ("enter", " "):
            self.controller.dialog = None
            if option and option.pick:
                option.pick()
        elif key in menu.closers:
            self.controller.dialog = None
        elif len(key) == 1:
            menu.jump(key)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(menu := self.controller.dialog, Menu) and menu.options is self._options:
            was_there, menu.cursor = menu.cursor == event.option_index, event.option_index
            marks = menu.options[menu.cursor].marks
            if was_there or not marks:
                with self.controller.acting():
                    self._press_in_menu(menu, next(iter(marks), "enter"))
        self.controller.wake()

    # Showing

    def _follow(self) -> None:
        """Starts afresh if the controller has another dialog."""
        dialog = self.controller.dialog
        if dialog is self._dialog or isinstance(dialog, Workspace):
            return
        self._dialog, self._made_for, self.words.top = dialog, None, 0
        self.display = dialog is not None
        self.entry.display = isinstance(dialog, Prompt | Search)
        self.choices.display = isinstance(dialog, Menu)
        self.entry.value = dialog.text if isinstance(dialog, Prompt) else ""
        self.entry.placeholder = "Type to search" if isinstance(dialog, Search) else ""
        self.entry.cursor_position = len(self.entry.value)
        self.screen.set_focus(self.entry if self.entry.display else None, scroll_visible=False)

    def arrange_dialog(self) -> None:
        """A prompt lies along the bottom, where it hides least. The others stand in the middle."""
        self._follow()
        dialog, (columns, rows) = self._dialog, self.controller.size
        if dialog is None:
            return
        room = rows - 2 - _ENDS - self.entry.display
        if isinstance(dialog, Prompt):
            edge = self.controller.text_edge
            left, width = (0, edge or columns) if dialog.is_answer else (edge, columns - edge)
            self._lines = self._prompt_lines(dialog, width - _SIDES)
        elif isinstance(dialog, Sheet):
            width = min(columns, _WIDEST_SHEET)
            if self._made_for != (made_for := (width, self.controller.look)):
                self._made_for, self._lines = made_for, dialog.content(width - _SIDES)
        else:
            width = min(self._menu_width(dialog), columns)
            room = min(room, _MOST_FOUND) if isinstance(dialog, Search) else room
            self._lines = self._detail_lines(dialog, width - _SIDES)
            self._list(dialog, width - _SIDES - _SCROLLBAR)
        is_menu = isinstance(dialog, Menu)
        listed = min(len(self._options), room - len(self._lines)) if is_menu else 0
        said = min(len(self._lines), room)
        height = listed + said + self.entry.display + _ENDS
        top = rows - 1 - height
        if not isinstance(dialog, Prompt):
            left, top = (columns - width) // 2, (rows - height) // 2
        if isinstance(dialog, Search) and rows > _FEW_ROWS:
            top = rows // 6  # It stays there while its list grows and shrinks.
        self.words.display, self.words.styles.height = bool(said), said
        self.choices.styles.height = listed
        self.styles.width, self.styles.height = width, height
        self.styles.offset = (left, top)
        self.set_class(isinstance(dialog, Search), "search")

    def _prompt_lines(self, prompt: Prompt, width: int) -> list[Line]:
        said = (prompt.error, BAD) if prompt.error else (prompt.advice, FAINT)
        lines = message_lines(*said, width) if said[0] else []
        # The entry shows ? for a character that this terminal lacks.
        if (spelled := shown(self.entry.value)) != self.entry.value:
            lines.append([(f"Typed: {spelled}", "")])
        return lines

    def _detail_lines(self, menu: Menu, width: int) -> list[Line]:
        if not menu.current:
            return [[("Nothing matches.", FAINT)]]
        if not any(option.detail for option in menu.options):
            return []
        detail = wrap([(menu.current.detail, FAINT)], width)
        return block([[("─" * width, BORDER)], *detail], width, 1 + _DETAIL_ROWS)

    def _menu_width(self, menu: Menu) -> int:
        if isinstance(menu, Search) or any(option.detail for option in menu.options):
            return _SEARCH_WIDTH
        labels = [[(menu.title, "")], *(option.label for option in menu.options)]
        return min(max(_NARROWEST_MENU, max(map(width_of, labels)) + _SIDES + 4), _WIDEST_MENU)

    def _list(self, menu: Menu, width: int) -> None:
        look = self.controller.look
        if menu.options is not self._options or self._made_for != (width, look):
            self._options, self._made_for = menu.options, (width, look)
            self.choices.set_options(
                ListOption(content_of(fit(option.line, width), look), disabled=not option.pick)
                for option in menu.options
            )

    def show_dialog(self) -> None:
        dialog = self._dialog
        if dialog is None:
            return
        if self.words.display:
            self.words.show(self._lines)
        more = "▼ more" if self.words.display and self.words.has_more else ""
        look = self.controller.look
        label_border(self, content_of([(dialog.title, "")], look), content_of([(more, "")], look))
        if isinstance(dialog, Menu) and dialog.current and dialog.current.pick:
            self.choices.highlighted = dialog.cursor
