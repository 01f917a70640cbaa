"""Play on a machine that is shared."""

import pytest

from gdtui.tui.terminal.pace import Pace


def frames_a_second(work, rivals):
    """With this many other programs on its processor."""
    pace = Pace()
    rests = [pace.rest_after(work, work * rivals) for _ in range(30)]
    return 1 / (work * (1 + rivals) + rests[-1])


@pytest.mark.parametrize("work", [0.003, 0.01])
def test_play_slows_gently_as_the_crowd_grows(work):
    assert frames_a_second(work, 0) == pytest.approx(1 / work)
    assert frames_a_second(work, 1) > 20
    # Twenty learners to a processor leave some of it free, though only five wait at a time.
    assert 20 * work * frames_a_second(work, 5) < 0.5


def test_one_stall_is_soon_forgotten():
    pace = Pace()
    rests = [pace.rest_after(0.005, delay) for delay in (0, 3, 0, 0, 0, 0)]
    assert max(rests) < 0.2 and rests[-1] < 0.03
