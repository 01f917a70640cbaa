"""Every sentence of a verdict, by its code.

A field is one of the verdict's facts. Its format may be a number of digits, or: `point`;
`given` for a setting's value; `apart` for a number that must look unlike the sentence's others;
`count NOUN`; `roughly`; or `flag`. Where a code has several sentences, the first is used whose
facts are all known, and whose points are short enough to read.
"""

_OVER = "α {alpha:given} is above the limit, which is {limit:apart} here."
_LOCAL = (
    "It reached a local minimum at {best:point} in {arrived:count step}.",
    "It reached a local minimum at {best:point}.",
    "It reached a local minimum in {arrived:count step}.",
    "It reached a local minimum.",
)

# The headline, and the cause.
CAUSES: dict[str, tuple[str, ...]] = {
    "global-minimum": (
        "Converged",
        "It reached the minimum at {best:point} in {arrived:count step}.",
        "It reached the minimum at {best:point}.",
        "It reached the minimum in {arrived:count step}.",
        "It reached the minimum.",
    ),
    "local-minimum": ("Converged", *_LOCAL),
    "not-lowest": ("Converged", *_LOCAL),
    "not-unique": (
        "Converged",
        "It reached a minimum at {best:point} in {arrived:count step}.",
        "It reached a minimum at {best:point}.",
        "It reached a minimum in {arrived:count step}.",
        "It reached a minimum.",
    ),
    # The next step failed.
    "outside-domain": (
        "Undefined",
        "Step {next_step} jumps too far. It lands at {there:point}, where the loss is not finite.",
        "Step {next_step} jumps too far. It lands where the loss is not finite.",
    ),
    "over-the-edge": (
        "Undefined",
        "Step {next_step} lands at {there:point}, where the loss is not finite.",
        "Step {next_step} lands where the loss is not finite.",
    ),
    "no-slope": (
        "Undefined",
        "The loss has no slope at {here:point}, so step {next_step} is NaN.",
        "The loss has no slope here, so step {next_step} is NaN.",
    ),
    "slope-overflows": ("Undefined", "A part of the slope overflows, so step {next_step} is NaN."),
    "zero-curvature": (
        "Undefined",
        "Step {next_step} divides by the curvature, which is 0 in one direction at {here:point}.",
        "Step {next_step} divides by the curvature, which is 0 in one direction here.",
    ),
    "no-curvature": ("Undefined", "Step {next_step} needs a curvature, and none exists here."),
    # It rests where there is no minimum.
    "saddle": ("Stuck", "It settled on a saddle at {there:point}.", "It settled on a saddle."),
    "maximum": ("Stuck", "It settled on a maximum at {there:point}.", "It settled on a maximum."),
    "inflection": ("Stuck", "It settled on an inflection point at {there:point}."),
    "level-point": (
        "Stuck",
        "It settled on a level point at {there:point}.",
        "It settled on a level point.",
    ),
    "plateau": (
        "Stuck",
        "It is on a plateau at {here:point}, where the slope is {slope:2}.",
        "It is on a plateau, where the slope is {slope:2}.",
    ),
    "held-away": (
        "Held back",
        "{setting:flag} {value:given} holds it away from the minimum. With 0, it ends lower.",
    ),
    # It flies off, or goes to and fro.
    "above-limit": ("Diverging", _OVER),
    "growing": ("Diverging", "With α {alpha:given}, the steps are too long, and the loss grows."),
    "thrown-further": (
        "Diverging",
        "The fitted parabolas send it further away, and the loss grows.",
    ),
    "too-large-for-batches": (
        "Diverging",
        "α {alpha:given} is too large for batches of {batch:count row}.",
    ),
    "noise": (
        "Noisy",
        "Each batch points in a different direction, so with α {alpha:given} it cannot settle.",
    ),
    "at-limit": ("Oscillating", "α {alpha:given} is exactly at the limit, so it cannot settle."),
    "cannot-settle": ("Oscillating", _OVER),
    "not-settling": (
        "Oscillating",
        "With α {alpha:given}, it goes to and fro and does not settle.",
    ),
    "misled": ("Oscillating", "The fitted parabolas keep sending it the wrong way."),
    "hopping": ("Cycling", "It jumps between {low:apart} and {high:apart} for ever."),
    "cycle": ("Cycling", "It returns to the same point every {period} steps."),
    # There is no minimum ahead.
    "separable": (
        "No minimum",
        "A boundary separates the classes, "
        "so larger weights always lower the loss, which is now {loss:3}.",
    ),
    "value-has-one-target": (
        "No minimum",
        "Every row with {value} ({rows:count row}) has {target}={label}, "
        "so the loss always falls as the weights grow more sure of that.",
    ),
    "value-lacks-a-class": (
        "No minimum",
        "No row with {value} ({rows:count row}) has {target}={label}, "
        "so the loss always falls as the weights grow more sure of that.",
    ),
    "some-rows-escape": (
        "No minimum",
        "Larger weights always fit some rows better and no row worse. The loss is now {loss:3}.",
    ),
    "partly-separable": (
        "No minimum",
        "A boundary separates some rows from another class, "
        "so larger weights always lower the loss, which is now {loss:3}.",
    ),
    "keeps-falling": ("No minimum this way", "The loss is down to {loss:3}, and it keeps falling."),
    "falls-to-a-floor": (
        "No minimum this way",
        "The loss is {loss:3}. It falls towards {floor:4}, but never gets that low this way.",
    ),
    "towards-the-edge": ("Unfinished", "Downhill from here, the loss falls until it is undefined."),
    "none-in-sight": ("Unfinished", "No minimum was found downhill from here."),
    # It is on its way.
    "small-loss": ("Stopped early", "The loss changed by less than {tol}."),
    "small-gradient": ("Stopped early", "The slope is below {tol}."),
    "no-steps": ("Unfinished", "No steps were taken."),
    "passing-through": ("Unfinished", "It is at the minimum now, but later steps leave it again."),
    "left-again": ("Unfinished", "It was at the minimum by step {arrived}, but it has left again."),
    "over-limit": (
        "Unfinished",
        "α {alpha:given} is above the limit of {limit:apart}, so it cannot settle.",
    ),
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
    "dead-end": ("Standing still", "The line search finds no lower point in its direction."),
    "out-of-steps": ("Unfinished", "The steps ran out before it converged."),
    # It is still going.
    "ready": ("At the start", "No step has been taken yet."),
    "on-course": (
        "Falling",
        "The loss went from {previous:apart} to {loss:apart}.",
    ),
    "crawling": ("Very slow", "That step lowered the loss by only {fall:2}."),
    "creeping": ("Very slow", "The parameters still move, but the loss hardly changes."),
    "standing-still": ("Standing still", "That step changed nothing."),
    "crossing": ("Overshooting", "The step crossed the lowest point, but it landed lower."),
    "crossing-slowly": ("Overshooting", "The step crossed the lowest point and gained little."),
    "overshot": (
        "Overshooting",
        "The step was too long. The loss rose from {previous:apart} to {loss:apart}.",
    ),
    "batch-misled": (
        "Noisy",
        "That batch pointed the wrong way. The loss rose from {previous:apart} to {loss:apart}.",
    ),
    "rolling-uphill": (
        "Going uphill",
        "Its speed carried it on, and the loss rose from {previous:apart} to {loss:apart}.",
    ),
    "poor-parabola": (
        "Going uphill",
        "The fitted parabola misled it. The loss rose from {previous:apart} to {loss:apart}.",
    ),
    "went-up": (
        "Going uphill",
        "The loss rose from {previous:apart} to {loss:apart}.",
    ),
    "passing": ("Passing through", "It is at the minimum now, but it is still moving."),
    # No minimum can be found.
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
    "at-rest-convex": ("Converged", "It came to rest at the minimum, where the loss is {loss}."),
    "fitted": (
        "Fitted",
        "Every training row is in the right class, and the loss is {loss:3}. "
        "Larger weights would lower it without end.",
    ),
    "little-gain": (
        "Levelled off",
        "The loss fell from {first:apart} to {loss:apart} in {steps:count step}, "
        "and the later ones gained little.",
    ),
    # In place of any other cause.
    "overfit": (
        "Overfitted",
        "The loss is {train:3} on the training rows and {test:3} on the held-out rows.",
    ),
    "penalised-overfit": (
        "Overfitted",
        "Without the penalty, the loss is {train:3} on the training rows and "
        "{test:3} on the held-out rows.",
    ),
    "converged-overfit": (
        "Overfitted",
        "The run converged, but the loss is {train:3} on the training rows and "
        "{test:3} on the held-out rows.",
    ),
    # Only the losses are known.
    "too-short": ("Too early to tell", "There are too few steps to show a trend."),
    "not-finite": ("Undefined", "The loss is NaN or infinite at step {next_step}."),
    "exploding": ("Diverging", "The loss grew from {first:apart} to {loss:apart}."),
    "rising": (
        "Rising",
        "The loss keeps going up. It went from {first:apart} to {loss:apart}.",
    ),
    "flat": ("Not changing", "The loss stays at {loss:4} from the first step to the last."),
    "bouncing": ("Oscillating", "The loss goes up and down around {typical:3}, and gets no lower."),
    "noisy-floor": ("Levelled off", "The loss fell, and now goes up and down around {typical:3}."),
    "levelled-off": (
        "Levelled off",
        "The loss fell from {first:apart} to {loss:apart}, and now it hardly changes.",
    ),
    "no-lower": (
        "No progress",
        "The loss is no lower. It went from {first:apart} to {loss:apart}.",
    ),
    "no-longer-falling": (
        "No progress",
        "The loss was {middle:apart} half way, and is now {loss:apart}.",
    ),
    "slow": (
        "Very slow",
        "The loss fell only from {first:apart} to {loss:apart}, and still falls at that pace.",
    ),
    "falling": (
        "Falling",
        "The loss fell from {first:apart} to {loss:apart} in {steps:count step}.",
    ),
}

