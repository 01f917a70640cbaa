"""Drives a session by its keys, and reads its screen, with no terminal."""

import re

from rich.cells import cell_len

from gdtui.course.library import locate
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.text.lines import plain
from gdtui.tui.classic.session import Session


class Learner:
    def __init__(self, session, size=(80, 24)):
        self.session, self.lab, self.study = session, session.lab, session.study
        self.now = 1.0
        session.clock = lambda: self.now
        session.size = size
        self.look()

    def press(self, keys):
        """Characters, with the names of other keys in angle brackets."""
        for key in re.findall(r"<[a-z+]{2,}>|.", keys):
            self.session.press(key[1:-1] if key[1:] else key)
        return self.look()

    def wait(self, seconds):
        """Lets time pass, waking the session whenever it asks to be woken."""
        end = self.now + seconds
        while (due := self.session.wait()) is not None and self.now + due <= end + 1e-9:
            self.now += due + 1e-9
            self.session.tick()
        self.now = end
        return self.look()

    def look(self):
        rows = [plain(line) for line in self.session.frame()]
        width, height = self.session.size
        assert [cell_len(row) for row in rows] == [width] * height, "\n".join(rows)
        return "\n".join(rows)

    @property
    def words(self):
        """The lesson's column and then the panel's, each with its line breaks taken out."""
        rows = self.look().split("\n")
        edge = self.session.screen.text_width() + 2 if self.study else 0
        parts = [row[:edge] for row in rows[1:-1]] + [
            row[edge + bool(edge) :] for row in rows[1:-1]
        ]
        return " ".join(" ".join([rows[0], *parts, rows[-1]]).split())


def in_lab(problem="bowl", size=(80, 24), **settings):
    lab = Lab()
    lab.open(Setup(problem=problem).changed(settings))
    return Learner(Session(lab), size)


def in_lesson(target, size=(80, 24), demo=False, profile=None):
    course, index, page = locate(str(target))
    study = Study(course, Progress(None) if demo else course.progress(profile), Lab())
    study.open(*(study.saved_place() if index is None else (index, page or 0)))
    learner = Learner(Session(study.lab, study, demo), size)
    if demo:
        learner.session.demo_clock = learner.now
    return learner
