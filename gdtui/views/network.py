"""A network from the inside: its units, its weights, and the slopes that flow back."""

from dataclasses import replace

import numpy as np

from gdtui.engine import DataFit, Layer, Problem, Vector, layers_of, quiet
from gdtui.lab.builder import Job
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Table
from gdtui.plots import ramps
from gdtui.plots.canvas import Codes
from gdtui.plots.diagram import (
    NEGATIVE,
    POSITIVE,
    DiagramColumn,
    DiagramNode,
    diagram,
    rows_for_nodes,
    wire_length,
)
from gdtui.plots.pens import narrow
from gdtui.plots.picture import Picture, Space, heading
from gdtui.text import num
from gdtui.text.lines import Line, shortened_name
from gdtui.text.palette import BAD, SLOPE
from gdtui.views.parts.backpropagation import backpropagation
from gdtui.views.parts.base import RunView
from gdtui.views.parts.ground import with_units
from gdtui.views.parts.rows import drawn_rows

# What stands beside each unit. The last are given up first when the pane is narrow.
_DETAILS = ("slopes", "tiles", "weights out", "weights in")
_SHORTEST_WIRE = 5  # cells
_MOST_WEIGHTS_IN = 3
_MOST_UNITS_PRINTED = 16  # of each layer
_TALLEST_TILE = 4  # rows


class NetworkView(RunView):
    needs = "a network, from --model network"

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit) and bool(problem.model.hidden)

    def build(self, scene: Scene, job: Job) -> Scene:
        return super().build(replace(scene, detail=layers_of(_fit(scene), scene.run.point)), job)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        if not scene.shows("arithmetic"):
            return []
        return backpropagation(_fit(scene), scene.detail, width)[-rows:]

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        rows = [
            [name, num(layer.biases[unit], 4), num(_flow(layer)[unit], 3), _state(layer, unit)]
            for layer in scene.detail[:-1]
            for unit, name in enumerate(layer.units[:_MOST_UNITS_PRINTED])
        ]
        bias = "scaled bias" if scene.run.plan.scaled else "bias"
        units = sum(len(layer.units) for layer in scene.detail[:-1])
        heading = "unit" if len(rows) == units else f"{len(rows)} of {units:,} units"
        return [*super().tables(scene, 0), [[heading, bias, "mean |slope|", ""], *rows]]


def _fit(scene: Scene) -> DataFit:
    assert isinstance(scene.run.plan.space, DataFit)
    return scene.run.plan.space


def _flow(layer: Layer) -> Vector:
    """The size of the slope that reaches each unit. Each row's is already divided by the rows."""
    assert layer.slopes is not None
    sizes: Vector = np.abs(layer.slopes).sum(axis=1)
    return sizes


def _state(layer: Layer, unit: int) -> str:
    assert layer.dead is not None and layer.saturated is not None and layer.twin
    if layer.dead[unit] or layer.saturated[unit]:
        return "dead" if layer.dead[unit] else "saturated"
    return "" if layer.twin[unit] == unit else f"= {layer.units[layer.twin[unit]]}"


def _weights(values: Vector) -> Line:
    texts = [f"{value:+.2f}" if abs(value) < 10 else num(value, 2) for value in values.tolist()]
    return [(f"{text:>5} ", (NEGATIVE if text[0] == "-" else POSITIVE).style) for text in texts]


def _slope(size: float) -> Line:
    text = f"{size:.3f}" if 1e-3 <= size < 10 else num(size, 1)
    return [(f" {narrow('◀', '<')}{text:5}", SLOPE)]


def _tiles(scene: Scene, space: Space) -> list[Codes]:
    """For each hidden layer, what each unit gives over the range of the one or two features."""
    network, features = _fit(scene), drawn_rows(scene).data.features
    rows = min(rows_for_nodes(space) // max(network.model.hidden), _TALLEST_TILE)
    if rows < 2 or features.shape[1] > 2 or not space.look.fills:
        return []
    low, high, size = features.min(axis=0), features.max(axis=0), (2 * rows - 1, 2 * rows + 2)
    axes = np.linspace(low[0], high[0], size[1]), np.linspace(high[-1], low[-1], size[0])
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)[:, : features.shape[1]]
    colours, tiles = ramps.chances(space.look), []
    for layer in layers_of(network, scene.run.point, grid)[:-1]:
        # Blue where a unit gives more than 0 and amber where less, deeper for more.
        outputs = layer.activations
        sizes = np.abs(outputs) / np.abs(outputs).max(axis=1, keepdims=True, initial=1)
        shades = colours[(outputs < 0).astype(int), ramps.steps_of(sizes, colours.shape[1])]
        tiles.append(shades.reshape(-1, *size))
    return tiles


def _columns(
    layers: list[Layer], tiles: list[Codes], space: Space, details: tuple[str, ...]
) -> list[DiagramColumn]:
    def names(words: tuple[str, ...]) -> list[Line]:
        shown = words[: rows_for_nodes(space)]
        return [[(shortened_name(word, max(space.width // 7, 3)), "bold")] for word in shown]

    def hidden_unit(index: int, unit: int, name: Line) -> DiagramNode:
        layer, outgoing = layers[index], layers[index + 1].weights[:, unit]
        if "weights in" in details and len(layer.inputs) <= _MOST_WEIGHTS_IN:
            name = _weights(layer.weights[unit]) + name
        after = _slope(flows[index][unit]) if "slopes" in details else []
        if "weights out" in details and len(outgoing) == 1:
            after += [(" ", ""), *_weights(outgoing)]
        if state := _state(layer, unit):
            after += [(f" {state}", BAD)]
        return DiagramNode(
            name, after, tiles[index][unit] if tiles and "tiles" in details else None
        )

    flows = [_flow(layer) for layer in layers]
    columns = [DiagramColumn("in", [*map(DiagramNode, names(layers[0].inputs))])]
    for index, layer in enumerate(layers[:-1]):
        nodes = [hidden_unit(index, *named) for named in enumerate(names(layer.units))]
        title = (
            "hidden" if len(nodes) == len(layer.units) else f"{len(nodes)} of {len(layer.units)}"
        )
        columns.append(DiagramColumn(title, nodes))
    outputs = zip(names(layers[-1].units), flows[-1], strict=False)
    nodes = [
        DiagramNode(name, _slope(size) if "weights out" in details else [])
        for name, size in outputs
    ]
    return [*columns, DiagramColumn("out", nodes)]


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    layers, tiles = scene.detail, _tiles(scene, space)
    for kept in reversed(range(len(_DETAILS) + 1)):
        columns = _columns(layers, tiles, space, _DETAILS[:kept])
        if wire_length(space, columns) >= _SHORTEST_WIRE:
            break
    canvas = diagram(space, columns, [layer.weights for layer in layers])
    title = space.title(with_units(scene, "The network"))
    keys = [POSITIVE.key("weight > 0", line=True), NEGATIVE.key("< 0", line=True)]
    footer: Line = [(f"{narrow('◀', '<')} mean size of the slope that flows back", SLOPE)]
    footer = space.if_it_fits(footer) if kept else []
    return Picture(title, canvas.rows(), heading(title, keys, space.border_room)[0], footer)


VIEW = NetworkView()
