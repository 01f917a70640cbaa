"""What a program does around its descent: saving, crashing, and running out of time."""

import subprocess
import sys

import pytest
from commands import gdtui
from debugging import LINE, WRONG_LINE, diagnose, edited

MARKED = edited(WRONG_LINE, "dm = 2 * sum(errors) / 6", "dm = 2 * sum(errors) / 6  # here")
# The least-squares line through the points is y = 1.9829 x + 1.0467.
BEST_LINE = "abs(m - 1.9829) + abs(b - 1.0467) < 0.01"
SAVING = {
    "savez": ("import numpy as np\n", "    if step % 20 == 0: np.savez('line', m=m, b=b)\n"),
    "sqlite": (
        "import sqlite3\nlog = sqlite3.connect('log.db')\n"
        "log.execute('create table if not exists steps(m, b)')\n",
        "    log.execute('insert into steps values(?, ?)', (m, b))\n"
        "    if step % 50 == 0: log.commit()\n",
    ),
}


@pytest.mark.parametrize("name", SAVING)
def test_saving_in_the_loop_is_no_fault(assert_sound, name):
    setup, save = SAVING[name]
    assert_sound(setup + LINE + save)


@pytest.mark.parametrize("name", SAVING)
def test_saving_in_the_loop_hides_no_fault(assert_mended, name):
    setup, save = SAVING[name]
    assert_mended(setup + MARKED + save, "wrong-gradient", BEST_LINE)


def test_a_crash_before_training_accuses_no_helper(tmp_path):
    helper = """\
def spread(values):
    centre, total = sum(values) / len(values), 0.0
    for value in values:
        total += 0.5 * (value - centre) ** 2
    return total
print(spread([0.3 * n for n in range(40)]))
open("missing.csv")
"""
    found = diagnose(tmp_path, helper + LINE)
    assert (found.finding.code, found.line, found.fix) == ("error", 7, ())
    assert (found.parameters, found.finding.cure) == ([], None)
    assert "FileNotFoundError" in found.finding.message
    assert "Before that" not in found.finding.message


def test_a_crash_that_the_fix_removes_is_put_down_to_the_fault(assert_mended):
    source = edited(LINE, "rate = 0.1", "rate = 5  # here")
    assert "OverflowError" in assert_mended(source, "rate-too-high", BEST_LINE).finding.message


def test_after_a_timeout_the_running_descent_is_described(tmp_path):
    endless = """\
import time
height = 9.0
while True:
    height -= 0.05 * 2 * (height - 3)
    loss = (height - 3) ** 2
    time.sleep(0.005)
"""
    found = diagnose(tmp_path, LINE + endless, timeout=2)
    assert found.parameters == ["height"], found.finding.message
    assert "stopped after 2 seconds" in found.finding.message
    assert not found.is_fault, found.finding.message


def test_the_printed_diff_mends_a_module_and_nothing_changes_until_it_is_applied(tmp_path, reaches):
    (tmp_path / "parts").mkdir()
    files = {tmp_path / "train.py": "from parts.fit import *\n", tmp_path / "parts/fit.py": MARKED}
    for path, source in files.items():
        path.write_text(source)
    before = [(path.read_bytes(), path.stat().st_ctime_ns) for path in files]
    diff = gdtui("debug", "train.py", "--python", sys.executable, "--diff").out
    assert [(path.read_bytes(), path.stat().st_ctime_ns) for path in files] == before
    assert not reaches("import train", "abs(train.m - 1.9829) < 0.01")
    subprocess.run(["patch", "-p0", "--force", "--fuzz=0"], input=diff, text=True, check=True)
    assert reaches((tmp_path / "parts/fit.py").read_text(), BEST_LINE), diff
