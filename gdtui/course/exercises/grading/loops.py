"""The ways that a loop of steps goes wrong, whatever the step is."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import (
    Arguments,
    Attempt,
    Behaviour,
    Call,
    Losses,
    Mistake,
    Suspect,
    Trial,
    agree,
)
from gdtui.text import count

Move = Callable[[Arguments, Array], Array]  # what one step subtracts from w
Order = Callable[[int], Sequence[int | slice]]  # in which so many weights are updated

STEPS_DRAWN = 20

_NOT_RESET = (
    "The gradients add up from step to step: the first step is right, but later ones still "
    "include it. Start the total from zero inside the loop."
)
_ONE_BY_ONE = (
    "The weights are updated one after another, so the later ones see a w that has already "
    "moved. Find the whole gradient first, then change w. (new = w does not make a copy.)"
)
_ORDERS: Sequence[Order] = (
    range,
    lambda n: range(n)[::-1],
    lambda n: (0, slice(1, n)),
    lambda n: (slice(1, n), 0),
)
_SMALLEST_PART = 0.01  # of a step, for it to count as a mix of two gradients


def _path(move: Move, case: Arguments) -> Iterator[Array]:
    w = case["w"]
    while True:
        yield w
        w = w - move(case, w)


def looped(move: Move, extra_steps: int = 0) -> Behaviour:
    return lambda **case: next(islice(_path(move, case), case["steps"] + extra_steps, None))


def loop_suspects(move: Move) -> list[Suspect]:
    too_many = "It takes one step too many. range(steps) runs exactly `steps` times."
    too_few = (
        "It takes one step too few. range(steps) runs exactly `steps` times; "
        "return the w from after the last one."
    )
    stale = "Every step repeats the first. Find the gradient again, at the new w, inside the loop."
    backwards = "The subtraction is the wrong way round. Write w − step, not step − w."
    return [
        Suspect(too_many, looped(move, 1), "step-count"),
        Suspect(too_few, looped(move, -1), "step-count"),
        *(
            Suspect(_ONE_BY_ONE, looped(one_by_one(move, order), extra), "not-simultaneous")
            for order in _ORDERS
            for extra in (0, 1, -1)
        ),
        Suspect(_ONE_BY_ONE, partial(_shared_after_a_step, move), "not-simultaneous"),
        *(Suspect(_NOT_RESET, partial(_adding_up, move, n), "not-reset") for n in (0, 1, -1)),
        Suspect(backwards, looped(lambda case, w: 2 * w - move(case, w)), "sign"),
        Suspect(stale, looped(lambda case, w: move(case, case["w"]))),
    ]


def one_by_one(move: Move, order: Order = range) -> Move:
    def in_turn(case: Arguments, w: Array) -> Array:
        moves = np.zeros_like(w)
        for part in order(len(w)):
            moves[part] = move(case, w - moves)[part]
        return moves

    return in_turn


def _shared_after_a_step(move: Move, **case: Any) -> Any:
    """`temp` starts as an array of its own, until `w = temp` makes the two one."""
    return looped(one_by_one(move), -1)(**case | {"w": case["w"] - move(case, case["w"])})


def _adding_up(move: Move, extra_steps: int, **case: Any) -> Array:
    w: Array = case["w"]
    total = np.zeros_like(w)
    for _ in range(case["steps"] + extra_steps):
        total += move(case, w)
        w = w - total
    return w


def carried_over(move: Move, run: Attempt, trial: Trial) -> Mistake | None:
    """Whether their second step is some mix of its own gradient and the first step's."""
    case = trial.cases[-1]
    start, first, second = case["w"], run(case | {"steps": 1}), run(case | {"steps": 2})
    both = np.column_stack([move(trial.scaled(case), w) for w in (start, first)])
    if not (np.isfinite(both).all() and np.isfinite(second).all()):
        return None
    old, new = np.linalg.lstsq(both, first - second)[0]
    # With only two weights, any step at all is some mix. Then its own share must be whole.
    mixed = agree(both @ (old, new), first - second) if len(start) > 2 else agree(new, 1)
    if mixed and min(abs(old), abs(new)) > _SMALLEST_PART:
        return Mistake("not-reset", _NOT_RESET)
    return None


def miscounted(move: Move, run: Attempt, trial: Trial) -> Mistake | None:
    """Whether they end on the right path, at the wrong step."""
    case = trial.cases[-1]
    result, asked = run(case), case["steps"]
    points = np.array(list(islice(_path(move, trial.scaled(case)), 4 * asked + 4)))
    taken = int(np.abs(points - result).max(axis=1).argmin())
    if not agree(result, points[taken]) or agree(result, points[asked]):
        return None
    problem = f"It takes {count(taken, 'step')} when asked for {asked}."
    return Mistake("step-count", f"{problem} Take exactly that many, with no other rule to stop.")


def losses_of_loop(trial: Trial, case: Arguments, loss: Callable[[Array], ArrayLike]) -> Losses:
    """A loop returns only its last w, so it is run once for each number of steps."""

    def losses(call: Call) -> Iterator[ArrayLike]:
        yield loss(case["w"])
        for steps in range(1, case["steps"] + 1):
            yield loss(call(trial, case | {"steps": steps}).reshape(case["w"].shape))

    return losses


def losses_of_gradients(gradients: dict[str, Trial], loss: Trial, alpha: float) -> Losses:
    """For an exercise with no loop of its own. `gradients` has a trial for each parameter."""

    def losses(call: Call) -> Iterator[ArrayLike]:
        case = loss.cases[0]
        for _ in range(STEPS_DRAWN + 1):
            yield loss.answer(case)
            case = case | {
                name: case[name] - alpha * call(trial, case).reshape(case[name].shape)
                for name, trial in gradients.items()
            }

    return losses