# Further sentences.
REMARKS: dict[str, str] = {
    "forecast": "It needs about {to_go:roughly} more steps.",
    "one-more-step": "It needs one more step.",
    "loss-there": "The loss there is {lowest}.",
    "roughly": "The run is within 1% of it.",
    "falls-to-the-edge": "The loss falls all the way to that edge.",
    "none-in-sight": "No minimum was found downhill from here.",
    "analysis-failed": "gdtui cannot say more, because its analysis failed with {error}.",
    "no-advice": "gdtui has no tested advice.",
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
    "other-values": "Something like that holds for {others:count other value} too.",
    "little-left": "The run stopped because its last step gained only {fall:2}.",
    "above-the-start": "It began lower, so the steps are also too long.",
    "fooled": "That was enough to satisfy the stopping rule.",
    "then-overflow": "Step {next_step} overflows.",
    "then-not-finite": "At step {next_step} it is NaN or infinite.",
    "would-move-on": "But further steps would leave the minimum again.",
    "still-out": "But a parameter is still more than 1% from its best value.",
    "way-left": "But {percent:2}% of the way remains.",
    "further": "But it is further from the minimum than when it began.",
}

ADVICE: dict[str, tuple[str, ...]] = {
    "try": (
        "Try {changes}, for up to {steps:count step}.",
        "Try {changes}.",
        "Try {steps:count step}.",
        "Try it again with the changes that gdtui tested.",
    ),
    "without-epochs": ("Try {changes}, with no --epochs.", "Try again with no --epochs."),
    "stop-earlier": ("Try stopping after {steps:count step}.",),
}

# The items of {changes}, in their order. Any other setting is given as its flag.
SET: dict[str, tuple[str, ...]] = {
    "stop": ("the auto rule",),
    "method": ("{value}",),
    "line_search": ("{value}",),
    "scale": ("scaled features",),
    "start": ("a start at {value}", "a new start"),
    "alpha": ("α {value}",),
    "beta": ("β {value}",),
    "decay": ("{schedule} {value}",),
    "grow": ("a batch that doubles every {value:count step}",),
    "batch": ("batches of {value:count row}",),
    "l1": ("an L1 penalty of {value}",),
    "l2": ("an L2 penalty of {value}",),
    "degree": ("degree {value}",),
}
DROPPED = {
    "stop": "the auto rule",
    "line_search": "no line search",
    "scale": "scaled features",
    "start": "random starting weights",
    "alpha": "an α chosen by gdtui",
    "decay": "no decay",
    "schedule": "no schedule",
    "warmup": "no warmup",
    "activation": "tanh units",
}
