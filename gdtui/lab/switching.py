"""What carries over when the method or the model changes, and what is left behind."""

from collections.abc import Set
from dataclasses import replace

from gdtui.lab.setup import Setup
from gdtui.settings import RATE_SETTINGS, Settings, method_settings
from gdtui.settings.parts import LOSSES, METHODS

# The methods that the method key cycles through, and that race unless others are named.
FIRST_METHODS = ("gd", "newton", "lstsq")
# The others are compared with this one.
BASELINE = FIRST_METHODS[0]

_SAME_PARAMETERS = dict.fromkeys(("loss", "l1", "l2", "activation", "holdout", "test", "folds"))
_SAME_FEATURES = {"degree", "cross", "hidden", "intercept", "model", "step"}


def with_method(settings: Settings, method: str, as_left: Settings | None = None) -> Settings:
    """A method that was used before gets back the settings that it was left with."""
    if as_left:
        own = {name: as_left.given().get(name) for name in (*RATE_SETTINGS, *method_settings())}
        return settings.replaced(method=method, **own)
    old, new = METHODS[settings.method], METHODS[method]
    # A rate suits one method only. So does an option that is part of what the old method is, as
    # its batch is for stochastic descent.
    dropped = [*RATE_SETTINGS, *old.defaults]
    if "batch" in dropped:
        dropped.append("grow")
    if old.adaptive != new.adaptive and old.uses("beta"):
        dropped.append("beta")  # it weighs an average in one, and a sum in the other
    return settings.changed({"method": method, **dict.fromkeys(dropped)})


def same_parameters(*setups: Setup) -> bool:
    losses = [LOSSES[setup.settings.loss] for setup in setups if setup.settings.loss]
    dropped = _SAME_PARAMETERS | {own.name: None for loss in losses for own in loss.declares}
    shapes = {replace(s, settings=s.settings.replaced(**dropped)).problem_key for s in setups}
    return len(shapes) == 1


def started_afresh(setup: Setup, changed: Set[str]) -> Setup:
    """For other parameters, of which nothing that was said of the old ones still holds."""
    settings = setup.settings if "start" in changed else setup.settings.replaced(start=None)
    # A method with no rate has no path to watch, so a fit that was solved is solved again.
    solves = changed <= _SAME_FEATURES and not METHODS[settings.method].has_rate
    step = setup.step if "step" in changed or solves else 0
    predict = setup.predict if changed <= _SAME_FEATURES else ()
    setup = replace(setup, ghost=None, window=(), gradient=(), guesses=(), reach=0)
    return replace(setup, settings=settings, step=step, predict=predict)
