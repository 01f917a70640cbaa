"""The debugger's panel, through real keys."""

import sys
import threading
from dataclasses import replace

import psutil
import pytest
from debugging import LINE, WRONG_LINE
from learner import Learner

from gdtui.debug.probe.records import Edit
from gdtui.debug.session import Launch
from gdtui.debug.start import debug_file
from gdtui.tui.screens.debugger.controller import Debugger


def opened(folder, source, size=(80, 24), name="prices.py", wait=True):
    (folder / name).write_text(source)
    me = Learner(Debugger(folder / name, Launch(sys.executable)), size)
    if wait:
        me.until(lambda: me.controller.diagnosis)
    return me


def marked(me):
    return next(row for row in me.pane("code").splitlines() if "▶" in row)


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
def test_it_shows_the_line_both_curves_the_evidence_and_the_lesson(tmp_path, size):
    me = opened(tmp_path, WRONG_LINE, size)
    screen = me.look()
    assert "dm = 2 * sum(" in marked(me)
    assert "your run" in screen
    assert "true slopes" in screen
    assert "✗" in me.pane("evidence")
    assert "✓" in me.pane("evidence")
    assert f"Lesson {me.controller.page.number}" in me.pane("diagnosis")


def test_steps_are_those_of_the_program(tmp_path):
    me = opened(tmp_path, LINE, (120, 36))
    assert "Step 1 of 200" in me.press("n")
    first_b = 0.1 * 2 * sum([2.1, 2.9, 4.2, 4.8, 6.1, 7.0]) / 6
    assert f"{first_b:.4}" in me.pane("evidence")
    assert "m -= rate * dm" in marked(me)
    assert "Step 2 of 200" in me.press("nnb")
    me.press(" ")
    me.wait(1)
    assert me.controller.playhead > 1
    assert "Step " not in me.press("e")


def test_it_runs_again_on_a_save_and_the_status_follows(tmp_path):
    me = opened(tmp_path, WRONG_LINE)
    assert me.controller.status == 1
    (tmp_path / "prices.py").write_text(LINE)
    me.until(lambda: me.controller.diagnosis.finding.code is None)
    assert "▶" not in me.pane("code")
    assert me.controller.status == 0


def test_output_and_code_are_shown_as_text(tmp_path):
    me = opened(tmp_path, "print('[red]a[/] \\x1b]0;x\\a')  # [bold]\n1 / 0\n", (120, 36))
    assert "[bold]" in me.pane("code")
    assert "[red]a[/]" in me.press("o")
    assert "ZeroDivisionError" in me.look()


def test_enter_opens_the_cited_page(tmp_path, monkeypatch):
    me, commands = opened(tmp_path, WRONG_LINE), []
    monkeypatch.setattr("subprocess.run", lambda command, check: commands.append(command))
    me.controller.run_outside = lambda work: work()
    me.press("<enter>")
    assert commands[0][-2:] == ["learn", me.controller.page.target]


def test_the_smallest_window_keeps_the_whole_message_within_reach(tmp_path):
    me = opened(tmp_path, WRONG_LINE, (60, 18))
    me.press("m")
    assert me.controller.diagnosis.finding.message.split()[-1] in me.look()


def test_escape_stops_a_running_program(tmp_path):
    source = "import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(60)\n"
    me = opened(tmp_path, source, wait=False)
    me.until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    me.press("<escape>")
    me.until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))
    assert me.controller.diagnosis is None


def test_a_log_has_a_chart_and_no_code(tmp_path):
    me = opened(tmp_path, "\n".join(str(9.0**k) for k in range(12)), name="losses.csv")
    assert "Your loss" in me.look()
    assert "Step 1" in me.press("nn")


def test_the_fix_of_a_real_search_waits_for_its_key(tmp_path):
    me = opened(tmp_path, WRONG_LINE, (120, 36))
    assert "A tested fix is ready" in me.until(lambda: me.controller.job is None)
    assert "+    dm = " not in me.look()
    assert "-    dm = 2 * sum(errors) / 6" in me.press("d")
    assert "+    dm = " in me.look()
    assert (tmp_path / "prices.py").read_text() == WRONG_LINE


class SlowSearch(threading.Event):
    """The real diagnosis, and then a search that lasts until this is set."""

    lines = (LINE.split("\n")[8],)

    def debug_file(self, path, launch, on_progress, on_diagnosis):
        first = replace(debug_file(path, launch, on_progress), fix=())
        on_diagnosis(first)
        while not self.wait(0.01):
            on_progress("Looking for a fix", 0.5)
        fix = (Edit(first.program.file, 9, 9, self.lines),) if self.lines else ()
        return replace(first, fix=fix)


@pytest.fixture
def search(monkeypatch):
    search = SlowSearch()
    monkeypatch.setattr("gdtui.tui.screens.debugger.controller.debug_file", search.debug_file)
    return search


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (120, 36)])
def test_keys_work_during_the_search_and_the_fix_is_shown_only_when_asked(tmp_path, search, size):
    me = opened(tmp_path, WRONG_LINE, size)
    me.until(lambda: "Looking for a fix  ━━━━━━──────" in me.pane("diagnosis"))
    assert "dm = 2 * sum(" in marked(me)
    me.press("dnn")
    search.set()
    me.until(lambda: "A tested fix is ready" in me.pane("diagnosis"))
    assert me.controller.playhead == 1
    assert "e * x" not in me.look()
    assert "+    dm = 2 * sum(e * x" in me.press("d")
    assert "e * x" not in me.press("<escape>")


def test_escape_stops_the_search_and_keeps_the_diagnosis(tmp_path, search):
    me = opened(tmp_path, WRONG_LINE)
    assert "The search for a fix was stopped." in me.press("<escape>")
    assert "dm = 2 * sum(" in marked(me)
    assert (me.controller.job, me.controller.status) == (None, 1)
    search.set()
    me.press("r")
    me.until(lambda: "A tested fix is ready" in me.look())


def test_a_search_that_finds_nothing_says_so(tmp_path, search):
    search.lines = ()
    search.set()
    me = opened(tmp_path, WRONG_LINE, (60, 18))
    me.until(lambda: "No small change that gdtui tried mends this fault." in me.look())


def test_a_save_takes_the_old_fix_away(tmp_path, search):
    search.set()
    me = opened(tmp_path, WRONG_LINE)
    me.until(lambda: me.controller.diff)
    search.clear()
    (tmp_path / "prices.py").write_text(WRONG_LINE + "# Saved.\n")
    me.until(lambda: "Looking for a fix" in me.look())
    assert "tested fix" not in me.press("d")
