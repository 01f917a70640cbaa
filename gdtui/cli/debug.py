"""`gdtui debug`."""

import math
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gdtui.cli.common import (
    blocks_option,
    json_option,
    output_width,
    progress_on_stderr,
    say,
    say_json,
)
from gdtui.cli.terminal import has_terminal, take_over
from gdtui.common.errors import InputError

if TYPE_CHECKING:
    from gdtui.debug.diagnose import Diagnosis
    from gdtui.debug.repair.diff import Diff

_OUTPUT_LINES_PRINTED = 8


@click.command()
@click.argument("name", type=click.Path(), metavar="FILE")
@click.argument("arguments", nargs=-1, metavar="[-- ARGS...]")
@click.option("--python", metavar="PATH", help="The interpreter. The default is your own 'python'.")
@click.option(
    "--timeout",
    type=float,
    default=60,
    metavar="S",
    help="Stop the program after this many seconds (60).",
)
@click.option("--diff", "only_diff", is_flag=True, help="Print only the fix, for 'patch -p0'.")
@json_option
@blocks_option
def debug(
    name: str,
    arguments: tuple[str, ...],
    python: str | None,
    timeout: float,
    only_diff: bool,
    as_json: bool,
    blocks: bool,
) -> int:
    """Run your own program, name the bug in its descent, and look for a fix.

    This runs FILE, a script or a notebook, just as Python would, so it can write files and do all
    that it usually does. Only debug programs that you trust. gdtui then replays the loop with small
    changes, and the replays write nothing. FILE may also be a CSV of losses or a training log.

    A fix is shown as a diff, and only if the program was run with it and proved sound. gdtui never
    changes your files.

    \b
    Examples:
      gdtui debug train.py
      gdtui debug train.py -- --epochs 200
      gdtui debug train.py --diff | patch -p0
      gdtui debug homework.ipynb --python .venv/bin/python
      gdtui debug losses.csv
    """
    from gdtui.debug.session import Launch, find_python
    from gdtui.debug.start import debug_file

    if not 0 < timeout < math.inf:
        raise InputError("--timeout needs a number of seconds above 0.")
    if only_diff and as_json:
        raise InputError("Use --diff or --json, not both. The JSON holds the diff too.")
    in_panel = not (as_json or only_diff) and has_terminal()
    file, launch = (
        Path(name),
        Launch(find_python(python), arguments, timeout, not os.isatty(0), name),
    )
    if in_panel:
        from gdtui.tui.screens.debugger.controller import Debugger

        return take_over(lambda: Debugger(file, launch), blocks)
    with progress_on_stderr() as on_progress:
        diagnosis = debug_file(file, launch, on_progress)
    from gdtui.debug.repair.diff import diff_of

    show = _print_json if as_json else _print_diff if only_diff else _print
    show(diagnosis, diff_of(diagnosis.program, diagnosis.fix))
    return int(diagnosis.is_fault)


def _print_json(diagnosis: "Diagnosis", diff: "Diff | None") -> None:
    from gdtui.debug.lessons import page_for

    finding, program = diagnosis.finding, diagnosis.program
    page = page_for(finding.code)
    say_json(
        {
            "diagnosis": finding.code,
            "line": diagnosis.line,
            "file": finding.place.file if program and finding.place else None,
            "message": finding.message,
            "lesson": page and page.target,
            "parameters": diagnosis.parameters,
            "steps": diagnosis.steps,
            "losses": diagnosis.thinned_losses(),
            "diff": diff and diff.text,
        }
    )


def _print_diff(diagnosis: "Diagnosis", diff: "Diff | None") -> None:
    from gdtui.debug.display import NO_FIX, could_have_fix, diff_lines
    from gdtui.text.lines import plain

    if diff is None:
        say(NO_FIX if could_have_fix(diagnosis) else _why_no_diff(diagnosis), err=True)
        return
    if sys.stdout.isatty():
        for line in diff_lines(diff):
            say(plain(line))
    else:
        click.echo(diff.as_bytes if hasattr(sys.stdout, "buffer") else diff.text, nl=False)
    if diff.command not in (None, "patch -p0"):
        say(f"The fix is outside this folder, so apply it with: {diff.command}", err=True)


def _why_no_diff(diagnosis: "Diagnosis") -> str:
    if diagnosis.program is None:
        return "There is no diff, because a file of losses has no code to change."
    if diagnosis.finding.code is None:
        return "There is no diff, because no fault was found."
    if diagnosis.finding.code == "error":
        return "There is no diff for your program's error, which gdtui shows without --diff."
    return "There is no diff, because gdtui could not tell whether there is a fault."


def _print(diagnosis: "Diagnosis", diff: "Diff | None") -> None:
    from gdtui.debug.display import printed
    from gdtui.debug.lessons import page_for

    if output := diagnosis.output_lines:
        is_cut = len(output) > _OUTPUT_LINES_PRINTED
        say("Your program's output ends with:" if is_cut else "Your program's output:")
        for line in output[-_OUTPUT_LINES_PRINTED:]:
            say(f"  {line[:200]}")
        say()
    for line in printed(diagnosis, page_for(diagnosis.finding.code), output_width(), diff):
        say(line)
