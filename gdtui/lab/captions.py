"""A scene in a line or two of words."""

import numpy as np

from gdtui.engine import DataFit, Formula, quiet
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.readings import guesses, slope, steepness
from gdtui.lab.scene import GradientCheck, Scene
from gdtui.settings import METHODS
from gdtui.text import num
from gdtui.text.lines import Line, width_of

_TERMS_SPELLED = 12
# A hand-made gradient this close to the measured one is right.
_AGREES = 1e-4


def problem_caption(scene: Scene) -> str:
    problem, settings = scene.problem, scene.setup.settings
    if scene.view == "guess":
        return "A hidden curve" if scene.shows("loss") else "A hidden number"
    if isinstance(problem, Formula):
        return f"J({', '.join(problem.names)}) = {problem.text}"
    if scene.setup.problem in BUILT_IN and not (settings.x or settings.y or settings.model):
        return BUILT_IN[scene.setup.problem]
    return scene.loaded.title


def settings_caption(scene: Scene) -> Line:
    settings, plan = scene.setup.settings, scene.run.plan
    name = "a race" if scene.view == "race" else METHODS[settings.method]
    line: Line = [(name, "bold")] if scene.shows("method") else []
    if settings.method == "lstsq":
        return line
    alpha = plan.alpha is not None and scene.shows("alpha") and scene.view not in ("rates", "sweep")
    words = {
        f"α {num(plan.alpha or 0)}": alpha,
        "scaled": plan.scaled,
        f"decay {num(settings.decay)}": settings.decay,
        f"β {num(settings.beta)}": settings.method == "momentum",
        f"batch {settings.batch}": settings.method == "sgd",
        f"{settings.loss}": settings.loss not in (None, "mse"),
        f"{settings.stop} tol {num(settings.tol)}": settings.stop in ("loss", "gradient"),
    }
    said = "".join(f"  {word}" for word, applies in words.items() if applies)
    return [*line, (said if line else said.lstrip(), "")]


def fit_caption(scene: Scene, width: int) -> str | None:
    """The fitted equation in the data's own units, or as many of its terms as there is room for."""
    problem = scene.problem
    if not isinstance(problem, DataFit):
        return None
    named = (
        problem.data.feature_names if problem.degree == 1 else problem.names[problem.intercept :]
    )
    names = ["", *named] if problem.intercept else named
    terms = [
        f"{'−' if value < 0 else '+'} {num(abs(value), 4)}{'·' if name else ''}{name}"
        for name, value in zip(names[:_TERMS_SPELLED], scene.run.params.tolist(), strict=False)
    ]
    terms[0] = terms[0].removeprefix("+ ").replace("− ", "−", terms[0].startswith("−"))
    target = problem.data.target_name
    lefts = ["score"] if problem.model == "logistic" else ["ŷ" if target == "y" else target, "ŷ"]
    for count in range(len(terms), 0, -1):
        for left in lefts:
            text = " ".join([left, "=", *terms[:count], *["+ …"] * (count < len(names))])
            if width_of([(text, "")]) <= width:
                return text
    return text


def view_remark(scene: Scene) -> str | None:
    """What stands in for the verdict in a view that is not about a run."""
    if scene.view == "guess":
        return _guess_remark(scene)
    if scene.view == "compass":
        along, most = slope(scene), steepness(scene)
        way = "level" if abs(along) < 1e-9 * most else "uphill" if along > 0 else "downhill"
        turned = f"{num(scene.setup.angle % 360)}° from straight downhill"
        return f"{turned}, the slope is {num(along, 4)}: {way}."
    if scene.view == "cost":
        more = " The last row is a projection." if scene.finished else ""
        return f"CPU time on this machine, with 2,000 rows.{more}"
    return _check_remark(scene.check, bool(scene.setup.gradient)) if scene.check else None


@quiet
def _check_remark(check: GradientCheck, typed: bool) -> str:
    if check.mismatch < _AGREES:
        return f"The two agree: {'this' if typed else 'the exact'} gradient is right."
    if check.mismatch_here < _AGREES:
        return f"The two agree at this point{'' if check.only_numbers else ', but not beside it'}."
    ratios = check.claimed / check.measured
    if ratios[0] and np.isfinite(ratios).all() and np.allclose(ratios, ratios[0], _AGREES, 0):
        return f"The two disagree, by a factor of {num(ratios[0], 4)}."
    return "The two disagree."


def _guess_remark(scene: Scene) -> str:
    parts = []
    if scene.shows("loss") and len(tried := guesses(scene)) > 1:
        before, now = scene.problem.losses(np.array(tried[-2:])[:, None])
        change = "fell" if now < before else "rose" if now > before else "stayed"
        parts.append(f"The loss {change}, from {num(before, 4)} to {num(now, 4)}.")
    if scene.shows("slope"):
        tilt = slope(scene)
        way = "Spot on." if abs(tilt) < 1e-9 else "Go higher: →" if tilt < 0 else "Go lower: ←"
        parts.append(way)
    return " ".join(parts)
