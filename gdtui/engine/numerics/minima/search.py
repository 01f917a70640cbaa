"""A careful search of a formula, which tells the verdict where a run ought to end."""

import math
from collections.abc import Iterator

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import EPSILON, Vector, length
from gdtui.engine.numerics.linalg.symmetric import Balanced
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.probe import (
    RUNGS,
    Rays,
    along_crease,
    basin_width,
    classify,
    compass,
    hole_at_zero,
    is_pointed,
    loss_noise,
    scatter,
)
from gdtui.engine.numerics.problems.problem import Problem

FAR_AWAY = 1e100
MOST_REMEMBERED = 16
CLOSE_RUNGS = np.sort(np.append(RUNGS, np.arange(6.5, 40)))  # Doubling could miss a small rise.
FEW_RUNGS = RUNGS[(RUNGS > 0.002) & (RUNGS <= 8)]


def search(
    problem: Problem, start: Vector, on_progress: ProgressCallback, effort: int = 240
) -> Minimum:
    """Go downhill from `start`, never over a rise, for as long as that is possible."""
    known: list[Minimum] = problem.remember("minima", list)
    w, loss = _straight_down(problem, start)
    examinations = 0
    for move in range(effort):
        if move > 16:
            on_progress("Looking for the minimum", move / effort)
        size = length(w)
        if loss == -math.inf or (move and size > max(FAR_AWAY, 1e6 * length(start))):
            return Minimum("endless", w, loss)
        for minimum in known:
            if (np.abs(w - minimum.point) <= 1e-7 * np.abs(minimum.point)).all():
                return minimum
        for axis, value in enumerate(w.tolist()):
            if 0 < abs(value) <= 1e-6 * length(start) and (hole := hole_at_zero(problem, w, axis)):
                return Minimum(hole, w, loss if hole == "edge" else -math.inf)
        way = newton_way(problem, w)[None]
        if problem.rows:  # Each loss is costly, and a few rungs are usually enough.
            rays = Rays.cast(problem, w, loss, 1e-9 * abs(loss), way, FEW_RUNGS)
            if rays.loss < loss and rays.rungs[0] < len(FEW_RUNGS):
                w, loss = rays.lowest, rays.loss
                continue
        noise = loss_noise(problem, w, loss)
        rays = Rays.cast(problem, w, loss, noise, way, CLOSE_RUNGS)
        # Short moves that go on and on may be a zigzag across a crease, which _examine follows.
        zigzag = move > 16 and move % 8 == 0 and length(rays.lowest - w) < 1e-3 * size
        if rays.loss < loss and not zigzag:
            w, loss = _ease_inwards(problem, w, loss, rays)
            w, loss = _snap_to_zero(problem, w, loss, max(size, length(start)))
            continue
        found = _examine(problem, *_polish(problem, w, loss + noise, max(size, length(start))))
        if found.kind != "unknown":
            if found.exists and found.unique:
                known[:] = [found, *known[:MOST_REMEMBERED]]
            return found
        w, loss, examinations = found.point, found.loss, examinations + 1
        if examinations > effort // 8:  # each costs many moves
            break
    return Minimum("unknown", w, loss)


def _straight_down(problem: Problem, w: Vector) -> tuple[Vector, float]:
    """Beside a valley of minima, as in x²y², Newton's steps would slide along it as well."""
    loss, gradient = problem.evaluate(w)
    for _ in range(4):
        way = gradient / length(gradient)
        point = w - gradient / (way @ problem.hessian(w) @ way)
        lower, slope = problem.evaluate(point)
        near = length(point - w) < 0.1 * length(w)
        if not (near and lower <= loss and length(slope) < 0.1 * length(gradient)):
            break
        w, loss = _snap_to_zero(problem, point, lower, length(w))
        gradient = problem.evaluate(w)[1]
    return w, loss


def newton_way(problem: Problem, w: Vector) -> Vector:
    """Newton's step with every curvature made positive, so that it points downhill."""
    gradient, hessian = problem.evaluate(w)[1], Balanced.of(problem.hessian(w))
    if hessian is None or hessian.rounding == 0:
        return -gradient / (length(gradient) or 1.0) * (length(w) or 1.0)
    curvatures = np.maximum(np.abs(hessian.values), hessian.rounding)
    slopes = gradient / hessian.sizes @ hessian.vectors
    return hessian.vectors @ (-slopes / curvatures) / hessian.sizes


def _ease_inwards(problem: Problem, w: Vector, loss: float, rays: Rays) -> tuple[Vector, float]:
    """A formula's detail is mostly near 0, and a long stride from afar could step right over it."""
    move, size = rays.lowest - w, length(w)
    longest = size * (0.5 if size < 1e4 else 0.99)
    if size > 2 and move @ w < 0 and length(move) > longest:
        part_way = w + move * (longest / length(move))
        if (lower := problem.evaluate(part_way)[0]) < loss:
            return part_way, lower
    return rays.lowest, rays.loss


def _snap_to_zero(problem: Problem, w: Vector, loss: float, size: float) -> tuple[Vector, float]:
    """Floats are so dense near 0 that a parameter bound for it would never arrive."""
    for axis, value in enumerate(w.tolist()):
        if 0 < abs(value) <= 1e-6 * size:
            snapped = w.copy()
            snapped[axis] = 0
            lower, slope = problem.evaluate(snapped)
            if lower <= loss and not abs(slope[axis]) > abs(problem.evaluate(w)[1][axis]):
                w, loss = snapped, lower
    return w, loss


