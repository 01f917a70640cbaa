"""The exercise `linear`: its cases, and the mistakes particular to it."""

import numpy as np

from gdtui.common.learner_code import WHOLE_NUMBERS
from gdtui.course.exercises.grading.trial import Suspect
from gdtui.course.exercises.shipped.regression import LINE, TALL, WIDE, Regression, problem

PROBLEMS = [
    problem(LINE, [3, 5, 6, 9], [0.5, 1.5]),
    problem(WIDE[:, :2], [31.417, -12.093, 57.731, 8.269, 44.903], [3.613, -7.291]),
    problem(TALL[:, :2], [2.71, 4.13, 0.59, -1.87, -0.23, 1.41, 3.67], [-2.171, 0.893]),
    problem(WIDE, [2.113, 3.371, -1.049, 4.283, 0.917], [0.731, -1.427, 2.159]),
    problem(TALL, [6.1, -2.3, 0.7, 9.2, -4.9, 3.3, 1.6], [-1.313, 0.577, 2.449, -0.618]),
]
_CUT = f"The predictions lose their fractions. {WHOLE_NUMBERS}"

EXAMINER = Regression(
    predict=lambda scores: scores,
    row_loss=lambda scores, y: (scores - y) ** 2,
    slope=2,
    conventions=(1, 0.5),
    factor_two="A loss with 1/m in front has 2/m in its gradient; one with 1/(2m) has 1/m.",
    wrong_losses=[
        Suspect("loss adds y to the prediction. Subtract it.", lambda s, y: (s + y) ** 2, "sign"),
        Suspect(_CUT, lambda s, y: (np.trunc(s) - y) ** 2, "integer"),
        Suspect("loss does not square the errors.", lambda s, y: s - y),
        Suspect(
            "loss takes each error's absolute value. Square it instead.", lambda s, y: abs(s - y)
        ),
        Suspect(
            "loss squares the total, in which errors cancel. Square each error, then add.",
            lambda s, y: np.mean(s - y) ** 2,
        ),
        Suspect(
            "loss takes a square root. The mean squared error has none.",
            lambda s, y: np.sqrt(np.mean((s - y) ** 2)),
        ),
    ],
    wrong_errors=[
        Suspect(_CUT, lambda s, y: np.trunc(s) - y, "integer"),
        Suspect(
            f"The errors lose their fractions. {WHOLE_NUMBERS}",
            lambda s, y: np.trunc(s - y),
            "integer",
        ),
        Suspect("gradient adds y to the prediction. Subtract it.", lambda s, y: s + y, "sign"),
        Suspect(
            "The gradient uses squared errors. Do not square them here.", lambda s, y: (s - y) ** 2
        ),
        Suspect(
            "The gradient drops the errors' signs. Keep them.", lambda s, y: abs(s - y), "sign"
        ),
    ],
    problems=PROBLEMS,
    alpha=0.02,
).examiner()
