import asyncio
import unicodedata

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.text import palette
from gdtui.tui.classic.app import Tutor
from gdtui.tui.classic.capabilities import capabilities
from gdtui.tui.classic.painter import changes
from gdtui.tui.classic.session import Session

WIDTH, HEIGHT = 12, 3
# What pyte should make of each style: the colour, bold, reverse, underline.
LOOKS = {
    "": ("default", False, False, False),
    "bold": ("default", True, False, False),
    "reverse": ("default", False, True, False),
    "underline": ("default", False, False, True),
    "color(33)": ("0087ff", False, False, False),
    "color(244)": ("808080", False, False, False),
    "bold color(166)": ("d75f00", True, False, False),
}
GRAPHEMES = ["a", "b", " ", " ", " ", "⣿", "α", "面", "积", "y\u0302", "x\u0304"]


@st.composite
def lines(draw):
    line, room = [], WIDTH
    for _ in range(draw(st.integers(0, 6))):
        text = "".join(draw(st.lists(st.sampled_from(GRAPHEMES), min_size=1, max_size=4)))
        if cell_len(text) <= room:
            line.append((text, draw(st.sampled_from(list(LOOKS)))))
            room -= cell_len(text)
    line.insert(draw(st.sampled_from([0, len(line)])), (" " * room, ""))
    return line


def terminal(width=WIDTH, height=HEIGHT):
    screen = pyte.Screen(width, height)
    stream = pyte.Stream(screen)
    stream.feed(capabilities({"TERM": "xterm"}).opening)
    return screen, stream


def look(text, colour, bold, reverse, underline):
    is_blank = text == " " and not (reverse or underline)
    return " " if is_blank else (text, colour, bold, reverse, underline)


def seen(screen, row):
    cells = (screen.buffer[row][column] for column in range(screen.columns))
    return [look(c.data, c.fg, c.bold, c.reverse, c.underscore) for c in cells if c.data]


def meant(line):
    cells = []
    for text, style in line:
        for character in text:
            if unicodedata.combining(character):
                cells[-1][0] = unicodedata.normalize("NFC", cells[-1][0] + character)
            else:
                cells.append([character, *LOOKS[style]])
    return [look(*cell) for cell in cells]


@given(st.lists(st.lists(lines(), min_size=HEIGHT, max_size=HEIGHT), min_size=2, max_size=4))
def test_the_terminal_ends_up_showing_each_frame(frames):
    screen, stream = terminal()
    before = [[]] * HEIGHT
    for frame in frames:
        stream.feed(changes(before, frame, 256))
        assert [seen(screen, row) for row in range(HEIGHT)] == [meant(line) for line in frame]
        assert screen.cursor.attrs == screen.default_char
        before = frame


def test_only_what_changed_is_sent():
    before = [[("step 11", "bold"), ("  loss", "")]]
    assert (
        changes(before, [[("step", "bold"), (" ", ""), ("11", "bold"), ("  loss", "")]], 256) == ""
    )
    assert changes(before, [[("step 12", "bold"), ("  loss", "")]], 0) == "\x1b[1;7H\x1b[1m2\x1b[m"
    assert changes(before, [[(" " * 13, "")]], 256) == "\x1b[1;1H\x1b[K"


def test_the_last_cell_does_not_scroll():
    screen, stream = terminal(3, 2)
    stream.feed(changes([[], []], [[("abc", "")], [("d面", "")]], 256))
    assert screen.display == ["abc", "d面"]


@pytest.mark.parametrize("colours", [16, 256])
def test_the_palette_stays_distinct_and_legible(colours):
    names = ["BLUE", "ORANGE", "TEAL", "PINK", "OLIVE", "VIOLET", "FAINT"]
    sent = [changes([[]], [[("x", getattr(palette, name))]], colours) for name in names]
    assert len(set(sent)) == len(names)
    screen, stream = terminal()
    for update in sent:
        stream.feed(update)
        assert screen.buffer[0][0].fg not in (
            "black",
            "white",
            "brightblack",
            "brightwhite",
            "blue",
        )


def test_textual_can_draw_the_app_itself():
    lab = Lab()
    lab.open(Setup())

    async def screenshot():
        app = Tutor(Session(lab))
        async with app.run_test(size=(90, 30)) as pilot:
            await pilot.press("n", "plus", "n")
            return app.export_screenshot(), app.session.size

    picture, size = asyncio.run(screenshot())
    assert size == (90, 30) and lab.setup.step == 2 and "gradient" in picture
