"""Every key: what it does, and how the help describes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from gdtui.errors import InputError
from gdtui.lab.setup import END
from gdtui.text.lines import Line, fit, hang, width_of, wrap
from gdtui.text.palette import BLOCKS, BRAILLE, KEY
from gdtui.tui.classic import contents, dialogs, exports
from gdtui.tui.classic.overlays import Sheet

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session

Act = Callable[["Session"], object]

_NAMES = {" ": "Space", "right": "→", "left": "←", "up": "↑", "down": "↓", "escape": "Esc"}
_NAMES |= {"pagedown": "PgDn", "pageup": "PgUp"}
_COLUMN = 38


@dataclass(frozen=True)
class Binding:
    keys: tuple[str, ...]
    does: str
    act: Act
    # A prediction holds these keys back, and so does a page that hides the readout they need.
    moves_lab: bool = False
    needs: str | None = None

    @property
    def label(self) -> str:
        return " ".join(_NAMES.get(key, key.title() if key[1:] else key) for key in self.keys)


def _key(keys: str, does: str, act: Act) -> Binding:
    return Binding(tuple(key.replace("space", " ") for key in keys.split()), does, act)


def _lab(keys: str, does: str, act: Act, needs: str | None = None) -> Binding:
    return Binding(_key(keys, does, act).keys, does, act, moves_lab=True, needs=needs)


def turn_page(session: "Session", by: int) -> None:
    _turned(session, by, session.in_course.turn_page(by))


def _turn_lesson(session: "Session", by: int) -> None:
    _turned(session, by, session.in_course.turn_lesson(by))


def _turned(session: "Session", by: int, moved: bool) -> None:
    if not moved and by > 0 and not session.is_demo:
        contents.show_ending(session)
    elif not moved:
        raise InputError("This is the end." if by > 0 else "This is the beginning.")


def _spoils(session: "Session") -> bool:
    return bool(session.study and session.study.keeps_advice_back)


def _next_view(session: "Session", by: int) -> None:
    session.lab.next_view(by, comparisons=not _spoils(session))


def _choose_view(session: "Session") -> None:
    dialogs.choose_view(session, session.lab.views(comparisons=not _spoils(session)))


def _take_advice(session: "Session") -> None:
    if _spoils(session):
        raise InputError("The advice waits until this page is done. Press h for a hint.")
    session.lab.take_advice()


def _zoom(session: "Session") -> None:
    assert session.in_course
    session.zoom = {None: "panel", "panel": "text"}.get(session.zoom)


def _switch_dots(session: "Session") -> None:
    session.dots = BLOCKS if session.dots == BRAILLE else BRAILLE


def _hint(session: "Session") -> None:
    session.in_course.hint()
    session.zoom = None if session.zoom == "panel" else session.zoom


def _show_help(session: "Session") -> None:
    session.overlay = Sheet("Keys", partial(_help, lessons=session.study is not None))


def _by_terminal(session: "Session") -> None:
    """The app handles these before the session sees them."""


GROUPS = {
    "The run": [
        _lab("n right", "one step forward", lambda s: s.lab.step(1)),
        _lab("p left", "one step back", lambda s: s.lab.step(-1)),
        _lab("space", "play or pause", lambda s: s.lab.toggle_play()),
        _lab(">", "play faster", lambda s: s.lab.change_speed(1)),
        _lab("<", "play slower", lambda s: s.lab.change_speed(-1)),
        _lab("r home", "back to step 0", lambda s: s.lab.jump(0)),
        _lab("e end", "on to the last step", lambda s: s.lab.jump(END)),
        _lab("R", "restore the page's settings", lambda s: s.lab.restore()),
    ],
    "Settings": [
        _lab("+ =", "raise α", lambda s: s.lab.nudge_alpha(1), "alpha"),
        _lab("-", "lower α", lambda s: s.lab.nudge_alpha(-1), "alpha"),
        _lab("a", "type α", lambda s: dialogs.ask(s, "alpha"), "alpha"),
        _lab("m", "descent, Newton, least squares", lambda s: s.lab.next_method(), "method"),
        _lab("M", "choose among all methods", dialogs.choose_method, "method"),
        _lab("s", "scaling on or off", lambda s: s.lab.toggle_scale()),
        _lab("d", "type the decay", lambda s: dialogs.ask(s, "decay")),
        _lab("c", "change any setting", dialogs.choose_setting),
        _lab("f", "take the verdict's advice", _take_advice),
    ],
    "The start": [
        _lab("H", "move it left", lambda s: s.lab.move_start(0, -1)),
        _lab("L", "move it right", lambda s: s.lab.move_start(0, 1)),
        _lab("J", "move it down", lambda s: s.lab.move_start(1, -1)),
        _lab("K", "move it up", lambda s: s.lab.move_start(1, 1)),
        _lab("w", "type it, or click the picture", dialogs.ask_start),
        _lab("b", "begin from the current point", lambda s: s.lab.start_here()),
        _lab("*", "pick it at random", lambda s: s.lab.random_start()),
    ],
    "Seeing": [
        _lab("v", "next view", lambda s: _next_view(s, 1)),
        _lab("V", "choose a view: race, sweep…", _choose_view),
        _key("l", "linear or log loss", lambda s: s.lab.show(log=not s.lab.setup.log)),
        _lab("i", "all about this run", exports.show_details),
        _lab("y", "predict for values you type", dialogs.ask_prediction),
        _key("u", "braille or block dots", _switch_dots),
    ],
    "Your own": [
        _lab("o", "open a formula or a file", dialogs.ask_problem),
        _lab("C", "choose the columns", dialogs.choose_columns),
        _lab("G", "check a hand-made gradient", dialogs.ask_gradient),
        _lab("x", "export steps or command", exports.choose_export),
    ],
    "Lessons": [
        _key(". pagedown", "next page", lambda s: turn_page(s, 1)),
        _key(", pageup", "previous page", lambda s: turn_page(s, -1)),
        _key("down j", "scroll down, or next choice", lambda s: s.laid_out().move(1)),
        _key("up k", "scroll up, or choice before", lambda s: s.laid_out().move(-1)),
        _key("enter", "answer (or 1-9), else read on", lambda s: s.enter()),
        _key("h", "a hint", _hint),
        _key("g", "write or grade the exercise", contents.grade_exercise),
        _key("]", "next lesson", lambda s: _turn_lesson(s, 1)),
        _key("[", "previous lesson", lambda s: _turn_lesson(s, -1)),
        _key("t", "contents", contents.show_contents),
        _key("z tab", "zoom: panel, text, both", _zoom),
    ],
    "Anywhere": [
        _key("?", "all keys", _show_help),
        _key("escape", "cancel", lambda s: s.cancel()),
        _key("ctrl+l", "redraw", _by_terminal),
        _key("ctrl+z", "suspend; fg returns", _by_terminal),
        _key("q ctrl+c", "quit", lambda s: s.quit()),
    ],
}
BY_KEY = {key: binding for group in GROUPS.values() for binding in group for key in binding.keys}


def _help(width: int, lessons: bool) -> list[Line]:
    """The groups, dealt into as many columns as fit."""
    stacks: list[list[Line]] = [[] for _ in range(max((width + 1) // (_COLUMN + 1), 1))]
    order = sorted(GROUPS, key=lambda name: name != ("Lessons" if lessons else "The run"))
    for name in order if lessons else [name for name in order if name != "Lessons"]:
        stack = min(stacks, key=len)
        room = max(width_of([(binding.label, "")]) for binding in GROUPS[name]) + 1
        stack += [[], [(name, "bold")]] if stack else [[(name, "bold")]]
        for binding in GROUPS[name]:
            does = wrap([(binding.does, "")], _COLUMN - room)
            stack += hang(fit([(binding.label, KEY)], room), does)
    return [
        [span for stack in stacks for span in fit((stack + [[]] * 99)[row], _COLUMN + 1)]
        for row in range(max(map(len, stacks)))
    ]
