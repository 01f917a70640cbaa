"""A scene in a line or two of words."""

from gdtui.engine import DataFit, Formula
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.scene import Scene
from gdtui.settings import METHODS
from gdtui.text import num
from gdtui.text.lines import Line, width_of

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
    name = "a race" if scene.viewer.sets_method else METHODS[settings.method]
    line: Line = [(name, "bold")] if scene.shows("method") else []
    if settings.method == "lstsq":
        return line
    alpha = plan.alpha is not None and scene.shows("alpha") and not scene.rivals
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
