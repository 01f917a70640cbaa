"""How slow work reports its progress, and how it is cancelled."""

from collections.abc import Callable

# Called every few milliseconds with what is being done and the fraction finished.
# It may raise to cancel, so whoever calls it must be safe to resume or to start again.
ProgressCallback = Callable[[str, float], None]


def ignore_progress(doing: str, fraction: float) -> None:
    """The watch for work that nobody is looking at."""
