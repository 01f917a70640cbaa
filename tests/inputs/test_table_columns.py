import pytest

from gdtui.common.errors import InputError

TABLE = """\
id,Size,town,year,one,sold,price
1,50,Ayr,2001,1,yes,100
2,NA,Hull,2002,1,No,150
3,70,Bath,2003,1,no,170
4,90,York,2004,1,YES,260
"""


def test_defaults_and_what_they_say(read):
    loaded = read(TABLE)
    assert loaded.problem.names == ("b", "Size", "year", "sold=yes")
    assert loaded.columns == ("id", "Size", "year", "one", "sold", "price")
    said = " ".join(loaded.notes)
    assert all(fact in said for fact in ("3 rows", "line 3", "'id'", "'town'", "'one'", "sold=No"))


def test_columns_by_name_or_position_in_the_order_given(read):
    problem = read(TABLE, x=["YEAR", 1], y="size", degree=2, intercept=False).problem
    assert problem.names == ("year", "year^2", "id", "id^2")
    assert problem.data.target.tolist() == [50, 70, 90]


def test_only_used_columns_drop_rows(read):
    assert read(TABLE, x="year").problem.rows == 4


def test_the_default_target_is_not_a_named_feature(read):
    assert read("a,b,c\n1,2,3\n2,5,4\n", x="c").problem.data.target_name == "b"


@pytest.mark.parametrize("text", ["day,y\n1,2\n2,5\n3,6\n", "1,2\n2,5\n3,6\n"])
def test_counting_up_does_not_make_an_identifier(read, text):
    assert len(read(text).problem.names) == 2


@pytest.mark.parametrize(
    ("cells", "labels", "target"),
    [
        (["yes", "No", "no", "YES"], ("No", "yes"), [1, 0, 0, 1]),
        (["10", "9", "9.0", "10"], ("9", "10"), [1, 0, 0, 1]),
        (["-1", "1", "NA", "1"], ("-1", "1"), [0, 1, 1]),
        (["+", "-", "?", "+"], ("+", "-"), [0, 1, 0]),
        (["Some", "None", "None", "Some"], ("None", "Some"), [1, 0, 0, 1]),
        (["a", "b", "-", "a"], ("a", "b"), [0, 1, 0]),
        (["é", "e\u0301", " d ", "d"], ("d", "é"), [1, 1, 0, 0]),
    ],
)
def test_of_two_labels_the_last_is_one(read, cells, labels, target):
    text = "class,x\n" + "".join(f"{cell},{row}\n" for row, cell in enumerate(cells))
    data = read(text, model="logistic").problem.data
    assert (data.labels, data.target.tolist()) == (labels, target)


@pytest.mark.parametrize(
    ("no", "yes", "slip"), [("no", "yes", "yse"), ("0", "1", "2"), ("0", "1", "l")]
)
def test_a_slip_among_labels_does_not_change_the_target(read, no, yes, slip):
    labels = [no, yes, no, yes, slip, yes, no]
    text = "x,flag,y\n" + "".join(f"{row},{row % 2},{label}\n" for row, label in enumerate(labels))
    with pytest.raises(InputError, match=f"Line 6 has '{slip}'"):
        read(text, model="logistic")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"x": "szie"}, "Did you mean 'Size'"),
        ({"x": "qqq"}, "The columns are 'id', 'Size'"),
        ({"x": "Size,year"}, "once for each column"),
        ({"y": 8}, "from 1 to 7"),
        ({"y": 0}, "from 1 to 7"),
        ({"y": "town", "model": "linear"}, "'Ayr' on line 2"),
        ({"y": "sold", "model": "linear"}, "leave out --model"),
        ({"y": "sold", "loss": "sse"}, "leave out --loss"),
        ({"x": "price", "y": 7}, "both --x and --y"),
        ({"x": ["size", 2]}, "twice"),
        ({"model": "logistic", "y": "price"}, "--model softmax"),
        ({"model": "logistic", "y": "one"}, "one class"),
        ({"model": "logistic", "loss": "sse"}, "cross-entropy"),
    ],
)
def test_a_bad_choice_gives_the_way_out(read, settings, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, **settings)


def test_a_slip_in_the_first_row_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="Line 2 has 'l' among the numbers of column 'hours'"):
        read("hours,passed\nl,no\n2,no\n3,yes\n", model="logistic")


def test_columns_that_share_a_name(read):
    text = "x,x,y\n1,5,2\n2,3,4\n"
    assert read(text).columns == ("x (col1)", "x (col2)", "y")
    with pytest.raises(InputError, match="position: 1 or 2"):
        read(text, x="x")


def test_a_shuffled_index_and_a_target_of_two_classes_are_pointed_out(read):
    text = ",hours,passed\n7,1.5,2\n2,3,1\n9,2,2\n4,5,1\n0,4,1\n"
    notes = " ".join(read(text).notes)
    assert "Left out 'col1'" in notes and "--model logistic" in notes
    assert len(read(text, x=["hours"], model="logistic").notes) == 1
