"""A class's reports: the printed table, the CSV of items, and the gradebook."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gdtui.course.classroom.cohort import Cohort, words
from gdtui.course.classroom.handed_in import HandIn, Key
from gdtui.text import count
from gdtui.text.lines import columns, shortened

_WRONG_ANSWERS_SHOWN = 10

Row = list[str | float]


def describe(cohort: Cohort) -> list[str]:
    numbers = [str(number) for number in range(1, len(cohort.lessons) + 1)]
    rows = [["lesson", *numbers, "done", "shown"]]
    for name, record in cohort.learners:
        shown = sum(entry.state == "shown" for entry in record.entries.values())
        by_lesson = [str(record.done[lesson] or ".") for lesson in cohort.lessons]
        rows.append([shortened(name, 40), *by_lesson, str(record.done.total()), str(shown)])
    totals = [cohort.totals[lesson] for lesson in cohort.lessons]
    rows.append(["out of", *map(str, totals), str(sum(totals)), ""])
    titles = [shortened(words(title), 70) for title in cohort.lessons.values()]
    return [
        f"{shortened(cohort.course, 60)}: {count(len(cohort.learners), 'learner')}",
        "",
        *columns(rows, left=1),
        "",
        *columns(list(zip(numbers, titles, strict=True)), left=2),
        "",
        *_wrong_answers(cohort),
        *_practice(cohort),
    ]


def _wrong_answers(cohort: Cohort) -> Iterator[str]:
    everything = Counter(
        {
            (key, answer): n
            for key in cohort.items
            for answer, n in cohort.wrong_answers(key).items()
        }
    )
    yield "Commonest wrong answers" if everything else "No wrong answers."
    for (key, answer), learners in everything.most_common(_WRONG_ANSWERS_SHOWN):
        yield shortened(f"  {count(learners, 'learner')}: {answer}", 80)
        yield shortened(f"      {key[0]}/{key[1]}: {cohort.prompt(key)}", 80)


def _practice(cohort: Cohort) -> list[str]:
    topics: dict[str, Counter[str]] = {}
    for record in cohort.records:
        for topic, right, asked in record.practice:
            topics.setdefault(topic, Counter()).update(learners=1, right=right, asked=asked)
    headings = ("learners", "right", "asked")
    rows = [[shortened(t, 50), *(str(sums[h]) for h in headings)] for t, sums in topics.items()]
    return ["", *columns([["Practice", *headings], *rows], left=1)] if rows else []


def item_rows(cohorts: Sequence[Cohort]) -> Iterator[Row]:
    """A row for each item and a column for each learner."""
    everyone = [(cohort, *learner) for cohort in cohorts for learner in cohort.learners]
    headings = ["course", "lesson", "item", "prompt", "done", "commonest wrong answer", "given by"]
    yield [*headings, *(name for _, name, _ in everyone)]
    for cohort in cohorts:
        for key in cohort.items:
            states = [_state(r, key) if theirs is cohort else "" for theirs, _, r in everyone]
            done = sum(state in ("solved", "shown") for state in states)
            answer, learners = (cohort.wrong_answers(key).most_common(1) or [("", 0)])[0]
            # A negative number is no formula, so it needs no apostrophe.
            cell = float(answer) if re.fullmatch(r"-\d{1,15}(\.\d{1,15})?", answer) else answer
            yield [cohort.course, *key, cohort.prompt(key), done, cell, learners, *states]


def _state(record: HandIn, key: Key) -> str:
    if key in record.entries:
        return record.entries[key].state
    return "open" if key[0] in record.lessons else ""


def gradebook_rows(cohorts: Sequence[Cohort]) -> Iterator[Row]:
    """A row for each learner. Each cell holds one number, because Excel takes 3/5 for a date."""
    yield [
        *(
            "learner",
            "course",
            "solved",
            "shown",
            "out of",
            "solved at first try",
            "tries",
            "hints",
        ),
        *("practice right", "practice asked", "marks changed", "not checked"),
        *(
            f"{number} {words(title)} (of {cohort.totals[lesson]})"
            for cohort in cohorts
            for number, (lesson, title) in enumerate(cohort.lessons.items(), 1)
        ),
    ]
    for cohort in cohorts:
        for name, record in cohort.learners:
            entries = record.entries.values()
            solved = Counter(
                key[0] for key, each in record.entries.items() if each.state == "solved"
            )
            yield [
                name,
                cohort.course,
                solved.total(),
                sum(entry.state == "shown" for entry in entries),
                sum(cohort.totals.values()),
                sum(e.state == "solved" and e.attempts <= 1 and not e.wrong for e in entries),
                sum(entry.attempts for entry in entries),
                sum(entry.hints for entry in entries),
                sum(drills.right for drills in record.practice),
                sum(drills.asked for drills in record.practice),
                "" if record.unchecked is None else len(record.disputed),
                "" if record.unchecked is None else len(record.unchecked),
                *(
                    solved[lesson] if each is cohort else ""
                    for each in cohorts
                    for lesson in each.lessons
                ),
            ]
