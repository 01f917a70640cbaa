"""Changing the method, taking advice, and racing."""

import pytest
from panels import lab_on

from gdtui.common.errors import InputError
from gdtui.engine import run
from gdtui.inputs.load import load
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.captions import settings_caption
from gdtui.lab.setup import END, Setup
from gdtui.settings.parts import METHODS
from gdtui.text.lines import plain


@pytest.mark.parametrize(
    ("values", "method", "carried"),
    [
        ({"method": "sgd", "batch": 8, "alpha": 0.01, "decay": 1}, "gd", {}),
        ({"batch": 8, "warmup": 5}, "adam", {"batch": 8}),
        ({"method": "momentum", "beta": 0.5}, "nesterov", {"beta": 0.5}),
        ({"method": "momentum", "beta": 0.5}, "adam", {}),
        ({"beta": 0.5}, "momentum", {"beta": 0.5}),
        ({"line_search": "exact"}, "newton", {}),
    ],
)
def test_a_new_method_takes_only_what_suits_it_and_the_old_one_gets_its_own_back(
    values, method, carried
):
    lab = lab_on("line", scale=False, **values)
    before = lab.setup.settings
    lab.switch(method)
    assert (
        lab.setup.settings
        == Setup().changed({"method": method, "scale": False, **carried}).settings
    )
    lab.switch(before.method)
    assert lab.setup.settings == before


@pytest.mark.parametrize("problem", ["line", "x^2-y^2", "xor"])
@pytest.mark.parametrize("method", ["gd", "adam"])
def test_the_method_key_goes_round_the_first_three_on_any_problem(problem, method):
    lab, seen = lab_on(problem, method=method, step=2), []
    for _ in range(4):
        lab.next_method()
        seen.append(lab.setup.settings.method)
    assert " ".join(seen) in "gd newton lstsq gd newton"


@pytest.mark.parametrize("method", METHODS)
def test_the_caption_names_the_rate_that_is_run(method):
    scene = lab_on("line", method=method).scene
    words = plain(settings_caption(scene)).split()
    named = float(words[words.index("α") + 1]) if "α" in words else 0
    assert named == pytest.approx(scene.run.plan.alpha or 0, rel=1e-5)


@pytest.mark.parametrize(
    ("problem", "values"), [("penguins", {"alpha": 2e-5}), ("bowl", {"alpha": 1})]
)
def test_advice_is_taken_exactly_as_it_was_tried(problem, values):
    lab = lab_on(problem, step=END, **values)
    wanted = lab.setup.settings.changed(lab.scene.verdict.fix)
    lab.take_advice()
    assert lab.setup.settings == wanted


def test_a_new_penalty_keeps_the_start_and_the_step():
    lab = lab_on("line", start=[1, 2], step=3)
    lab.change({"l2": 0.1})
    assert (lab.setup.settings.start, lab.scene.step) == ((1, 2), 3)


@pytest.mark.parametrize(
    "values",
    [
        {"method": "momentum", "alpha": 0.6, "beta": 0.5, "view": "race"},
        {"race": "gd:0.1,gd:0.3,adam"},
        {"race": "gd,momentum:0.05", "alpha": 0.2},
    ],
)
def test_each_racer_shows_the_rate_that_gives_its_loss(values):
    scene = lab_on("0.1x1^2+2x2^2", start=[-5, -2], step=6, **values).scene
    header, *rows = scene.viewer.tables(scene, 0)[0]
    assert "α" not in plain(settings_caption(scene))
    for row, rival in zip(rows, scene.rivals, strict=True):
        alpha = row[header.index("α")].partition("→")[0] or None
        again = run(scene.problem, rival.run.plan.resolved.changed({"alpha": alpha, "steps": 6}))
        assert again.losses[-1] == pytest.approx(rival.run.loss)


def test_a_named_race_ends_when_its_own_runs_do():
    scene = lab_on("two-weights", race="newton,lstsq", step=END).scene
    assert (scene.step, scene.finished) == (1, True)


@pytest.mark.parametrize(
    "values",
    [
        {"race": "adam,gd:1", "alpha": 1},
        {"race": "lstsq:1"},
        {"race": "gd:0"},
        {"race": "gd,"},
        {"race": "sgd"},
    ],
)
def test_a_race_that_cannot_be_run_as_written_is_bad_input(values):
    with pytest.raises(InputError):
        SceneBuilder().build_as_asked(Setup("bowl").changed(values))


def test_a_setting_is_idle_in_a_race_only_if_no_racer_uses_it():
    setup = Setup("line").changed({"race": "lstsq,momentum", "beta": 0.5, "beta2": 0.9})
    setup.refuse_idle(["beta"])
    for name in ("beta2", "method"):
        with pytest.raises(InputError, match=f"--{name} does nothing"):
            setup.refuse_idle([name])


@pytest.mark.parametrize(("first", "model"), [("gd", "logistic"), ("lstsq", "linear")])
def test_the_method_key_never_changes_the_model_of_a_0_and_1_target(tmp_path, first, model):
    (path := tmp_path / "passed.csv").write_text("hours,passed\n1,0\n2,1\n3,0\n4,1\n5,1\n")
    lab = lab_on(str(path), method=first)
    for _ in range(4):
        assert lab.scene.problem.settings.model == model
        assert load(str(path), lab.setup.settings).problem.settings.model == model
        lab.next_method()


def test_a_kept_problem_is_not_used_for_a_method_that_asks_for_another_model(tmp_path):
    (path := tmp_path / "passed.csv").write_text("hours,passed\n1,0\n2,1\n3,0\n4,1\n5,1\n")
    builder, setup = SceneBuilder(), Setup(problem=str(path))
    models = [
        builder.load(setup.changed({"method": method})).problem.settings.model
        for method in ("gd", "lstsq", "newton")
    ]
    assert models == ["logistic", "linear", "logistic"]
