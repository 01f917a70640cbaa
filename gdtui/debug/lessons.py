"""The lesson page that teaches each diagnosis."""

from dataclasses import dataclass

# The ids of a lesson and of its page, which stay the same when pages move.
TAUGHT_AT = {
    "sign": ("slope", "one-step-by-hand"),
    "wrong-gradient": ("clinic", "measure-the-slope"),
    "not-simultaneous": ("fit-a-line", "both-at-once"),
    "broadcast": ("many-features", "mind-the-shapes"),
    "integer": ("slope", "one-step-by-hand"),
    "not-reset": ("big-data", "a-heavy-ball"),
    "stale-gradient": ("slope", "it-brakes-by-itself"),
    "no-update": ("slope", "one-step-by-hand"),
    "symmetric-start": ("network", "an-equal-start"),
    "overflow": ("softmax", "very-large-scores"),
    "stops-early": ("clinic", "finished-too-soon"),
    "rate-too-high": ("learning-rate", "the-limit"),
    "rate-too-low": ("learning-rate", "too-small"),
    "needs-scaling": ("scaling", "a-very-narrow-valley"),
    "labels": ("logistic", "a-loss-for-chances"),
    "model": ("network", "a-hidden-layer"),
    "wrong-loss": ("fit-a-line", "one-score-for-all-four"),
}


@dataclass(frozen=True)
class LessonPage:
    id: str
    number: int
    page: int

    @property
    def target(self) -> str:
        """What `gdtui learn` takes."""
        return f"{self.id}:{self.page}"


def page_for(code: str | None) -> LessonPage | None:
    if code not in TAUGHT_AT:
        return None
    from gdtui.course.lessons.library import open_course

    lesson_id, page_id = TAUGHT_AT[code]
    course = open_course()
    index = course.find(lesson_id)
    ids = [page.id for page in course.lesson(index).pages]
    return LessonPage(lesson_id, index + 1, ids.index(page_id) + 1) if page_id in ids else None
