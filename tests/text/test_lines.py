import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from gdtui.text import shown, use_ascii
from gdtui.text.lines import TIE, columns, fit, hang, plain, shortened_name, spread, width_of, wrap

texts = st.lists(st.sampled_from([*"ab  \nα²面。😀\x1b", "e\u0301", TIE, "abcdefgh"]), max_size=15)
lines = st.lists(st.tuples(texts.map("".join), st.sampled_from(["", "bold"])), max_size=4)


@given(lines, lines, st.integers(0, 30), st.booleans())
def test_fit_and_spread_are_exactly_the_width(left, right, width, in_ascii):
    use_ascii(in_ascii)
    assert cell_len(plain(fit(left, width))) == width
    assert cell_len(plain(spread(left, right, width))) == width


@settings(max_examples=200)
@given(lines, st.integers(2, 30), st.integers(0, 4), st.booleans())
def test_wrap_fits_and_keeps_every_character_in_its_style(line, width, hanging, in_ascii):
    def ink(spans):
        return [(c, style) for text, style in spans for c in shown(text) if not c.isspace()]

    use_ascii(in_ascii)
    wrapped = wrap(line, width, hanging)
    assert all(cell_len(plain(row)) <= width for row in wrapped)
    assert ink(span for row in wrapped for span in row) == ink(line)


def test_fit_marks_a_cut():
    assert fit([("ab", "bold"), ("cdef", "")], 4) == [("ab", "bold"), ("c…", "")]


def test_a_word_stays_whole_across_styles():
    assert wrap([("go ", ""), ("down", "bold"), (", on", "")], 7) == [
        [("go", "")],
        [("down", "bold"), (",", "")],
        [("on", "")],
    ]


def test_tied_words_part_only_when_they_must():
    line = [(f"a bb{TIE}cc", "")]
    assert [plain(row) for row in wrap(line, 5)] == ["a", "bb cc"]
    assert [plain(row) for row in wrap(line, 4)] == ["a bb", "cc"]


def test_closing_punctuation_after_spaces_is_kept():
    assert [plain(row) for row in wrap([("a  。", "")], 2)] == ["a", "。"]


def test_hang():
    assert [plain(row) for row in hang([("1. ", "")], wrap([("a b", "")], 2))] == ["1. a", "   b"]


def test_columns_align_wide_characters():
    assert columns([["面积", "1"], ["x", "100"]], left=1) == ["面积    1", "x     100"]


@pytest.mark.parametrize("width", range(1, 14))
@pytest.mark.parametrize("name", ["w[region=north]", "面积（平方米）的权重"])
def test_a_name_is_cut_in_the_middle(name, width):
    short = shortened_name(name, width)
    assert width_of([(short, "")]) <= width
    assert width < 5 or (short[0], short[-1]) == (name[0], name[-1])
