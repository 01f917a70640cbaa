"""The Textual app: it feeds a screen with input and time, and has its frames painted."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.message import Message
from textual.screen import Screen

from gdtui.text.palette import TRUE_COLOUR, Look
from gdtui.tui.screens.background import SECONDS_BETWEEN_LOOKS
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.terminal.decoder import Background, TrueColour
from gdtui.tui.terminal.pace import Pace
from gdtui.tui.terminal.painter import Painter
from gdtui.tui.textual_private import Composer, QuietApp
from gdtui.tui.widgets.theme import PAGES, theme_for

_THEMES = {"dark": False, "light": True}


class Frame(Message):
    """Asks for a frame. It queues behind the keys, so a bunch of them is drawn once."""

    def __init__(self, due: float | None) -> None:
        super().__init__()
        self.due = due


class Tutor(QuietApp, inherit_bindings=False, inherit_css=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, controller: Controller, driver: type[Driver] | None = None) -> None:
        super().__init__(driver)
        self.controller = controller
        self.main: BaseScreen[Any] = resolve_name(controller.screen)(controller)
        self.painter: Painter | None = None
        self._composer = Composer()
        self.crash: Exception | None = None
        self.frame_is_queued = False
        self.animation_level = "none"
        self._painted_for: object = None
        self._timer: asyncio.TimerHandle | None = None
        self._looking: asyncio.TimerHandle | None = None
        self._pace = Pace()
        self._has_acted = asyncio.Event()
        # Whether the terminal's own background is light, once it has said.
        self._is_light: bool | None = None
        self.controller.wants_light = _THEMES.get(os.environ.get("GDTUI_THEME", ""))
        self.controller.look = replace(
            self.controller.look, light=self.controller.wants_light or self.controller.look.light
        )
        self._colours = self.controller.look.colours
        self.register_theme(theme := theme_for(self.controller.look))
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_css_variables(self) -> dict[str, str]:
        """Textual asks once before there is a theme of ours, and that answer is never used."""
        return super().get_css_variables() if self.theme.startswith("gdtui") else {}

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        loop, controller = asyncio.get_running_loop(), self.controller

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self.draw_soon)

        controller.wake = wake
        if terminal := self.terminal:
            controller.redraw, controller.suspend = terminal.redraw, terminal.suspend
            controller.run_outside = terminal.run_outside
            self._is_light = terminal.can.is_light
        controller.size = (self.size.width, self.size.height)
        with controller.acting():
            controller.start()
        self.draw_soon()

    # What comes in

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste) or (
            isinstance(event, events.InputEvent) and event.is_forwarded
        ):
            await super().on_event(event)
            return
        await self.main.has_panes.wait()
        if self.return_code is not None:
            return
        if isinstance(event, events.Key):
            is_typed = event.character and event.character.isprintable()
            self.main.waiting_keys.append(str(event.character) if is_typed else event.key)
            self.draw_soon()  # The frame takes the keys, so that a bunch of them is seen together.
            return
        await self.main.take_keys()
        if isinstance(event, events.Paste):
            await self.main.paste(event.text)
        elif isinstance(event, events.MouseEvent):
            await self._point(event)
        await self.main.take_keys()
        self.draw_soon()

    async def _point(self, event: events.MouseEvent) -> None:
        """Textual finds the widget. The next key waits until that widget has acted."""
        if not self.size.contains(event.x, event.y) and not self.mouse_captured:
            return
        target = self.mouse_captured or self.get_widget_at(event.x, event.y)[0]
        is_modal = any(node.id in ("dialog", "footer") for node in target.ancestors_with_self)
        if self.controller.dialog and not is_modal and not isinstance(event, events.MouseUp):
            if isinstance(event, events.MouseDown):
                self.main.waiting_keys.append("escape")
            return
        await super().on_event(event)
        self._has_acted.clear()
        if target.call_later(self._has_acted.set):
            await self._has_acted.wait()

    def on_resize(self) -> None:
        self.draw_soon()

    def on_room(self) -> None:
        self.draw_soon()

    def on_cleared(self) -> None:
        self._painted_for = None
        self.draw_soon()

    def on_background(self, answer: Background) -> None:
        self._is_light = answer.is_light
        self.draw_soon()

    def on_true_colour(self, _: TrueColour) -> None:
        self._colours = TRUE_COLOUR if self._colours else 0
        self.draw_soon()

    def _look_for_saves(self) -> None:
        watch, self._looking = self.controller.watched, None
        if watch and watch.has_changed():
            self.call_later(self._take_save)
        else:
            self._look_later()

    def _look_later(self) -> None:
        if self.controller.watched and not self._looking:
            loop = asyncio.get_running_loop()
            self._looking = loop.call_later(SECONDS_BETWEEN_LOOKS, self._look_for_saves)

    def _take_save(self) -> None:
        with self.controller.acting():
            if self.controller.watched:
                self.controller.watched.on_save()
        self.draw_soon()

    # What goes out

    def draw_soon(self, due: float | None = None) -> None:
        if not self.frame_is_queued:
            self.frame_is_queued = self.post_message(Frame(due))

    async def on_frame(self, frame: Frame) -> None:
        controller, loop = self.controller, asyncio.get_running_loop()
        self.frame_is_queued = False
        if self._timer:
            self._timer.cancel()
        await self.main.has_panes.wait()
        began = time.thread_time()
        controller.size = (self.size.width, self.size.height)
        if not controller.has_quit and self.return_code is None:
            await self.main.take_keys()
            controller.advance()
            await self.main.take_keys()  # those that waited for work which has now finished
        if controller.has_quit or self.return_code is not None:
            self.exit(return_code=self.return_code or controller.status)
            return
        if controller.dialog:
            await self.main.dialog_box()
        retry, wait = self.show_frame(), controller.wait()
        if wait is not None and frame.due is not None:
            work = time.thread_time() - began
            wait = max(wait, self._pace.rest_after(work, time.monotonic() - frame.due - work))
        waits = [seconds for seconds in (wait, retry) if seconds is not None]
        if waits and self.terminal:
            self._timer = loop.call_later(min(waits), self.draw_soon, time.monotonic() + min(waits))
        self._look_later()

    def show_frame(self) -> float | None:
        """Shows a frame, or drops it and says when to try again."""
        terminal = self.terminal
        if terminal and not terminal.has_room():
            return terminal.patience()
        page = self._choose_look()
        self.main.prepare_frame()
        look = self.controller.look
        painted_for = (self.size, look.colours, page, look.very_slow)
        if painted_for != self._painted_for or not self.painter:
            self._painted_for, self._composer = painted_for, Composer()
            self.painter = Painter(*painted_for)
        if (update := self.painter.paint(self._composer.changes(self.main))) and terminal:
            terminal.show(update, is_moving=self.controller.wait() is not None)
        return None

    def _choose_look(self) -> str:
        """Returns the page to paint, where the terminal's own background may not suit."""
        controller, look = self.controller, self.controller.look
        light = bool(self._is_light if controller.wants_light is None else controller.wants_light)
        link = self.terminal and self.terminal.link
        slow, very_slow = (link.is_slow, link.is_very_slow) if link else (False, False)
        # The escapes of the sixteen colours are less than half as long.
        colours = min(self._colours, 16) if very_slow else self._colours
        if (wanted := Look(colours, light, look.dots, slow, very_slow)) != look:
            controller.look = wanted
            if (theme := theme_for(controller.look)).name != self.theme:
                self.register_theme(theme)
                self.theme = theme.name
                self.refresh_css(animate=False)
        is_painted = controller.look.colours >= 256 and light != self._is_light
        return PAGES[light] if is_painted else "none"

    def crashed(self, error: Exception) -> None:
        self.crash = self.crash or error
        self.exit(return_code=1)
        # A widget that has failed will never answer.
        self._has_acted.set()
        self.main.has_panes.set()
