"""The parameters of a run as a table for print, summarised if they are many."""

import numpy as np

from gdtui.engine import DataFit
from gdtui.lab.scene import Scene
from gdtui.lab.view import Table
from gdtui.text import num

_MOST_LISTED = 50
_LARGEST_LISTED = 20
_SOME = "These are the {listed} largest of the {all:,} parameters. --json gives them all."
_SOME_SCALED = (
    "Of the {all:,} parameters, these {listed} are the largest on standardised features. "
    "--json gives them all."
)
_BY_LAYER = "The network has {all:,} parameters. --json gives them all."


def parameter_table(scene: Scene) -> tuple[Table, str | None]:
    """In the data's units, beside any scaled weights; and a sentence if it does not list all."""
    run, fit, size = scene.run, scene.problem, len(scene.problem.names)
    if size > _MOST_LISTED and isinstance(fit, DataFit) and fit.model.hidden:
        return _layers(scene, fit), _BY_LAYER.format(all=size)
    kinds = {"the data's units" if isinstance(fit, DataFit) else "value": run.params}
    kinds |= {"scaled": run.point} if run.plan.scaled else {}
    listed, sentence = np.arange(size), None
    if size > _MOST_LISTED:
        listed = np.argsort(-np.abs(fit.standardised.from_units(run.params)), kind="stable")[
            :_LARGEST_LISTED
        ]
        sentence = (_SOME_SCALED if fit.can_scale else _SOME).format(listed=len(listed), all=size)
    rows = ([fit.symbols[at], *(num(each[at], 10) for each in kinds.values())] for at in listed)
    return [["parameter", *kinds], *rows], sentence


def _layers(scene: Scene, fit: DataFit) -> Table:
    """One weight of a network means little, but the sizes in each layer show how it was trained."""
    kind = "scaled weight" if scene.run.plan.scaled else "weight"
    table = [["layer", "inputs", "units", f"mean |{kind}|", "largest"]]
    for number, layer in enumerate(fit.model.layers(scene.run.point), 1):
        sizes = np.abs(layer[:, 1:])
        units, inputs = sizes.shape
        table.append(
            [*map(str, (number, inputs, units)), num(sizes.mean(), 3), num(sizes.max(), 3)]
        )
    return table
