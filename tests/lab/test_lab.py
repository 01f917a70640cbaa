"""The lab's state, with no screen."""

import numpy as np
import pytest
from panels import lab_on

from gdtui.common.errors import InputError
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.lab import next_rate
from gdtui.lab.readings import reading
from gdtui.lab.setup import END
from gdtui.lab.window import grown
from gdtui.text.lines import plain


def test_the_ladder_of_rates():
    rates = [0.01]
    for _ in range(10):
        rates.append(next_rate(rates[-1], 1))
    assert rates == [0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]
    assert [next_rate(rate, -1) for rate in rates[1:]] == rates[:-1]
    assert (next_rate(0.11, 1), next_rate(0.11, -1)) == (0.15, 0.1)


def test_a_new_rate_keeps_the_step_and_leaves_a_ghost():
    lab = lab_on("bowl", alpha=0.04, step=5)
    lab.nudge_alpha(1)
    assert (lab.scene.step, lab.scene.ghost.plan.alpha, lab.scene.ghost.step) == (1, 0.04, 5)
    lab.nudge_alpha(1)
    assert lab.scene.step == 5
    assert lab.scene.run.point[0] == pytest.approx(0.795 - 4.795 * (1 - 20 * 0.06) ** 5)


def test_a_new_rate_or_method_never_changes_the_scaling():
    lab = lab_on("penguins")
    lab.nudge_alpha(1)
    assert lab.scene.run.plan.scaled
    lab = lab_on("penguins", alpha=1e-5)
    for _ in range(3):
        lab.next_method()
        assert not lab.scene.run.plan.scaled


def test_each_method_remembers_its_rate_and_step():
    lab = lab_on("bowl", alpha=0.01, step=7)
    lab.next_method()
    assert (lab.scene.run.method, lab.alpha, lab.scene.step) == ("newton", 1, 1)
    lab.change({"alpha": 0.5, "step": 3})
    assert (lab.scene.ghost.method, lab.scene.ghost.step) == ("gd", 7)
    lab.next_method()
    lab.next_method()
    assert (lab.scene.run.method, lab.alpha, lab.scene.step) == ("gd", 0.01, 7)
    lab.next_method()
    assert (lab.alpha, lab.scene.step) == (0.5, 3)


def test_least_squares_says_why_it_does_not_apply_and_can_be_left():
    lab = lab_on("two-wells", method="newton")
    lab.next_method()
    assert "quadratic" in lab.scene.refusal
    lab.next_method()
    assert (lab.scene.refusal, lab.scene.run.method) == (None, "gd")


def test_a_change_that_cannot_apply_changes_nothing():
    lab = lab_on("x - log(x)", start=3, alpha=0.1, step=4)
    before = lab.setup
    for change in ({"start": -1}, {"method": "sgd"}, {"degree": 2}, {"alpha": -1}):
        with pytest.raises(InputError):
            lab.change(change)
        assert lab.setup == before


def test_the_verdict_never_runs_ahead_of_the_playhead():
    lab = lab_on("bowl", alpha=0.01, step=END)
    assert lab.scene.verdict.outcome == "converged"
    lab.jump(2)
    assert lab.scene.verdict.outcome == "unfinished"
    assert len(lab.scene.run.losses) == 3


def test_the_current_point_becomes_the_start_in_the_datas_units():
    lab = lab_on("penguins", step=5)
    params, loss = lab.scene.run.params, lab.scene.run.loss
    lab.start_here()
    assert lab.scene.step == 0
    assert (*lab.scene.run.params, lab.scene.run.loss) == pytest.approx((*params, loss))


@pytest.mark.parametrize(
    ("problem", "settings"),
    [("bowl", {"alpha": 0.11}), ("penguins", {"alpha": 0.01}), ("penguins", {"alpha": 2e-5})],
)
def test_taking_the_advice_converges(problem, settings):
    lab = lab_on(problem, step=END, **settings)
    for _ in range(2):
        if lab.scene.verdict.outcome != "converged":
            lab.take_advice()
            lab.jump(END)
    assert lab.scene.verdict.outcome == "converged"