def _polish(problem: Problem, w: Vector, ceiling: float, size: float) -> tuple[Vector, float]:
    """The loss pins a minimum to half the digits at best. The gradient finds the rest."""
    loss, gradient = problem.evaluate(w)
    for _ in range(60):
        way, before = newton_way(problem, w), w
        for multiple in (1, 3):
            point = before + multiple * way
            there, slope = problem.evaluate(point)
            if there <= ceiling and length(slope) < length(gradient):
                w, loss, gradient = point, there, slope
        if w is before:
            break
        w, loss = _snap_to_zero(problem, w, loss, size)
    return _with_exact_zeros(problem, w, max(ceiling, loss))


def _with_exact_zeros(problem: Problem, w: Vector, ceiling: float) -> tuple[Vector, float]:
    """Rounding may leave a best value of 0 at 1e-9, which no run could match to six digits."""
    loss, gradient = problem.evaluate(w)
    free = np.abs(w) > 1e-4 * max(length(w), 1.0)
    if not w[~free].any():
        return w, loss
    point = np.where(free, w, 0.0)
    hessian = problem.hessian(point)
    if not np.isfinite(hessian).all():
        return w, loss
    for _ in range(3 * bool(free.any())):
        slope = problem.evaluate(point)[1]
        point[free] -= np.linalg.lstsq(hessian[np.ix_(free, free)], slope[free])[0]
    there, slope = problem.evaluate(point)
    as_level = length(slope) <= length(gradient) + 4 * EPSILON * length(np.abs(hessian) @ np.abs(w))
    return (point, there) if there <= ceiling and as_level else (w, loss)


def _examine(problem: Problem, w: Vector, loss: float) -> Minimum:
    """What w is; or, as "unknown", a lower point from which to go on."""
    if pointed := is_pointed(problem, w):
        tip = w.round(7 - len(f"{length(w):.0f}")) + 0.0  # Typed formulas have round answers.
        w, loss = (tip, lower) if (lower := problem.loss(tip)) < loss else (w, loss)
    hessian = Balanced.of(problem.hessian(w))
    special = hessian.vectors.T / hessian.sizes if hessian else np.empty((0, len(w)))
    if len(w) > 1:
        special = np.vstack([special, along_crease(problem, w)])
    ways, noise = compass(w, special), loss_noise(problem, w, loss)
    rays = Rays.cast(problem, w, loss, noise, ways)
    if rays.loss < loss:
        return Minimum("unknown", *_down_the_line(problem, w, rays, noise))
    unique = True
    for point in _valley_floor(problem, w):
        there = problem.evaluate(point)[0]
        slack = noise + loss_noise(problem, point, there)
        if there < loss - slack:
            return Minimum("unknown", point, there)
        walls = problem.losses(w + length(point - w) * np.eye(len(w))).min() - loss
        unique = unique and not there <= loss + slack + 1e-20 * walls
    kind = classify(problem, w, loss, ways, rays)
    blur = np.minimum(hessian.blur(w), 1e-12 * length(w)) if hessian else 0.0
    if pointed:  # No derivative can polish a corner, so a 0 may be left as rounding.
        blur = np.maximum(blur, 64 * EPSILON * max(length(w), 1.0))
    return Minimum(
        kind, w, loss, blur, unique=unique, width=basin_width(problem, w, loss, noise, ways)
    )


def _down_the_line(problem: Problem, w: Vector, rays: Rays, noise: float) -> tuple[Vector, float]:
    """A ray's rungs straddle a kink. Casting again along its line closes in on it."""
    move = rays.lowest - w
    for _ in range(30):
        again = Rays.cast(problem, rays.lowest, rays.loss, noise, np.array([move, -move]))
        if not (again.loss < rays.loss and length(again.lowest - rays.lowest) < length(move)):
            break
        rays = again
    return rays.lowest, rays.loss


def _valley_floor(problem: Problem, w: Vector) -> Iterator[Vector]:
    """Points a little way along each direction without curvature, which may bend."""
    size, hessian = length(w) if length(w) > EPSILON**0.5 else 1.0, problem.hessian(w)
    if not hessian.any():  # as at the bottom of (x + y)⁴, whose valley shows only from beside it
        hessian = problem.hessian(w + 1e-3 * size * scatter(1, len(w))[0])
    if not np.isfinite(hessian).all():
        return
    values, ways = np.linalg.eigh(hessian)
    soft = np.abs(values) <= 1e-7 * np.abs(values).max()
    stiff_inverse = ways[:, ~soft] / values[~soft] @ ways[:, ~soft].T
    for way in ways.T[soft]:
        for distance in (0.03, -0.03):
            point = w + distance * size * way
            for _ in range(12):
                point = point - stiff_inverse @ problem.evaluate(point)[1]
            yield point


def level_point(problem: Problem, near: Vector, within: float) -> Vector | None:
    """A point of zero slope, of any kind, that Newton's method finds `within` a distance."""
    w, gradient, first = near, problem.evaluate(near)[1], math.inf
    for _ in range(60):
        if not gradient.any():
            return w
        hessian = Balanced.of(problem.hessian(w))
        if hessian is None or not hessian.can_solve(gradient):
            return None
        step = hessian.shortest_solution(gradient)
        if length(step) <= 1e-9 * within + 4 * EPSILON * length(w):
            return np.where(np.abs(w - step) <= 1e-8 * within, 0.0, w - step)
        first = first if first < math.inf else length(step)
        tries = [(w - times * step, problem.evaluate(w - times * step)[1]) for times in (1, 2, 3)]
        w, gradient = min(tries, key=lambda attempt: length(attempt[1]))
        if not length(w - near) <= min(within, 10 * first):
            return None
    return None
