"""Progress through crashes, full disks, damage and other logins."""

import errno
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gdtui.course.progress import Progress
from gdtui.course.progress.events import Event, decode, encode

WRITER = """
import sys
from gdtui.course.progress import Progress
progress = Progress("course")
for number in range(int(sys.argv[2])):
    progress.answer(sys.argv[1], str(number), "x", right=True)
    progress.answer("both", "q", "x", right=False)
    progress.visit(sys.argv[1], str(number))
    print(number, flush=True)
assert progress.take_notice() is None
"""


def writer(name, answers):
    command = [sys.executable, "-c", WRITER, name, str(answers)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def files(state_dir, pattern="*.*"):
    return sorted(state_dir.rglob(pattern))


def done(progress, lesson="a"):
    return [number for number in range(200) if progress.record(lesson, str(number)).done]


def solved(*numbers):
    progress = Progress("course")
    for number in numbers:
        progress.solve("a", str(number))
    return progress


@contextmanager
def failing(owner, name, code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, fail)
        yield


@pytest.mark.parametrize("after", [1, 7, 30])
def test_kill_9_loses_nothing(after):
    with writer("a", 200) as child:
        seen = [child.stdout.readline() for _ in range(after)]
        child.kill()
        seen += child.stdout.readlines()
    progress = Progress("course")
    assert done(progress)[: len(seen)] == list(range(len(seen)))
    assert progress.take_notice() is None


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "rename"), (Path, "unlink")])
def test_dying_at_each_stage_of_a_save_loses_nothing(state_dir, owner, name):
    progress = solved(0)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(owner, name, lambda *arguments: sys.exit())
        progress.solve("a", "1")
    for leftover in files(state_dir, "*.part"):
        os.utime(leftover, (0, 0))
    survivor = solved(2)
    assert {0, 2} <= set(done(survivor)) and survivor.take_notice() is None
    assert len(files(state_dir)) == 1


def test_a_power_cut_costs_only_page_turns(state_dir, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    progress = solved(0)
    for page in range(20):
        progress.visit("a", str(page))
    assert sum(path.stat().st_ino in synced for path in files(state_dir)) == 1
    for path in files(state_dir):
        if path.stat().st_ino not in synced:
            path.write_bytes(b"")
    assert done(Progress("course")) == [0]


def test_the_new_name_is_on_the_disk_before_the_old_file_is_deleted(state_dir, monkeypatch):
    progress = solved(0)
    folder, listings = files(state_dir)[0].parent, []

    def fsync(descriptor):
        if os.fstat(descriptor).st_ino == folder.stat().st_ino:
            listings.append([path.suffix for path in folder.iterdir()])

    monkeypatch.setattr(os, "fsync", fsync)
    progress.solve("a", "1")
    assert listings == [[".jsonl", ".jsonl"]]


def test_logins_saving_at_once_lose_nothing(state_dir):
    children = [writer(name, 40) for name in "abc"]
    attempts = 0
    while any(child.poll() is None for child in children):
        reader = Progress("course")
        assert reader.record("both", "q").attempts >= attempts and reader.take_notice() is None
        attempts = reader.record("both", "q").attempts
        time.sleep(0.005)
    assert [(child.communicate(), child.returncode)[1] for child in children] == [0, 0, 0]
    progress = Progress("course")
    assert [done(progress, name) for name in "abc"] == [list(range(40))] * 3
    assert progress.record("both", "q").attempts == 120
    assert len(files(state_dir)) <= 6


def test_logins_that_cannot_see_each_others_files_lose_nothing():
    """NFS caches a folder's listing, so each machine may be behind the other."""
    one, other = solved(0), Progress("course")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "iterdir", lambda folder: iter([]))
        for number in (1, 3):
            one.solve("a", str(number))
            other.solve("a", str(number + 1))
    assert done(Progress("course")) == [0, 1, 2, 3, 4]


def test_a_file_replaced_while_it_is_being_read_is_followed(monkeypatch):
    other, read = solved(0), Path.read_bytes

    def replaced_first(path):
        monkeypatch.setattr(Path, "read_bytes", read)
        other.solve("a", "1")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", replaced_first)
    assert done(Progress("course")) == [0, 1]


def test_an_open_login_cannot_undo_starting_over():
    left_open = solved(0)
    Progress("course").start_over()
    left_open.solve("a", "1")
    assert done(left_open) == done(Progress("course")) == [1]


def test_a_clock_that_is_behind_changes_nothing(monkeypatch):
    solved(0).visit("a", "first")
    monkeypatch.setattr(time, "time_ns", lambda: 0)
    Progress("course").start_over()
    solved(1).visit("a", "second")
    assert (done(Progress("course")), Progress("course").place) == ([1], ("a", "second"))


def test_a_term_of_logins_does_not_pile_up(state_dir):
    for login in range(100):
        progress = Progress("course")
        for page in range(3):
            progress.visit("a", f"{login}-{page}")
    assert sum(path.stat().st_size for path in files(state_dir)) < 1000
    assert Progress("course").place == ("a", "99-2")


