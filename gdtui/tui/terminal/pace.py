"""How long play rests between frames when other programs want the processors too."""

# Seconds. A timer is always a little late, and one long stall does not mean a crowded machine.
_TIMER_SLACK, _LONGEST_DELAY = 0.002, 0.06
_LEAST_WORK, _LONGEST_REST = 0.002, 0.5
_REST = 3
# How much of the estimates each frame replaces.
_NEWS = 0.25


class Pace:
    """A frame's delay over its own work tells how many programs share its processor.

    The rest grows with the square of that crowd. Beside one busy program play stays smooth, while
    a whole class that plays at once leaves room for each other's keys.
    """

    def __init__(self) -> None:
        self._delay = self._work = 0.0

    def rest_after(self, work: float, delay: float) -> float:
        """Both are the frame's own seconds: on a processor, and waiting for one."""
        self._delay += (min(max(delay - _TIMER_SLACK, 0), _LONGEST_DELAY) - self._delay) * _NEWS
        self._work += (work - self._work) * (_NEWS if self._work else 1)
        work = max(self._work, _LEAST_WORK)
        return min(_REST * work * (self._delay / work) ** 2, _LONGEST_REST)
