import csv
import io

from gdtui.text.spreadsheet import write_csv


def read_back(row):
    out = io.StringIO()
    write_csv(out, [row])
    return list(csv.reader(io.StringIO(out.getvalue())))


def test_text_cannot_start_a_formula():
    assert read_back(["=1+1", "\t@a", "-x", "+x"]) == [["'=1+1", "' @a", "'-x", "'+x"]]


def test_numbers_keep_every_digit_and_their_sign():
    assert read_back([-(0.1 + 0.2), 3]) == [["-0.30000000000000004", "3"]]


def test_other_text_stays_in_its_cell():
    assert read_back(['a,"b"', "面\n积", "\x1b[2J"]) == [['a,"b"', "面 积", "\ufffd[2J"]]
