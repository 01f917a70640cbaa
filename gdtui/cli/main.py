"""The entry point: gathers the commands, and turns bad input into one message."""

import atexit
import errno
import gc
import os
import signal
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from gdtui import __version__
from gdtui.cli import classroom, terminal
from gdtui.cli.common import course_option, profile_option, say
from gdtui.common.errors import InputError, suggest
from gdtui.text import use_ascii

EXAMPLES = """\b
Examples:
  gdtui                              take the course, from where you left off
  gdtui learn newton:3               open the third page of a lesson
  gdtui demo race                    watch three methods race
  gdtui lab "x^4 - 2x^2" --play      descend on your own formula
  gdtui run data.csv --alpha 0.01    find out why your loss became NaN
"""
# Each is imported only when it is wanted, so that no command waits for the others.
COMMANDS = {
    "learn": "interactive:learn",
    "lab": "interactive:lab",
    "demo": "interactive:demo",
    "run": "run:run",
    "read": "lessons:read",
    "list": "lessons:list_all",
    "new": "lessons:new",
    "check": "lessons:check",
    "practice": "practice:practice",
    "report": "report:report",
    "reset": "report:reset",
    "class": "classroom:classroom",
    "exercise": "exercises:exercise",
    "grade": "exercises:grade",
    "debug": "debug:debug",
}
_THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# More than all the imports make, so that no garbage is looked for until they are done.
_OBJECTS_BETWEEN_COLLECTIONS = 300_000


class _Commands(click.Group):
    """Click would turn a broken pipe into status 1, which means that a fault was found."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-"):
            advice = suggest(args[0], COMMANDS) or (
                " A problem or a file goes after 'gdtui run' or 'gdtui lab', "
                "and a lesson after 'gdtui learn'."
            )
            raise InputError(f"There is no command '{args[0]}'.{advice}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
            if sys.stdout:
                sys.stdout.flush()
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            # What is still buffered would fail again as Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if error.errno == errno.EPIPE:
                return 128 + signal.SIGPIPE
            raise InputError(f"Cannot write the output: {error.strerror}.") from None
        return status


@click.group(cls=_Commands, invoke_without_command=True, epilog=EXAMPLES)
@click.version_option(__version__, prog_name="gdtui", message="%(prog)s %(version)s")
@profile_option
@course_option
@classroom.class_option
@click.pass_context
def gdtui(context: click.Context, /, **shared: Path | str | None) -> None:
    """Learn gradient descent in a terminal: lessons beside a live descent."""
    if context.invoked_subcommand is None:
        context.invoke(_command("learn"), **shared)
    else:
        context.default_map = {context.invoked_subcommand: shared}


def _choose_ascii(context: click.Context, option: click.Parameter, on: bool) -> None:
    if on:
        use_ascii(True)


def _with_ascii_flag(command: click.Command) -> click.Command:
    return click.option(
        "--ascii",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_choose_ascii,
        help="Draw with ASCII only.",
    )(command)


@cache
def _command(name: str) -> click.Command:
    module, attribute = COMMANDS[name].split(":")
    return _with_ascii_flag(getattr(import_module(f"gdtui.cli.{module}"), attribute))


_with_ascii_flag(gdtui)


def _spare_the_machine() -> None:
    # A shared machine wants one thread a learner, and numpy starts sooner with one.
    if not any(os.environ.get(name) for name in _THREAD_LIMITS):
        os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Otherwise Python ends by searching every module for garbage.
    atexit.register(gc.freeze)


def _misuse(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption) and error.ctx:
        flags = (flag for option in error.ctx.command.params for flag in option.opts)
        names = [flag[2:] for flag in flags if flag.startswith("--")]
        advice = suggest(error.option_name.lstrip("-"), names, prefix="--")
        return f"There is no flag {error.option_name}.{advice}"
    message = error.format_message()
    return message if message.endswith((".", "?", "?)")) else f"{message}."


def main(arguments: list[str] | None = None) -> None:
    _spare_the_machine()
    use_ascii(terminal.lacks_unicode())
    try:
        status = gdtui.main(arguments, "gdtui", standalone_mode=False)
    except InputError as error:
        say(str(error), err=True)
        status = 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "gdtui"
        say(f"{_misuse(error)} See '{command} --help'.", err=True)
        status = 2
    except MemoryError:
        say("There is not enough memory for this. Use fewer rows, columns or steps.", err=True)
        status = 2
    except click.Abort:
        status = 128 + signal.SIGINT
    sys.exit(status or 0)
