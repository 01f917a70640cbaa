"""The exercise `normal-equation`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdtui.course.exercises.linear_models import LINEAR
from gdtui.course.exercises.run_trial import run_trial
from gdtui.course.exercises.submission import Array, Submission
from gdtui.course.exercises.trial import Behaviour, Mistake, Suspect, Trial


def _solving(solve: Callable[[Array, Array], Any]) -> Behaviour:
    return lambda case, factor: factor * solve(case["X"].T @ case["X"], case["X"].T @ case["y"])


_fit = _solving(np.linalg.solve)

_EACH_ENTRY = (
    "fit divides by each entry of XᵀX, which is not its inverse: / and **-1 work entry by entry. "
    "Use np.linalg.solve."
)
_ONE_SIDE = "One side of the equation is a sum, and the other a mean. The m cancels on both."

_FIT = Trial(
    "fit",
    [{"X": problem["X"], "y": problem["y"]} for problem in LINEAR.problems],
    _fit,
    [
        Suspect(
            "sum-not-mean", _ONE_SIDE, lambda case, factor: _fit(case, factor / len(case["y"]))
        ),
        Suspect("other", _EACH_ENTRY, _solving(lambda A, b: (1 / A) @ b)),
        Suspect("other", _EACH_ENTRY, _solving(lambda A, b: b / np.diag(A))),
        Suspect(
            "other",
            "fit multiplies by XᵀX, where it should solve (XᵀX) w = Xᵀy for w.",
            _solving(np.matmul),
        ),
        Suspect(
            "other",
            "fit returns Xᵀy, which is only the right-hand side. Solve (XᵀX) w = Xᵀy for w.",
            _solving(lambda A, b: b),
        ),
    ],
    {
        "sign": "fit has the wrong sign. In (XᵀX) w = Xᵀy, neither side has a minus.",
        "sum-not-mean": _ONE_SIDE,
        "factor-two": "fit gives {size} the right weights. The gradient's 2 cancels on both sides.",
    },
    table=Mistake("other", _EACH_ENTRY),
)


def check(submission: Submission) -> None:
    run_trial(submission, _FIT)


def curves(submission: Submission) -> None:
    """It takes no steps."""
