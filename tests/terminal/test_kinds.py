"""Old terminals, multiplexers, colour depths and locales."""

import re
import shutil
import subprocess
import tempfile
import unicodedata

import pytest

from benchmarks.terminal import GDTUI, QUESTION
from gdtui.text.palette import TRUE_COLOUR
from gdtui.tui.terminal.capabilities import capabilities

BRAILLE = "[⠁-⣿]"
ESCAPE = rb"\x1b\[(\??[\d;]*)([A-Za-z])"
ASK_BACKGROUND = b"\x1b]11;?\x1b\\"
ASK_DEPTH = b"\x1bP$qm\x1b\\"


def styles(terminal):
    return {codes for codes, final in re.findall(ESCAPE, terminal.output) if final == b"m"}


def depth(terminal):
    if any(b"38;5;" in codes for codes in styles(terminal)):
        return 256
    return 16 if any(re.search(rb"\b[39]\d\b", codes) for codes in styles(terminal)) else 0


@pytest.mark.parametrize(
    ("env", "colours", "is_ascii", "modes"),
    [
        ({}, 256, False, {7, 25, 1000, 1002, 1006, 1049, 2004}),
        ({"TERM": "xterm"}, 16, False, {7, 25, 1000, 1002, 1006, 1049, 2004}),
        ({"NO_COLOR": "1", "LC_ALL": "C"}, 0, True, {7, 25, 1000, 1002, 1006, 1049, 2004}),
        ({"TERM": "linux"}, 16, True, {7, 25}),
        ({"TERM": "vt100"}, 0, True, {7}),
    ],
)
def test_a_terminal_gets_only_what_it_understands(spawn, lesson, env, colours, is_ascii, modes):
    terminal = spawn(GDTUI, "learn", lesson, **env).drawn()
    terminal.press("nn+", rf"{'alpha' if is_ascii else 'α'} 0\.0015.*step 2\b")
    assert bool(re.search(BRAILLE, terminal.text)) != is_ascii
    terminal.press("?", "One step forward|Next page")
    terminal.send("\x1bq")
    assert terminal.finish() == 0
    assert terminal.is_restored
    assert depth(terminal) == colours
    assert terminal.output.isascii() == is_ascii
    assert {int(mode) for mode in re.findall(rb"\x1b\[\?(\d+)", terminal.output)} == modes
    assert {final for _, final in re.findall(ESCAPE, terminal.output)} <= set(
        b"C D H J K h l m n".split()
    )
    assert terminal.output.count(ASK_BACKGROUND) == (colours == 256)
    rest = re.sub(ESCAPE, b"", terminal.output.replace(ASK_BACKGROUND, b"").replace(ASK_DEPTH, b""))
    assert not re.search(rb"(?![\n\x08])[\x00-\x1f]", rest)
    # pyte has no alternate screen, so this is the prompt that a vt100 is left with.
    assert not terminal.text.strip()
    assert (terminal.screen.cursor.x, terminal.screen.cursor.y) == (0, 0)


@pytest.mark.parametrize(
    ("env", "colours"),
    [
        ({"TERM": "xterm", "COLORTERM": "truecolor"}, TRUE_COLOUR),
        ({"TERM": "xterm-kitty"}, TRUE_COLOUR),
        ({"TERM": "tmux-256color", "NO_COLOR": ""}, 256),
        ({"TERM": "screen", "COLORTERM": "truecolor"}, 16),
        ({"TERM": "linux", "COLORTERM": "truecolor"}, 16),
        ({"TERM": "unheard-of"}, 16),
        ({"TERM": "vt220", "COLORTERM": "truecolor"}, 0),
        ({"TERM": "xterm-mono"}, 0),
    ],
)
def test_colour_depth(env, colours):
    assert capabilities(env).colours == colours


@pytest.mark.parametrize(
    ("colorterm", "features", "colours"),
    [
        ("", "256,RGB,title", TRUE_COLOUR),
        ("truecolor", "256,title", 256),
        ("24bit", "", TRUE_COLOUR),
    ],
)
def test_tmux_is_believed_about_its_terminal(colorterm, features, colours):
    env = {"TERM": "tmux-256color", "TMUX": "socket", "COLORTERM": colorterm}
    assert capabilities(env, features).colours == colours


@pytest.mark.parametrize(("kept", "is_true"), [("48:2::1:2:3", True), ("48:5:16", False)])
def test_true_colour_is_used_where_the_terminal_says_that_it_has_it(spawn, kept, is_true):
    terminal = first_answered(spawn, f"\x1bP1$r0;{kept}m\x1b\\\x1b[1;4R")
    assert (b"48;2;" in terminal.output.partition(ASK_DEPTH)[2]) == is_true


