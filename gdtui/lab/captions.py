"""A scene in a line or two of words."""

from itertools import product
from typing import Any

from gdtui.engine import DataFit, Formula
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.scene import Scene
from gdtui.methods import METHODS
from gdtui.text import count, num
from gdtui.text.lines import Line, width_of
from gdtui.text.palette import FAINT

ROWS = {"train": "training", "test": "held-out"}

_TERMS_SPELLED = 12


def problem_caption(scene: Scene) -> str:
    problem, settings = scene.problem, scene.setup.settings
    if isinstance(problem, Formula):
        return f"J({', '.join(problem.names)}) = {problem.text}"
    if scene.setup.problem in BUILT_IN and not (settings.x or settings.y or settings.model):
        return BUILT_IN[scene.setup.problem]
    return scene.loaded.title


def settings_caption(scene: Scene) -> Line:
    settings, plan = scene.setup.settings, scene.run.plan
    name = "a race" if scene.viewer.sets_method else METHODS.title(settings.method)
    line: Line = [(name, "bold")] if scene.shows("method") else []
    if settings.method == "lstsq":
        return line
    alpha = plan.alpha is not None and scene.shows("alpha") and not scene.rivals
    words = {
        f"α {num(plan.alpha or 0)}": alpha,
        "scaled": plan.scaled,
        f"decay {num(settings.decay)}": settings.decay,
        f"β {num(settings.beta)}": settings.method == "momentum",
        f"batch {plan.batch_at(scene.run.step)}": plan.uses_batches,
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
    model = problem.model
    if not model.single_score:
        sizes = " → ".join(map(str, (len(problem.term_names), *model.hidden, model.outputs)))
        return f"{sizes} units, {count(len(problem.names), 'parameter')}"
    names = ["", *problem.term_names] if problem.intercept else problem.term_names
    terms = [
        f"{'−' if value < 0 else '+'} {num(abs(value), 4)}{'·' if name else ''}{name}"
        for name, value in zip(names[:_TERMS_SPELLED], scene.run.params.tolist(), strict=False)
    ]
    terms[0] = terms[0].removeprefix("+ ").replace("− ", "−", terms[0].startswith("−"))
    target = problem.data.target_name
    lefts = ["score"] if model.classes else ["ŷ" if target == "y" else target, "ŷ"]
    # Beside scaled weights, the equation must say which kind its own are.
    units = ("  (the data's units)", " (unscaled)") if scene.run.plan.scaled else ("",)
    for shown in range(len(terms), 0, -1):
        for left, unit in product(lefts, units):
            text = " ".join([left, "=", *terms[:shown], *["+ …"] * (shown < len(names))]) + unit
            if width_of([(text, "")]) <= width:
                return text
    return text


def scores_caption(scene: Scene, width: int) -> list[Line]:
    """How well a fit predicts its training rows and any held-out rows, on one line if they fit."""
    if scene.rivals or not scene.shows("loss"):
        return []
    for brief in (False, True):
        parts = [_scores(rows, scores, brief) for rows, scores in scene.scores.items()]
        line = [span for part in parts for span in [("   ", ""), *part]][1:]
        if width_of(line) <= width:
            return [line] if line else []
    return parts


def _scores(rows: str, scores: dict[str, Any], brief: bool) -> Line:
    def said(name: str, value: float | None) -> str:
        return f"{name} {'undefined' if value is None else num(value, 3)}"

    if "accuracy" in scores:
        words = [f"{percent(scores['accuracy'])} right", said("loss", scores["loss"])]
    else:
        words = [said("RMSE", scores["rmse"]), said("R²", scores["r2"])]
    return [(f"{ROWS[rows]} ", FAINT), (", ".join(words[: 1 if brief else 2]), "")]


def percent(share: float) -> str:
    """Never rounded up to 100% while a row is wrong."""
    return f"{num(min(round(100 * share, 1), 100 if share == 1 else 99.9))}%"
