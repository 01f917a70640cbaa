import pytest
from panels import lab_on

from gdtui.common.errors import InputError
from gdtui.lab.readings import READINGS, reading


@pytest.mark.parametrize(
    ("problem", "values", "name", "expected"),
    [
        ("bowl", {"alpha": 0.08, "step": 3}, "factor", 1 - 20 * 0.08),
        ("bowl", {"alpha": 0.01, "step": 1}, "error", -4.795 * 0.8),
        ("x^2+3x*y+4y^2", {}, "hessian12", 3),
        ("x^2+3x*y+4y^2", {}, "hessian22", 8),
        ("x^2+3x*y+4y^2", {}, "largest_curvature", 5 + 18**0.5),
        ("x^2+3x*y+4y^2", {}, "smallest_curvature", 5 - 18**0.5),
        ("penguin-species", {}, "class_rows2", 68),
        ("penguin-sex", {"start": [1, 0, 0], "scale": False}, "recall1", 0),
        ("penguin-sex", {"start": [1, 0, 0], "scale": False}, "recall2", 100),
        ("line", {"start": [1, 1], "steps": 0}, "residual4", 5 - 9),
        ("line", {"start": [7, -2], "l2": 0.5, "scale": False}, "penalty", 2),
        ("line", {"start": [7, -2], "scale": False}, "largest_weight", 2),
        ("penguin-sex", {"predict": [18, 4000]}, "probability2", 0.5),
        ("bowl", {"race": "gd:0.01,newton", "step": 5}, "winner", "newton"),
        ("bowl", {"race": "gd:0.01,newton", "step": 5}, "steps1", 5),
        ("(r2-1)^2", {"start": 4}, "r2", 4),
    ],
)
def test_a_reading_has_its_textbook_value(problem, values, name, expected):
    assert reading(lab_on(problem, **values).scene, name) == pytest.approx(expected)


@pytest.mark.parametrize("problem", ["bowl", "cars", "penguin-species", "xor"])
def test_every_reading_has_a_value_or_none_on_any_problem(problem):
    scene = lab_on(problem, step=2).scene
    numbered = ["hessian11", "hessian1", "hessian90", "residual9999", "confusion12", "alpha1"]
    for name in [*READINGS, *numbered, "class_rows1", "recall3"]:
        assert isinstance(reading(scene, name), float | int | str | None), name
    with pytest.raises(InputError, match="test_loss"):
        reading(scene, "test_los")
