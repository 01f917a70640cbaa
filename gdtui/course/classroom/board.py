"""What the teacher's board shows at one moment: plain data, for the screen, a pipe and JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gdtui.course.classroom.cohort import Cohort, words
from gdtui.course.classroom.handed_in import HandIn, Key
from gdtui.course.progress.ledger import SECONDS_OF_A_BREAK
from gdtui.text import count
from gdtui.text.lines import columns, shortened

# Someone who has tried nothing counts as stuck after this long on a page with an open item.
_SECONDS_TO_READ_A_PAGE = 300
_WRONG_ANSWERS_SHOWN = 8
_HIDDEN_NAME = "·····"


class Whereabouts(NamedTuple):
    who: str
    done: int
    total: int
    idle_seconds: int
    has_left: bool = False
    lesson: str | None = None
    lesson_number: int | None = None
    page: int | None = None
    page_title: str | None = None

    @property
    def is_away(self) -> bool:
        return self.has_left or self.idle_seconds > SECONDS_OF_A_BREAK

    @property
    def last_active(self) -> str:
        return "left" if self.has_left else duration(self.idle_seconds)

    @property
    def place(self) -> str:
        return f"{self.lesson_number}:{self.page}" if self.lesson_number else "-"


class Stuck(NamedTuple):
    who: str
    seconds: int
    lesson: str
    item: str
    place: str
    prompt: str
    attempts: int
    hints: int

    @property
    def effort(self) -> str:
        tries = f"{self.attempts} {'try' if self.attempts == 1 else 'tries'}"
        return f"{tries}, {count(self.hints, 'hint')}" if self.hints else tries


class WrongAnswer(NamedTuple):
    answer: str
    learners: int


class ItemInHand(NamedTuple):
    lesson: str
    item: str
    prompt: str
    solved: int
    shown: int
    trying: int
    wrong: list[WrongAnswer]


class Board(NamedTuple):
    course: str | None
    learners: list[Whereabouts]
    stuck: list[Stuck]  # the longest first
    question: ItemInHand | None


def board_of(
    cohort: Cohort | None, now: float, chosen: Key | None = None, hide_names: bool = False
) -> Board:
    """The question in hand is the `chosen` one, or else the one that most learners are at."""
    if cohort is None:
        return Board(None, [], [], None)
    total, learners, present = sum(cohort.totals.values()), [], []
    stuck: list[Stuck] = []
    for name, record in cohort.learners:
        idle, who = max(int(now - record.modified), 0), _HIDDEN_NAME if hide_names else name
        row = Whereabouts(who, record.done.total(), total, idle, record.has_left)
        if (at := record.position) and (number := cohort.number_of(at.lesson)):
            row = row._replace(
                lesson=at.lesson, lesson_number=number, page=at.page, page_title=words(at.title)
            )
        learners.append(row)
        if not row.is_away:
            present.append(record)
            stuck += _stuck(record, row)
    if hide_names:  # The order of the names would give them away.
        learners.sort(key=lambda row: (row.lesson_number or 0, row.page or 0, row.done))
    stuck.sort(key=lambda each: -each.seconds)
    key = chosen or _most_visited(present) or _most_missed(cohort.records)
    return Board(cohort.course, learners, stuck, key and _in_hand(cohort, key))


def _stuck(record: HandIn, row: Whereabouts) -> Iterator[Stuck]:
    at = record.position
    if not at or not (entry := record.entries.get((at.lesson, at.item))):
        return
    has_tried = entry.attempts or entry.hints
    seconds = row.idle_seconds + (at.seconds_on_item if has_tried else at.seconds_on_page)
    if has_tried or seconds >= _SECONDS_TO_READ_A_PAGE:
        what = (at.lesson, at.item, row.place, words(entry.prompt))
        yield Stuck(row.who, seconds, *what, entry.attempts, entry.hints)


def _most_visited(records: list[HandIn]) -> Key | None:
    """Those who have finished a page count for its last item, so it stays on the board."""
    positions = [record.position for record in records if record.position]
    keys = Counter((at.lesson, at.item or at.items[-1]) for at in positions if at.items)
    return max(sorted(keys), key=keys.__getitem__, default=None)


def _most_missed(records: list[HandIn]) -> Key | None:
    keys = Counter(key for record in records for key in record.missed)
    return max(keys, key=keys.__getitem__, default=None)


def _in_hand(cohort: Cohort, key: Key) -> ItemInHand:
    entries = [record.entries[key] for record in cohort.records if key in record.entries]
    states = Counter(e.state for e in entries if e.state != "open" or e.attempts or e.hints)
    wrong = cohort.wrong_answers(key).most_common(_WRONG_ANSWERS_SHOWN)
    counts = (states["solved"], states["shown"], states["open"])
    return ItemInHand(*key, cohort.prompt(key), *counts, [WrongAnswer(*each) for each in wrong])


def duration(seconds: int) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"


def as_json(board: Board) -> dict[str, object]:
    question = board.question
    return {
        "course": board.course,
        "learners": [row._asdict() for row in board.learners],
        "stuck": [each._asdict() for each in board.stuck],
        "question": question
        and question._asdict() | {"wrong": [each._asdict() for each in question.wrong]},
    }


def as_text(board: Board) -> list[str]:
    if board.course is None:
        return ["Nobody has joined yet."]
    rows = [("learner", "place", "page", "done", "last active")]
    rows += [
        (
            shortened(row.who, 24),
            row.place,
            shortened(row.page_title or "", 26),
            f"{row.done}/{row.total}",
            row.last_active,
        )
        for row in board.learners
    ]
    lines = [f"{shortened(board.course, 60)}: {count(len(board.learners), 'learner')}", ""]
    lines += [*columns(rows, left=3), "", "Stuck longest" if board.stuck else "Nobody is stuck."]
    for each in board.stuck:
        lines.append(f"  {shortened(each.who, 40)}: {duration(each.seconds)}, {each.effort}")
        lines.append(shortened(f"      {each.place} {each.prompt}", 80))
    if question := board.question:
        lines += ["", shortened(f"In hand: {question.lesson}/{question.item}", 80)]
        lines.append(shortened(f"  {question.prompt}", 80))
        lines.append(
            f"  {question.solved} solved, {question.shown} shown, {question.trying} trying"
        )
        lines += [shortened(f"  {count(n, 'learner')}: {text}", 80) for text, n in question.wrong]
    return lines
