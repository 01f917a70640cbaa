"""What the commands share: options and printing."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gdtui.common.progress import ProgressCallback
from gdtui.text import shown

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
profile_option = click.option(
    "--profile", metavar="NAME", help="Keep progress apart, for people who share a login."
)
blocks_option = click.option(
    "--blocks",
    is_flag=True,
    envvar="GDTUI_BLOCKS",
    help="Draw with block characters, for fonts that lack braille.",
)
course_option = click.option(
    "--course",
    "folder",
    type=click.Path(exists=True, path_type=Path),
    metavar="FOLDER",
    help="A folder of lessons, in place of the shipped course.",
)


@contextmanager
def progress_on_stderr() -> Iterator[ProgressCallback]:
    """A callback that shows slow work on a terminal, and wipes the line afterwards."""
    due, written = time.monotonic() + 0.5, False

    def on_progress(doing: str, fraction: float) -> None:
        nonlocal due, written
        if time.monotonic() > due and sys.stderr.isatty():
            due, written = time.monotonic() + 0.2, True
            click.echo(
                f"\r{shown(doing)[:50]} {fraction:.0%} (Ctrl+C stops)\x1b[K", nl=False, err=True
            )

    try:
        yield on_progress
    finally:
        if written:
            click.echo("\r\x1b[K", nl=False, err=True)


def output_width() -> int:
    from shutil import get_terminal_size

    return min(max(get_terminal_size().columns - 1, 40), 79)


def say(text: str = "", err: bool = False) -> None:
    click.echo(shown(text), err=err)


def say_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, allow_nan=False))
