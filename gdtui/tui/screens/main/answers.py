"""Answering the open card by keys and clicks. It goes by what the card offers, not by its kind."""

from dataclasses import dataclass, replace

from gdtui.lab.setup import Setup
from gdtui.tui.screens.actions import WHILE_TYPING
from gdtui.tui.screens.dialogs import Prompt
from gdtui.tui.screens.main import contents
from gdtui.tui.screens.main.state import State

# Hint, step and quit. They work even where a formula could begin with one of them.
_NEVER_OPENERS = ("h", "n", "q")


@dataclass(frozen=True)
class EarlierKey:
    """A key pressed on a question that the next may belong to, and how things stood before it.

    `-` and `.` are keys of their own, but a digit straight after shows that they began -3 or .5.
    A digit gives a choice at once, so an Enter straight after has nothing left to do.
    """

    typed: str
    at: float
    place: tuple[int, int]
    setup: Setup


class Answering:
    def __init__(self, state: State) -> None:
        self._state = state
        self._earlier: EarlierKey | None = None
        # The task that the last key warned of skipping.
        self._warned_of: str | None = None

    def take_key(self, key: str) -> bool:
        """Whether the key answered a question, or began to."""
        state, study = self._state, self._state.in_course
        self._warned_of = self._warned_of if key == "enter" else None
        here = EarlierKey(
            key, state.clock(), (study.lesson_index, study.page_index), state.lab.setup
        )
        earlier, self._earlier = self._earlier, None
        if earlier and here.at - earlier.at >= WHILE_TYPING:
            earlier = None
        if earlier and earlier.typed.isdecimal():
            if key == "enter":
                return True
            earlier = None
        openers = set(state.card.openers if state.card else "").difference(_NEVER_OPENERS)
        begins = key.isdecimal() or key in openers
        if earlier and (key.isdecimal() or (begins and earlier.typed == "-")):
            if here.place != earlier.place:
                study.open(*earlier.place)
            state.lab.become(earlier.setup)
            self._ask(earlier.typed + key)
        elif earlier and earlier.typed + key == "-.":
            self._earlier = replace(earlier, typed="-.", at=here.at)
        elif not (card := state.card) or not (card.entry or card.options):
            return False
        elif card.entry and key in ("-", "."):
            self._earlier = here
        elif card.entry and begins:
            self._ask(key)
        elif key.isdecimal() and 1 <= int(key) <= len(card.options):
            self._earlier = None if card.many else here
            self._pick(int(key) - 1)
        return begins

    def _ask(self, typed: str = "") -> None:
        study = self._state.in_course
        if card := study.card:
            self._state.show_text()
            self._state.dialog = Prompt(card.entry, study.give, text=typed, is_answer=True)

    def _pick(self, index: int) -> None:
        reader = self._state.laid_out()
        reader.cursor = index
        reader.show_open_card()
        self._state.in_course.pick(index)

    def tick_option(self) -> None:
        if (reader := self._state.laid_out()).show_open_card():
            self._pick(reader.cursor)

    def click(self, row: int) -> None:
        reader, card = self._state.laid_out(), self._state.card
        if (index := reader.option_at(row)) is not None:
            self._pick(index)
        elif card and card.entry and reader.is_on_open_card(row):
            self._ask()

    def enter(self) -> None:
        state, study, card = self._state, self._state.in_course, self._state.card
        if card and (card.entry or card.options):
            state.show_text()
            was_in_view = state.laid_out().show_open_card()
            if card.entry:
                self._ask()
            elif was_in_view and card.many:
                study.submit()
            elif was_in_view:
                self._pick(state.laid_out().cursor)
        elif card and study.task_is_open and card.id != self._warned_of:
            self._warned_of = card.id
            state.laid_out().show_open_card()
            state.notice = "The task is still open: h gives a hint, and Enter again skips it."
        elif not card and state.zoom != "panel" and (reader := state.laid_out()).has_more:
            reader.scroll(reader.height - 3)
        else:
            contents.turn_page(state, 1)
