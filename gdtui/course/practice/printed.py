"""Practice as plain text, for pipes and screen readers."""

from collections.abc import Iterable, Iterator

from gdtui.common.errors import InputError
from gdtui.course.items.card import Note
from gdtui.course.practice.session import Practice
from gdtui.plots.picture import Space
from gdtui.plots.printed import as_text
from gdtui.text.lines import plain
from gdtui.text.markdown import render
from gdtui.text.palette import PLAIN_LOOK

_PICTURE_SIZE = (70, 12)
_HOW = "Type an answer on one line. h gives a hint, an empty line skips, and q ends."


def _prose(markdown: str, width: int) -> list[str]:
    return [plain(line).rstrip() for line in render(markdown, width)]


def _asked(practice: Practice, width: int) -> str:
    drill = practice.drill
    lines = ["", f"Drill {len(practice.asked)}: {practice.title}", ""]
    if drill.needs_picture:
        space = Space(min(width - 2, _PICTURE_SIZE[0]), _PICTURE_SIZE[1], PLAIN_LOOK)
        lines += as_text(drill.picture(space, "", False))
    return "\n".join([*lines, *_prose(drill.item.in_print(), width)])


def worksheet(practice: Practice, drills: int, width: int) -> Iterator[str]:
    """The answers come last."""
    answers = []
    for number in range(1, drills + 1):
        yield _asked(practice, width)
        answers.append(f"**{number}.** {practice.drill.item.solution()}")
        practice.next()
    yield "\n".join(["", "Answers", "", *_prose("\n\n".join(answers), width)])


def conversation(practice: Practice, typed: Iterable[str], width: int) -> Iterator[str]:
    """What to print, before and after each typed line. A missed drill shows its answer at once."""
    yield "\n".join(_prose(_HOW, width))
    yield _asked(practice, width)
    for line in map(str.strip, typed):
        if line.casefold() in ("q", "quit"):
            break
        try:
            notes = _answered(practice, line) if line else []
        except InputError as error:
            yield str(error)
            continue
        if notes:
            yield "\n".join(row for note in notes for row in _prose(_labelled(note), width))
        if practice.done or not line:
            practice.next()
            yield _asked(practice, width)
    yield f"\n{practice.summary}."


def _answered(practice: Practice, line: str) -> list[Note]:
    before = practice.card
    if line == "h":
        practice.hint()
    elif not before.options:
        practice.give(line)
    elif line.isdecimal() and 1 <= int(line[:3]) <= len(before.options):
        practice.pick(int(line[:3]) - 1)
    else:
        raise InputError(f"Type a number from 1 to {len(before.options)}.")
    notes = [n for n in practice.card.notes if n.tone == "wrong" or n not in before.notes]
    if practice.is_missed and not practice.done:
        practice.reveal()
        notes += practice.card.notes
    if practice.card.state == "solved":
        notes.insert(0, Note("help", "Right."))
    return notes


def _labelled(note: Note) -> str:
    return {"hint": "Hint: ", "wrong": "Wrong. ", "right": "The answer: "}.get(
        note.tone, ""
    ) + note.text
