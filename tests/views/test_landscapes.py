"""The pictures of a loss show what is so."""

import math
import re
from itertools import pairwise

import numpy as np
import pytest
from panels import SPACE, cells, history_of, lab_on, picture_of, places, text_of

from gdtui.lab.view import Pointer
from gdtui.plots.picture import Space
from gdtui.plots.relief import Relief
from gdtui.text.lines import plain
from gdtui.text.palette import RATE, SLOPE, Look

HEADS = "▶◥▲◤◀◣▼◢"


@pytest.mark.parametrize("look", [Look(), Look(256), Look(16), Look(slow=True)])
@pytest.mark.parametrize("size", [(46, 9), (76, 17)])
def test_each_written_height_stands_on_that_height(look, size):
    picture = picture_of(lab_on("x^2+3y^2", start=[3, 1]).scene, Space(*size, look))
    heights = [
        (float(found[0]), (found.start() + found.end() - 1) / 2, row)
        for row, line in enumerate(picture.lines)
        for found in re.finditer(r"[\d.]+(?![\d.]*┤)", plain(line))
    ]
    assert len(heights) >= 3
    for height, column, row in heights:
        near = [picture.locate(column + a, row + b) for a in (-1.5, 0, 1.5) for b in (-0.8, 0, 0.8)]
        losses = [x * x + 3 * y * y for x, y in filter(None, near)]
        assert min(losses) <= height <= max(losses)


@pytest.mark.parametrize(
    ("shown", "style", "sign"), [("gradient", SLOPE, 1), ("downhill", RATE, -1)]
)
@pytest.mark.parametrize("start", [(2, 1), (-1, 1), (0, -1)])
def test_an_arrow_has_a_head_that_points_the_right_way(shown, style, sign, start):
    picture = picture_of(lab_on("x^2+y^2", start=start, show=shown, window=[-4, 4, -4, 4]).scene)
    wanted = sign * complex(*start)
    ((head, glyph),) = [(at, g) for g in HEADS for at in places(picture, g, style)]
    assert abs(np.angle((complex(*head) - complex(*start)) / wanted)) < 0.2
    assert abs(np.angle(np.exp(1j * np.pi / 4 * HEADS.index(glyph)) / wanted)) <= np.pi / 8


@pytest.mark.parametrize(
    ("problem", "view"),
    [("two-weights", "contours"), ("two-weights", "surface"), ("bowl", "curve")],
)
def test_a_step_changes_few_cells_and_no_colour_of_the_ground(problem, view):
    lab = lab_on(problem, view=view, alpha=0.002, step=1)
    before = cells(picture_of(lab.scene))
    lab.step(1)
    changed = [at for at, cell in cells(picture_of(lab.scene)).items() if cell != before[at]]
    assert 0 < len(changed) < 50


def test_a_press_puts_the_start_under_the_mouse():
    lab = lab_on("penguins", view="contours")
    picture = picture_of(lab.scene)
    lab.scene.viewer.picture(lab.scene).pointer(lab, picture, Pointer(30, 5))
    assert cells(picture_of(lab.scene))[30, 5][0] == "●"
    assert lab.scene.run.point == pytest.approx(picture.locate(30, 5))


def test_the_step_axis_holds_still_while_it_is_scrubbed():
    lab = lab_on("bowl", alpha=0.001, step=90)
    for column in (60, 20, 8, 60):
        picture = history_of(lab.scene)
        lab.scene.viewer.history(lab.scene).pointer(lab, picture, Pointer(column, 3))
        assert picture.x_limits == (0, 100)
        assert lab.scene.step == round(picture.locate(column, 3)[0])


def test_the_arrows_move_the_point_where_a_page_asks_for_that():
    assert not (scene := lab_on("line").scene).viewer.keys(scene)
    for values in ({"steps": 0}, {"arrows": "point"}):
        lab = lab_on("line", alpha=0.01, **values)
        (binding,) = lab.scene.viewer.keys(lab.scene)
        for key in ("right", "up", "up", "down", "down", "down"):
            binding.act(lab, key)
        assert lab.scene.run.params == pytest.approx([lab.scene.stride(0), -lab.scene.stride(1)])


def test_the_log_key_leaves_whichever_scale_is_shown():
    lab = lab_on("x^2", start=1, alpha=0.1, step=30)
    scales = []
    for _ in range(3):
        scales.append("log" in history_of(lab.scene).title)
        lab.toggle_log()
    assert scales == [True, False, True]


@pytest.mark.parametrize("problem", ["x^2-5", "x^2+y^2+z^2+7"])
def test_the_gap_to_the_minimum_falls_by_one_factor_a_step(problem):
    scene = lab_on(problem, start=1, alpha=0.1, step=20, gap=True).scene
    picture, parameters = history_of(scene, Space(60, 40)), len(scene.run.point)
    ((step, gap),) = places(picture, "●")
    assert step == pytest.approx(20, abs=0.5)
    assert math.log10(gap) == pytest.approx(math.log10(parameters * 0.64**20), abs=0.15)


def test_at_the_smallest_size_each_step_is_visibly_shorter():
    scene = lab_on("bowl", alpha=0.01, step=8, view="steps").scene
    rows = [plain(line) for line in picture_of(scene, Space(42, 9)).lines[1:]]
    lengths = [float(re.search(r"[\d.]+", row.partition("┤")[2])[0]) for row in rows]
    assert lengths == pytest.approx(0.959 * 0.8 ** np.arange(8), rel=0.01)
    assert rows[0].count("─") >= 3 * rows[-1].count("─")


@pytest.mark.parametrize("turn", [0, 90, 200])
def test_a_ridge_hides_only_the_ground_behind_it(turn):
    grid, way = np.linspace(-1, 1, 65), np.exp(1j * np.radians(turn))
    depths = ((grid + 1j * grid[:, None]) * way).imag
    relief = Relief(SPACE, np.exp(-((depths / 0.15) ** 2)), turn, tilt=20)
    assert relief.hidden(np.array([-0.6j, 0, 0.6j]) / way).tolist() == [False, False, True]


def test_from_straight_above_a_surface_shows_the_path_going_downhill_to_the_minimum():
    lab = lab_on("x^2+y^2", start=[2, 1], alpha=0.2, view="surface", tilt=90)
    distances = []
    for _ in range(3):
        marks = {glyph: at for at, (glyph, _) in cells(picture_of(lab.scene)).items()}
        distances.append(math.dist(marks["●"], marks["×"]))
        lab.step(1)
    assert all(b == pytest.approx(0.6 * a, abs=1.5) for a, b in pairwise(distances))


@pytest.mark.parametrize("view", ["contours", "surface", "paths"])
@pytest.mark.parametrize("width", [30, 46, 76])
def test_a_picture_of_weights_says_which_units_they_are_in(view, width):
    for scale, words in ((True, r"\bscaled"), (False, "unscaled|data's units")):
        picture = picture_of(lab_on("penguins", view=view, scale=scale).scene, Space(width, 9))
        assert re.search(words, plain(picture.heading))
        assert not re.search(r"(?<!w\[)flipper", text_of(picture))
