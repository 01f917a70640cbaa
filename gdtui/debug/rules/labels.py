"""Targets that do not suit the loss."""

import ast
import math
from collections.abc import Iterator
from typing import NamedTuple

from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.probe.records import Recording
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, ending, tried
from gdtui.text import as_list

_HEADLINE = "the labels do not suit the loss"
_MOST_CLASSES = 12
_OUT_OF_REACH = 0.2  # how far a target must lie beyond the range of the predictions
_SATURATED = 0.9  # a size that a sigmoid or tanh passes when it is pushed hard


class Pairing(NamedTuple):
    """An operation in the loop between data and a prediction."""

    site: int
    side: int  # that of the data
    node: ast.AST | None
    targets: set[float]
    predictions: set[float]


def unsuitable_labels(evidence: ProgramEvidence) -> Conclusion | None:
    differences = list(_pairings(evidence, "-"))
    for each in differences:
        low = 0 if min(each.predictions) >= 0 else -1
        outside = min(each.targets) < low - _OUT_OF_REACH or max(each.targets) > 1 + _OUT_OF_REACH
        if outside and max(map(abs, each.predictions)) <= 1 and _stays_bounded(evidence, each):
            return _out_of_range(evidence, each, low)
    if any(each.targets <= {0, 1} for each in differences):
        return None
    return _zero_label_in_margin(evidence)


def _values(run: Recording, site: int, side: int) -> set[float]:
    return {
        v for pair in run.operands.get(site, []) for v in pair[side].values if not math.isnan(v)
    }


def _pairings(evidence: ProgramEvidence, kind: str) -> Iterator[Pairing]:
    run = evidence.run
    for site in run.operands:
        node = evidence.source.node(site) if run.sites[site].kind == kind else None
        sides = [_values(run, site, side) for side in (0, 1)] if node else [set()]
        if node is None or not evidence.in_loop(node) or min(map(len, sides)) < 2:
            continue
        if not isinstance(node, ast.BinOp):  # inside one of PyTorch's losses
            calls = [n for n in ast.walk(node) if isinstance(n, ast.Call) and len(n.args) > 1]
            yield Pairing(site, 1, calls[0].args[1] if calls else None, sides[1], sides[0])
        elif node in evidence.feeding or kind == "*":
            for side, (data, other) in enumerate(
                [(node.left, node.right), (node.right, node.left)]
            ):
                is_data = evidence.depends(other) and not evidence.depends(data)
                if evidence.uses_optimiser:
                    is_data = len(sides[side]) <= _MOST_CLASSES
                if is_data:
                    yield Pairing(site, side, data, sides[side], sides[1 - side])


def _stays_bounded(evidence: ProgramEvidence, pairing: Pairing) -> bool:
    """A sigmoid cannot leave its range, whereas a line with a low rate has only not left it yet."""
    run = evidence.replay(jitter=100.0, steps=9)
    seen = _values(run, pairing.site, 1 - pairing.side) if run else set()
    return bool(seen) and _SATURATED < max(map(abs, seen)) <= 1


def _relabelled(evidence: ProgramEvidence, labels: dict[float, float]) -> Rerun | None:
    run = evidence.run
    sides = [
        (s, side) for s in run.operands for side in (0, 1) if _values(run, s, side) == set(labels)
    ]
    return evidence.trial(relabel=labels, relabel_at=frozenset(sides))


def _out_of_range(evidence: ProgramEvidence, pairing: Pairing, low: int) -> Conclusion:
    targets = sorted(pairing.targets)
    held = f"numbers from {short(targets[0])} to {short(targets[-1])}"
    held = as_list(dict.fromkeys(map(short, targets))) if len(targets) <= 4 else held
    message = (
        f"{_name(pairing)} holds {held}, but every prediction lies between {low} and 1, so some "
        f"targets can never be reached. {ending(evidence)}. "
    )
    place = _where_made(evidence, pairing)
    if len(targets) > 2:
        message += (
            "For classes, give each its own column of 0s and 1s. For amounts, scale the targets or "
            "remove the last activation."
        )
        return Conclusion("labels", _HEADLINE, message, place)
    trial = _relabelled(evidence, {targets[0]: float(low), targets[1]: 1.0})
    message += f"Use the labels {low} and 1."
    if trial and evidence.loss_curve and math.isfinite(trial.end):
        message += f" In a replay with those, the loss ends at {short(evidence.sense * trial.end)}."
    return Conclusion(
        "labels", _HEADLINE, message, place, cure(evidence, trial, f"with {low} and 1")
    )


def _zero_label_in_margin(evidence: ProgramEvidence) -> Conclusion | None:
    """A loss of y × score needs labels of -1 and 1. With 0, half of the rows have no say."""
    for each in _pairings(evidence, "*"):
        if each.targets != {0, 1} or max(each.predictions) <= 0 or not evidence.has_loss:
            continue
        trial = _relabelled(evidence, {0.0: -1.0, 1.0: 1.0})
        if trial and trial.curve.values.min() >= 0 and evidence.is_better(trial):
            message = (
                f"{_name(each)} holds 0 and 1, and it multiplies the score on "
                f"{evidence.source.words(each.site)}. So the rows labelled 0 cannot move the "
                f"parameters. Use the labels -1 and 1. {tried(evidence, trial, 'with those')}"
            )
            cured = cure(evidence, trial, "with -1 and 1")
            return Conclusion("labels", _HEADLINE, message, _where_made(evidence, each), cured)
    return None


def _name(pairing: Pairing) -> str:
    return ast.unparse(pairing.node) if pairing.node else "The target"


def _where_made(evidence: ProgramEvidence, pairing: Pairing) -> Place:
    made = blame.stored_data(evidence, pairing.node, lambda array: True) if pairing.node else None
    return evidence.flow.place(made) if made else evidence.source.place(pairing.site)
