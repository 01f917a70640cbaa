"""A lesson with one learner's numbers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

from gdtui.common.errors import InputError
from gdtui.course.lessons.fields import map_text
from gdtui.course.lessons.lesson import assemble
from gdtui.course.lessons.model import Lesson, Page
from gdtui.course.lessons.quoted import PageRun, requoted
from gdtui.lab.builder import SceneBuilder

_SHARED_BUILDER = SceneBuilder(advises=False)


class DrawnLesson:
    """The engine works out a page's answers and quoted numbers when the page is first wanted."""

    def __init__(
        self, written: Lesson, draws: Mapping[str, str], builder: SceneBuilder | None = None
    ) -> None:
        self.draws, self._written = draws, written
        self._builder = builder or SceneBuilder(advises=False)
        self.lesson = assemble(written.path, written.source, draws) if written.draws else written
        self.lesson = replace(
            self.lesson, id=written.id, faults=self.lesson.faults or written.faults
        )
        self._pages: dict[int, Page] = {}

    def page(self, index: int) -> Page:
        """InputError if the engine cannot give one of the page's numbers."""
        page = self.lesson.pages[index]
        if not self._written.draws or page == self._written.pages[index]:
            return page
        if index not in self._pages:
            run = PageRun(page.setup, self._builder)
            parts = (part if isinstance(part, str) else part.worked_out(run) for part in page.parts)
            worked_out = map_text(tuple(parts), partial(requoted, run=run))
            self._pages[index] = replace(page, parts=worked_out, claims=())
        return self._pages[index]


def mark_again(lesson: Lesson, item_id: str, stored: str, draws: Mapping[str, str]) -> bool | None:
    """Whether a stored answer is right with that learner's draws; None if it cannot be marked."""
    kept = tuple((item, draws[item]) for item in lesson.draws if item in draws)
    if any(draw and draw not in lesson.draws[item] for item, draw in kept):
        return None
    drawn = _drawn(lesson, kept)
    try:
        for index, page in enumerate(lesson.pages):
            if any(item.id == item_id for item in page.items):
                items = drawn.page(index).items
                return next(
                    (item.judge(stored).right for item in items if item.id == item_id), None
                )
    except InputError:
        pass
    return None


@lru_cache(maxsize=1024)
def _drawn(lesson: Lesson, draws: tuple[tuple[str, str], ...]) -> DrawnLesson:
    """Many learners of a class share a draw."""
    return DrawnLesson(lesson, dict(draws), _SHARED_BUILDER)
