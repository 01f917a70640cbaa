"""Runs a session on the terminal, and puts the terminal back however that ends."""

import gc
import os
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, cast

from gdtui.tui.classic.session import Session
from gdtui.tui.classic.signals import Signals
from gdtui.tui.classic.terminal import DISPLAY, GONE, Terminal

if TYPE_CHECKING:
    from textual.driver import Driver

# Seconds to wait for a slow link to catch up: when asked to quit, and when told to.
_AFTER_QUITTING, _AFTER_A_SIGNAL = 10, 1
_OBJECTS_BETWEEN_COLLECTIONS = 5_000
# A key waits for the worker thread at every read and write, by default for 5 ms each time.
_SECONDS_BETWEEN_THREADS = 0.0002


def launch(session: Session) -> int:
    terminal, status = Terminal(), 0
    with Signals() as signals:
        try:
            status = _run(session, terminal, signals)
        finally:
            try:
                session.quit()
            finally:
                terminal.give_back(_AFTER_A_SIGNAL if status else _AFTER_QUITTING)
    return status


def _run(session: Session, terminal: Terminal, signals: Signals) -> int:
    # The learner starts reading while Textual loads. Keys and signals wait their turn.
    try:
        session.size = terminal.size()
        terminal.take()
        terminal.show(session.frame())
    except GONE:
        if os.isatty(DISPLAY):
            raise
        return 128 + signal.SIGHUP

    from gdtui.tui.classic.app import Tutor
    from gdtui.tui.classic.driver import TerminalDriver

    app = Tutor(session)
    app.driver_class = cast(
        "type[Driver]", partial(TerminalDriver, terminal=terminal, signals=signals)
    )
    # What has been imported lives for ever, so no collection need look at it.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SECONDS_BETWEEN_THREADS)
    app.run(size=session.size)
    if app.crash:
        raise app.crash
    return app.return_code or 0
