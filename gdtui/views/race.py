"""Several methods at once, from one start and on the same scaling."""

from dataclasses import replace

from gdtui.common.errors import InputError
from gdtui.engine import Problem
from gdtui.lab.builder import Job, with_same_scaling
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.lab.switching import FIRST_METHODS, with_method
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS
from gdtui.views.parts.rivals import RivalsView


class RaceView(RivalsView):
    sets_method = True

    def own_run(self, setup: Setup, problem: Problem) -> tuple[Settings, int]:
        return _named(setup, problem)[0] if setup.race else setup.settings, setup.step

    def refuse_idle(self, setup: Setup, problem: Problem) -> None:
        for method, alpha in setup.race:
            if alpha and "alpha" in (idle := setup.settings.replaced(method=method).idle()):
                raise InputError(f"--race gives {method} an α, which needs {idle['alpha']}.")
        if setup.settings.alpha and not _takes_alpha(setup):
            raise InputError("--alpha does nothing in this race. Write it like --race gd:0.1,adam.")

    def build(self, scene: Scene, job: Job) -> Scene:
        setup = scene.setup
        racers = _named(setup, job.problem) if setup.race else _usual(scene)
        rivals = (job.rival(METHODS.title(racer.method), racer, setup.step) for racer in racers)
        return replace(scene, rivals=tuple(rivals))

    def nudge(self, lab: Lab, direction: int) -> None:
        if lab.setup.race:
            raise InputError("Each method here has its own α. Press : and type race to change it.")
        super().nudge(lab, direction)


def _takes_alpha(setup: Setup) -> bool:
    return not setup.race or (setup.settings.method, None) in setup.race


def _named(setup: Setup, problem: Problem) -> list[Settings]:
    """Each takes the other settings that it has a use for. As for one run, an α means unscaled."""
    own = setup.settings
    alphas = [
        alpha or (own.alpha if method == own.method else None) for method, alpha in setup.race
    ]
    scale = not any(alphas) if own.scale is None and problem.can_scale else own.scale
    return [
        own.replaced(method=method, alpha=alpha, scale=scale)
        for (method, _), alpha in zip(setup.race, alphas, strict=True)
    ]


def _usual(scene: Scene) -> list[Settings]:
    """The first three methods and the scene's own. Only a method that was given a rate keeps it."""
    own, ghost = with_same_scaling(scene), scene.setup.ghost
    given = {settings.method: settings for settings in (ghost, own) if settings}
    return [
        with_method(own, method, given.get(method))
        for method in dict.fromkeys([*FIRST_METHODS, own.method])
        if not METHODS[method].refusal(scene.problem)
    ]


VIEW = RaceView()
