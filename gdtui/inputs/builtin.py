"""The built-in problems. Derivatives are written by hand, so starting needs no algebra library."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gdtui.engine import DataFit, Formula, Vector
from gdtui.files import ASSETS
from gdtui.settings import Settings


def _placed(formula: Formula, start: list[float], rate: float) -> Formula:
    formula.start, formula.rate = np.array(start, dtype=float), rate
    return formula


def bowl() -> Formula:
    formula = Formula(
        "10w² − 15.9w + 6.5",
        ["w"],
        ["20w − 15.9"],
        value=lambda w: 10 * w[0] ** 2 - 15.9 * w[0] + 6.5,
        gradient=lambda w: [20 * w[0] - 15.9],
        hessian=lambda w: [[20]],
        quadratic=True,
    )
    return _placed(formula, start=[-4], rate=0.01)


def parabola() -> Formula:
    formula = Formula(
        "x² − 2x + 3",
        ["x"],
        ["2x − 2"],
        value=lambda w: w[0] ** 2 - 2 * w[0] + 3,
        gradient=lambda w: [2 * w[0] - 2],
        hessian=lambda w: [[2]],
        quadratic=True,
    )
    return _placed(formula, start=[0], rate=0.1)


def two_wells() -> Formula:
    formula = Formula(
        "x⁴ − 2x² + 0.5x",
        ["x"],
        ["4x³ − 4x + 0.5"],
        value=lambda w: w[0] ** 4 - 2 * w[0] ** 2 + 0.5 * w[0],
        gradient=lambda w: [4 * w[0] ** 3 - 4 * w[0] + 0.5],
        hessian=lambda w: [[12 * w[0] ** 2 - 4]],
        quadratic=False,
    )
    return _placed(formula, start=[1.5], rate=0.03)


def rosenbrock() -> Formula:
    def value(w: Vector) -> object:
        x, y = w
        return (1 - x) ** 2 + 100 * (y - x**2) ** 2

    def gradient(w: Vector) -> object:
        x, y = w
        return [-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)]

    def hessian(w: Vector) -> object:
        x, y = w
        return [[2 - 400 * y + 1200 * x**2, -400 * x], [-400 * x, 200]]

    formula = Formula(
        "(1 − x)² + 100(y − x²)²",
        ["x", "y"],
        ["−2(1 − x) − 400x(y − x²)", "200(y − x²)"],
        value,
        gradient,
        hessian,
        quadratic=False,
    )
    return _placed(formula, start=[-1.2, 1], rate=0.001)


FORMULAS: dict[str, Callable[[], Formula]] = {
    "bowl": bowl,
    "parabola": parabola,
    "two-wells": two_wells,
    "rosenbrock": rosenbrock,
}


@dataclass(frozen=True)
class DataSet:
    """A shipped table, and the fit to it that the course uses."""

    file: str
    x: tuple[str, ...]
    y: str
    rate: float  # on standardised features
    model: str = "linear"
    intercept: bool = True
    start: float | tuple[float, ...] = 0.0
    parameters: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return ASSETS / "data" / self.file

    def completed(self, settings: Settings) -> Settings:
        """`settings`, with this set's own model where they give none."""
        return replace(
            settings,
            model=settings.model or self.model,
            intercept=self.intercept if settings.intercept is None else settings.intercept,
        )

    def place(self, problem: DataFit) -> None:
        """Give `problem` those of this set's names, start and rate that still suit it."""
        shape = (problem.data.feature_names, problem.degree, problem.intercept)
        own_parameters = shape == (self.x, 1, self.intercept)
        if own_parameters and self.parameters:
            problem.names = problem.standardised.names = self.parameters
        if own_parameters or isinstance(self.start, float):
            problem.start = np.full(len(problem.names), self.start, dtype=float)
        own_loss = problem.model == "logistic" or problem.loss_name == "mse"
        if own_parameters and own_loss and problem.model == self.model:
            problem.rate = self.rate


DATA_SETS = {
    "line": DataSet("line.csv", ("x",), "y", rate=0.1, parameters=("b", "w")),
    "two-weights": DataSet(
        "two-weights.csv",
        ("x1", "x2"),
        "y",
        rate=0.1,
        intercept=False,
        start=(1.0, 5.0),
        parameters=("w1", "w2"),
    ),
    "penguins": DataSet("penguins.csv", ("flipper_length_mm",), "body_mass_g", rate=0.1),
    "cars": DataSet(
        "auto-mpg.csv",
        ("displacement", "horsepower", "weight", "acceleration", "model_year"),
        "mpg",
        rate=0.2,
        start=1.0,
    ),
    "penguin-sex": DataSet(
        "penguins.csv", ("bill_depth_mm", "body_mass_g"), "sex", rate=12.0, model="logistic"
    ),
}
