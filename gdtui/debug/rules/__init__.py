"""Each rule proposes changes for one kind of fault. A replay decides whether a change helps."""

from collections.abc import Callable, Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop
from gdtui.debug.rules import (
    exits,
    integers,
    labels,
    likelihood,
    model,
    order,
    overflow,
    piling,
    rates,
    scaling,
    shapes,
    stale,
    start,
    updates,
)
from gdtui.debug.rules.change import Change

# The case is None for a loop that is stuck, so that no descent could be found in it.
Rule = Callable[[Loop, Case | None], Iterator[Change]]

# Mistakes in the code. The first change that helps is the diagnosis, even if the gradient is wrong.
MISTAKES: tuple[Rule, ...] = (
    integers.changes,
    shapes.changes,
    piling.changes,
    updates.changes,
    stale.changes,
    order.changes,
    likelihood.changes,
    model.changes,
    labels.changes,
    start.changes,
)
# Once the gradient is right, these compete. The first that does about as well as the best wins.
SETTINGS: tuple[Rule, ...] = (
    exits.changes,
    overflow.changes,
    scaling.changes,
    rates.changes,
)
