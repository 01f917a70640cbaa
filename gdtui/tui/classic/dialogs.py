"""The prompts and menus that change the run or the problem."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.engine import DataFit
from gdtui.errors import InputError
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.setup import VIEWS, Setup
from gdtui.methods import METHODS
from gdtui.settings import DATA_SETTINGS, DEFINITIONS, as_numbers, spelled
from gdtui.text.lines import columns
from gdtui.text.palette import FAINT
from gdtui.tui.classic.overlays import Menu, Option, Prompt

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session

_ANSWERS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# Columns and the method have menus of their own.
_TYPED_SETTINGS = [name for name in DEFINITIONS if name not in ("method", "x", "y")]
_FOR_DATA = (*DATA_SETTINGS, "scale")


def ask(session: "Session", name: str) -> None:
    lab, definition = session.lab, DEFINITIONS[name]
    if name == "alpha" and lab.setup.settings.method == "lstsq":
        raise InputError("Least squares has no α: it solves for the minimum. Press m to leave.")

    def submit(typed: str) -> None:
        value: object = typed
        if typed == "default":
            value = definition.default
        elif not definition.metadata["shape"]:
            value = _ANSWERS.get(typed.lower(), typed)
        lab.change({name: value})

    advice = definition.metadata["meaning"]
    if name == "alpha":
        advice = "A number such as 0.05, 1e-3 or 1/20."
        if lab.scene and lab.scene.run.plan.scaled and not session.study:
            advice += " Scaling stays on; for the run that unscaled code gives, press s first."
    elif not definition.metadata["shape"]:
        advice += " Type yes or no."
    session.overlay = Prompt("α" if name == "alpha" else name, submit, advice)


def ask_start(session: "Session") -> None:
    scene = session.lab.shown
    if scene.view == "guess":
        session.overlay = Prompt("Your guess", session.lab.set_start)
    else:
        advice = f"A number for {', '.join(scene.problem.names[:8])}; or one for all; or random."
        session.overlay = Prompt("start", session.lab.set_start, advice)


def choose_setting(session: "Session") -> None:
    def value(name: str) -> str:
        given = getattr(session.lab.setup.settings, name)
        return "default" if given is None else spelled(given)[:12]

    scene = session.lab.scene
    on_a_formula = scene and not isinstance(scene.problem, DataFit)
    names = [name for name in _TYPED_SETTINGS if not (on_a_formula and name in _FOR_DATA)]
    rows = columns([[name, value(name)] for name in names], left=2)
    room = max(map(len, rows)) + 2
    options = [
        Option(
            [(row.ljust(room), ""), (DEFINITIONS[name].metadata["meaning"].split(".")[0], FAINT)],
            partial(ask, session, name),
        )
        for name, row in zip(names, rows, strict=True)
    ]
    session.overlay = Menu("Settings", lambda: options, closers="c")


def choose_method(session: "Session") -> None:
    lab = session.lab
    options = [Option([(METHODS.title(key), "")], partial(lab.switch, key)) for key in METHODS]
    here = list(METHODS).index(lab.setup.settings.method)
    session.overlay = Menu("Method", lambda: options, here, closers="M")


def choose_view(session: "Session", views: list[str]) -> None:
    lab = session.lab
    options = [
        Option([(f"{view:11}", ""), (VIEWS.title(view), FAINT)], partial(lab.show, view=view))
        for view in views
    ]
    if "rates" in views:
        label = [(f"{'rates…':11}", ""), ("type the rates to compare", FAINT)]
        options.append(Option(label, partial(_ask_rates, session)))
    here = views.index(lab.shown.view) if lab.shown.view in views else 0
    session.overlay = Menu("View", lambda: options, here, closers="V")


def _ask_rates(session: "Session") -> None:
    def submit(typed: str) -> None:
        session.lab.show(view="rates", rates=typed)

    session.overlay = Prompt("Rates", submit, "Up to six, such as 0.01, 0.05, 0.1")


def _fit(session: "Session") -> DataFit:
    if not isinstance(problem := session.lab.shown.problem, DataFit):
        raise InputError("That needs a fit to data, and this is a formula. Press o to open a file.")
    return problem


def ask_prediction(session: "Session") -> None:
    advice = f"A number for {', '.join(_fit(session).data.feature_names[:20])}."
    session.overlay = Prompt("Predict", lambda typed: session.lab.show(predict=typed), advice)


def ask_gradient(session: "Session") -> None:
    lab, names = session.lab, session.lab.shown.problem.names

    def submit(typed: str) -> None:
        parts = [part for part in typed.split(";") if part.strip()]
        if len(parts) < len(names):
            with suppress(InputError):  # Numbers may come as numpy prints them.
                parts = list(map(spelled, as_numbers(typed)))
        lab.show(view="check", gradient=parts)

    advice = (
        f"The slope along {', '.join(names[:8])}, with ; between them: "
        "formulas, or your code's numbers at this point."
    )
    session.overlay = Prompt("Your gradient", submit, advice, "; ".join(lab.setup.gradient))


def ask_problem(session: "Session") -> None:
    def submit(typed: str) -> None:
        if typed == "-":
            raise InputError("Standard input is the keyboard here. Name a file.")
        # A file dropped on a terminal arrives in quotes.
        typed = typed[1:-1] if typed[0] == typed[-1] in "'\"" and typed[2:] else typed
        session.lab.open_problem(Setup(problem=os.path.expanduser(typed)))  # noqa: PTH111

    advice = f"A formula such as x^4 - 2x^2, a data file (Tab completes), or {', '.join(BUILT_IN)}."
    session.overlay = Prompt("Open", submit, advice, complete=_completed)


def _completed(typed: str) -> str:
    folder, _, start = typed.rpartition("/")
    try:
        entries = list(os.scandir(Path(folder + "/" if "/" in typed else ".").expanduser()))
    except (OSError, RuntimeError, ValueError):
        entries = []
    names = [entry.name + "/" * entry.is_dir() for entry in entries]
    names += [] if "/" in typed else BUILT_IN
    matches = [name for name in names if name.startswith(start)]
    common = os.path.commonprefix(matches)  # noqa: RUF071 - letter by letter is wanted
    return typed + common[len(start) :]


def choose_columns(session: "Session") -> None:
    lab, fit = session.lab, _fit(session)
    names = list(dict.fromkeys([*lab.shown.loaded.columns, fit.data.target_name]))
    roles = dict.fromkeys(names, "") | dict.fromkeys(fit.data.feature_names, "x")
    roles[fit.data.target_name] = "y"
    models = {"model": fit.model.name}

    def toggle(name: str) -> None:
        roles[name] = "" if roles[name] == "x" else "x"

    def make_target(name: str) -> None:
        roles.update({other: "" for other in names if roles[other] == "y"} | {name: "y"})

    def marking(name: str) -> dict[str, Callable[[], None]]:
        return dict.fromkeys(" x", partial(toggle, name)) | {"y": partial(make_target, name)}

    def switch_model() -> None:
        models["model"] = "linear" if models["model"] == "logistic" else "logistic"

    def apply() -> None:
        xs, ys = ([name for name in names if roles[name] == role] for role in "xy")
        if len(ys) != 1 or not xs:
            session.overlay = replace(menu, title="Mark one y, and at least one x")
        else:
            lab.change({"x": xs, "y": ys[0], "loss": None, **models})

    def options() -> list[Option]:
        rows = [
            Option([(f"[{roles[name] or ' '}] {name}", "")], apply, marking(name)) for name in names
        ]
        return [*rows, Option([(f"model: {models['model']}", "")], apply, {" ": switch_model})]

    hints = (("↑/↓", "move"), ("space", "use as x"), ("y", "use as y"), ("enter", "fit"))
    session.overlay = menu = Menu(
        "Columns: y is predicted from x", options, hints=(*hints, ("esc", "back"))
    )
