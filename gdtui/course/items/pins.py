"""What a learner has changed on a task's page, and whether the task allows it."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError
from gdtui.lab.setup import Setup
from gdtui.settings import DEFINITIONS, RATE_SETTINGS, Settings, in_order, shapes_problem, spelled

if TYPE_CHECKING:
    from gdtui.lab.scene import Scene

_DATA_DEFAULTS = {"loss": "mse", "degree": 1, "cross": False}
_SAID_AS = {"alpha": "α", "scale": "scaling", "method": "the method", "start": "the start"}


def _given(first: Settings, second: Settings) -> list[str]:
    return in_order(first.given() | second.given())


def changes(page: Setup, now: Setup) -> str:
    """One try at a task, as in 'alpha=0.02 start=1,2'. Stepping and looking change nothing."""
    pairs = [(page, now, name) for name in ("problem", "angle", "gradient", "predict")]
    settings = [(page.settings, now.settings, name) for name in _given(page.settings, now.settings)]
    return " ".join(
        f"{name}={spelled(getattr(after, name))}"
        for before, after, name in [*pairs, *settings]
        if getattr(after, name) not in (getattr(before, name), None)
    )


def changed_pin(free: Collection[str], page: Setup, scene: "Scene") -> str | None:
    """The name of something that the task fixes and the learner has changed."""
    if scene.setup.problem != page.problem and "problem" not in free:
        return "the problem"
    fixed, now = page.settings, scene.setup.settings
    differs = [name for name in _given(fixed, now) if getattr(fixed, name) != getattr(now, name)]
    ignored = {*free, *now.idle(differs)} if differs else set()
    if "start" in free and not (scene.run.plan.uses_batches or now.holdout):
        ignored.add("seed")  # Then it only picks a random start.
    for name in differs:
        if name not in ignored and not _same_in_effect(name, page.settings, scene):
            return _SAID_AS.get(name, f"the {name.replace('_', ' ')} setting")
    return None


def _same_in_effect(name: str, fixed: Settings, scene: "Scene") -> bool:
    """A setting can be spelled out, or belong to another method, and change nothing."""
    import numpy as np

    from gdtui.engine import plan

    ran, now = scene.run.plan, scene.setup.settings
    value, pinned = getattr(now, name), getattr(fixed, name)
    if name in RATE_SETTINGS and now.method != fixed.method:
        return name in ("alpha", "decay") or value == DEFINITIONS[name].default
    if shapes_problem(name):
        return {value, pinned} == {None, _DATA_DEFAULTS.get(name)}
    if name == "seed" and (ran.uses_batches or now.holdout):
        return False
    try:
        if name == "scale":
            return not ran.method.has_rate or plan(scene.problem, fixed).scaled == ran.scaled
        meant = plan(scene.problem, now.replaced(**{name: pinned}))
    except InputError:
        return False
    if name in ("start", "seed"):
        return bool(np.allclose(meant.to_units(meant.start), ran.to_units(ran.start), 1e-9, 1e-12))
    return bool(getattr(meant.resolved, name) == getattr(ran.resolved, name))
