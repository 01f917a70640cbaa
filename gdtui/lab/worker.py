"""Builds scenes without ever freezing the keys."""

import threading
import time
from collections.abc import Callable
from itertools import count

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.lab.builder import DraftCallback, SceneBuilder
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup

# Seconds: how long a key may compute on the spot, wait for the thread, or wait for a new problem.
_ON_THE_SPOT = 0.04
_PATIENCE = 0.004
_PATIENCE_TO_OPEN = 0.06
_PROGRESS_EVERY = 0.1
_PROMPT_DRAFTS = 2  # the empty picture, and its first result
_JUST_BEGUN = ("Working", 0.0)
# Seconds: how long work is watched before its pace is believed, and what is plainly too long.
_GLANCE, _HOPELESS = 0.002, 0.25

Result = Scene | Exception


class Abandoned(Exception):
    """Raised by a progress callback to stop work that nobody wants any more."""


class Worker:
    """Quick work is done on the spot. The rest goes to one thread, where the latest order wins.

    `wake` is called from that thread when there is progress or a result to collect. A view
    may show drafts first, which are collected in the same way while the worker is still busy.
    Without it, as in commands that only print, all work is done on the spot.
    """

    def __init__(self, builder: SceneBuilder, wake: Callable[[], None] | None) -> None:
        self.builder = builder
        self.wake = wake
        self._progress = _JUST_BEGUN
        self._order: Setup | None = None
        self._result: Result | None = None
        self._running = False
        self._changed = threading.Condition()

    @property
    def busy(self) -> bool:
        return self._order is not None

    @property
    def progress(self) -> tuple[str, float] | None:
        """What the thread is doing and how far it has got, from the moment that it is asked."""
        return self._progress if self.busy else None

    def order(self, setup: Setup) -> None:
        drafts: list[Scene] = []
        with self._changed:
            self._order = self._result = None
            if self.wake is None:
                self._result = self._attempt(setup, ignore_progress, drafts.append)
            elif not self._running and self.builder.is_light(setup):
                self._result = self._attempt(setup, _while_quick(), drafts.append)
            if self._result is not None:
                return
            self._order, self._result = setup, drafts[-1] if drafts else None
            patience = _PATIENCE if self.builder.has(setup) or self._running else _PATIENCE_TO_OPEN
            if not self._running:
                self._running = True
                threading.Thread(target=self._work, daemon=True).start()
            self._changed.wait_for(lambda: self._result is not None, patience)

    def cancel(self) -> None:
        with self._changed:
            self._order = self._result = None

    def collect(self) -> Result | None:
        with self._changed:
            result, self._result = self._result, None
        return result

    def _attempt(
        self, setup: Setup, on_progress: ProgressCallback, on_draft: DraftCallback
    ) -> Result | None:
        try:
            return self.builder.build(setup, on_progress, on_draft)
        except Abandoned:
            return None
        except MemoryError:
            return InputError("There is not enough memory. Use fewer rows, columns or steps.")
        except Exception as error:  # Whoever collects it raises it again, on the main thread.
            return error

    def _work(self) -> None:
        while True:
            with self._changed:
                if (setup := self._order) is None:
                    self._running, self._progress = False, _JUST_BEGUN
                    break
            result = self._attempt(setup, self._progress_for(setup), self._drafts_for(setup))
            with self._changed:
                if self._order is setup and result is not None:
                    self._order, self._result = None, result
                    self._changed.notify_all()
        if self.wake:
            self.wake()

    def _drafts_for(self, setup: Setup) -> DraftCallback:
        drafts = count()

        def on_draft(scene: Scene) -> None:
            with self._changed:
                if self._order is setup:
                    self._result = scene
                    self._changed.notify_all()
            # Later drafts wait for the next report of progress to wake the screen.
            if next(drafts) < _PROMPT_DRAFTS and self.wake:
                self.wake()

        return on_draft

    def _progress_for(self, setup: Setup) -> ProgressCallback:
        reported = time.monotonic()

        def on_progress(doing: str, fraction: float) -> None:
            nonlocal reported
            order = self._order
            # A half-read file would have to be read again, so only another problem stops it.
            still_loading = not self.builder.has(setup)
            if order is not setup and not (
                still_loading and order and order.problem_key == setup.problem_key
            ):
                raise Abandoned
            if time.monotonic() - reported > _PROGRESS_EVERY and self.wake:
                reported, self._progress = time.monotonic(), (doing, fraction)
                self.wake()

        return on_progress


def _while_quick() -> ProgressCallback:
    """Gives up when the time is spent, or as soon as the pace shows that it will be."""
    # CPU time, so that a crowded machine does not send quick work to the thread.
    began = time.thread_time()
    last = ("", 0.0, 0.0)

    def on_progress(doing: str, fraction: float) -> None:
        nonlocal last
        spent = time.thread_time() - began
        (was_doing, had_done, had_spent), last = last, (doing, fraction, spent)
        gain = fraction - had_done if doing == was_doing and spent > _GLANCE else 0
        rest = (spent - had_spent) * (1 - fraction) / gain if gain > 0 else 0
        if spent > _ON_THE_SPOT or rest > _HOPELESS:
            raise Abandoned

    return on_progress
