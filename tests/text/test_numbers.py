import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdtui.common.errors import InputError
from gdtui.text import count, exact, num, read_number, vector

finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("value", "digits", "expected"),
    [
        (0.1 + 0.2, 6, "0.3"),
        (1.2655176823, 6, "1.26552"),
        (2e-5, 6, "2e-5"),
        (-0.0, 6, "0"),
        (1412.3, 3, "1412"),
        (999.7, 3, "1000"),
        (8.3e6, 6, "8.3e6"),
        (-math.inf, 6, "-∞"),
        (math.nan, 6, "undefined"),
    ],
)
def test_num(value, digits, expected):
    assert num(value, digits) == expected


@given(st.floats(-1e300, 1e300))
def test_num_keeps_its_digits(value):
    assert float(num(value, 4)) == pytest.approx(value, rel=5.1e-4, abs=0)


@given(finite)
def test_exact_reads_back(value):
    assert read_number(exact(value)) == value


def test_vectors_and_counts():
    assert (vector([0.5]), vector([1, 2.34567])) == ("0.5", "(1, 2.346)")
    assert (count(1, "row"), count(1200, "row")) == ("1 row", "1,200 rows")


@pytest.mark.parametrize("typed", ["0.05", ".05", "5e-2", "5E−2", "1/20", " +1 / 20 "])
def test_one_number_written_many_ways(typed):
    assert read_number(typed) == 0.05


@pytest.mark.parametrize("typed", ["", "nan", "inf", "1e999", "1/0", "0,05", "1_0", "1/2/3"])
def test_other_text_is_refused(typed):
    with pytest.raises(InputError, match="not a"):
        read_number(typed)
