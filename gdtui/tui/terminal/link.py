"""Decides when the link to the terminal has room for another frame.

sshd reads eagerly, so writes never block on a slow link: they queue. Instead each frame ends
by asking where the cursor is. The answers time the link, and no more is sent than it can
carry in one round trip.
"""

from collections import deque
from math import inf

QUESTION = "\x1b[6n"

_MOST_IN_FLIGHT = 8
_SLOWEST_BYTES_A_SECOND = 1000
_LEAST_PATIENCE = 1.0
# How much of its past the estimate of the link's speed keeps at each answer.
_MEMORY = 0.8
# Only a frame of this many bytes says much about speed. Below the first speed, in bytes a second,
# a filled picture would take over a second; above the second, the link has recovered.
_TELLING_SIZE = 1500
_SLOW, _RECOVERED = 12_000, 20_000
_LONG_WAIT = 0.4
# Below this speed, even a page of lines would take two seconds.
_VERY_SLOW = 4_000
# A link is also slow if this many frames of a moving picture in a row each take this long.
_LAGGING_FRAMES, _LAG = 3, 0.08


class Link:
    def __init__(self, is_remote: bool = False) -> None:
        self.is_remote, self.is_very_slow = is_remote, False
        # A remote link is taken to be slow until a frame has shown that it is not.
        self._is_slow, self._recovered, self._lagging = is_remote, float(_RECOVERED), 0
        # Some terminals never answer. They are asked once, and then never held back.
        self.answers = False
        self.owed = 0
        self._in_flight: deque[tuple[float, int, bool]] = deque()
        self._unasked_bytes = 0
        self._heard_at = -inf
        self._round_trip, self._last_delay = inf, 0.0
        self._bytes_carried = self._seconds_carrying = 0.0
        self._backoff = 1

    @property
    def is_slow(self) -> bool:
        return self.answers and self._is_slow

    def send(self, text: str, now: float, is_moving: bool = False) -> str:
        """`text` as it should be written."""
        self._unasked_bytes += len(text.encode(errors="replace"))
        if self.owed and not self.answers:
            return text
        self._in_flight.append((now, self._unasked_bytes, is_moving))
        self._unasked_bytes = 0
        self.owed += 1
        return text + QUESTION

    def answered(self, now: float) -> None:
        self.owed = max(self.owed - 1, 0)
        if self._in_flight:
            sent_at, size, is_moving = self._in_flight.popleft()
            self._last_delay = now - sent_at
            self._round_trip = min(self._round_trip, self._last_delay)
            carrying = now - max(sent_at + self._round_trip, self._heard_at)
            self._bytes_carried = _MEMORY * self._bytes_carried + size
            self._seconds_carrying = _MEMORY * self._seconds_carrying + carrying
            if size >= _TELLING_SIZE:
                self._judge_speed(size, carrying, is_moving)
            self.answers, self._backoff = True, 1
        self._heard_at = now

    def _judge_speed(self, size: int, seconds: float, is_moving: bool) -> None:
        limit = _VERY_SLOW * (2 if self.is_very_slow else 1)
        self.is_very_slow = (self._is_slow or seconds > _LONG_WAIT) and size < limit * seconds
        if self._is_slow:
            self._is_slow, self._lagging = size < self._recovered * seconds, 0
            return
        self._lagging = self._lagging + 1 if is_moving and seconds > _LAG else 0
        if self._lagging == _LAGGING_FRAMES:
            self._is_slow, self._recovered = True, max(3 * size / seconds, _RECOVERED)
        else:
            self._is_slow = seconds > _LONG_WAIT and size < _SLOW * seconds

    def has_room(self, now: float) -> bool:
        if not (self.answers and self._in_flight):
            return True
        if not self.patience(now):
            # The answers may be lost, or the link down: try one frame, ever more rarely.
            self._in_flight.clear()
            self._backoff *= 2
            return True
        if len(self._in_flight) >= _MOST_IN_FLIGHT:
            return False
        flying = self._bytes_in_flight()
        return flying * self._seconds_carrying < self._bytes_carried * self._round_trip

    def patience(self, now: float) -> float:
        """Seconds for which it is still worth waiting for the next answer."""
        asked_at = self._in_flight[0][0] if self._in_flight else -inf
        sending = self._bytes_in_flight() / _SLOWEST_BYTES_A_SECOND
        limit = self._backoff * (_LEAST_PATIENCE + 2 * self._last_delay + sending)
        return max(max(asked_at, self._heard_at) + limit - now, 0)

    def _bytes_in_flight(self) -> int:
        return sum(size for _, size, _ in self._in_flight)
