"""One function of an exercise: its cases, its right answers, and the wrong ones people write."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.submission import Array
from gdtui.text import num

# Loose enough for float32, or for a small number added inside a logarithm. The cases are chosen
# so that every real bug is far larger.
TOLERANCE = 1e-4

Arguments = dict[str, Any]  # the arguments, by name and in order
Outcome = tuple[Arguments, Array]
Run = Callable[[Arguments], Array]  # the learner's function
# What some code would return if its key quantity were multiplied by the given factor.
Behaviour = Callable[[Arguments, float], ArrayLike]


class Mistake(NamedTuple):
    diagnosis: str
    explanation: str


class Suspect(NamedTuple):
    diagnosis: str
    explanation: str
    behaviour: Behaviour


class Extremes(NamedTuple):
    """Cases on which the plain form of a right formula gives nan or infinity."""

    cases: Sequence[Arguments]
    advice: str


@dataclass(frozen=True)
class Trial:
    function: str
    cases: Sequence[Arguments]  # the first is small enough to check by hand
    correct: Behaviour
    suspects: Sequence[Suspect]
    # What to say when the result is right but for a factor of −1, 2 or m. Without "sum-not-mean"
    # there is no m.
    slips: dict[str, str]
    conventions: Sequence[float] = (1.0,)  # the factors that are also right
    moves: bool = False  # it returns a new w
    # What it means when a matrix comes back in place of a vector.
    table: Mistake = Mistake("broadcast", COLUMN_AND_ROW)  # noqa: RUF009
    # Tried last, for bugs that have no one formula. They may vary the case and run it again.
    probes: Sequence[Callable[[Run, Arguments], Mistake | None]] = ()
    shape: str = ""  # what to say when shapes do not fit, where the answer involves a matrix
    extremes: Extremes | None = None

    def misses(self, outcomes: Sequence[Outcome]) -> tuple[float, list[Outcome]]:
        """The convention that fits best, and the outcomes that are wrong even so."""
        wrong = {
            factor: [each for each in outcomes if not agree(each[1], self.correct(each[0], factor))]
            for factor in self.conventions
        }
        return min(wrong.items(), key=lambda item: len(item[1]))

    def explain(self, results: Sequence[Array]) -> Mistake | None:
        """The simplest known mistake, if there is one, that gives all of these results."""
        for factor, slip in self._factors():
            for suspect in (Suspect(*slip, self.correct), *self.suspects):
                predictions = (suspect.behaviour(case, factor(case)) for case in self.cases)
                if all(map(agree, results, predictions)):
                    return Mistake(suspect.diagnosis, suspect.explanation)
        return None

    def _factors(self) -> Iterator[tuple[Callable[[Arguments], float], Mistake]]:
        powers = (0, 1, 2, -1) if "sum-not-mean" in self.slips else (0,)
        for power, sign, twos in product(powers, (1, -1), (1, 2, 0.5, 4, 0.25)):

            def factor(case: Arguments, size: float = sign * twos, power: int = power) -> float:
                return size * float(len(case["y"]) ** power) if power else size

            yield factor, self._slip(power, sign, twos)

    def _slip(self, power: int, sign: int, twos: float) -> Mistake:
        if power == 2:
            problem = (
                f"{self.function} multiplies by m, the number of rows, where it should divide."
            )
            return Mistake("other", f"{problem} Check the brackets: 1/2*m is not 1/(2*m).")
        if power == -1:
            return Mistake(
                "other", f"{self.function} divides by m, the number of rows, once too often."
            )
        diagnosis = "sign" if sign < 0 else "sum-not-mean" if power else "factor-two"
        size = {2: "twice", 0.5: "half", 4: "four times", 0.25: "a quarter of"}.get(twos)
        return Mistake(diagnosis, self.slips[diagnosis].format(size=size))


def agree(actual: ArrayLike, expected: ArrayLike) -> bool:
    actual, expected = np.ravel(actual), np.ravel(expected)
    if actual.shape != expected.shape:
        return False
    return bool(np.abs(actual - expected).max() <= TOLERANCE * np.abs(expected).max() < np.inf)


def fresh(case: Arguments) -> Arguments:
    return {
        name: value.copy() if isinstance(value, np.ndarray) else value
        for name, value in case.items()
    }


def written(value: Any) -> str:
    """As it would be typed in Python."""
    if callable(value):
        return str(value.__doc__)
    if np.ndim(value) == 0:
        return "nan" if np.isnan(value) else num(value)
    return f"[{', '.join(map(written, value))}]"
