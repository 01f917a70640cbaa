"""Every sentence of a verdict, by its code.

A field is one of the finding's facts, or of the evidence's. Its format may be a number of digits,
or: `at` for a point; `beside FACT` for a number that must look unlike that one; `given` for a
setting; `count NOUN`; `roughly`; `if WORDS`; or `in NOUN`.
"""

_CHANGE = "from {previous:beside loss} to {loss:beside previous}"
_OVERALL = "from {first:beside loss} to {loss:beside first}"
_OVER = "α {alpha:given} is above the limit, which is {limit:beside alpha} here."
_MINIMUM = "minimum{best:at}{arrived:in step}. The loss there is {lowest}."
_ARRIVED = "It reached{roughly:if (within 1%)}"

# The headline, and the cause.
CAUSES: dict[str, tuple[str, str]] = {
    "global-minimum": ("Converged", f"{_ARRIVED} the {_MINIMUM}"),
    "local-minimum": ("Converged", f"{_ARRIVED} a local {_MINIMUM}"),
    "not-unique": ("Converged", f"{_ARRIVED} a {_MINIMUM}"),
    "not-lowest": ("Converged", f"{_ARRIVED} a local minimum{{best:at}}{{arrived:in step}}."),
    # The next step failed.
    "outside-domain": (
        "Undefined",
        "Step {next_step} jumps too far. It lands{there:at}, where the loss has no value (NaN).",
    ),
    "over-the-edge": (
        "Undefined",
        "Step {next_step} lands{there:at}, where the loss has no value (NaN). "
        "The loss falls all the way to that edge.",
    ),
    "no-slope": ("Undefined", "The loss has no slope{here:at}, so step {next_step} is NaN."),
    "slope-overflows": (
        "Undefined",
        "A part of the slope overflows{here:at}, so step {next_step} is NaN.",
    ),
    "zero-curvature": (
        "Undefined",
        "Step {next_step} divides by the curvature, which is 0 in one direction{here:at}.",
    ),
    "no-curvature": ("Undefined", "Step {next_step} needs a curvature, and none exists{here:at}."),
    # It rests where there is no minimum.
    "saddle": ("Stuck", "It settled on a saddle{there:at}."),
    "maximum": ("Stuck", "It settled on a maximum{there:at}."),
    "inflection": ("Stuck", "It settled on an inflection point{there:at}."),
    "level-point": ("Stuck", "It settled on a level point{there:at}."),
    "plateau": ("Stuck", "It is on a plateau{here:at}, where the slope is {slope:2}."),
    # It flies off, or goes to and fro.
    "above-limit": ("Diverging", _OVER),
    "growing": ("Diverging", "With α {alpha:given}, the steps are too long, and the loss grows."),
    "thrown-further": (
        "Diverging",
        "The curve is too flat here, so each fitted parabola sends it further away.",
    ),
    "too-large-for-batches": (
        "Diverging",
        "α {alpha:given} is too large for batches of {batch:count row}.",
    ),
    "noise": (
        "Noisy",
        "Each batch points in a different direction, so with α {alpha:given} it cannot settle.",
    ),
    "at-limit": ("Oscillating", "α {alpha:given} is exactly at the limit, so it gets no closer."),
    "cannot-settle": ("Oscillating", _OVER),
    "not-settling": ("Oscillating", "With α {alpha:given}, it goes to and fro and gets no lower."),
    "misled": ("Oscillating", "The fitted parabolas keep sending it the wrong way."),
    "hopping": ("Cycling", "It jumps between {low:beside high} and {high:beside low} for ever."),
    "cycle": ("Cycling", "It returns to the same point every {period} steps."),
    # There is no minimum ahead.
    "separable": (
        "No minimum",
        "A boundary separates{wholly:if the classes}{partly:if some rows from another class}, "
        "so larger weights always lower the loss, which is now {loss:3}.",
    ),
    "keeps-falling": ("No minimum this way", "The loss is down to {loss:3}, and it keeps falling."),
    "falls-to-a-floor": (
        "No minimum this way",
        "The loss is {loss:3}. It falls towards {floor:4}, but no point is that low.",
    ),
    "towards-the-edge": ("Unfinished", "It is moving to the edge of where the loss is defined."),
    "none-in-sight": ("Unfinished", "No minimum was found downhill from here."),
    # It is on its way.
    "small-loss": ("Stopped early", "The loss changed by less than {tol}."),
    "small-gradient": ("Stopped early", "The slope is below {tol}."),
    "no-steps": ("Unfinished", "No steps were taken."),
    "passing-through": ("Unfinished", "It is at the minimum now, but later steps leave it again."),
    "left-again": ("Unfinished", "It was at the minimum by step {arrived}, but it has left again."),
    "over-limit": ("Unfinished", f"It cannot settle, because {_OVER}"),
    "rounding": ("Unfinished", "The remaining steps are so small that rounding removes them."),
    "decayed": ("Unfinished", "The schedule has shrunk α to {alpha:2}."),
    "ringing": ("Unfinished", "With β {beta}, it keeps rolling past the minimum."),
    "timid": ("Unfinished", "α {alpha:given} is too small."),
    "bold": ("Unfinished", "α {alpha:given} is near the limit, so each step crosses the minimum."),
    "valley": (
        "Unfinished",
        "The valley is narrow: it curves {times:roughly} times more across than along.",
    ),
    "flat-minimum": ("Unfinished", "The minimum is flat, so the slope fades as it gets near."),
    "gentle-slope": ("Unfinished", "The slope here is only {slope:2}, so the steps are tiny."),
    "still-noisy": ("Unfinished", "The noise of the batches keeps it from staying within 1%."),
    "out-of-steps": ("Unfinished", "The steps ran out on the way."),
    # It is still going.
    "ready": ("At the start", "No step has been taken yet."),
    "on-course": ("Falling", f"The loss went {_CHANGE}."),
    "crawling": ("Very slow", "That step lowered the loss by only {fall:2}."),
    "creeping": ("Very slow", "The parameters still move, but the loss hardly changes."),
    "standing-still": ("Standing still", "That step changed nothing."),
    "crossing": ("Overshooting", "The step crossed the lowest point, but it landed lower."),
    "crossing-slowly": ("Overshooting", "The step crossed the lowest point and gained little."),
    "overshot": ("Overshooting", f"The step was too long, and the loss rose {_CHANGE}."),
    "batch-misled": ("Noisy", f"That batch pointed the wrong way, and the loss rose {_CHANGE}."),
    "rolling-uphill": ("Going uphill", f"Its speed carried it on, and the loss rose {_CHANGE}."),
    "poor-parabola": ("Going uphill", f"The fitted parabola misled it. The loss rose {_CHANGE}."),
    "passing": ("Passing through", "It is at the minimum now, but it is still moving."),
    # A network.
    "equal-units": (
        "Equal units",
        "{equal} of the {units} hidden units started equal, and equal slopes keep them equal.",
    ),
    "dead-units": (
        "Dead units",
        "No slope flows back through {dead} of the {units} hidden units, which always give 0.",
    ),
    "saturated-units": (
        "Saturated units",
        "The activation is flat at {saturated} of the {units} hidden units, "
        "so little slope flows back.",
    ),
    "network-saddle": ("Stuck", "The slope is 0 here, but the loss, {loss:3}, is lower nearby."),
    "at-rest": ("Converged", "It came to rest at a local minimum, where the loss is {loss}."),
    "fitted": (
        "Fitted",
        "Every training row is in the right class, and the loss is {loss:3}. "
        "Larger weights would lower it without end.",
    ),
    "little-gain": (
        "Levelled off",
        f"The loss fell {_OVERALL} in {{steps:count step}}, and the later ones gained little.",
    ),
    # In place of any other cause.
    "overfit": (
        "Overfitted",
        "The{converged:if run converged, but the} loss is {train:3} on the training rows and "
        "{test:3} on the held-out rows.",
    ),
    # Only the losses are known.
    "too-short": ("Too early to tell", "There are too few steps to show a trend."),
    "not-finite": ("Undefined", "The loss is NaN or infinite at step {next_step}."),
    "exploding": ("Diverging", f"The loss grew {_OVERALL}."),
    "rising": ("Rising", f"The loss keeps going up. It went {_OVERALL}."),
    "flat": ("Not changing", "The loss stays at {loss:4} from the first step to the last."),
    "bouncing": ("Oscillating", "The loss goes up and down around {typical:3}, and gets no lower."),
    "noisy-floor": ("Levelled off", "The loss fell, and now goes up and down around {typical:3}."),
    "levelled-off": ("Levelled off", f"The loss fell {_OVERALL}, and now it hardly changes."),
    "no-lower": ("No progress", f"The loss is no lower than at the start. It went {_OVERALL}."),
    "slow": ("Very slow", f"The loss fell only {_OVERALL}, and is still falling at that pace."),
    "falling": ("Falling", f"The loss fell {_OVERALL} in {{steps:count step}}."),
}

