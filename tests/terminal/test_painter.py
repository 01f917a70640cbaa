import unicodedata
from itertools import pairwise

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from gdtui.text import palette
from gdtui.tui.terminal.capabilities import capabilities
from gdtui.tui.terminal.painter import Painter

WIDTH, HEIGHT = 12, 3
# What pyte should make of each style: the colour, bold, reverse, underline, the background.
LOOKS = {
    "none": ("default", False, False, False, "default"),
    "bold": ("default", True, False, False, "default"),
    "reverse": ("default", False, True, False, "default"),
    "underline": ("default", False, False, True, "default"),
    "color(33)": ("0087ff", False, False, False, "default"),
    "color(244)": ("808080", False, False, False, "default"),
    "bold color(166)": ("d75f00", True, False, False, "default"),
    "on color(33)": ("default", False, False, False, "0087ff"),
    "bold color(166) on color(244)": ("d75f00", True, False, False, "808080"),
    "color(33) on color(244)": ("0087ff", False, False, False, "808080"),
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
    line.insert(draw(st.sampled_from([0, len(line)])), (" " * room, "none"))
    return line


def terminal(width=WIDTH, height=HEIGHT):
    screen = pyte.Screen(width, height)
    stream = pyte.Stream(screen)
    stream.feed(capabilities({"TERM": "xterm"}).opening)
    return screen, stream


def look(text, colour, bold, reverse, underline, background):
    is_blank = text == " " and not (reverse or underline)
    return background if is_blank else (text, colour, bold, reverse, underline, background)


def seen(screen, row):
    cells = (screen.buffer[row][column] for column in range(screen.columns))
    return [look(c.data, c.fg, c.bold, c.reverse, c.underscore, c.bg) for c in cells if c.data]


def meant(line):
    cells = []
    for text, style in line:
        for character in text:
            if unicodedata.combining(character):
                cells[-1][0] = unicodedata.normalize("NFC", cells[-1][0] + character)
            else:
                cells.append([character, *LOOKS[style]])
    return [look(*cell) for cell in cells]


def paint(painter, frame):
    rows = ([Segment(text, Style.parse(style)) for text, style in line] for line in frame)
    return painter.paint((row, 0, segments) for row, segments in enumerate(rows))


@given(st.lists(st.lists(lines(), min_size=HEIGHT, max_size=HEIGHT), min_size=2, max_size=4))
def test_the_terminal_ends_up_showing_each_frame(frames):
    (screen, stream), painter = terminal(), Painter((WIDTH, HEIGHT), 256)
    for frame in frames:
        stream.feed(paint(painter, frame))
        assert [seen(screen, row) for row in range(HEIGHT)] == [meant(line) for line in frame]


@given(st.lists(st.text("ab ", max_size=3), min_size=4, max_size=9))
def test_a_frugal_painter_erases_no_more_and_no_less_than_it_should(texts):
    (screen, stream), painter = terminal(66, 1), Painter((66, 1), 16, frugal=True)
    for left, right in pairwise("".join(mark * 11 for mark in text).ljust(33) for text in texts):
        frame = [[(left, "reverse" if "b" in left else "red"), (right, "none")]]
        stream.feed(paint(painter, frame))
        assert screen.display == [left + right]
        reversed_cells = [screen.buffer[0][column].reverse for column in range(66)]
        assert reversed_cells == ["b" in left] * 33 + [False] * 33


def test_a_frugal_painter_sends_few_bytes_for_lines_and_gaps():
    painter = Painter((40, 1), 16, frugal=True)
    assert len(paint(painter, [[("─" * 40, "dim")]]).encode()) < 60
    assert len(paint(painter, [[(" " * 40, "none")]])) < 15


def test_only_what_changed_is_sent():
    painter = Painter((13, 1), 256)
    paint(painter, [[("step 11", "bold"), ("  loss", "none")]])
    assert paint(painter, [[("step", "bold"), (" ", "red"), ("11", "bold")]]) == ""
    assert paint(painter, [[("step 12", "bold"), ("  loss", "none")]]) == "\x1b[1;7H\x1b[1m2"
    assert paint(painter, [[("step 13", "bold"), ("  loss", "none")]]) == "\x1b[1;7H3"


def test_the_last_cell_does_not_scroll():
    screen, stream = terminal(3, 2)
    stream.feed(paint(Painter((3, 2), 256), [[("abc", "none")], [("d面", "none")]]))
    assert screen.display == ["abc", "d面"]


def test_a_page_is_painted_under_everything_that_has_no_colour():
    screen, stream = terminal(3, 1)
    stream.feed(paint(Painter((3, 1), 256, "color(33) on color(244)"), [[("a  ", "none")]]))
    assert seen(screen, 0) == [("a", "0087ff", False, False, False, "808080"), "808080", "808080"]


@pytest.mark.parametrize("colours", [16, 256])
def test_the_palette_stays_distinct_and_legible(colours):
    names = ["BLUE", "ORANGE", "TEAL", "PINK", "OLIVE", "VIOLET", "FAINT"]
    styles = [palette.Look(colours).style(getattr(palette, name)) for name in names]
    sent = [paint(Painter((1, 1), colours), [[("x", style)]]) for style in styles]
    assert len(set(sent)) == len(names)
    screen, stream = terminal()
    for update in sent:
        stream.feed(update)
        assert screen.buffer[0][0].fg not in ("black", "white", "brightblack", "blue")
