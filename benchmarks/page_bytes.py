"""Finds the turns of a page that send most bytes over a slow link, by making every one."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gdtui.course.lessons.library import open_course
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.tui.screens.main.session import Session
from gdtui.tui.terminal.painter import Painter
from gdtui.tui.textual_private import Composer
from tests.learner import InSession

SIZE = (120, 36)


class Turn(NamedTuple):
    size: int
    before: str  # the page that is left, as `gdtui learn` names it
    page: int  # the number of the page that opens


def heaviest_turns(is_very_slow: bool) -> list[Turn]:
    course = open_course()
    study = Study(course, Progress(None), Lab())
    study.open(0)
    session = Session(study.lab, study)
    learner = InSession(session, SIZE)
    colours = 16 if is_very_slow else 256
    session.look = replace(session.look, colours=colours, slow=True, very_slow=is_very_slow)
    painter, composer = Painter(SIZE, colours, frugal=is_very_slow), Composer()
    # The app's own frames would undo this look, and take the changes that are counted here.
    vars(learner.app)["show_frame"] = lambda: None
    turns, before = [], ""

    def turn_to(lesson: int, page: int) -> None:
        with session.acting():
            study.open(lesson, page)
        learner.app.main.prepare_frame()
        sent = painter.paint(composer.changes(learner.app.main)).encode()
        turns.append(Turn(len(sent), before, page + 1))

    for index, lesson in enumerate(course.lessons):
        for page in range(len(lesson.pages)):
            learner.call(partial(turn_to, index, page))
            before = f"{lesson.id}:{page + 1}"
    learner.close()
    return sorted(turns[1:], reverse=True)
