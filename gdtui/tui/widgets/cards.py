"""A question, a task or an exercise as lines in a frame of its own."""

from functools import lru_cache
from typing import NamedTuple

from gdtui.course.items.card import Card, CardGoal, CardOption
from gdtui.text import character_set
from gdtui.text.lines import Line, fit, hang, width_of, wrap
from gdtui.text.markdown import render
from gdtui.text.palette import ACCENT, BAD, BORDER, FAINT, GOOD, KEY, TEAL

# In a narrower column the frame has no sides, which leaves four more cells for words.
_WIDTH_FOR_SIDES = 34
_WIDTH_FOR_KEYS = 25
_TITLES = {"solved": "✓ {title}", "shown": "◐ {title}, shown", "open": "{title}"}
_NOTE_MARKS: dict[str, Line] = {
    "wrong": [("✗ ", BAD)],
    "warning": [("! ", BAD)],
    "right": [("▸ ", GOOD)],
}


class CardLines(NamedTuple):
    lines: list[Line]
    option_rows: list[range]
    # Where the newest thing on the card begins.
    news_row: int


@lru_cache(maxsize=256)
def _rendered(markdown: str, width: int, characters: object) -> list[Line]:
    return render(markdown, width)


def prose(markdown: str, width: int, style: str = "") -> list[Line]:
    lines = _rendered(markdown, width, character_set())
    return [[(text, own or style) for text, own in line] for line in lines] if style else lines


def one_row(markdown: str, style: str = "") -> Line:
    return next(iter(prose(markdown, 1000, style)), [])


def card_lines(card: Card, width: int, cursor: int | None = 0) -> CardLines:
    """`cursor` is the option to point at, or None if the card does not have the keys."""
    has_sides = width >= _WIDTH_FOR_SIDES
    room = width - 4 if has_sides else width
    body, option_rows, news_row = list(prose(card.prompt, room)), [], 0
    if body and (card.options or card.conditions):
        body.append([])
    for index, option in enumerate(card.options):
        first = len(body) + 1
        body += _option(option, index, room, index == cursor, card.many)
        option_rows.append(range(first, len(body) + 1))
    for goal in card.conditions:
        body += _goal(goal, room)
    for note in card.notes:
        if body:
            body.append([])
        news_row = news_row if note.tone == "help" else len(body) + 1
        mark = _NOTE_MARKS.get(note.tone, [])
        text = f"**Hint** {note.text}" if note.tone == "hint" else note.text
        body += hang(mark, prose(text, room - width_of(mark), FAINT if note.tone == "help" else ""))
    edge = TEAL if card.state != "open" else BORDER if cursor is None else ACCENT
    title = _TITLES[card.state].format(title=card.title)
    heading: Line = [(f" {title} ", f"bold {FAINT if edge == BORDER else edge}")]
    hint: Line = [(" h", KEY), (" hint ", FAINT)] if card.has_hint and cursor is not None else []
    if card.entry and card.state == "open" and cursor is not None and width >= _WIDTH_FOR_KEYS:
        hint = [(" enter", KEY), (" answer ", FAINT), *hint]
    corners = "╭╮╰╯" if has_sides else "────"
    top = [(corners[0] + "─", edge), *heading]
    top.append(("─" * (width - width_of(top) - 1) + corners[1], edge))
    bottom = [(corners[2] + "─" * (width - width_of(hint) - 3), edge), *hint]
    bottom.append(("─" + corners[3], edge))
    if has_sides:
        body = [[("│ ", edge), *fit(line, room), (" │", edge)] for line in body]
    return CardLines([top, *body, bottom], option_rows, news_row)


def _option(option: CardOption, index: int, width: int, is_here: bool, many: bool) -> list[Line]:
    style = KEY if is_here else FAINT if option.ruled_out else ""
    number = ("✗ ", BAD) if option.ruled_out else (f"{index + 1} ", style or FAINT)
    marker: Line = [("▸" if is_here else " ", KEY), number]
    if many:
        marker.append(("[✓] ", GOOD) if option.ticked else ("[ ] ", FAINT))
    return hang(marker, prose(option.text, width - width_of(marker), style))


def _goal(goal: CardGoal, width: int) -> list[Line]:
    """The present value has a row of its own if a longer one might not fit, so nothing jumps."""
    lines = wrap([(goal.text, "")], width - 2)
    if goal.now:
        now: Line = [("now ", FAINT), (goal.now, "bold")]
        if width_of(lines[-1]) + max(width_of(now), 13) + 4 <= width:
            lines[-1] = [*lines[-1], ("  ", ""), *now]
        else:
            lines += wrap(now, width - 2)
    return hang([("✓ ", GOOD) if goal.met else ("○ ", FAINT)], lines)
