"""Whatever is pressed, at whatever size, the app draws a whole frame and never crashes."""

import random
from dataclasses import replace

import pytest
from learner import in_lab, in_lesson

from gdtui.inputs.catalogue import BUILT_IN
from gdtui.text import use_ascii

pytestmark = pytest.mark.filterwarnings("error")

SIZES = [(80, 24), (80, 24), (120, 36), (60, 18), (61, 50), (240, 70), (200, 18), (20, 5), (1, 1)]
FORMULAS = ["log(x)", "1/x", "-x^2", "exp(x)", "abs(x)", "tan(x)", "x*y", "sqrt(x)+y^2", "x+y+z^4"]
TYPED = ["0", "-1", "1e300", "1e-300", "2", "0.5", "1,2", "random", "x^2", "x;y", "nan", "[red]"]


def mash(learner, rng, presses):
    session = learner.session
    named = [key for action in session.all_actions() for key in action.keys.split()]
    keys = [f"<{key}>" if key[1:] else key for key in named if key not in ("q", "ctrl+c", "g")]
    keys += "nnnnvvvmm0123²é面"
    for _ in range(presses):
        roll = rng.random()
        if roll < 0.06:
            screen = learner.resize(*rng.choice(SIZES))
        elif roll < 0.16:
            screen = learner.press(f"<escape>a{10.0 ** rng.randint(-12, 12)}<enter>")
        elif roll < 0.22:
            screen = learner.press(
                f"<escape>{rng.choice('wwdyGo')}{rng.choice(TYPED)}<enter><escape>"
            )
        elif roll < 0.27:
            screen = learner.press(
                f"<escape>{rng.choice('MVV')}{'j' * rng.randrange(9)}<enter><escape>"
            )
        elif roll < 0.31:
            places = [[rng.randrange(side) for side in session.size] for _ in range(3)]
            screen = learner.click(*places[0], *places[1:])
        elif roll < 0.35:
            screen = learner.wait(0.2)
        else:
            screen = learner.press(rng.choice(keys))
        # Long runs find nothing that short ones do not.
        if (setup := learner.lab.setup).settings.steps > 400:
            learner.lab.setup = replace(setup, settings=setup.settings.replaced(steps=400))
        assert "\x1b" not in screen
    return screen


@pytest.mark.parametrize("problem", [*BUILT_IN, *FORMULAS])
def test_in_the_lab(problem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mash(in_lab(problem, steps=400), random.Random(problem), 70)


@pytest.mark.parametrize("problem", BUILT_IN)
def test_every_rate_draws_to_the_end(problem):
    learner = in_lab(problem, steps=300)
    for power in range(-12, 13, 4):
        assert "step" in learner.press(f"a1e{power}<enter>evl")


@pytest.mark.parametrize("lesson", [1, 6, 11, 15])
def test_in_the_course_in_ascii(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_ascii(True)
    learner, rng = in_lesson(lesson), random.Random(lesson)
    for _ in range(80):
        assert mash(learner, rng, 1).isascii()
