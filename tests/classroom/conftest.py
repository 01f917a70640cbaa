import shutil
from pathlib import Path

import pytest
from commands import gdtui

from gdtui.course.classroom.membership import Membership
from gdtui.course.lessons.library import open_course


@pytest.fixture
def released():
    """A course, a learner's stored progress and their record, as the first release wrote them."""
    return Path(__file__).parent / "released"


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released / "calculus", tmp_path / "calculus")


@pytest.fixture
def room(tmp_path):
    assert gdtui("class", tmp_path / "lab1", "--create").status == 0
    return tmp_path / "lab1"


@pytest.fixture
def attend(course, room):
    """Has a learner give answers to 'way' on the first page, and delivers their record."""

    def attend(who, *answers, page="which-way", then=lambda progress: None, quits=False):
        opened = open_course(course)
        progress = opened.progress(who)
        progress.visit("slopes", page)
        for answer in answers:
            progress.answer("slopes", "way", answer, right=answer == "#2")
        then(progress)
        Membership(room, opened, progress).close(20, has_left=quits)
        return progress

    return attend
