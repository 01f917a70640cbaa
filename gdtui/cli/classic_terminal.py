"""Takes over the terminal, if there is one."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from gdtui.cli.common import say
from gdtui.errors import InputError

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session

_CANNOT_DRAW = ("", "dumb", "unknown", "vt52")
_FRAMES_OF_A_CRASH = 5


def take_over(prepare: Callable[[], "Session"], blocks: bool, data_on_stdin: bool = False) -> int:
    """Runs the session that `prepare` makes. Bad input is reported before the screen is taken."""
    has_keys = data_on_stdin or os.isatty(0)
    if not (has_keys and os.isatty(1)) or os.environ.get("TERM", "") in _CANNOT_DRAW:
        raise InputError(
            "This needs a terminal. Over SSH, use 'ssh -t'. "
            "Without one, 'gdtui read LESSON' and 'gdtui run PROBLEM' print plain text."
        )
    session = prepare()
    if not os.isatty(0):
        _read_keys_from_the_terminal()

    from gdtui.text.palette import BLOCKS
    from gdtui.tui.classic.launch import launch

    if blocks:
        session.dots = BLOCKS
    try:
        status = launch(session)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        _report_crash(error)
        status = 1
    with suppress(OSError):  # Nobody is there after a hang-up.
        for line in session.parting_words:
            say(line)
    return status


def _read_keys_from_the_terminal() -> None:
    try:
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    except OSError:  # Under `su -c` or `setsid` there is a terminal, but no /dev/tty.
        os.dup2(1, 0)


def _report_crash(error: Exception) -> None:
    from traceback import format_exception

    lines = format_exception(error, limit=-_FRAMES_OF_A_CRASH, chain=False)
    say("".join(lines) + "gdtui stopped because of a bug of its own. Please report it.", err=True)
