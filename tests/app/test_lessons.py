"""Questions, tasks, hints and progress, by their keys."""

from pathlib import Path

import pytest
from commands import gdtui
from learner import in_lesson
from rich.cells import cell_len

from gdtui.common.files import ASSETS
from gdtui.course.lessons.library import open_course
from gdtui.course.progress import ItemRecord

TEMPLATE = (ASSETS / "template.md").read_text("utf-8")


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("course").mkdir()
    Path("course/1-first.md").write_text(TEMPLATE, "utf-8")
    Path("course/2-second.md").write_text("# Second\n```exercise\nname = 'step'\n```", "utf-8")
    return Path("course")


def record(learner):
    return learner.study.record(learner.study.page.items[0])


@pytest.mark.parametrize(
    "typed", ["<enter>0.6", "<enter>.6", "6e-1", "3/5", "0.601", "0.1*6", "60%", "<enter>０．６"]
)
def test_one_answer_however_it_is_written(course, typed):
    learner = in_lesson(course)
    learner.press(typed + "<enter>")
    assert (record(learner).state, record(learner).attempts) == ("solved", 1)


def test_a_wrong_answer_gets_its_reason_and_another_try(course):
    learner = in_lesson(course)
    learner.press("-0.6<enter>")
    assert "That adds the slope" in learner.words
    assert "not a number" in learner.press("<enter>soon<enter>")
    learner.press("<ctrl+u>0.6<enter>")
    assert (record(learner).first_answer, record(learner).attempts) == ("-0.6", 2)


def test_a_choice_by_arrows_or_by_digit(course):
    learner = in_lesson(f"{course}/1-first.md:3")
    learner.press("1")
    assert "jumps over the bottom" in learner.words
    learner.press("<down><enter>")
    assert (record(learner).first_answer, record(learner).state) == ("#1", "solved")


def test_the_panel_does_not_give_a_prediction_away(course):
    learner = in_lesson(course)
    for key in ("n", "e", " ", "m", "v", "i", "+"):
        assert "Predict first" in learner.press(key)
    assert "0.6" not in learner.wait(1)
    assert "step 1" in learner.press("9<enter>n")


@pytest.mark.parametrize(
    ("keys", "state"),
    [
        ("a0.5<enter>n", "solved"),
        ("n" + "+" * 13, "solved"),
        ("a1/2<enter>e", "solved"),
        ("mmma0.5<enter>n", "solved"),
        ("LHa0.5<enter>n", "solved"),
        ("", "open"),
        ("e", "open"),
        ("mn", "open"),
        ("mmn", "open"),
        ("w3<enter>n", "open"),
        ("ebn", "open"),
        ("*a0.5<enter>n", "open"),
        ("ox^2<enter>a0.5<enter>n", "open"),
        ("hh", "shown"),
    ],
)
def test_every_right_way_passes_and_no_other(course, keys, state):
    learner = in_lesson(f"{course}/1-first.md:2")
    learner.press(keys)
    assert record(learner).state == state


def test_a_task_says_what_it_pins_and_keeps_the_advice_back(course):
    learner = in_lesson(f"{course}/1-first.md:2")
    learner.press("m")
    assert "not about changing the method" in learner.words
    learner.press("Ra2<enter>nnn")
    assert "Diverging" in learner.words
    assert "Try" not in learner.words
    assert "advice waits" in learner.press("f")


def test_hints_come_in_stages_and_the_last_shows_a_solution(course):
    learner = in_lesson(f"{course}/1-first.md:2")
    learner.press("h")
    assert "The bottom is 3 away" in learner.words
    assert "0.5" not in learner.words
    assert "α 0.5" in learner.press("h")
    assert learner.lab.scene.verdict.outcome == "converged"


def test_nothing_is_locked_and_the_end_shows_what_to_revisit(course):
    learner = in_lesson(course)
    assert "page 3/3" in learner.press("0.6<enter>.<enter><enter>")
    assert "lesson 2/2" in learner.press(".")
    screen = learner.press(".")
    assert "Straight to the bottom" in screen
    assert "A bowl of my own" not in screen
    assert "page 2/3" in learner.press("<enter>")


def test_it_resumes_by_id_after_the_course_is_edited(course):
    in_lesson(course).press("0.6<enter>.")
    (course / "1-first.md").unlink()
    edited = TEMPLATE.replace("## A bowl", "## A new page\n\nHello.\n\n## A bowl")
    (course / "3-first.md").write_text(edited, "utf-8")
    learner = in_lesson(course)
    assert "lesson 2/2" in learner.look()
    assert learner.study.page.title == "Straight to the bottom"
    learner.press(",")
    assert record(learner).state == "solved"
    assert "lesson 1/2" in in_lesson(course, profile="other").look()
    lessons = gdtui("list", "--course", course, "--json").json["lessons"]
    assert [(lesson["id"], lesson["done"]) for lesson in lessons] == [("second", 0), ("first", 1)]


def test_starting_over_must_be_confirmed(course):
    learner = in_lesson(course)
    learner.press("0.6<enter>t<end><enter><enter>")
    assert record(learner).state == "solved"
    learner.press("t<end><enter><down><enter>")
    assert record(learner).state == "open"


def test_the_short_class_visits_its_five_lessons():
    learner = in_lesson(1)
    learner.press("t<end><up><up><enter>")
    visited = [learner.study.lesson_index + 1]
    while "What to revisit" not in learner.press("]"):
        visited.append(learner.study.lesson_index + 1)
    assert visited == [2, 3, 5, 9, 10]


