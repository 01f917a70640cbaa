import pytest

from gdtui.common.errors import InputError


def table(cells, separator=";", other="7"):
    """The target is `other`, and then a whole number, as a constant would be no target."""
    targets = [other, *["8"] * (len(cells) - 1)]
    rows = [f'"{cell}"{separator}{y}' for cell, y in zip(cells, targets, strict=True)]
    return "\n".join([f"x{separator}y", *rows, ""])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1e3", "-.5", "+2.", "1E-2"], [1000, -0.5, 2, 0.01]),
        (["−1.5", "２"], [-1.5, 2]),
        (["1,234.5", "1,234,567", "2,000", "12"], [1234.5, 1234567, 2000, 12]),
        (["1.234,5", "1.234.567", "2.000", "1,250"], [1234.5, 1234567, 2000, 1.25]),
        (["1 234,5", "1\u00a0000", "2\u202f000,25"], [1234.5, 1000, 2000.25]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,5e-3", "2"], [0.0015, 2]),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12%", "7.5%"], [12, 7.5]),
        (["12345678901234567890123", "9007199254740993"], [1.2345678901234568e22, 2.0**53]),
    ],
)
def test_spellings(numbers, cells, values):
    assert [x for x, _ in numbers(table(cells))] == values


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        (table(["1,200", "2,500"], ","), [1200, 2500], "1,200 as 1200"),
        (table(["1,200", "2,500"], ";"), [1.2, 2.5], "1,200 as 1.2"),
        (table(["1,200", "2,500"], ";", "0.5"), [1200, 2500], "1,200 as 1200"),
        (table(["1,200", "2,500"], "\t", "0,5"), [1.2, 2.5], "1,200 as 1.2"),
        (table(["1.200", "2.500"], ";", "0,5"), [1200, 2500], "1.200 as 1200"),
        (table(["1.200,0", "2.500"], ";"), [1200, 2500], "2.500 as 2500"),
        (table(["950", "1.200"], ";"), [950, 1200], "1.200 as 1200"),
        (table(["950", "1,200"], ";"), [950, 1200], "1,200 as 1200"),
    ],
)
def test_an_ambiguous_number_says_how_it_was_read(read, numbers, text, values, note):
    assert [x for x, _ in numbers(text)] == values
    assert note in " ".join(read(text).notes)


def test_three_decimals_in_an_ordinary_file_need_no_note(read):
    assert len(read("x,y\n1.200,3\n2.500,4\n").notes) == 1


@pytest.mark.parametrize("row", [0, 1, 30, 20_000])
@pytest.mark.parametrize("word", ["oops", "1O", "1_000", "1.2.3", "12 kg", "#DIV", "0x10", "1,2,3"])
def test_a_stray_word_is_reported_with_its_line(read, row, word):
    cells = [f"{index}.5" for index in range(row + 3)]
    cells[row] = word
    with pytest.raises(InputError) as error:
        read(table(cells))
    assert f"Line {row + 2} has '{word}' among the numbers of column 'x'" in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,y\n1,2,3\n2,1,oops\n3,5,4\n", "Line 3 has 'oops'"),
        ("a,b,y\n1,oops,oh\n2,3,4\n3,5,7\n", "Line 2 has 'oops'"),
        ("1,oops\n2,3\n3,5\n", "Line 1 has 'oops'"),
        ("x,y\noops,oh\n1,2\n2,3\nno,no\n", "Line 5 has 'no'"),
        ('# c\nx,n,y\n\n1,"a\nb",2\n2,c,3\nbad,d,4\n', "Line 7 has 'bad'"),
        ("x,y\n1,2\n2,inf\n3,4\n", "Line 3 has an infinite"),
        ("x,y\n1,2\n2,3\n1e999,4\n", "Line 4 has an infinite"),
        (table(["1.5", "2", "2,5"]), "Line 4 has '2,5'.*'1.5'"),
        (table(["1.500", "2,500"]), "Line 3 has '2,500'"),
        (table(["1.200", "2.500"]), "Line 2 has '1.200'.*1.2000 for decimals, or 1.200,0"),
        (table(["5%", "0.06"]), "mixes units"),
        (table(["$5", "€6"]), "mixes units"),
    ],
)
def test_faults_name_their_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("separator", ",;")
def test_a_long_file_may_have_a_decimal_mark_for_each_column(read, separator):
    rows = [["0,5", "0.25", "a,b."], ["1,5", "1.75", "a.b,"]] * 3000
    text = "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    data = read(text, model="logistic", x=[1, 2], y=3).problem.data
    assert data.features.tolist() == [[0.5, 0.25], [1.5, 1.75]] * 3000
    assert data.target.tolist() == [0, 1] * 3000


def test_a_fault_in_an_unused_column_does_no_harm(numbers):
    assert numbers("a,b,y\n1,2,3\n2,oops,5\n3,NA,4\n", x="a") == [[1, 3], [2, 5], [3, 4]]


@pytest.mark.parametrize(
    ("usual", "late", "values"),
    [
        ("12", "1.5", (12, 1.5)),
        ("12", "1,5", (12, 1.5)),
        ("120", "1.000", (120, 1000)),
        ("1.250", "1.250,5", (1250, 1250.5)),
        ("1.250", "0.5", (1.25, 0.5)),
        ("0.5", "1,250", (0.5, 1250)),
        ("0,5", "1.250", (0.5, 1250)),
    ],
)
def test_evidence_at_the_end_of_a_long_file_counts(numbers, usual, late, values):
    rows = numbers(table([usual] * 8000 + [late]))
    assert {x for x, _ in rows[:-1]} == {values[0]}
    assert rows[-1][0] == values[1]
