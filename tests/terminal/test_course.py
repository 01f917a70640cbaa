"""The whole shipped course, through real keys at 80×24."""

import re

from commands import gdtui
from exercises.submissions import SOLUTIONS
from learner import in_lesson
from solving import keys_for

from benchmarks.terminal import GDTUI
from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.lessons.library import open_course

AS_SENT = {"<enter>": "\r", "<home>": "\x1b[H", "<ctrl+u>": "\x15", "<escape>": "\x1b"}


def test_from_the_first_page_to_the_last(spawn, tmp_path, monkeypatch):
    """A twin with no terminal works out each key, which is then typed into the real app."""
    monkeypatch.chdir(tmp_path)
    for name, source in SOLUTIONS.items():
        (tmp_path / EXERCISES[name].filename).write_text(source)
    _give_the_same_numbers(None, "twin")
    # While the twin works, answers would come late, and the app would draw for a very slow link.
    terminal, twin = spawn(GDTUI, answers=False).drawn(), in_lesson("guess", profile="twin")

    def press(keys):
        twin.press(keys)
        terminal.send(re.sub(r"<[a-z+]+>", lambda name: AS_SENT[name[0]], keys))

    def catch_up():
        """The clock gives each its own timings, so only the lesson's side is compared."""
        terminal.until(lambda: _lesson_side(terminal.text) == _lesson_side(twin.look()))

    for _ in range(sum(len(lesson.pages) for lesson in twin.study.course.lessons)):
        while item := twin.study.active:
            for keys in keys_for(twin):
                if twin.study.active is item:
                    press(keys)
            assert twin.study.record(item).state == "solved", twin.look()
            if twin.session.dialog:
                terminal.expect("Passed")
                press("<escape>")
            catch_up()
        press(".")
    terminal.expect("you did it all, unaided")
    terminal.send("\x03")
    assert terminal.finish() == 0

    record = gdtui("report", "--json").json
    states = [item["state"] for lesson in record["lessons"] for item in lesson["items"]]
    assert len(record["lessons"]) == len(open_course().ids) and set(states) == {"solved"}


def _give_the_same_numbers(*profiles):
    course = open_course()
    for progress in map(course.progress, profiles):
        for lesson in course.lessons:
            for item, draws in lesson.draws.items():
                progress.keep_draw(lesson.id, item, draws[-1])


def _lesson_side(screen):
    title, *rows, _ = screen.split("\n")
    return [title, *(row[:32] for row in rows)]
