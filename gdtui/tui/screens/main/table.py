"""The main screen's table of actions, and which of them a page puts in the footer."""

from collections.abc import Callable
from functools import partial

from gdtui.common.errors import InputError
from gdtui.lab.scene import Scene
from gdtui.lab.setup import END
from gdtui.settings.parts import METHODS
from gdtui.tui.screens.actions import THIS_PAGE, Action
from gdtui.tui.screens.main import contents, details, exports, problem, settings
from gdtui.tui.screens.main.answers import Answering
from gdtui.tui.screens.main.state import State

Row = tuple[str, str, Callable[[], object]]
# An action's first key, its word in the footer, and how the footer writes its keys.
# With no word, it only stands beside the one before it in the help.
Feature = tuple[str, str, str]

_SETTINGS = ("c", "settings", "")
# The keys of their own that some settings have, for a task that is about them.
_CHANGED_BY = {"alpha": ("+", "α", "+/-"), "beta": (")", "β", "(/)"), "decay": ("d", "decay", "")}
_CHANGED_BY |= {"start": ("w", "start", ""), "scale": ("s", "scale", "")}
_CHANGED_BY |= {"method": ("M", "method", "")}
_CHANGED_BY |= dict.fromkeys(("x", "drop", "y"), ("C", "columns", ""))


def _group(name: str, rows: list[Row]) -> list[Action]:
    return [Action(keys, title, run, group=name) for keys, title, run in rows]


def lab_actions(state: State) -> list[Action]:
    """A page that awaits a prediction holds all of these back."""
    lab = state.lab

    def take_advice() -> None:
        if state.keeps_advice_back:
            raise InputError("The advice waits until this page is done. Press h for a hint.")
        lab.take_advice()

    def skip(direction: int, presses: int) -> bool:
        """An open task is judged at every step, so then none may be passed over."""
        is_judged = state.study and state.study.active
        if may := bool(lab.scene and lab.scene.viewer.shows_run and not is_judged):
            lab.step(direction * presses)
        return may

    def step(keys: str, title: str, by: int) -> Action:
        run = state.permitted(partial(lab.step, by))
        return Action(keys, title, run, group="The run", run_many=partial(skip, by))

    steps = [step("n right", "One step forward", 1), step("p left", "One step back", -1)]
    run: list[Row] = [
        ("space", "Play or pause", lab.toggle_play),
        (">", "Play faster", lambda: lab.change_speed(1)),
        ("<", "Play slower", lambda: lab.change_speed(-1)),
        ("r home", "Back to step 0", lambda: lab.jump(0)),
        ("e end", "On to the last step", lambda: lab.jump(END)),
        ("R", "Restore the page's settings", lab.restore),
    ]
    changes: list[Row] = [
        ("+ =", "Raise α", state.permitted(partial(lab.nudge_alpha, 1), "alpha")),
        ("-", "Lower α", state.permitted(partial(lab.nudge_alpha, -1), "alpha")),
        ("a", "Type α", partial(settings.ask, state, "alpha")),
        (")", "Raise β", partial(lab.nudge_beta, 1)),
        ("(", "Lower β", partial(lab.nudge_beta, -1)),
        ("m", "Descent, Newton, least squares", state.permitted(lab.next_method, "method")),
        ("M", "Choose among all methods", partial(settings.ask, state, "method")),
        ("s", "Scaling on or off", lab.toggle_scale),
        ("d", "Type the decay", partial(settings.ask, state, "decay")),
        ("c", "Change any setting", partial(settings.choose_setting, state)),
        ("f", "Take the verdict's advice", take_advice),
    ]
    start: list[Row] = [
        ("H", "Move the start left", lambda: lab.move_start(0, -1)),
        ("L", "Move the start right", lambda: lab.move_start(0, 1)),
        ("J", "Move the start down", lambda: lab.move_start(1, -1)),
        ("K", "Move the start up", lambda: lab.move_start(1, 1)),
        ("w", "Type the start", partial(settings.ask_start, state)),
        ("b", "Begin from the current point", lab.start_here),
        ("*", "Pick a start at random", lab.random_start),
    ]
    seeing: list[Row] = [
        ("v", "Next view", lambda: lab.next_view(1, comparisons=not state.keeps_advice_back)),
        ("V", "Choose a view", partial(settings.choose_view, state)),
        ("D", "Loss, or its gap to the minimum", lambda: lab.show(gap=not lab.setup.gap)),
        ("i", "All about this run", partial(details.show_details, state)),
        ("y", "Predict for values you type", partial(problem.ask_prediction, state)),
    ]
    own: list[Row] = [
        ("o", "Open a formula or a file", partial(problem.ask_problem, state)),
        ("C", "Choose the columns", partial(problem.choose_columns, state)),
        ("G", "Check a hand-made gradient", partial(problem.ask_gradient, state)),
        ("x", "Export steps, figure or code", partial(exports.choose_export, state)),
    ]
    groups = {"The run": run, "Settings": changes, "The start": start, "Seeing": seeing}
    held_back = [
        action._replace(run=state.permitted(action.run))
        for name, rows in (groups | {"Your own": own}).items()
        for action in _group(name, rows)
    ]
    return steps + held_back + _group("Seeing", [("l", "Linear or log loss", lab.toggle_log)])


