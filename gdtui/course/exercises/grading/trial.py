"""One function of an exercise: its cases, its right answers, and the wrong ones people write."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.grading.submission import Array
from gdtui.text import num

# Loose enough for float32, or for a small number added inside a logarithm. The cases are chosen
# so that every real bug is far larger.
TOLERANCE = 1e-4

Arguments = dict[str, Any]  # the arguments, by name and in order
Outcome = tuple[Arguments, Array]
Attempt = Callable[[Arguments], Array]  # runs the learner's function
Behaviour = Callable[..., Any]  # takes the same arguments as the learner's function, by name


class Mistake(NamedTuple):
    diagnosis: str
    explanation: str


class Suspect(NamedTuple):
    """A wrong version of a function, and the reply to a learner whose answers match it."""

    explanation: str
    behaviour: Behaviour
    diagnosis: str = "other"


def suspects(behaviours: Mapping[str, Behaviour], diagnosis: str = "other") -> list[Suspect]:
    return [Suspect(explanation, each, diagnosis) for explanation, each in behaviours.items()]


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
    conventions: Sequence[float] = (1.0,)  # the factors that are right, such as a loss's ½
    chosen: float = 1.0  # the convention that an earlier function of the learner's follows
    moves_by: str = ""  # if it returns a new w: the argument that each step is a multiple of
    # What it means when a matrix comes back in place of a vector.
    table: Mistake = Mistake("broadcast", COLUMN_AND_ROW)  # noqa: RUF009
    # Tried last, for bugs that have no one formula. They may vary the case and run it again.
    probes: Sequence[Callable[[Attempt, "Trial"], Mistake | None]] = ()
    shape: str = ""  # what to say when shapes do not fit, where the answer involves a matrix
    extremes: Extremes | None = None

    def scaled(self, case: Arguments, factor: float = 1) -> Arguments:
        """The case in which each step is `factor` times as long as the convention makes it."""
        value, factor = case[self.moves_by], factor * self.chosen
        return case | {
            self.moves_by: (lambda w: factor * value(w)) if callable(value) else factor * value
        }

    def answer(self, case: Arguments, factor: float = 1, of: Behaviour | None = None) -> Array:
        """The right answer, or that `of` a suspect, with it or its steps multiplied by `factor`."""
        behaviour = of or self.correct
        if self.moves_by:
            return np.asarray(behaviour(**self.scaled(case, factor)))
        return np.asarray(factor * self.chosen * behaviour(**case))

    def misses(self, outcomes: Sequence[Outcome]) -> tuple[float, list[Outcome]]:
        """The convention that fits best, and the outcomes that are wrong even so."""
        wrong = {
            factor: [each for each in outcomes if not agree(each[1], self.answer(each[0], factor))]
            for factor in self.conventions
        }
        return min(wrong.items(), key=lambda item: len(item[1]))

    def explain(self, results: Sequence[Array]) -> Mistake | None:
        """The simplest known mistake, if there is one, that gives all of these results."""
        for factor, slip in self._factors():
            slipped = Suspect(slip.explanation, self.correct, slip.diagnosis)
            for explanation, behaviour, diagnosis in (slipped, *self.suspects):
                predictions = (self.answer(case, factor(case), behaviour) for case in self.cases)
                if all(map(agree, results, predictions)):
                    return Mistake(diagnosis, explanation)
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


# Gives the result of a trial's function on a case: the learner's result, or else the right one.
Call = Callable[[Trial, Arguments], Array]
Losses = Callable[[Call], Iterator[ArrayLike]]


class Examiner(NamedTuple):
    """All that is particular to one exercise."""

    trials: Sequence[Trial]
    losses: Losses | None = None  # along a short descent, which is drawn beside the grade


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
