"""The exercise `step`: one step on the bowl."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.loops import losses_along
from gdtui.course.exercises.run_trial import run_trial
from gdtui.course.exercises.submission import Submission
from gdtui.course.exercises.trial import Arguments, Behaviour, Suspect, Trial


def _loss(w: Any) -> Any:
    return 10 * w**2 - 15.9 * w + 6.5


def _slope(w: float) -> float:
    return 20 * w - 15.9


def _of_w(function: Callable[[float], float]) -> Behaviour:
    return lambda case, factor: factor * function(case["w"])


def _moving(by: Callable[[float], float]) -> Behaviour:
    return lambda case, factor: case["w"] - factor * case["alpha"] * by(case["w"])


_step = _moving(_slope)


def _twice(case: Arguments, factor: float) -> Any:
    return _step(case | {"w": _step(case, factor)}, factor)


_SLOPE = Trial(
    "slope",
    [{"w": w} for w in (-4.0, 2.0, 0.3713, -1.6181)],
    _of_w(_slope),
    [
        Suspect(
            "factor-two",
            "The 2 is missing: the slope of a·w² is 2·a·w.",
            _of_w(lambda w: 10 * w - 15.9),
        ),
        Suspect(
            "sign", "The slope of −15.9w is −15.9, with the minus.", _of_w(lambda w: 20 * w + 15.9)
        ),
        Suspect(
            "other",
            "The slope of a constant is 0, so leave out the 6.5.",
            _of_w(lambda w: _slope(w) + 6.5),
        ),
        Suspect("other", "The term −15.9w has a slope too.", _of_w(lambda w: 20 * w)),
        Suspect(
            "other",
            "slope returns the loss, which is the bowl's height. Return its derivative.",
            _of_w(_loss),
        ),
    ],
    {
        "sign": "slope has the wrong sign. It is positive where the bowl rises to the right.",
        "factor-two": "slope is {size} what it should be. The slope of a·w² is 2·a·w.",
    },
)

_STEP = Trial(
    "step",
    [
        {"w": w, "alpha": alpha}
        for w, alpha in ((-4.0, 0.01), (2.0, 0.05), (0.3713, 0.37), (-1.6181, 0.023))
    ],
    _step,
    [
        Suspect("step-count", "step takes two steps. Take just one.", _twice),
        Suspect(
            "other",
            "step returns the size of the move. Return the new w: the old w minus the move.",
            lambda case, factor: factor * case["alpha"] * _slope(case["w"]),
        ),
        Suspect("other", "step moves by the loss. Move by the slope.", _moving(_loss)),
    ],
    {
        "sign": "step goes uphill. The slope points uphill, so subtract it: w ← w − α·J′(w).",
        "factor-two": "step moves {size} as far as α times the slope. Look for an extra 2.",
    },
    moves=True,
)


def check(submission: Submission) -> None:
    run_trial(submission, _SLOPE)
    run_trial(submission, _STEP)


def curves(submission: Submission) -> Curves:
    start = _STEP.cases[0]

    def losses(step: Callable[[Arguments], Any]) -> list[float]:
        def points() -> Iterator[float]:
            w = start["w"]
            for _ in range(20):
                w = np.asarray(step(start | {"w": w})).item()
                yield w

        return losses_along(np.array(start["w"]), points(), _loss)

    return losses(lambda case: submission.call("step", case)), losses(lambda case: _step(case, 1))
