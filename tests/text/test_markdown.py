import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from gdtui.text import safe, use_ascii
from gdtui.text.lines import plain
from gdtui.text.markdown import render

TABLE = """
| method | what one step does | steps |
|---|:-:|--:|
| descent | follows the slope down | 1,412 |
| Newton | jumps | 6 |
"""


def text(source, width=60):
    return [plain(line) for line in render(source, width)]


def test_styles():
    assert render("## Too *bold*\n\nUse **`a`** now.", 40) == [
        [("Too ", "bold color(33)"), ("bold", "bold color(33) italic")],
        [],
        [("Use ", ""), ("a", "bold color(99)"), (" now.", "")],
    ]


@pytest.mark.parametrize(
    "source",
    [
        "x<b and y>c",
        "a*b + c*d",
        "x**2 + y**2",
        "(a+b)*(c+d) and (e)*(f)",
        "x_1 + x_2",
        "<b>bold</b> [red]text[/red]",
        "$5 and $10",
        "$5-$10 or US$ 3 and US$ 4",
        "<!-- never closed",
    ],
)
def test_text_comes_through_as_typed(source):
    assert render(source, 60) == [[(source, "")]]


@pytest.mark.parametrize(
    ("before", "bold", "after"),
    [
        ("", "梯度：", "下降"),
        ("这是", "“重点”", "内容"),
        ("见", "（一）", "w"),
        ("", "J(x)", "的值"),
    ],
)
def test_bold_in_chinese_may_begin_or_end_with_punctuation(before, bold, after):
    [line] = render(f"{before}**{bold}**{after}", 40)
    assert plain(line) == before + bold + after
    assert [words for words, style in line if "bold" in style] == [bold]


def test_latex_brackets_are_maths_but_escaped_brackets_are_not():
    source = r"\(x\) and \( a_1 * b_2 * c \) or \[y^2\], as in \[1\] \(see above\)"
    assert text(source) == ["x and a₁*b₂*c or y², as in [1] (see above)"]


def test_bold_may_touch_its_neighbours():
    assert render("这是**重点**内容", 40) == [[("这是", ""), ("重点", "bold"), ("内容", "")]]
    assert render("**step**s", 40) == [[("step", "bold"), ("s", "")]]


@pytest.mark.parametrize("form", ["a{}b", "`a{}b`", "```\na{}b\n```", "$a{}b$", "| a{}b |\n|-|"])
@pytest.mark.parametrize("control", ["\x1b[2J", "\u202e", "&#x202e;", "\x9b"])
def test_controls_never_reach_the_terminal(form, control):
    page = "".join(text(form.format(control)))
    assert page == safe(page)
    assert "b" in page


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("w is −3.041<!--= w step=1 -->.", ["w is −3.041."]),
        ("a <!-- *x* --> b", ["a b"]),
        ("a\n<!-- x -->\nb", ["a b"]),
        ("**1<!--= w\nstep=1 -->** b", ["1 b"]),
        ("<!-- x --> a", ["a"]),
        ("<!-- x -->\n\na\n\n<!-- y -->\n\nb\n\n<!-- z -->", ["a", "", "b"]),
        ("a\n<!-- x\n\n# y\n--> b", ["a", "", "b"]),
        ("- a\n  <!-- x\n\n  y -->\n\n  b", ["• a", "", "  b"]),
        ("`<!-- x -->`", ["<!-- x -->"]),
        ("```\n<!-- x -->\n```", ["  <!-- x -->"]),
    ],
)
def test_comments_vanish_outside_code(source, lines):
    assert text(source) == lines


def test_links_and_images():
    source = "[Distill](https://distill.pub) <https://a.b/é> [up](#top) ![a *bowl*](bowl.png)"
    assert text(source) == ["Distill (https://distill.pub) https://a.b/é up a bowl"]


def test_lists_quotes_and_rules():
    source = "9. one two three four\n   - five\n10. six\n\n> a\n>\n> b\n\n---"
    assert text(source, 18) == [
        " 9. one two three",
        "    four",
        "    • five",
        "10. six",
        "",
        "│ a",
        "│ ",
        "│ b",
        "",
        "─" * 18,
    ]


