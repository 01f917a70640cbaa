"""Looking around a point of a formula, where derivatives cannot say what the point is.

They cannot at a kink (|x|), a flat minimum (x⁴), an inflection (x³) or a faded slope (eˣ).
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from gdtui.engine.core.arrays import EPSILON, Vector, length, lengths
from gdtui.engine.numerics.minima.minimum import Kind
from gdtui.engine.numerics.problems.problem import Problem

# Multiples of a direction. 3, 5 and 7 Newton steps land on the minima of x⁴, x⁶ and x⁸.
RUNGS = np.sort(np.append(2.0 ** np.arange(-100, 61), [0.75, 1.5, 3, 5, 7]))
_DISTANCES = np.array([1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-11])
_STENCIL = 1 + 1.1e-3 * np.arange(9)
_OFFSETS = (np.array([1, -1])[:, None, None] * _DISTANCES[:, None] * _STENCIL).reshape(-1, 1)


def loss_noise(problem: Problem, w: Vector, loss: float) -> float:
    """How much of a change in the loss near w could be rounding.

    Where terms cancel, as in eˣ − x − 1 near 0, that depends on their sizes and not on the loss.
    So it is measured: over points close together, high differences remove all but the rounding.
    """
    beside = w + _OFFSETS * scatter(1, len(w)) * max(length(w), 1.0)
    jittered = w * (1 + 20 * EPSILON * scatter(8, len(w)))
    changes = problem.losses(np.concatenate([jittered, beside])) - loss
    rises = changes[8:].reshape(2, len(_DISTANCES), -1)
    # The smaller of two sides, because a corner on one of them would pass for rounding.
    rounding = np.abs(np.diff(rises, 5)).max(axis=2).min(axis=0) / 2
    # Far up a steep side, the rounding is that of a much larger loss.
    near = np.abs(rises).max(axis=(0, 2)) < 1e7 * rounding
    noise = float(np.fmax.reduce(np.append(np.abs(changes[:8]), rounding[near])))
    return 8 * EPSILON * abs(loss) + (2 * noise if noise < np.inf else 0.0)


@dataclass(frozen=True, eq=False)
class Rays:
    """The loss along some directions from a point, each as far as its first rise."""

    lowest: Vector
    loss: float
    rungs: Vector  # how many rungs each direction went before it rose; all of them if it never did

    @classmethod
    def cast(
        cls,
        problem: Problem,
        w: Vector,
        loss: float,
        noise: float,
        ways: Vector,
        ladder: Vector = RUNGS,
    ) -> "Rays":
        points = w + ladder[:, None] * ways[:, None, :]
        losses = problem.losses(points.reshape(-1, len(w))).reshape(len(ways), -1)
        floor = np.minimum.accumulate(np.minimum(losses, loss), axis=1)
        open_so_far = np.logical_and.accumulate(losses <= floor + noise, axis=1)
        best = int(np.where(open_so_far, losses, np.inf).argmin())
        rungs = open_so_far.sum(axis=1)
        if open_so_far.flat[best] and losses.flat[best] < loss - noise:
            return cls(points.reshape(-1, len(w))[best], float(losses.flat[best]), rungs)
        return cls(w, loss, rungs)


@cache
def scatter(count: int, n: int) -> Vector:
    """Points strewn through [−1, 1]ⁿ, the same every time."""
    turns = 10 * np.log(2 * np.arange(n) + 3)
    return np.asarray(np.sin(np.outer(np.arange(1, count + 1), turns)))


@cache
def _spokes(n: int) -> Vector:
    """The axes, and some other directions."""
    others = scatter(8 if n > 1 else 0, n)
    return np.vstack([np.eye(n), others / lengths(others)[:, None]])


def compass(w: Vector, special: Vector) -> Vector:
    """Directions to look in: the second half opposes the first."""
    ways = np.vstack([_spokes(len(w)), special / lengths(special)[:, None]])
    ways = ways[np.isfinite(ways).all(axis=1)]
    return np.vstack([ways, -ways]) * max(length(w), 1.0)


def along_crease(problem: Problem, w: Vector) -> Vector:
    """The steepest way down at a kink: the shortest blend of the gradients on all its sides."""
    nudges = _spokes(len(w)) * 1e-9 * (length(w) or 1.0)
    slopes = np.array([problem.evaluate(w + nudge)[1] for nudge in (*nudges, *-nudges)])
    slopes = slopes[np.isfinite(slopes).all(axis=1)]
    if not len(slopes) or not slopes.any():
        return np.zeros(len(w))
    slopes /= np.abs(slopes).max()
    chosen, blend = [0], slopes[0]
    for _ in range(2 * len(w)):  # Wolfe's method for the nearest point of a convex hull
        chosen.append(int((slopes @ blend).argmin()))
        while True:
            base, spans = slopes[chosen[0]], slopes[chosen[1:]] - slopes[chosen[0]]
            shares = np.linalg.lstsq(spans.T, -base, rcond=1e-6)[0]
            weights = np.append(1 - shares.sum(), shares)
            if weights.min() >= 0:
                break
            del chosen[int(weights.argmin())]
        blend = base + shares @ spans
    return np.asarray(-blend)


def classify(problem: Problem, w: Vector, loss: float, ways: Vector, rays: Rays) -> Kind:
    """What w is, given that nothing along `ways` is lower."""
    scale = (length(w) or 1.0) / max(length(w), 1.0)
    near, far, wide = (problem.losses(w + r * scale * ways) - loss for r in (1e-10, 1e-4, 0.1))
    if np.isnan(near).any() or (0 < length(w) < 1e3 * RUNGS[0] and far.min() < 0):
        return "edge"
    if near.max() > 0.3 * far.max() > 1e-6 * np.fmax.reduce(wide, initial=abs(loss)):
        return "endless"  # a pole or a cliff, which looks no smaller from close up

    never_rises = rays.rungs == len(RUNGS)
    if never_rises.all():
        return "plateau"
    far_out = rays.rungs > np.searchsorted(RUNGS, 1)
    if far_out.any() and _fades_into_rounding(problem, w, loss, ways):
        return "endless"
    opposite = np.roll(rays.rungs, len(ways) // 2)
    lopsided = (never_rises | far_out & (rays.rungs > opposite + 12)) & (opposite < len(RUNGS))
    for way, rung in zip(ways[lopsided], opposite[lopsided], strict=True):
        if not _meets_a_wall(problem, w, loss, -way * RUNGS[int(rung)]):
            return "endless"
    # Along an axis, a slope that is too slight to change the loss has faded, and is not 0.
    axes = ways[never_rises & (np.count_nonzero(ways, axis=1) == 1)]
    faded = any(problem.gradient(w + 1e-3 * way) @ way for way in axes)
    if faded or (never_rises.any() and raises(problem, w, "under")):
        return "plateau"
    # Far enough out, rounding is coarser than a formula's detail, or than a fit's other parameters.
    detail = max(np.abs(w).min(), 1.0) if problem.rows else 1.0
    return "minimum" if EPSILON * length(w) < detail else "unknown"


def _fades_into_rounding(problem: Problem, w: Vector, loss: float, ways: Vector) -> bool:
    """Whether level ground is the far tail of a slope such as e⁻ˣ, whose fall rounding hides.

    Such ground is level on one side, and on the other it rises through many orders of magnitude.
    """
    points = w + np.linspace(0.04, 1.5, 38)[:, None, None] * ways
    rises = problem.losses(points.reshape(-1, len(w))).reshape(-1, len(ways)) - loss
    rounding = 100 * loss_noise(problem, w, loss)
    level_ahead = np.roll((rises <= rounding).all(axis=0), len(ways) // 2)
    slight = (rises > rounding) & (rises < 1e-6 * np.fmax.reduce(rises, axis=0))
    return bool((level_ahead & (slight.sum(axis=0) >= 3)).any())


def is_pointed(problem: Problem, w: Vector) -> bool:
    """Whether, from some side, the slope into a minimum fades more slowly than a bowl's does."""
    way = scatter(1, len(w))[0] * max(length(w), 1.0)
    for side in (way, -way):
        near, far = (length(problem.gradient(w + share * side)) for share in (1e-9, 1e-4))
        if not near <= 1e-3 * far:  # In a bowl, it would be a hundred times smaller still.
            return True
    return False


