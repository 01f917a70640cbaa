"""Whole screens, with their colours. `cat` shows one; UPDATE_SNAPSHOTS=1 writes them afresh."""

import os
import re
from pathlib import Path

import pytest
from learner import InSession

from gdtui.course.lessons.library import open_course
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.text import use_ascii
from gdtui.text.palette import Look
from gdtui.tui.screens.main.session import Session

FOLDER = Path(__file__).with_name("snapshots")
# The size, the colours, the theme and the keys.
SCREENS = {
    "task": ((120, 36), 256, "dark", ""),
    "question-light": ((80, 24), 256, "light", ".1"),
    "surface-large": ((200, 60), 256, "dark", "z:surface<enter>"),
    "palette-16-colours": ((100, 30), 16, "dark", ":rate"),
    "momentum-no-colour": ((80, 24), 0, "dark", "hhz:momentum<enter>"),
    "task-ascii": ((80, 24), 0, "dark", ""),
}


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_looks_as_it_did(name, monkeypatch):
    size, colours, theme, keys = SCREENS[name]
    monkeypatch.setenv("GDTUI_THEME", theme)
    monkeypatch.delenv("NO_COLOR", raising=False)
    use_ascii(name.endswith("ascii"))
    study = Study(open_course(FOLDER / "lesson.md"), Progress(None), Lab())
    study.open(0)
    session = Session(study.lab, study)
    session.look = Look(colours)
    learner = InSession(session, size)
    learner.press(keys)
    drawn, path = "".join(map(_with_escapes, learner.app.painter.cells)), FOLDER / f"{name}.ansi"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(drawn, "utf-8")
    kept = path.read_text("utf-8")
    assert _without_escapes(drawn) == _without_escapes(kept)
    assert drawn == kept


def _with_escapes(cells):
    out, last = "", None
    for text, pen in cells:
        codes = ";".join(filter(None, ["0", *sorted(pen.effects), pen.foreground, pen.background]))
        out += f"\x1b[{codes}m" * (codes != last) + text
        last = codes
    return out + "\x1b[m\n"


def _without_escapes(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
