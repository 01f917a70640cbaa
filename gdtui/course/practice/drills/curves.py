"""Naming the fault from a loss curve, which the engine draws from a run with that fault."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from gdtui.course.items import read_item
from gdtui.course.lessons.quoted import PageRun
from gdtui.course.practice import broken
from gdtui.course.practice.drill import Drill, Topic, Variant, descent_of
from gdtui.plots.losses import Curve, loss_picture
from gdtui.text import num


class Cause(NamedTuple):
    lesson: str
    make: Callable[[Random], PageRun]
    text: str
    sign: str  # how its curve looks


_CAUSES = {
    "too-high": Cause(
        "learning-rate",
        broken.rate_too_high,
        "α is too large",
        "the loss grows at every step",
    ),
    "too-low": Cause(
        "learning-rate",
        broken.rate_too_low,
        "α is too small",
        "the loss falls slowly from the very first step, in a nearly straight line",
    ),
    "healthy": Cause(
        "stopping",
        broken.healthy,
        "Nothing: the run is healthy",
        "the loss falls smoothly, all the way to the lowest possible value",
    ),
    "valley": Cause(
        "scaling",
        broken.narrow_valley,
        "The valley is narrow, and needs scaling",
        "the loss drops quickly, and then hardly falls, far above the lowest possible value",
    ),
    "noise": Cause(
        "big-data",
        broken.noisy,
        "The batches are noisy, and α needs to decay",
        "the loss falls, and then keeps jumping up and down",
    ),
}


def _draw(name: str, random: Random) -> Drill:
    run = _CAUSES[name].make(random)
    losses, lowest = descent_of(run).losses, broken.lowest_loss(run)
    order = random.sample(list(_CAUSES), len(_CAUSES))
    choices = [
        {"id": key, "text": cause.text, "right": key == name}
        | {"why": f"Here {cause.sign}." if key == name else f"In that case, {cause.sign}."}
        for key in order
        for cause in [_CAUSES[key]]
    ]
    question = {
        "id": "cause",
        "ask": f"The chart shows a run's loss, which goes from {num(losses[0], 3)} to "
        f"{num(losses[-1], 3)}. The lowest possible loss is {num(lowest, 3)}. What is wrong?",
        "hints": ["Compare the first steps with the last, and the last loss with the lowest."],
        "choice": choices,
    }
    return Drill(
        read_item("question", question),
        {"losses": losses, "lowest": lowest},
        lambda space, *_: loss_picture([Curve(losses)], space, log=False),
        needs_picture=True,
    )


TOPIC: Topic = {name: Variant(c.lesson, partial(_draw, name)) for name, c in _CAUSES.items()}
