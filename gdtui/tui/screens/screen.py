"""What every screen has: a header, a footer, a notice, dialogs, and one way in for keys."""

import asyncio
from collections import deque
from typing import TYPE_CHECKING, Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical

from gdtui.text.lines import Line, spread, wrap
from gdtui.text.palette import BLUE
from gdtui.tui.screens.actions import plain_key
from gdtui.tui.screens.controller import LEAST_SIZE, Controller
from gdtui.tui.screens.dialogs import Menu, Prompt, Search, Workspace
from gdtui.tui.textual_private import OnDemandScreen, lay_out
from gdtui.tui.widgets.bars import Bar, Hint, KeyBar
from gdtui.tui.widgets.pane import TextPane, message_lines

if TYPE_CHECKING:
    from gdtui.tui.widgets.dialog_box import DialogBox

Own = TypeVar("Own", bound=Controller)

_ALWAYS_OBEYED = ("ctrl+c", "ctrl+l", "ctrl+z")
_PROMPT_HINTS = (("Enter", "accepts"), ("Esc", "cancels"))
_SHEET_HINTS = (("↑/↓", "scroll"), ("esc", "back"), ("q", "quit"))
_CLICKED_KEYS = {"esc": "escape", "space": " ", "↑/↓": "down"}


class BaseScreen(OnDemandScreen, Generic[Own], inherit_bindings=False, inherit_css=False):
    AUTO_FOCUS = ""
    BLANK = True
    # How many of the footer's last keys stay when it is too narrow for all.
    kept_keys = 3

    def __init__(self, controller: Own) -> None:
        super().__init__()
        self.controller = controller
        # Keys that have arrived and have not been acted on.
        self.waiting_keys: deque[str] = deque()
        self.has_panes = asyncio.Event()
        self._header = Bar(id="header")
        self._footer = KeyBar(self.waiting_keys.append)
        self._notice = TextPane(id="notice")
        self._notice_lines: list[Line] = []
        self._box: DialogBox | None = None
        self._workspace: Workspace | None = None  # that `_box` shows

    # What a screen defines

    def compose_body(self) -> ComposeResult:
        yield from ()

    def heading(self) -> tuple[Line, Line]:
        """The left and the right of the header."""
        return [], []

    def footer_lead(self) -> Line:
        """Words that come before the footer's keys."""
        return []

    def arrange_panes(self) -> None:
        """Shows, hides and sizes the panes. Setting what is already so costs nothing."""

    def update_panes(self) -> None:
        """Puts the state into the panes, which have their sizes by now."""

    # Keys

    async def take_keys(self) -> None:
        """Acts on each key in turn, so that one which opens a prompt is followed into it."""
        controller, keys = self.controller, self.waiting_keys
        while keys and not controller.has_quit:
            if not controller.dialog and controller.must_wait(plain_key(keys[0])):
                if plain_key(keys[-1]) not in ("escape", "q", *_ALWAYS_OBEYED):
                    return
                last = keys.pop()
                keys.clear()
                keys.append(last)
            key = keys.popleft()
            controller.notice = ""
            with controller.acting():
                await self._press(key)

    async def _press(self, key: str) -> None:
        controller = self.controller
        box = await self.dialog_box() if controller.dialog else None
        is_typing = isinstance(controller.dialog, Prompt | Search)
        is_spelling = isinstance(controller.dialog, Menu) and controller.dialog.is_spelling(key)
        if box and self._workspace and key not in ("ctrl+c", "ctrl+l"):
            if not controller.is_too_small:
                await box.press(key)
            elif key == "q":
                controller.quit()
        elif key.startswith("alt+") and not (box and box.takes_alt(key)):
            # Esc and a key that arrive together look just like Alt and that key.
            if box or controller.progress:
                self.waiting_keys.extendleft([key.removeprefix("alt+"), "escape"])
        elif key in _ALWAYS_OBEYED or (plain_key(key) == "q" and not (is_typing or is_spelling)):
            controller.press(plain_key(key))
        elif box and not controller.is_too_small:
            await box.press(key if is_typing else plain_key(key))
        elif not box:
            controller.press(plain_key(key), self.waiting_keys)

    async def paste(self, text: str) -> None:
        if self.controller.dialog:
            box = await self.dialog_box()
            box.insert(text if self._workspace else text.strip("\r\n"))

    async def dialog_box(self) -> "DialogBox":
        """It is made when first needed, so that its widgets do not slow the start."""
        dialog = self.controller.dialog
        workspace = dialog if isinstance(dialog, Workspace) else None
        if self._box is None or workspace is not self._workspace:
            from gdtui.tui.widgets.dialog_box import DialogBox

            if self._box:
                await self._box.remove()
            self._workspace = workspace
            self._box = workspace.make_box() if workspace else DialogBox(self.controller)
            await self.mount(self._box)
        return self._box

    # Frames

    def compose(self) -> ComposeResult:
        yield self._header
        self.body = Vertical(*self.compose_body(), id="body")
        yield from (self.body, self._footer, self._notice)

    @property
    def dialog_rows(self) -> int:
        height = self._box.styles.height if self._box and self.controller.dialog else None
        return int(height.value) if height else 0

    @property
    def notice_rows(self) -> int:
        height = self._notice.styles.height if self._notice.display else None
        return int(height.value) if height else 0

    def on_mount(self) -> None:
        self.has_panes.set()

    def prepare_frame(self) -> None:
        controller = self.controller
        is_small = controller.is_too_small
        for part in (self._header, self.body, self._footer):
            part.display = not is_small
        self._arrange_notice()
        if self._box:
            self._box.arrange_dialog()
            self._box.display = bool(controller.dialog) and not is_small
        if not is_small:
            self.arrange_panes()
        lay_out(self, self.app.size)
        if self._notice.display:
            self._notice.show(self._notice_lines)
        if is_small:
            return
        self.update_panes()
        if self._box:
            self._box.show_dialog()
        left, right = self.heading()
        self._header.show(
            [spread([(" gdtui  ", f"bold {BLUE}"), *left], right, controller.size[0])]
        )
        self._show_footer()
        lay_out(self, self.app.size)

    def _arrange_notice(self) -> None:
        controller, notice = self.controller, self._notice
        width, height = controller.size
        notice.display = bool(controller.notice) or controller.is_too_small
        if not notice.display:
            return
        left = 0 if controller.is_too_small else controller.text_edge
        notice.set_class(controller.is_too_small, "plain")
        if controller.is_too_small:
            need = (
                f"The window is too small: {width}x{height}. gdtui needs {LEAST_SIZE[0]}x"
                f"{LEAST_SIZE[1]}, and is best from 80x24. Enlarge it, or press q to quit."
            )
            self._notice_lines = wrap([(need, "")], width)
            rows, top = height, 0
        else:
            self._notice_lines = message_lines(controller.notice, "", width - left - 4)
            rows = min(len(self._notice_lines) + 2, height - 2)
            top = height - 1 - rows
        notice.styles.width, notice.styles.height = width - left, rows
        notice.styles.offset = (left, top)

    def _show_footer(self) -> None:
        controller, dialog = self.controller, self.controller.dialog
        if dialog:
            pairs = _PROMPT_HINTS if isinstance(dialog, Prompt) else _SHEET_HINTS
            own = dialog.hints if isinstance(dialog, Menu | Workspace) else pairs
            self._footer.show_keys(
                [(key, does, _CLICKED_KEYS.get(key.lower(), key.lower())) for key, does in own], 1
            )
        elif progress := controller.progress:
            self._footer.show_progress(*progress)
        else:
            hints: list[Hint] = [
                (action.footer_label, action.footer, action.keys.split()[0].replace("space", " "))
                for action in controller.all_actions()
                if action.footer and action.keys
            ]
            self._footer.show_keys(hints, self.kept_keys, self.footer_lead())

    def ask_for_frame(self) -> None:
        self.controller.wake()
