"""The run that shows dead units has a huge rate, so rounding must not change what it teaches."""

import pytest
from panels import lab_on

from gdtui.course.lessons.library import open_course
from gdtui.lab.readings import reading


@pytest.mark.parametrize("error", [-1e-4, -1e-9, 1e-14, 1e-9, 1e-4])
def test_the_units_die_despite_errors_much_larger_than_rounding(error):
    lesson = next(lesson for lesson in open_course().lessons if lesson.id == "network")
    setup = next(page.setup for page in lesson.pages if page.setup.settings.activation == "relu")
    lab = lab_on(setup.problem)
    lab.open(setup.changed({"alpha": setup.settings.alpha * (1 + error)}))
    dead = []
    for step in (0, 3, 20, setup.settings.steps):
        lab.go_to(step)
        dead.append(reading(lab.scene, "dead_units"))
    assert dead == [2, 7, 8, 8]
