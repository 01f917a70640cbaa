import csv
import io
from contextlib import suppress

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gdtui.common.errors import InputError

FLOATS = st.floats(-1e100, 1e100) | st.integers(-9999, 9999).map(float)
WORDS = st.text('abc ,;"é面\n', min_size=1, max_size=8).map(lambda text: f"w{text}w")


@st.composite
def matrices(draw):
    width = draw(st.integers(2, 5))
    return draw(st.lists(st.lists(FLOATS, min_size=width, max_size=width), min_size=2, max_size=8))


@settings(max_examples=150)
@given(
    rows=matrices(),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    header=st.booleans(),
    title=st.sampled_from(["", "Results\n\n", "# made in 2024, by hand\n"]),
    word=st.none() | WORDS,
)
def test_every_float_comes_back_however_it_is_saved(
    numbers, rows, separator, decimal, quoting, line_end, encoding, header, title, word
):
    width = len(rows[0])
    assume(not word or "\n" not in word or quoting == csv.QUOTE_ALL or line_end != "\r")
    out = io.StringIO(title)
    out.seek(len(title))
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=line_end)
    extra = [word] if word else []
    if header:
        writer.writerow([f"c{index}" for index in range(width + len(extra))])
    writer.writerows(
        [f"{value:.17e}".replace(".", decimal) for value in row] + extra for row in rows
    )
    content = out.getvalue().encode(encoding)
    assert numbers(content, x=list(range(1, width)), y=width) == rows


@settings(max_examples=40)
@given(
    seed=st.integers(0, 1000),
    form=st.sampled_from(["{:.6g}", "{:.3f}", "{:.0f}", "{:,.2f}", "{!r}"]),
    marks=st.sampled_from([",.", ".,"]),
    gap_rate=st.sampled_from([0, 0.0005, 0.2]),
    noise=st.sampled_from(["", "\n", "# note;1;2;3\n", ";;;\n"]),
)
def test_long_files_keep_their_values_and_line_numbers(
    read, numbers, seed, form, marks, gap_rate, noise
):
    random = np.random.default_rng(seed)
    values = random.normal(size=(3000, 3)) * [1, 100, 5000]
    lines, expected = ["name;a;b;y\n"], []
    for row, gaps in zip(values.tolist(), random.random(values.shape) < gap_rate, strict=True):
        cells = ["" if gap else form.format(value) for value, gap in zip(row, gaps, strict=True)]
        written = ";".join(cells).translate(str.maketrans(",.", marks))
        lines.append(f"n{len(lines)};{written}\n" + noise * (random.random() < 0.001))
        if all(cells):
            expected.append([float(cell.replace(",", "")) for cell in cells])
    text = "".join(lines)
    assert numbers(text) == expected
    try:
        read(text + "last;1;oops;2\n")
    except InputError as error:
        assert f"Line {text.count(chr(10)) + 1} has 'oops'" in str(error)
    else:
        raise AssertionError("the stray word was not reported")


PIECES = [
    *',;\t |\n\n\n\r"#-%$\0',
    "1",
    "2.5",
    "1,234",
    "NA",
    "x",
    "id",
    "1e999",
    "Total",
    "²",
    "٣",
]


@settings(max_examples=400)
@given(
    content=st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(max_size=40),
    start=st.sampled_from(["", "x,y\n", "1,2\n3,4\n", "a b\n1 2\n"]),
    model=st.sampled_from(["linear", "logistic"]),
)
def test_anything_gives_finite_data_or_a_message(numbers, content, start, model):
    content = start + content if isinstance(content, str) else start.encode() + content
    with suppress(InputError):
        assert np.isfinite(numbers(content, model=model)).all()
