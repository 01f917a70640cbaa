"""The Textual app: it feeds the session with input and time, and has its frames shown."""

import asyncio
import time
from contextlib import suppress

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gdtui.tui.classic.driver import TerminalDriver
from gdtui.tui.classic.session import Session

# On a crowded machine, play rests this many times as long as its frames wait for a processor.
_REST, _LONGEST_REST = 40, 0.5
# Seconds. A timer is always a little late, and one long stall is no crowd.
_TIMER_SLACK, _LONGEST_DELAY = 0.002, 0.025


class Board(Widget):
    """The whole screen as one widget, so that each frame is consistent and is sent once."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = (
            Strip([Segment(text, Style.parse(style or "none")) for text, style in line])
            for line in self.session.frame()[crop.y : crop.bottom]
        )
        return [strip.crop(crop.x, crop.right) for strip in strips]


class Tutor(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, session: Session) -> None:
        super().__init__(ansi_color=True)
        self.session = session
        self.crash: Exception | None = None
        self._next_frame: asyncio.Handle | None = None
        self._usual_delay = 0.0

    def compose(self) -> ComposeResult:
        yield Board(self.session)

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._draw_soon)

        self.session.lab.worker.wake = wake
        self._draw_soon()

    def on_resize(self, event: events.Resize) -> None:
        self.session.size = (event.size.width, event.size.height)
        self._draw_soon()

    def on_room(self) -> None:
        self._draw_soon()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
        elif not self.session.has_quit:
            self._apply(event)
            if self.session.has_quit:
                self.exit()
            self._draw_soon()

    def _apply(self, event: events.Event) -> None:
        driver = self._driver
        match event:
            case events.Key(key="ctrl+l") if isinstance(driver, TerminalDriver):
                driver.redraw()
            case events.Key(key="ctrl+z") if isinstance(driver, TerminalDriver):
                driver.suspend()
            case events.Key(character=str(character)) if character.isprintable():
                self.session.press(character)
            case events.Key():
                self.session.press(event.key)
            case events.Paste():
                self.session.paste(event.text)
            case events.MouseDown():
                self.session.click(event.screen_x, event.screen_y)
            case events.MouseScrollDown():
                self.session.wheel(1)
            case events.MouseScrollUp():
                self.session.wheel(-1)

    def _draw_soon(self, seconds: float = 0) -> None:
        """Keys that came in one bunch are all applied before the loop gets to the frame."""
        if self._next_frame:
            self._next_frame.cancel()
        loop = asyncio.get_running_loop()
        self._next_frame = (
            loop.call_later(seconds, self._draw, time.monotonic() + seconds)
            if seconds
            else loop.call_soon(self._draw, None)
        )

    def _draw(self, due: float | None) -> None:
        if self.session.has_quit or self.return_code is not None:
            return
        began = time.thread_time()
        try:
            self.session.tick()
            retry = self._show()
            wait = self.session.wait()
        except Exception as error:
            self._handle_exception(error)
            return
        if wait is not None and due is not None:
            delay = time.monotonic() - due - (time.thread_time() - began)
            self._usual_delay += (min(delay, _LONGEST_DELAY) - self._usual_delay) / 4
            wait = max(wait, min(_REST * (self._usual_delay - _TIMER_SLACK), _LONGEST_REST))
        if waits := [seconds for seconds in (wait, retry) if seconds is not None]:
            self._draw_soon(min(waits))

    def _show(self) -> float | None:
        """Shows a frame, or drops it and says when to try again."""
        if not isinstance(self._driver, TerminalDriver):
            self.query_one(Board).refresh()
        elif self._driver.has_room():
            self._driver.show(self.session.frame())
        else:
            return self._driver.patience()
        return None

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, and those hold the learner's data."""
        self.crash = self.crash or error
        self.exit(return_code=1)
