"""A landscape in three dimensions, seen from far away so that there is no perspective.

The ground runs from −1 to 1 both ways, and heights from 0 to 1. Each column of pixels looks along
one line over the ground, and each pixel shows the nearest place on that line at its own level.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.plots import ramps
from gdtui.plots.canvas import Canvas
from gdtui.plots.pens import BACKDROP, Pen
from gdtui.plots.picture import Space

Places = NDArray[Any]  # on the ground, as complex numbers

_TALLNESS = 1.25
_REACH = math.sqrt(2)  # from the middle of the ground to a corner
_ALONG = np.linspace(0, 1, 110)  # where each column samples the ground that it crosses
_LIGHT = np.array([-0.45, -0.35, 0.82])  # to the right, away from the eye, and up
_WIDEST = 1.7  # how much wider than true the ground may be drawn, to use a wide pane
_WIRES = 9
# None looks straight along an axis, from where the ground would seem flat.
_TURNS = [side + turn for side in range(0, 360, 90) for turn in (20, 45, 70)]


class Relief(Canvas):
    """`heights[i, j]` lies at the i-th place along the second axis and the j-th along the first."""

    def __init__(self, space: Space, heights: Vector, turn: float, tilt: float) -> None:
        super().__init__(space, space.width)
        self.heights = heights
        self._turn = complex(math.cos(math.radians(turn)), math.sin(math.radians(turn)))
        self._sine, self._cosine = math.sin(math.radians(tilt)), math.cos(math.radians(tilt))
        grid = np.linspace(-1, 1, len(heights))
        turned = (grid + 1j * grid[:, None]) * self._turn
        ups = turned.imag * self._sine + np.nan_to_num(heights) * _TALLNESS * self._cosine
        self._bottom, self._top = float(ups.min()), float(ups.max())
        true_width = (self._top - self._bottom) * space.width / (2 * space.height)
        self._half_width = max(_REACH, true_width / _WIDEST / 2)
        self._across = np.linspace(-self._half_width, self._half_width, space.width)
        self._look_along_columns()

    def height_at(self, ground: Places, table: Any = None) -> Vector:
        """Between the grid's points. NaN off the ground."""
        table, last = self.heights if table is None else table, len(self.heights) - 1
        across, up = ((np.nan_to_num(side) + 1) * last / 2 for side in (ground.real, ground.imag))
        j, i = across.clip(0, last - 1).astype(int), up.clip(0, last - 1).astype(int)
        across, up = across - j, up - i
        near = table[i, j] + across * (table[i, j + 1] - table[i, j])
        far = table[i + 1, j] + across * (table[i + 1, j + 1] - table[i + 1, j])
        on_ground = np.maximum(np.abs(ground.real), np.abs(ground.imag)) <= 1 + 1e-9
        return np.where(on_ground, near + up * (far - near), np.nan)

    def _level(self, depths: Any, heights: Vector) -> Vector:
        """How far up the canvas a place appears, as a share."""
        up: Vector = depths * self._sine + heights * _TALLNESS * self._cosine
        return (up - self._bottom) / (self._top - self._bottom)

    @quiet
    def _look_along_columns(self) -> None:
        cosine, sine = self._turn.real or 1e-12, self._turn.imag or 1e-12
        sides = np.array([[-1], [1]])
        first = (sides - self._across * cosine) / sine
        second = (sides + self._across * sine) / cosine
        near = np.maximum(first.min(axis=0), second.min(axis=0))
        far = np.minimum(first.max(axis=0), second.max(axis=0))
        self._depths = near[:, None] + np.where(far > near, far - near, np.nan)[:, None] * _ALONG
        self._ground = (self._across[:, None] + 1j * self._depths) / self._turn
        self._seen_heights = self.height_at(self._ground)
        levels = self._level(self._depths, self._seen_heights)
        # The span of levels that the ground covers between the eye and each depth.
        self._highest = np.fmax.accumulate(levels, axis=1)
        self._lowest = np.fmin.accumulate(levels, axis=1)

    @quiet
    def project(self, ground: Places, heights: Vector | None = None) -> Vector:
        heights = self.height_at(ground) if heights is None else heights
        turned = ground * self._turn
        across = (turned.real / self._half_width + 1) / 2
        return np.stack([across, self._level(turned.imag, heights)], axis=-1)

    @quiet
    def hidden(self, ground: Places) -> NDArray[np.bool_]:
        """Whether nearer ground stands in front of each place."""
        across, level = np.nan_to_num(self.project(ground)).T
        column = (across * (self.size[0] - 1)).round().clip(0, self.size[0] - 1).astype(int)
        near, far = self._depths[column, 0], self._depths[column, -1]
        along = np.nan_to_num(((ground * self._turn).imag - 0.1 - near) / (far - near))
        nearer = (along.clip(0, 1) * (len(_ALONG) - 1)).astype(int)
        slack = 0.5 / self.size[1]
        below_top = level < self._highest[column, nearer] - slack
        hidden: NDArray[np.bool_] = below_top & (level > self._lowest[column, nearer] + slack)
        return hidden

    @quiet
    def shade(self) -> None:
        rows = self.size[1]
        margin = 0.25 / max(rows - 1, 1)
        levels = np.linspace(1 + margin, -margin, 2 * rows)[:, None, None].astype(np.float32)
        highest, lowest = self._highest.astype(np.float32), self._lowest.astype(np.float32)
        covered = (highest >= levels) & (lowest <= levels)
        place = np.arange(self.size[0]), covered.argmax(axis=2)
        ground, heights = self._ground[place], self._seen_heights[place]
        up, across = np.gradient(self.heights * _TALLNESS, 2 / (len(self.heights) - 1))
        slope = (self.height_at(ground, across) + 1j * self.height_at(ground, up)) * self._turn
        facing = _LIGHT[2] - _LIGHT[0] * slope.real - _LIGHT[1] * slope.imag
        light = 0.2 + 0.8 * (facing / np.hypot(1, np.abs(slope))).clip(0) ** 1.5
        underside = self._level(self._depths[place], heights) < highest[place] - 1e-6
        colours = ramps.relief(self.space.look)
        tone = ramps.steps_of(heights.clip(0) ** 0.7, colours.shape[0])
        shade = ramps.steps_of(np.where(underside, 0.12 + 0.3 * light, light), colours.shape[1])
        self.fill = np.where(covered[:, :, -1], colours[tone, shade], 0)

    def wire(self) -> None:
        """A net of lines over the ground, for terminals that cannot shade it."""
        wires = min(max(self.size[1] // 2, 5), _WIRES) | 1
        along = np.append(np.linspace(-1, 1, 33), np.nan)
        lines = (np.linspace(-1, 1, wires)[:, None] + 1j * along).ravel()
        self.lay_on_ground(np.append(lines, 1j * lines), BACKDROP, None)

    def lay_on_ground(self, ground: Places, pen: Pen, behind: Pen | None) -> None:
        """A line on the ground. What nearer ground hides is drawn with `behind`, or not at all."""
        shares, hidden = self.project(ground), self.hidden(ground)[:, None]
        if behind and hidden.any():
            self.stroke(shares, behind)
        self.stroke(np.where(hidden, np.nan, shares), pen)


@quiet
def best_turn(heights: Vector, tilt: float, far: complex) -> float:
    """The turn that looks in over a low wall, hides little ground, and has `far` at the back."""
    grid = np.linspace(-1, 1, len(heights))
    places = (grid + 1j * grid[:, None])[::2, ::2].ravel()
    lowness = 1.5 - np.nan_to_num(heights, nan=1)[::2, ::2].ravel()

    def fault(turn: int) -> float:
        relief, way = Relief(Space(32, 32), heights, turn, tilt), np.exp(1j * math.radians(turn))
        wall = np.nan_to_num(relief.height_at(np.array([-1j / way])))[0]
        depth = np.clip((far * way).imag, -1, 1)
        return float(np.mean(relief.hidden(places) * lowness) + 0.3 * wall - 0.01 * depth)

    return min(_TURNS, key=fault)