def test_chinese_wraps_and_aligns(tmp_path):
    (tmp_path / "a.md").write_text("# 梯度下降\n\n" + "学习率决定每一步走多远。" * 9, "utf-8")
    learner = in_lesson(tmp_path / "a.md")
    assert {cell_len(row.split("│")[1]) for row in learner.look().split("\n")[2:-2]} == {31}
    text = "".join(learner.pane("lesson").split())
    assert text.count("学习率决定每一步走多远。") == 9


@pytest.mark.parametrize(("typed", "meant"), [("-3", "-3"), (".5", "0.5"), ("-.5", "-0.5")])
def test_a_number_typed_without_the_prompt_moves_nothing(course, typed, meant):
    learner = in_lesson(course)
    learner.press("9<enter>n")
    before = learner.lab.setup
    learner.press(typed + "<enter>")
    assert (learner.study.page_index, learner.lab.setup) == (0, before)
    assert record(learner).wrong == ("9", meant)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [
        ('formula = "2 w x"', "x*2*w"),
        ('formula = "-2 w x"', "-w*2x"),
        ('formula = "2(w - 1)"', "(w-1)*2"),
        ("answer = [2, -12]", "[2, -12]"),
    ],
)
def test_a_formula_or_a_vector_may_be_typed_without_the_prompt(tmp_path, answer, typed):
    (tmp_path / "a.md").write_text(f'# A\n```question\nid = "q"\nask = "?"\n{answer}\n```')
    learner = in_lesson(tmp_path)
    before = learner.study.lab.setup
    learner.press(typed + "<enter>")
    assert (record(learner).state, record(learner).attempts) == ("solved", 1)
    assert learner.study.lab.setup == before


def test_a_digit_long_after_turning_the_page_is_not_a_decimal(course):
    learner = in_lesson(course)
    learner.press(".")
    learner.wait(3)
    learner.press("5")
    assert (learner.study.page_index, learner.session.dialog) == (1, None)


def test_a_file_opened_alone_shares_its_folders_progress_but_erases_only_its_own(course):
    first, other = course / "1-first.md", course / "3-third.md"
    other.write_text(TEMPLATE, "utf-8")
    in_lesson(first).press("0.6<enter>.")
    in_lesson(other).press("0.6<enter>..")

    def done():
        return [
            each["done"] for each in gdtui("list", "--course", course, "--json").json["lessons"]
        ]

    assert done() == [1, 0, 1]
    assert open_course(first).progress(None).place == (
        "first",
        in_lesson(first).study.lesson.pages[1].id,
    )
    assert gdtui("reset", "--course", other, "--yes").status == 0
    assert done() == [1, 0, 0]
    assert "empty" not in gdtui("report", "--course", course, "--json").err
    assert "--course" in gdtui("report", "--json").err


def test_a_demo_of_any_lesson_shows_all_its_words(tmp_path):
    long = "word " * 130
    file = tmp_path / "mine.md"
    file.write_text(f"# T\n## One\n| a | b |\n|---|---|\n| 1 | 2 |\n## Two\n{long}last")
    learner = in_lesson(file, demo=True)
    assert "|---|" not in learner.look() and "One" in learner.look()
    assert "last" in learner.press(".<down><down>")


def test_keys_pressed_blind_leave_the_record_alone(course):
    learner = in_lesson(course, size=(50, 15))
    learner.press("9<enter>hhh.")
    assert (record(learner), learner.study.page_index) == (ItemRecord(), 0)
    learner.press("q")
    assert learner.session.has_quit


def test_an_enter_after_a_digit_and_a_repeated_choice_count_for_nothing(course):
    learner = in_lesson(f"{course}/1-first.md:3")
    learner.press("1<enter>12<enter>")
    assert (record(learner).attempts, learner.study.page_index) == (2, 2)


@pytest.mark.parametrize("opened", ["?", "t", "c"])
def test_q_quits_from_a_menu_or_a_sheet(opened):
    learner = in_lesson("slope:3")
    learner.press(opened + "q")
    assert learner.session.has_quit


def test_the_short_class_outlasts_a_lost_connection():
    in_lesson("guess").press("t" + "<down>" * len(open_course().ids) + "<enter>")
    assert "lesson 9/" in in_lesson("fit-a-line").press("]")


def test_a_faulty_draft_does_not_keep_anyone_from_handing_in(course):
    in_lesson(course).press("0.6<enter>")
    (course / "3-draft.md").touch()
    handed_in = gdtui("--course", course, "report", "--json")
    assert handed_in.json["done"] == 1 and "3-draft.md is empty" in handed_in.err
    assert "nothing to erase" in gdtui("reset", "--profile", "typo", "--yes").out


def test_the_short_class_is_named_where_it_does_not_cut_the_title():
    learner = in_lesson("guess")
    assert "short class" in learner.press("t" + "<down>" * len(open_course().ids) + "<enter>")
    for _ in range(4):
        assert learner.press("]").split("\n")[0].count(learner.study.lesson.title) == 1


def test_a_try_brings_every_condition_of_the_task_into_view():
    learner = in_lesson("logistic:the-boundary")
    assert learner.session.reader.has_more
    learner.press("+")
    assert not learner.session.reader.has_more
