"""The debugger's panel, through real keys."""

import sys

import psutil
import pytest
from debugging import LINE, WRONG_LINE
from learner import Learner

from gdtui.debug.session import Launch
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
