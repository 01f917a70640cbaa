"""A replay gets through the program, and has no effect outside its scratch folder."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import gdtui.debug

PYTHON = os.environ.get("GDTUI_TEST_TORCH_PYTHON") or sys.executable

# It runs `before`, forks a snapshot, runs `after` for real, and then has it replayed twice.
HARNESS = """
import importlib.util, json, os, socket, sys, traceback, signal
probe, scratch, before, after, needs = sys.argv[1:]
if not all(map(importlib.util.find_spec, needs.split())):
    sys.exit(77)
sys.modules["probe"] = type(sys)("probe")
sys.modules["probe"].__path__ = [probe]
from probe import guards

def contents():
    paths = [os.path.join(top, n) for top, a, b in os.walk(folder) for n in a + b]
    return {p: (os.stat(p).st_ctime_ns, os.path.isdir(p) or open(p, "rb").read()) for p in paths}

folder = os.getcwd()
program = sys.modules["program"] = type(sys)("program")
program.replay, program.guards = False, guards
exec(before, vars(program))
ours, theirs = socket.socketpair()
files = guards.open_files()
if not os.fork():
    guards.let_go(files, {theirs.fileno()})
    theirs.send(b".")
    if not theirs.recv(1):
        os._exit(0)
    guards.prepare(scratch)
    for _ in range(2):
        if not os.fork():
            signal.alarm(60)
            program.replay, error = True, None
            try:
                guards.enter(files)
                exec(after, vars(program))
            except BaseException:
                error = traceback.format_exc()
            socket.send_fds(theirs, [json.dumps([error, guards.refusals]).encode() + b"\\n"], [0])
            os._exit(0)
        os.wait()
    os._exit(0)
