"""Practice through the keys of the real app."""

from random import Random

import pytest
from learner import Learner

from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.schedule import kinds_named
from gdtui.course.practice.session import Practice
from gdtui.course.progress import Progress
from gdtui.tui.screens.practice.controller import PracticeController


def practising(topic, size=(80, 24)):
    practice = Practice(kinds_named(topic), Progress(None), Random(2))
    return practice, Learner(PracticeController(practice), size)


def right_keys(practice):
    item = practice.drill.item
    if practice.card.options:
        return f"{[choice.right for choice in item.choices].index(True) + 1}<enter>"
    return f"{item.right_answer}<enter>"


@pytest.mark.parametrize(
    ("topic", "size"), list(zip(TOPICS, [(80, 24), (60, 18), (120, 36)] * 2, strict=False))
)
def test_an_answer_typed_straight_away_is_marked_and_enter_goes_on(topic, size):
    practice, learner = practising(topic, size)
    assert TOPICS.title(topic)[:15] in learner.look() and learner.pane("picture").strip()
    learner.press(right_keys(practice))
    assert (practice.done, practice.results, len(practice.asked)) == (True, [True], 1)
    assert "1 of 1" in learner.look()
    learner.press("<enter>")
    assert (practice.done, len(practice.asked)) == (False, 2)


def test_an_unreadable_answer_keeps_the_prompt_and_a_wrong_one_comes_due():
    practice, learner = practising("bowl", (120, 36))
    learner.press("1,250<enter>")
    assert learner.controller.dialog and not practice.results
    learner.press("<ctrl+u>1250<enter>")
    assert practice.results == [False] and "2 due" in learner.pane("record")
    learner.press("hhhl")
    assert (learner.controller.lesson_wanted, practice.results) == ("learning-rate", [False])


def test_a_choice_by_arrows_and_by_a_click():
    practice, learner = practising("curves", (120, 36))
    choices = practice.drill.item.choices
    wrong = next(index for index, choice in enumerate(choices) if index and not choice.right)
    learner.press("<down>" * wrong + "<enter>")
    assert practice.card.options[wrong].ruled_out
    learner.click_on(next(choice.text for choice in choices if choice.right)[:16])
    assert practice.card.state == "solved"


def test_the_topic_can_be_changed_and_a_drill_skipped():
    practice, learner = practising("step")
    learner.press("td<enter><tab>")
    assert [kind.split("/")[0] for kind in practice.asked] == ["step", "derivative", "derivative"]
    assert not practice.results
