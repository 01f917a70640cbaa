"""Editing an exercise from its lesson, by real keys."""

import errno
import os
import shlex
import sys
from pathlib import Path

import pytest
from exercises.submissions import SOLUTIONS
from learner import in_lesson

from gdtui.course.exercises.catalogue import starter
from gdtui.text import use_ascii
from gdtui.tui.screens.editor import box

FILE = Path("step.py")
SLOPE = "return 20 * w - 15.9"


@pytest.fixture
def me(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    Path("code.md").write_text("# Code\n```exercise\nname = 'step'\n```")
    return in_lesson("code.md")


def record(me):
    return me.study.record(me.study.page.items[0])


def full_disk(monkeypatch, only_in=None):
    rename = Path.rename

    def fail(path, target):
        if only_in in (None, target.parent):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", fail)


def test_one_key_opens_the_starter_and_saving_grades_it(me):
    assert "def slope" in me.press("g") and record(me).attempts == 0
    me.press(f"{SLOPE}<ctrl+s>")
    assert FILE.read_text() == starter("step").replace(" raise NotImplementedError", f" {SLOPE}", 1)
    assert "slope is right" in me.pane("reply") and record(me).wrong == ("error",)
    me.resize(130, 50)
    me.click_on("      raise NotImplementedError")
    me.press("<end>" + "<backspace>" * 25 + "return w - alpha * slope(w)<ctrl+s>")
    assert "Passed" in me.look() and record(me).state == "solved"
    assert "def step" not in me.press("<escape>")
    assert "Keys" in me.press("?")
    assert "alpha * slope" in me.press("<escape>g")


def test_every_key_is_typed_and_python_is_indented(me):
    FILE.write_text("")
    me.press("gif q:<enter>a = '?。'<enter><backspace>b<enter><tab>c")
    me.send(b"\x1b[200~\rx\r\ty\r\x1b[201~")
    me.press("z<ctrl+z><escape>")
    assert FILE.read_text() == "if q:\n    a = '?。'\nb\n    c\nx\n\ty\n"


@pytest.mark.parametrize("in_ascii", [False, True])
def test_the_file_stays_text(me, in_ascii):
    use_ascii(in_ascii)
    FILE.write_text("# [b]α\x1b[2J\u202e\n")
    screen = me.press("g")
    assert "[b]" in screen and not set(screen) & set("\x1b\u202e")


def test_a_windows_file_and_a_link_stay_as_they_are(me):
    Path("real.py").write_bytes(b"a = 1\r\n")
    Path("real.py").chmod(0o640)
    FILE.symlink_to("real.py")
    me.press("gb = 2<enter><escape>")
    assert FILE.is_symlink() and FILE.read_bytes() == b"b = 2\r\na = 1\r\n"
    assert FILE.stat().st_mode & 0o777 == 0o640


def test_typing_is_saved_without_being_graded(me, monkeypatch):
    monkeypatch.setattr(box, "SECONDS_UNTIL_AUTOSAVE", 0.01)
    me.press("gmine")
    me.until(lambda: "mine" in FILE.read_text())
    me.session.watched.on_save()
    assert me.session.job is None and record(me).attempts == 0


def test_quitting_saves(me):
    me.press("gmine")
    me.session.close()
    assert "mine" in FILE.read_text()


def test_a_full_disk_loses_nothing(me, monkeypatch, tmp_path):
    me.press("g")
    with monkeypatch.context() as patch:
        full_disk(patch, only_in=tmp_path)
        assert "No space" in me.press("mine<ctrl+s>")
        me.press("<escape>")
        assert "mine" in me.press("g") and FILE.read_text() == starter("step")
        me.session.close()
        assert "mine" in next(tmp_path.glob("gdtui-*/step.py")).read_text()
        full_disk(patch)
        me.session.close()
        assert "mine" in me.session.parting_words[-1]
    assert "No space" not in me.press("<ctrl+s>") and "mine" in FILE.read_text()


def test_a_change_from_outside_is_shown_or_kept_beside(me):
    me.press("g")
    FILE.write_text("theirs = 1\n")
    me.until(lambda: "theirs" in me.look())
    me.press("<home>mine; ")
    FILE.write_text("theirs = 2\n")
    me.press("<ctrl+s>")
    assert "mine" in FILE.read_text() and Path("step_other_1.py").read_text() == "theirs = 2\n"
    assert "step_other_1.py" in me.pane("reply")


def test_their_own_editor_is_used_and_each_save_is_graded(me, monkeypatch):
    code = "import sys; open(sys.argv[1], 'a').write('slope = abs')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code]))
    assert "Not yet" in me.press("g")
    FILE.write_text(SOLUTIONS["step"])
    assert "Passed" in me.until(lambda: record(me).done)
    assert record(me).attempts == 2


def test_an_editor_that_does_not_start_gives_way_to_the_built_in_one(me, monkeypatch):
    monkeypatch.setenv("EDITOR", "./no-such-editor")
    assert "no-such-editor" in me.press("g")
    me.press("mine<escape>")
    assert "mine" in FILE.read_text()


def test_shift_and_the_arrows_select(me):
    me.press("gkept = 12")
    me.send(b"\x1b[1;2D\x1b[1;2D")
    me.press("34<escape>")
    assert "kept = 34\n" in FILE.read_text()
