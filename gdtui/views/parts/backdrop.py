"""Keeps the part of a picture that does not move, for as long as its problem lives."""

from collections.abc import Callable
from typing import Any, TypeVar

from gdtui.engine import Problem
from gdtui.plots.canvas import Canvas
from gdtui.text import character_set

Kept = TypeVar("Kept")
Drawing = TypeVar("Drawing", bound=Canvas)

_KEPT = 8


def kept(problem: Problem, key: tuple[object, ...], make: Callable[[], Kept]) -> Kept:
    """`key` must hold all that `make` depends on besides the problem."""
    store: dict[tuple[object, ...], Any] = problem.remember("backdrops", dict)
    key = (*key, character_set())
    thing: Kept = store.pop(key) if key in store else make()
    store[key] = thing
    if len(store) > _KEPT:
        del store[next(iter(store))]
    return thing


def backdrop(problem: Problem, key: tuple[object, ...], draw: Callable[[], Drawing]) -> Drawing:
    """A copy to draw on."""
    return kept(problem, key, draw).copied()
