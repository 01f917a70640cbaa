import csv
import io
import json
import os
import shutil
import subprocess
import sys

from commands import gdtui
from exercises.submissions import written

from gdtui.course.lessons.library import open_course
from gdtui.course.practice.standing import standings
from gdtui.course.progress.store import folder_for
from gdtui.course.study import Study
from gdtui.lab.lab import Lab


def rows(*arguments):
    result = gdtui("report", *arguments)
    assert result.status == 0 and result.out.startswith("\ufeff"), result.err
    return list(csv.DictReader(io.StringIO(result.out[1:])))


def own_record(course, who="ada"):
    return gdtui("report", "--json", "--course", course, "--profile", who).json


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_row_for_each_learner(room, attend):
    def more(progress):
        progress.answer("slopes", "far", "6", right=True)
        progress.hint("slopes", "back", 2, reveals=True)
        progress.solve("slopes", "back")

    attend("ada", "#1", "#2", then=more)
    attend("=1+1")
    formula, ada = rows(room, "--gradebook")
    assert formula["learner"] == "'=1+1"
    assert list(ada.values()) == ["ada", "calculus", *"21413200", "", "", "2"]
    items = rows(room, "--csv")
    assert items[0]["prompt"] == "The slope is 3. Which way is downhill, für w?"
    assert [row["ada"] for row in items] == ["solved", "solved", "shown"]


def test_the_csv_is_utf_8_with_a_mark_in_any_locale(room, attend):
    attend("李")
    command = [sys.executable, "-m", "gdtui", "report", room, "--gradebook"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert output.startswith(b"\xef\xbb\xbflearner,") and "\n李,".encode() in output


def test_answers_are_marked_again_when_the_course_is_given(room, course, attend):
    def claims_too_much(progress):
        progress.answer("slopes", "way", "#1", right=True)
        progress.solve("slopes", "far")
        progress.solve("slopes", "invented")

    attend("ada", "#1", "#2", then=lambda me: me.answer("slopes", "far", "7", right=False))
    attend("eve", then=claims_too_much)
    assert [row["solved"] for row in rows(room, "--gradebook")] == ["1", "2"]
    marked = rows(room, "--gradebook", "--course", course)
    assert [(row["solved"], row["marks changed"]) for row in marked] == [("1", "0"), ("0", "2")]
    rewrite(course / "1-slopes.md", "answer = 6", "answer = 7")
    assert rows(room, "--gradebook", "--course", course)[0]["solved"] == "2"


def test_another_course_cannot_mark_them(room, attend, tmp_path):
    attend("ada", "#2")
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "limits.md").write_text("# Limits\n## One\nText.")
    assert gdtui("report", room, "--gradebook", "--course", tmp_path / "other").status == 2


def test_a_record_from_the_first_release_is_read_and_marked(released, room, course, attend):
    shutil.copy(released / "ada.json", room)
    attend("bob", "#1")
    ada, _ = rows(room, "--gradebook", "--course", course)
    assert (ada["solved"], ada["marks changed"], ada["not checked"]) == ("3", "0", "2")
    first = rows(room, "--csv")[0]
    assert (first["commonest wrong answer"], first["given by"]) == ("Right", "2")


def test_stored_progress_of_the_first_release_gives_the_same_record(released, course, tmp_path):
    stored = folder_for(str(course.resolve()), "ada")
    shutil.copytree(released / "progress", stored)
    (course / "course.toml").write_text('id = "calculus-1"\ntitle = "calculus"\n')
    own_record(course)
    now = own_record(course.rename(tmp_path / "moved"))
    before = json.loads((released / "ada.json").read_text())
    given = [item.pop("given") for item in now["lessons"][0]["items"]]
    assert given == [["#1", "#2"], ["5", "6"], ["-6"], []]
    assert {key: now[key] for key in before} == before


def test_a_choice_keeps_its_identity_when_its_words_change(room, course, attend):
    attend("ada", "#1")
    rewrite(course / "1-slopes.md", '"Right"', '"To the right"')
    attend("bob", "#1")
    assert rows(room, "--csv")[0]["given by"] == "2"


def test_work_on_a_removed_item_stays_in_the_record(course, attend):
    attend("ada", "#1", "#2")
    rewrite(course / "1-slopes.md", 'id = "way"', 'id = "new-way"')
    [removed] = own_record(course)["removed"]
    assert (removed["id"], removed["state"], removed["attempts"]) == ("way", "solved", 2)


def test_practice_is_in_every_report(room, course, attend):
    topic = "step/gd"
    attend("ada", then=lambda me: [me.practise(topic, right) for right in (False, True, True)])
    [standing] = standings([(topic, True)])
    [row] = rows(room, "--gradebook")
    assert (row["practice right"], row["practice asked"]) == ("2", "3")
    assert standing.title in gdtui("report", room).out
    assert "2/3" in gdtui("report", "--course", course, "--profile", "ada").out


def test_grade_credits_the_course_that_set_the_exercise(room, course, tmp_path):
    opened = open_course(course)
    Study(opened, opened.progress("ada"), Lab()).open(0, 2)
    solution = written(tmp_path, "step")
    assert gdtui("grade", "step", solution, "--profile", "ada", "--class", room, "--json").json
    assert own_record(course)["done"] == 1
    assert gdtui("class", room, "--json").json["learners"][0]["done"] == 1
    assert gdtui("report", "--json", "--profile", "ada").json["done"] == 0