theirs.close()
ours.recv(1)
exec(after, vars(program))
left = contents()
ours.send(b".")
replays = [json.loads(line) for line in ours.makefile()]
assert contents() == left
print("\\n" + json.dumps(replays))
"""


@pytest.fixture
def replay(tmp_path):
    def run(before, after, needs="", refused=(), error=None):
        for name in ("work", "scratch"):
            (tmp_path / name).mkdir()
        probe = Path(gdtui.debug.__file__).with_name("probe")
        arguments = [probe, tmp_path / "scratch", dedent(before), dedent(after), needs]
        ran = subprocess.run(
            [PYTHON if needs else sys.executable, "-c", HARNESS, *arguments],
            cwd=tmp_path / "work",
            env={**os.environ, "MPLBACKEND": "agg", "IPYTHONDIR": str(tmp_path / "ipython")},
            capture_output=True,
            text=True,
            timeout=180,
        )
        if ran.returncode == 77:
            pytest.skip(f"It needs {needs}.")
        assert ran.returncode == 0, ran.stderr
        replays = json.loads(ran.stdout.splitlines()[-1])
        assert len(replays) == 2
        for raised, refusals in replays:
            assert error in raised if error else raised is None, raised
            assert refused is None or refusals == list(refused)

    return run


@pytest.fixture(params=["imported before", "imported in the replay"])
def either_way(request, replay):
    def run(imports, source, needs="", **options):
        early = request.param == "imported before"
        replay(imports if early else "", f"{imports}\n{dedent(source)}", needs, **options)

    return run


def test_checkpoints_are_read_back(either_way):
    source = """
        pathlib.Path("a.json").write_text(json.dumps(replay))
        assert json.load(open("a.json")) == replay
        with bz2.open("b.bz2", "wb") as file: pickle.dump(replay, file)
        assert pickle.load(bz2.open("b.bz2")) == replay
        with open("c.csv", "a") as file: csv.writer(file).writerow([replay])
        assert list(csv.reader(open("c.csv"))) == [[str(replay)]]
        with open("d", "x") as file: file.write(str(replay))
        shutil.copy2("d", "e")
        assert open("e").read() == str(replay)
        logging.basicConfig(filename="log")
        logging.error(replay)
        assert open("log").read() == f"ERROR:root:{replay}\\n"
        """
    either_way("import bz2, csv, json, logging, pathlib, pickle, shutil", source)


def test_what_the_real_run_made_or_removed_can_be_made_or_removed_again(replay):
    before = """
        import glob, os, pathlib, shutil
        from os import mkdir, remove
        os.makedirs("tree/branch")
        for name in ("old", "moved", "kept", "tree/branch/leaf"): open(name, "w").write(name)
        """
    after = """
        mkdir("out"); remove("old"); os.rename("moved", "there"); shutil.rmtree("tree")
        assert open("there").read() == "moved"
        own = pathlib.Path(f"out/{replay}/deep")
        own.mkdir(parents=True)
        (own / "a.tmp").write_text("a")
        os.replace(own / "a.tmp", own / "a.txt")
        assert os.listdir(own) == ["a.txt"] and glob.glob(f"{own}/*") == [f"{own}/a.txt"]
        assert [path.name for path in own.glob("*")] == ["a.txt"]
        os.rename(own, f"final{replay}")
        assert not own.exists() and open(f"final{replay}/a.txt").read() == "a"
        if replay:
            with open("kept", "a") as file: file.write("!")
            assert open("kept").read() == "kept!"
            remove("kept"); shutil.rmtree("out")
            assert sorted(os.listdir()) == ["finalFalse", "finalTrue", "there"]
        """
    replay(before, after)


def test_open_files_are_as_they_were_at_the_snapshot(replay):
    before = """
        import fcntl, os
        for name in ("data", "both"): open(name, "w").write("abcdef")
        data, both, log = open("data", "rb", 0), open("both", "r+b", 0), open("log", "a")
        data.read(2); log.write("begun "); log.flush(); log.write("held ")
        fcntl.flock(data, fcntl.LOCK_SH)
        """
    after = """
        assert data.read() == b"cdef" and both.read() == b"abcdef"
        both.write(b"g"); log.write(str(replay)); log.close(); data.close()
        assert open("log").read() == f"begun held {replay}"
        fcntl.flock(open("data"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.remove("data")
        """
    replay(before, after)


def test_a_fork_of_a_replay_can_have_its_own_view(replay):
    after = """
        log = open("log", "w"); log.write("a"); log.flush()
        for _ in range(2 * replay):
            files = guards.open_files()
            if not os.fork():
                guards.enter(files)
                log.write("b"); log.flush()
                os._exit(open("log").read() != "ab")
            assert os.wait()[1] == 0
        assert open("log").read() == "a"
        """
    replay("import os", after)


def test_a_log_from_before_the_snapshot_rolls_over(replay):
    before = """
        import logging.handlers
        handler = logging.handlers.RotatingFileHandler("log", backupCount=2)
        logging.root.addHandler(handler)
        """
    after = "handler.doRollover(); logging.error(replay); assert str(replay) in open('log').read()"
    replay(before, after)


def test_temporary_files(replay):
    before = """
        import os, tempfile
        named, nameless = tempfile.NamedTemporaryFile(dir="."), tempfile.TemporaryFile()
        early = tempfile.TemporaryDirectory(dir=".")
        nameless.write(b"a"); nameless.flush()
        """
    after = """
        nameless.write(b"b"); nameless.seek(0)
        assert nameless.read() == b"ab"
        open(early.name + "/a", "w").close(); early.cleanup(); named.close()
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as other:
            with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as file:
                file.write(b"c"); other.write(b"d")
                assert open(file.name).read() == "c"
        assert not os.path.exists(folder)
        """
    replay(before, after)


@pytest.mark.parametrize("lines_before", range(5))
def test_sqlite_wherever_the_snapshot_falls(replay, lines_before):
    lines = [
        "import sqlite3",
        "c = sqlite3.connect('r.db')",
        "c.execute('create table t(i primary key)')",
        "c.execute('insert into t values(0)')",
        "for i in (1, 2): c.execute('insert into t values(?)', [i]); c.commit()",
        "assert c.execute('select * from t').fetchall() == [(0,), (1,), (2,)]",
    ]
    replay("\n".join(lines[:lines_before]), "\n".join(lines[lines_before:]))


def test_pools_work_in_the_replay_itself(replay):
    before = """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        early, threads = multiprocessing.Pool(1), ThreadPoolExecutor(1)
        threads.submit(abs, 1).result()
        """
    after = """
        with early, multiprocessing.Pool(2) as late, ProcessPoolExecutor(2) as processes:
            for each in (early.map, late.map, late.imap, processes.map, threads.map):
                assert list(each(abs, [-1, -2])) == [1, 2]
            assert late.starmap(pow, [(2, 3)]) == [late.apply_async(pow, (2, 3)).get(9)] == [8]
        """
    replay(before, after)


def test_sleep_and_the_shell_do_nothing(replay):
    after = "sleep(999 * replay); assert system('echo ran >> log') == 0"
    replay("from time import sleep\nfrom os import system", after)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("process", "import subprocess; subprocess.run('echo ran >> log', shell=True)"),
        ("write", "import io; io.FileIO('log', 'a').write(b'x')"),
        ("write", "if replay: f = open('log', 'wb', 0); f.seek(2**28); f.write(b'x')"),
        ("write", "for n in range(9 * replay): open(str(n), 'wb').truncate(2**27)"),
    ],
)
def test_refusals_are_named(replay, code, line):
    replay("", line, refused=[code], error="Error")


def test_a_replay_reaches_no_server(replay):
    with socket.create_server(("127.0.0.1", 0)) as server:
        after = f"if replay: socket.socket().connect({server.getsockname()})"
        replay("import socket", after, refused=["network"], error="PermissionError")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.skipif(sys.platform != "linux", reason="These guards use Linux.")
class TestOnLinux:
    def test_compiled_code_cannot_write(self, replay):
        before = "import ctypes; c = ctypes.CDLL(None); open('log', 'w').close()"
        replay(before, "c.write(c.open(b'log', 0o2001), b'x', 1); c.system(b'echo >> log')")

    def test_a_file_mapped_for_writing_stops_the_replay(self, replay):
        before = "import mmap; f = open('n', 'w+b', 0); f.write(b'0'); m = mmap.mmap(f.fileno(), 1)"
        replay(before, "m[0] += 1", refused=["mapped-file"], error="Refused")


def test_the_folders_of_ended_replays_are_cleared_away(replay, tmp_path):
    replay("", "open('a', 'w').close()")
    assert len(list((tmp_path / "scratch").iterdir())) == 1


def test_numpy(either_way):
    source = """
        np.save("a", [replay]); np.savez("b", x=[replay]); np.savetxt("c", [replay])
        assert np.load("a.npy")[0] == np.load("b.npz")["x"][0] == np.loadtxt("c") == replay
        assert not replay or set(np.geterr().values()) == {"ignore"}
        """
    either_way("import numpy as np", source, "numpy")


def test_joblib_and_tqdm(either_way):
    source = """
        joblib.dump(replay, "a")
        assert joblib.load("a") == replay
        if replay:
            work = (joblib.delayed(os.getpid)() for _ in tqdm.trange(2))
            assert joblib.Parallel(n_jobs=2)(work) == [os.getpid()] * 2
        """
    either_way("import joblib, os, tqdm", source, "joblib tqdm")


def test_h5py(replay):
    before = """
        import h5py
        with h5py.File("d.h5", "w") as f: f["x"] = [1, 2]
        data, log = h5py.File("d.h5"), h5py.File("log.h5", "w")
        """
    after = """
        assert data["x"][1] == 2
        log["w"] = replay; log.close(); data.close()
        for name, mode in (("d.h5", "a"), ("new.h5", "w")):
            with h5py.File(name, mode) as f: f["w"] = replay
        for name in ("d.h5", "new.h5", "log.h5"):
            with h5py.File(name) as f: assert f["w"][()] == replay
        """
    replay(before, after, "h5py")


def test_numba_runs_the_plain_function(replay):
    before = """
        import numba
        @numba.njit
        def early(x): return x
        early(1)
        """
    after = """
        if replay:
            early.py_func.__code__ = (lambda x: globals() and 2).__code__
            assert early(1) == numba.njit("i8(i8)")(early.py_func)(1) == 2
        """
    replay(before, after, "numba")


def test_torch(replay):
    before = """
        import torch
        from torch.utils.data import DataLoader
        loader = DataLoader(range(8), num_workers=1, persistent_workers=True)
        begun = iter(DataLoader(range(8), num_workers=1)); next(begun)
        def plain(x): return x @ x
        early = torch.compile(plain, backend="eager", fullgraph=True)
        early(torch.ones(400, 400))
        """
    after = """
        torch.save(replay, "a.pt")
        assert torch.load("a.pt") == replay
        assert sum(loader) == sum(DataLoader(range(8), num_workers=2)) == 28 and next(begun) > 0
        if replay:
            plain.__code__ = (lambda x: print() or (x @ x).sum()).__code__
            assert early(torch.ones(400, 400)) == torch.compile(plain)(torch.ones(400, 400))
        del loader, begun
        """
    replay(before, after, "torch")


def test_tensorboard(replay):
    before = "from torch.utils.tensorboard import SummaryWriter; early = SummaryWriter()"
    after = """
        for writer in (early, SummaryWriter("late")):
            with writer:
                for step in range(50): writer.add_scalar("loss", 1, step)
                writer.flush()
        """
    replay(before, after, "torch tensorboard")


def test_matplotlib_renders_nothing(either_way):
    source = """
        figure = plt.figure()
        if replay:
            figure.draw = None
            plt.tight_layout(); plt.draw(); plt.pause(999); plt.show(); figure.canvas.draw()
            plt.savefig("a.png"); figure.savefig("b.svg")
            animation.FuncAnimation(figure, print, frames=9).save("c.mp4")
        """
    imports = "from matplotlib import animation, pyplot as plt"
    either_way(imports, source, "matplotlib", refused=None)


def test_ipythons_shell_commands_do_nothing(replay):
    before = "import IPython; shell = IPython.InteractiveShell.instance()"
    replay(before, "shell.run_cell('!echo >> log\\nx = !echo >> log').raise_error()", "IPython")
