"""Decides whether an answer is right, and whether a run meets a task."""

import math
import operator
from dataclasses import replace

import numpy as np

from gdtui.course.model import Condition, Question, Task
from gdtui.engine import plan
from gdtui.errors import InputError
from gdtui.lab.readings import reading
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.settings import DATA_SETTINGS, DEFINITIONS, spelled
from gdtui.text import read_number

# An answer rounded to three figures is right.
_CLOSE_ENOUGH = 0.005
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DATA_DEFAULTS = {"loss": "mse", "degree": 1}
_SAID_AS = {"alpha": "α", "scale": "scaling", "method": "the method", "start": "the start"}


def is_close(given: float, wanted: float, within: float | None = None) -> bool:
    within = _CLOSE_ENOUGH * abs(wanted) if within is None else within
    return abs(given - wanted) <= within + 1e-12 * max(abs(wanted), 1e-3)


def why_wrong(question: Question, given: float) -> str | None:
    """None if the number is right."""
    assert question.answer is not None
    if is_close(given, question.answer, question.within):
        return None
    for slip in question.slips:
        if is_close(given, slip.value):
            return slip.why
    if is_close(-given, question.answer, question.within):
        return "The size is right, but check the sign."
    return f"That is too {'high' if given > question.answer else 'low'}. {question.otherwise}"


def holds(condition: Condition, scene: Scene) -> bool:
    value = reading(scene, condition.reading)
    if value is None:
        return False
    if condition.comparison in ("=", "!="):
        options = [option.strip() for option in condition.value.split("|")]
        return any(_equal(value, option) for option in options) == (condition.comparison == "=")
    number = read_number(value) if isinstance(value, str) else value
    if condition.comparison == "~":
        return is_close(number, read_number(condition.value))
    return bool(_ORDERS[condition.comparison](number, read_number(condition.value)))


def _equal(value: float | str, option: str) -> bool:
    if isinstance(value, str):
        return value == option
    return math.isclose(value, read_number(option), rel_tol=1e-9, abs_tol=1e-12)


def unpinned(task: Task, page: Setup, scene: Scene) -> str | None:
    """The name of something that the task fixes and the learner has changed."""
    if scene.setup.problem != page.problem and "problem" not in task.free:
        return "the problem"
    fixed, now = page.settings, scene.setup.settings
    # The seed only picks a random start, unless it shuffles rows.
    ignored = {*task.free, *now.idle(), *(() if now.method == "sgd" else ("seed",))}
    differs = [
        name
        for name in DEFINITIONS
        if name not in ignored and getattr(fixed, name) != getattr(now, name)
    ]
    for name in differs:
        if not _same_in_effect(name, page, scene):
            return _SAID_AS.get(name, f"the {name} setting")
    if now.start == "random" and "start" not in task.free and now.seed != fixed.seed:
        return _SAID_AS["start"]
    return None


def _same_in_effect(name: str, page: Setup, scene: Scene) -> bool:
    """A setting can be spelled out, or belong to another method, and change nothing."""
    ran, now = scene.run.plan, scene.setup.settings
    if name in ("alpha", "decay") and now.method != page.settings.method:
        return True
    if name in DATA_SETTINGS:
        as_built = getattr(scene.problem, "loss_name" if name == "loss" else name, None)
        return getattr(page.settings, name) is None and as_built == _DATA_DEFAULTS.get(name, "")
    if name not in ("alpha", "scale", "start"):
        return False
    try:
        if name == "scale":
            return now.method == "lstsq" or plan(scene.problem, page.settings).scaled == ran.scaled
        meant = plan(scene.problem, replace(now, **{name: getattr(page.settings, name)}))
    except InputError:
        return False
    if name == "alpha":
        return meant.alpha == ran.alpha
    return bool(np.allclose(meant.to_units(meant.start), ran.to_units(ran.start), 1e-9, 1e-12))


def meets(task: Task, page: Setup, scene: Scene) -> bool:
    if scene.refusal or unpinned(task, page, scene):
        return False
    return all(holds(condition, scene) for condition in task.goal)


def solution_text(task: Task) -> str:
    def said(name: str, value: object) -> str:
        value = tuple(value) if isinstance(value, list) else value
        if name == "step":
            return "run to the end" if value == "end" else f"go to step {value}"
        return f"{'α' if name == 'alpha' else name} = {spelled(value).replace(',', ', ')}"

    return "; ".join(said(*setting) for setting in task.solution.items())
