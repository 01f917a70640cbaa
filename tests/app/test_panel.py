"""The live panel, by its keys."""

import csv
from pathlib import Path

import pytest
from learner import as_sent, in_lab, in_lesson

from gdtui.plots.pens import HERE, RIVALS


def test_stepping_shows_the_readouts_and_the_arithmetic():
    learner = in_lab("bowl", alpha=0.01)
    screen = learner.press("n" * 13 + "p")
    for readout in ("gradient descent", "α 0.01", "step 12", "loss 1.26552", "J′(w) = 20w − 15.9"):
        assert readout in screen
    assert "step 0" in learner.press("rp")
    assert "Converged" in learner.press("<end>")


def test_three_methods_on_the_penguins():
    learner = in_lab("penguins")
    assert "342 rows" in learner.words
    assert "Newton" in learner.press("nnnm")
    screen = learner.press("m")
    assert "least squares" in screen
    assert "= −5781 + 49.69·flipper_length_mm" in screen
    assert "step 3" in learner.press("m")


def test_play_keeps_its_pace_and_then_goes_idle():
    learner = in_lab("bowl", alpha=0.001)
    learner.press(" ")
    assert "step 20 " in learner.wait(2)
    learner.press(">>")
    learner.wait(1)
    assert learner.lab.scene.step == pytest.approx(20 + 50, abs=2)
    learner.press(" ")
    assert learner.session.wait() is None
    learner.press(">>>> ")
    assert "Converged" in learner.wait(5)
    assert learner.session.wait() is None


def test_a_late_frame_takes_the_steps_that_it_missed():
    learner = in_lab("bowl", alpha=0.001)
    learner.press(" ")
    learner.now += 0.55
    assert "step 5 " in learner.wait(0)


def test_a_prompt_can_be_edited_refused_and_cancelled():
    learner = in_lab("bowl", alpha=0.01)
    assert "not a number" in learner.press("aq<enter>")
    assert "α 0.025" in learner.press("<backspace>0.05<left>2<enter>")
    assert "α 0.025" in learner.press("a9<escape>")
    assert not learner.session.has_quit


def test_a_click_moves_the_start_to_that_place():
    learner = in_lab("two-weights", alpha=0.01, size=(120, 36))
    learner.press("nn")
    target = learner.lab.scene.run.point
    learner.click(*learner.find(HERE.mark, "picture"))
    assert learner.lab.scene.run.plan.start == pytest.approx(target, abs=0.4)


@pytest.mark.parametrize("problem", ["bowl", "penguins", "cars", "penguin-sex"])
def test_the_view_key_cycles_through_what_applies(problem):
    learner = in_lab(problem)
    views = learner.lab.views(comparisons=True)
    assert {"table", "race", "rates", "sweep"} < set(views)
    assert ("contours" in views) == (problem == "penguins")
    for view in [*views, views[0]]:
        assert f"view {view}" in learner.look()
        learner.press("v")


def test_a_race_tells_its_lines_apart_without_colour():
    screen = in_lab("line", view="race").press("nnn")
    for pen, name in zip(RIVALS, ("gradient descent", "Newton", "least squares"), strict=False):
        assert f"{pen.mark} {name}" in screen
        # Newton and least squares end on one point, and each still shows in both charts.
        assert screen.count(pen.mark) >= 3


def test_a_sweep_marks_the_limit_and_the_best_rate():
    screen = in_lab("bowl", view="sweep").look()
    assert "limit 0.1" in screen
    assert "best 0.05" in screen


def test_opening_a_formula_with_a_typo_points_at_it():
    learner = in_lab()
    rows = learner.press("ox^2 + sine(x)<enter>").split("\n")
    assert rows[-4].index("^") == rows[-5].index("sine")
    assert "J(x) = x² + sin(x)" in learner.press("<left>" * 3 + "<backspace><enter>")


def test_opening_a_file_choosing_columns_and_predicting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("homes.csv").write_text("size,age,price\n1,7,3\n2,3,5\n4,9,9\n5,1,11\n")
    learner = in_lab()
    assert "age" in learner.press("ohom<tab><enter>")
    assert "= 1 + 2·size " in learner.press("C<down> <enter>mmn")
    assert "At 10: price = 21" in learner.press("y10<enter>")
    assert "At 10" not in learner.press(":view race<enter>") and learner.lab.scene.rivals
    assert "[ ] price" in learner.press("C<down>y")
    learner.press("<enter>")
    assert learner.lab.scene.problem.data.target_name == "age"


def test_a_dropped_column_is_in_the_command_and_can_be_chosen_again():
    learner = in_lab("cars", drop="weight")
    assert "five features" not in learner.look()
    assert "gdtui run cars --steps 0 --drop weight" in learner.press("x<down><enter>")
    assert "[ ] weight" in learner.press("<escape>C")
    learner.press("<down>" * learner.lab.scene.loaded.columns.index("weight") + " <enter>")
    assert "weight" in learner.lab.scene.loaded.features and not learner.lab.setup.settings.drop


def test_export_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("steps.csv").write_text("mine")
    learner = in_lab("bowl", alpha=0.01)
    assert "already exists" in learner.press("nnx<enter><ctrl+u>steps.csv<enter>")
    assert "Saved 3 rows in steps-2.csv" in learner.press("<escape>x<enter><enter>")
    assert Path("steps.csv").read_text() == "mine"
    rows = list(csv.DictReader(Path("steps-2.csv").read_text().splitlines()))
    assert [float(row["w"]) for row in rows] == pytest.approx([-4, -3.041, -2.2738])
    assert "gdtui run bowl --alpha 0.01 --steps 2" in learner.press("x<down><enter>")


