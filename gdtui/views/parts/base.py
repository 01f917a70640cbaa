"""What most views have in common: one run, its ghost and its loss curve."""

from dataclasses import replace

from gdtui.engine import DataFit
from gdtui.lab import captions, tables
from gdtui.lab.builder import Job
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Table, View, ViewKey
from gdtui.text import num, vector
from gdtui.text.lines import Line
from gdtui.text.palette import WEIGHT
from gdtui.views.parts.history import LOSS_PANE

ARROWS = {"left": (0, -1), "right": (0, 1), "down": (1, -1), "up": (1, 1)}


class RunView(View):
    def build(self, scene: Scene, job: Job) -> Scene:
        if not (ghost := scene.setup.ghost):
            return scene
        return replace(scene, ghost=job.run(ghost, max(scene.setup.ghost_step, scene.run.step)))

    def history(self, scene: Scene) -> Pane | None:
        return self.history_pane(scene) if scene.shows("chart") and scene.shows("loss") else None

    def history_pane(self, scene: Scene) -> Pane:
        return LOSS_PANE

    def caption(self, scene: Scene) -> str:
        return captions.problem_caption(scene)

    def status(self, scene: Scene) -> Line:
        return [(f"step {scene.step}", "bold"), *loss_and_point(scene)]

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        return tables.printed_steps(scene.run, parameters)

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        setup = scene.setup
        arrows = setup.arrows or ("point" if setup.settings.steps == 0 else "steps")
        return point_keys(scene) if arrows == "point" else ()


def loss_and_point(scene: Scene) -> Line:
    run = scene.run
    line = [(f"  loss {num(run.loss)}", "")] if scene.shows("loss") else []
    if len(run.point) <= 4 and not isinstance(scene.problem, DataFit):
        name, digits = (scene.problem.names[0], 6) if len(run.point) == 1 else ("at", 4)
        line.append((f"  {name} {vector(run.params, digits)}", WEIGHT))
    return line


def point_keys(scene: Scene) -> tuple[ViewKey, ...]:
    def move(lab: Lab, key: str) -> None:
        lab.move_start(*ARROWS[key])

    keys = tuple(ARROWS)[: len(scene.window)]
    return (ViewKey(keys, "arrows" if keys[2:] else "←/→", "move", move),) if keys else ()
