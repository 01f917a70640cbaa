"""Keeps the part of a picture that does not move, for as long as its problem lives."""

from collections.abc import Callable
from typing import TypeVar

from gdtui.engine import Problem
from gdtui.lab.builder import recent
from gdtui.plots.canvas import Canvas
from gdtui.text import character_set

Kept = TypeVar("Kept")
Drawing = TypeVar("Drawing", bound=Canvas)

_KEPT = 8


def kept(problem: Problem, key: tuple[object, ...], make: Callable[[], Kept]) -> Kept:
    """`key` must hold all that `make` depends on besides the problem."""
    return recent(problem.remember("backdrops", dict), (*key, character_set()), make, _KEPT)


def backdrop(problem: Problem, key: tuple[object, ...], draw: Callable[[], Drawing]) -> Drawing:
    """A copy to draw on."""
    return kept(problem, key, draw).copied()
