import csv
import io
import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from exercises.submissions import written

from gdtui.cli import exercises
from gdtui.cli import report as commands
from gdtui.common.errors import InputError
from gdtui.course.lessons.library import open_course
from gdtui.course.progress import Progress
from gdtui.course.progress.report import to_revisit


def question(name):
    return f'```question\nid = "{name}"\nask = "What is {name}?"\nanswer = 1\n```\n'


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "calculus"
    folder.mkdir()
    pages = f"## One\n{question('q1')}\n## Two\n{question('q2')}\n{question('q3')}"
    (folder / "1-slopes.md").write_text(f"# Slopes\n{pages}")
    (folder / "2-code.md").write_text('# Code\n## Try\n```exercise\nname = "step"\n```\n')
    return folder


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def learner(folder, who, **answers):
    progress = Progress(open_course(folder).key, who)
    for item, given in answers.items():
        for answer in given:
            progress.answer("slopes", item, answer, right=answer == "1")
    return progress


def handed_in(folder, who, file, encoding="utf-8", **answers):
    learner(folder, who, **answers)
    path = folder.parent / file
    record = run(commands.report, "--json", "--course", folder, "--profile", who).stdout
    path.write_text(record, encoding=encoding, newline="\r\n")
    return path


def table(*files):
    return list(csv.DictReader(io.StringIO(run(commands.report, "--csv", *files).stdout[1:])))


def words(text):
    return [line.split() for line in text.splitlines()]


def test_tally_and_what_to_revisit(folder):
    course = open_course(folder)
    progress = learner(folder, "ada", q1="21", q2="1")
    progress.hint("slopes", "q3", 1, reveals=True)
    progress.solve("slopes", "q3")
    progress.solve("slopes", "since-removed")
    assert [progress.tally(lesson) for lesson in course.outlines] == [(3, 3), (0, 1)]
    revisits = to_revisit(course.lessons, progress)
    assert [(page.title, item.id, why) for _, page, item, why in revisits] == [
        ("One", "q1", "wrong at first"),
        ("Two", "q3", "shown"),
        ("Try", "exercise-step", "not done"),
    ]


def test_a_learners_report(folder):
    learner(folder, "ada", q1="1", q2="31")
    lines = words(run(commands.report, "--course", folder, "--profile", "ada").stdout)
    assert lines[0] == ["ada:", "2", "of", "4", "done", "in", "calculus"]
    assert ["1", "Slopes", "2/3"] in lines
    assert lines[-1] == ["slopes:2", "q2", "wrong", "at", "first"]


def test_the_record_stands_alone_and_holds_no_path(folder, state_dir, monkeypatch):
    monkeypatch.setenv("LOGNAME", "grace")
    assert json.loads(run(commands.report, "--json", "--course", folder).stdout)["who"] == "grace"
    assert not state_dir.exists()
    text = handed_in(folder, "ada", "ada.json", q1="231").read_text()
    assert str(folder.parent) not in text
    assert json.loads(text)["lessons"][0]["items"][0] == {
        "id": "q1",
        "kind": "question",
        "prompt": "What is q1?",
        "state": "solved",
        "first_answer": "2",
        "attempts": 3,
        "wrong": ["2", "3"],
        "hints": 0,
        "given": ["2", "3", "1"],
    }


def test_grading_counts_in_a_teachers_course(folder):
    run(exercises.grade, "step", written(folder.parent, "step"), "--course", folder, "--json")
    course = open_course(folder)
    assert Progress(course.key).tally(course.outlines[1]) == (1, 1)


def test_a_class(folder):
    files = [
        handed_in(folder, "ada", "a.json", q1="5551", q2="1"),
        handed_in(folder, "bob", "b.json", "utf-16", q1="71", q2="9"),
        handed_in(folder, "李", "c.json", "utf-8-sig", q1="7"),
    ]
    shutil.rmtree(folder)
    lines = words(run(commands.report, *files).stdout)
    assert lines[3:7] == [
        ["ada", "2", ".", "2", "0"],
        ["bob", "1", ".", "1", "0"],
        ["李", ".", ".", "0", "0"],
        ["out", "of", "3", "1", "4"],
    ]
    assert lines[lines.index(["Commonest", "wrong", "answers"]) + 1] == ["2", "learners:", "7"]
    assert list(table(*files)[0].values()) == [
        *("calculus", "slopes", "q1", "What is q1?", "2", "7", "2"),
        *("solved", "solved", "open"),
    ]


