"""The coding exercises and their starter files."""

from pathlib import Path
from typing import NamedTuple

from gdtui.common.errors import InputError, suggest
from gdtui.common.files import ASSETS, write_new


class CodingExercise(NamedTuple):
    name: str
    summary: str
    lesson: str  # the id of the lesson that prepares it
    functions: tuple[str, ...]  # those that the grader calls

    @property
    def module(self) -> str:
        """The name of its starter, and of its examiner in `shipped`."""
        return self.name.replace("-", "_")

    @property
    def filename(self) -> str:
        return f"{self.module}.py"

    @property
    def item(self) -> str:
        """Its id in progress."""
        return f"exercise-{self.name}"


EXERCISES = {
    exercise.name: exercise
    for exercise in (
        CodingExercise("step", "One step downhill on the bowl", "slope", ("slope", "step")),
        CodingExercise(
            "linear",
            "Linear regression by gradient descent",
            "many-features",
            ("loss", "gradient", "descend"),
        ),
        CodingExercise(
            "normal-equation", "Least squares, solved directly", "least-squares", ("fit",)
        ),
        CodingExercise("newton", "Newton's method", "newton", ("newton_step", "newton")),
        CodingExercise(
            "logistic",
            "Logistic regression by gradient descent",
            "logistic",
            ("loss", "gradient", "descend"),
        ),
        CodingExercise(
            "adam", "The Adam optimiser", "adaptive", ("running_average", "corrected", "adam")
        ),
        CodingExercise(
            "softmax",
            "Softmax regression, for several classes",
            "softmax",
            ("softmax", "loss", "gradient"),
        ),
        CodingExercise(
            "backprop",
            "Backpropagation in a small network",
            "network",
            ("hidden", "loss", "output_gradient", "hidden_gradient"),
        ),
    )
}


def find_exercise(name: str) -> CodingExercise:
    if name not in EXERCISES:
        way_out = suggest(name, EXERCISES) or f" Choose from {', '.join(EXERCISES)}."
        raise InputError(f"There is no exercise called '{name}'.{way_out}")
    return EXERCISES[name]


def starter(name: str) -> str:
    return (ASSETS / "exercises" / find_exercise(name).filename).read_text(encoding="utf-8")


def write_starter(name: str, path: Path) -> None:
    write_new(path, starter(name))
