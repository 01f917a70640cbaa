"""Chooses the kind of the next drill."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from gdtui.common.errors import InputError, suggest
from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.standing import owed, topic_of
from gdtui.course.progress import Progress

# A missed kind waits until this many other drills have been asked.
GAP = 2
# How often a kind comes up, against one whose lesson was opened and done without a mistake.
_UNOPENED_LESSON = 0.02
_FOR_EACH_MISTAKE = 2
_MOST_MISTAKES = 3


def kinds_named(name: str | None) -> list[str]:
    """The kinds of a topic such as 'step', or of a variant such as 'adam' or 'step/adam'."""
    wanted = (name or "").casefold()
    topics = [wanted] if wanted in TOPICS else TOPICS
    kinds = [f"{topic}/{variant}" for topic in topics for variant in TOPICS[topic]]
    if named := [kind for kind in kinds if wanted in ("", kind, *kind.split("/"))]:
        return named
    advice = suggest(wanted, [*TOPICS, *(kind.partition("/")[2] for kind in kinds)])
    raise InputError(f"There is no topic '{name}'.{advice} The topics are {', '.join(TOPICS)}.")


def lesson_of(kind: str) -> str:
    topic, variant = kind.split("/")
    return TOPICS[topic][variant].lesson


def next_kind(
    kinds: Sequence[str], progress: Progress, asked: Sequence[str], random: Random
) -> str:
    """`asked` is the kinds of this sitting so far, skipped ones included."""
    waiting, recent = owed(progress.practice), asked[-GAP:]
    due = [kind for kind in waiting if kind in kinds and kind not in recent]
    # Even with many kinds owed, one drill in three is something else.
    if due and sum(kind in waiting for kind in recent) < GAP:
        return due[0]
    fresh = [kind for kind in kinds if kind not in recent] or kinds
    mistakes = Counter(
        lesson
        for (lesson, _), record in progress.records.items()
        if record.wrong or record.revealed
    )
    in_topic = Counter(map(topic_of, kinds))

    def weight(kind: str) -> float:
        lesson = lesson_of(kind)
        interest = 1 + _FOR_EACH_MISTAKE * min(mistakes[lesson], _MOST_MISTAKES)
        return (interest if progress.visited(lesson) else _UNOPENED_LESSON) / in_topic[
            topic_of(kind)
        ]

    return random.choices(fresh, list(map(weight, fresh)))[0]
