"""The shipped lessons and demos meet their standard."""

import json
from pathlib import Path

import pytest
from commands import gdtui
from learner import in_lesson

from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.lessons.check import check_course
from gdtui.course.lessons.draws import mark_again
from gdtui.course.lessons.library import DEMOS, open_course
from gdtui.inputs.load import load
from gdtui.settings import Settings

LESSONS = open_course().lessons
MOST_ROWS = 33  # The lesson pane has 20 rows at 80×24.
EACH_DEMO = pytest.mark.parametrize("demo", open_course(DEMOS).lessons, ids=lambda demo: demo.id)


@pytest.mark.parametrize("folder", [None, DEMOS], ids=["lessons", "demos"])
def test_check_finds_no_fault(folder):
    assert [str(fault) for fault in check_course(open_course(folder))] == []


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)
def test_a_lesson_has_a_prediction_two_tasks_and_a_recap(lesson):
    assert any(item.predict for item in lesson.items)
    assert sum(item.kind == "task" for item in lesson.items) >= 2
    assert lesson.pages[-1].title == "Recap"
    assert lesson.pages[-1].parts[0].count("\n- ") == 3


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)
def test_every_page_is_at_most_two_screenfuls_beside_a_panel(lesson):
    learner = in_lesson(lesson.id)
    for page in lesson.pages:
        assert learner.lab.scene and len(learner.session.reader.lines) <= MOST_ROWS, page.title
        learner.press(".")
    assert gdtui("read", lesson.id, "--ascii").out.isascii()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)
def test_every_choice_has_its_own_explanation(lesson):
    for item in lesson.items:
        replies = [choice.why for choice in getattr(item, "choices", ())]
        assert len(set(replies)) == len(replies), item.id


def test_an_id_in_stored_progress_keeps_its_meaning():
    """The file has each item that format 1 could store, with its right answer if it has one."""
    stored = json.loads(Path(__file__).with_name("format-1-answers.json").read_text())
    assert [lesson.id for lesson in LESSONS[: len(stored)]] == list(stored)
    for lesson, answers in zip(LESSONS, stored.values(), strict=False):
        for item in (item for item in lesson.items if item.id in answers):
            answer = answers[item.id]
            assert (item.kind == "question") == (answer is not None), item.id
            assert answer is None or mark_again(lesson, item.id, answer, {}), item.id


def test_the_scaling_lesson_standardises_as_the_data_requires():
    lengths = load("penguins", Settings()).problem.data.features[:, 0]
    lesson = next(lesson for lesson in LESSONS if lesson.id == "scaling")
    question = next(item for item in lesson.items if item.id == "z")
    assert question.answer == pytest.approx((229 - lengths.mean()) / lengths.std(), abs=0.002)


def test_skimming_finds_what_reading_does():
    assert open_course().outlines == [lesson.outline for lesson in LESSONS]


def test_each_exercise_is_offered_once():
    items = [item for lesson in LESSONS for item in lesson.items]
    assert sorted(item.name for item in items if item.name) == sorted(EXERCISES)


@EACH_DEMO
def test_a_demo_plays_to_its_end_in_under_a_minute(demo):
    learner = in_lesson(demo.path, demo=True)
    for page in demo.pages:
        assert page.title in learner.look() and "Playing by itself" in learner.look()
        learner.wait(page.setup.seconds + 1e-6)
    assert "Playing by itself" not in learner.look()
    assert learner.now - 1 < 60


@EACH_DEMO
def test_any_key_takes_a_demo_over(demo):
    learner = in_lesson(demo.path, demo=True)
    learner.wait(1)
    still = learner.press("Z")
    assert learner.wait(60) == still and "Playing by itself" not in still
    assert "page 2/" in learner.press(".")


def test_adams_averages_stay_distinct_in_ascii():
    text = gdtui("read", "adaptive", "--ascii").out
    assert all(symbol in text for symbol in ("g_bar", "g_hat", "s_hat"))
