"""A network from the inside: its units, its weights, and the slopes that flow back."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import DataFit, Layer, Objective, Vector, quiet
from gdtui.lab.builder import Job
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Table
from gdtui.plots import ramps
from gdtui.plots.canvas import Canvas
from gdtui.plots.pens import BACKDROP, Pen, narrow
from gdtui.plots.picture import Picture, Space, heading
from gdtui.text import num
from gdtui.text.lines import Line, fit, shortened, width_of
from gdtui.text.palette import BAD, FAINT, ORANGE, SLOPE, WEIGHT
from gdtui.views.parts.backpropagation import backpropagation
from gdtui.views.parts.base import RunView
from gdtui.views.parts.ground import with_units

_POSITIVE, _NEGATIVE = Pen(WEIGHT, "+", "."), Pen(ORANGE, "-", ":")
_SHORTEST_WIRE = 6  # cells
_MOST_WIRES = 20  # between two layers; the heaviest are drawn
_LIGHTEST_WIRE = 0.1  # as a share of the heaviest


@dataclass(frozen=True)
class Column:
    """One layer as it is drawn: for each unit, words, then perhaps a tile, then more words."""

    title: str
    before: list[Line]
    after: list[Line]
    tile: int = 0  # its width

    @property
    def width(self) -> int:
        return max(map(width_of, self.before)) + self.tile + max(map(width_of, self.after))


class NetworkView(RunView):
    def applies(self, problem: Objective) -> bool:
        return isinstance(problem, DataFit) and bool(problem.model.hidden)

    def build(self, scene: Scene, job: Job) -> Scene:
        return super().build(replace(scene, detail=_fit(scene).layers(scene.run.point)), job)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        return backpropagation(_fit(scene), scene.detail, width)[-rows:] * scene.shows("arithmetic")

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        rows = [
            [name, num(layer.biases[unit], 4), num(_flow(layer)[unit], 3), _state(layer, unit)]
            for layer in scene.detail[:-1]
            for unit, name in enumerate(layer.units)
        ]
        bias = "scaled bias" if scene.run.plan.scaled else "bias"
        return [*super().tables(scene, 0), [["unit", bias, "mean |slope|", ""], *rows]]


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
    return [(f"{text:>5} ", _NEGATIVE.style if text[0] == "-" else WEIGHT) for text in texts]


def _columns(layers: list[Layer], space: Space, tile: int, detail: int) -> list[Column]:
    """More `detail` adds the slopes, then tiles, then the weights out, then the weights in."""
    rows, back = max(space.height - 1, 1), narrow("◀", "<")

    def names(words: tuple[str, ...]) -> list[Line]:
        return [[(shortened(word, max(space.width // 7, 3)), "bold")] for word in words[:rows]]

    inputs = names(layers[0].inputs)
    columns = [Column("in", inputs, [[(" ", "")]] * len(inputs))]
    for layer, following in zip(layers, [*layers[1:], None], strict=True):
        before, after, flow = [], [], _flow(layer)
        for unit, name in enumerate(names(layer.units)):
            lone = following is not None and len(following.units) == 1
            few = following is not None and len(layer.inputs) <= 3
            state = _state(layer, unit) if following else ""
            before.append(
                [
                    (" ", ""),
                    *_weights(layer.weights[unit] if few and detail > 3 else flow[:0]),
                    *name,
                ]
            )
            slope = (
                f" {back}{flow[unit]:.3f}"
                if 1e-3 <= flow[unit] < 10
                else f" {back}{num(flow[unit], 1)}"
            )
            words: Line = [(f"{slope:7}", SLOPE)] * (detail > (0 if following else 2))
            words += [(f" {state[: 9 if detail > 2 else 4 + (state[:1] == '=') * 2]}", BAD)] * bool(
                state
            )
            out = following.weights[:, unit] if following and lone and detail > 2 else flow[:0]
            after.append([*words, (" ", ""), *_weights(out)])
        hidden = (
            f"{len(before)} of {len(layer.units)}" if len(before) < len(layer.units) else "hidden"
        )
        columns.append(
            Column(
                hidden if following else "out",
                before,
                after,
                tile * (detail > 1 and bool(following)),
            )
        )
    return columns


def _spread(units: int, rows: int) -> NDArray[np.int64]:
    """The rows of evenly spaced units, in the middle of those below the heading."""
    apart = rows // units
    return 1 + (rows - apart * units) // 2 + (apart - 1) // 2 + apart * np.arange(units)


def _tiles(scene: Scene, size: tuple[int, int]) -> list[Vector]:
    """What each hidden unit gives over the range of the one or two features."""
    network, (wide, tall) = _fit(scene), size
    features = network.sample(1000).data.features
    low, high = features.min(axis=0), features.max(axis=0)
    axes = np.linspace(low[0], high[0], wide), np.linspace(high[-1], low[-1], tall)
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)[:, : features.shape[1]]
    layers = network.layers(scene.run.point, grid)[:-1]
    return [layer.activations.reshape(-1, tall, wide) for layer in layers]


def _wire(canvas: Canvas, weights: Vector, starts: Vector, ends: Vector) -> None:
    """The heaviest weights, as lines between cells, coloured by their signs."""
    sizes = np.nan_to_num(np.abs(weights[: len(ends), : len(starts)]))
    heaviest = np.argsort(-sizes, axis=None, kind="stable")[:_MOST_WIRES]
    to, source = np.unravel_index(
        heaviest[sizes.flat[heaviest] >= _LIGHTEST_WIRE * sizes.max()], sizes.shape
    )
    cells = np.stack([starts[source], ends[to], np.full((len(to), 2), np.nan)], axis=1)
    shares = cells / np.maximum(np.array(canvas.size) - 1, 1) * (1, -1) + (0, 1)
    for pen, sign in ((BACKDROP, 0), (_NEGATIVE, -1), (_POSITIVE, 1)):
        own = np.sign(weights[to, source]) == sign
        if own.any():
            canvas.stroke(shares[own].reshape(-1, 2), pen)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    layers: list[Layer] = scene.detail
    rows, canvas = space.height - 1, Canvas(space, space.width)
    tall = min(max(rows // max(_fit(scene).model.hidden), 1), 4)
    has_tiles = tall > 1 and space.look.fills and len(_fit(scene).data.feature_names) <= 2
    for detail in range(4, -1, -1):
        columns = _columns(layers, space, (2 * tall + 3) * has_tiles, detail)
        gap = (space.width - 1 - sum(column.width for column in columns)) // len(layers)
        if gap >= _SHORTEST_WIRE:
            break
    lefts = np.cumsum([1, *(column.width + max(gap, 0) for column in columns[:-1])]).tolist()
    places = [_spread(len(column.before), rows) for column in columns]
    for index, (left, right) in enumerate(pairwise(lefts)):
        starts = np.c_[np.full(len(places[index]), left + columns[index].width), places[index]]
        ends = np.c_[np.full(len(places[index + 1]), right - 1), places[index + 1]]
        _wire(canvas, layers[index].weights, starts, ends)
    canvas.fill = np.zeros((2 * space.height, space.width), np.int32)
    tiles = _tiles(scene, (columns[1].tile - 1, 2 * tall - 1)) if columns[1].tile else []
    for index, (column, left) in enumerate(zip(columns, lefts, strict=True)):
        middle = left + max(map(width_of, column.before))
        canvas.write(left + (column.width - len(column.title)) // 2, 0, [(column.title, FAINT)])
        for unit, row in enumerate(places[index].tolist()):
            canvas.write(left, row, column.before[unit])
            canvas.write(
                middle + column.tile,
                row,
                fit(column.after[unit], left + column.width - middle - column.tile),
            )
            if column.tile:
                pixels, top = (
                    _coloured(tiles[index - 1][unit], space),
                    2 * max(row - (tall - 1) // 2, 1),
                )
                area = canvas.fill[top : top + len(pixels), middle + 1 : middle + column.tile]
                area[...] = pixels[: area.shape[0], : area.shape[1]]
    title = space.title(with_units(scene, "The network"))
    keys = [_POSITIVE.key("weight > 0", True), _NEGATIVE.key("< 0", True)]
    footer: Line = [(f"{narrow('◀', '<')} mean size of the slope that flows back", SLOPE)]
    top_border, _ = heading(title, keys, space.border_room)
    return Picture(
        title,
        canvas.rows(),
        top_border,
        footer * (detail > 0 and width_of(footer) <= space.border_room),
    )


def _coloured(outputs: Vector, space: Space) -> Vector:
    """Blue where the unit gives more than 0 and amber where less, deeper for more."""
    colours, sizes = ramps.chances(space.look), np.abs(outputs) / max(np.abs(outputs).max(), 1)
    shades: Vector = colours[(outputs < 0).astype(int), ramps.steps_of(sizes, colours.shape[1])]
    return shades


VIEW = NetworkView()
