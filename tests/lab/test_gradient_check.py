"""The G key, against gradients worked out by hand."""

import pytest
from learner import in_lab
from panels import lab_on

from gdtui.inputs.catalogue import BUILT_IN


@pytest.fixture
def homes(tmp_path):
    (tmp_path / "homes.csv").write_text("sqft,price\n1000,3\n3000,5\n")
    return in_lab(str(tmp_path / "homes.csv"), start=[1, 0.002])


@pytest.mark.parametrize(
    ("typed", "remark"),
    [
        ("2b + 4000sqft - 8; 4000b + 1e7*sqft - 18000", "this gradient is right"),
        ("b + 2000sqft - 4; 2000b + 5e6*sqft - 9000", "by a factor of 0.5."),
        ("2b + 4000sqft - 7.9; 4000b + 1e7*sqft - 18000", "The two disagree."),
        ("2; 6e3", "agree at this point."),
        ("[2.0e+00 6.0e+03]", "agree at this point."),
        ("2b; 6000", "but not beside it"),
        ("-2, -6000", "by a factor of -1."),
        ("2; z", "'z' is not a parameter. Use b, sqft."),
    ],
)
def test_formulas_in_the_columns_names_or_plain_numbers(homes, typed, remark):
    homes.press(f"G{typed}<enter>")
    assert remark in homes.words + " " + homes.look()


@pytest.mark.parametrize(
    ("problem", "values"),
    [*((name, {}) for name in BUILT_IN), ("cars", {"l1": 0.5}), ("xor", {"activation": "relu"})],
)
@pytest.mark.parametrize("step", [0, 3, "end"])
def test_the_exact_gradient_always_passes(problem, values, step):
    scene = lab_on(problem, view="check", step=step, steps=300, **values).scene
    assert scene.viewer.remark(scene).tone == "good"