def test_help_lists_every_key_and_leads_with_the_page():
    learner = in_lesson("slope:3", size=(120, 50))
    screen = learner.press("?")
    for action in learner.session.all_actions():
        assert not action.keys or action.title.split(",")[0][:20] in screen
    assert screen.index("On this page") < screen.index("Quit")


def test_a_small_window_says_so_and_recovers():
    learner = in_lab("bowl", size=(40, 10))
    assert "too small" in learner.press("nn")
    learner.resize(80, 24)
    assert "step 2" in learner.look()


def test_zoom_gives_either_side_the_whole_screen():
    learner = in_lesson("slope:3")
    title = learner.study.page.title
    shown = [(title in screen, "step 0" in screen) for screen in map(learner.press, "zzz")]
    assert shown == [(False, True), (True, False), (True, True)]


def test_a_letter_jumps_through_a_menu():
    learner = in_lab("line")
    learner.press("cdd<enter>2<enter>")
    assert learner.lab.setup.settings.degree == 2


def test_a_run_that_leaves_the_chart_is_still_marked():
    screen = in_lab("bowl", view="rates", rates=[0.01, 0.3], step=9).look()
    assert screen.count(RIVALS[1].mark) >= 2


def test_a_built_in_is_not_described_by_columns_that_it_does_not_use():
    assert "flipper length" in in_lab("penguins").words
    assert "flipper" not in in_lab("penguins", x="bill_depth_mm").look()


def test_only_a_miss_that_fills_a_cell_gets_a_stroke():
    learner = in_lab("line", alpha=0.05)
    assert "residual" in learner.look() and "ŷ = 0 + 0·x" in learner.look()
    assert "residual" not in learner.press("e")


def test_the_settings_menu_fits_and_offers_only_what_applies():
    assert "degree" not in in_lab("bowl").press("c")
    menu = in_lab("line").press("c").partition("Settings")[2]
    assert "degree" in menu and "…" not in menu


def test_a_schedule_that_needs_no_decay_can_be_chosen_without_one():
    learner = in_lab("bowl", alpha=0.01, steps=10)
    learner.press(":setting schedule<enter>cosine<enter>e")
    assert learner.lab.scene.run.rate < 0.001
    assert "schedule" in in_lab("bowl").press("c")
    assert "schedule" not in in_lab("bowl", method="lstsq").press("c")


def test_an_explosion_does_not_make_the_start_leap():
    calm, exploded = in_lab("bowl", alpha=3), in_lab("bowl", alpha=3, step=20)
    calm.press("H")
    exploded.press("H")
    assert exploded.lab.setup.settings.start == calm.lab.setup.settings.start == (-4.5,)


@pytest.mark.parametrize("size", [(60, 18), (80, 18), (60, 24), (80, 24), (120, 36)])
def test_a_notice_covers_no_pane(size):
    learner = in_lab("cars", size, method="adam")
    learner.press("nh")
    main = learner.app.main
    notice = main.query_one("#notice").region
    assert notice and not any(
        notice.overlaps(pane.region) for pane in main.query("#panel TextPane")
    )
    assert main.query_one("#verdict").region.height >= 3


def test_a_short_verdict_leaves_its_room_to_the_loss():
    learner = in_lab("cars", method="adam")
    before = learner.pane("history").count("\n"), learner.pane("picture").count("\n")
    learner.press("n")
    assert learner.pane("history").count("\n") > before[0]
    assert learner.pane("picture").count("\n") == before[1]


@pytest.mark.parametrize("name", ["steps", "schedule", "seed", "decay", "degree", "scale"])
def test_typing_a_name_in_a_list_goes_to_it(name):
    learner = in_lab("penguins")
    learner.press(f"c{name}")
    assert learner.session.dialog.current.name.split()[0] == name


def test_arrows_with_shift_or_ctrl_still_step():
    assert "step 2" in in_lab().send(b"\x1b[1;2C\x1b[1;5C")


def test_the_help_says_what_a_view_makes_of_a_key(tmp_path):
    (path := tmp_path / "guess.md").write_text("# Guess\n```lab\nview = 'guess'\n```")
    words = in_lesson(path).press("?")
    assert "Step length +" in words and "Raise α" not in words


@pytest.mark.parametrize(
    ("problem", "keys", "name", "value"),
    [
        ("bowl", "w0,8", "start", (0.8,)),
        ("bowl", "w(1+2)/4", "start", (0.75,)),
        ("rosenbrock", "wy=2, x=-1", "start", (-1, 2)),
        ("bowl", "aα=0.05", "alpha", 0.05),
    ],
)
def test_a_prompt_reads_numbers_as_an_answer_does(problem, keys, name, value):
    learner = in_lab(problem)
    learner.press(f"{keys}<enter>")
    assert getattr(learner.lab.setup.settings, name) == value


@pytest.mark.parametrize("typed", ["1e", "0.05abc", "-1", "0,1,2"])
def test_a_slip_in_a_rate_is_refused(typed):
    learner = in_lab(alpha=0.01)
    learner.press(f"a{typed}<enter>")
    assert learner.session.dialog.error and learner.lab.alpha == 0.01


@pytest.mark.parametrize("keys", ["n" * 9 + "ppp", "pppnn", "n" * 30 + "-", "nn+nn<left><left>"])
def test_keys_in_a_bunch_do_what_they_do_one_by_one(keys):
    bunched, apart = (in_lab(alpha=0.04, steps=20) for _ in range(2))
    for key in as_sent(keys):
        apart.send(key)
    bunched.press(keys)
    assert bunched.lab.setup == apart.lab.setup
    assert bunched.pane("run").split() == apart.pane("run").split()