def test_only_the_latest_of_a_learners_records_counts(folder):
    early = handed_in(folder, "ada", "early.json", q1="5")
    late = handed_in(folder, "ada", "late.json", q1="1")
    for files in ([early, late, late], [late, early]):
        first = table(*files)[0]
        assert (first["ada"], first["given by"], len(first)) == ("solved", "1", 8)
        assert f"Left out {early}" in run(commands.report, *files).stderr


def test_two_people_with_one_name_both_count(folder, monkeypatch):
    one = handed_in(folder, "student", "one.json", q1="1")
    monkeypatch.setenv("GDTUI_STATE_DIR", str(folder.parent / "another-machine"))
    other = handed_in(folder, "student", "other.json", q1="1")
    first = table(one, other)[0]
    assert first["done"] == "2" and f"student ({other})" in first


def test_courses_are_told_apart_by_their_lessons(folder):
    renamed = shutil.copytree(folder, folder.parent / "calculus-main")
    unrelated = folder.parent / "elsewhere" / "calculus"
    unrelated.mkdir(parents=True)
    (unrelated / "limits.md").write_text(f"# Limits\n## One\n{question('q1')}")
    files = [
        handed_in(each, who, who)
        for each, who in zip((folder, renamed, unrelated), "abc", strict=True)
    ]
    output = run(commands.report, *files).stdout
    assert ": 2 learners\n" in output and ": 1 learner\n" in output
    assert [(row["b"], row["c"]) for row in table(*files)][-2:] == [("open", ""), ("", "open")]


def test_handed_in_text_stays_text(folder):
    path = handed_in(
        folder, "=1+1\x1b[2J\nbob", "x.json", q1=["@SUM(A1)\u202e\udcff\n" + "x" * 999]
    )
    output = run(commands.report, path).stdout
    assert not set(output) & set("\x1b\u202e\udcff")
    assert max(map(len, output.splitlines())) <= 80 and "\nbob" not in output
    first = table(path)[0]
    assert list(first)[-1].startswith("'=1+1")
    assert first["commonest wrong answer"].startswith("'@SUM")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[1]", "damaged"),
        (lambda text: text.replace('"open"', '["open"]'), "damaged"),
        (lambda text: text.replace('"wrong": []', '"wrong": [[]]'), "damaged"),
        (lambda text: text.replace('"attempts": 0', '"attempts": NaN'), "damaged"),
        (lambda text: text.replace('"items": [', '"items": [3, '), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer version"),
        (lambda text: text + " " * 5_000_000, "5 MB"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_are_reported(folder, damage, reason):
    good = handed_in(folder, "ada", "good.json")
    bad = folder.parent / "bad.json"
    bad.write_text(damage(good.read_text()))
    result = run(commands.report, bad, good, folder / "absent.json")
    assert "1 learner" in result.stdout
    assert all(text in result.stderr for text in ("bad.json", reason, "absent.json"))
    with pytest.raises(InputError, match=reason):
        run(commands.report, bad)


@pytest.mark.parametrize("arguments", [["--csv"], ["--json", "ada.json"]])
def test_a_flag_that_cannot_apply_is_refused(arguments):
    with pytest.raises(InputError, match="--csv"):
        run(commands.report, *arguments)


def test_reset_needs_consent(folder):
    def still_done():
        return learner(folder, "ada").record("slopes", "q1").done

    def on_a_terminal(reply):
        master, slave = pty.openpty()
        os.write(master, reply)
        command = [sys.executable, "-m", "gdtui", "reset", *arguments]
        subprocess.run(command, stdin=slave, capture_output=True, check=True)
        os.close(master)
        os.close(slave)

    arguments = ["--course", folder, "--profile", "ada"]
    learner(folder, "ada", q1="1")
    with pytest.raises(InputError, match="--yes"):
        run(commands.reset, *arguments)
    on_a_terminal(b"\n")
    assert still_done()
    on_a_terminal(b"y\n")
    assert not still_done()
    learner(folder, "ada", q1="1")
    assert "Erased" in run(commands.reset, "--yes", *arguments).stdout
    assert not still_done()


def test_a_reset_that_cannot_be_saved_says_so(folder, state_dir):
    state_dir.write_text("")
    with pytest.raises(InputError, match="Nothing was erased"):
        run(commands.reset, "--yes", "--course", folder)