@pytest.mark.parametrize(
    ("problem", "settings", "line"),
    [
        ("bowl", {"alpha": 0.01, "step": 0}, "w = −4 − 0.01 × (−95.9) = ?"),
        ("bowl", {"alpha": 0.01}, "w = −4 − 0.01 × (−95.9) = −3.041"),
        ("bowl", {"method": "newton"}, "J(w+d) ≈ 230.1 − 95.9d + 10d²"),
        ("bowl", {"method": "newton"}, "w = −4 − (−95.9) / 20 = 0.795"),
        ("bowl", {"method": "lstsq"}, "  20·w = 15.9"),
        ("parabola", {"alpha": 1, "decay": 1, "step": 2}, "x = 2 − 0.5 × 2 = 1"),
        ("line", {"alpha": 0.05}, "w = 0 − 0.05 × (−33.5) = 1.675"),
        ("line", {"method": "lstsq"}, "  10·b + 30·w = 67"),
        ("line", {"method": "newton", "scale": False}, "w = 0 − (−1.9) = 1.9"),
        ("line", {"method": "sgd", "batch": 4, "alpha": 0.05}, "b = 0 − 0.05 × (−11.5) = 0.575"),
        (
            "bowl",
            {"method": "momentum", "alpha": 0.01, "step": 2},
            "v = 0.9 × (−95.9) − 76.72 = −163.03",
        ),
        (
            "two-weights",
            {"method": "coordinate", "scale": False},
            "w1 = 1 − 159.2 / 81.8 = −0.94621",
        ),
    ],
)
def test_the_arithmetic_is_the_textbooks(problem, settings, line):
    scene = lab_on(problem, **{"step": 1} | settings).scene
    assert line in map(plain, arithmetic(scene, 80, 6))


def test_the_slope_along_the_needle_is_the_directional_derivative():
    lab = lab_on("two-weights", alpha=0.01, view="compass", angle=60)
    scene = lab.scene
    angle = np.arctan2(-scene.gradient[1], -scene.gradient[0]) + np.radians(60)
    nudge = 1e-6 * np.array([np.cos(angle), np.sin(angle)])
    rise = scene.problem.loss(scene.run.point + nudge) - scene.problem.loss(scene.run.point - nudge)
    assert reading(scene, "slope") == pytest.approx(rise / 2e-6, rel=1e-6)


@pytest.mark.parametrize(
    ("gradient", "right"),
    [
        (["81.8w1 + 53w2 - 187.6", "53w1 + 55.2w2 - 144.8"], True),
        (["818w1 + 530w2 - 1876", "530w1 + 552w2 - 1448"], False),
        (["159.2", "184.2"], False),
    ],
)
def test_a_hand_made_gradient_must_hold_at_more_than_one_point(gradient, right):
    scene = lab_on("two-weights", alpha=0.01, view="check", gradient=gradient).scene
    assert (reading(scene, "mismatch") < 1e-6) == right


def test_a_window_grows_in_jumps_and_only_when_it_must():
    assert grown((0, 2), np.array([[0.5], [2.0]])) == (0, 2)
    assert grown((0, 2), np.array([[2.1]])) == grown((0, 2), np.array([[2.9]])) == (0, 3)
    assert np.isfinite(grown((0, 2), np.array([[-1.7e308], [1.7e308]]))).all()


def test_only_a_change_of_settings_counts_as_a_try():
    lab = lab_on("bowl", alpha=0.01)
    lab.nudge_alpha(1)
    lab.change({"decay": 0.1})
    lab.change({"decay": 0.1})
    lab.step(1)
    lab.jump(END)
    lab.next_view(1, comparisons=False)
    assert reading(lab.scene, "tries") == 2
    lab.next_method()
    assert reading(lab.scene, "tries") == 3
    lab.restore()
    assert reading(lab.scene, "tries") == 0


def test_the_size_of_the_needles_turn_can_be_halved():
    lab = lab_on("two-weights", alpha=0.01, view="compass", angle_step=20)
    lab.step(4)
    lab.nudge_alpha(-1)
    lab.step(1)
    assert (reading(lab.scene, "angle"), reading(lab.scene, "slope")) == (90, 0)


@pytest.mark.parametrize(("method", "step"), [("lstsq", 1), ("gd", 0)])
def test_a_new_degree_rewinds_a_descent_but_keeps_a_solved_fit_solved(method, step):
    lab = lab_on("wave", method=method, step=1)
    lab.change({"degree": 3})
    assert lab.scene.step == step
