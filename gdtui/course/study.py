"""One learner going through a course: the open page, its answers, hints and tasks."""

from dataclasses import dataclass, field, replace

from gdtui.course.judging import meets, solution_text, unpinned, why_wrong
from gdtui.course.library import SHORT_CLASS, Course
from gdtui.course.model import Exercise, Item, Lesson, Page, Question, Task
from gdtui.course.progress import Progress, Record
from gdtui.errors import InputError
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.text import exact, read_number


@dataclass
class Sitting:
    """What the open page shows of an item beyond its record."""

    cursor: int = 0
    ruled_out: set[int] = field(default_factory=set)
    given: str = ""
    feedback: str = ""


class Study:
    def __init__(self, course: Course, progress: Progress, lab: Lab) -> None:
        self.course, self.progress, self.lab = course, progress, lab
        self.lesson_index = self.page_index = 0
        # The item that changed last, which the reader scrolls to.
        self.latest: Item | None = None
        self._sittings: dict[str, Sitting] = {}
        self._untouched: Setup | None = None
        self._setup: Setup | None = None

    @property
    def lesson(self) -> Lesson:
        return self.course.lesson(self.lesson_index)

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.page_index]

    def record(self, item: Item) -> Record:
        return self.progress.record(self.lesson.id, item.id)

    def sitting(self, item: Item) -> Sitting:
        return self._sittings.setdefault(item.id, Sitting())

    @property
    def active(self) -> Item | None:
        """The first thing on the page that is still to do."""
        waiting = [item for item in self.page.items if not self.record(item).done]
        return min(waiting, key=lambda item: isinstance(item, Exercise), default=None)

    @property
    def exercise(self) -> Exercise | None:
        return next((item for item in self.page.items if isinstance(item, Exercise)), None)

    @property
    def awaits_prediction(self) -> bool:
        item = self.active
        return isinstance(item, Question) and item.predict and not self.record(item).attempts

    @property
    def keeps_advice_back(self) -> bool:
        return isinstance(self.active, Task | Question)

    # Moving about

    def saved_place(self) -> tuple[int, int]:
        lesson_id, page_id = self.progress.place or ("", "")
        if lesson_id not in self.course.ids:
            return 0, 0
        index = self.course.ids.index(lesson_id)
        pages = [page.id for page in self.course.lesson(index).pages]
        return index, pages.index(page_id) if page_id in pages else 0

    def open(self, lesson_index: int, page_index: int = 0) -> None:
        self.course.lesson(lesson_index)  # A bad file must leave the place as it was.
        self.lesson_index, self.page_index = lesson_index, page_index
        self.latest, self._sittings = None, {}
        page = self.page
        self.progress.visit(self.lesson.id, page.id)
        # A page that only carries on the story keeps the run that the learner has made.
        if page.setup is not self._setup or page.items:
            self._setup = page.setup
            self.lab.open(page.setup)
        self._untouched = self.lab.setup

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

    def choose(self, question: Question, index: int) -> None:
        sitting, choice = self.sitting(question), question.choices[index]
        sitting.cursor = index
        if index in sitting.ruled_out:  # Reading its reason again is no new attempt.
            sitting.feedback, self.latest = choice.why, question
            return
        sitting.ruled_out |= set() if choice.right else {index}
        self.answered(question, choice.text, choice.right, choice.why)

    def give(self, question: Question, typed: str) -> None:
        number = read_number(typed.removesuffix("%"))
        # 80% is 80 where a percentage is asked for, and otherwise 0.8.
        if typed.endswith("%") and abs(question.answer or 0) <= 1 and why_wrong(question, number):
            number /= 100
        reason = why_wrong(question, number)
        self.answered(question, exact(number), reason is None, reason or "")

    def answered(self, item: Item, given: str, right: bool, feedback: str) -> None:
        sitting = self.sitting(item)
        sitting.given, sitting.feedback = given, feedback
        self.progress.answer(self.lesson.id, item.id, given, right)
        self._changed(item)

    def _changed(self, item: Item) -> None:
        self.latest, self._untouched = item, self.lab.setup

    def hint(self) -> None:
        """The next stage. After the author's hints comes a solution, which ends the item."""
        item = self.active
        if not isinstance(item, Question | Task):
            raise InputError("There is nothing to hint at on this page.")
        stage = self.record(item).hints + 1
        reveals = stage > len(hints_for(item))
        self.progress.hint(self.lesson.id, item.id, stage, reveals)
        self.sitting(item).feedback = ""
        if reveals:
            self.progress.solve(self.lesson.id, item.id)
        if reveals and isinstance(item, Task):
            self.lab.open(self.page.setup)
            self.lab.become(self.page.setup.changed(item.solution))
            self.sitting(item).feedback = f"One way, now in the panel: {solution_text(item)}."
        self._changed(item)

    def broken_pin(self, task: Task) -> str | None:
        return unpinned(task, self.page.setup, self.lab.scene) if self.lab.scene else None

    def judge(self) -> None:
        """Ticks off the open task once the learner's own run meets it."""
        task, scene = self.active, self.lab.scene
        if not isinstance(task, Task) or scene is None or self.lab.worker.busy:
            return
        if self._untouched and _work(self.lab.setup) == _work(self._untouched):
            return
        if meets(task, self.page.setup, scene):
            self.progress.solve(self.lesson.id, task.id)
            self._changed(task)


def hints_for(item: Question | Task) -> tuple[str, ...]:
    """One press of the hint key never gives the answer away, even if the author wrote no hint."""
    return item.hints or ("Read the page again, and look at the panel.",)


def _work(setup: Setup) -> Setup:
    """A setup less what merely changes how it looks."""
    return replace(setup, log=False, speed=1, ghost=None, ghost_step=0)
