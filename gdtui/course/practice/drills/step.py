"""One step by hand, for each method. The engine takes the same step to mark it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from gdtui.course.items import read_item
from gdtui.course.items.number import tidy
from gdtui.course.practice.drill import (
    Drill,
    Topic,
    Variant,
    descent_of,
    landscape,
    nonzero,
    polynomial,
    run_of,
    signed,
)
from gdtui.text import num, vector

Numbers = dict[str, Any]

# A shorter step could be left out, and the answer would still be near enough.
_SHORTEST_STEP = 0.1


@dataclass(frozen=True)
class StepQuestion:
    """The texts may name anything in `numbers`, and w, g and g0: the point and its slopes."""

    lesson: str
    numbers: Callable[[Random], Numbers]  # the loss as `problem`, and the run's settings
    method: str
    rule: str
    # What the method remembers of the step before, from that step's slope. It is asked for the
    # second step, because the first steps of all these methods are much alike.
    memory: Callable[[Numbers], Numbers] | None = None
    state: str = ""


def _bowl(random: Random, rates: tuple[float, ...], **choices: tuple[float, ...]) -> Numbers:
    a = random.randint(1, 4)
    problem = polynomial((a, "w²"), (2 * a * nonzero(random, 3), "w"), (random.randint(1, 9), ""))
    chosen = {name: random.choice(values) for name, values in choices.items()}
    return {"problem": problem, "start": nonzero(random, 5), "alpha": random.choice(rates)} | chosen


def _valley(random: Random) -> Numbers:
    a, b = random.sample(range(2, 6), 2)
    terms = (a, "x²"), (nonzero(random, 3), "xy"), (b, "y²"), (nonzero(random, 6), "x")
    return {"problem": polynomial(*terms), "start": [nonzero(random, 3), nonzero(random, 3)]}


def _descent(random: Random) -> Numbers:
    if random.random() < 0.5:
        return _bowl(random, (0.05, 0.1, 0.2))
    return _valley(random) | {"alpha": random.choice((0.05, 0.1))}


def _quartic(random: Random) -> Numbers:
    problem = polynomial((1, "w⁴"), (random.randint(1, 4), "w²"), (nonzero(random, 9), "w"))
    return {"problem": problem, "start": nonzero(random, 3), "alpha": 1}


def _one_row(random: Random) -> Numbers:
    x, y = random.randint(2, 4), random.randint(1, 9)
    residual = polynomial((1, "b"), (x, "w"), (-y, ""))
    start = [nonzero(random, 2), nonzero(random, 2)]
    return {"problem": f"({residual})²", "method": "gd", "start": start, "alpha": 0.05}


def _line_through_zero(random: Random) -> Numbers:
    rows = zip(random.sample(range(1, 5), 3), random.sample(range(1, 10), 3), strict=True)
    squares = (f"({polynomial((x, 'w'), (-y, ''))})²" for x, y in rows)
    return {"problem": " + ".join(squares), "start": 0}


def _lines(*formulas: str) -> str:
    return "\\\n".join(f"${formula}$" for formula in formulas)


_with_momentum = partial(_bowl, rates=(0.05, 0.1), beta=(0.5, 0.8, 0.9))

_STEPS = {
    "gd": StepQuestion(
        "slope",
        _descent,
        "gradient descent, with α = {alpha}",
        "Each parameter moves by −α times its slope.",
    ),
    "newton": StepQuestion("newton", _quartic, "Newton's method", "$w ← w − J′(w) / J″(w)$"),
    "lstsq": StepQuestion(
        "least-squares",
        _line_through_zero,
        "least squares",
        "It goes straight to the w at which $J′(w) = 0$.",
    ),
    "coordinate": StepQuestion(
        "contours",
        lambda random: _valley(random) | {"alpha": 1},
        "coordinate descent",
        "Only x moves, to the place where its slope is 0.",
    ),
    "sgd": StepQuestion(
        "big-data",
        _one_row,
        "stochastic descent on this one row, with α = {alpha}",
        "Each parameter moves by −α times its slope.",
    ),
    "momentum": StepQuestion(
        "big-data",
        _with_momentum,
        "momentum, with α = {alpha} and β = {beta}",
        _lines("v ← βv + g", "w ← w − α·v"),
        lambda n: {"v": n["g0"]},
        "The velocity is v = {v}.",
    ),
    "nesterov": StepQuestion(
        "adaptive",
        _with_momentum,
        "Nesterov's method, with α = {alpha} and β = {beta}",
        _lines("v ← βv + g", "w ← w − α·(g + βv)"),
        lambda n: {"v": n["g0"]},
        "The velocity is v = {v}.",
    ),
    "adagrad": StepQuestion(
        "adaptive",
        partial(_bowl, rates=(0.5, 1, 2)),
        "AdaGrad, with α = {alpha}",
        _lines("s ← s + g²", "w ← w − α·g / √s"),
        lambda n: {"s": n["g0"] ** 2},
        "The sum of squared slopes so far is s = {s}.",
    ),
    "rmsprop": StepQuestion(
        "adaptive",
        partial(_bowl, rates=(0.5, 1), beta2=(0.75,)),
        "RMSProp, with α = {alpha} and β₂ = {beta2}",
        _lines("s ← β₂s + (1 − β₂)g²", "w ← w − α·g / √s"),
        lambda n: {"s": (1 - n["beta2"]) * n["g0"] ** 2},
        "The mean of squared slopes so far is s = {s}.",
    ),
    "adam": StepQuestion(
        "adaptive",
        partial(_bowl, rates=(1, 2, 3), beta=(0.5, 0.9), beta2=(0.5, 0.9)),
        "Adam, with α = {alpha}, β = {beta} and β₂ = {beta2}",
        _lines(
            "m ← βm + (1 − β)g",
            "s ← β₂s + (1 − β₂)g²",
            "M = m / (1 − β²)",
            "S = s / (1 − β₂²)",
            "w ← w − α·M / √S",
        ),
        lambda n: {"m": (1 - n["beta"]) * n["g0"], "s": (1 - n["beta2"]) * n["g0"] ** 2},
        "After the first step, m = {m} and s = {s}.",
    ),
    "bfgs": StepQuestion(
        "step-sizes",
        partial(_bowl, rates=(1,)),
        "BFGS",
        "Estimate the curvature c as the change in g divided by the change in w.\n\n"
        "$w ← w − g / c$",
        lambda n: {"w0": n["start"]},
        "One step earlier, w was {w0} and the slope was {g0}.",
    ),
}


def _draw(name: str, random: Random) -> Drill | None:
    step = _STEPS[name]
    numbers = {"method": name} | step.numbers(random)
    taken = int(step.memory is not None)
    run = run_of(**numbers, stop="none", steps=taken + 1)
    descent = descent_of(run)
    if descent.steps == taken:
        return None
    loss, (here, there) = descent.plan.problem, descent.points[taken:]
    if abs(there - here).max() < _SHORTEST_STEP:
        return None
    if any(abs(value - round(value, 3)) > 1e-6 for value in here):
        return None
    facts = numbers | {"w": here.round(3).tolist(), "g0": tidy(loss.gradient(descent.points[0])[0])}
    facts |= step.memory(facts) if step.memory else {}
    said = {key: signed(value) for key, value in facts.items() if isinstance(value, int | float)}
    names = loss.names
    point = names[0] if len(names) == 1 else f"({', '.join(names)})"
    slope = "Here g is the slope." if step.memory else ""
    uphill = _as_answer(2 * here - there)
    question = {
        "id": name,
        "ask": f"The loss is $J = {numbers['problem']}$. You are at "
        f"${point} = {_at(here)}$. {step.state.format(**said)}\n\n"
        f"Take one step of {step.method.format(**said)}. "
        f"{slope}\n\n{step.rule}\n\nWhat is the new {point}?",
        "answer": _as_answer(there),
        "within": max(0.006, 0.005 * abs(there).max()),
        "hints": [f"The slope here is {_at(loss.gradient(here))}."],
        "why": f"The slope is {_at(loss.gradient(here))}, and the step is {_at(there - here)}.",
        "wrong": [
            {"value": uphill, "why": "That step goes the opposite way. Check each minus sign."},
            {"value": _as_answer(here), "why": "That is where you are now."},
        ],
    } | ({"names": list(names)} if names[1:] else {})
    return Drill(
        read_item("question", question),
        facts,
        lambda space, given, done: landscape(run, taken + done, space),
    )


def _as_answer(values: Any) -> float | list[float]:
    rounded = [float(num(round(value, 6))) for value in values]
    return rounded if rounded[1:] else rounded[0]


def _at(values: Any) -> str:
    return vector(values.round(6), 5).replace("-", "−")


TOPIC: Topic = {name: Variant(step.lesson, partial(_draw, name)) for name, step in _STEPS.items()}
