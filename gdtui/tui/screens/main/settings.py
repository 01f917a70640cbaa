"""The prompts and menus that change the run: its settings, its method and its view."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.engine import DataFit, idle_settings
from gdtui.lab.setup import VIEWS
from gdtui.settings import DEFINITIONS, shapes_problem, spelled
from gdtui.settings.parts import METHODS
from gdtui.text.palette import BLUE, FAINT
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.dialogs import Menu, Option, Prompt
from gdtui.tui.screens.main import problem
from gdtui.tui.screens.main.state import State

_ANSWERS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_FOR_DATA = ("scale", "batch", "epochs", "grow")
_SYMBOLS = {"alpha": "α", "beta": "β"}


class _Typed(NamedTuple):
    """An option of the panel that is typed, and the view that it belongs to."""

    view: str
    meaning: str
    example: str


_TYPED_OPTIONS = {
    "rates": _Typed("rates", "the learning rates to compare", "Up to six: 0.01, 0.05, 0.1"),
    "race": _Typed("race", "the methods to race", "Each may have its α: gd:0.1, adam"),
    "against": _Typed("holdout", "the held-out loss's axis", "steps, degree, penalty or rows"),
}


def ask(state: State, name: str) -> None:
    lab, about = state.lab, DEFINITIONS[name]
    state.permit(name if name in ("alpha", "method") else None)
    if name in ("method", "x", "drop", "y"):
        (choose_method if name == "method" else problem.choose_columns)(state)
        return
    if need := lab.setup.settings.unchoosable().get(name):
        raise InputError(f"{_SYMBOLS.get(name, name)} does nothing here. It needs {need}.")

    def submit(typed: str) -> None:
        value = typed if about.shape else _ANSWERS.get(typed.lower(), typed)
        if name in _SYMBOLS and typed != "default":
            _take_numbers(typed, [name], lambda number: lab.change({name: number}))
        else:
            lab.change({name: None if typed == "default" else value})

    advice = about.meaning + ("" if about.shape else " Type yes or no.")
    if name == "alpha":
        advice = "A number such as 0.05, 1e-3 or 1/20."
        if lab.scene and lab.scene.run.plan.scaled and not state.study:
            advice += " Scaling stays on; for the run that unscaled code gives, press s first."
    state.dialog = Prompt(_SYMBOLS.get(name, name), submit, advice)


def ask_start(state: State) -> None:
    scene = state.lab.shown
    names = ", ".join(scene.problem.names[:8])
    advice = "" if scene.viewer.secret else f"A number for {names}; or one for all; or random."
    submit = partial(_take_numbers, names=scene.problem.names, take=state.lab.set_start)
    state.dialog = Prompt(scene.viewer.start_prompt, submit, advice)


def _take_numbers(typed: str, names: Sequence[str], take: Callable[[str], object]) -> None:
    """What a flag would refuse is read as an answer is: 0,8 or (1+2)/4 or b=1, w=2."""
    try:
        take(typed)
    except InputError as refusal:
        from gdtui.course.items.typed import read_vector

        if typed[-1].isalpha():  # An answer may end with a unit, but here 1e is a slip.
            raise
        try:
            numbers = read_vector(typed, len(names), names)
        except InputError:
            raise refusal from None
        take(",".join(map(repr, numbers)))


def task_settings(state: State) -> list[str]:
    """Those that the open task lets the learner change."""
    free = getattr(state.study.active, "free", ()) if state.study else ()
    return [name for name in free if name != "problem"]


def page_settings(state: State) -> list[str]:
    """Those that the open task is about, that the page sets, or that the learner has changed."""
    lab = state.lab
    given = lab.original.settings.unusual() | lab.setup.settings.unusual()
    if lab.scene and isinstance(fit := lab.scene.problem, DataFit):
        given |= fit.settings.given() | {own.name: None for own in fit.model.loss.declares}
    method = METHODS[lab.setup.settings.method]
    given |= {own.name: None for own in method.declares if own.always_shown}
    return list(dict.fromkeys([*task_settings(state), *given]))


def choose_setting(state: State) -> None:
    settings, scene = state.lab.setup.settings, state.lab.scene
    on_a_formula = scene and not isinstance(scene.problem, DataFit)
    unused = {*settings.unchoosable(), "method", "x", "drop", "y"}
    if on_a_formula:
        unused |= {*_FOR_DATA, *filter(shapes_problem, DEFINITIONS)}
    if scene and isinstance(scene.problem, DataFit):
        unused |= idle_settings(scene.problem.settings).keys()
    free = [name for name in task_settings(state) if name not in unused]
    first = free or [name for name in page_settings(state) if name not in unused]
    rest = [name for name in DEFINITIONS if name not in unused and name not in first]
    in_force = [scene.run.plan.resolved] if scene else []
    if scene and isinstance(scene.problem, DataFit):
        in_force.append(scene.problem.settings)

    def option(name: str) -> Option:
        given = getattr(settings, name)
        chosen = next((v for own in in_force if (v := getattr(own, name)) is not None), None)
        default = "default" if chosen is None else f"{spelled(chosen)} (default)"
        value = (default, FAINT) if given is None else (spelled(given), "")
        meaning = DEFINITIONS[name].meaning
        return Option([(f"{name:13}", ""), value], partial(ask, state, name), detail=meaning)

    options = []
    lead = "For this task" if free else "In use here"
    for heading, names in ((lead, first), ("Other settings", rest)):
        options += [Option([(heading, f"bold {BLUE}")])] if first else []
        options += map(option, names)
    state.dialog = Menu("Settings", options, closers="c")


def choose_method(state: State) -> None:
    lab = state.lab
    options = [Option([(METHODS.title(name), "")], partial(lab.switch, name)) for name in METHODS]
    here = list(METHODS).index(lab.setup.settings.method)
    state.dialog = Menu("Method", options, here, closers="M")


def offered_views(state: State) -> list[str]:
    return state.lab.views(comparisons=not state.keeps_advice_back)


def choose_view(state: State) -> None:
    views, shown = offered_views(state), state.lab.shown.view
    options = [
        Option([(f"{view:11}", ""), (VIEWS.title(view), FAINT)], partial(_show_view, state, view))
        for view in views
    ]
    for name, typed in _TYPED_OPTIONS.items():
        label = [(f"{name + '…':11}", ""), (f"type {typed.meaning}", FAINT)]
        if typed.view in views:
            options.append(Option(label, partial(_ask_option, state, name)))
    state.dialog = Menu("View", options, views.index(shown) if shown in views else 0, closers="V")


def _require_view(state: State, view: str) -> None:
    state.permit()
    if view in offered_views(state):
        return
    if not VIEWS[view].applies(state.lab.shown.problem):
        raise InputError(f"The {view} view does not apply to this problem. V lists those that do.")
    if state.keeps_advice_back or state.lab.shown.viewer.secret:
        raise InputError(f"The {view} view waits until this page is done.")


def _show_view(state: State, view: str) -> None:
    _require_view(state, view)
    state.lab.show(view=view)


def _ask_option(state: State, name: str) -> None:
    view, _, advice = _TYPED_OPTIONS[name]
    _require_view(state, view)
    state.dialog = Prompt(name, lambda typed: state.lab.show(view=view, **{name: typed}), advice)


def commands(state: State) -> list[Action]:
    def entry(group: str, name: str, meaning: str, run: "partial[None]") -> Action:
        return Action("", name, run, group=group, meaning=meaning)

    def switch(method: str) -> None:
        state.permit("method")
        state.lab.switch(method)

    settings = dict.fromkeys([*page_settings(state), *DEFINITIONS])
    meanings = {name: DEFINITIONS[name].meaning for name in settings}
    typed = {name: option.meaning for name, option in _TYPED_OPTIONS.items()}
    return [
        *(entry("View", v, VIEWS.title(v), partial(_show_view, state, v)) for v in VIEWS),
        *(entry("Setting", n, text, partial(ask, state, n)) for n, text in meanings.items()),
        *(entry("Setting", n, text, partial(_ask_option, state, n)) for n, text in typed.items()),
        *(entry("Method", m, METHODS.title(m), partial(switch, m)) for m in METHODS),
    ]
