"""The trials of `loss`, `gradient` and `descend`, for any model of the scores X @ w."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.loops import (
    Move,
    carried_over,
    loop_suspects,
    looped,
    loss_curves,
    miscounted,
    one_by_one,
)
from gdtui.course.exercises.run_trial import run_trial
from gdtui.course.exercises.submission import Array, Submission
from gdtui.course.exercises.trial import Arguments, Behaviour, Extremes, Suspect, Trial

Rows = Callable[[Array, Array], Any]  # of the scores X @ w, or the predictions, and y

_LOSS_SLIPS = {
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


@dataclass(frozen=True)
class RegressionExaminer:
    predict: Callable[[Array], Array]
    row_loss: Rows
    slope: float  # a row's loss changes with its score at slope × (prediction − y)
    conventions: Sequence[float]
    factor_two: str
    wrong_losses: Sequence[tuple[str, str, Rows]]
    wrong_errors: Sequence[tuple[str, str, Rows]]
    problems: Sequence[Arguments]  # X, y and w: tiny; with large gradients; with 2, 3 and 4 weights
    alpha: float  # for the plotted descent
    extremes: Extremes | None = None  # for the loss

    def check(self, submission: Submission) -> None:
        convention = run_trial(submission, replace(self._loss_trial(), extremes=self.extremes))
        run_trial(submission, self._gradient_trial(convention))
        descend = self._descend_trial(convention)
        run_trial(submission, descend)
        # Kept apart, because a wrong step can overflow in a long run and hide what it is.
        long_run = self.problems[2] | {"alpha": 0.05, "steps": 300}
        run_trial(submission, replace(descend, cases=[long_run], suspects=[]))

    def curves(self, submission: Submission) -> Curves:
        convention = self.conventions[0]
        if "loss" in submission.right:
            convention = run_trial(submission, self._loss_trial())
        case = self.problems[0] | {"w": np.zeros(2), "alpha": self.alpha, "steps": 20}
        loss = _mean_of(self.row_loss)
        return loss_curves(
            submission,
            self._descend_trial(convention),
            case,
            lambda w: loss(case | {"w": w}, convention),
        )

    def _loss_trial(self) -> Trial:
        def every_pair(scores: Array, y: Array) -> Any:
            return self.row_loss(scores[:, None], y)

        correct = _mean_of(self.row_loss)
        suspects = [
            Suspect("broadcast", COLUMN_AND_ROW, _mean_of(every_pair)),
            Suspect(
                "not-reset", _RUNNING_SCORE, _mean_of(lambda s, y: self.row_loss(s.cumsum(), y))
            ),
            *_about_rows(correct),
            *(Suspect(name, text, _mean_of(rows)) for name, text, rows in self.wrong_losses),
        ]
        return Trial("loss", self.problems, correct, suspects, _LOSS_SLIPS, self.conventions)

    def _gradient(self, convention: float, errors: Rows | None = None) -> Behaviour:
        def behaviour(case: Arguments, factor: float) -> Array:
            X, y, scores = case["X"], case["y"], case["X"] @ case["w"]
            error = errors(scores, y) if errors else self.predict(scores) - y
            return np.asarray(factor * convention * self.slope * X.T @ error / len(y))

        return behaviour

    def _wrong_gradients(self, convention: float) -> list[Suspect]:
        # What is left of an m×m table of errors once it is averaged one way or the other.
        crossed: list[Rows] = [
            lambda scores, y: self.predict(scores) - y.mean(),
            lambda scores, y: self.predict(scores).mean() - y,
            lambda scores, y: np.full(len(y), (self.predict(scores) - y).mean()),
        ]
        correct = self._gradient(convention)
        running = self._gradient(convention, lambda scores, y: self.predict(scores.cumsum()) - y)
        return [
            Suspect("not-reset", _RUNNING_SCORE, running),
            *(Suspect("broadcast", COLUMN_AND_ROW, self._gradient(convention, e)) for e in crossed),
            Suspect("not-reset", _RUNNING_TOTAL, _running_total(correct, divided=False)),
            Suspect("not-reset", _RUNNING_TOTAL, _running_total(correct, divided=True)),
            *_about_rows(correct),
            *(
                Suspect(name, text, self._gradient(convention, errors))
                for name, text, errors in self.wrong_errors
            ),
        ]

    def _gradient_trial(self, convention: float) -> Trial:
        slips = _GRADIENT_SLIPS | {
            "factor-two": "gradient is {size} the slope of your loss. " + self.factor_two
        }
        correct, suspects = self._gradient(convention), self._wrong_gradients(convention)
        return Trial("gradient", self.problems, correct, suspects, slips)

    def _descend_trial(self, convention: float) -> Trial:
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
        move = _stepping(self._gradient(convention))
        suspects = [
            *loop_suspects(move),
            Suspect("not-simultaneous", _EACH_ROW, _row_by_row(looped(move))),
            Suspect("not-simultaneous", _EACH_ROW, _row_by_row(one_by_one(move, range, 0))),
            # A descend that works out its own gradient can go wrong in the same ways.
            *(
                suspect._replace(behaviour=looped(_stepping(suspect.behaviour)))
                for suspect in self._wrong_gradients(convention)
            ),
        ]
        return Trial(
            "descend",
            cases,
            looped(move),
            suspects,
            _DESCEND_SLIPS,
            moves=True,
            probes=[partial(miscounted, move), partial(carried_over, move)],
        )


def _mean_of(rows: Rows) -> Behaviour:
    return lambda case, factor: factor * np.mean(rows(case["X"] @ case["w"], case["y"]))


def _about_rows(correct: Behaviour) -> list[Suspect]:
    """Mistakes in going over the rows, which a loss and a gradient can share."""
    return [
        Suspect("other", _BY_WEIGHTS, _by_weights(correct)),
        Suspect("other", _ONE_ROW, _one_row(correct, 0)),
        Suspect("other", _ONE_ROW, _one_row(correct, -1)),
    ]


def _by_weights(behaviour: Behaviour) -> Behaviour:
    return lambda case, factor: behaviour(case, factor * len(case["y"]) / len(case["w"]))


def _only_row(case: Arguments, row: int) -> Arguments:
    return case | {"X": case["X"][[row]], "y": case["y"][[row]]}


def _one_row(behaviour: Behaviour, row: int) -> Behaviour:
    return lambda case, factor: behaviour(_only_row(case, row), factor / len(case["y"]))


def _running_total(gradient: Behaviour, divided: bool) -> Behaviour:
    """One total for all the weights, which may itself be divided by m after each."""

    def behaviour(case: Arguments, factor: float) -> Array:
        slopes = np.array(gradient(case, factor))
        for j in range(1, len(slopes)):
            slopes[j] += slopes[j - 1] / (len(case["y"]) if divided else 1)
        return slopes

    return behaviour


def _stepping(gradient: Behaviour) -> Move:
    return lambda case, w: np.asarray(gradient(case | {"w": w}, case["alpha"]))


def _row_by_row(descend: Behaviour) -> Behaviour:
    def behaviour(case: Arguments, factor: float) -> Array:
        w: Array = case["w"]
        rows = len(case["y"])
        for turn in range(case["steps"] * rows):
            w = np.asarray(
                descend(_only_row(case, turn % rows) | {"w": w, "steps": 1}, factor / rows)
            )
        return w

    return behaviour
