"""The trials of `loss`, `gradient` and `descend`, for any model of the scores X @ w."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.grading.loops import (
    STEPS_DRAWN,
    Move,
    carried_over,
    loop_suspects,
    looped,
    losses_of_loop,
    miscounted,
    one_by_one,
)
from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import (
    Arguments,
    Behaviour,
    Examiner,
    Extremes,
    Suspect,
    Trial,
)

Rows = Callable[[Array, Array], Any]  # of the scores X @ w, and y

LINE = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]])
# Awkward numbers, and more weights, so that no two mistakes give the same answer.
WIDE = np.array(
    [
        [1, 0.537, -1.219],
        [1, 1.843, 0.471],
        [1, -0.762, 2.113],
        [1, 2.391, 1.657],
        [1, 1.129, -0.383],
    ]
)
TALL = np.column_stack([np.ones(7), np.sin(np.outer(range(1, 8), (1.0, 2.3, 4.1))) + 0.4]).round(3)

LOSS_SLIPS = {
    "sign": "loss has the wrong sign: a loss is never negative.",
    "sum-not-mean": "loss adds up the rows. Take their mean: divide by m, the number of rows.",
    "factor-two": "loss is {size} what it should be. Look for an extra 2.",
}
_GRADIENT_SLIPS = {
    "sign": "gradient has the wrong sign. Each row's error is prediction − y, not y − prediction.",
    "sum-not-mean": "gradient adds up the rows, but your loss takes their mean. Divide by m.",
}
_DESCEND_SLIPS = {
    "sign": "descend steps uphill. The gradient points uphill, so subtract it: w ← w − α·gradient.",
    "sum-not-mean": "descend steps by a sum over the rows, not their mean. Use your gradient.",
    "factor-two": "Each step of descend is {size} α times your gradient. Look for an extra 2.",
}
_BY_WEIGHTS = "It divides by n, the number of weights, in place of m, the number of rows."
_ONE_ROW = "Only one row counts. Add each row with +=, and return after the loop, not inside it."
_EACH_ROW = (
    "w moves after each row, so the later rows see a w that has already changed. "
    "Add up the gradient over all the rows first, then take one step."
)
_RUNNING_SCORE = "Each row's prediction includes the ones before it. Start from zero for every row."
_RUNNING_TOTAL = (
    "Each weight's slope includes the slopes before it. Start the total from zero for every weight."
)


def problem(X: Array, y: Sequence[float], w: list[float]) -> Arguments:
    return {"X": X, "y": np.array(y, dtype=float), "w": np.array(w, dtype=float)}


@dataclass(frozen=True)
class Regression:
    predict: Callable[[Array], Array]
    row_loss: Rows
    slope: float  # a row's loss changes with its score at slope × (prediction − y)
    conventions: Sequence[float]
    factor_two: str
    wrong_losses: Sequence[Suspect]  # each in place of `row_loss`
    wrong_errors: Sequence[Suspect]  # each in place of prediction − y, from the scores and y
    problems: Sequence[Arguments]  # X, y and w: tiny; with large gradients; with 2, 3 and 4 weights
    alpha: float  # for the plotted descent
    extremes: Extremes | None = None  # for the loss

    def examiner(self) -> Examiner:
        loss, gradient = self._loss_trial(), self._gradient_trial()
        descend = self._descend_trial(gradient)
        # Kept apart, because a wrong step can overflow in a long run and hide what it is.
        long_run = self.problems[2] | {"alpha": 0.05, "steps": 300}
        first = self.problems[0]
        drawn = first | {"w": np.zeros(2), "alpha": self.alpha, "steps": STEPS_DRAWN}
        return Examiner(
            [loss, gradient, descend, replace(descend, cases=[long_run], suspects=[])],
            losses_of_loop(descend, drawn, lambda w: loss.answer(first | {"w": w})),
        )

    def _loss_trial(self) -> Trial:
        rows = [
            Suspect(COLUMN_AND_ROW, lambda s, y: self.row_loss(s[:, None], y), "broadcast"),
            Suspect(_RUNNING_SCORE, lambda s, y: self.row_loss(s.cumsum(), y), "not-reset"),
            *self.wrong_losses,
        ]
        correct = _mean_of(self.row_loss)
        wrong = _through(_mean_of, rows) + _about_rows(correct)
        return Trial(
            "loss",
            self.problems,
            correct,
            wrong,
            LOSS_SLIPS,
            self.conventions,
            extremes=self.extremes,
        )

    def _gradient_of(self, errors: Rows) -> Behaviour:
        return lambda X, y, w: self.slope * X.T @ errors(X @ w, y) / len(y)

    def _gradient_trial(self) -> Trial:
        predict = self.predict
        correct = self._gradient_of(lambda s, y: predict(s) - y)
        errors = [
            Suspect(_RUNNING_SCORE, lambda s, y: predict(s.cumsum()) - y, "not-reset"),
            # What is left of an m×m table of errors once it is averaged one way or the other.
            Suspect(COLUMN_AND_ROW, lambda s, y: predict(s) - y.mean(), "broadcast"),
            Suspect(COLUMN_AND_ROW, lambda s, y: predict(s).mean() - y, "broadcast"),
            Suspect(
                COLUMN_AND_ROW, lambda s, y: np.full(len(y), (predict(s) - y).mean()), "broadcast"
            ),
            *self.wrong_errors,
        ]
        wrong = [
            *_through(self._gradient_of, errors),
            Suspect(_RUNNING_TOTAL, partial(_running_total, correct, divided=False), "not-reset"),
            Suspect(_RUNNING_TOTAL, partial(_running_total, correct, divided=True), "not-reset"),
            *_about_rows(correct),
        ]
        slips = _GRADIENT_SLIPS | {
            "factor-two": "gradient is {size} the slope of your loss. " + self.factor_two
        }
        return Trial("gradient", self.problems, correct, wrong, slips)

    def _descend_trial(self, gradient: Trial) -> Trial:
        line, steep, pair, wide, tall = self.problems
        cases = [
            line | {"w": np.zeros(2), "alpha": 0.1, "steps": 1},
            line | {"w": np.zeros(2), "alpha": 0.1, "steps": 2},
            line | {"alpha": 0.03, "steps": 2},
            steep | {"alpha": 0.37, "steps": 1},
            pair | {"alpha": 0.11, "steps": 4},
            wide | {"alpha": 0.07, "steps": 1},
            wide | {"alpha": 0.07, "steps": 3},
            tall | {"alpha": 0.13, "steps": 5},
        ]
        move = _stepping(gradient.correct)
        wrong = [
            *loop_suspects(move),
            Suspect(_EACH_ROW, looped(_row_by_row(move)), "not-simultaneous"),
            Suspect(_EACH_ROW, looped(_row_by_row(one_by_one(move))), "not-simultaneous"),
            # A descend that works out its own gradient can go wrong in the same ways.
            *_through(lambda slopes: looped(_stepping(slopes)), gradient.suspects),
        ]
        probes = [partial(miscounted, move), partial(carried_over, move)]
        return Trial(
            "descend", cases, looped(move), wrong, _DESCEND_SLIPS, moves_by="alpha", probes=probes
        )


def _through(whole: Callable[[Behaviour], Behaviour], parts: Sequence[Suspect]) -> list[Suspect]:
    """Mistakes in a part of a function, as mistakes of the whole function."""
    return [part._replace(behaviour=whole(part.behaviour)) for part in parts]


def _mean_of(rows: Rows) -> Behaviour:
    return lambda X, y, w: np.mean(rows(X @ w, y))


def _about_rows(correct: Behaviour) -> list[Suspect]:
    """Mistakes in going over the rows, which a loss and a gradient can share."""
    return [
        Suspect(_BY_WEIGHTS, lambda X, y, w: correct(X, y, w) * len(y) / len(w)),
        Suspect(_ONE_ROW, lambda X, y, w: correct(X[:1], y[:1], w) / len(y)),
        Suspect(_ONE_ROW, lambda X, y, w: correct(X[-1:], y[-1:], w) / len(y)),
    ]


def _running_total(gradient: Behaviour, X: Array, y: Array, w: Array, divided: bool) -> Array:
    """One total for all the weights, which may itself be divided by m after each."""
    slopes: Array = gradient(X, y, w)
    for j in range(1, len(slopes)):
        slopes[j] += slopes[j - 1] / (len(y) if divided else 1)
    return slopes


def _stepping(gradient: Behaviour) -> Move:
    return lambda case, w: case["alpha"] * gradient(case["X"], case["y"], w)


def _row_by_row(move: Move) -> Move:
    def in_turn(case: Arguments, w: Array) -> Array:
        X, y, moves = case["X"], case["y"], np.zeros_like(w)
        for row in range(len(y)):
            alone = {"X": X[[row]], "y": y[[row]], "alpha": case["alpha"] / len(y)}
            moves += move(alone, w - moves)
        return moves

    return in_turn
