"""What every screen has, tried on the smallest one."""

import asyncio

import pytest
from learner import Learner

from gdtui.common.errors import InputError
from gdtui.tui.app import Tutor
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Menu, Option, Prompt
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.widgets.pane import TextPane

MARKUP = "[bold red]x[/] $y"


class Counter(Controller):
    screen = f"{__name__}:CounterScreen"
    count = 0

    def actions(self):
        return [
            Action("n", "Count one more", lambda: self.set(self.count + 1), "more"),
            Action("b", "Count one less", lambda: self.set(self.count - 1)),
            Action("a", "Type the count", self.ask, "type"),
            Action("m", "Choose the count", self.choose),
            Action("", "Jump to a hundred", lambda: self.set(100)),
        ]

    def set(self, count):
        if not str(count).isdecimal():
            raise InputError(f"{count} is no count.")
        self.count = int(count)

    def ask(self):
        self.dialog = Prompt("Count", self.set)

    def choose(self):
        options = [Option([(f"{MARKUP} {k}", "")], lambda k=k: self.set(k)) for k in range(50)]
        self.dialog = Menu(MARKUP, options)


class CounterScreen(BaseScreen):
    def compose_body(self):
        self.pane = TextPane(id="count")
        self.pane.on_press = lambda x, y, dragging: self.controller.set(y)
        yield self.pane

    def update_panes(self):
        lines = [
            [(f"count {self.controller.count};", "")],
            *([(f"row {k};", "")] for k in range(1, 40)),
        ]
        self.pane.show(lines, MARKUP)


@pytest.fixture
def me():
    return Learner(Counter())


def test_a_prompt_takes_the_very_next_key(me):
    assert "count 13;" in me.press("a12<enter>n")


def test_a_refused_answer_keeps_its_text(me):
    assert "1q is no count" in me.press("a1q<enter>")
    assert "count 17;" in me.press("<backspace>7<enter>")


def test_alt_with_a_key_is_never_a_command(me):
    assert "count 512;" in me.press("a12<alt+b>5<alt+n><enter>")
    assert "count 512;" in me.press("<alt+n><alt+q>")
    assert not me.controller.has_quit


def test_escape_and_a_key_that_arrive_together_are_two_keys(me):
    assert "count 2;" in me.send(b"a\x1bn?\x1bn")


def test_bad_input_is_a_notice_until_the_next_key(me):
    assert "-1 is no count" in me.press("b")
    assert "no count" not in me.press("n")


def test_text_is_never_markup(me):
    assert MARKUP in me.look()
    assert me.press("m").count(MARKUP) > 10


def test_a_menu_by_keys_and_by_mouse(me):
    assert f"{MARKUP} 49" in me.press("m<end>")
    assert "count 48;" in me.press("<up><enter>")
    me.press("m")
    assert "count 7;" in me.click_on(f"{MARKUP} 7")


def test_the_palette_finds_an_action_that_has_no_key(me):
    assert "count 101;" in me.press(":hundr<enter>n")
    assert "Nothing matches" in me.press(":zzz")


def test_the_help_leads_with_the_footer_keys(me):
    words = me.press("?")
    assert words.index("Count one more") < words.index("Count one less")


def test_the_footer_and_panes_take_clicks(me):
    assert "count 1;" in me.click_on("n more")
    column, row = me.find("row 3;")
    assert "count 5;" in me.click(column, row, (column, row + 2))


def test_the_wheel_scrolls_a_pane(me):
    assert "count 0;" not in me.send(b"\x1b[<65;9;9M")


def test_full_width_characters_act_as_their_keys(me):
    assert "count 1;" in me.press("ｎ")
    assert "Count one less" in me.press("？")


def test_a_small_window_says_so_and_recovers(me):
    assert "too small" in me.resize(40, 10)
    assert "count 0;" in me.resize(100, 30)


def test_a_save_is_noticed_even_when_the_file_is_replaced(me, tmp_path):
    path, new = tmp_path / "a", tmp_path / "b"
    path.write_text("1")
    me.controller.watch([path], lambda: me.controller.set(path.read_text()))
    me.look()
    new.write_text("8")
    new.replace(path)
    assert "count 8;" in me.until(lambda: me.controller.count)


def test_textual_can_pilot_and_draw_the_app_itself():
    async def screenshot():
        app = Tutor(Counter())
        async with app.run_test(size=(90, 30)) as pilot:
            await pilot.press("n", "n")
            await pilot.pause()
            return app.export_screenshot(), app.controller.size

    picture, size = asyncio.run(screenshot())
    assert size == (90, 30) and "count&#160;2;" in picture


def test_a_bug_in_a_click_or_a_layout_ends_the_app_instead_of_freezing_it(me, monkeypatch):
    me.app.main.pane.on_press = lambda *given: 1 / 0
    with pytest.raises(ZeroDivisionError):
        me.click(5, 5)
    monkeypatch.setattr(CounterScreen, "compose_body", lambda self: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Learner(Counter())
