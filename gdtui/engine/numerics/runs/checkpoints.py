"""Any point of a run that has too many parameters to keep every step's."""

from collections.abc import Iterator
from threading import Lock

from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.loop import Memory, Step
from gdtui.engine.numerics.runs.plan import Plan

MOST_NUMBERS = 4_000_000  # in all the checkpoints
FEWEST_CHECKPOINTS, MOST_CHECKPOINTS = 4, 128
RECENT = 40  # points: as many as the table of steps can show


class Checkpoints:
    """Evenly spaced steps are saved, and the others are taken again from the last one before."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._spacing = plan, 1
        self._saved: list[tuple[Vector, Memory]] = []
        self._recent: dict[int, Vector] = {}
        self._loop: Iterator[Step] = iter(())
        self._next = 0  # the step that this loop would give, if it has begun
        self._lock = Lock()  # The screen may ask for a point while a worker takes more steps.

    def note(self, step: int, w: Vector, memory: Memory) -> None:
        """Every step of the run must be noted, in order."""
        with self._lock:
            self._remember(step, w)
            if step % self._spacing == 0:
                self._saved.append((w, _copied(memory)))
                room = MOST_NUMBERS // sum(each.size for each in (w, *memory))
                if len(self._saved) > min(max(room, FEWEST_CHECKPOINTS), MOST_CHECKPOINTS):
                    self._saved, self._spacing = self._saved[::2], 2 * self._spacing

    @quiet
    def point(self, step: int) -> Vector:
        step = int(step)  # A power of numpy's integers may round differently.
        with self._lock:
            saved = step - step % self._spacing
            if step not in self._recent and not saved < self._next <= step:
                w, memory = self._saved[saved // self._spacing]
                self._loop, self._next = self._plan.loop(w, _copied(memory), saved), saved
            while step not in self._recent:
                self._remember(self._next, next(self._loop)[0])
                self._next += 1
            return self._recent[step]

    def _remember(self, step: int, w: Vector) -> None:
        self._recent[step] = w
        if len(self._recent) > RECENT:
            del self._recent[next(iter(self._recent))]


def _copied(memory: Memory) -> Memory:
    """BFGS changes its matrix in place."""
    return tuple(each.copy() if each.ndim > 1 else each for each in memory)
