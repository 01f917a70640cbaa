"""The Textual app: it feeds the session with input and time, and paints its frames."""

import asyncio
import os

from rich.color import ColorSystem
from rich.segment import Segment
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gdtui.text.lines import Line
from gdtui.tui.painter import changes, styled
from gdtui.tui.session import Session


class Board(Widget):
    """The whole screen as one widget, so that each frame is consistent and is sent once."""

    def __init__(self, session: Session, colours: ColorSystem | None) -> None:
        super().__init__()
        self.session, self.colours = session, colours
        self.frame: list[Line] = []

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual's own full repaint, at the start and after a resize."""
        self.session.size = (self.size.width, self.size.height)
        self.frame = self.session.frame()
        strips = (
            Strip([Segment(text, styled(style, self.colours)) for text, style in line])
            for line in self.frame[crop.y : crop.bottom]
        )
        return [strip.crop(crop.x, crop.right) for strip in strips]

    def changes(self) -> str:
        if not self.frame:
            return ""
        before, self.frame = self.frame, self.session.frame()
        return changes(before, self.frame, self.colours)


class Tutor(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, session: Session) -> None:
        super().__init__(ansi_color=True)
        self.session = session
        colours = None if os.environ.get("NO_COLOR") else ColorSystem.EIGHT_BIT
        self.board = Board(session, colours)
        self._timer: asyncio.Handle | None = None

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def wake() -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._schedule, 0)

        self.session.lab.worker.wake = wake
        self._schedule(0)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self.session.press(
                event.character if event.is_printable and event.character else event.key
            )
        elif isinstance(event, events.Paste):
            self.session.paste(event.text)
        elif isinstance(event, events.MouseDown):
            self.session.click(event.screen_x, event.screen_y)
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            self.session.wheel(1 if isinstance(event, events.MouseScrollDown) else -1)
        else:
            await super().on_event(event)
            return
        if self.session.has_quit:
            self.exit()
        else:
            self._schedule(0)

    def _schedule(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._paint)

    def _paint(self) -> None:
        try:
            self.session.tick()
            if (update := self.board.changes()) and self._driver:
                self._driver.write(update)
            self._schedule(self.session.wait())
        except Exception as error:
            self._handle_exception(error)


def run_app(session: Session) -> int:
    app = Tutor(session)
    app.run()
    return app.return_code or 0
