import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdtui.text.maths import maths_rows


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"w \leftarrow w - \alpha \cdot J'(w)", "w ← w − α·J′(w)"),
        (r"\theta_j := \theta_j - \eta\nabla_\theta J", "θⱼ := θⱼ − η∇_θ J"),
        (r"(X^\top X)^{-1} X^T y", "(XᵀX)⁻¹Xᵀy"),
        (r"\frac{\partial^2 J}{\partial w^2}", "∂²J/∂w²"),
        (r"\frac{a+b}{2c}", "(a + b)/(2c)"),
        (r"\frac{1}{m} x", "(1/m) x"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"1/\frac{a}{b}", "1/(a/b)"),
        (r"2\frac{1}{3}", "2(1/3)"),
        (r"\frac{\frac{a}{b}}{\frac{c}{d}}", "(a/b)/(c/d)"),
        (r"\frac{d}{d+1}", "d/(d + 1)"),
        (r"\frac12 x^2", "½x²"),
        (r"\sum_{i=1}^{m} (\hat{y}_i - y^{(i)})^2", "Σᵢ₌₁ᵐ (ŷᵢ − y⁽ⁱ⁾)²"),
        (r"\frac{1}{1 + e^{-z}}", "1/(1 + e^(−z))"),
        (r"e^{2x} y", "e^(2x) y"),
        (r"\sqrt{1 + x^2} + \sqrt x + \sqrt[3]{y}", "√(1 + x²) + √x + y^(1/3)"),
        (r"-y \log \hat y + \sin^2(x) + \cos(x)", "−y log ŷ + sin²(x) + cos(x)"),
        (r"w_{\text{new}} = -1 \text{ if x-y is 50\%}", "w_new = −1 if x-y is 50%"),
        (r"\left\| \mathbf{w} \right\|^2 \le 10^{-3}", "‖w‖² ≤ 10⁻³"),
        (r"|x| - |y|", "|x| − |y|"),
        (r"X \in \mathbb{R}^{m \times n}", "X ∈ ℝ^(m×n)"),
        (r"w^* = \arg\min_w J(w, b)", "w* = arg min_w J(w, b)"),
        (r"\begin{bmatrix} 1 & -2 \\ 3 & 4 \end{bmatrix}", "[1, −2; 3, 4]"),
        (
            r"\begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{else} \end{cases}",
            "{1 if x > 0; 0 else}",
        ),
        (r"J''(w) + J^{\prime\prime}(w)", "J″(w) + J″(w)"),
        (r"\|g\| \cos\theta + |\sin x|", "‖g‖ cos θ + |sin x|"),
        (r"\binom{n}{k}", "C(n, k)"),
        (r"20{,}000 + 1,000", "20,000 + 1,000"),
        (r"\unknown{a}{b} + \other", r"\unknown{a}{b} + \other"),
    ],
)
def test_maths_reads_as_unicode(latex, expected):
    assert maths_rows(latex) == [expected]


def test_a_derivation_has_a_row_for_each_line():
    latex = r"\begin{aligned} w &= 1 - 2 \\[2pt] &= -1 \end{aligned}"
    assert maths_rows(latex) == ["w = 1 − 2", "= −1"]


BITS = [*"{}^_&[]x-, \\", r"\frac", r"\sqrt", r"\begin", r"\end", r"\text", r"\hat", r"\left"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(BITS), max_size=12).map("".join))
def test_broken_maths_still_gives_printable_rows(latex):
    assert all(row and row.isprintable() for row in maths_rows(latex))
