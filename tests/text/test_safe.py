import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdtui.text import safe, shown, use_ascii


def test_controls_are_made_visible():
    assert safe("a\x1b[2J\u202eb\tc\nd\udcff") == "a\ufffd[2J\ufffdb c\nd\ufffd"


@given(st.text(st.characters(max_codepoint=0x3000)), st.booleans())
def test_shown_text_has_no_controls_and_is_shown_unchanged(text, in_ascii):
    use_ascii(in_ascii)
    once = shown(text)
    assert all(unicodedata.category(c) != "Cc" for c in once.replace("\n", ""))
    assert shown(once) == once
    assert once.isascii() or not in_ascii


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w ← w − α·J′(w)", "w <- w - alpha*J'(w)"),
        ("(XᵀX)⁻¹Xᵀy", "(X^T X)^-1 X^T y"),
        ("w₁x₁ + x₀", "w_1 x_1 + x_0"),
        ("wₖ₊₁", "w_(k+1)"),
        ("Σ(ŷᵢ − y⁽ⁱ⁾)²", "sum(y_hat_i - y^(i))^2"),
        ("α∇J", "alpha grad J"),
        ("∂J/∂w", "dJ/dw"),
        ("√(1 + x²)", "sqrt(1 + x^2)"),
        ("2α + αv", "2 alpha + alpha v"),
        ("θ1", "theta1"),
        ("α 0.01", "alpha 0.01"),
        ("┌─●─┐", "+-@-+"),
        ("Καλημέρα, café", "Kalimera, cafe"),
    ],
)
def test_ascii_forms(text, expected):
    assert shown(text) == text
    use_ascii(True)
    assert shown(text) == expected
