"""The exercise `adam`: a running average, its correction, and the loop that uses both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdtui.course.exercises.grading.loops import STEPS_DRAWN, losses_of_loop
from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import (
    Attempt,
    Examiner,
    Mistake,
    Suspect,
    Trial,
    suspects,
)

_AVERAGE = Trial(
    "running_average",
    [
        {"old": np.array(old), "new": np.array(new), "beta": beta}
        for old, new, beta in (
            ([1.0, 0.0], [3.0, -2.0], 0.9),
            ([0.731, -1.427, 2.159], [-2.171, 0.893, 0.577], 0.63),
        )
    ],
    lambda old, new, beta: beta * old + (1 - beta) * new,
    [
        Suspect(
            "The two shares are swapped. beta is the share of the old average that is kept.",
            lambda old, new, beta: (1 - beta) * old + beta * new,
        ),
        Suspect(
            "The new value needs the factor (1 − beta), so that the two shares add up to 1.",
            lambda old, new, beta: beta * old + new,
        ),
        Suspect(
            "The old average needs the factor beta. Without it, the total only grows.",
            lambda old, new, beta: old + (1 - beta) * new,
            "not-reset",
        ),
        Suspect(
            "Brackets are missing: 1 - beta * new is not (1 - beta) * new.",
            lambda old, new, beta: beta * old + 1 - beta * new,
        ),
    ],
    {
        "sign": "running_average has the wrong sign. Both of its terms are added.",
        "factor-two": "running_average is {size} what it should be. The shares add up to 1.",
    },
)

_CORRECTED = Trial(
    "corrected",
    [
        {"average": np.array(average), "beta": beta, "t": t}
        for average, beta, t in (([0.3, -0.2], 0.9, 1), ([0.731, -1.427, 2.159], 0.63, 3))
    ],
    lambda average, beta, t: average / (1 - beta**t),
    [
        Suspect(f"{problem} Divide the average by 1 - beta**t.", formula)
        for problem, formula in {
            "corrected multiplies.": lambda average, beta, t: average * (1 - beta**t),
            "The power t is missing.": lambda average, beta, t: average / (1 - beta),
            "The power is on the whole bracket.": lambda average, beta, t: (
                average / (1 - beta) ** t
            ),
            "beta * t is a product, not a power.": lambda average, beta, t: (
                average / (1 - beta * t)
            ),
            "t already counts from 1.": lambda average, beta, t: average / (1 - beta ** (t + 1)),
            "Brackets are missing.": lambda average, beta, t: average - beta**t,
        }.items()
    ],
    {
        "sign": "corrected has the wrong sign. Divide by 1 - beta**t, which is positive.",
        "factor-two": "corrected is {size} what it should be. Look for an extra 2.",
    },
)


@dataclass(frozen=True)
class _Adam:
    """The right loop. Each field is one way to get it wrong."""

    betas: tuple[float, float] = (0.9, 0.999)
    corrects: tuple[bool, bool] = (True, True)
    count: Callable[[int], int] = lambda t: t
    square: Callable[[Array], Any] = np.square
    root: Callable[[Array], Any] = np.sqrt
    forgets: bool = False
    keeps_corrected: bool = False
    stale: bool = False
    extra_steps: int = 0

    def __call__(self, gradient: Any, w: Array, alpha: float, steps: int) -> Array:
        start = w
        averages: list[Any] = [0, 0]
        for t in range(1, steps + self.extra_steps + 1):
            g = gradient(start if self.stale else w)
            olds = [0, 0] if self.forgets else averages
            averages = [
                beta * old + (1 - beta) * new
                for beta, old, new in zip(self.betas, olds, (g, self.square(g)), strict=True)
            ]
            m, v = (
                average / (1 - beta ** self.count(t)) if corrects else average
                for average, beta, corrects in zip(averages, self.betas, self.corrects, strict=True)
            )
            averages = [m, v] if self.keeps_corrected else averages
            w = w - alpha * m / (self.root(v) + 1e-8)
        return w


def _valley_loss(w: Array) -> Any:
    return (w[0] ** 2 + 10 * w[1] ** 2) / 2


def _valley(w: Any) -> Any:
    """lambda w: w * [1, 10]"""
    return np.ravel(w) * np.array([1.0, 10.0])


def _ripples(w: Any) -> Array:
    """lambda w: w**3 + np.sin(3 * w) - 0.4"""
    return np.asarray(np.ravel(w) ** 3 + np.sin(3 * np.ravel(w)) - 0.4)


def _not_a_number(run: Attempt, trial: Trial) -> Mistake | None:
    case = trial.cases[-1]
    if np.isfinite(run(case | {"steps": 1})).all():
        return None
    # With positive gradients, a missing square no longer gives the root of a negative number.
    if np.isfinite(run(case | {"w": abs(case["w"]) + 1, "steps": 1})).all():
        return Mistake("other", "v is negative. It must be the average of g**2, not of g.")
    return Mistake(
        "other", "The first step divides by zero. Count t from 1: with t = 0, 1 - beta**t is 0."
    )


_UNCORRECTED = "It starts at zero, so it is too small in the first steps. Use corrected()."
_COUNT = "In the corrections, t is 1 at the first step, 2 at the second, and so on."
_MISCOUNTS = {
    "adam takes one step too many.": _Adam(extra_steps=1),
    "adam takes one step too few. range(1, steps + 1) runs exactly `steps` times.": _Adam(
        extra_steps=-1
    ),
}
_MISTAKES = {
    "m and v are not corrected. They start at zero, so they are too small in the first steps.": (
        _Adam(corrects=(False, False))
    ),
    f"m is not corrected. {_UNCORRECTED}": _Adam(corrects=(False, True)),
    f"v is not corrected. {_UNCORRECTED}": _Adam(corrects=(True, False)),
    f"t starts at 2. {_COUNT}": _Adam(count=lambda t: t + 1),
    f"t never changes. {_COUNT}": _Adam(count=lambda t: 1),
    "The step divides by v. Divide by its square root.": _Adam(root=lambda v: v),
    "v adds up the squares of all the slopes. Each weight needs its own: use g**2.": _Adam(
        square=lambda g: g @ g
    ),
    "BETA1 and BETA2 are swapped. BETA1 is for m.": _Adam(betas=(0.999, 0.9)),
    "v uses BETA1. It should use BETA2.": _Adam(betas=(0.9, 0.9)),
    "m uses BETA2. It should use BETA1.": _Adam(betas=(0.999, 0.999)),
    "The step uses g. Use the corrected m instead.": _Adam(betas=(0, 0.999)),
    "m and v start from zero again at every step. Set them to zero once, before the loop, "
    "and keep each new value.": _Adam(forgets=True),
    "The corrected values replace m and v, so the next step corrects them again. "
    "Give them their own names, such as m_hat and v_hat.": _Adam(keeps_corrected=True),
    "Every step uses the first gradient. Find it again, at the new w, inside the loop.": _Adam(
        stale=True
    ),
}

_LOOP = Trial(
    "adam",
    [
        {"gradient": gradient, "w": np.array(w), "alpha": alpha, "steps": steps}
        for gradient, w, alpha, steps in (
            (_valley, [2.0, -1.0], 0.5, 1),
            (_valley, [2.0, -1.0], 0.5, 2),
            (_valley, [0.731, -1.427], 0.37, 9),
            (_ripples, [-1.313, 0.577, 1.449], 0.11, 30),
        )
    ],
    _Adam(),
    suspects(_MISCOUNTS, "step-count") + suspects(_MISTAKES),
    {
        "sign": "adam steps uphill. The gradient points uphill, so subtract the step from w.",
        "factor-two": "Each step of adam is {size} what it should be. Look for an extra 2.",
    },
    moves_by="alpha",
    probes=[_not_a_number],
)

_DRAWN = _LOOP.cases[0] | {"alpha": 0.1, "steps": STEPS_DRAWN}
EXAMINER = Examiner([_AVERAGE, _CORRECTED, _LOOP], losses_of_loop(_LOOP, _DRAWN, _valley_loss))
