"""What a learner has changed on a task's page, and whether the task allows it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gdtui.engine import plan
from gdtui.errors import InputError
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.settings import DATA_SETTINGS, DEFINITIONS, spelled

_DATA_DEFAULTS = {"loss": "mse", "degree": 1}
_SAID_AS = {"alpha": "α", "scale": "scaling", "method": "the method", "start": "the start"}


def changes(page: Setup, now: Setup) -> str:
    """One try at a task, as in 'alpha=0.02 start=1,2'. Stepping and looking change nothing."""
    pairs = [(page, now, name) for name in ("problem", "angle", "gradient", "predict")]
    settings = [(page.settings, now.settings, name) for name in DEFINITIONS]
    return " ".join(
        f"{name}={spelled(getattr(after, name))}"
        for before, after, name in [*pairs, *settings]
        if getattr(after, name) not in (getattr(before, name), None)
    )


def changed_pin(free: Collection[str], page: Setup, scene: Scene) -> str | None:
    """The name of something that the task fixes and the learner has changed."""
    if scene.setup.problem != page.problem and "problem" not in free:
        return "the problem"
    fixed, now = page.settings, scene.setup.settings
    # The seed only picks a random start, unless it shuffles rows.
    ignored = {*free, *now.idle(), *(() if now.method == "sgd" else ("seed",))}
    differs = [
        name
        for name in DEFINITIONS
        if name not in ignored and getattr(fixed, name) != getattr(now, name)
    ]
    for name in differs:
        if not _same_in_effect(name, page, scene):
            return _SAID_AS.get(name, f"the {name} setting")
    if now.start == "random" and "start" not in free and now.seed != fixed.seed:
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
