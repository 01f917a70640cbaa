"""A long column of words is read in bytes, until a cell is not one of the words seen so far."""

import numpy as np
import pandas as pd
import pytest

from gdtui.inputs.load import load
from gdtui.settings import Settings

LONG = "north-north-eas"  # as long as a word can be, and still be read in bytes


@pytest.mark.parametrize("late", ["west", f"{LONG}t", f"{LONG}terly", "süd", "南", "nort", "7"])
@pytest.mark.parametrize("words_first", [True, False])
def test_a_new_word_far_down_the_file_is_kept_apart(late, words_first, tmp_path):
    random = np.random.default_rng(0)
    region = random.choice(["north", "south", LONG], 6_000).astype(object)
    region[5_000:5_300] = late
    columns = {"region": region, "x": random.normal(size=6_000).round(4)}
    table = pd.DataFrame(dict(list(columns.items())[:: 1 if words_first else -1]))
    table.assign(y=random.normal(size=6_000).round(4)).to_csv(tmp_path / "a.csv", index=False)
    data = load(str(tmp_path / "a.csv"), Settings(encoding="utf-8")).problem.data
    labels = [name.removeprefix("region=") for name in data.feature_names]
    assert len(labels) == 4
    for label, values in zip(labels, data.features.T, strict=True):
        assert (values == (columns["x"] if label == "x" else region == label)).all()
