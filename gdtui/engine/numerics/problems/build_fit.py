"""From rows and settings to a fit: choosing the model, and refusing what cannot apply."""

from collections.abc import Iterable

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.data import Data
from gdtui.engine.core.models.model import Model
from gdtui.engine.numerics.linalg.compress import Summary, summarise
from gdtui.engine.numerics.problems.data_fit import MAX_FEATURE_VALUES, DataFit
from gdtui.engine.numerics.problems.terms import Terms, term_count
from gdtui.settings import (
    DEFINITIONS,
    MAX_PARAMETERS,
    SHARED,
    Settings,
    flag,
    most_parameters,
    shapes_problem,
)
from gdtui.settings.parts import LOSSES, MODELS, model_named
from gdtui.text import count

MAX_CLASSES = 100
_DEFAULTS = Settings()


def data_fit(
    data: Data,
    settings: Settings = _DEFAULTS,
    held_out: Data | None = None,
    on_progress: ProgressCallback = ignore_progress,
    summary: Summary | None = None,
) -> DataFit:
    """Only `data` is fitted and sets the scaling. `held_out` is for scores alone."""
    if len(data.target) == 0:
        raise InputError("There are no rows to fit. Give at least one row of numbers.")
    if (settings.folds or 0) > len(data.target):
        raise InputError(
            f"--folds {settings.folds} needs a row for each fold, and the fit has "
            f"{count(len(data.target), 'row')}. Use fewer folds."
        )
    if settings.cross and settings.degree is None:
        raise InputError("--cross needs --degree, such as --degree 2 for the products of pairs.")
    settings = settings.replaced(model=settings.model or _usual_model(data))
    kind = _model_kind(data, settings)
    columns = term_count(len(data.feature_names), settings, data.groups)
    # Listing too many terms would take long, so the limit is checked before and after.
    most = most_parameters(settings)
    _refuse_too_many(columns + (settings.intercept is not False), most)
    terms = Terms(data, settings.degree or 1, bool(settings.cross))
    model = kind(data, terms.names, settings)
    _refuse_too_many(model.size, most, bool(model.hidden))
    _check(model, data)
    solver = _best_solver(model)
    if summary is None or (solver is not DataFit and summary.factor is None):
        summary = summarise(data, terms, solver is not DataFit, on_progress)
    if not np.isfinite([summary.means, summary.deviations]).all():
        remedy = "a lower --degree" if terms.degree > 1 else "larger units"
        raise InputError(f"These values are too large to compute with. Use {remedy}.")
    held_out = held_out if held_out and len(held_out.target) else None
    for rows in filter(None, (data, held_out)):
        if refusal := model.loss.refusal(rows.target):
            raise InputError(refusal.format(target=data.target_name))
    return solver(model, data, held_out, settings, terms, summary)


def _best_solver(model: Model) -> type[DataFit]:
    is_smooth_and_convex = model.linear and model.loss.convex and model.loss.smooth
    if not is_smooth_and_convex or model.size > MAX_PARAMETERS:
        return DataFit
    # These are slow to import, and a formula or a network needs neither.
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit
    from gdtui.engine.numerics.problems.squared_fit import SquaredFit

    return SquaredFit if model.loss.quadratic else ConvexFit


def refit(old: DataFit, settings: Settings, on_progress: ProgressCallback) -> DataFit:
    """The same rows under other settings, without reading or summarising them again."""
    same_terms = (settings.degree or 1, bool(settings.cross)) == (old.degree, old.terms.cross)
    # A built-in data set may have its own model and intercept, which `settings` leave open.
    own = {name: getattr(old.settings, name) for name in ("model", "intercept")}
    settings = settings.replaced(**(own | settings.given()))
    summary = old.summary if same_terms else None
    fit = data_fit(old.data, settings, old.held_out, on_progress, summary)
    if same_terms and fit.model.shapes == old.model.shapes:
        fit.start = old.original.start
        fit.names, fit.symbols = old.names, old.symbols
    return fit


def _usual_model(data: Data) -> str:
    classes = len(data.labels or ())
    return next((name for name in MODELS if MODELS[name].predicts(classes)), next(iter(MODELS)))


def _model_kind(data: Data, settings: Settings) -> type[Model]:
    labels = data.labels or ()
    if len(labels) == 1:
        raise InputError(
            f"{data.target_name} has only one class, so there is nothing to tell apart. "
            "Choose another target with --y."
        )
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"{data.target_name} has {len(labels):,} classes, which is past the limit of "
            f"{MAX_CLASSES}. Choose another target with --y."
        )
    kind = model_named(settings.model)
    if not kind.predicts(len(labels)):
        target = f"has {len(labels)} classes" if labels else "holds numbers"
        raise InputError(
            f"--model {settings.model} predicts {kind.predicted}, but {data.target_name} {target}. "
            f"Use --model {_usual_model(data)}, or choose another target with --y."
        )
    if settings.loss and labels:
        raise InputError(
            "--loss applies when the target is a number. Classes always use cross-entropy."
        )
    for name, need in idle_settings(settings, settings.given()).items():
        raise InputError(f"{flag(name)} needs {need}. Use that, or leave it out.")
    return kind


def idle_settings(settings: Settings, names: Iterable[str] = DEFINITIONS) -> dict[str, str]:
    """Each of these settings that the model and the loss would not use, and what it needs."""
    model = model_named(settings.model or next(iter(MODELS)))
    loss = LOSSES[settings.loss or next(iter(LOSSES))]
    always_used = SHARED.keys() - {"loss", *Model.options}
    optional = [name for name in names if shapes_problem(name) and name not in always_used]
    return {
        name: _needed_by(name) for name in optional if not (model.uses(name) or loss.uses(name))
    }


def _needed_by(name: str) -> str:
    if name in SHARED:
        return f"another --model, such as {next(iter(MODELS))}"
    losses = [f"--loss {each}" for each in LOSSES if LOSSES[each].uses(name)]
    return (losses or [f"--model {each}" for each in MODELS if MODELS[each].uses(name)])[0]


def _check(model: Model, data: Data) -> None:
    if model.size == 0:
        raise InputError("There is nothing to fit. Name a feature with --x, or keep the intercept.")
    rows, terms = len(data.target), len(model.terms)
    if rows * max(terms, model.outputs) > MAX_FEATURE_VALUES:
        what = f"{terms:,} features" if terms >= model.outputs else f"{model.outputs} classes"
        raise InputError(
            f"{rows:,} rows of {what} are past the limit of "
            "100 million feature values. Use fewer rows or columns, or a lower --degree."
        )


def _refuse_too_many(parameters: int, most: int, has_layers: bool = False) -> None:
    if parameters > most:
        many = f"{parameters:,}" if parameters < 10**12 else "More than a trillion"
        other_way = "fewer units with --hidden, " if has_layers else ""
        raise InputError(
            f"{many} parameters are past the limit of {most:,}. "
            f"Choose {other_way}fewer columns with --x, or a lower --degree."
        )
