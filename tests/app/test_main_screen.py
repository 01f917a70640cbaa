"""The main screen's panes, sliders, palette and mouse, and its forms on other terminals."""

import csv
import runpy
import unicodedata
from pathlib import Path

import pytest
from learner import in_lab, in_lesson

from gdtui.course.classroom.membership import Membership
from gdtui.course.lessons.library import open_course
from gdtui.lab.setup import VIEWS
from gdtui.settings import DEFINITIONS
from gdtui.settings.parts import METHODS
from gdtui.text import avoid_ambiguous
from gdtui.text.lines import plain

LESSON = """# Mine

## Choose

```lab
problem = "bowl"
alpha = 0.01
```

```question
id = "which"
ask = "Which one?"

[[choice]]
text = "The first"
why = "No."

[[choice]]
text = "The second"
why = "Yes."
right = true
```

## Try

```lab
problem = "bowl"
alpha = 0.01
method = "momentum"
beta = 0.5
```

```task
id = "quick"
do = "Get there quickly."
goal = ["loss < 1", "step <= 3"]
free = ["beta", "alpha"]
solution = { alpha = 0.05, beta = 0, step = 1 }
```
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.md").write_text(LESSON, "utf-8")
    return Path("mine.md")


def test_conditions_tick_as_they_are_met(lesson):
    learner = in_lesson(f"{lesson}:2", size=(120, 36))

    def marks():
        return [mark for mark in learner.pane("lesson") if mark in "✓○"]

    assert marks() == ["○", "✓"]
    learner.press("e")
    assert marks() == ["✓", "○"]


def test_a_click_picks_an_answer(lesson):
    learner = in_lesson(lesson)
    learner.click_on("The first")
    learner.click_on("The second")
    record = learner.study.record(learner.study.page.items[0])
    assert (record.state, record.attempts) == ("solved", 2)


def test_the_rate_slider_marks_the_true_limit():
    learner = in_lab("bowl", alpha=0.01)
    column, row = learner.find("┃", "run")
    for offset, outcome in ((-2, "converged"), (2, "diverged")):
        learner.click(learner.find("●", "run")[0], row, (column + offset, row + 1))
        learner.press("e")
        assert learner.lab.scene.verdict.outcome == outcome
        # The curvature is 20, so the limit is 2/20.
        assert (learner.lab.alpha < 0.1) == (offset < 0)
        row = learner.find("┃", "run")[1]


def test_an_open_task_hides_the_limit(lesson):
    learner = in_lesson(f"{lesson}:2")
    assert "limit" not in learner.pane("run") and "┃" not in learner.pane("run")
    assert "limit" in learner.press("hh")


def test_beta_has_a_slider_and_keys_only_where_it_is_used():
    assert "β" not in in_lab("bowl").look()
    learner = in_lab("bowl", method="momentum", alpha=0.01)
    learner.press("((")
    assert learner.lab.setup.settings.beta == 0.8
    column, row = learner.find("β", "run")
    learner.click(column + 2, row)
    assert learner.lab.setup.settings.beta == 0


def test_the_loss_curve_can_be_scrubbed():
    learner = in_lab("bowl", alpha=0.001, step=100, size=(120, 36))
    column, row = learner.find("●", "history")
    learner.click(column, row, (column - 10, row))
    assert 20 < learner.lab.scene.step < 90


def test_dragging_turns_the_surface():
    learner = in_lab("two-weights", view="surface")
    before = learner.pane("picture"), learner.lab.setup.turn
    learner.click(20, 6, (25, 6), (30, 6))
    assert learner.pane("picture") != before[0] and learner.lab.setup.turn != before[1]


def test_the_palette_finds_everything_by_its_name():
    learner = in_lesson(3)
    learner.press(":")
    find = learner.session.dialog.find
    named = {"view": VIEWS, "method": METHODS, "setting": DEFINITIONS}
    for group, names in named.items():
        for name in names:
            assert plain(find(f"{group} {name}")[0].label).split()[0].rstrip(":") == name
    for number, outline in enumerate(open_course().outlines, 1):
        for typed in (f"lesson {number}", outline.title):
            assert plain(find(typed)[0].label).startswith(f"{number} "), typed
    for action in learner.session.actions():
        assert action.title[:30] in plain(find(action.title)[0].label)


def test_the_palette_takes_a_whole_bunch_of_keys():
    learner = in_lab("two-weights")
    learner.press(":adam<enter>:beta2<enter>0.9<enter>:surface<enter>n")
    scene = learner.lab.scene
    assert (scene.run.method, scene.view, scene.step) == ("adam", "surface", 1)
    assert scene.setup.settings.beta2 == 0.9


def test_the_palette_gives_no_task_away(lesson):
    learner = in_lesson(f"{lesson}:2")
    learner.press(":sweep<enter>")
    assert learner.session.notice and learner.lab.scene.view != "sweep"


def test_a_class_that_was_joined_is_named(lesson, tmp_path):
    learner = in_lesson(lesson)
    (tmp_path / "lab1").mkdir()
    study = learner.study
    learner.session.membership = Membership(tmp_path / "lab1", study.course, study.progress)
    assert "lab1" in learner.look().split("\n")[0]


def test_the_settings_lead_with_what_the_task_is_about(lesson):
    learner = in_lesson(f"{lesson}:2")
    learner.press("c<enter>0.25<enter>")
    assert learner.lab.setup.settings.beta == 0.25


def test_the_contents_show_every_part_and_lesson():
    course, screen = open_course(), in_lesson(1, size=(100, 40)).press("t")
    assert len(course.parts) == 2
    for title in [*course.parts.values(), *(outline.title for outline in course.outlines)]:
        assert title[:30] in screen


def test_a_saved_lesson_is_read_again_and_a_fault_shows_on_it(lesson):
    learner = in_lesson(f"{lesson}:2")
    lesson.write_text(LESSON.replace("Get there quickly.", "Hurry up."), "utf-8")
    learner.until(lambda: "Hurry up." in learner.words)
    lesson.write_text(LESSON.replace("beta = 0.5", "betta = 0.5"), "utf-8")
    learner.until(lambda: "betta" in learner.words)
    assert "Which one?" in learner.press(",")


def test_keys_from_a_chinese_input_method(lesson):
    learner = in_lesson(lesson)
    assert "page 2/2" in learner.press("。")
    assert "page 1/2" in learner.press("，")
    learner.press("２")
    assert learner.study.active is None


def test_nothing_of_doubtful_width_is_drawn_where_it_would_take_two_cells(lesson):
    avoid_ambiguous(True)
    lesson.write_text(LESSON.replace("Which one?", "哪一个 α？"), "utf-8")
    learner = in_lesson(lesson)
    assert "哪一个 alpha？" in learner.look()
    for keys in (
        "",
        "2nn",
        ".",
        "t",
        "<escape>?",
        "<escape>:",
        "<escape>aα",
        "<escape>oxor<enter>",
    ):
        assert {unicodedata.east_asian_width(cell) for cell in learner.press(keys)}.isdisjoint("A")


def test_the_figure_code_and_predictions_are_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("homes.csv").write_text("size,price\n1,3\n2,5\n4,9\n")
    Path("new.csv").write_text("size\n10\n20\n")
    learner = in_lab("homes.csv", alpha=0.01, step=3)
    learner.press(":save code<enter><enter>")
    assert runpy.run_path("descent.py")["w"] == pytest.approx(learner.lab.scene.run.point)
    learner.press("mme:save predictions<enter>ne<tab><enter><enter>")
    _, *rows = csv.reader(Path("predictions.csv").read_text("utf-8-sig").splitlines())
    assert [float(row[-1]) for row in rows] == pytest.approx([21, 41])
    pytest.importorskip("matplotlib")
    learner.press(":save figure<enter><enter>")
    assert "<svg" in Path("figure.svg").read_text("utf-8")


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (100, 30), (61, 50), (120, 36), (200, 60)])
def test_the_panes_fill_the_screen_and_keep_still_while_a_run_goes_on(lesson, size):
    learner = in_lesson(f"{lesson}:2", size=size)

    def regions():
        return [pane.region for pane in learner.app.main.query("#body TextPane") if pane.display]

    learner.press("nn")
    before = regions()
    assert sum(region.area for region in before) == size[0] * (size[1] - 2)
    learner.press("n+n")
    assert regions() == before


def test_rows_sent_alone_make_the_same_screen_as_textual_composes(lesson):
    learner = in_lesson(f"{lesson}:2", size=(120, 36))
    for keys in ("n", "n", "+", "a", "<escape>", "e", "v", "?", "<escape>", "p", "f", "n", ","):
        painted = learner.press(keys)
        strips = learner.app.main._compositor.render_strips()
        assert painted == "\n".join(strip.text for strip in strips)


def test_a_question_stays_in_view_while_its_answer_is_typed(lesson):
    question = '```question\nid = "n"\nask = "What is six times 7?"\nanswer = 42\n```'
    lesson.write_text("# Long\n\n" + "Some words.\n\n" * 15 + question, "utf-8")
    learner = in_lesson(lesson)
    panel = learner.pane("verdict")
    for keys in ("4", "?!<enter>"):
        assert "What is six times 7?" in learner.press(keys)
        assert learner.pane("verdict") == panel


def test_a_prediction_takes_a_unit_or_a_label(lesson):
    assert "At 210: body_mass_g = 4653" in in_lab("penguins").press("mmey210 mm<enter>")
    assert "At 21:" not in in_lab("penguins").press("mmey21 cm<enter>")
    Path("pay.csv").write_text("age,job,pay\n1,a,2\n2,a,3\n1,b,7\n3,b,9\n")
    assert "pay = 10" in in_lab("pay.csv").press("mmey4,b<enter>")


def test_the_contents_open_at_the_lesson_in_hand():
    last = open_course().outlines[-1]
    screen = in_lesson(last.id, size=(60, 18)).press("t")
    assert last.title[:20] in screen.partition("Contents")[2]