def lesson_actions(state: State, answering: Answering) -> list[Action]:
    def hint() -> None:
        state.in_course.hint()
        state.show_text()

    def zoom() -> None:
        assert state.in_course
        state.zoom = "panel" if state.zoom is None else "text" if state.zoom == "panel" else None

    rows: list[Row] = [
        (". pagedown", "Next page", partial(contents.turn_page, state, 1)),
        (", pageup", "Previous page", partial(contents.turn_page, state, -1)),
        ("down j", "Scroll down, or next choice", lambda: state.laid_out().move(1)),
        ("up k", "Scroll up, or choice before", lambda: state.laid_out().move(-1)),
        ("enter", "Answer (or 1-9), else read on", answering.enter),
        ("h", "A hint", hint),
        ("g", "Edit and grade the exercise", state.exercises.edit),
        ("", "Grade the exercise's file", state.exercises.grade),
        ("]", "Next lesson", partial(contents.turn_lesson, state, 1)),
        ("[", "Previous lesson", partial(contents.turn_lesson, state, -1)),
        ("t", "Contents", partial(contents.show_contents, state)),
    ]
    zooming = Action("z tab", "Zoom", zoom, group="Lessons", meaning="panel, text, both")
    return [*_group("Lessons", rows), zooming]


def view_actions(state: State, scene: Scene) -> list[Action]:
    """The keys that the view takes over. An open choice keeps the up and down arrows."""
    keeps = ("up", "down") if state.card and state.card.options else ()
    actions = []
    for own in scene.viewer.keys(scene):
        keys = [key for key in own.keys if key not in keeps] if own.act else []
        for key in keys:
            assert own.act
            run = state.permitted(partial(own.act, state.lab, key))
            footer = own.does if key == keys[0] and not state.awaits_prediction else ""
            title = f"{own.does.capitalize()} {key}"
            actions.append(Action(key, title, run, footer, THIS_PAGE, own.label))
    return actions


def renamed_by_view(scene: Scene, table: dict[str, Action]) -> list[Action]:
    """Keys that keep their action in this view, but mean something else there."""
    actions = []
    for own in scene.viewer.keys(scene):
        for key in () if own.act else filter(table.__contains__, own.keys):
            title = own.does.capitalize() + (f" {key}" if own.keys[1:] else "")
            footer = own.does if key == own.keys[0] else ""
            actions.append(
                Action(table[key].keys, title, table[key].run, footer, THIS_PAGE, own.label)
            )
    return actions


def card_features(state: State) -> list[Feature]:
    card, study, reader = state.card, state.study, state.reader
    more = bool(reader and reader.has_more and state.zoom != "panel" and not state.is_demo)
    keeps_arrows = (card and card.options) or not _takes_down(state.lab.scene)
    solved_by = getattr(study.active, "solved_by", ()) if study else ()
    offered = {
        ("down", "more", "" if keeps_arrows else "j"): more,
        ("down", "choose", "↑/↓"): card and card.options and not more,
        ("enter", "answer", ""): card and (card.options or card.entry),
        ("h", "hint", ""): card and card.has_hint,
        ("y", "predict", ""): "predict" in solved_by,
        ("g", "exercise", ""): study and study.exercise,
    }
    return [feature for feature, applies in offered.items() if applies]


def _takes_down(scene: Scene | None) -> bool:
    return bool(scene and any(own.act and "down" in own.keys for own in scene.viewer.keys(scene)))


def lab_features(state: State) -> list[Feature]:
    """Those named last give way first on a narrow screen."""
    scene = state.lab.scene
    last = [("t", "contents", "")] if state.study else [("o", "open", ""), ("x", "export", "")]
    if scene is None or state.awaits_prediction or not scene.viewer.shows_run:
        return last
    current = scene.setup.settings
    if current.steps == 0:
        return [("w", "type", ""), ("v", "view", ""), *last]
    idle, can_fix = current.idle(), scene.shows("verdict") and scene.verdict.fix
    wanted = [_CHANGED_BY.get(name, _SETTINGS) for name in settings.task_settings(state)]
    wanted += [("n", "step", ""), ("space", "pause" if state.lab.playing else "play", "")]
    if scene.shows("alpha") and "alpha" not in idle:
        wanted += [_CHANGED_BY["alpha"], ("-", "", "")]
    if METHODS[current.method].uses("beta"):
        wanted += [_CHANGED_BY["beta"], ("(", "", "")]
    if can_fix and not (state.keeps_advice_back or scene.rivals):
        wanted.append(("f", "fix", ""))
    if scene.shows("method"):
        wanted.append(("m", "method", ""))
    wanted += [("v", "view", ""), ("r", "rewind", ""), ("e", "end", "")]
    return wanted + last + ([("z", "zoom", "")] if state.study else [_SETTINGS])
