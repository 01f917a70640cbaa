"""The pictures and readings of a fit, against answers worked out apart from gdtui."""

import re

import numpy as np
import pytest
from panels import cells, lab_on, picture_of, places, text_of
from sklearn.metrics import confusion_matrix, log_loss, r2_score

from gdtui.lab.captions import fit_caption, percent, scores_caption
from gdtui.lab.readings import reading
from gdtui.plots import ramps
from gdtui.plots.picture import Space
from gdtui.text.lines import plain
from gdtui.text.palette import Look


def logistic(scene, features):
    return 1 / (1 + np.exp(-(scene.run.params[0] + features @ scene.run.params[1:])))


def test_the_field_has_the_colour_of_the_likelier_class_and_deepens_as_it_is_surer():
    scene = lab_on("penguin-sex", step=5).scene
    picture, depths = picture_of(scene), []
    for at, (glyph, style) in cells(picture).items():
        if glyph == " " and style.startswith("on #"):
            red, _, blue = bytes.fromhex(style[4:])
            depths.append((logistic(scene, np.array(picture.locate(*at))), red - blue))
    shares, warmth = np.array(depths).T
    assert (warmth[shares > 0.8] > 0).all() and (warmth[shares < 0.2] < 0).all()
    assert np.corrcoef(shares, warmth)[0, 1] > 0.95


def test_without_fills_the_boundary_is_a_line_where_the_classes_are_even():
    scene = lab_on("penguin-sex", step=5).scene
    braille = "".join(map(chr, range(0x2801, 0x2900)))
    line = places(picture_of(scene, Space(76, 30, Look(16))), braille, "color(137)")
    assert len(line) > 20
    assert logistic(scene, np.array(line)) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("problem", ["penguin-species", "moons"])
def test_the_boundary_draws_every_class_with_its_own_mark(problem):
    scene = lab_on(problem, step=20).scene
    marks = {ramps.class_pen(k).mark for k in range(scene.problem.model.classes)}
    assert scene.view == "boundary"
    assert len(marks) == scene.problem.model.classes
    assert marks <= {glyph for glyph, _ in cells(picture_of(scene)).values()}


def test_a_square_is_as_wide_as_it_is_tall():
    scene = lab_on("line", start=[3, 0], steps=0, show="squares").scene
    picture = picture_of(scene, Space(120, 17))
    last = [
        at
        for at, (_, style) in cells(picture).items()
        if " on " in f" {style}" and picture.locate(*at)[1] > 7
    ]
    columns = {column for column, _ in last}
    rows = {
        row
        for (column, row), (_, style) in cells(picture).items()
        if column == max(columns) and "on #" in style
    }
    assert len(columns) == pytest.approx(2 * len(rows), abs=2)


def test_the_sigmoid_is_a_whole_s_and_the_row_losses_lie_on_minus_log():
    braille = "".join(map(chr, range(0x2801, 0x2900)))
    lab = lab_on("penguin-sex", step=10, view="sigmoid")
    scores, shares = np.array(places(picture_of(lab.scene), braille, "color(137)")).T
    assert shares == pytest.approx(1 / (1 + np.exp(-scores)), abs=0.08)
    assert scores.min() < -6 and scores.max() > 6
    lab.show(view="row-loss")
    picture, data = picture_of(lab.scene), lab.scene.problem.data
    shares, losses = np.array(places(picture, braille, "color(137)")).T
    assert losses == pytest.approx(-np.log(shares), abs=0.3)
    assert f"{log_loss(data.target, logistic(lab.scene, data.features)):.3g}" in text_of(picture)


