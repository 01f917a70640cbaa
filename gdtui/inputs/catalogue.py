"""The built-in problems, one entry each. It needs no numpy, so listing them is instant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class BuiltInFormula(NamedTuple):
    """Derivatives are written by hand, so that the first lesson starts without the parser."""

    about: str
    text: str
    derivatives: Mapping[str, str]  # by each variable
    value: Callable[[Any], Any]
    gradient: Callable[[Any], Any]
    hessian: Callable[[Any], Any]
    start: tuple[float, ...]
    rate: float
    quadratic: bool = False

    @property
    def description(self) -> str:
        return f"{self.about}: {self.text}"


@dataclass(frozen=True)
class DataSet:
    """A table in assets/data, and the fit to it that the course uses."""

    description: str
    file: str
    x: tuple[str, ...]
    y: str
    rate: float | None = None  # on standardised features
    rate_is_for: str = "mse"  # the loss
    start: float | tuple[float, ...] = 0.0
    parameters: tuple[str, ...] = ()
    # Data settings, for those that the user leaves out. `test` names a file in assets/data.
    defaults: Mapping[str, Any] = field(default_factory=dict)


def _pattern(description: str, file: str) -> DataSet:
    defaults = {"model": "network", "holdout": 0.25}
    return DataSet(description, file, ("x1", "x2"), "class", defaults=defaults)


PROBLEMS: dict[str, BuiltInFormula | DataSet] = {
    "bowl": BuiltInFormula(
        "One weight in a steep bowl",
        "10w² − 15.9w + 6.5",
        {"w": "20w − 15.9"},
        value=lambda w: 10 * w[0] ** 2 - 15.9 * w[0] + 6.5,
        gradient=lambda w: [20 * w[0] - 15.9],
        hessian=lambda w: [[20]],
        start=(-4,),
        rate=0.01,
        quadratic=True,
    ),
    "parabola": BuiltInFormula(
        "The gentlest bowl",
        "x² − 2x + 3",
        {"x": "2x − 2"},
        value=lambda w: w[0] ** 2 - 2 * w[0] + 3,
        gradient=lambda w: [2 * w[0] - 2],
        hessian=lambda w: [[2]],
        start=(0,),
        rate=0.1,
        quadratic=True,
    ),
    "line": DataSet(
        "Four points, and a straight line to fit",
        "line.csv",
        ("x",),
        "y",
        rate=0.1,
        parameters=("b", "w"),
    ),
    "two-weights": DataSet(
        "Two weights, ten rows and no intercept: a tilted valley",
        "two-weights.csv",
        ("x1", "x2"),
        "y",
        rate=0.1,
        start=(1.0, 5.0),
        parameters=("w1", "w2"),
        defaults={"intercept": False},
    ),
    "penguins": DataSet(
        "The body mass of 342 penguins, from flipper length",
        "penguins.csv",
        ("flipper_length_mm",),
        "body_mass_g",
        rate=0.1,
    ),
    "cars": DataSet(
        "The fuel economy of 392 cars, from five features",
        "auto-mpg.csv",
        ("displacement", "horsepower", "weight", "acceleration", "model_year"),
        "mpg",
        rate=0.2,
        start=1.0,
    ),
    "penguin-sex": DataSet(
        "Logistic: the sex of 333 penguins, from bill depth and mass",
        "penguins.csv",
        ("bill_depth_mm", "body_mass_g"),
        "sex",
        rate=12.0,
        rate_is_for="cross-entropy",
    ),
    "two-wells": BuiltInFormula(
        "Two minima, one deeper",
        "x⁴ − 2x² + 0.5x",
        {"x": "4x³ − 4x + 0.5"},
        value=lambda w: w[0] ** 4 - 2 * w[0] ** 2 + 0.5 * w[0],
        gradient=lambda w: [4 * w[0] ** 3 - 4 * w[0] + 0.5],
        hessian=lambda w: [[12 * w[0] ** 2 - 4]],
        start=(1.5,),
        rate=0.03,
    ),
    "rosenbrock": BuiltInFormula(
        "A long, curved valley",
        "(1 − x)² + 100(y − x²)²",
        {"x": "−2(1 − x) − 400x(y − x²)", "y": "200(y − x²)"},
        value=lambda w: (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2,
        gradient=lambda w: [
            -2 * (1 - w[0]) - 400 * w[0] * (w[1] - w[0] ** 2),
            200 * (w[1] - w[0] ** 2),
        ],
        hessian=lambda w: [
            [-400 * (w[1] - w[0] ** 2) + 800 * w[0] ** 2 + 2, -400 * w[0]],
            [-400 * w[0], 200],
        ],
        start=(-1.2, 1),
        rate=0.001,
    ),
    "wave": DataSet(
        "15 noisy points on a wave, and 60 held out: overfitting",
        "wave.csv",
        ("x",),
        "y",
        defaults={"test": "wave-test.csv"},
    ),
    "penguin-species": DataSet(
        "Softmax: three species, from bill and flipper length",
        "penguins.csv",
        ("bill_length_mm", "flipper_length_mm"),
        "species",
    ),
    "moons": _pattern("Network: two classes that curve round each other", "moons.csv"),
    "xor": _pattern("Network: four corners that no line separates", "xor.csv"),
    "spiral": _pattern("Network: two arms that wind round each other", "spiral.csv"),
}

BUILT_IN = {name: problem.description for name, problem in PROBLEMS.items()}
