"""One step by hand, for each method. The engine takes the same step to mark it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from gdtui.course.items import Item, read_item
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
from gdtui.engine import Descent, Vector
from gdtui.settings import DEFINITIONS
from gdtui.settings.parts import METHODS
from gdtui.text import num, vector

Numbers = dict[str, Any]

# A shorter step could be left out, and the answer would still be near enough.
_SHORTEST_STEP = 0.1


@dataclass(frozen=True)
class StepQuestion:
    lesson: str
    numbers: Callable[[Random], Numbers]  # the loss as `problem`, and the run's settings
    words: str = ""  # in place of the method's own rule, where that needs matrices
    # The first steps of methods that remember are much alike, so they are asked for the second.
    second: bool = False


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


def _any_method(name: str, random: Random) -> Numbers:
    """Its settings are made large enough to show in two decimals."""
    own = [each.name for each in METHODS[name].declares if each.symbol and each.name != "eps"]
    chosen = {setting: random.choice((0.5, 0.8)) for setting in own}
    if "line_search" in METHODS[name].defaults:
        return _valley(random) | chosen
    if METHODS[name].full_steps:
        return _quartic(random) | chosen
    return _bowl(random, (0.5, 1) if METHODS[name].adaptive else (0.05, 0.1)) | chosen


_with_momentum = partial(_bowl, rates=(0.05, 0.1), beta=(0.5, 0.8, 0.9))
_SLOPES = "Each parameter moves by −α times its slope."

# Numbers that suit these methods. Any other method is asked about from its own rule.
_STEPS = {
    "gd": StepQuestion("slope", _descent, _SLOPES),
    "newton": StepQuestion("newton", _quartic),
    "lstsq": StepQuestion(
        "least-squares", _line_through_zero, "It goes straight to the w at which $J′(w) = 0$."
    ),
    "coordinate": StepQuestion(
        "contours",
        lambda random: _valley(random) | {"alpha": 1},
        "Only x moves, to the place where its slope is 0.",
    ),
    "sgd": StepQuestion("big-data", _one_row, f"The loss is that of one row. {_SLOPES}"),
    "momentum": StepQuestion("big-data", _with_momentum),
    "nesterov": StepQuestion("adaptive", _with_momentum),
    "adagrad": StepQuestion("adaptive", partial(_bowl, rates=(0.5, 1, 2))),
    "rmsprop": StepQuestion("adaptive", partial(_bowl, rates=(0.5, 1), beta2=(0.75,))),
    "adam": StepQuestion(
        "adaptive", partial(_bowl, rates=(1, 2, 3), beta=(0.5, 0.9), beta2=(0.5, 0.9))
    ),
    "bfgs": StepQuestion(
        "step-sizes",
        partial(_bowl, rates=(1,)),
        "One step earlier, w was {w0} and the slope was {g0}. Estimate the curvature c as the "
        "change in the slope g divided by the change in w.\n\n$w ← w − g / c$",
        second=True,
    ),
}


def _question(name: str) -> StepQuestion:
    lesson = "step-sizes" if "line_search" in METHODS[name].defaults else "adaptive"
    return _STEPS.get(name) or StepQuestion(lesson, partial(_any_method, name))


def _draw(name: str, random: Random) -> Drill | None:
    step, method = _question(name), METHODS[name]
    numbers: Numbers = {"method": name} | step.numbers(random)
    taken = int(step.second or bool(method.remembers))
    run = run_of(**numbers, stop="none", steps=taken + 1)
    descent = descent_of(run)
    if descent.steps == taken:
        return None
    here, there = descent.points[taken:]
    is_round = abs(here - here.round(3)).max() < 1e-6
    if abs(there - here).max() < _SHORTEST_STEP or (name in _STEPS and not is_round):
        return None

    update, first = descent.update(taken + 1, len(here)), descent.update(1, 1)
    memory = dict(zip(method.remembers, update.remembered, strict=True))
    settings = {} if method.full_steps or not method.has_rate else {"alpha": update.alpha}
    settings |= {own.name: numbers[own.name] for own in method.declares if own.name in numbers}
    stated = [f"{DEFINITIONS[key].symbol} = {signed(value, 5)}" for key, value in settings.items()]
    stated += [f"{symbol} = {_at(values)}" for symbol, values in memory.items()]
    earlier = {"w0": tidy(first.w[0]), "g0": tidy(first.gradient[0])}
    rule = "\\\n".join(f"${line}$" for line in method.rule)
    rule = step.words.format(**{key: signed(value) for key, value in earlier.items()}) or rule
    take = f"Take one step, with {', '.join(stated)}." if stated else "Take one step."
    paragraphs = [
        f"The loss is $J = {numbers['problem']}$. You are at ${_point(descent)} = {_at(here)}$.",
        f"The method is {METHODS.title(name)}. {take}",
        f"This is step t = 2, and g is the slope.\n\n{rule}" if memory else rule,
    ]
    return Drill(
        step_item(name, paragraphs, descent),
        numbers | settings | memory | earlier | {"w": here.tolist()},
        lambda space, given, done: landscape(run, taken + done, space),
    )


def _point(descent: Descent) -> str:
    names = descent.plan.problem.names
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def step_item(name: str, paragraphs: list[str], descent: Descent) -> Item:
    """Asks for the last point of `descent`, from the one before it."""
    problem, (here, there) = descent.plan.problem, descent.points[-2:]
    slope, uphill = _at(problem.gradient(here)), _as_answer(2 * here - there)
    question = {
        "id": name,
        "ask": "\n\n".join([*paragraphs, f"What is the new {_point(descent)}?"]),
        "answer": _as_answer(there),
        "within": max(0.006, 0.005 * abs(there).max()),
        "hints": [f"The slope here is {slope}."],
        "why": f"The slope is {slope}, and the step is {_at(there - here)}.",
        "wrong": [
            {"value": uphill, "why": "That step goes the opposite way. Check each minus sign."},
            {"value": _as_answer(here), "why": "That is where you are now."},
        ],
    }
    return read_item(
        "question", question | ({"names": list(problem.names)} if len(here) > 1 else {})
    )


def _as_answer(values: Vector) -> float | list[float]:
    rounded = [float(num(round(value, 6))) for value in values]
    return rounded if rounded[1:] else rounded[0]


def _at(values: Vector) -> str:
    return vector(values.round(6), 5).replace("-", "−")


TOPIC: Topic = {name: Variant(_question(name).lesson, partial(_draw, name)) for name in METHODS}
