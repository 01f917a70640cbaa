"""Answering the open question with the keys."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gdtui.course.card import Card
from gdtui.lab.setup import Setup
from gdtui.tui.classic.overlays import Prompt

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session

# Seconds. Nobody reads a new page's question as quickly as this.
_WHILE_TYPING = 0.8


@dataclass(frozen=True)
class Lead:
    """A key pressed on a question that the next may belong to, and how things stood before it.

    `-` and `.` are keys of their own, but a digit straight after shows that they began -3 or .5.
    A digit gives a choice at once, so an Enter straight after has nothing left to do.
    """

    typed: str
    at: float
    question: Card
    place: tuple[int, int]
    setup: Setup


def ask_number(session: "Session", question: Card, typed: str = "") -> None:
    study = session.in_course
    session.overlay = Prompt(question.entry, study.give, text=typed)


def take_key(session: "Session", key: str) -> bool:
    """Whether the key answered a question, or began to."""
    study, now, lead = session.in_course, session.clock(), session.lead
    lead = lead if lead and now - lead.at < _WHILE_TYPING else None
    question, place = study.card, (study.lesson_index, study.page_index)
    session.lead = None
    if lead and lead.question.options:
        if key == "enter":
            return True
        lead = None
    if lead and key.isdecimal():
        if place != lead.place:
            study.open(*lead.place)
        session.lab.become(lead.setup)
        ask_number(session, lead.question, lead.typed + key)
    elif not question or not (question.options or question.entry):
        return False
    elif key.isdecimal() and not question.options:
        ask_number(session, question, key)
    elif key.isdecimal() and 1 <= int(key) <= len(question.options):
        study.pick(int(key) - 1)
        session.lead = None if question.many else Lead(key, now, question, place, session.lab.setup)
    elif lead and lead.typed + key == "-.":
        session.lead = Lead("-.", now, question, place, lead.setup)
    elif key in ("-", ".") and not question.options:
        session.lead = Lead(key, now, question, place, session.lab.setup)
    return key.isdecimal()