def test_a_table_aligns_then_folds_then_becomes_a_list():
    assert text(TABLE) == [
        "method     what one step does    steps",
        "───────  ──────────────────────  ─────",
        "descent  follows the slope down  1,412",
        "Newton           jumps               6",
    ]
    assert text(TABLE, 28) == [
        "method     what one    steps",
        "          step does",
        "───────  ────────────  ─────",
        "descent  follows the   1,412",
        "          slope down",
        "",
        "Newton      jumps          6",
    ]
    assert text(TABLE, 20)[:4] == [
        "method: descent",
        "what one step does:",
        "  follows the slope",
        "  down",
    ]


@pytest.mark.parametrize("in_ascii", [False, True])
def test_tables_align_in_any_script(in_ascii):
    use_ascii(in_ascii)
    lines = text("| α | n |\n|---|--:|\n| 面积 | 1 |\n| θ₁ | 22 |")
    assert len({cell_len(line) for line in lines}) == 1


def test_long_code_folds_further_in():
    source = "```python\nfor _ in steps:\n\tw = w - alpha * gradient(w)  # down\n```"
    assert text(source, 24) == [
        "for _ in steps:",
        "    w = w - alpha *",
        "        gradient(w)  #",
        "        down",
    ]


def test_a_short_formula_stays_on_one_line():
    assert text("Then we use `w - a * g` again.", 18) == ["Then we use", "w - a * g again."]


def test_chinese_wraps_without_gaining_spaces():
    assert text("梯度下降，\n很简单。\nOK", 8) == ["梯度下", "降，很简", "单。 OK"]


@pytest.mark.parametrize(
    "source", ["$$\nx^2\n+ 1\n$$", "$$x^2 + 1$$", "```math\nx^2 + 1\n```", "\\[\nx^2\n+ 1\n\\]"]
)
def test_display_maths(source):
    assert text(f"So\n{source}\nthen", 10) == ["So", "", "  x² + 1", "", "then"]


def test_inline_maths_is_not_read_as_markdown():
    assert text(r"Let $a_1 * b_2 * \alpha$ be $`x^2`$, not `$x^2$`.") == [
        "Let a₁*b₂*α be x², not $x^2$."
    ]


BITS = [
    *"*_`$[]()|>#-\\{}^ \n\t\x1bα面。😀\u0301\u00a0",
    *["\n\n", "\n- ", "\n1. ", "```", "<!--", "-->", "$$", "word", "x" * 30, r"\frac", TABLE, "!["],
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(BITS), max_size=30).map("".join), st.integers(2, 60), st.booleans())
def test_any_page_fits(source, width, in_ascii):
    use_ascii(in_ascii)
    lines = text(source, width)
    assert all(cell_len(line) <= width and line == safe(line) for line in lines)
    assert all(line.strip() for line in lines[:1] + lines[-1:])
    assert "\n" not in "".join(lines)
    assert not in_ascii or "".join(lines).isascii()


@given(st.integers(2, 60))
def test_nothing_in_a_table_is_lost(width):
    assert Counter("".join(text(TABLE, width))) >= Counter(filter(str.isalnum, TABLE))


@pytest.mark.parametrize(
    "start",
    [
        "> " * 2000,
        "- " * 2000,
        "[" * 2000,
        "![" * 500,
        "*a " * 2000,
        "<!--" * 2000,
        "$" + "{" * 2000,
    ],
    ids=lambda start: start[:4],
)
def test_deep_nesting_loses_nothing(start):
    page = "".join(text(f"{start}@$\n\nend", 28))
    assert "@" in page
    assert page.endswith("end")


def test_a_huge_page_is_shown_as_typed():
    assert text("*" + "a" * 299_998 + "*\n", 100)[::2999] == ["*" + "a" * 99, "a" * 99 + "*"]


def test_a_page_without_maths_loads_nothing_heavy():
    script = (
        "import sys; from gdtui.text.markdown import render; render('# a\\n```py\\nb\\n```', 40);"
        "print([name for name in ('pylatexenc', 'pygments', 'numpy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
