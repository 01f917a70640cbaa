"""The rules, in order. The first that finds something gives the verdict.

A rule takes the evidence and returns a Finding, or None. The last one always finds.
It may name a cause only if a theorem or an experiment shows it.
"""

from collections.abc import Callable

from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.rules import (
    converged,
    failed_step,
    in_progress,
    level_ground,
    no_minimum,
    slow,
    unknown_minimum,
    unstable,
)

RULES: tuple[Callable[[Evidence], Finding | None], ...] = (
    in_progress.ready,
    unknown_minimum.only_what_was_seen,
    failed_step.not_finite,
    failed_step.impossible,
    unstable.flying_off,  # before any search, which is slow from far up a formula's side
    converged.at_a_minimum,
    slow.left_again,
    level_ground.settled,
    level_ground.plateau,
    no_minimum.separable,
    no_minimum.falling_for_ever,
    slow.held_away,
    unstable.at_the_limit,
    unstable.bouncing,
    slow.stopped_early,
    slow.no_steps,
    slow.passing_through,
    in_progress.last_step,
    no_minimum.none_ahead,
    slow.over_the_limit,
    slow.rounding,
    slow.decayed,
    slow.ringing,
    slow.rate_is_off,
    slow.shape_is_hard,
    slow.out_of_steps,
)
