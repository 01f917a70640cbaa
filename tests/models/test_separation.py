"""What the verdict says of a fit that has no minimum, against a linear program."""

import numpy as np
import pytest
from commands import gdtui
from models.fits import fit_of, rows_of
from scipy.optimize import linprog

from gdtui.engine import judge, run
from gdtui.settings import Settings


def separation(x, y, classes):
    """How many of the margins can be made positive while none is negative."""
    x, unit = np.c_[np.ones(len(x)), x], np.eye(classes)
    margins = np.array(
        [
            np.kron(unit[k] - unit[j], row)
            for row, k in zip(x, y, strict=True)
            for j in range(classes)
            if j != k
        ]
    )
    count, size = margins.shape
    bounds = [(None, None)] * size + [(0, 1)] * count
    best = linprog(
        np.r_[np.zeros(size), -np.ones(count)],
        np.c_[-margins, np.eye(count)],
        np.zeros(count),
        bounds=bounds,
    )
    return {0: "none", count: "all"}.get(round(-best.fun), "some")


@pytest.mark.parametrize("seed", range(60))
def test_whole_and_partial_separation_are_told_apart(seed):
    random = np.random.default_rng(seed)
    classes, rows = 2 + seed % 2, random.integers(6, 25)
    x = random.normal(size=(rows, 2)).round(seed % 3) * [1, 30]
    scores = x / [1, 30] @ random.normal(size=(2, classes))
    y = (scores + random.normal(size=scores.shape) * (seed % 4) / 4).argmax(axis=1)
    y[:classes] = y[:classes] if len(set(y)) == classes else range(classes)
    verdict = judge(run(fit_of(rows_of(x, y, classes)), Settings(steps=5)), advises=False)
    said = (
        "none" if verdict.finding != "separable" else "all" if verdict.facts["wholly"] else "some"
    )
    assert said == separation(x, y, classes)


@pytest.mark.parametrize("rare", ["Aden", "Zug"])
@pytest.mark.parametrize(
    ("targets", "of_rare", "flags", "said"),
    [
        (["no", "yes"], ["yes", "yes"], [], "Every row with town={} (2 rows) has y=yes"),
        (["a", "b", "c"], ["a", "c"], [], "No row with town={} (2 rows) has y=b"),
        ([0, 2, 5], [0, 0], ["--model", "poisson"], "Every row with town={} (2 rows) has y=0"),
    ],
)
def test_a_rare_value_that_separates_is_named(tmp_path, rare, targets, of_rare, flags, said):
    random = np.random.default_rng(0)
    rows = [(random.choice(["Bern", "Linz"]), random.choice(targets)) for _ in range(80)]
    rows += [(rare, target) for target in of_rare]
    lines = [f"{random.normal():.2f},{town},{y}" for town, y in rows]
    (file := tmp_path / "t.csv").write_text("\n".join(["age,town,y", *lines]))
    result = gdtui("run", file, "--steps", 50, "--json", *flags).json
    assert result["finding"] == "separable"
    assert said.format(rare) in result["verdict"]