def test_held_out_scores_and_the_confusion_table_agree_with_scikit_learn():
    scene = lab_on("penguin-sex", step=2, holdout=0.3, view="confusion").scene
    rows = scene.problem.held_out
    shares = logistic(scene, rows.features)
    counts = confusion_matrix(rows.target, shares > 0.5)
    assert [
        [reading(scene, f"test_confusion{a}{b}") for b in "12"] for a in "12"
    ] == counts.tolist()
    assert reading(scene, "test_mistakes") == counts.sum() - counts.trace()
    assert reading(scene, "test_loss") == pytest.approx(log_loss(rows.target, shares))
    assert reading(scene, "test_confusion13") is reading(scene, "test_r2") is None
    for space in (Space(76, 17), Space(36, 6, Look(0))):
        drawn = [
            re.findall(r" (\d+)(?= |$)", plain(line)) for line in picture_of(scene, space).lines
        ]
        assert [[int(n) for n in row[-2:]] for row in drawn if row] == counts.tolist()
    assert percent(counts.trace() / counts.sum()) in plain(scores_caption(scene, 80)[0])


def test_a_share_is_never_rounded_up_to_all():
    assert [percent(share) for share in (0.99999, 1, 0.5)] == ["99.9%", "100%", "50%"]


def test_the_holdout_curve_by_degree_is_that_of_polyfit():
    lab = lab_on("wave", view="holdout", against="degree", method="lstsq", step="end")
    fit = lab.scene.problem
    (x,), (unseen,) = fit.data.features.T, fit.held_out.features.T

    def held_out_loss(degree):
        return np.mean(
            (np.polyval(np.polyfit(x, fit.data.target, degree), unseen) - fit.held_out.target) ** 2
        )

    losses = [held_out_loss(degree) for degree in range(1, 11)]
    assert [point.test for point in lab.scene.detail] == pytest.approx(losses, rel=1e-5)
    assert reading(lab.scene, "lowest_at") == 1 + np.argmin(losses)
    (binding,) = lab.scene.viewer.keys(lab.scene)
    for key in ("right", "right", "right", "left"):
        binding.act(lab, key)
    assert reading(lab.scene, "test_loss") == pytest.approx(held_out_loss(3))


def test_the_holdout_curve_by_step_stops_at_the_playhead():
    lab = lab_on("wave", view="holdout", degree=3, step=40)
    lab.jump(7)
    scene, rows = lab.scene, lab.scene.problem.held_out
    assert [point.x for point in scene.detail] == [*range(8)]
    predicted = np.polyval(scene.run.params[::-1], rows.features[:, 0])
    assert scene.detail[-1].test == pytest.approx(np.mean((predicted - rows.target) ** 2))
    assert reading(scene, "test_r2") == pytest.approx(r2_score(rows.target, predicted))


def test_a_strong_lasso_reads_as_zeros_and_the_intercept_does_not_count():
    assert reading(lab_on("cars", l1=100, start=0, step=5).scene, "zeros") == 5
    assert reading(lab_on("cars", step=5).scene, "zeros") == 0


@pytest.mark.parametrize("hidden", [[3], [3, 2]])
def test_the_worked_backpropagation_ends_in_that_rows_true_slope(hidden):
    scene = lab_on("xor", view="network", hidden=hidden, step=3).scene
    *_, one_row, all_rows = (plain(line) for line in scene.viewer.working(scene, 90, 8))
    fit, nudge = scene.run.plan.space, 1e-6 * (np.arange(len(scene.run.point)) == 1)
    label, ends = int(fit.data.target[0]), (scene.run.point + nudge, scene.run.point - nudge)
    ahead, behind = (-np.log(fit.chances(w, fit.data.features[:1])[0, label]) for w in ends)
    for line, rise in (
        (one_row, ahead - behind),
        (all_rows, fit.loss(ends[0]) - fit.loss(ends[1])),
    ):
        assert float(line.split()[-1].replace("−", "-")) == pytest.approx(rise / 2e-6, rel=0.01)


def test_the_network_names_units_that_are_copies():
    scene = lab_on("xor", view="network", hidden=4, start=0.5, step=3).scene
    assert (reading(scene, "units"), reading(scene, "distinct_units")) == (4, 1)
    assert text_of(picture_of(scene)).count("= h1") == 3


def test_an_equation_beside_scaled_weights_says_that_its_own_are_not():
    scene = lab_on("penguins", step="end").scene
    for width in (36, 80):
        assert re.search("−5781 . 49.69.*(units|unscaled)", fit_caption(scene, width))
