"""What a controller can ask for: a prompt, a menu, a search or a sheet. Each is plain data."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from gdtui.text.lines import Line, plain


@dataclass(eq=False)
class Prompt:
    """It stays open, with the message, if `submit` raises InputError."""

    title: str
    submit: Callable[[str], object]
    advice: str = ""
    text: str = ""
    complete: Callable[[str], str] | None = None
    error: str = ""
    # It answers the text, so it stands under that, and leaves the panel in view.
    is_answer: bool = False


@dataclass
class Option:
    """One that cannot be picked is a heading or a gap."""

    label: Line
    pick: Callable[[], object] | None = None
    # These keys change an option in place, and Enter then confirms the whole menu.
    marks: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    # Shown under the menu while the cursor is on this option.
    detail: str = ""

    @property
    def line(self) -> Line:
        return [(" ", ""), *self.label] if self.pick else self.label

    @property
    def name(self) -> str:
        """What is typed to jump to it."""
        return "" if self.marks else re.sub(r"^\W+", "", plain(self.label).casefold())


@dataclass(eq=False)
class Menu:
    title: str
    options: Sequence[Option]
    cursor: int = 0
    hints: Sequence[tuple[str, str]] = (("↑/↓", "move"), ("enter", "choose"), ("esc", "back"))
    closers: Sequence[str] = ()
    # The letters typed since the cursor was last moved by an arrow.
    typed: str = field(default="", init=False)

    def __post_init__(self) -> None:
        self.move(0)

    @property
    def current(self) -> Option | None:
        return self.options[self.cursor] if self.options else None

    def move(self, by: int) -> None:
        self.typed = ""
        if pickable := [index for index, option in enumerate(self.options) if option.pick]:
            place = sum(index < self.cursor for index in pickable) + by
            self.cursor = pickable[min(max(place, 0), len(pickable) - 1)]

    def jump(self, letter: str) -> None:
        """To the option whose name is being typed, or else to the next that begins with this."""
        if self.is_spelling(letter):
            self.typed += letter.casefold()
            self.cursor = min(self._named(self.typed), key=lambda index: index < self.cursor)
        else:
            self.typed, named = letter.casefold(), self._named(letter.casefold())
            self.cursor = min(named, key=lambda index: index <= self.cursor, default=self.cursor)

    def is_spelling(self, key: str) -> bool:
        """Whether the key carries on a name, and so is no command."""
        is_letter = len(key) == 1 and key != " "
        return bool(self.typed and is_letter and self._named(self.typed + key.casefold()))

    def _named(self, start: str) -> list[int]:
        return [k for k, own in enumerate(self.options) if own.pick and own.name.startswith(start)]


@dataclass(eq=False)
class Search(Menu):
    """A menu whose options follow what is typed."""

    find: Callable[[str], Sequence[Option]] = field(kw_only=True)


@dataclass(eq=False)
class Sheet:
    """Text to read. Any key that does not scroll it puts it away."""

    title: str
    content: Callable[[int], list[Line]]


class Workspace(ABC):
    """It covers the panes and takes every key, as an editor does. It brings its own widget."""

    hints: ClassVar[Sequence[tuple[str, str]]]

    @abstractmethod
    def make_box(self) -> Any:
        """A widget with the methods by which a screen drives its DialogBox."""


Dialog = Prompt | Menu | Sheet | Workspace
