"""The records of one course, taken together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from gdtui.course.classroom.handed_in import HandIn, Key
from gdtui.text.markdown import one_line


@dataclass(frozen=True)
class Cohort:
    records: list[HandIn]

    @cached_property
    def course(self) -> str:
        return Counter(record.course for record in self.records).most_common(1)[0][0]

    @cached_property
    def learners(self) -> list[tuple[str, HandIn]]:
        """In order, each with a name that tells them apart."""
        names = Counter(record.who for record in self.records)
        named = [(r.who if names[r.who] == 1 else f"{r.who} ({r.file})", r) for r in self.records]
        return sorted(named, key=lambda learner: learner[0].casefold())

    @cached_property
    def _editions(self) -> list[HandIn]:
        """One record for each edition of the course, the commonest first."""
        editions: dict[object, list[HandIn]] = {}
        for record in self.records:
            editions.setdefault((*record.lessons.items(), *record.totals.values()), []).append(
                record
            )
        return [same[0] for same in sorted(editions.values(), key=len, reverse=True)]

    @cached_property
    def lessons(self) -> dict[str, str]:
        """Titles by id."""
        titles: dict[str, str] = {}
        for edition in self._editions:
            titles |= {name: title for name, title in edition.lessons.items() if name not in titles}
        return titles

    @cached_property
    def totals(self) -> dict[str, int]:
        return {name: n for edition in self._editions[::-1] for name, n in edition.totals.items()}

    @cached_property
    def items(self) -> list[Key]:
        """Every item that any record holds, lesson by lesson."""
        keys: dict[Key, object] = {}
        for record in sorted(self.records, key=lambda record: -len(record.entries)):
            keys |= record.entries
        order = {name: index for index, name in enumerate(self.lessons)}
        return sorted(keys, key=lambda key: order[key[0]])

    def number_of(self, lesson: str) -> int | None:
        return list(self.lessons).index(lesson) + 1 if lesson in self.lessons else None

    def prompt(self, key: Key) -> str:
        prompts = Counter(r.entries[key].prompt for r in self.records if key in r.entries)
        return words(prompts.most_common(1)[0][0]) if prompts else ""

    def wrong_answers(self, key: Key) -> Counter[str]:
        """How many learners gave each. A choice counts as one, even if its words were edited."""
        texts: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for record in self.records:
            if (entry := record.entries.get(key)) and entry.wrong:
                pairs = zip(entry.given, entry.wrong, strict=False)
                counts.update(dict.fromkeys([words(texts.setdefault(*pair)) for pair in pairs], 1))
        return counts


@lru_cache(maxsize=4096)
def words(markdown: str) -> str:
    """Without its markup and hidden comments. A bare answer such as '-' or '1.' stays as it is."""
    return one_line(markdown) or ("" if "<!--" in markdown else markdown[:80])


def gather(records: Sequence[HandIn]) -> tuple[list[Cohort], list[str]]:
    """The cohorts, largest first, and a note for each record that was handed in twice."""
    courses: list[dict[tuple[str, int | None], HandIn]] = []
    notes = []
    for record in sorted(records, key=lambda record: record.advancement, reverse=True):
        course = next((c for c in courses if same_course(next(iter(c.values())), record)), None)
        if course is None:
            courses.append(course := {})
        # Two people may share a login name, but they do not begin in the same microsecond.
        kept = course.setdefault((record.who, record.began), record)
        if kept is not record:
            notes.append(f"Left out {record.file}: {kept.file} is the same record, or a later one.")
    cohorts = [Cohort(list(course.values())) for course in courses]
    return sorted(cohorts, key=lambda cohort: -len(cohort.records)), notes


def same_course(one: HandIn, other: HandIn) -> bool:
    """With no ids to go by, a learner may have renamed the folder, or have an earlier edition."""
    if one.course_id and other.course_id:
        return one.course_id == other.course_id
    shared = one.lessons.keys() & other.lessons.keys()
    return one.lessons == other.lessons or (one.course == other.course and bool(shared))
