"""The prompts and menus for the learner's own problem, columns and gradient."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from gdtui.common.errors import InputError
from gdtui.common.progress import ignore_progress
from gdtui.engine import DataFit
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.setup import Setup
from gdtui.settings import spelled
from gdtui.settings.parts import NAMED_MODELS
from gdtui.settings.readers import as_numbers
from gdtui.text import exact
from gdtui.text.palette import FAINT, KEY
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.dialogs import Menu, Option, Prompt
from gdtui.tui.screens.main.state import State

_COLUMN_HINTS = (("↑/↓", "move"), ("space", "use as x"), ("y", "use as y"), ("enter", "fit"))


def fit_of(state: State) -> DataFit:
    if not isinstance(problem := state.lab.shown.problem, DataFit):
        raise InputError("That needs a fit to data, and this is a formula. Press o to open a file.")
    return problem


def ask_prediction(state: State) -> None:
    fit, scene = fit_of(state), state.lab.shown

    def submit(typed: str) -> None:
        from gdtui.course.items.typed import read_quantity
        from gdtui.inputs.examples import as_typed, read_examples

        name, unit = fit.data.feature_names[0], ""
        if len(fit.data.feature_names) == 1:
            with suppress(InputError):  # A lone number may come with its unit.
                value, unit = read_quantity(typed)
                typed = exact(value)
        if unit and unit.casefold() not in re.findall(r"[^\W_]+|%", name.casefold()):
            raise InputError(f"Type the number in the units of {name}, and leave out '{unit}'.")
        examples = read_examples(scene.loaded, [typed], scene.setup.settings, ignore_progress)
        if len(examples.features) != 1:
            raise InputError("Type one row here. To predict for a file, press x.")
        state.lab.show(predict=as_typed(scene.loaded, examples.features[0]))

    advice = f"A value for {', '.join(scene.loaded.features[:20])}."
    state.dialog = Prompt("Predict", submit, advice)


def ask_gradient(state: State) -> None:
    lab, names = state.lab, state.lab.shown.problem.names

    def submit(typed: str) -> None:
        parts = [part for part in typed.split(";") if part.strip()]
        if len(parts) < len(names):
            with suppress(InputError):  # Numbers may come as numpy prints them.
                parts = list(map(spelled, as_numbers(typed)))
        lab.show(view="check", gradient=parts)

    form = ", with ; between them: formulas, or your code's numbers"
    form = form if names[1:] else ": a formula, or your code's number"
    advice = f"The slope along {', '.join(names[:8])}{form} at this point."
    state.dialog = Prompt("Your gradient", submit, advice, "; ".join(lab.setup.gradient))


def ask_problem(state: State) -> None:
    def submit(typed: str) -> None:
        if typed == "-":
            raise InputError("Standard input is the keyboard here. Name a file.")
        state.lab.open_problem(Setup(problem=typed_path(typed)))

    advice = f"A formula such as x^4 - 2x^2, a data file (Tab completes), or {', '.join(BUILT_IN)}."
    state.dialog = Prompt("Open", submit, advice, complete=completed_path)


def typed_path(typed: str) -> str:
    """A file dropped on a terminal arrives in quotes."""
    typed = typed[1:-1] if typed[0] == typed[-1] in "'\"" and typed[2:] else typed
    return os.path.expanduser(typed)  # noqa: PTH111 - a formula must stay as it was typed


def completed_path(typed: str) -> str:
    folder, _, start = typed.rpartition("/")
    try:
        entries = list(os.scandir(Path(folder + "/" if "/" in typed else ".").expanduser()))
    except (OSError, RuntimeError, ValueError):
        entries = []
    names = [f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries]
    names += [] if "/" in typed else BUILT_IN
    matches = [name for name in names if name.startswith(start)]
    common = os.path.commonprefix(matches)  # noqa: RUF071 - letter by letter is wanted
    return typed + common[len(start) :]


def commands(state: State) -> list[Action]:
    def opening(name: str) -> None:
        state.permit()
        state.lab.open_problem(Setup(problem=name))

    return [
        Action("", name, partial(opening, name), group="Problem", meaning=words)
        for name, words in BUILT_IN.items()
    ]


class _Columns:
    """The columns' roles while they are being chosen. Nothing changes until Enter."""

    def __init__(self, state: State) -> None:
        self._state, fit, loaded = state, fit_of(state), state.lab.shown.loaded
        self._roles = dict.fromkeys(loaded.columns, "") | dict.fromkeys(loaded.features, "x")
        self._roles[fit.data.target_name] = "y"
        self._target = fit.data.target_name
        self._model = self._first_model = str(fit.settings.model)
        hints = (*_COLUMN_HINTS, ("esc", "back"))
        self.menu = Menu("Columns: y is predicted from x", self._options(), hints=hints)

    def _options(self) -> list[Option]:
        options = [
            Option(
                [("[", FAINT), (role or " ", KEY), ("] ", FAINT), (name, "")],
                self._apply,
                {key: partial(self._mark, name, key.replace(" ", "x")) for key in " xy"},
            )
            for name, role in self._roles.items()
        ]
        return [*options, Option([(f"model: {self._model}", "")], self._apply, {" ": self._next})]

    def _mark(self, name: str, role: str) -> None:
        roles = self._roles
        if role == "y":
            roles.update({other: "" for other in roles if roles[other] == "y"})
        roles[name] = "" if role == roles[name] else role
        self.menu.options = self._options()

    def _next(self) -> None:
        names = list(dict.fromkeys([*NAMED_MODELS, self._first_model]))
        self._model = names[(names.index(self._model) + 1) % len(names)]
        self.menu.options = self._options()

    def _apply(self) -> None:
        xs, ys = ([name for name, own in self._roles.items() if own == role] for role in "xy")
        if len(ys) != 1 or not xs:
            self.menu.title, self._state.dialog = "Mark one y, and at least one x", self.menu
            return
        # Another target gets the model that suits it, unless the learner has chosen one.
        is_chosen = self._model != self._first_model or ys[0] == self._target
        model = self._model if is_chosen else None
        self._state.lab.change({"x": xs, "drop": None, "y": ys[0], "loss": None, "model": model})


def choose_columns(state: State) -> None:
    state.dialog = _Columns(state).menu
