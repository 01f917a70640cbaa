from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from gdtui.text import use_ascii
from gdtui.text.lines import plain
from gdtui.text.markdown import one_line, render
from gdtui.text.palette import RATE, SLOPE, WEIGHT

DERIVATION = r"""\begin{aligned}
J(u) &= (u - 3)^2 + 7u && \text{expand it} \\
&= u^2 - 6u + 9 + 7u = u^2 + u + 9
\end{aligned}"""


def rows(latex, width):
    return [plain(line) for line in render(f"$${latex}$$", width)]


def coloured(source):
    spans = [span for line in render(source, 60) for span in line]
    return [
        [text.strip() for text, style in spans if colour in style]
        for colour in (WEIGHT, RATE, SLOPE)
    ]


def test_a_fraction_is_stacked():
    assert rows(r"a = \frac{2}{L + \mu}", 9) == ["      2", "a = ─────", "    L + μ"]


def test_a_matrix_is_a_grid():
    latex = r"H = \begin{bmatrix} 1 & -2 \\ 30 & 4 \end{bmatrix}^{-1}"
    assert rows(latex, 16) == ["H = ⎡  1  −2 ⎤⁻¹", "    ⎣ 30   4 ⎦"]


def test_brackets_grow_and_keep_the_power_outside():
    assert rows(r"\left(\frac{a}{b}\right)^2", 6) == ["⎛ a ⎞²", "⎜───⎟", "⎝ b ⎠"]
    assert rows(r"\frac{a}{b}^2", 6) == ["⎛ a ⎞²", "⎜───⎟", "⎝ b ⎠"]


def test_a_bar_in_ascii_cannot_be_taken_for_a_minus():
    use_ascii(True)
    assert rows(r"1 - \frac{\alpha}{b}", 11) == ["     alpha", "1 - -------", "       b"]


def test_a_derivation_lines_up_and_is_broken_to_fit():
    assert rows(DERIVATION, 48) == [
        "J(u) = (u − 3)² + 7u                   expand it",
        "     = u² − 6u + 9 + 7u = u² + u + 9",
    ]
    assert rows(DERIVATION, 23) == [
        "J(u) = (u − 3)² + 7u",
        "       expand it",
        "",
        "     = u² − 6u + 9 + 7u",
        "       = u² + u + 9",
    ]


def test_what_cannot_fit_is_written_on_the_line():
    folded = rows(r"\frac{a + b + c + d + e + f}{2}", 18)
    assert " ".join(row.strip() for row in folded) == "(a + b + c + d + e + f)/2"


def test_a_table_row_gets_the_one_line_form():
    assert one_line("What is\n\n$$\\frac{a}{b}$$\n\n<!-- 3 -->") == "What is a/b"


def test_the_three_symbols_have_their_colours():
    update = r"$w_1 \leftarrow w_1 - \alpha \nabla J(w) \text{ as we know now}$"
    assert coloured(update) == [["w₁", "w₁"], ["α"], ["∇J(w)"]]
    assert coloured(r"$$Xw = \rate{0.1} \frac{dJ}{dw}$$") == [["w"], ["0.1"], ["dJ", "──", "dw"]]
    prose = "Now we move w by α times the **slope**, on a slope, by **gradient descent**: `w`."
    assert coloured(prose) == [["w"], ["α"], ["slope"]]


def test_coloured_symbols_stay_apart_in_ascii():
    use_ascii(True)
    assert rows(r"\alpha w_1 x", 11) == ["alpha w_1 x"]


BITS = [
    *"{}^_&[]()7w-+=, ",
    *["\\\\", r"\frac", r"\frac{7}{7}", r"\sum_7^7", r"\sqrt", r"\hat", r"\slope", r"\alpha"],
    *[r"\begin{pmatrix}", r"\begin{cases}", r"\begin{aligned}", r"\end{x}", "\ue100", "面"],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(BITS), max_size=14).map("".join), st.integers(4, 50), st.booleans())
def test_any_formula_fits_and_loses_no_digit(latex, width, in_ascii):
    use_ascii(in_ascii)
    shown = [plain(line) for line in render(f"```math\n{latex}\n```", width)]
    assert all(cell_len(row) <= width and row.isprintable() for row in shown)
    assert Counter("".join(shown).replace("⁷", "7").replace("₇", "7"))["7"] == latex.count("7")


@pytest.mark.parametrize(
    "latex", [r"\frac{1}{" * 400, r"\frac12+" * 600, "(" * 4000 + r"\frac12"], ids=len
)
def test_huge_formulas_still_show(latex):
    assert rows(latex, 40)
