"""A scene as the command line that gives it."""

import shlex
from dataclasses import replace

from gdtui.common.errors import InputError
from gdtui.inputs.sources import InMemory, path_from, source_path
from gdtui.lab.finishing import leaves_method_open
from gdtui.lab.scene import Scene
from gdtui.lab.setup import OWN_VIEWS, Setup
from gdtui.settings import Settings, flag_words, spelled

_USUAL = Setup()


def _arguments(scene: Scene, settings: Settings, command: str = "run") -> list[str]:
    """A lesson's paths start from its own folder, and a command's from the current one."""
    setup, problem = scene.setup, scene.setup.problem
    if setup.base:
        path = source_path(problem, setup.base)
        problem = str(path.absolute()) if path else problem
        if settings.test:
            settings = settings.replaced(test=str(path_from(settings.test, setup.base).absolute()))
    # `run` might choose another method for a table than the one that is meant.
    is_open = command == "run" and leaves_method_open(replace(setup, settings=settings, view=None))
    method = flag_words("method", settings.method) if is_open and scene.problem.rows else []
    return [problem, *method, *settings.flags()]


def fix_arguments(scene: Scene) -> list[str] | None:
    """What follows `gdtui run` in the command that takes the verdict's advice."""
    if not scene.verdict.fix:
        return None
    settings = scene.setup.settings
    if "method" in scene.verdict.fix:
        settings = scene.loaded.with_same_model(settings)
    return _arguments(scene, settings.changed(scene.verdict.fix))


def command_line(scene: Scene, command: str) -> str:
    """The `run` or `lab` command that gives what is on screen."""
    setup, settings = scene.setup, scene.setup.settings
    if isinstance(setup.problem, InMemory):
        raise InputError("This problem comes from a Python program, so no command line gives it.")
    extras = (
        ["--view", scene.view]
        if scene.viewer.comparison or (command == "lab" and setup.view)
        else []
    )
    if command == "lab":
        extras += ["--step", str(scene.step)] if scene.step else []
    elif not scene.finished:
        settings = _cut_short(scene)
    for name, view in {"predict": None, "log": None, "gap": None, **OWN_VIEWS}.items():
        value = getattr(setup, name)
        if value != getattr(_USUAL, name) and view in (None, scene.view):
            extras += flag_words(name, _racers(value) if name == "race" else value)
    return shlex.join(["gdtui", command, *_arguments(scene, settings, command), *extras])


def _racers(race: tuple[tuple[str, float | None], ...]) -> str:
    return ",".join(f"{name}:{spelled(alpha)}" if alpha else name for name, alpha in race)


def _cut_short(scene: Scene) -> Settings:
    """Settings that end at the playhead, unless that would change the schedule before it."""
    settings, plan, last = scene.setup.settings, scene.run.plan, max(scene.step - 1, 0)
    shorter = type(plan.step_size)(plan.resolved.replaced(steps=max(scene.step, 1)))
    if shorter.planned(last) != plan.step_size.planned(last):
        return settings
    return settings.changed({"steps": scene.step, "epochs": None})
