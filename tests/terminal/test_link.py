"""The pacing of frames, on a simulated link and clock."""

import pytest

from gdtui.tui.terminal.link import QUESTION, Link


def simulate(bytes_a_second, round_trip, frames_a_second, size, seconds=20):
    """For each frame that was sent after the first second: when, and how long it queued."""
    link, answers, free_at, is_due, sent = Link(), [], 0.0, False, []

    def send(text, now):
        nonlocal free_at
        written, queued = link.send(text, now), max(free_at - now, 0)
        free_at = now + queued + len(written) / bytes_a_second
        if written.endswith(QUESTION):
            answers.append(free_at + round_trip)
        return queued

    send("", 0)
    for millisecond in range(seconds * 1000):
        now = millisecond / 1000
        while answers and answers[0] <= now:
            link.answered(answers.pop(0))
        is_due |= now > 0.5 and millisecond % (1000 // frames_a_second) == 0
        if is_due and link.has_room(now):
            is_due = False
            sent.append((now, send("x" * size, now)))
    return [frame for frame in sent if frame[0] >= 1]


@pytest.mark.parametrize("frames_a_second", [10, 25])
def test_a_fair_link_carries_every_frame(frames_a_second):
    sent = simulate(32_000, 0.15, frames_a_second, size=400)
    assert len(sent) >= 19 * frames_a_second
    assert max(queued for _, queued in sent) < 0.02


@pytest.mark.parametrize(("speed", "size"), [(1_200, 400), (300, 400), (32_000, 8_000)])
def test_a_slow_link_drops_frames_and_stays_busy(speed, size):
    sent = simulate(speed, 0.15, 25, size)
    assert max(queued for _, queued in sent) < size / speed
    assert len(sent) * size > 0.5 * 19 * speed


def test_lost_answers_do_not_freeze_the_screen_and_a_dead_link_is_not_filled():
    link = Link()
    link.send("", 0)
    link.answered(0.01)
    sent = [link.send("frame", tenth / 10) for tenth in range(1, 600) if link.has_room(tenth / 10)]
    assert 3 <= len(sent) <= 15
    link.answered(60)
    assert link.has_room(60)


def after_frames(speed, sizes, is_moving=False, is_remote=False):
    """Whether the link counts as slow after each frame, at this many bytes a second."""
    link, now, verdicts = Link(is_remote), 0.0, []
    for size in [0, *sizes]:
        link.send("x" * size, now, is_moving)
        now += 0.15 + size / speed
        link.answered(now)
        verdicts.append(link.is_slow)
    return verdicts


def test_a_link_is_slow_only_while_filled_pictures_would_keep_the_learner_waiting():
    assert after_frames(2_000, [400, 8_000, 3_000]) == [False, False, True, True]
    assert after_frames(32_000, [17_000] * 4) == [False] * 5
    assert after_frames(32_000, [5_000, 400], is_remote=True) == [True, False, False]
    assert after_frames(2_000, [5_000, 400], is_remote=True) == [True] * 3


def test_a_moving_picture_needs_a_faster_link():
    assert after_frames(32_000, [8_000] * 3 + [3_000] * 2, is_moving=True)[3:] == [True] * 3
    assert not any(after_frames(1_000_000, [8_000] * 5, is_moving=True))


@pytest.mark.parametrize(("speed", "is_very_slow"), [(2_000, True), (8_000, False)])
def test_only_the_slowest_links_lose_braille(speed, is_very_slow):
    link = Link(is_remote=True)
    for sent_at, size in ((0, 0), (1, 5_000)):
        link.send("x" * size, sent_at)
        link.answered(sent_at + 0.15 + size / speed)
    assert (link.is_slow, link.is_very_slow) == (True, is_very_slow)
