"""What the commands share: options and printing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from gdtui.settings import DEFINITIONS, spelled
from gdtui.text import shown

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
profile_option = click.option(
    "--profile", metavar="NAME", help="Keep progress apart, for people who share a login."
)
course_option = click.option(
    "--course",
    "folder",
    type=click.Path(exists=True, path_type=Path),
    metavar="FOLDER",
    help="A folder of lessons, in place of the shipped course.",
)


def settings_options(command: Command) -> Command:
    """One flag for each setting. A flag that is not given arrives as None or ()."""
    for name, definition in reversed(DEFINITIONS.items()):
        shape, meaning = definition.metadata["shape"], definition.metadata["meaning"]
        if definition.default not in (None, ()):
            meaning += f" Default: {spelled(definition.default)}."
        flag = f"--{name}" if shape else f"--{name}/--no-{name}"
        option = click.option(flag, metavar=shape, help=meaning, multiple=name == "x", default=None)
        command = option(command)
    return command


def given_flags(flags: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


def say(text: str = "", err: bool = False) -> None:
    click.echo(shown(text), err=err)


def say_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, allow_nan=False))
