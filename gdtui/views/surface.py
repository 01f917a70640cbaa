"""The loss of two parameters in three dimensions, with the path on it."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.lab.lab import Lab
from gdtui.lab.sample import surface, surface_work
from gdtui.lab.scene import Scene
from gdtui.lab.setup import TILTS, Setup
from gdtui.lab.view import Pane, Pointer, ViewKey
from gdtui.plots import field, ink
from gdtui.plots.pens import BACKDROP, HERE, RUN
from gdtui.plots.picture import Picture, Space, heading
from gdtui.plots.relief import Relief, best_turn
from gdtui.text import num
from gdtui.text.lines import Line, width_of
from gdtui.text.palette import FAINT, WEIGHT
from gdtui.views.contours import BOTTOM, GHOST_PATH, START, ContoursView
from gdtui.views.parts.backdrop import backdrop, kept
from gdtui.views.parts.base import ARROWS
from gdtui.views.parts.ground import path_of, with_units

_GRID = 65
_TURN_A_KEY, _TILT_A_KEY = 15, 10  # degrees
_TURN_A_COLUMN, _TILT_A_ROW = 3, 4
# Where the highest ground is this many times higher than the median, heights are compressed.
_STEEP = 12
_LONGEST_PIECE = 0.06  # of the ground's width; a longer step is cut up so that it hugs the ground
_MOST_PIECES = 600


@dataclass(frozen=True)
class Terrain:
    heights: Vector  # from 0 to 1
    low: float
    high: float
    log: bool
    turn: float  # in degrees, to the side from which it is seen best


class SurfaceView(ContoursView):
    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, _drag)

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        def turn(lab: Lab, key: str) -> None:
            tilts, way = ARROWS[key]
            _turn(lab, *((0, way * _TILT_A_KEY) if tilts else (way * _TURN_A_KEY, 0)))

        return super().keys(scene) or (ViewKey(tuple(ARROWS), "arrows", "turn", turn),)


def _turn(lab: Lab, turn: float, tilt: float) -> None:
    tilt = min(max(lab.setup.tilt + tilt, TILTS[0]), TILTS[1])
    lab.show(turn=(lab.setup.turn + turn) % 360, tilt=tilt)


def _drag(lab: Lab, picture: Picture, pointer: Pointer) -> None:
    if pointer.across or pointer.down:
        _turn(lab, pointer.across * _TURN_A_COLUMN, pointer.down * _TILT_A_ROW)


def _terrain(scene: Scene) -> Terrain:
    plan, (left, right, near, far) = scene.run.plan, scene.window
    xs, ys = np.linspace(left, right, _GRID), np.linspace(near, far, _GRID)
    losses = field.on_grid(lambda points: surface(plan, points), xs, ys, surface_work(plan))
    known = np.append(losses[np.isfinite(losses)], scene.run.losses[0].clip(-1e300, 1e300))
    low, middle, high = float(known.min()), float(np.median(known)), float(known.max())
    rises, top = losses - low, high - low
    if log := top > _STEEP * (middle - low) > 0:
        rises = np.log1p(rises / (middle - low) * _STEEP)
        top = np.log1p(top / (middle - low) * _STEEP)
    heights = rises / (top or 1)
    start = complex(_on_ground(scene, plan.start[None])[0])
    return Terrain(heights, low, high, log, best_turn(heights, Setup.tilt, far=start))


def _relief(scene: Scene, space: Space, terrain: Terrain) -> Relief:
    relief = Relief(space, terrain.heights, terrain.turn + scene.setup.turn, scene.setup.tilt)
    if space.look.fills:
        relief.shade()
    else:
        relief.wire()
    return relief


def _on_ground(scene: Scene, points: Vector) -> Vector:
    """As complex numbers on a ground that runs from −1 to 1 both ways."""
    low, high = np.array(scene.window[::2]), np.array(scene.window[1::2])
    shares = ((points - low) / (high - low)).clip(-1e3, 1e3)
    ground: Vector = (2 * shares - 1) @ np.array([1, 1j])
    return ground


def _draped(ground: Vector) -> Vector:
    lengths = np.abs(np.diff(ground)).clip(max=3)
    pieces = np.ceil(lengths / max(2 * _LONGEST_PIECE, lengths.sum() / _MOST_PIECES)).clip(1)
    corners = np.append(0, pieces.cumsum())
    return np.interp(np.arange(corners[-1] + 1), corners, ground)


def _name_the_sides(relief: Relief, scene: Scene) -> None:
    """Each parameter's name stands outside the nearer of the two sides that it runs along."""
    for name, sides in zip(scene.problem.symbols, ([1j, -1j], [1, -1]), strict=True):
        middles = np.array(sides, complex)
        side = middles[relief.project(middles, np.zeros(2))[:, 1].argmin()]
        place = relief.project(np.array([1.3 * side]), np.nan_to_num(relief.height_at(side[None])))
        text: Line = [(name, WEIGHT)]
        (column, row), width = ink.snapped(np.nan_to_num(place), relief.size)[0], width_of(text)
        column -= width if place[0, 0] < 0.45 else 0 if place[0, 0] > 0.55 else width // 2
        relief.write(int(column), relief.size[1] - 1 - int(row), text)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    ground, setup = scene.run.plan.space, scene.setup
    terrain = kept(ground, ("terrain", scene.window), lambda: _terrain(scene))
    key = ("surface", scene.window, space, setup.turn, setup.tilt)
    relief = backdrop(ground, key, lambda: _relief(scene, space, terrain))
    _name_the_sides(relief, scene)
    keys = []
    if scene.ghost:
        relief.lay_on_ground(
            _draped(_on_ground(scene, path_of(scene.ghost, scene))), GHOST_PATH, None
        )
        keys.append(GHOST_PATH.key(scene.ghost_label, line=True))
    path = _on_ground(scene, path_of(scene.run, scene))
    relief.lay_on_ground(_draped(path), RUN, behind=BACKDROP)
    marks = [(path[:1], START), (path[-1:], HERE)]
    if scene.home.bottom is not None:
        marks.insert(0, (_on_ground(scene, scene.home.bottom[None]), BOTTOM))
        keys.append(BOTTOM.key("minimum"))
    for place, pen in marks:
        relief.stamp(*relief.cells(relief.project(place)), pen)
    first, second = scene.problem.symbols
    scale = ", log heights" if terrain.log else ""
    names = f"Loss as a surface over {first} and {second}", "Loss as a surface", "Loss"
    title = space.title(with_units(scene, *(name + scale for name in names)))
    top, _ = heading(title, keys, space.border_room)
    footer: Line = [(f"heights from {num(terrain.low, 2)} to {num(terrain.high, 3)}", FAINT)]
    return Picture(title, relief.rows(), top, space.if_it_fits(footer))


VIEW = SurfaceView()
