"""Prompts, menus and sheets. Each is plain state that changes with the key that it is given,
so keys that arrive in one bunch go where they were meant to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gdtui.errors import InputError
from gdtui.text import safe, shown
from gdtui.text.lines import Line, fit, plain, width_of, wrap
from gdtui.text.palette import BAD, FAINT, KEY

_LONGEST_INPUT = 4_000
_MOVES = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": 10, "pageup": -10}
_MOVES |= {"end": 10**6, "home": -(10**6)}


def key_hints(pairs: Sequence[tuple[str, str]]) -> Line:
    return [span for key, does in pairs for span in ((f" {key}", KEY), (f" {does} ", ""))]


def rule(title: str, width: int, note: str = "") -> Line:
    head: Line = [("── ", FAINT), (title, "bold"), (f" {note} " if note else " ", FAINT)]
    return fit([*head, ("─" * max(width - width_of(head), 0), FAINT)], width)


def message_lines(message: str, style: str, width: int) -> list[Line]:
    """Lines after the first may point at a place in a formula, so they are never re-flowed."""
    first, *pointing = message.split("\n")
    lines = wrap([(first, style)], width - 2)
    skip = max(len(pointing[-1].rstrip()) - width + 12, 0) if pointing else 0
    return [[(" ", ""), *line] for line in lines + [[(row[skip:], "")] for row in pointing]]


class Overlay(ABC):
    """It is drawn over the bottom of the screen, and takes every key while it is open."""

    @abstractmethod
    def press(self, key: str) -> bool:
        """Whether to stay open."""

    @abstractmethod
    def lines(self, width: int, height: int) -> list[Line]: ...


@dataclass
class Prompt(Overlay):
    label: str
    submit: Callable[[str], None]
    advice: str = ""
    text: str = ""
    complete: Callable[[str], str] | None = None
    error: str = ""
    after_cursor: str = ""

    def press(self, key: str) -> bool:
        if key == "enter":
            return self._submit()
        before, after = self.text, self.after_cursor
        self.text, self.after_cursor = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", before + after),
            "end": (before + after, ""),
            "ctrl+u": ("", after),
        }.get(key, (before, after))
        if key == "tab" and self.complete:
            self.text = self.complete(before)
        elif len(key) == 1:
            self.insert(key)
        return key != "escape"

    def insert(self, text: str) -> None:
        self.text = (self.text + safe(text).replace("\n", " "))[:_LONGEST_INPUT]

    def _submit(self) -> bool:
        try:
            if typed := (self.text + self.after_cursor).strip():
                self.submit(typed)
        except InputError as error:
            self.error = str(error)
            return True
        return False

    def lines(self, width: int, height: int) -> list[Line]:
        said = (self.error, BAD) if self.error else (self.advice, "")
        above = message_lines(*said, width) if said[0] else []
        before = shown(self.text)[-width:]
        while before and width_of([(before, "")]) > width - 8:
            before = before[1:]
        entry: Line = [(" ▸ ", KEY), (before, "bold"), (self.after_cursor[:1] or " ", "reverse")]
        entry.append((self.after_cursor[1:], "bold"))
        return [rule(self.label, width, "Enter accepts, Esc cancels"), *above, entry][-height:]


@dataclass
class Option:
    label: Line
    pick: Callable[[], None] | None = None
    # These keys change an option in place, and Enter then confirms the whole menu.
    marks: Mapping[str, Callable[[], None]] = field(default_factory=dict)

    @property
    def initial(self) -> str:
        """The key that jumps to it."""
        return "" if self.marks else next(filter(str.isalnum, plain(self.label).casefold()), "")


@dataclass
class Menu(Overlay):
    title: str
    options: Callable[[], list[Option]]
    cursor: int = 0
    hints: Sequence[tuple[str, str]] = (("↑/↓", "move"), ("enter", "choose"), ("esc", "back"))
    closers: Sequence[str] = ()
    top: int = 0

    def press(self, key: str) -> bool:
        options = self.options()
        pickable = [index for index, option in enumerate(options) if option.pick]
        if key in _MOVES and pickable:
            at = sum(index < self.cursor for index in pickable) + _MOVES[key]
            self.cursor = pickable[min(max(at, 0), len(pickable) - 1)]
        elif key not in options[self.cursor].marks:
            named = [index for index in pickable if options[index].initial == key.casefold()]
            self.cursor = min(named, key=lambda index: index <= self.cursor, default=self.cursor)
        option = options[self.cursor]
        if key in option.marks:
            option.marks[key]()
        elif key in ("enter", " "):
            if option.pick:
                option.pick()
            return False
        return key not in ("escape", *self.closers)

    def lines(self, width: int, height: int) -> list[Line]:
        options, room = self.options(), max(height - 2, 1)
        self.top = max(min(self.top, self.cursor - 1), self.cursor - room + 1, 0)
        rows: list[Line] = []
        for index, option in enumerate(options[self.top : self.top + room], self.top):
            here = index == self.cursor and option.pick
            label = [(text, KEY) for text, _ in option.label] if here else option.label
            rows.append([(" ▸ " if here else "   ", KEY), *label])
        more = "more below" if self.top + room < len(options) else ""
        return [rule(self.title, width, more), *rows, key_hints(self.hints)]


@dataclass
class Sheet(Overlay):
    """Text to read. Any key that does not scroll it puts it away."""

    title: str
    content: Callable[[int], list[Line]]
    top: int = 0
    _lines: dict[int, list[Line]] = field(default_factory=dict)

    def press(self, key: str) -> bool:
        self.top = max(self.top + _MOVES.get(key, 0), 0)
        return key in _MOVES

    def lines(self, width: int, height: int) -> list[Line]:
        if width not in self._lines:
            self._lines = {width: self.content(width - 2)}
        lines, room = self._lines[width], max(height - 2, 1)
        self.top = min(self.top, max(len(lines) - room, 0))
        rows = [[(" ", ""), *line] for line in lines[self.top : self.top + room]]
        scrolls = [("↑/↓", "scroll")] if len(lines) > room else []
        more = "more below" if self.top + room < len(lines) else ""
        hints = key_hints([*scrolls, ("esc", "back"), ("q", "quit")])
        return [rule(self.title, width, more), *rows, hints]
