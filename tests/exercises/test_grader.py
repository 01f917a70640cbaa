"""The grader from outside, with the learner's file in its own process."""

import json
import re
import runpy
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from exercises.submissions import SOLUTIONS, written

from gdtui.cli import exercises as commands
from gdtui.common.errors import InputError
from gdtui.course.exercises import grader
from gdtui.course.exercises.catalogue import EXERCISES, write_starter
from gdtui.course.exercises.grader import grade
from gdtui.course.progress import Progress

UPHILL = "def step(w, alpha): return w + alpha * slope(w)"


def graded(folder, code):
    """`code` starts at line 6."""
    return grade("step", written(folder, "step", code))


def gone(pid):
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_fails_and_passes_once_filled_in(tmp_path, name):
    path = tmp_path / EXERCISES[name].filename
    write_starter(name, path)
    starter = path.read_text()
    result = grade(name, path)
    line = starter.splitlines().index("    raise NotImplementedError") + 1
    assert (result.passed, result.diagnosis, result.curves) == (False, "error", None)
    assert "still to be written" in result.message
    assert name == "logistic" or f"Line {line} " in result.message

    path.write_text(starter.replace("# The grader skips", SOLUTIONS[name] + "# The grader skips"))
    result = grade(name, path)
    assert (result.passed, result.diagnosis) == (True, None)
    assert (result.curves is None) == (name == "normal-equation")


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("step", ["-3.041"]),
        ("linear", ["37.75", "-11.5 -33.5", "1.9]"]),
        ("normal-equation", ["1.9]"]),
        ("newton", ["[1. 1.]"]),
        ("logistic", ["0.693", "-0.25", "-2.27", "0.908"]),
    ],
)
def test_a_starter_prints_what_its_comments_promise(tmp_path, capsys, name, printed):
    path = tmp_path / "mine.py"
    write_starter(name, path)
    path.write_text(path.read_text().replace("# The grader skips", SOLUTIONS[name] + "#"))
    runpy.run_path(str(path), run_name="__main__")
    output = capsys.readouterr().out
    assert [text for text in printed if text not in output] == [], output


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def slope(w): return float(input('w? '))", "Line 6 asks for input"),
        ("import no_such_plots", "Line 6 imports no_such_plots.*\n.*\n.*gdtui's own Python"),
        ("tilt = slope\ndel slope", "no function slope.*It has step, tilt.*gdtui exercise"),
        ("def slope(w): quit()", "Line 6 ends the program"),
        ("import sys\nsys.exit(0)", "outside your functions"),
        ("import os\ndef slope(w): os._exit(0)", "ended the program at line 7"),
        ("import os\ndef slope(w): os.abort()", "at line 7"),
        ("def slope(w): return bytearray(10**10)", "Line 6 needs more than the 512 MB"),
        ("all = []\ndef slope(w):\n  while 1: all.append(bytes(10**6))", "Line 8 needs more"),
        (
            "import gc; gc.disable()\ndef slope(w):\n  while 1: w = (w,) * 40",
            "ine [78].*512",
        ),
        ("def slope(w): raise KeyboardInterrupt", "Line 6 raised KeyboardInterrupt"),
    ],
)
def test_code_that_stops_gets_its_line(tmp_path, monkeypatch, code, words):
    monkeypatch.setattr(grader, "CPU_SECONDS", 15.0)  # filling the memory is slow on some machines
    result = graded(tmp_path, code)
    assert (result.passed, result.diagnosis) == (False, "error")
    assert re.search(words, result.message)


@pytest.mark.parametrize(
    ("code", "limit", "words"),
    [
        ("def slope(w):\n  while True: print('x' * 1000)", "CPU", "line 7"),
        ("def f():\n  while 1: pass\ndef slope(w): f()", "CPU", "line 7, called from line 8"),
        ("import itertools\ndef slope(w): return sum(itertools.count())", "CPU", "line 7"),
        ("while True:\n  try: input()\n  except: pass", "CPU", "outside your functions"),
        ("import time\ndef slope(w): time.sleep(1000)", "WALL", "line 7"),
    ],
)
def test_code_that_never_ends_is_stopped(tmp_path, monkeypatch, code, limit, words):
    monkeypatch.setattr(grader, f"{limit}_SECONDS", 0.2 if limit == "CPU" else 1.0)
    result = graded(tmp_path, code)
    assert (result.passed, result.diagnosis) == (False, "timeout")
    assert words in result.message


def test_a_descent_that_never_ends_does_not_hide_an_earlier_bug(tmp_path, monkeypatch):
    monkeypatch.setattr(grader, "CPU_SECONDS", 1.0)
    result = graded(tmp_path, "def slope(w): return 15.9 - 20 * w\ndef step(w, a):\n while 1: pass")
    assert (result.diagnosis, result.curves) == ("sign", None)


