"""Debugging a program has the effects of one plain run, and no others."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
from debugging import LINE, WRONG_LINE, diagnose, edited

IN_LOOP = "    print(cost(m, b))\n"
TOO_SLOW = edited(LINE, "rate = 0.1", "rate = 1e-6")


def in_loop(source, *lines):
    return edited(source, IN_LOOP, IN_LOOP + "".join(f"    {line}\n" for line in lines))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): p.suffix == ".pyc" or p.read_bytes() for p in files}


WRITER = (
    "import os, pathlib, shutil, subprocess, helper\n"
    "left_open = open('unclosed.log', 'a')\n"
    "left_open.write('begun ')\n"
    "data = open('numbers.txt')\n"
    "if not os.path.exists('out'): os.mkdir('out')\n"
    + in_loop(
        TOO_SLOW,
        "left_open.write(f'{m} {data.readline()}')",
        "with open('each.log', 'a') as file: file.write(f'{m}\\n')",
        "if step % 50 == 0:",
        "    pathlib.Path(f'out/{step}.txt').write_text(str(m))",
        "    shutil.copy('each.log', 'copy.log')",
        "    os.system('echo ran >> shell.log')",
    )
    + "os.remove('old.txt')\nos.rename('each.log', 'done.log')\n"
)


def test_files_end_as_one_plain_run_leaves_them(tmp_path, monkeypatch):
    plain, debugged = tmp_path / "plain", tmp_path / "debugged"
    plain.mkdir()
    (plain / "train.py").write_text(WRITER)
    (plain / "helper.py").write_text("x = 1\n")
    (plain / "old.txt").write_text("old")
    (plain / "numbers.txt").write_text("".join(f"{n:0100}\n" for n in range(300)))
    shutil.copytree(plain, debugged)
    ran = subprocess.run([sys.executable, "train.py"], cwd=plain, capture_output=True, text=True)
    monkeypatch.chdir(debugged)
    found = diagnose(debugged, WRITER)
    assert found.finding.code == "rate-too-low"  # so there were replays, and they got through
    assert contents(debugged) == contents(plain)
    assert found.output_lines == ran.stdout.splitlines()


@pytest.mark.parametrize(
    ("setup", "write"),
    [
        ("import os", "os.write(os.open('count', os.O_WRONLY | os.O_APPEND), b'x')"),
        ("import subprocess", "subprocess.run('printf x >> count', shell=True)"),
        (
            "import ctypes; c = ctypes.CDLL(None)",
            "d = c.open(b'count', 0o2001); c.write(d, b'x', 1); c.close(d)",
        ),
    ],
)
def test_other_ways_to_write_happen_once(tmp_path, setup, write):
    (tmp_path / "count").touch()
    diagnose(tmp_path, f"{setup}\n" + in_loop(TOO_SLOW, f"if step == 0: {write}"))
    assert (tmp_path / "count").read_text() == "x"


def test_a_file_that_is_mapped_for_writing_is_not_changed_again(tmp_path):
    (tmp_path / "count").write_bytes(b"\0")
    setup = "import mmap\nfile = open('count', 'r+b')\nseen = mmap.mmap(file.fileno(), 1)\n"
    diagnose(tmp_path, setup + in_loop(TOO_SLOW, "seen[0] += step == 0"))
    assert (tmp_path / "count").read_bytes() == b"\1"


def test_replays_reach_no_server(tmp_path):
    received, readers = [], []

    def read(connection):
        with connection:
            received.append(b"".join(iter(lambda: connection.recv(99), b"")))

    def accept(server):
        while True:
            try:
                readers.append(threading.Thread(target=read, args=server.accept()[:1]))
            except OSError:
                return
            readers[-1].start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, args=[server], daemon=True).start()
        connect = f"socket.create_connection({server.getsockname()!r})"
        sends = (
            "    os.write(kept.fileno(), b'old')",
            f"    try: {connect}.send(b'new')",
            "    except OSError: pass",
        )
        source = f"import os, socket\nkept = {connect}\n" + in_loop(
            TOO_SLOW, "if step == 0:", *sends
        )
        diagnose(tmp_path, source)
        time.sleep(0.1)
        for reader in readers:
            reader.join(5)
    assert sorted(received) == [b"new", b"old"]


def test_an_endless_loop_is_stopped_with_its_children_and_diagnosed(tmp_path):
    children = (
        "import subprocess, time\n"
        "for own in (False, True):\n"
        "    print(subprocess.Popen(['sleep', '60'], start_new_session=own).pid, flush=True)\n"
    )
    endless = edited(
        WRONG_LINE,
        "for step in range(200):",
        "while True:",
        IN_LOOP,
        "    c = cost(m, b)\n    time.sleep(0.001)\n",
    )
    began = time.monotonic()
    found = diagnose(tmp_path, children + endless, timeout=2)
    assert time.monotonic() - began <= 2 * 2 + 5
    assert found.finding.code == "wrong-gradient", found.finding.message
    for pid in map(int, found.output_lines[:2]):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("refused", "loop"),
    [
        ("subprocess.run('true')", "while True:"),
        ("subprocess.run('true')", "for step in range(200):"),
        ("with socket.socket() as own: own.bind(('127.0.0.1', 0))", "for step in range(200):"),
    ],
)
def test_training_is_diagnosed_after_a_quick_statement_that_replays_refuse(tmp_path, refused, loop):
    # With the clock stopped, no statement is slow enough to earn a snapshot.
    setup = "import socket, subprocess, time\ntime.monotonic = lambda now=time.monotonic(): now\n"
    training = edited(WRONG_LINE, "for step in range(200):", loop, IN_LOOP, "    c = cost(m, b)\n")
    found = diagnose(tmp_path, f"{setup}{refused}\n{training}", timeout=2)
    assert found.finding.code == "wrong-gradient", found.finding.message


def test_a_program_that_swallows_every_error_is_still_stopped(tmp_path):
    source = """\
        import os, time
        print(os.getpid(), flush=True)
        while True:
            try: time.sleep(9)
            except: pass
        """
    found = diagnose(tmp_path, source, timeout=1)
    assert (found.finding.code, found.line) == ("unknown", 4)
    assert not psutil.pid_exists(int(found.output_lines[0]))


def test_no_process_outlives_a_diagnosis(tmp_path):
    session = int(
        diagnose(tmp_path, "import os\nprint(os.getsid(0))\n" + WRONG_LINE).output_lines[0]
    )

    def is_left(process):
        try:
            return os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE
        except (OSError, psutil.Error):
            return False

    deadline = time.monotonic() + 10
    while any(map(is_left, psutil.process_iter())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_memory_is_bounded_on_a_million_updates(tmp_path):
    source = """\
        import resource
        x = 10.0
        for i in range({}):
            x -= 1e-5 * 2 * (x - 3)
            loss = (x - 3) ** 2
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        """
    short, long = (diagnose(tmp_path, source.format(steps)) for steps in (1000, 10**6))
    assert (long.finding.code, long.steps) == (None, 10**6)
    assert int(long.output_lines[0]) < 1.2 * int(short.output_lines[0])
    assert len(json.dumps(long.thinned_losses())) < 10_000


def test_a_flood_of_output_is_cut_in_the_middle(tmp_path):
    found = diagnose(tmp_path, "print('first')\nprint('x\\n' * 10**6)\nprint('last')")
    assert (found.output_lines[0], found.output_lines[-1]) == ("first", "last")
    assert len(found.output_lines) < 200_000


def test_show_does_not_block_and_a_figure_is_saved_once(tmp_path):
    pytest.importorskip("matplotlib")
    ending = "plt.plot([m, b])\nplt.show()\nplt.savefig(f'{m:.3f}.svg')\n"
    diagnose(tmp_path, "import matplotlib.pyplot as plt\n" + TOO_SLOW + ending)
    assert len(list(tmp_path.glob("*.svg"))) == 1


def test_the_rewritten_program_computes_the_same_things(tmp_path):
    source = '''\
        """Docstring."""
        from __future__ import annotations
        import asyncio, dataclasses, enum, itertools, pickle
        calls = []
        def index():
            calls.append(1)
            return 0
        @dataclasses.dataclass
        class Point:
            x: float = 1 + 2
        class Kind(enum.Enum):
            A = 1
        next, items = 3, [1.5, 2]
        items[index()] -= next * 2
        items += [next + items[0]]
        a = b = items[index()] + next
        text = "%s" % (a,) + f"{b!r:>{next + 3}} {a=}" + str([*items, *[a - b]])
        def first(rows):
            for row in rows:
                while (n := row // 2) > 3:
                    return n
                else:
                    continue
            else:
                return -1
        async def later():
            for n in range(2):
                await asyncio.sleep(0)
            return n + a
        for n in itertools.count():
            try:
                if n > 2: break
            finally:
                text += str(n)
        print(__doc__, __name__, calls, text, first([1, 9]), first([]), asyncio.run(later()))
        print(pickle.loads(pickle.dumps(Point())), list(Kind), sorted([2, 1]), {1, 2} - {next})
        '''
    found = diagnose(tmp_path, source)
    ran = subprocess.run([sys.executable, "train.py"], capture_output=True, text=True, check=True)
    assert found.output_lines == ran.stdout.splitlines()


def test_the_program_ends_if_gdtui_is_killed(tmp_path):
    (tmp_path / "train.py").write_text(
        "import os, time\nos.mkdir(str(os.getpid()))\ntime.sleep(30)"
    )
    command = [sys.executable, "-m", "gdtui", "debug", "train.py", "--python", sys.executable]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as debugger:
        while not (made := list(tmp_path.glob("[0-9]*"))) and debugger.poll() is None:
            time.sleep(0.05)
        program = psutil.Process(int(made[0].name))
        debugger.kill()
    deadline = time.monotonic() + 10
    with contextlib.suppress(psutil.NoSuchProcess):
        while program.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
