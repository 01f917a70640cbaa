"""Files as they were found in the wild, and NIST's, against answers worked out elsewhere."""

import json

import numpy as np
import pytest

from gdtui.engine import judge, run
from gdtui.inputs.load import load
from gdtui.settings import Settings
from tests.conftest import SHARED

WILD = SHARED / "data" / "wild"
EXPECTED = json.loads((WILD / "expected.json").read_text("utf-8")) if WILD.is_dir() else {}


@pytest.mark.parametrize("exactly", [True, False], ids=["solved", "left to gdtui"])
@pytest.mark.parametrize("name", EXPECTED)
def test_wild_files(name, exactly):
    expected = EXPECTED[name]
    settings = Settings().changed({key: expected[key] for key in ("x", "y", "model")})
    if exactly:
        method = "lstsq" if expected["model"] == "linear" else "newton"
        settings = settings.changed({"method": method, "encoding": expected.get("encoding")})
    problem = load(name, settings, WILD).problem
    trace = run(problem, settings)
    assert problem.rows == expected["rows_used"]
    assert judge(trace).outcome == "converged"
    within = 1e-10 if settings.method == "lstsq" else 2e-6
    assert trace.params(trace.steps) == pytest.approx(expected["coefficients"], rel=within)


def test_the_beer_files_ambiguous_column_says_how_it_was_read(shared):
    loaded = load("Consumo_cerveja.csv", Settings(), WILD)
    assert loaded.problem.data.target[0] == 25461
    assert "read 25.461 as 25461" in " ".join(loaded.notes)


@pytest.mark.parametrize("path", sorted(SHARED.glob("data/nist/*.csv")), ids=lambda path: path.stem)
def test_nist_numbers_are_correctly_rounded(path):
    data = load(str(path), Settings()).problem.data
    rows = [[float(cell) for cell in line.split(",")] for line in path.read_text().split()[1:]]
    assert np.column_stack([data.features, data.target]).tolist() == rows
