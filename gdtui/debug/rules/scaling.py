"""Features whose sizes leave no good rate. The rules about rates ask this before they speak."""

import ast
import math

import numpy as np

from gdtui.debug.evidence.curves import shortfall
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, entry_table, tried

_UNEVEN = 300  # Curvatures this far apart come from features of very different sizes.
_HOPELESS = 1e4
_GAIN = 0.2  # the share of the fall that the best rate must leave out
_LEAST_GAIN = 1e-3  # the same share, where scaling also halves the loss
_USUAL_RATE = 0.05  # for features of size 1
_TINY_RATE = 0.005  # one that was chosen for large features


def needs_scaling(evidence: ProgramEvidence, best_rate: Rerun | None) -> Conclusion | None:
    """Features of a common size do clearly better than the best rate does without them."""
    surveys = evidence.measured.surveys
    curvatures = np.abs(np.diag(surveys[0].jacobian)) if surveys else np.zeros(1)
    flattest = int(np.where(curvatures > 0, curvatures, math.inf).argmin())
    spread = curvatures.max() / (curvatures[flattest] or math.inf)
    features, is_bowl = blame.large_features(evidence), _is_bowl(evidence)
    if is_bowl:
        trial = _evened(evidence) if spread > _UNEVEN else None
    else:
        trial = _standardised(evidence, features)
    rival = min(evidence.end, best_rate.end if best_rate else math.inf)
    if trial is None or not trial.end < rival:
        return None
    left_out = shortfall(evidence.start, rival, trial.end)
    by_ratio = evidence.has_loss and 0 <= 2 * trial.end < rival and left_out > _LEAST_GAIN
    diverges = not evidence.end < evidence.start and spread > _HOPELESS and bool(features)
    if not (left_out > _GAIN or by_ratio or diverges):
        return None
    sizes = [abs(v) for node in features if (a := evidence.source.array(node)) for v in a.values]
    seen = f"The features hold numbers as large as {short(max(sizes))}. " if sizes else ""
    table = None
    if is_bowl:
        steep, flat = (evidence.entry_names[index] for index in (curvatures.argmax(), flattest))
        seen += (
            f"The loss curves {short(spread)} times more sharply along {steep} than along {flat}, "
            "so no one rate suits both. "
        )
        unit = evidence.rate.value if evidence.rate and evidence.rate.value else 1.0
        table = entry_table(
            evidence, "How sharply the loss curves", {"curvature": curvatures / unit}
        )
    message = (
        f"{seen}{tried(evidence, trial, 'with the scales made equal and a rate to suit')} "
        "Standardise each feature: subtract its mean, and divide by its standard deviation. "
        "Then choose the rate again."
    )
    place = evidence.rate.place if evidence.rate else blame.update_line(evidence)
    place = evidence.flow.place(features[0]) if features else place
    cured = cure(evidence, trial, "with scaling")
    return Conclusion("needs-scaling", "the features need scaling", message, place, cured, table)


def _is_bowl(evidence: ProgramEvidence) -> bool:
    """Whether the whole Jacobian is known, and pulls towards one point."""
    if not evidence.is_fully_surveyed or evidence.is_adaptive:
        return False
    survey = evidence.measured.surveys[0]
    slack = evidence.precision.flat
    return bool(
        (np.diag(survey.jacobian) < 0).all()
        and survey.eigenvalues[0] > -slack * survey.eigenvalues[-1]
    )


def _evened(evidence: ProgramEvidence) -> Rerun | None:
    """Rescales the steps so that the loss is equally steep in every direction."""
    jacobian = evidence.measured.surveys[0].jacobian
    sizes = np.sqrt(np.outer(np.diag(jacobian), np.diag(jacobian)))
    inverse = np.linalg.pinv(-jacobian / sizes, rcond=1e-9) / sizes
    return evidence.trial(
        matrix=((0.3 if evidence.measured.is_steady else 0.02) * inverse).tolist()
    )


def _standardised(evidence: ProgramEvidence, features: list[ast.AST]) -> Rerun | None:
    source, rate = evidence.source, evidence.rate
    sites = frozenset(site for node in features if (site := source.site(node, "value")) is not None)
    if not sites or not evidence.loss_curve:
        return None
    before = min(ran[0] for node in features if (ran := source.ran(node)))
    # A rate that was made tiny for the large numbers is too low without them.
    raised = (
        [_USUAL_RATE / rate.value]
        if rate and not evidence.is_adaptive and 0 < rate.value < _TINY_RATE
        else []
    )
    trials = [
        evidence.trial(
            before, standardise_at=sites, scale=dict.fromkeys(evidence.descent.shapes, f)
        )
        for f in (1.0, *raised)
    ]
    return min(filter(None, trials), key=lambda trial: trial.end, default=None)