def basin_width(problem: Problem, w: Vector, loss: float, noise: float, ways: Vector) -> float:
    """How far it is from a minimum to the nearest crest, roughly."""
    rungs = RUNGS[(RUNGS > 1e-13) & (RUNGS <= 1)]
    points = w + rungs[:, None, None] * ways
    rises = problem.losses(points.reshape(-1, len(w))).reshape(len(rungs), -1) - loss
    high = rises[:-1] > 4 * noise + 1e-13 * rises[np.isfinite(rises)].max(initial=0.0)
    crests = (high & (rises[1:] < 0.9 * rises[:-1])).any(axis=1)
    return float(rungs[crests.argmax()] * length(ways[0])) if crests.any() else np.inf


def _meets_a_wall(problem: Problem, w: Vector, loss: float, span: Vector) -> bool:
    """Whether level ground ends at a definite place, as for relu(x)², and unlike tanh(x)."""
    level = loss + loss_noise(problem, w, loss)
    inside, outside = 0.0, 1.0
    for _ in range(60):
        middle = (inside + outside) / 2
        if problem.evaluate(w + middle * span)[0] <= level:
            inside = middle
        else:
            outside = middle
    # A wall rises as a power of the distance, so by the same factor over each tenfold distance.
    beyond = np.logspace(-7, -1, 7) * max(1.0, 0.1 * length(w) / length(span))
    rises = problem.losses(w + (outside + beyond)[:, None] * span) - loss
    powers = np.diff(np.log10(np.where(rises > 4 * (level - loss), rises, np.nan)))
    return bool(((powers[1:] > 0.4) & (np.abs(powers[:-1] / powers[1:] - 1) < 0.1)).any())


def raises(problem: Problem, w: Vector, flow: Literal["over", "under"]) -> bool:
    """Whether working out the loss at w overflows, or underflows."""
    try:
        with np.errstate(over="raise") if flow == "over" else np.errstate(under="raise"):
            problem.evaluate(w)
    except FloatingPointError:
        return True
    return False


def hole_at_zero(problem: Problem, w: Vector, axis: int) -> Kind | None:
    """Whether the loss falls all the way to a 0 where it is undefined, as log(x) does."""
    points = np.tile(w, (6, 1))
    points[:, axis] *= [1, 0.5, 1e-10, 1e-50, 1e-100, 0]
    losses = problem.losses(points)
    if not (np.isnan(losses[-1]) and (losses[1:-1] <= losses[:-2]).all()):
        return None
    levels_off = losses[3] - losses[4] < 1e-3 * (losses[0] - losses[3])
    return "edge" if levels_off or losses[0] == losses[4] else "endless"
