"""Two ways to spare a line search from repeating its work. Neither changes a step."""

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Evaluate, Rate


def remembering_last(evaluate: Evaluate) -> Evaluate:
    """The loop's next point is usually the last one that the search tried."""
    last: dict[bytes, tuple[float, Vector]] = {}

    def remembered(w: Vector) -> tuple[float, Vector]:
        if (key := w.tobytes()) not in last:
            last.clear()
            last[key] = evaluate(w)
        return last[key]

    return remembered


def without_dead_ends(search: Rate) -> Rate:
    """A search that fails is a long one, and it would fail again at every later step."""
    failed: set[bytes] = set()

    def searched(k: int, w: Vector, loss: float, gradient: Vector, direction: Vector) -> float:
        if (key := w.tobytes() + direction.tobytes()) in failed:
            return 0.0
        if not (alpha := search(k, w, loss, gradient, direction)):
            failed.add(key)
        return alpha

    return searched
