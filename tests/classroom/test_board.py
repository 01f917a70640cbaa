import json
import os
import shutil
import threading
import time

import pytest
from commands import gdtui
from learner import Learner

from benchmarks.terminal import GDTUI, Terminal
from gdtui.course.classroom import membership
from gdtui.course.classroom.folder import open_folder
from gdtui.course.classroom.membership import Membership
from gdtui.course.lessons.library import open_course
from gdtui.text import use_ascii
from gdtui.tui.screens.classroom import controller


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(controller, "SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr(membership, "RETRY_AFTER", 0.05)


def snapshot(room, *flags):
    return gdtui("class", room, "--json", *flags).json


def teacher(room, size=(80, 24)):
    return Learner(controller.Classroom(open_folder(room)), size)


def age(room, who, seconds):
    [path] = [path for path in room.iterdir() if json.loads(path.read_text())["who"] == who]
    os.utime(path, (time.time() - seconds,) * 2)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_snapshot_says_who_is_where_who_is_stuck_and_what_they_answered(room, attend):
    attend("ada", "#1", "#2", page="how-far")
    attend("bob", "#1", "#3")
    attend("cy", "#1")
    attend("dee")
    age(room, "cy", 200)
    board = snapshot(room)
    assert [(row["who"], row["lesson"], row["page"], row["done"]) for row in board["learners"]] == [
        ("ada", "slopes", 2, 1),
        *((who, "slopes", 1, 0) for who in ("bob", "cy", "dee")),
    ]
    assert [(row["who"], row["item"], row["attempts"]) for row in board["stuck"]] == [
        ("cy", "way", 1),
        ("bob", "way", 2),
    ]
    assert 200 <= board["stuck"][0]["seconds"] < 260
    question = board["question"]
    assert (question["item"], question["solved"], question["trying"]) == ("way", 1, 2)
    assert question["wrong"] == [
        {"answer": "Right", "learners": 3},
        {"answer": "Neither", "learners": 1},
    ]
    printed = gdtui("class", room).out
    assert "3 learners: Right" in printed and "hidden" not in printed + str(board)


def test_a_learner_who_quits_is_not_stuck_until_they_return(room, attend):
    attend("ada", "#1", quits=True)
    board = snapshot(room)
    assert board["stuck"] == [] and board["learners"][0]["has_left"]
    attend("ada")
    assert [row["who"] for row in snapshot(room)["stuck"]] == ["ada"]


def test_long_silence_is_being_stuck_and_a_longer_one_is_being_away(room, attend):
    attend("quiet")
    attend("gone", "#1")
    age(room, "quiet", 400)
    age(room, "gone", 4000)
    assert [row["who"] for row in snapshot(room)["stuck"]] == ["quiet"]


def test_someone_who_has_gone_on_to_practise_is_not_stuck(room, attend):
    attend("ada", "#1", then=lambda progress: progress.practise("step/gd", right=True))
    assert snapshot(room)["stuck"] == []


def test_coming_back_next_week_does_not_count_as_a_week_stuck(room, attend, monkeypatch):
    with monkeypatch.context() as last_week:
        last_week.setattr(time, "time_ns", lambda: int((time.time() - 7 * 86400) * 1e9))
        attend("ada", "#1")
    for answers in ((), ("#3",)):
        attend("ada", *answers)
        assert snapshot(room)["stuck"][0]["seconds"] < 60


def test_the_live_board_follows_the_class_and_one_key_hides_the_names(room, attend):
    me = teacher(room)
    assert "--class" in me.words
    attend("grace", "#3")
    me.until(lambda: me.controller.board.learners)
    assert "grace" in me.pane("stuck") and "grace" in me.pane("learners")
    assert "Neither" in me.pane("question") and "Slopes" in me.pane("lessons")
    (room / "grace.json").write_text("{")
    me.until(lambda: me.controller.set_aside)
    assert "grace.json" in me.press("s")
    assert "grace" not in me.press("<escape>h") + me.press("s")
    assert "grace" in me.press("h")
    assert "grace" not in str(snapshot(room, "--hide-names"))


def test_the_teacher_can_choose_the_question(room, attend):
    attend("ada", "#1", then=lambda progress: progress.answer("slopes", "far", "-41", right=False))
    me = teacher(room)
    me.press("<right>")
    assert "41" in me.pane("question")
    me.press("f")
    assert "Right" in me.pane("question")


@pytest.mark.parametrize(("size", "in_ascii"), [((60, 18), False), ((200, 60), True)])
def test_a_large_class_fits_and_scrolls(room, attend, size, in_ascii):
    attend("ada", "#1")
    [first] = room.iterdir()
    for number in range(70):
        who = f"[b]{number:02}李" * (1 + number % 9)
        (room / f"{number}.json").write_text(
            json.dumps(json.loads(first.read_text()) | {"who": who})
        )
    use_ascii(in_ascii)
    me = teacher(room, size)
    assert "[b]00" in me.pane("learners") and "ada" not in me.pane("learners")
    me.press("<pagedown>" * 20)
    assert "ada" in me.pane("learners")


def test_the_board_keeps_the_class_while_the_folder_is_away(room, attend):
    attend("ada", "#1")
    me = teacher(room)
    moved = room.rename(room.with_name("away"))
    assert "ada" in me.until(lambda: me.controller.trouble)
    moved.rename(room)
    me.until(lambda: not me.controller.trouble)


def test_a_learner_carries_on_without_the_folder_and_catches_up(room, course):
    opened = open_course(course)
    progress = opened.progress("ada")
    member = Membership(room, opened, progress)
    until(lambda: member.state == "joined")
    shutil.rmtree(room)
    progress.answer("slopes", "way", "#2", right=True)
    until(lambda: member.state == "not reached")
    assert str(room) in progress.take_notice() and not room.exists()
    gdtui("class", room, "--create")
    until(lambda: member.state == "joined")
    member.close()
    assert snapshot(room)["learners"][0]["done"] == 1


def test_a_hanging_folder_holds_up_neither_keys_nor_leaving(room, course, monkeypatch):
    entered, released = threading.Event(), threading.Event()
    monkeypatch.setattr(membership, "deliver", lambda *_: (entered.set(), released.wait(30)))
    opened = open_course(course)
    progress = opened.progress("ada")
    member = Membership(room, opened, progress)
    assert entered.wait(20)
    progress.answer("slopes", "way", "#2", right=True)
    member.close(0.01)
    assert progress.take_notice() and opened.progress("ada").record("slopes", "way").done
    released.set()


def test_a_learner_keeps_one_file_from_login_to_login(room, attend):
    attend("ada", "#1")
    attend("ada", "#2")
    assert len(list(room.iterdir())) == 1


def test_hostile_files_are_set_aside_and_named(room, attend, tmp_path):
    attend("ada", "#1")
    [good] = room.iterdir()
    record = json.loads(good.read_text())
    outside = tmp_path / "outside.json"
    outside.write_text(json.dumps(record | {"who": "eve"}))
    (room / "soft.json").symlink_to(outside)
    (room / "hard.json").hardlink_to(outside)
    (room / "cut.json").write_text(good.read_text()[:-9])
    (room / "name.json").write_text(json.dumps(record | {"who": "\x1b[2J"}))
    (room / "\x1b[2J.json").write_text(json.dumps(record | {"who": "eve"}))
    (room / "far.json").write_text(good.read_text().replace('"page":1', f'"page":{10**400}'))
    (room / "folder.json").mkdir()
    os.mkfifo(room / "pipe.json")
    with (room / "huge.json").open("wb") as huge:
        huge.truncate(10**10)
    board = snapshot(room)
    assert [row["who"] for row in board["learners"]] == ["ada"]
    assert {each["file"].split(".")[0]: each["reason"] for each in board["set_aside"]} == {
        **{"soft": "linked", "hard": "linked", "cut": "damaged", "far": "damaged", "huge": "huge"},
        **{"name": "escapes", "\ufffd[2J": "escapes", "folder": "not-a-file", "pipe": "not-a-file"},
    }
    for result in (gdtui("report", room), gdtui("report", *room.iterdir())):
        assert "1 learner\n" in result.out and result.err.count(".json") == 9
        assert "\x1b" not in result.out + result.err


def test_one_login_cannot_flood_the_board(room, attend, monkeypatch):
    monkeypatch.setattr("gdtui.course.classroom.folder.ALLOWANCE_OF_A_LOGIN", 100_000)
    for who in ("ada", "bob", "cy"):
        attend(who)
    board = snapshot(room)
    assert len(board["learners"]) == 2 and board["set_aside"][0]["reason"] == "too-many"


def test_joining_shows_in_the_header_and_reaches_the_board(room, course):
    with Terminal([GDTUI, "--course", str(course)], env={"GDTUI_CLASS": str(room)}) as terminal:

        def shows(text):
            terminal.stream.feed(b"".join(chunk for _, chunk in terminal.listen(0.05)))
            return text in terminal.text

        until(lambda: shows("class lab1 "))
        terminal.send("3")
        until(lambda: shows("") and snapshot(room)["stuck"])
    assert snapshot(room)["question"]["wrong"] == [{"answer": "Neither", "learners": 1}]


def test_a_secret_file_name_is_never_shown(room, attend):
    attend("ada")
    [path] = room.iterdir()
    path.write_text("")
    said = gdtui("class", room).err
    assert path.stem[:8] in said and path.stem not in said


def test_create_will_not_open_a_folder_of_other_files(tmp_path):
    (tmp_path / "marks.txt").touch()
    mode = tmp_path.stat().st_mode
    assert gdtui("class", tmp_path, "--create").status == 2 and tmp_path.stat().st_mode == mode
    assert gdtui("class", tmp_path / "absent").status == 2
