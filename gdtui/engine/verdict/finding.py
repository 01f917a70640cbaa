"""What a rule finds. It holds codes and numbers; sentences.py makes the words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

Outcome = Literal[
    "undefined",
    "converged",
    "saddle-or-maximum",
    "diverged",
    "unbounded",
    "oscillating",
    "stopped-early",
    "unfinished",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

Fix = dict[str, object]  # settings, for Settings.changed. Empty means only more steps.


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    code: str
    facts: Mapping[str, object] = field(default_factory=dict)
    remedies: Iterable[Fix] = ()  # the most instructive first; each is tried before it is advised
    remarks: tuple[str, ...] = ()  # the codes of further sentences
    forecasts: bool = False  # the run is on its way, so the steps to go are worth quoting
    wording: str | None = None  # the code of its sentence, if its own code has several


class Advice(NamedTuple):
    fix: Fix
    loss: float | None = None  # that it gave when it was tried, if that is worth quoting
