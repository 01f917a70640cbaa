"""The lines of the board's four panes."""

from collections import Counter
from collections.abc import Mapping, Sequence

from gdtui.course.classroom.board import ItemInHand, Stuck, Whereabouts, duration
from gdtui.course.classroom.cohort import words
from gdtui.text.lines import Line, fit, spread, width_of, wrap
from gdtui.text.palette import ACCENT, BAD, BLUE, BORDER, FAINT, GOOD, ORANGE, TEAL

_LONG_STUCK = 180  # seconds
_LONGEST_NAME = 24


def _bar(value: int, most: int, width: int, style: str) -> Line:
    """Anything above zero shows."""
    length = min(max(round(width * value / max(most, 1)), value > 0), width)
    return [("■" * length, style), (" " * (width - length), "")]


def lesson_lines(
    titles: Mapping[str, str], learners: Sequence[Whereabouts], width: int, height: int
) -> list[Line]:
    """A bar for each lesson, or for each page where there is room."""
    present = [row for row in learners if not row.is_away] or learners
    lessons = Counter(row.lesson for row in present)
    pages = Counter((row.lesson, row.page or 0, row.page_title or "") for row in present)
    occupied = [lesson for lesson in titles if lessons[lesson]]
    # The fullest lessons are shown page by page, for as long as there is room.
    spare, opened = height - len(occupied), set()
    for lesson in sorted(occupied, key=lambda lesson: -lessons[lesson]):
        if (needed := sum(page[0] == lesson for page in pages)) <= spare:
            spare -= needed
            opened.add(lesson)
    label, most = min(width * 3 // 5, 34), max(lessons.values(), default=0)

    def line(text: str, learners: int, style: str, colour: str) -> Line:
        bar = _bar(learners, most, width - label - 5, colour)
        return [*fit([(text, style)], label), (f"{learners:4} ", style), *bar]

    lines = []
    for number, (lesson, title) in enumerate(titles.items(), 1):
        if lessons[lesson]:
            lines.append(line(f"{number:2} {words(title)}", lessons[lesson], "bold", BLUE))
        for page in sorted(page for page in pages if page[0] == lesson in opened):
            lines.append(line(f"  {page[1]:2} {page[2]}", pages[page], FAINT, BORDER))
    return lines


def learner_lines(learners: Sequence[Whereabouts], width: int, visible: range) -> list[Line]:
    """Only the `visible` rows are filled in, because a class may have hundreds."""
    longest = max((width_of([(row.who, "")]) for row in learners), default=0)
    name = min(longest, _LONGEST_NAME, width - 20)
    lines: list[Line] = [[] for _ in learners]
    for index, row in enumerate(learners):
        if index in visible:
            style = FAINT if row.is_away else ""
            title = f" {row.page_title}" if row.page_title and width - name > 32 else ""
            left = [*fit([(row.who, style)], name), (f" {row.place:>5}", style or BLUE)]
            done = (f" {row.done:3}/{row.total}", style or TEAL)
            right = [done, (f"{row.last_active:>7}", FAINT)]
            lines[index] = spread([*left, (title, style)], right, width)
    return lines


def stuck_lines(stuck: Sequence[Stuck], width: int, height: int) -> list[Line]:
    if not stuck:
        return [[("✓ Nobody is stuck.", GOOD)]]
    lines: list[Line] = []
    for each in stuck[: max(height // 2, 1)]:
        waited = (f"{duration(each.seconds):>6} ", BAD if each.seconds >= _LONG_STUCK else ACCENT)
        lines.append(spread([waited, (each.who, "bold")], [(f" {each.effort}", FAINT)], width))
        lines.append(fit([(f"{each.place:>6} ", BLUE), (each.prompt, FAINT)], width))
    return lines


def question_lines(question: ItemInHand | None, width: int, height: int) -> list[Line]:
    if question is None:
        return [[("Nobody has reached a question yet.", FAINT)]]
    prompt = wrap([(question.prompt, "")], width)
    rows = max(height - 2 - len(question.wrong), 2)
    if len(prompt) > rows:
        prompt[rows - 1 :] = [fit([*prompt[rows - 1], (" ", ""), *prompt[rows]], width)]
    counts: Line = [
        (f"✓ {question.solved} solved", GOOD),
        (f"  ○ {question.trying} trying", ACCENT),
    ]
    counts += [(f"  {question.shown} shown", FAINT)] if question.shown else []
    lines = [*prompt, [], counts]
    if question.wrong and len(lines) + len(question.wrong) + 2 <= height:
        lines += [[], [("Commonest wrong answers", "bold")]]
    most = question.wrong[0].learners if question.wrong else 0
    for answer, learners in question.wrong[: height - len(lines)]:
        bar = _bar(learners, most, width // 4, ORANGE)
        lines.append(fit([(f"✗{learners:3} ", BAD), *bar, (f" {answer}", "")], width))
    return lines
