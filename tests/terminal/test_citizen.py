"""Pipes, redirections, and sharing one installation with a whole class."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.terminal import GDTUI

THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Root may write anywhere, so what is written is watched instead of being forbidden.
AUDIT = """
import atexit, json, os, sys
seen = {"written": [], "network": []}
def audit(event, args):
    opens = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int)
    if opens or event in ("os.mkdir", "os.rename", "os.remove"):
        seen["written"].append(os.path.abspath(args[0]))
    # asyncio wakes itself through a socket pair, which has no address.
    elif event.startswith("socket.") and event != "socket.__new__":
        seen["network"].append(event)
report = open("audit.json", "w")
sys.addaudithook(audit)
atexit.register(lambda: (json.dump(seen, report), report.close()))
"""


@pytest.mark.parametrize(
    "line",
    ["{} </dev/null", "{} lab | cat", "{} demo race <&-", "TERM=dumb {}", "unset TERM; {} learn 1"],
)
def test_with_no_terminal_it_points_the_way(spawn, line):
    command = line.format(f'sh -c \'"$0" "$@"; echo status $? >&2\' {GDTUI}')
    terminal = spawn("sh", "-c", command)
    terminal.finish()
    for words in (b"ssh -t", b"gdtui read", b"gdtui run", b"status 2"):
        assert words in terminal.output
    assert b"\x1b" not in terminal.output


@pytest.mark.parametrize("arguments", ["run bowl --csv --stop none", "run bowl", "list"])
def test_a_reader_that_leaves_ends_it_quietly(arguments):
    outlet, inlet = os.pipe()
    os.close(outlet)
    with os.fdopen(inlet) as pipe:
        done = subprocess.run([GDTUI, *arguments.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 141
    assert b"pipe" not in done.stderr.lower()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([GDTUI, "list"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.startswith(b"Cannot write the output") and done.stderr.count(b"\n") == 1


def test_piped_data_with_errors_redirected(spawn, tmp_path):
    data = r"printf 'size,price\n1,3\n2,5\n3,7.5\n'"
    terminal = spawn("sh", "-c", f"{data} | {GDTUI} lab - 2>errors").drawn()
    assert "price" in terminal.text
    terminal.press("n", r"step 1\b")
    terminal.send("q")
    assert terminal.finish() == 0
    assert terminal.is_restored
    assert (tmp_path / "errors").read_text() == ""


def test_it_writes_only_progress_and_uses_no_network(spawn, prelude, tmp_path, state_dir):
    terminal = spawn(GDTUI, **prelude(AUDIT), PYTHONDONTWRITEBYTECODE="1").drawn()
    terminal.press("]]]]n.t\x1bv", "lesson 5/")
    terminal.send("q")
    assert terminal.finish() == 0
    seen = json.loads((tmp_path / "audit.json").read_text())
    assert seen["network"] == []
    assert seen["written"]
    assert [path for path in seen["written"] if not path.startswith(str(state_dir))] == []


def test_numpy_takes_one_thread(lab):
    terminal = lab(**dict.fromkeys(THREADS))
    terminal.press("n", r"step 1\b")
    terminal.until(lambda: terminal.family()[0].num_threads() == 1)


def test_the_user_may_ask_for_more_threads(spawn, prelude):
    show = "import atexit, os; atexit.register(lambda: print([*map(os.getenv, {})]))"
    asked = dict.fromkeys(THREADS) | {"OMP_NUM_THREADS": "2"}
    terminal = spawn(GDTUI, "--version", **prelude(show.format(THREADS)), **asked)
    terminal.expect(r"\[None, '2', None, None\]")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [("--help", {"numpy", "rich", "textual"}), ("list", {"numpy", "markdown_it", "textual"})],
)
def test_quick_commands_import_nothing_heavy(arguments, unwanted):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([GDTUI, arguments], env=env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & unwanted


def test_a_demo_leaves_no_progress(spawn, state_dir):
    terminal = spawn(GDTUI, "demo", "trap").drawn()
    terminal.press(".", "page 2/")
    terminal.send("q")
    assert terminal.finish() == 0
    assert not state_dir.exists()
