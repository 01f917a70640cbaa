"""Mending a broken run. The learner types new settings, and the engine runs them."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any, Self

from gdtui.common.errors import InputError
from gdtui.course.items import Item, Marking, Situation
from gdtui.course.items.card import Card
from gdtui.course.items.item import stated
from gdtui.course.items.typed import read_quantity
from gdtui.course.lessons.quoted import PageRun
from gdtui.course.practice import broken
from gdtui.course.practice.drill import Drill, Topic, Variant, descent_of
from gdtui.engine import Descent
from gdtui.lab.setup import Setup
from gdtui.plots.losses import Curve, loss_picture
from gdtui.plots.pens import GHOST, RUN
from gdtui.plots.picture import Picture, Space
from gdtui.settings import spelled
from gdtui.text import num

_NAME = re.compile(r"(?:--|(?<![a-z]))(alpha|α|lr|rate|tol|scale|scaling)(?![a-z])\s*[=:]?", re.I)
_MEANT = {"α": "alpha", "lr": "alpha", "rate": "alpha", "scaling": "scale"}
_SWITCHES = dict.fromkeys(("", "on", "true", "yes"), True)
_SWITCHES |= dict.fromkeys(("off", "false", "no"), False)
_TRIES = 3


@dataclass(frozen=True, kw_only=True)
class Repair(Item):
    """Its answer is one or more settings. A number by itself is α."""

    run: PageRun
    target: float
    free: tuple[str, ...]
    cure: str

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        return cls(line=line, **values)

    def _changes(self, answer: str) -> dict[str, Any]:
        first, *named = _NAME.split(unicodedata.normalize("NFKC", answer))
        pairs = [("alpha", first)] if first.strip() or not named else []
        changes: dict[str, Any] = {}
        for typed, text in [*pairs, *zip(named[::2], named[1::2], strict=True)]:
            name = _MEANT.get(typed.lower(), typed.lower())
            text = text.strip().removesuffix("and").strip(" ,;")
            if name not in self.free or "=" in text:
                raise InputError(f"You can change only {' and '.join(self.free)} here.")
            changes[name] = _SWITCHES.get(text.lower(), text) if name == "scale" else _number(text)
        return changes

    def mended(self, answer: str) -> Descent:
        return descent_of(self.run, **self._changes(answer))

    def judge(self, answer: str) -> Marking:
        stored = " ".join(f"{name}={spelled(v)}" for name, v in self._changes(answer).items())
        descent = self.mended(answer)
        if descent.losses[-1] < self.target:
            return Marking(stored, True)
        got = f"With `{stored}`, the loss is {num(descent.losses[-1], 4)} at step {descent.steps}."
        return Marking(stored, False, got)

    def check(self, run: PageRun) -> None:
        if descent_of(self.run).losses[-1] < self.target or not self.judge(self.cure).right:
            raise InputError("The run is not broken, or the cure does not mend it.")

    @property
    def right_answer(self) -> str:
        return self.cure

    def solution(self, given: str = "") -> str:
        answer = given or self.cure
        loss = num(self.mended(answer).losses[-1], 3)
        return stated(f"`{answer}`", f"The loss now reaches {loss}.", self.why)

    def _asking(self, card: Card, situation: Situation) -> Card:
        return replace(card, entry="New settings")


def _number(text: str) -> float:
    try:
        return read_quantity(text).value
    except InputError as error:
        raise InputError(f"{error} A setting is written like alpha=0.1.") from None


def _best_rate(run: PageRun) -> str:
    return f"alpha={num(run.gives('limit') / 2, 3)}"


def _draw(
    make: Callable[[Random], PageRun],
    cure: Callable[[PageRun], str],
    hint: str,
    why: str,
    random: Random,
) -> Drill:
    run = make(random)
    settings, descent = run.setup.settings, descent_of(run)
    target = float(num(max(1.02 * broken.lowest_loss(run), 0.01), 3))
    free, shown = ["alpha"], [f"alpha={num(settings.alpha or 0)}"]
    subject = f"The loss is $J = {run.setup.problem}$."
    if settings.x:
        subject = f"A line predicts the fuel use of cars from their {settings.x[0]}."
        free.append("scale")
        shown.append("scale=off")
    if settings.stop == "loss":
        subject += " The run stops when a step changes the loss by less than tol."
        free.append("tol")
        shown.append(f"tol={num(settings.tol)}")
    prompt = (
        f"{subject} With `{' '.join(shown)}`, gradient descent ends at a loss of "
        f"{num(descent.losses[-1], 3)}.\n\nType new settings that bring the loss below "
        f"{num(target)} within {settings.steps} steps. You have {_TRIES} tries."
    )
    item = Repair(
        id="mend",
        line=0,
        prompt=prompt,
        hints=(hint,),
        why=why,
        run=run,
        target=target,
        free=tuple(free),
        cure=cure(run),
    )

    def picture(space: Space, given: str, done: bool) -> Picture:
        if not (given or done):
            return loss_picture([Curve(descent.losses)], space)
        mended = Curve(item.mended(given or item.cure).losses, "now", pen=RUN)
        return loss_picture([Curve(descent.losses, "before", pen=GHOST), mended], space)

    return Drill(item, {"setup": run.setup, "target": target}, picture, tries=_TRIES)


_CURVATURE = "The curvature of a(w − c)² is 2a, and α = 1 / curvature lands on the minimum."

TOPIC: Topic = {
    "diverging": Variant(
        "learning-rate",
        partial(
            _draw, broken.rate_too_high, _best_rate, _CURVATURE, "The old α was above the limit."
        ),
    ),
    "slow": Variant(
        "learning-rate",
        partial(_draw, broken.rate_too_low, _best_rate, _CURVATURE, "The old α was far too small."),
    ),
    "stopped": Variant(
        "stopping",
        partial(
            _draw,
            broken.stops_early,
            lambda run: "tol=1e-6",
            "The loss was still falling when the run stopped.",
            "A small change in the loss does not prove that the run is near the minimum.",
        ),
    ),
    "unscaled": Variant(
        "scaling",
        partial(
            _draw,
            broken.unscaled,
            lambda run: "scale=on alpha=0.3",
            "Without scaling, no α is quick. With `scale=on`, the curvature is 2.",
            "Scaling makes the valley round, and then a much larger α is stable.",
        ),
    ),
}
