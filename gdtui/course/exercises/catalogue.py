"""The coding exercises and their starter files."""

from pathlib import Path
from typing import NamedTuple

from gdtui.errors import InputError, suggest
from gdtui.files import ASSETS, write_new


class Exercise(NamedTuple):
    name: str
    summary: str
    lesson: str  # the id of the lesson that prepares it

    @property
    def filename(self) -> str:
        return self.name.replace("-", "_") + ".py"

    @property
    def item(self) -> str:
        """Its id in progress."""
        return f"exercise-{self.name}"


EXERCISES = {
    exercise.name: exercise
    for exercise in (
        Exercise("step", "One step downhill on the bowl", "slope"),
        Exercise("linear", "Linear regression by gradient descent", "many-features"),
        Exercise("normal-equation", "Least squares in one go", "least-squares"),
        Exercise("newton", "Newton's method", "newton"),
        Exercise("logistic", "Logistic regression by gradient descent", "logistic"),
    )
}


def find_exercise(name: str) -> Exercise:
    if name not in EXERCISES:
        way_out = suggest(name, EXERCISES) or f" Choose from {', '.join(EXERCISES)}."
        raise InputError(f"There is no exercise called '{name}'.{way_out}")
    return EXERCISES[name]


def write_starter(name: str, path: Path) -> None:
    starter = ASSETS / "exercises" / find_exercise(name).filename
    write_new(path, starter.read_text(encoding="utf-8"))
