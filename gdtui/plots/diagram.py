"""Columns of labelled nodes, with weighted wires from each column to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gdtui.engine import Vector
from gdtui.plots.canvas import Canvas, Codes
from gdtui.plots.pens import BACKDROP, Pen
from gdtui.plots.picture import Space
from gdtui.text.lines import Line, width_of
from gdtui.text.palette import FAINT, ORANGE, WEIGHT

POSITIVE, NEGATIVE = Pen(WEIGHT, "+", "."), Pen(ORANGE, "-", ":")

_MOST_WIRES = 20  # between two columns; the heaviest are drawn
_LIGHTEST_WIRE = 0.1  # as a share of the heaviest


@dataclass(frozen=True)
class DiagramNode:
    before: Line
    after: Line = field(default_factory=list)
    tile: Codes | None = None  # a small filled picture between the two


@dataclass(frozen=True)
class DiagramColumn:
    title: str
    nodes: Sequence[DiagramNode]

    @cached_property
    def widths(self) -> tuple[int, int, int]:
        """Of the words before, the tiles with a space before them, and the words after."""
        tile = self.nodes[0].tile
        return (
            max(width_of(node.before) for node in self.nodes),
            0 if tile is None else tile.shape[1] + 1,
            max(width_of(node.after) for node in self.nodes),
        )


def rows_for_nodes(space: Space) -> int:
    return space.height - 1


def wire_length(space: Space, columns: Sequence[DiagramColumn]) -> int:
    """The cells that are left between two columns. Each column has a space at either side."""
    return (space.width - sum(sum(column.widths) + 2 for column in columns)) // (len(columns) - 1)


def diagram(space: Space, columns: Sequence[DiagramColumn], weights: Sequence[Vector]) -> Canvas:
    """`weights[k][i, j]` leads from node j of column k to node i of the next."""
    canvas, gap = Canvas(space, space.width), max(wire_length(space, columns), 0)
    canvas.fill = np.zeros((2 * space.height, space.width), np.int32)
    lefts = np.cumsum([1, *(sum(column.widths) + 2 + gap for column in columns[:-1])]).tolist()
    rows = [_spread(len(column.nodes), rows_for_nodes(space)) for column in columns]
    for index, matrix in enumerate(weights):
        starts = [(lefts[index] + sum(columns[index].widths) + 1, row) for row in rows[index]]
        ends = [(lefts[index + 1] - 2, row) for row in rows[index + 1]]
        _wire(canvas, matrix[: len(ends), : len(starts)], np.array(starts), np.array(ends))
    for column, left, own_rows in zip(columns, lefts, rows, strict=True):
        before, tile, _ = column.widths
        middle = left + (sum(column.widths) - len(column.title)) // 2
        canvas.write(middle, 0, [(column.title, FAINT)])
        for node, row in zip(column.nodes, own_rows, strict=True):
            canvas.write(left, row, node.before)
            canvas.write(left + before + tile, row, node.after)
            if node.tile is not None:
                top = 2 * (row - len(node.tile) // 4)
                area = canvas.fill[top : top + len(node.tile), left + before + 1 :][:, : tile - 1]
                area[...] = node.tile[: area.shape[0], : area.shape[1]]
    return canvas


def _spread(nodes: int, rows: int) -> list[int]:
    """The rows of evenly spaced nodes, in the middle of those below the titles."""
    apart = rows // nodes
    first = 1 + (rows - apart * nodes) // 2 + (apart - 1) // 2
    return [first + apart * index for index in range(nodes)]


def _wire(canvas: Canvas, weights: Vector, starts: Vector, ends: Vector) -> None:
    """The heaviest weights, as lines between cells, coloured by their signs."""
    sizes = np.nan_to_num(np.abs(weights))
    heaviest = np.argsort(-sizes, axis=None, kind="stable")[:_MOST_WIRES]
    heaviest = heaviest[sizes.flat[heaviest] >= _LIGHTEST_WIRE * sizes.max()]
    to, source = np.unravel_index(heaviest, sizes.shape)
    cells = np.stack([starts[source], ends[to], np.full((len(to), 2), np.nan)], axis=1)
    shares = cells / np.maximum(np.array(canvas.size) - 1, 1) * (1, -1) + (0, 1)
    for pen, sign in ((BACKDROP, 0), (NEGATIVE, -1), (POSITIVE, 1)):
        if (own := np.sign(weights[to, source]) == sign).any():
            canvas.stroke(shares[own].reshape(-1, 2), pen)
