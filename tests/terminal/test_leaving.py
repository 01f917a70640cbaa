"""Every way out, and back in, leaves the terminal fit for the shell."""

import os
import shutil
import signal
import termios

import psutil
import pytest

from benchmarks.terminal import ANSWER, GDTUI, QUESTION

NOTE_QUITTING = """
from gdtui.course.progress import Progress
Progress.flush = lambda self: open("flushed", "w").close()
"""
CRASH = """
from gdtui.tui.screens.main.session import Session
real = Session.{0}
def broken(self, *given):
    secret = "the learner's " + "data"
    if {1}:
        raise RuntimeError("boom \\x1b[31m")
    return real(self, *given)
Session.{0} = broken
"""


@pytest.fixture
def shell(spawn):
    if not shutil.which("bash"):
        pytest.skip("bash is not installed")
    terminal = spawn("bash", "--norc", "--noprofile", "--noediting", PS1="ready> ", HISTFILE="")
    terminal.expect("ready>")
    return terminal


@pytest.mark.parametrize(
    ("way", "status"),
    [("\x03", 0), (signal.SIGTERM, 143), (signal.SIGINT, 130), (signal.SIGHUP, 129)],
)
def test_leaving_saves_and_restores(spawn, lesson, prelude, tmp_path, way, status):
    terminal = spawn(GDTUI, "learn", lesson, **prelude(NOTE_QUITTING)).drawn()
    terminal.send("a" + way) if isinstance(way, str) else terminal.process.send_signal(way)
    assert terminal.finish() == status
    assert terminal.is_restored
    assert (tmp_path / "flushed").exists()


@pytest.mark.parametrize("trap", ["", "trap '' HUP;"])
def test_a_hang_up_ends_it_with_progress_saved(spawn, lesson, tmp_path, trap):
    terminal = spawn("sh", "-c", f"{trap} exec {GDTUI} learn {lesson} 2>errors").drawn()
    terminal.press(". ", r"page 2/2.*step [1-9]")
    terminal.hang_up()
    assert terminal.process.wait(20) == 129
    assert (tmp_path / "errors").read_text() == ""
    spawn(GDTUI, "learn", lesson).expect("page 2/2")


def test_a_hang_up_is_noticed_without_any_signal(spawn):
    # Only the session's leader, here the shell, is sent SIGHUP.
    terminal = spawn("sh", "-c", f"trap '' HUP; {GDTUI} lab; exit $?").drawn()
    terminal.press("n", r"step 1\b")
    terminal.hang_up()
    assert terminal.process.wait(20) == 129


@pytest.mark.parametrize(
    ("method", "when"), [("press", "True"), ("actions", "True"), ("tick", "self.lab.setup.step")]
)
def test_a_crash_is_short_and_plain(spawn, lesson, prelude, tmp_path, method, when):
    terminal = spawn(GDTUI, "learn", lesson, **prelude(NOTE_QUITTING + CRASH.format(method, when)))
    terminal.send("n")
    assert terminal.finish() == 1
    assert terminal.is_restored
    assert (tmp_path / "flushed").exists()
    report = terminal.output.rpartition(b"\x1b[?1049l")[2].decode()
    assert "RuntimeError: boom" in report and "Traceback" in report
    assert "\x1b" not in report and "learner's data" not in report
    assert report.count("\n") < 24


def test_late_answers_do_not_reach_the_shell(shell):
    shell.press(f"{GDTUI} lab; read left; echo got:$left.\n", "q quit")
    shell.press("n", r"step 1\b")
    shell.on_progress(0.02)
    shell.answers, before = False, len(shell.output)
    shell.press("n", r"step 2\b")
    shell.send("q")
    shell.until(lambda: not shell.modes_left_on())
    shell.on_progress(0.2)
    shell.send(ANSWER * shell.output.count(QUESTION, before))
    shell.until(lambda: shell.is_restored)
    shell.press("\n", r"got:\.")


@pytest.mark.parametrize("command", [f"{GDTUI} lab", "make run"])
def test_suspending_and_coming_back(shell, tmp_path, command):
    if not shutil.which(command.split()[0]):
        pytest.skip("make is not installed")
    (tmp_path / "Makefile").write_text(f"run:\n\t@exec {GDTUI} lab\n")
    shell.press(command + "\n", "q quit")
    shell.press("n", r"step 1\b")
    app = shell.family()[-1]
    shell.press("\x1a", r"Stopped.*ready>")
    assert shell.is_restored
    shell.press("bg; echo $((6 * 7))\n", "42")
    shell.until(lambda: app.status() == psutil.STATUS_STOPPED)
    assert shell.is_restored
    shell.resize(100, 30)
    shell.press("jobs; fg\n", r"step 1\b.*q quit *\Z")
    shell.press("n", r"step 2\b")
    shell.press("q", "ready>")
    assert shell.is_restored


def test_a_suspended_app_can_be_killed(shell):
    shell.press(f"{GDTUI} lab\n", "q quit")
    app = shell.family()[-1]
    app.send_signal(signal.SIGTSTP)
    shell.expect(r"Stopped.*ready>")
    shell.send("kill %1\n")
    shell.until(lambda: not psutil.pid_exists(app.pid))
    assert shell.is_restored


def test_with_no_shell_to_return_to_suspending_does_nothing(lab):
    terminal = lab()
    terminal.send("\x1a")
    terminal.until(lambda: terminal.output.count(b"\x1b[?1049h") == 2)
    terminal.press("n", r"step 1\b")


def test_it_takes_the_terminal_again_after_being_stopped(lab):
    terminal = lab()
    terminal.press("n", r"step 1\b")
    os.kill(terminal.process.pid, signal.SIGSTOP)
    termios.tcsetattr(terminal.master, termios.TCSANOW, terminal.first_modes)
    terminal.screen.reset()
    os.kill(terminal.process.pid, signal.SIGCONT)
    terminal.drawn().press("n", r"step 2\b")
