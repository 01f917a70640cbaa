"""The rules, in order. The first that finds something gives the verdict.

A rule takes the evidence and returns a Finding, or None. The last one in each list always finds.
"""

from collections.abc import Callable

from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.rules import (
    converged,
    failed_step,
    in_progress,
    level_ground,
    loss_curve,
    network,
    no_minimum,
    slow,
    unstable,
)
from gdtui.engine.verdict.trace_evidence import TraceEvidence

TRACE_RULES: tuple[Callable[[TraceEvidence], Finding | None], ...] = (
    loss_curve.not_finite,
    loss_curve.too_short,
    loss_curve.rising,
    loss_curve.flat,
    loss_curve.up_and_down,
    loss_curve.falling,
)


RULES: tuple[Callable[[Evidence], Finding | None], ...] = (
    in_progress.ready,
    network.of_a_network,
    failed_step.not_finite,
    failed_step.impossible,
    unstable.flying_off,
    converged.at_a_minimum,
    slow.left_again,
    level_ground.settled,
    level_ground.plateau,
    unstable.above_the_limit,
    unstable.growing,
    no_minimum.separable,
    no_minimum.falling_for_ever,
    unstable.noise,
    unstable.at_the_limit,
    unstable.cycling,
    unstable.wandering,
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
