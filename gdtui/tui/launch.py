"""Runs a screen on the terminal, and puts the terminal back however that ends."""

import gc
import os
import signal
import sys
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from gdtui.tui.screens.controller import Controller
from gdtui.tui.terminal.device import DISPLAY, GONE, Terminal
from gdtui.tui.terminal.signals import Signals

if TYPE_CHECKING:
    from textual.driver import Driver

# Seconds to wait for a slow link to catch up: when asked to quit, and when told to.
_AFTER_QUITTING, _AFTER_A_SIGNAL = 10, 1
_OBJECTS_BETWEEN_COLLECTIONS = 5_000
# A key waits for the worker thread at every read and write, by default for 5 ms each time.
_SECONDS_BETWEEN_THREADS = 0.0002


def launch(controller: Controller) -> int:
    terminal, status = Terminal(), 0
    with Signals() as signals:
        try:
            status = _run(controller, terminal, signals)
        finally:
            try:
                controller.cancel()
                controller.close()
            finally:
                terminal.give_back(_AFTER_A_SIGNAL if status > 128 else _AFTER_QUITTING)
    return status


def _run(controller: Controller, terminal: Terminal, signals: Signals) -> int:
    # The terminal answers its first questions while Textual loads. Keys and signals wait.
    try:
        size = terminal.size()
        terminal.take()
    except GONE:
        if os.isatty(DISPLAY):
            raise
        return 128 + signal.SIGHUP
    # What is imported lives for ever, so no collection need look at it.
    gc.disable()
    _import_textual()
    from gdtui.tui.app import Tutor
    from gdtui.tui.terminal.driver import TerminalDriver

    can = terminal.can
    controller.look = replace(controller.look, colours=can.colours, light=bool(can.is_light))
    driver = partial(TerminalDriver, terminal=terminal, signals=signals)
    app = Tutor(controller, cast("type[Driver]", driver))
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.setswitchinterval(_SECONDS_BETWEEN_THREADS)
    app.run(size=size)
    if app.crash:
        raise app.crash
    return app.return_code or 0


def _import_textual() -> None:
    """Without its own palette, Rich's tables and asyncio's TLS. None is used, and all are slow."""
    unused = ModuleType("unused")
    vars(unused).update(__getattr__=lambda name: object)
    # With None in its place a module counts as missing, which asyncio allows for.
    stand_ins: dict[str, Any] = {"textual.command": unused, "rich.table": unused, "ssl": None}
    skipped = stand_ins.keys() - sys.modules.keys()
    sys.modules.update({name: stand_ins[name] for name in skipped})
    try:
        import_module("textual.app")
    finally:
        for name in skipped:
            del sys.modules[name]