@pytest.mark.parametrize(("owner", "name"), [(os, "open"), (os, "fsync"), (Path, "rename")])
@pytest.mark.parametrize("later", [Progress.flush, lambda progress: progress.visit("a", "page")])
def test_a_full_disk_loses_nothing(state_dir, owner, name, later):
    progress = solved(0)
    progress.visit("a", "page")
    before = files(state_dir)
    with failing(owner, name, errno.ENOSPC):
        progress.solve("a", "1")
        assert "No space left" in progress.take_notice()
        progress.solve("a", "2")
    assert progress.take_notice() is None
    assert files(state_dir) == before and done(Progress("course")) == [0]
    later(progress)
    assert done(Progress("course")) == [0, 1, 2]


def test_a_write_cut_short_by_the_system_loses_nothing(state_dir):
    solved(0, 1)
    code = """if True:
        import resource
        from gdtui.course.progress import Progress
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))
        progress = Progress("course")
        progress.solve("a", "2")
        print(progress.take_notice())
    """
    assert b"Cannot save" in subprocess.check_output([sys.executable, "-B", "-c", code])
    assert done(Progress("course")) == [0, 1] and len(files(state_dir)) == 1


def test_a_read_only_home_works_in_memory_and_says_so_once():
    with failing(Path, "mkdir", errno.EROFS):
        progress = solved(0, 1)
        assert "Cannot save progress: Read-only" in progress.take_notice()
        progress.visit("a", "page")
    assert progress.take_notice() is None
    assert (done(progress), progress.place) == ([0, 1], ("a", "page"))


def test_a_file_where_the_folder_should_be_is_left_alone(state_dir):
    state_dir.write_text("mine")
    progress = solved(0)
    assert "Cannot save" in progress.take_notice() and progress.take_notice() is None
    assert state_dir.read_text() == "mine"


def test_a_file_that_cannot_be_read_is_not_replaced():
    solved(0)
    with failing(Path, "read_bytes", errno.EIO):
        assert "Cannot read" in solved(1).take_notice()
    assert done(Progress("course")) == [0, 1]


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda content: content[:-10], [0, 1]),
        (lambda content: b"".join(content.splitlines(keepends=True)[:-1]), [0, 1]),
        (lambda content: content.replace(b'"1"', b"\xff\x00"), [0, 2]),
        (lambda content: content.replace(b'"1"', b"1"), [0, 2]),
        (lambda content: b"?" + content, [0, 1, 2]),
        (lambda content: content + b"[" * 100_000, [0, 1, 2]),
        (lambda content: b"", []),
    ],
)
def test_a_damaged_file_is_set_aside_and_what_it_still_holds_is_kept(state_dir, damage, kept):
    solved(0, 1, 2)
    [path] = files(state_dir)
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    progress = Progress("course")
    assert done(progress) == kept and "damaged" in progress.take_notice()
    assert files(state_dir) == [path]
    progress.visit("a", "page")
    assert progress.take_notice() is None
    assert [path.read_bytes() for path in files(state_dir, "*.damaged")] == [damaged]
    again = Progress("course")
    assert done(again) == kept and again.take_notice() is None


def test_a_newer_versions_file_is_left_alone(state_dir):
    solved(0)
    [path] = files(state_dir)
    newer = path.read_bytes().replace(b'"format": 2', b'"format": 3')
    path.write_bytes(newer)
    progress = solved(1)
    assert "newer version" in progress.take_notice()
    assert done(Progress("course")) == [1]
    progress.start_over()
    assert progress.take_notice() is None and path.read_bytes() == newer


@given(st.integers(0, 200), st.integers(0, 30), st.binary(max_size=20))
def test_damage_costs_only_the_lines_that_it_touches(start, length, junk):
    events = [Event(number, "solve", "lesson", str(number)) for number in range(6)]
    content = encode(events)
    found, condition = decode(content[:start] + junk + content[start + length :])
    assert condition == "newer" or len(set(events) & set(found)) >= 3


ACTIONS = st.one_of(
    st.tuples(st.just("visit"), st.sampled_from("ab"), st.sampled_from("xy")),
    st.tuples(st.just("answer"), st.just("a"), st.just("x"), st.sampled_from("12"), st.booleans()),
    st.tuples(st.just("hint"), st.just("a"), st.just("x"), st.integers(1, 3), st.booleans()),
    st.tuples(st.just("start_over")),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 2), ACTIONS), max_size=12))
def test_several_logins_behave_as_one(tmp_path, monkeypatch, actions):
    monkeypatch.setenv("GDTUI_STATE_DIR", mkdtemp(dir=tmp_path))
    logins, alone = [Progress("course") for _ in range(3)], Progress(None)
    for login, (action, *arguments) in actions:
        getattr(logins[login], action)(*arguments)
        getattr(alone, action)(*arguments)
    merged = Progress("course")
    assert (merged.place, merged.visited("b")) == (alone.place, alone.visited("b"))
    assert merged.record("a", "x") == alone.record("a", "x")
