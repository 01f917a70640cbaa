"""Takes over the terminal, if there is one."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from gdtui.cli.common import say
from gdtui.errors import InputError

if TYPE_CHECKING:
    from gdtui.tui.session import Session


def take_over(prepare: Callable[[], "Session"], blocks: bool, data_on_stdin: bool = False) -> int:
    """Runs the session that `prepare` makes. Bad input is reported before the screen is taken."""
    has_keys = data_on_stdin or sys.stdin.isatty()
    if not (has_keys and sys.stdout.isatty()) or os.environ.get("TERM", "dumb") == "dumb":
        raise InputError(
            "This needs a terminal. Over SSH, use 'ssh -t'. "
            "Without one, 'gdtui read LESSON' and 'gdtui run PROBLEM' print plain text."
        )
    session = prepare()
    if data_on_stdin:
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)

    from gdtui.plots.ink import BLOCKS
    from gdtui.tui.app import run_app

    if blocks:
        session.dots = BLOCKS
    status = run_app(session)
    for line in session.parting_words:
        say(line)
    return status
