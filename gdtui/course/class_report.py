"""A class's records together: who has done what, and the commonest wrong answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gdtui.course.handed_in import HandIn
from gdtui.text import count
from gdtui.text.lines import columns, fit, plain
from gdtui.text.markdown import one_line

_WRONG_ANSWERS_SHOWN = 10

Key = tuple[str, str]


@dataclass(frozen=True)
class Cohort:
    """The learners of one course."""

    course: str
    learners: list[tuple[str, HandIn]]  # each with a name that tells them apart
    lessons: dict[str, str]
    prompts: dict[Key, str]
    wrong: dict[Key, Counter[str]]  # how many learners gave each wrong answer


def gather(records: Sequence[HandIn]) -> tuple[list[Cohort], list[str]]:
    """The cohorts, largest first, and a note for each record that was handed in twice."""
    courses: list[dict[tuple[str, int | None], HandIn]] = []
    notes = []
    for record in sorted(records, key=lambda record: record.advancement, reverse=True):
        course = next((c for c in courses if _same_course(next(iter(c.values())), record)), None)
        if course is None:
            courses.append(course := {})
        # Two people may share a login name, but they do not begin in the same microsecond.
        kept = course.setdefault((record.who, record.began), record)
        if kept is not record:
            notes.append(f"Left out {record.path}: {kept.path} is the same record, or a later one.")
    cohorts = [_cohort(list(course.values())) for course in courses]
    return sorted(cohorts, key=lambda cohort: -len(cohort.learners)), notes


def _same_course(one: HandIn, other: HandIn) -> bool:
    """A learner may have renamed the folder, or have an earlier edition of it."""
    shared = one.lessons.items() & other.lessons.items()
    return one.lessons == other.lessons or (one.course == other.course and bool(shared))


def _cohort(records: list[HandIn]) -> Cohort:
    names = Counter(record.who for record in records)
    learners = [(r.who if names[r.who] == 1 else f"{r.who} ({r.path})", r) for r in records]
    lessons: dict[str, str] = {}
    prompts: dict[Key, str] = {}
    wrong: dict[Key, Counter[str]] = {}
    for record in sorted(records, key=lambda record: -len(record.entries)):
        lessons |= record.lessons
        for key, entry in record.entries.items():
            prompts.setdefault(key, " ".join(entry.prompt.split()))
            wrong.setdefault(key, Counter()).update(entry.wrong)
    title = Counter(record.course for record in records).most_common(1)[0][0]
    learners.sort(key=lambda learner: learner[0].casefold())
    return Cohort(title, learners, lessons, prompts, wrong)


def describe(cohort: Cohort) -> list[str]:
    totals = Counter(lesson for lesson, _ in cohort.prompts)
    numbers = [str(number) for number in range(1, len(cohort.lessons) + 1)]
    rows = [["lesson", *numbers, "done", "shown"]]
    for name, record in cohort.learners:
        done = Counter(key[0] for key, entry in record.entries.items() if entry.state != "open")
        shown = sum(entry.state == "shown" for entry in record.entries.values())
        by_lesson = [str(done[lesson] or ".") for lesson in cohort.lessons]
        rows.append([_cut(name, 40), *by_lesson, str(done.total()), str(shown)])
    rows.append(["out of", *(str(totals[id_]) for id_ in cohort.lessons), str(totals.total()), ""])
    legend = [
        (number, _cut(title, 70))
        for number, title in zip(numbers, cohort.lessons.values(), strict=True)
    ]
    return [
        f"{_cut(cohort.course, 60)}: {count(len(cohort.learners), 'learner')}",
        "",
        *columns(rows, left=1),
        "",
        *columns(legend, left=2),
        "",
        *_wrong_answers(cohort),
    ]


def _wrong_answers(cohort: Cohort) -> Iterator[str]:
    everything = Counter(
        {(key, answer): n for key, answers in cohort.wrong.items() for answer, n in answers.items()}
    )
    yield "Commonest wrong answers" if everything else "No wrong answers."
    for (key, answer), learners in everything.most_common(_WRONG_ANSWERS_SHOWN):
        yield _cut(f"  {count(learners, 'learner')}: {one_line(answer) or answer}", 80)
        prompt = cohort.prompts[key]
        yield _cut(f"      {key[0]}/{key[1]}: {one_line(prompt) or prompt}", 80)


def _cut(text: str, width: int) -> str:
    return plain(fit([(text, "")], width)).rstrip()


def spreadsheet_rows(cohorts: Sequence[Cohort]) -> Iterator[list[str | float]]:
    """A row for each item and a column for each learner."""
    everyone = [(cohort, *learner) for cohort in cohorts for learner in cohort.learners]
    headings = ["course", "lesson", "item", "prompt", "done", "commonest wrong answer", "given by"]
    yield [*headings, *(name for _, name, _ in everyone)]
    for cohort in cohorts:
        for key, prompt in cohort.prompts.items():
            states = [
                record.entries[key].state if theirs is cohort and key in record.entries else ""
                for theirs, _, record in everyone
            ]
            done = sum(state in ("solved", "shown") for state in states)
            answer, learners = (cohort.wrong[key].most_common(1) or [("", 0)])[0]
            yield [cohort.course, *key, prompt, done, answer, learners, *states]