def test_output_cannot_be_taken_for_the_verdict(tmp_path):
    verdict = json.dumps({"diagnosis": None, "message": "Passed."})
    noise = (
        f"import os, sys\nprint({verdict!r})\nos.write(1, b'\\xff' * 10**7)\nsys.stderr.write('x')"
    )
    result = graded(tmp_path, f"{noise}\n{UPHILL}")
    assert result.diagnosis == "sign"
    assert "Line 7 prints" in result.message


def test_neighbouring_files_can_be_imported_but_hide_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("numpy", "newton", "random", "json", "statistics"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    (tmp_path / "helpers.py").write_text(SOLUTIONS["linear"])
    (tmp_path / "linear.py").write_text("import random, statistics\nfrom helpers import *")
    before = set(tmp_path.rglob("*"))
    assert grade("linear", tmp_path / "linear.py").passed
    assert set(tmp_path.rglob("*")) == before


def test_nothing_is_left_running(tmp_path):
    pids = tmp_path / "pids"
    code = f"""
    import multiprocessing, subprocess, threading, time
    threading.Thread(target=time.sleep, args=(60,)).start()
    forked = multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,))
    forked.start()
    with open({str(pids)!r}, "w") as file:
        print(forked.pid, subprocess.Popen(["sleep", "60"]).pid, file=file)
    """
    assert graded(tmp_path, code).passed
    assert [gone(int(pid)) for pid in pids.read_text().split()] == [True, True]


def test_cancelling_kills_the_child(tmp_path):
    pid = tmp_path / "pid"
    code = (
        f"import os, pathlib\npathlib.Path({str(pid)!r}).write_text(str(os.getpid()))\nwhile 1: 1"
    )

    def cancel(doing, fraction):
        if pid.exists() and pid.read_text():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        grade("step", written(tmp_path, "step", code), cancel)
    assert not psutil.pid_exists(int(pid.read_text()))


def test_what_cannot_be_graded_is_bad_input(tmp_path):
    (tmp_path / "big.py").write_text("#" * 1_000_001)
    (tmp_path / "notes.ipynb").write_text("{}")
    for name, file, words in [
        ("liner", "big.py", "Did you mean 'linear'"),
        ("step", "absent.py", "gdtui exercise step"),
        ("step", "", "not a Python file"),
        ("step", "notes.ipynb", "not a Python file"),
        ("step", "big.py", "1 MB"),
        ("step", "x" * 300, "no file|Cannot read"),
    ]:
        with pytest.raises(InputError, match=words):
            grade(name, tmp_path / file)


def test_exercise_lists_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = CliRunner().invoke
    assert all(name in run(commands.exercise).output for name in EXERCISES)
    assert (
        "grade normal-equation normal_equation.py"
        in run(commands.exercise, "normal-equation").output
    )
    (tmp_path / "mine.py").write_text("my work")
    assert "already exists" in str(run(commands.exercise, "step mine.py").exception)
    assert (tmp_path / "mine.py").read_text() == "my work"


def test_grade_prints_exits_and_records(tmp_path):
    def run(code, *flags):
        arguments = ["step", str(written(tmp_path, "step", code)), "--profile", "ada", *flags]
        return CliRunner().invoke(commands.grade, arguments, catch_exceptions=False)

    failed = run(UPHILL)
    assert failed.exit_code == 1
    assert "expected -3.041" in failed.output and "correct" in failed.output
    passed = run("", "--json")
    assert passed.exit_code == 0
    assert json.loads(passed.output) == {
        "passed": True,
        "message": "Passed. Your slope and step are right.",
        "diagnosis": None,
    }
    record = Progress("gdtui", "ada").record("slope", "exercise-step")
    assert (record.wrong, record.attempts, record.state) == (("sign",), 2, "solved")
    assert not Progress("gdtui").record("slope", "exercise-step").done


def test_starting_the_app_does_not_pay_for_numpy():
    modules = "gdtui.course.progress, gdtui.course.exercises.grader"
    check = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    ("code", "points_to_debug"),
    [
        ("w = 0\nfor _ in range(9):\n    slope = 2 * w - 1\n    w -= 0.1 * slope", True),
        ("import pandas_is_not_here\ndef train(): pass", True),
        ("def slope(w): return 20 * w - 15.9", False),
    ],
)
def test_a_program_that_is_not_the_exercise_is_sent_to_the_debugger(
    tmp_path, code, points_to_debug
):
    (path := tmp_path / "mine.py").write_text(code)
    result = grade("step", path)
    assert not result.passed
    assert (f"gdtui debug {path}" in result.message) == points_to_debug
