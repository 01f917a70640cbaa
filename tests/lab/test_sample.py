"""Which rows of a table are drawn."""

import pytest

from gdtui.inputs.load import load
from gdtui.lab.sample import sample
from gdtui.settings import Settings


@pytest.mark.parametrize("hidden", [(2,), (16, 16), (32, 32)])
def test_a_small_table_is_drawn_whole_however_large_the_network(hidden):
    problem = load("spiral", Settings(hidden=hidden)).problem
    assert sample(problem).rows == problem.rows
