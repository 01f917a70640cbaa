"""The derivative of a formula that is drawn at random."""

from collections.abc import Callable
from functools import partial
from random import Random

from gdtui.course.items import read_item
from gdtui.course.practice.drill import (
    Drill,
    Topic,
    Variant,
    landscape,
    nonzero,
    polynomial,
    run_of,
)

_POWER_RULE = "The derivative of wⁿ is n·wⁿ⁻¹, and the derivative of a constant is 0."
_CHAIN_RULE = "Differentiate the outer function, and multiply by the derivative of what is inside."
# Each function of {}, with its derivative in words.
_OUTER = {
    "({})²": "The derivative of u² is 2u.",
    "({})³": "The derivative of u³ is 3u².",
    "exp({})": "The derivative of exp(u) is exp(u).",
    "sin({})": "The derivative of sin(u) is cos(u).",
}
_OUTER_OF_POSITIVE = {
    "ln({})": "The derivative of ln(u) is 1/u.",
    "√({})": "The derivative of √u is 1/(2√u).",
    "1/({})": "The derivative of 1/u is −1/u².",
}

# A loss, the variable to differentiate by, and hints.
_Drawn = tuple[str, str, list[str]]


def _line(random: Random) -> str:
    return polynomial((random.choice((-3, -2, 2, 3, 4, 5)), "w"), (nonzero(random, 6), ""))


def _powers(random: Random) -> _Drawn:
    high, low = sorted(random.sample(range(3), 2))
    names = ("w⁴", "w³", "w²")
    terms = [(nonzero(random, 6), name) for name in (names[low], "w", "")]
    return polynomial((random.randint(1, 5), names[high]), *terms), "w", [_POWER_RULE]


def _chain(random: Random) -> _Drawn:
    outer, hint = random.choice([*_OUTER.items(), *_OUTER_OF_POSITIVE.items()])
    positive = polynomial((random.randint(1, 5), "w²"), (random.randint(1, 9), ""))
    return outer.format(_line(random) if outer in _OUTER else positive), "w", [_CHAIN_RULE, hint]


def _product(random: Random) -> _Drawn:
    outer, hint = random.choice(list(_OUTER.items()))
    first = polynomial((random.randint(1, 4), random.choice(("w", "w²"))))
    rule = "The derivative of u·v is u′·v + u·v′."
    return f"{first}·{outer.format(_line(random))}", "w", [rule, f"{hint} {_CHAIN_RULE}"]


def _partial(random: Random) -> _Drawn:
    rows = zip(random.sample(range(2, 7), 2), random.sample(range(1, 10), 2), strict=True)
    squares = [f"({polynomial((1, 'b'), (x, 'w'), (-y, ''))})²" for x, y in rows]
    loss = " + ".join(squares[: random.randint(1, 2)])
    return loss, random.choice("wwb"), [f"Treat the other variable as a constant. {_CHAIN_RULE}"]


def _logistic(random: Random) -> _Drawn:
    hint = "Go from the outside in: first ln, then exp, and then what is inside exp."
    return f"ln(1 + exp({_line(random)}))", "w", [hint, _OUTER_OF_POSITIVE["ln({})"]]


def _draw(make: Callable[[Random], _Drawn], random: Random) -> Drill:
    loss, by, hints = make(random)
    has_two = "b" in loss
    label = f"∂J/∂{by}" if has_two else f"dJ/d{by}"
    question = {
        "id": "derivative",
        "ask": f"The loss is $J = {loss}$.\n\nWhat is its derivative with respect to {by}? "
        "Any equivalent form is right. Type a power with ^, as in `3w^2`.",
        "of": loss,
        "by": by,
        "label": label,
        "hints": hints,
        "why": hints[0],
    }
    run = run_of(loss, start=0.5, alpha=0.01, window=[-3, 3] * 2 if has_two else [-1.5, 1.5])
    facts = {"problem": loss, "by": by}
    return Drill(read_item("question", question), facts, lambda space, *_: landscape(run, 0, space))


TOPIC: Topic = {
    "powers": Variant("slope", partial(_draw, _powers)),
    "partial": Variant("fit-a-line", partial(_draw, _partial)),
    "chain": Variant("chain-rule", partial(_draw, _chain)),
    "product": Variant("chain-rule", partial(_draw, _product)),
    "logistic": Variant("chain-rule", partial(_draw, _logistic)),
}
