"""Takes over the terminal, if there is one."""

import locale
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.cli.common import say
from gdtui.common.errors import InputError

if TYPE_CHECKING:
    from gdtui.tui.screens.controller import Controller

_CANNOT_DRAW = ("", "dumb", "unknown", "vt52")
_FRAMES_OF_A_CRASH = 5


def lacks_unicode() -> bool:
    # sys.stdout.encoding says UTF-8 even under LC_ALL=C.
    encoding = locale.getencoding()
    if _python_chose_the_locale():
        encoding = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    term = os.environ.get("TERM", "")
    utf8 = "utf8" in encoding.lower().replace("-", "")
    return not utf8 or term.startswith("linux") or (term[:2] == "vt" and term[2:3].isdigit())


def _python_chose_the_locale() -> bool:
    """It sets LC_CTYPE in place of the C locale, or of one that is not installed.

    It then turns on UTF-8 mode too, but from Python 3.15 that is always on. Only the environment
    that the process began with tells who set the variable.
    """
    if not (sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8"):
        return False
    with suppress(OSError):
        return b"LC_CTYPE=C.UTF-8" not in Path("/proc/self/environ").read_bytes().split(b"\0")
    return False


def has_terminal(data_on_stdin: bool = False) -> bool:
    has_keys = data_on_stdin or os.isatty(0)
    return has_keys and os.isatty(1) and os.environ.get("TERM", "") not in _CANNOT_DRAW


def take_over(
    prepare: "Callable[[], Controller]", blocks: bool = False, data_on_stdin: bool = False
) -> int:
    """Shows the controller that `prepare` makes. Bad input is reported before the screen is."""
    if not has_terminal(data_on_stdin):
        raise InputError(
            "This needs a terminal. Over SSH, use 'ssh -t'. "
            "Without one, 'gdtui read LESSON' and 'gdtui run PROBLEM' print plain text."
        )
    controller = prepare()
    if not os.isatty(0):
        _read_keys_from_the_terminal()

    from gdtui.text.palette import BLOCKS, Look
    from gdtui.tui.launch import launch

    if blocks:
        controller.look = Look(dots=BLOCKS)
    try:
        status = launch(controller)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        _report_crash(error)
        status = 1
    with suppress(OSError):  # Nobody is there after a hang-up.
        for line in controller.parting_words:
            say(line)
    return status


def _read_keys_from_the_terminal() -> None:
    """It is opened by its real name, because macOS cannot wait for input on /dev/tty."""
    try:
        os.dup2(os.open(os.ttyname(1), os.O_RDWR | os.O_NOCTTY), 0)
    except OSError:  # Under `su`, the terminal belongs to someone else.
        os.dup2(1, 0)


def _report_crash(error: Exception) -> None:
    from traceback import format_exception

    lines = format_exception(error, limit=-_FRAMES_OF_A_CRASH, chain=False)
    say("".join(lines) + "gdtui stopped because of a bug of its own. Please report it.", err=True)