# Further sentences.
REMARKS: dict[str, str] = {
    "forecast": "It needs about {to_go:roughly more step}.",
    "a-lower-one": "Another has the lower loss {lower:4}.",
    "lower-elsewhere": "The loss goes lower elsewhere.",
    "others-as-low": "Other points are just as low.",
    "few-rows": "Others are as low: there are fewer rows than parameters.",
    "dependent-columns": "Others are as low, because the columns are dependent.",
    "seeks-zero-slope": "This method looks for a slope of zero, high or low.",
    "no-minimum": "That is not a minimum.",
    "not-known-lowest": "Other starting weights may end lower.",
    "some-dead": "Dead units: {dead} of {units}.",
    "some-saturated": "Saturated units: {saturated} of {units}.",
    "reaches": "That gave a loss of {result:3}.",
    "tests": "That gave a held-out loss of {result:3}.",
    "above-the-start": "It began lower, so the steps are also too long.",
    "fooled": "That was enough to satisfy the stopping rule.",
    "then-overflow": "Step {next_step} overflows.",
    "then-not-finite": "At step {next_step} it is NaN or infinite.",
    "would-move-on": "But further steps would leave the minimum again.",
    "still-out": "But a parameter is still more than 1% from its best value.",
    "way-left": "But {percent:2}% of the way remains.",
    "further": "But it is further from the minimum than when it began.",
}
