"""The exercise `normal-equation`."""

from typing import Any

import numpy as np

from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import Examiner, Mistake, Suspect, Trial
from gdtui.course.exercises.shipped.linear import PROBLEMS


def _fit(X: Array, y: Array) -> Any:
    return np.linalg.solve(X.T @ X, X.T @ y)


_EACH_ENTRY = (
    "fit divides by each entry of XᵀX, which is not its inverse: / and **-1 work entry by entry. "
    "Use np.linalg.solve."
)
_ONE_SIDE = "One side of the equation is a sum, and the other a mean. The m cancels on both."

_FIT = Trial(
    "fit",
    [{"X": problem["X"], "y": problem["y"]} for problem in PROBLEMS],
    _fit,
    [
        Suspect(_ONE_SIDE, lambda X, y: _fit(X, y) / len(y), "sum-not-mean"),
        Suspect(_EACH_ENTRY, lambda X, y: (1 / (X.T @ X)) @ (X.T @ y)),
        Suspect(_EACH_ENTRY, lambda X, y: X.T @ y / np.diag(X.T @ X)),
        Suspect(
            "fit multiplies by XᵀX, where it should solve (XᵀX) w = Xᵀy for w.",
            lambda X, y: (X.T @ X) @ (X.T @ y),
        ),
        Suspect(
            "fit returns Xᵀy, which is only the right-hand side. Solve (XᵀX) w = Xᵀy for w.",
            lambda X, y: X.T @ y,
        ),
    ],
    {
        "sign": "fit has the wrong sign. In (XᵀX) w = Xᵀy, neither side has a minus.",
        "sum-not-mean": _ONE_SIDE,
        "factor-two": "fit gives {size} the right weights. The gradient's 2 cancels on both sides.",
    },
    table=Mistake("other", _EACH_ENTRY),
)

EXAMINER = Examiner([_FIT])
