"""What a learner's practice results add up to.

A result is stored under its kind of drill: a topic and a variant, such as step/adam.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gdtui.course.practice.drills import TOPICS

RIGHT_TO_CLEAR = 2


class Standing(NamedTuple):
    topic: str
    title: str
    right: int
    asked: int
    owed: int  # right answers still needed for the kinds that were missed


def topic_of(kind: str) -> str:
    return kind.partition("/")[0]


def owed(results: Iterable[tuple[str, bool]]) -> dict[str, int]:
    """Each missed kind and how many right answers will clear it; the longest waiting is first."""
    waiting: dict[str, int] = {}
    for kind, right in results:
        before = waiting.pop(kind, 0)
        if left := (max(before - 1, 0) if right else RIGHT_TO_CLEAR):
            waiting[kind] = left
    return waiting


def standings(results: Sequence[tuple[str, bool]]) -> list[Standing]:
    """One for each topic that has been practised."""
    asked = Counter(topic_of(kind) for kind, _ in results)
    right = Counter(topic_of(kind) for kind, was_right in results if was_right)
    due = Counter(map(topic_of, Counter(owed(results)).elements()))
    return [
        Standing(topic, TOPICS.title(topic), right[topic], asked[topic], due[topic])
        for topic in TOPICS
        if asked[topic]
    ]
