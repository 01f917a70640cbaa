"""The ways that a loop of steps goes wrong, whatever the step is."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

import numpy as np
from numpy.typing import ArrayLike

from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.submission import Array, Submission
from gdtui.course.exercises.trial import (
    Arguments,
    Behaviour,
    Mistake,
    Run,
    Suspect,
    Trial,
    agree,
    fresh,
)
from gdtui.text import count

Move = Callable[[Arguments, Array], Array]  # what one step subtracts from w

_NOT_RESET = (
    "The gradients add up from step to step: the first step is right, but later ones still "
    "include it. Start the total from zero inside the loop."
)
_ONE_BY_ONE = (
    "The weights are updated one after another, so the later ones see a w that has already "
    "moved. Find the whole gradient first, then change w. (new = w does not make a copy.)"
)
_ORDERS: Sequence[Callable[[int], Sequence[int | slice]]] = (
    range,
    lambda n: range(n)[::-1],
    lambda n: (0, slice(1, n)),
    lambda n: (slice(1, n), 0),
)


def path(move: Move, case: Arguments, factor: float = 1.0) -> Iterator[Array]:
    w = case["w"]
    while True:
        yield w
        w = w - factor * move(case, w)


def looped(move: Move, extra_steps: int = 0) -> Behaviour:
    return lambda case, factor: next(
        islice(path(move, case, factor), case["steps"] + extra_steps, None)
    )


def loop_suspects(move: Move) -> list[Suspect]:
    too_many = "It takes one step too many. range(steps) runs exactly `steps` times."
    too_few = (
        "It takes one step too few. range(steps) runs exactly `steps` times; "
        "return the w from after the last one."
    )
    stale = "Every step repeats the first. Find the gradient again, at the new w, inside the loop."
    return [
        Suspect("step-count", too_many, looped(move, 1)),
        Suspect("step-count", too_few, looped(move, -1)),
        *(
            Suspect("not-simultaneous", _ONE_BY_ONE, one_by_one(move, order, extra_steps))
            for order in _ORDERS
            for extra_steps in (0, 1, -1)
        ),
        Suspect("not-simultaneous", _ONE_BY_ONE, _shared_after_a_step(move)),
        *(Suspect("not-reset", _NOT_RESET, _accumulating(move, extra)) for extra in (0, 1, -1)),
        Suspect(
            "sign",
            "The subtraction is the wrong way round. Write w − step, not step − w.",
            looped(lambda case, w: 2 * w - move(case, w)),
        ),
        Suspect("other", stale, looped(lambda case, w: move(case, case["w"]))),
    ]


def one_by_one(
    move: Move, order: Callable[[int], Sequence[int | slice]], extra_steps: int
) -> Behaviour:
    def behaviour(case: Arguments, factor: float) -> Array:
        w: Array = case["w"].copy()
        for _ in range(case["steps"] + extra_steps):
            for part in order(len(w)):
                w[part] -= factor * move(case, w)[part]
        return w

    return behaviour


def _shared_after_a_step(move: Move) -> Behaviour:
    """`temp` starts as an array of its own, until `w = temp` makes the two one."""

    def behaviour(case: Arguments, factor: float) -> ArrayLike:
        first = case["w"] - factor * move(case, case["w"])
        return one_by_one(move, range, -1)(case | {"w": first}, factor)

    return behaviour


def _accumulating(move: Move, extra_steps: int) -> Behaviour:
    def behaviour(case: Arguments, factor: float) -> Array:
        w: Array = case["w"]
        total = np.zeros_like(w)
        for _ in range(case["steps"] + extra_steps):
            total += move(case, w)
            w = w - factor * total
        return w

    return behaviour


def carried_over(gradient: Move, run: Run, case: Arguments) -> Mistake | None:
    """Whether their second step is some mix of its own gradient and the first step's."""
    start, first, second = case["w"], run(case | {"steps": 1}), run(case | {"steps": 2})
    both = np.column_stack([gradient(case, start), gradient(case, first)])
    if not (np.isfinite(both).all() and np.isfinite(second).all()):
        return None
    old, new = np.linalg.lstsq(both, first - second)[0]
    # With only two weights, any step at all is some mix. Then its own share must be whole.
    mixed = agree(both @ (old, new), first - second) if len(start) > 2 else agree(new, 1)
    if mixed and min(abs(old), abs(new)) > 0.01:
        return Mistake("not-reset", _NOT_RESET)
    return None


def miscounted(move: Move, run: Run, case: Arguments) -> Mistake | None:
    """Whether they end on the right path, at the wrong step."""
    result, asked = run(case), case["steps"]
    points = np.array(list(islice(path(move, case), 4 * asked + 4)))
    taken = int(np.abs(points - result).max(axis=1).argmin())
    if not agree(result, points[taken]) or agree(result, points[asked]):
        return None
    problem = f"It takes {count(taken, 'step')} when asked for {asked}."
    return Mistake("step-count", f"{problem} Take exactly that many, with no other rule to stop.")


def loss_curves(
    submission: Submission, trial: Trial, case: Arguments, loss: Callable[[Array], ArrayLike]
) -> Curves:
    """Their function returns only its last w, so it is run once for each number of steps."""
    cases = [case | {"steps": steps} for steps in range(1, case["steps"] + 1)]
    theirs = (submission.call(trial.function, fresh(each)) for each in cases)
    correct = (trial.correct(each, 1) for each in cases)
    return losses_along(case["w"], theirs, loss), losses_along(case["w"], correct, loss)


def descent_curves(
    submission: Submission,
    gradients: dict[str, Trial],
    loss: Behaviour,
    alpha: float,
    convention: float = 1,
) -> Curves:
    """For an exercise with no loop of its own. `gradients` has a trial for each parameter."""

    def losses(slope: Callable[[Trial, Arguments], ArrayLike]) -> Iterator[float]:
        case = next(iter(gradients.values())).cases[0]
        for _ in range(21):
            yield np.asarray(loss(case, convention)).item()
            case = case | {
                name: case[name] - alpha * np.reshape(slope(trial, case), case[name].shape)
                for name, trial in gradients.items()
            }

    theirs = losses(lambda trial, case: submission.call(trial.function, fresh(case)))
    correct = losses(lambda trial, case: trial.correct(case, 1))
    return list(takewhile(math.isfinite, theirs)), list(correct)


def losses_along(
    start: Array, points: Iterable[ArrayLike], loss: Callable[[Array], ArrayLike]
) -> list[float]:
    shaped = (np.reshape(point, start.shape) for point in chain([start], points))
    return list(takewhile(math.isfinite, (np.asarray(loss(w)).item() for w in shaped)))
