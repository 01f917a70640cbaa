"""Commands whose answers were computed with scikit-learn and closed forms."""

import json

import numpy as np
import pytest
from commands import gdtui
from conftest import SHARED
from pytest import approx

FILE = SHARED / "expected-term.json"
CASES = json.loads(FILE.read_text())["cases"] if FILE.exists() else []
ON_DATA = [case for case in CASES if case["args"][0].startswith(("cars", "data/"))]


def assert_matches(found, expected, within):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_matches(found[key], value, within)
    elif np.asarray(expected).dtype.kind != "f":
        assert found == expected
    else:
        assert found == approx(expected, rel=within, abs=0)


@pytest.mark.parametrize("case", ON_DATA, ids=lambda case: case["why"])
def test_the_answer(case, shared, monkeypatch):
    monkeypatch.chdir(shared)
    expected = dict(case["expect"])
    within = expected.pop("within", 1e-9)
    assert_matches(gdtui("run", *case["args"], "--json").json, expected, within)