def test_ascii_on_request_even_for_what_is_typed(lab):
    terminal = lab("--ascii")
    terminal.press("oθ² + 面积", "theta")
    assert terminal.output.isascii()


def test_blocks_for_fonts_without_braille(lab):
    terminal = lab("--blocks")
    assert re.search("[▀-▟]", terminal.text) and not re.search(BRAILLE, terminal.text)
    terminal.press("u", BRAILLE)


@pytest.mark.parametrize(
    ("env", "is_ascii"),
    [
        ({"LC_ALL": "POSIX"}, True),
        ({"LANG": "C"}, True),
        ({}, True),
        ({"LANG": "xx_XX.ISO-8859-1"}, True),
        ({"LANG": "xx_XX.UTF-8"}, False),
        ({"LC_CTYPE": "C.UTF-8"}, False),
        # UTF-8 mode is the default from Python 3.15.
        ({"LC_CTYPE": "C.UTF-8", "PYTHONUTF8": "1"}, False),
        ({"LANG": "C", "PYTHONUTF8": "1"}, True),
        ({"LC_ALL": "C.UTF-8", "LANG": "C", "PYTHONUTF8": "1"}, False),
    ],
)
def test_the_locale_chooses_ascii(spawn, env, is_ascii):
    terminal = spawn(GDTUI, "list", **dict.fromkeys(["LC_ALL", "LC_CTYPE", "LANG"]) | env)
    assert terminal.finish() == 0
    assert terminal.output.isascii() == is_ascii


@pytest.fixture
def sockets():
    """A socket's path must be short, which pytest's folders are not."""
    with tempfile.TemporaryDirectory() as folder:
        yield folder


@pytest.mark.parametrize("name", ["tmux", "screen"])
def test_inside_a_multiplexer(spawn, sockets, name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    program, start, stop = {
        "tmux": (["tmux", "-S", f"{sockets}/s", "-f", "/dev/null"], ["new"], ["kill-server"]),
        "screen": (["screen", "-S", "gdtui", "-c", "/dev/null"], [], ["-X", "quit"]),
    }[name]
    program = ["env", f"SCREENDIR={sockets}", *program]
    # This name promises no escapes that pyte lacks.
    terminal = spawn(
        *program, *start, "sh", "-c", f"{GDTUI} lab; echo ended $?; cat", TERM="screen"
    )
    try:
        terminal.drawn().press("n\x1b[Ca1e-3\r", r"α 0\.001\b.*step 2\b")
        assert re.search(BRAILLE, terminal.text)
        terminal.press("\x1b[4~", r"step \d{3}\b")
        terminal.resize(50, 12)
        terminal.expect("too small")
        terminal.resize(100, 30)
        terminal.drawn().press("q", r"\Aended 0 *\n *\n")
    finally:
        subprocess.run([*program, *stop], capture_output=True, check=False)


def first_answered(spawn, answer, **env):
    """The lab, on a terminal that gives this answer to the first questions."""
    terminal = spawn(GDTUI, "lab", answers=False, **env)
    terminal.until(lambda: QUESTION in terminal.output)
    terminal.answers = True
    terminal.send(answer)
    terminal.drawn().press("n", r"step 1\b")
    return terminal


def test_a_terminal_with_wide_greek_gets_a_form_that_fits(spawn):
    text = first_answered(spawn, "\x1b[1;7R").text
    assert "alpha" in text and re.search(BRAILLE, text)
    assert "A" not in set(map(unicodedata.east_asian_width, text))


@pytest.mark.parametrize(
    ("background", "env", "page", "is_light"),
    [
        ("ffff/ffff/ffff", {}, "default", True),
        ("0000/0000/0000", {}, "default", False),
        ("0000/0000/0000", {"GDTUI_THEME": "light"}, "ffffff", True),
        (None, {"COLORFGBG": "0;15"}, "default", True),
        (None, {"COLORFGBG": None}, "121212", False),
    ],
)
def test_the_theme_suits_the_background_or_paints_its_own(spawn, background, env, page, is_light):
    answer = f"\x1b]11;rgb:{background}\x1b\\" if background else ""
    cells = first_answered(spawn, answer + "\x1b[1;4R", **env).screen.buffer
    assert cells[1][0].bg == page
    assert (int(cells[0][0].bg[:2], 16) > 128) == is_light
