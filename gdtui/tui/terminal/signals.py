"""Signals, queued in a pipe so that they are acted on between frames and never lost."""

import os
import select
import signal

ENDING = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
_CAUGHT = (*ENDING, signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH)


def _queued(number: int, frame: object) -> None:
    """Python has already written the signal's number to the pipe."""


class Signals:
    def __enter__(self) -> "Signals":
        self.pipe, self._inlet = os.pipe()
        os.set_blocking(self._inlet, False)
        signal.set_wakeup_fd(self._inlet, warn_on_full_buffer=False)
        self._before = {number: signal.signal(number, _queued) for number in _CAUGHT}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(self.pipe)
        os.close(self._inlet)

    def take(self) -> set[int]:
        return set(os.read(self.pipe, 4096))

    def drop(self, unwanted: set[int]) -> None:
        if select.select([self.pipe], [], [], 0)[0]:
            os.write(self._inlet, bytes(self.take() - unwanted))


def stop_job() -> None:
    """Stops the whole process group, or under make the shell would never get the terminal back."""
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.killpg(0, signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, _queued)
    # With no shell to continue it, as under `ssh -t host gdtui`, the job was never stopped.
    signal.raise_signal(signal.SIGCONT)
