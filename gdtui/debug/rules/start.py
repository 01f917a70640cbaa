"""Hidden units that start equal and stay equal."""

import ast
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.flow import called_name
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.probe.records import Slot
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, names_of, tried

# PyTorch's ways to give a whole tensor one value. They only choose the line to show.
_FILLING = ("zeros_", "ones_", "constant_", "fill_", "zero_")
_FEWEST_WEIGHTS = 4  # two layers of two units
_TWINS = 0.5  # the least share of the weights that must have a twin
_GAIN = 0.15  # the share by which a random start must lower the last loss


def symmetric_start(evidence: ProgramEvidence) -> Conclusion | None:
    descent, points = evidence.descent, evidence.descent.points
    if len(descent.shapes) < 2 or len(descent.owners) < _FEWEST_WEIGHTS:
        return None
    # Rounding errors may part the units late in the run, too late to be of use.
    has_twin = _twins(points[:12], evidence.precision.digits)
    slots = [slot for slot, own in descent.masks.items() if has_twin[own].all()]
    if len(slots) < 2 or has_twin.mean() < _TWINS or not np.isfinite(points).all():
        return None
    trials = (evidence.trial(jitter=size) for size in (0.5, 1.0, 0.1))
    trial = next((each for each in trials if each and _escapes(evidence, each)), None)
    if trial is None:
        return None
    value = points[0][descent.masks[slots[0]]][0]
    message = (
        f"The hidden units start equal: {evidence.names[slots[0]]} starts at {short(value)}. Equal "
        f"units get equal gradients, so in {names_of(evidence, slots)} they stay equal, "
        "and the network acts as one unit at most. Start the weights at small random numbers. "
        f"{tried(evidence, trial, 'with a random start')}"
    )
    place = _where_set(evidence, slots[0], value)
    cured = cure(evidence, trial, "from a random start")
    return Conclusion("symmetric-start", "the hidden units are all the same", message, place, cured)


def _twins(points: Array, digits: int) -> NDArray[np.bool_]:
    """For each entry: whether another takes the same path."""
    paths = [tuple(f"{value:.{digits}g}" for value in path) for path in points.T]
    counts = Counter(paths)
    return np.array([counts[path] > 1 for path in paths])


def _escapes(evidence: ProgramEvidence, trial: Rerun) -> bool:
    if not evidence.loss_curve:  # With no loss to judge by, it must at least have two layers.
        return sum(len(shape) == 2 for shape in evidence.descent.shapes.values()) >= 2
    return trial.end < evidence.end - _GAIN * abs(evidence.end)


def _where_set(evidence: ProgramEvidence, slot: Slot, value: float) -> Place:
    flow, source, code = evidence.flow, evidence.source, evidence.codes.get(slot[0])
    for node in flow.parents:
        is_fill = isinstance(node, ast.Call) and called_name(node) in _FILLING
        if is_fill and source.ran(node) and not evidence.in_loop(node):
            return flow.place(node)
    for site, array in evidence.run.arrays.items():
        maker = source.node(site)
        is_same = array.shape == evidence.descent.shapes[slot] and set(array.values) == {value}
        if is_same and maker and not evidence.in_loop(maker):
            return source.place(site)
    made = blame.made_before(evidence, code.place) if code else []
    return flow.place(made[-1]) if made else blame.update_line(evidence, [slot])
