"""The exercise `step`: one step on the bowl."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gdtui.course.exercises.grading.loops import STEPS_DRAWN
from gdtui.course.exercises.grading.trial import Call, Examiner, Suspect, Trial


def _loss(w: Any) -> Any:
    return 10 * w**2 - 15.9 * w + 6.5


def _slope(w: float) -> float:
    return 20 * w - 15.9


def _step(w: float, alpha: float) -> float:
    return w - alpha * _slope(w)


_SLOPE = Trial(
    "slope",
    [{"w": w} for w in (-4.0, 2.0, 0.3713, -1.6181)],
    _slope,
    [
        Suspect(
            "The 2 is missing: the slope of a·w² is 2·a·w.", lambda w: 10 * w - 15.9, "factor-two"
        ),
        Suspect("The slope of −15.9w is −15.9, with the minus.", lambda w: 20 * w + 15.9, "sign"),
        Suspect("The slope of a constant is 0, so leave out the 6.5.", lambda w: _slope(w) + 6.5),
        Suspect("The term −15.9w has a slope too.", lambda w: 20 * w),
        Suspect(
            "slope returns the loss, which is the bowl's height. Return its derivative.", _loss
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
        Suspect(
            "step takes two steps. Take just one.",
            lambda w, alpha: _step(_step(w, alpha), alpha),
            "step-count",
        ),
        Suspect(
            "step returns the size of the move. Return the new w: the old w minus the move.",
            lambda w, alpha: alpha * _slope(w),
        ),
        Suspect(
            "step moves by the loss. Move by the slope.", lambda w, alpha: w - alpha * _loss(w)
        ),
    ],
    {
        "sign": "step goes uphill. The slope points uphill, so subtract it: w ← w − α·J′(w).",
        "factor-two": "step moves {size} as far as α times the slope. Look for an extra 2.",
    },
    moves_by="alpha",
)


def _losses(call: Call) -> Iterator[float]:
    case = _STEP.cases[0]
    for _ in range(STEPS_DRAWN + 1):
        yield _loss(np.float64(case["w"]))
        case = case | {"w": call(_STEP, case).item()}


EXAMINER = Examiner([_SLOPE, _STEP], _losses)
