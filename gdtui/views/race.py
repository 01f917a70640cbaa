"""Several methods at once, from one start."""

from dataclasses import replace

from gdtui.errors import InputError
from gdtui.lab.builder import Job, with_same_scaling
from gdtui.lab.lab import FIRST_METHODS, Lab
from gdtui.lab.scene import Scene
from gdtui.methods import METHODS
from gdtui.settings import Settings
from gdtui.views.parts.rivals import RivalsView


class RaceView(RivalsView):
    sets_method = True

    def build(self, scene: Scene, job: Job) -> Scene:
        rivals = []
        for racer in _named(scene) if scene.setup.race else _usual(scene):
            try:
                rivals.append(job.rival(METHODS.title(racer.method), racer, scene.setup.step))
            except InputError:
                # A method that cannot take this problem is left out, unless it was asked for.
                if scene.setup.race:
                    raise
        return replace(scene, rivals=tuple(rivals))

    def nudge(self, lab: Lab, direction: int) -> None:
        if lab.setup.race:
            raise InputError("Each method in this race has its own α. Change them in the race.")
        super().nudge(lab, direction)


def _named(scene: Scene) -> list[Settings]:
    own = with_same_scaling(scene)
    return [replace(own, method=method, alpha=alpha) for method, alpha in scene.setup.race]


def _usual(scene: Scene) -> list[Settings]:
    """The first three methods and the scene's own. Only a method that was given a rate keeps it."""
    own, ghost = with_same_scaling(scene), scene.setup.ghost
    racers = []
    for method in dict.fromkeys([*FIRST_METHODS, own.method]):
        given = next((s for s in (own, ghost) if s and s.method == method), None)
        alpha, decay = (given.alpha, given.decay) if given else (None, 0.0)
        racers.append(replace(own, method=method, alpha=alpha, decay=decay))
    return racers


VIEW = RaceView()
