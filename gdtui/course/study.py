"""One learner going through a course: the open page, its answers, hints and tasks."""

import random
import re
from contextlib import suppress

from gdtui.common.errors import InputError
from gdtui.course.exercises.assignments import remember
from gdtui.course.items import Item, ItemState, Marking, Situation
from gdtui.course.items.card import Card, Note
from gdtui.course.lessons.draws import DrawnLesson
from gdtui.course.lessons.fields import map_text
from gdtui.course.lessons.library import SHORT_CLASS, Course
from gdtui.course.lessons.model import Lesson, Page
from gdtui.course.progress import ItemRecord, Progress
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup

_FAULTS_SHOWN = 3


class Study:
    def __init__(self, course: Course, progress: Progress, lab: Lab) -> None:
        self.course, self.progress, self.lab = course, progress, lab
        self.lesson_index = self.page_index = 0
        # The id of the card that changed last, which the screen scrolls to.
        self.latest: str | None = None
        self._drawn: dict[Lesson, DrawnLesson] = {}
        self._page: Page | None = None
        self._page_fault = ""
        self._states: dict[str, ItemState] = {}
        self._cards: dict[str, tuple[Scene | None, object, Card]] = {}
        self._untouched: Setup | None = None
        self._setup: Setup | None = None

    def _with_draws(self, index: int) -> DrawnLesson:
        written = self.course.lesson(index)
        if written.draws:
            self.progress.refresh()  # Another login may have drawn already.
        draws = {item: self._kept_draw(written, item) for item in written.draws}
        if written not in self._drawn or self._drawn[written].draws != draws:
            self._drawn[written] = DrawnLesson(written, draws)
        return self._drawn[written]

    def _kept_draw(self, lesson: Lesson, item: str) -> str:
        kept, draws = self.progress.record(lesson.id, item).draw, lesson.draws[item]
        if kept in draws:
            return kept
        # Work that was done before the item varied was done with its first numbers.
        has_begun = any(self.progress.record(lesson.id, each.id).touched for each in lesson.items)
        draw = draws[0] if has_begun else random.choice(draws)
        self.progress.keep_draw(lesson.id, item, draw)
        return draw

    @property
    def _open_lesson(self) -> DrawnLesson:
        """Its numbers stay until the page is turned."""
        written = self.course.lesson(self.lesson_index)
        return self._drawn.get(written) or self._with_draws(self.lesson_index)

    @property
    def lesson(self) -> Lesson:
        return self._open_lesson.lesson

    @property
    def page(self) -> Page:
        return self._page or self.lesson.pages[self.page_index]

    def record(self, item: Item | Card) -> ItemRecord:
        return self.progress.record(self.lesson.id, item.id)

    def _state(self, item: Item) -> ItemState:
        return self._states.setdefault(item.id, ItemState())

    @property
    def active(self) -> Item | None:
        """The first thing on the page that is still to do."""
        waiting = [item for item in self.page.items if not self.record(item).done]
        return max(waiting, key=lambda item: item.holds_page, default=None)

    @property
    def exercise(self) -> Item | None:
        return next((item for item in self.page.items if item.name), None)

    @property
    def awaits_prediction(self) -> bool:
        item = self.active
        return bool(item and item.predict and not self.record(item).attempts)

    @property
    def keeps_advice_back(self) -> bool:
        return bool((item := self.active) and item.holds_page)

    @property
    def task_is_open(self) -> bool:
        return bool((card := self.card) and card.conditions)

    # What is shown

    @property
    def card(self) -> Card | None:
        return self._card(item) if (item := self.active) else None

    def _card(self, item: Item) -> Card:
        """It is kept while it holds, because a reading may have to search for a minimum."""
        record, state, scene = self.record(item), self._state(item), self.lab.scene
        holds_for = (item, record, set(state.ticked), state.last)
        kept = self._cards.get(item.id)
        if kept is None or kept[0] is not scene or kept[1] != holds_for:
            card = item.show(Situation(record, state, self.page.setup, scene))
            source = self.lesson.source
            card = map_text(card, source.linked) if source.links else card
            kept = self._cards[item.id] = scene, holds_for, card
        return kept[2]

    def parts(self) -> list[str | Card]:
        """What follows an open question or task may explain it, so it waits."""
        shown: list[str | Card] = []
        faults = [
            *(fault.briefly for fault in self.lesson.faults),
            *filter(None, [self._page_fault]),
        ]
        if faults:
            shown.append(_fault_card(faults))
        active = self.active
        for part in self.page.parts:
            shown.append(
                self.lesson.source.linked(part) if isinstance(part, str) else self._card(part)
            )
            if active and part is active and active.holds_page:
                break
        return shown

    # Moving about

    def saved_place(self) -> tuple[int, int]:
        lesson_id, page_id = self.progress.place or ("", "")
        if lesson_id not in self.course.ids:
            return 0, 0
        index = self.course.ids.index(lesson_id)
        pages = [page.id for page in self.course.lesson(index).pages]
        return index, pages.index(page_id) if page_id in pages else 0

    def open(self, lesson_index: int, page_index: int = 0) -> None:
        page = self._turn_to(lesson_index, page_index)
        # A page that only carries on the story keeps the run that the learner has made.
        if page.setup is not self._setup or page.items:
            self.lab.open(page.setup)
        self._setup, self._untouched = page.setup, self.lab.setup

    def _turn_to(self, lesson_index: int, page_index: int) -> Page:
        self.lesson_index, self.page_index = lesson_index, page_index
        self.latest, self._page_fault, self._states, self._cards = None, "", {}, {}
        try:
            self._page = self._with_draws(lesson_index).page(page_index)
        except InputError as error:
            # The numbers that the author wrote at least agree with each other.
            self._page = self.course.lesson(lesson_index).pages[page_index]
            self._page_fault = f"{self.lesson.path.name}:{self._page.line}: {error}"
        self.progress.visit(self.lesson.id, self._page.id)
        if exercise := self.exercise:
            remember(self.course, self.progress, self.lesson.id, exercise.name)
        return self._page

    def reload(self) -> None:
        """Reads the open lesson again. The run stays, unless the page's lab block changed."""
        before = self.page
        self.course.forget(self.lesson_index)
        pages = [page.id for page in self.lesson.pages]
        index = pages.index(before.id) if before.id in pages else self.page_index
        page = self._turn_to(self.lesson_index, min(index, len(pages) - 1))
        if page.setup != before.setup or self.lab.scene is None:
            self.lab.builder.forget(page.setup)
            with suppress(InputError):
                self.lab.open(page.setup)
        self._setup, self._untouched = page.setup, self.lab.setup

    def turn_page(self, by: int) -> bool:
        """False at either end of the course."""
        if 0 <= self.page_index + by < len(self.lesson.pages):
            self.open(self.lesson_index, self.page_index + by)
            return True
        return self.turn_lesson(by, at_end=by < 0)

    def turn_lesson(self, by: int, at_end: bool = False) -> bool:
        ids = self.course.ids
        ahead = range(self.lesson_index + by, len(ids) if by > 0 else -1, by)
        index = next((index for index in ahead if self.on_route(ids[index])), None)
        if index is not None:
            self.open(index, len(self.course.lesson(index).pages) - 1 if at_end else 0)
        return index is not None

    @property
    def route(self) -> tuple[str, ...]:
        """The ids of the only lessons that turning leads to; empty for the whole course."""
        return SHORT_CLASS if self.progress.route else ()

    def on_route(self, lesson_id: str) -> bool:
        return not self.route or lesson_id in self.route

    def toggle_short_class(self) -> None:
        self.progress.follow("" if self.route else "short")
        if self.route:
            self.open(self.course.find(self.route[0]))

    # Answering

    def _asked(self) -> Item:
        if not (item := self.active) or not item.holds_page:
            raise InputError("There is no open question or task on this page.")
        return item

    def pick(self, index: int) -> None:
        item = self._asked()
        if answer := item.pick(self._state(item), index):
            self.give(answer)

    def submit(self) -> None:
        item = self._asked()
        self.give(item.submit(self._state(item)))

    def give(self, answer: str) -> None:
        """An answer that cannot be read raises InputError, and is not counted."""
        item = self._asked()
        self._marked(item, item.judge(answer))

    def _marked(self, item: Item, marking: Marking) -> None:
        state = self._state(item)
        # An answer is stored with the numbers on screen, even if another login has started over.
        for varied, draw in self._open_lesson.draws.items():
            self.progress.keep_draw(self.lesson.id, varied, draw)
        # To read the reply to a wrong answer again is no new attempt.
        if marking.right or marking.stored not in state.tried:
            self.progress.answer(self.lesson.id, item.id, marking.stored, marking.right)
        state.tried.add(marking.stored)
        state.last = marking
        self._changed(item)

    def _changed(self, item: Item) -> None:
        self.latest, self._untouched = item.id, self.lab.setup

    def hint(self) -> None:
        """The next stage. After the author's hints comes a solution, which ends the item."""
        item = self._asked()
        stage = self.record(item).hints + 1
        reveals = stage > len(item.staged_hints)
        self.progress.hint(self.lesson.id, item.id, stage, reveals)
        self._state(item).last = None
        if reveals:
            self.progress.solve(self.lesson.id, item.id)
        if reveals and (solved := item.solved_setup(self.page.setup)):
            self.lab.open(self.page.setup)
            self.lab.become(solved)
        self._changed(item)

    def judge(self) -> None:
        """Ticks off the open task once the learner's own run meets it, and records each try."""
        item, scene = self.active, self.lab.scene
        if item is None or scene is None or self.lab.worker.busy:
            return
        if self._untouched and _work(self.lab.setup) == _work(self._untouched):
            return
        marking, tried = item.judge_run(self.page.setup, scene), self._state(item).tried
        if marking and marking.right:
            self._marked(item, marking)
        elif marking and marking.stored and marking.stored not in tried:
            tried.add(marking.stored)
            self.progress.attempt(self.lesson.id, item.id, marking.stored)


def _fault_card(faults: list[str]) -> Card:
    notes = [
        Note("wrong", re.sub(r"[!-/:-@[-`{-~]", r"\\\g<0>", f)) for f in faults[:_FAULTS_SHOWN]
    ]
    more = "`gdtui check` lists every fault. The other lessons are not affected."
    prompt = "Part of this lesson could not be read. Please tell its author."
    return Card("", "Fault in this lesson", "open", prompt, notes=(*notes, Note("help", more)))


def _work(setup: Setup) -> tuple[object, ...]:
    """A setup less what merely changes how it looks."""
    by_hand = setup.guesses, setup.angle, setup.gradient, setup.predict
    return setup.problem, setup.settings, setup.step, setup.view, by_hand
