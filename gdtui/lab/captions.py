"""A scene in a line or two of words."""

from itertools import product

from gdtui.engine import DataFit, Formula
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.scene import Scene
from gdtui.settings import DEFINITIONS, SHARED
from gdtui.settings.parts import METHODS
from gdtui.text import num
from gdtui.text.lines import Line, joined, width_of
from gdtui.text.palette import FAINT, RATE

ROWS = {"train": "training", "test": "held-out", "folds": "cross-validated"}

_TERMS_SPELLED = 12


def problem_caption(scene: Scene) -> str:
    problem, settings = scene.problem, scene.setup.settings
    if isinstance(problem, Formula):
        return f"J({', '.join(problem.names)}) = {problem.text}"
    reshaped = settings.x or settings.drop or settings.y or settings.model
    if scene.setup.problem in BUILT_IN and not reshaped:
        return BUILT_IN[scene.setup.problem]
    return scene.loaded.title


def settings_caption(scene: Scene) -> Line:
    """The method and the settings that it really runs with. Rivals name their own."""
    settings, plan, view = scene.setup.settings, scene.run.plan, scene.viewer
    name = "a race" if view.sets_method else METHODS.title(settings.method)
    words: Line = [(name, "bold")] if scene.shows("method") else []
    if view.sets_method and not scene.setup.race and scene.shows("method") and scene.shows("alpha"):
        words.append((f"+/- for {METHODS.title(settings.method)}", FAINT))
    own = {} if view.sets_method or scene.refusal else _own_settings(scene)
    if view.sets_rate or not scene.shows("alpha"):
        own.pop("alpha", None)
    words += [(text, RATE if setting == "alpha" else "") for setting, text in own.items()]
    others = {
        "scaled": plan.scaled,
        f"L1 λ {num(settings.l1)}": settings.l1,
        f"L2 λ {num(settings.l2)}": settings.l2,
        f"{settings.loss}": settings.loss not in (None, "mse"),
        f"{settings.stop} tol {num(settings.tol)}": settings.stop in ("loss", "gradient"),
    }
    words += [(text, "") for text, applies in others.items() if applies]
    return joined(([word] for word in words), "  ")


def _own_settings(scene: Scene) -> dict[str, str]:
    plan = scene.run.plan
    given = plan.resolved.unusual()
    values = {name: value for name, value in given.items() if DEFINITIONS[name].symbol}
    loss = scene.problem.model.loss.declares if isinstance(scene.problem, DataFit) else ()
    for own in (*plan.method.declares, *loss):
        if own.always_shown:
            values[own.name] = getattr(plan.resolved, own.name)
    values |= {"batch": plan.batch_at(scene.run.step)} if "batch" in values else {}
    for name in plan.method.defaults.keys() - plan.settings.given().keys() - SHARED.keys():
        values.pop(name, None)  # It is only the method's own default.
    words = {name: each if isinstance(each, str) else num(each) for name, each in values.items()}
    order = dict.fromkeys(["alpha", *(own.name for own in plan.method.declares), *values])
    return {name: f"{DEFINITIONS[name].symbol} {words[name]}" for name in order if name in words}


def fit_caption(scene: Scene, width: int) -> str | None:
    """The fitted equation in the data's own units, or as many of its terms as there is room for."""
    problem = scene.problem
    if not (isinstance(problem, DataFit) and scene.shows("model")):
        return None
    model = problem.model
    if own := model.captions(scene.run.params):
        return next((text for text in own if width_of([(text, "")]) <= width), own[-1])
    features, spelled_out = problem.data.feature_names, problem.term_names[:_TERMS_SPELLED]
    brief = [name.replace(features[0], "x") if len(features) == 1 else name for name in spelled_out]
    left = model.loss.score_name
    # Beside scaled weights, the equation must say which kind its own are.
    units = ("  (the data's units)", " (unscaled)") if scene.run.plan.scaled else ("",)
    constant = [""] if problem.intercept else []
    forms = [_terms([*constant, *names], scene) for names in (spelled_out, brief)]
    for shown in range(len(forms[0]), 0, -1):
        for terms, unit in product(forms, units):
            more = ["+ …"] if shown < len(problem.names) else []
            text = " ".join([left, "=", *terms[:shown], *more]) + unit
            if width_of([(text, "")]) <= width:
                return text
    return text


def _terms(names: list[str], scene: Scene) -> list[str]:
    first, *rest = (
        f"{'−' if value < 0 else '+'} {num(abs(value), 4)}{'·' if name else ''}{name}"
        for name, value in zip(names, scene.run.params.tolist(), strict=False)
    )
    return [first[0].strip("+") + first[2:], *rest]


def is_penalised(scene: Scene) -> bool:
    return isinstance(scene.problem, DataFit) and bool(scene.problem.penalties)


def scored_loss(scene: Scene) -> str:
    """What to call a loss that leaves out the penalty. The run's own "loss" includes it."""
    problem = scene.problem
    return problem.loss_name if isinstance(problem, DataFit) and problem.penalties else "loss"


def scores_caption(scene: Scene, width: int) -> list[Line]:
    """For the panel. A built-in with no held-out rows has them only if the page asks."""
    wanted = len(scene.scores) > 1 or scene.shows("scores") or scene.setup.problem not in BUILT_IN
    hidden = "scores" in scene.setup.hide or not scene.shows("loss")
    return score_lines(scene, width) if wanted and not hidden else []


def score_lines(scene: Scene, width: int) -> list[Line]:
    """How well a fit predicts its training rows and any held-out rows, on one line if they fit."""
    if scene.rivals:
        return []
    for brief in (False, True):
        parts = [_scores(scene, rows, brief) for rows in scene.scores]
        line = joined(parts, "   ")
        if width_of(line) <= width:
            return [line] if line else []
    return parts


def _scores(scene: Scene, rows: str, brief: bool) -> Line:
    scores = scene.scores[rows]

    def said(name: str, value: float | None) -> str:
        return f"{name} {'undefined' if value is None else num(value, 3)}"

    if "accuracy" in scores:
        words = [f"{percent(scores['accuracy'])} right", said(scored_loss(scene), scores["loss"])]
    else:
        words = [said("RMSE", scores["rmse"]), said("R²", scores["r2"])]
    return [(f"{ROWS[rows]} ", FAINT), (", ".join(words[: 1 if brief else 2]), "")]


def percent(share: float) -> str:
    """Never rounded up to 100% while a row is wrong."""
    return f"{num(min(round(100 * share, 1), 100 if share == 1 else 99.9))}%"
