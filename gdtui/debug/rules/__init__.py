"""The rules, in order. The first that finds a fault speaks.

A fault comes before those that it can imitate: a wrong gradient also makes a rate look wrong.
"""

from collections.abc import Callable

from gdtui.debug.evidence.observed import ProgramEvidence
from gdtui.debug.finding import Conclusion
from gdtui.debug.rules import (
    ending,
    gradient,
    labels,
    numbers,
    order,
    piling,
    rates,
    shapes,
    sign,
    start,
    updates,
)

Rule = Callable[[ProgramEvidence], Conclusion | None]

RULES: tuple[Rule, ...] = (
    updates.not_a_descent,
    numbers.integer,
    shapes.broadcast,
    updates.no_update,
    updates.outside_loop,
    updates.stale_gradient,
    piling.not_reset,
    labels.unsuitable_labels,
    gradient.wrong_gradient,
    sign.uphill,
    ending.leaves_early,
    start.symmetric_start,
    numbers.overflow,
    numbers.missing_data,
    rates.too_high,
    order.parted_labels,
    order.not_simultaneous,
    ending.too_few_steps,
    rates.too_slow,
)
# A program may show these on purpose, beside a descent that works.
SHOWN_ON_PURPOSE = {
    "rate-too-high",
    "rate-too-low",
    "needs-scaling",
    "symmetric-start",
    "stops-early",
}
