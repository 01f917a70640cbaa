"""Separate logins, as child processes with user ids that no account has."""

import json
import os
import shutil
import stat
import tempfile
import traceback
from pathlib import Path

import pytest
from commands import gdtui

from gdtui.course.classroom.membership import Membership
from gdtui.course.lessons.library import open_course

pytestmark = [
    pytest.mark.skipif(os.geteuid() != 0, reason="only root can run as other users"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

TEACHER, ADA, EVE = 61001, 61002, 61003


def as_user(uid, work):
    """What `work` returns, or the name of the OSError that it raises."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.setgroups([])
            os.setgid(61000)  # A class often shares a group.
            os.setuid(uid)
            os.write(writing, json.dumps(work()).encode())
        except OSError as error:
            os.write(writing, json.dumps(type(error).__name__).encode())
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer)


@pytest.fixture
def machine(attend, room):
    """A folder that every user can reach. The children cannot import, so all is run once first."""
    attend("first", "#1")
    gdtui("class", room, "--json")
    path = Path(tempfile.mkdtemp(dir="/tmp"))
    path.chmod(0o1777)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def join(machine, course):
    opened = open_course(course)
    assert opened.outlines and opened.lessons

    def join(uid, who, answer, folder):
        def work():
            os.umask(0o077)
            os.environ["GDTUI_STATE_DIR"] = str(machine / f"home-{uid}")
            progress = opened.progress(who)
            progress.answer("slopes", "way", answer, right=answer == "#2")
            member = Membership(folder, opened, progress)
            member.close(20)
            return member.state

        return as_user(uid, work)

    return join


def test_no_learner_can_read_replace_or_pose_as_another(machine, join):
    room = machine / "lab1"
    assert as_user(TEACHER, lambda: gdtui("class", room, "--create").status) == 0
    assert join(ADA, "ada", "#2", room) == "joined"
    [hers] = room.iterdir()
    assert join(EVE, "ada", "#1", room) == "joined"
    [his] = set(room.iterdir()) - {hers}
    for attempt in (
        lambda: os.listdir(room),  # noqa: PTH208
        lambda: os.listdir(machine / f"home-{ADA}"),  # noqa: PTH208
        # Even with its name, which nothing tells them:
        lambda: hers.write_text("{}"),
        hers.unlink,
        lambda: his.rename(hers),
    ):
        assert as_user(EVE, attempt) == "PermissionError"
    assert "--class" in as_user(EVE, lambda: gdtui("class", room).err)
    copied = hers.read_text()
    as_user(EVE, lambda: (room / "copy.json").write_text(copied.replace("solved", "open")))
    board = as_user(TEACHER, lambda: gdtui("class", room, "--json").json)
    done = {row["who"]: row["done"] for row in board["learners"]}
    assert done.pop(f"uid{ADA}/ada") == 1
    assert done and all(who.startswith(f"uid{EVE}/") for who in done)


@pytest.mark.parametrize("mode", [0o1777, 0o777, 0o1770])
def test_a_learner_leaves_nothing_in_a_folder_that_classmates_can_list(machine, join, mode):
    room = machine / "open"
    as_user(TEACHER, lambda: (room.mkdir(), room.chmod(mode)))
    assert join(ADA, "ada", "#1", room) == "not private"
    assert not list(room.iterdir())
    as_user(TEACHER, lambda: gdtui("class", room, "--create").status)
    assert join(ADA, "ada", "#1", room) == "joined"


def test_with_a_shared_login_only_that_login_can_read(machine, join):
    room = machine / "lab1"
    as_user(ADA, lambda: gdtui("class", room, "--create").status)
    join(ADA, "ada", "#1", room)
    assert [stat.S_IMODE(path.stat().st_mode) for path in room.iterdir()] == [0o600]
