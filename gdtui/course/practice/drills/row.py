"""One step on one row, for each loss and each model that has a single score."""

from functools import partial
from random import Random

import numpy as np

from gdtui.course.practice.drill import Drill, Topic, Variant, nonzero, signed
from gdtui.course.practice.drills.step import step_item
from gdtui.engine import Data, data_fit, run
from gdtui.engine.core.models.model import weighted_sums
from gdtui.plots.losses import Curve, loss_picture
from gdtui.settings import Settings
from gdtui.settings.parts import LOSSES, MODELS, model_named

_FORMULA = "a x^2 + b x"
_SHORTEST_STEP, _LONGEST_STEP = 0.1, 5


def _draw(given: dict[str, str], random: Random) -> Drill | None:
    start, alpha = (nonzero(random, 2) / 2, nonzero(random, 2) / 2), random.choice((0.1, 0.2))
    settings = Settings(**given, start=start, alpha=alpha, steps=1, stop="none")
    labels = None if model_named(settings.model or "linear").predicts(0) else ("0", "1")
    x, y = random.randint(2, 3), random.randint(0, 1 if labels else 6)
    fit = data_fit(
        Data(np.array([[x]], float), ("x",), np.array([y], float), "y", labels), settings
    )
    if fit.model.linear:
        fit.rename(("b", "w"))
    descent, loss = run(fit, settings), fit.model.loss
    if not (
        descent.steps and _SHORTEST_STEP < np.ptp(descent.points, axis=0).max() < _LONGEST_STEP
    ):
        return None
    score = "b + wx" if fit.model.linear else settings.model
    values = [f"{own.symbol} = {signed(getattr(settings, own.name))}" for own in loss.declares]
    values += [f"{name} = {signed(value)}" for name, value in zip(fit.names, start, strict=True)]
    paragraphs = [
        f"A row has x = {x} and y = {y}. Its score is $s = {score}$.",
        f"With $r = s − y$, its loss is {loss.formula}."
        if loss.of_residuals
        else f"Its loss is ${loss.formula}$.",
        f"Take one step of gradient descent on this row, with α = {alpha}, {', '.join(values)}.",
    ]
    return Drill(
        step_item("row", paragraphs, descent),
        {"x": x, "y": y, "start": start, "alpha": alpha},
        lambda space, given, done: loss_picture([Curve(descent.losses[: 1 + done])], space),
    )


def _kinds() -> dict[str, dict[str, str]]:
    """Conventions that differ only in a constant factor count as one loss."""
    losses = {LOSSES[name].formula: name for name in reversed(list(LOSSES))}
    kinds = {name: {"loss": name} for name in LOSSES if name in losses.values()}
    for name, model in MODELS.items():
        has_one_sum = model.scores_and_backward is weighted_sums and not model.predicts(3)
        if has_one_sum and name != "linear":  # The losses above are asked of the linear model.
            kinds[name] = {"model": name}
    return kinds | {"formula": {"model": _FORMULA}}


TOPIC: Topic = {
    name: Variant("chain-rule", partial(_draw, given)) for name, given in _kinds().items()
}
