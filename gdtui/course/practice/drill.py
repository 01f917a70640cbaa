"""What a drill is, and what the topics share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

from gdtui.course.items import Item
from gdtui.course.lessons.quoted import PageRun
from gdtui.engine import Descent, plan
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import END, Setup
from gdtui.plots.picture import Picture, Space
from gdtui.text import num

# From the room for it, the learner's latest answer, and whether the drill is done.
Drawing = Callable[[Space, str, bool], Picture]

_BUILDER = SceneBuilder()


@dataclass(frozen=True)
class Drill:
    item: Item
    # What the question states, from which it can be worked out again independently.
    facts: Mapping[str, Any]
    picture: Drawing
    # The question cannot be answered without it, so it is printed too.
    needs_picture: bool = False
    # So many wrong answers make it a miss.
    tries: int = 1


class Variant(NamedTuple):
    lesson: str  # the id of the lesson that teaches it
    # None if the numbers that it drew make a poor question.
    draw: Callable[[Random], Drill | None]


Topic = Mapping[str, Variant]


def run_of(problem: str, **settings: Any) -> PageRun:
    return PageRun(Setup(problem=problem).changed(settings), _BUILDER)


def descent_of(run: PageRun, **changes: Any) -> Descent:
    """The whole run, without the verdict and the picture that a scene also works out."""
    setup = run.setup.changed(changes)
    descent = Descent(plan(run.builder.load(setup).problem, setup.settings))
    descent.extend(END)
    return descent


def landscape(run: PageRun, step: int, space: Space) -> Picture:
    scene = run.builder.build(replace(run.setup, step=step))
    pane = scene.viewer.picture(scene)
    assert pane
    return pane.draw(scene, space)


def polynomial(*terms: tuple[float, str]) -> str:
    """Coefficients and what they multiply, as a person would write them: 3w² − w + 2."""
    text = ""
    for factor, name in terms:
        size = "" if abs(factor) == 1 and name else num(abs(factor))
        text += f" {'−' if factor < 0 else '+'} {size}{name}" if factor else ""
    text = text.lstrip()
    return text[2:] if text[0] == "+" else "−" + text[2:]


def signed(value: float, digits: int = 6) -> str:
    return num(value, digits).replace("-", "−", value < 0)


def nonzero(random: Random, largest: int) -> int:
    return random.choice((-1, 1)) * random.randint(1, largest)
