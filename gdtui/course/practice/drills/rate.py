"""The largest stable learning rate of a quadratic loss."""

from collections.abc import Callable
from functools import partial
from random import Random

from gdtui.course.items import read_item
from gdtui.course.practice.drill import (
    Drill,
    Topic,
    Variant,
    descent_of,
    landscape,
    nonzero,
    polynomial,
    run_of,
)
from gdtui.plots.losses import Curve, loss_picture
from gdtui.plots.picture import Picture, Space
from gdtui.text import num

_STEPS_DRAWN = 30


def _bowl(random: Random) -> tuple[str, str]:
    a = random.choice((0.1, 0.25, 0.5, 2, 4, 5, 8, 10, 20, 25, 40, 50, 100, 125, 200, 500))
    loss = polynomial((a, "w²"), (nonzero(random, 9), "w"), (random.randint(1, 9), ""))
    return loss, "The curvature is the second derivative: how fast the slope grows with w."


def _rows(random: Random) -> tuple[str, str]:
    rows = zip(random.sample(range(1, 9), 2), random.sample(range(1, 10), 2), strict=True)
    squares = " + ".join(f"({polynomial((x, 'w'), (-y, ''))})²" for x, y in rows)
    return f"({squares}) / 2", "A term (xw − y)² has the curvature 2x². Add them, and divide by 2."


def _valley(random: Random) -> tuple[str, str]:
    a, b = random.sample((0.5, 1, 2, 4, 5, 10, 20, 25, 50), 2)
    return polynomial((a, "x²"), (b, "y²")), "Find the curvature along each axis. Use the larger."


def _tilted(random: Random) -> tuple[str, str]:
    a = random.randint(2, 12)
    hint = "For ax² + bxy + ay², the curvatures along the diagonals are 2a + b and 2a − b."
    return polynomial((a, "x²"), (nonzero(random, 2 * a - 1), "xy"), (a, "y²")), hint


def _draw(make: Callable[[Random], tuple[str, str]], random: Random) -> Drill:
    loss, hint = make(random)
    run = run_of(loss, start=[3, 1] if "y" in loss else 5, stop="none", steps=_STEPS_DRAWN)
    limit = run.gives("limit")
    curvature = 2 / limit
    question = {
        "id": "limit",
        "ask": f"The loss is $J = {loss}$.\n\n"
        "Gradient descent diverges on it when α is above a certain limit. What is that limit?",
        "answer": limit,
        "hints": ["The limit is 2 divided by the largest curvature.", hint],
        "why": f"The largest curvature is {num(curvature)}, and the limit is 2 / {num(curvature)}.",
        "otherwise": "Divide 2 by the largest curvature.",
        "wrong": [
            {"value": limit / 2, "why": "That is 1 / curvature. The limit is twice as large."},
            {"value": 2 * limit, "why": "The curvature of aw² is 2a, and not a."},
            {"value": curvature, "why": "That is the curvature. Now divide 2 by it."},
        ],
    }

    def picture(space: Space, given: str, done: bool) -> Picture:
        if not done:
            return landscape(run, 0, space)
        lowest = run.gives("loss") - run.gives("gap")
        rates = [float(num(share * limit, 3)) for share in (0.95, 1.05)]
        curves = [Curve(descent_of(run, alpha=a).losses - lowest, f"α {num(a)}") for a in rates]
        return loss_picture(curves, space, "Loss above the minimum")

    return Drill(read_item("question", question), {"problem": loss}, picture)


TOPIC: Topic = {
    "bowl": Variant("learning-rate", partial(_draw, _bowl)),
    "rows": Variant("fit-a-line", partial(_draw, _rows)),
    "valley": Variant("contours", partial(_draw, _valley)),
    "tilted": Variant("scaling", partial(_draw, _tilted)),
}
