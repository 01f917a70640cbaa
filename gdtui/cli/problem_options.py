"""The flags of the commands that take a problem and its settings."""

from collections.abc import Callable
from itertools import islice
from typing import Any, TypeVar

import click

from gdtui.common.errors import InputError
from gdtui.lab.setup import OWN_VIEWS, VIEWS, Setup
from gdtui.settings import (
    DEFINITIONS,
    REPEATABLE,
    SHARED,
    TABLE_SETTINGS,
    flag,
    shapes_problem,
    spelled,
)
from gdtui.settings.parts import Setting

Command = TypeVar("Command", bound=Callable[..., Any])

# The headings of the help. A setting that is not listed belongs to the method or to the model.
_HEADINGS = {
    "The method and its steps": (),
    "When to stop": ("steps", "epochs", "stop", "tol"),
    "The table": TABLE_SETTINGS,
    "The model": ("scale",),
    "Charts": ("view", *OWN_VIEWS, "log", "gap", "blocks"),
}


def settings_options(command: Command) -> Command:
    """One flag for each shared setting. A flag that is not given arrives as None or ()."""
    for setting in reversed(SHARED.values()):
        command = _option(setting)(command)
    return command


def _option(setting: Setting) -> Callable[[Command], Command]:
    name, shape, meaning = setting.name, setting.shape, setting.meaning
    if setting.default not in (None, ()):
        meaning += f" Default: {spelled(setting.default)}."
    flags = flag(name) if shape else f"{flag(name)}/{flag(f'no-{name}')}"
    repeats = name in REPEATABLE
    return click.option(flags, metavar=shape, help=meaning, multiple=repeats, default=None)


def view_options(command: Command) -> Command:
    options = [
        click.option("--view", metavar="NAME", help=f"One of {', '.join(VIEWS)}."),
        click.option("--rates", metavar="A,B", help="The rates that the rates view compares."),
        click.option("--race", metavar="LIST", help="Methods to race, such as gd:0.1,adam."),
        click.option(
            "--against",
            metavar="NAME",
            help="What the holdout view varies: steps, degree, penalty or rows.",
        ),
        click.option(
            "--log/--no-log", default=None, help="Plot the loss on a log scale. Default: if needed."
        ),
        click.option(
            "--gap",
            is_flag=True,
            default=None,
            help="Plot the loss above its minimum, log(J - J*).",
        ),
        click.option(
            "--predict",
            metavar="V",
            multiple=True,
            help="Predict for these feature values. For run, it repeats, or names a file of rows.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def read_setup(problem: str, flags: dict[str, Any]) -> Setup:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    for option, view in OWN_VIEWS.items():
        if option in given and given.setdefault("view", view).lower() != view:
            raise InputError(f"--{option} is for the {view} view, not the {given['view']} view.")
    if len(predict := given.pop("predict", ())) > 1:
        raise InputError("The lab marks one prediction. Give --predict once, or use 'gdtui run'.")
    given |= {"predict": predict[0]} if predict else {}
    return Setup(problem=problem).changed(given, prefix="--")


class ProblemCommand(click.Command):
    """A formula may begin with a minus sign, so only a word that begins with two is a flag."""

    allow_extra_args = True  # So that they get a message that says what is usually meant.

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in (*_HEADINGS, "Output")}
        for option in (each for each in self.get_params(ctx) if isinstance(each, click.Option)):
            usual = "Output"
            if option.name in DEFINITIONS:
                usual = "The model" if shapes_problem(option.name) else next(iter(_HEADINGS))
            heading = next((name for name, own in _HEADINGS.items() if option.name in own), usual)
            sections[heading] += filter(None, [option.get_help_record(ctx)])
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=18)

    def _add_parts_own_flags(self, args: list[str]) -> None:
        """Finding these imports every method and model, so it waits for a flag that is unknown."""
        known = {name for option in self.params for name in (*option.opts, *option.secondary_opts)}
        typed = {word.partition("=")[0] for word in args if word.startswith("--") or word == "-h"}
        if typed - known:
            for name, setting in DEFINITIONS.items():
                if flag(name) not in known:
                    _option(setting)(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self._add_parts_own_flags(args)
        options = [option for option in self.params if isinstance(option, click.Option)]
        takes_value = {name for option in options if not option.is_flag for name in option.opts}
        flags: list[str] = []
        rest: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                rest += words
            elif word.startswith("--") or word == "-h":
                flags += ["--help" if word == "-h" else word]
                flags += islice(words, int(word in takes_value))
            else:
                rest.append(word)
        if flags and flags[-1] in takes_value:
            return super().parse_args(ctx, flags)
        left_over = super().parse_args(ctx, [*flags, "--", *rest])
        if left_over:
            raise InputError(
                f"There is one problem to a run, so '{left_over[0]}' is left over. "
                "Put a formula in quotes, and --x before each column."
            )
        return left_over
