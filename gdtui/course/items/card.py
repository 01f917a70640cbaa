"""An item as plain data for the screen, which therefore needs to know no kind of item."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class CardOption(NamedTuple):
    text: str
    ticked: bool = False
    ruled_out: bool = False


class CardGoal(NamedTuple):
    """One condition of a task, in plain text, with the present value if that may be shown."""

    text: str
    now: str
    met: bool


class Note(NamedTuple):
    tone: Literal["help", "hint", "wrong", "warning", "right"]
    text: str


@dataclass(frozen=True)
class Card:
    """The prompt, the options and the notes are Markdown."""

    id: str
    title: str
    state: Literal["open", "solved", "shown"]
    prompt: str
    options: tuple[CardOption, ...] = ()
    # Several options may be ticked, and are then given together.
    many: bool = False
    # The label of the line to type an answer in; empty if the card takes no text.
    entry: str = ""
    # The characters, besides digits, that an answer is likely to begin with.
    openers: str = ""
    conditions: tuple[CardGoal, ...] = ()
    notes: tuple[Note, ...] = ()
    has_hint: bool = False
    exercise: str = ""
