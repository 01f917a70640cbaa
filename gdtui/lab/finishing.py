"""A run to its end, for a user who asks only for the result."""

from dataclasses import replace

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit, has_converged, quick_steps
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.settings import RATE_SETTINGS, Settings
from gdtui.settings.parts import METHODS

_TUNING = ("method", "steps", "epochs", "stop", "start", "scale", "batch", *RATE_SETTINGS)
_FEWEST_TRIED = 200  # steps; on a real table, gradient descent hardly ever needs fewer
_MOST_HESSIAN_WORK = 2_000_000_000  # multiply-adds
_BATCH = 64

_OF_THE_RESULT = ("holdout", "confusion", "predicted", "data", "boundary", "network")

_SAFE_NEWTON: dict[str, object] = {"method": "newton", "line_search": "backtracking"}
# Each with the most steps that it is given.
_SOLVERS: tuple[tuple[dict[str, object], int], ...] = (
    ({"method": "lstsq"}, 1),
    ({"method": "newton"}, 50),
    ({"method": "bfgs", "line_search": "exact"}, 1_000),
)
_CHOSE = (
    "Chose {method}, because gradient descent would be slow on this table. "
    "To use gradient descent, add --method gd."
)
_CHOSE_BATCHES = (
    "Chose {method} with batches of {batch} rows, because gradient descent would be slow on this "
    "table. To use gradient descent, add --method gd."
)
_STOPPED = "Ctrl+C stopped the run at step {step:,}."
_STOPPED_AFTERWARDS = "Ctrl+C stopped the tests that follow the run, so their results are missing."


class StopRequested(KeyboardInterrupt):
    """Raised by a progress callback, where it is safe to stop."""


def finish(
    builder: SceneBuilder,
    setup: Setup,
    keeps_method: bool,
    on_progress: ProgressCallback = ignore_progress,
) -> Scene:
    """`keeps_method` if the user asked for gradient descent, which the settings do not record."""
    problem, chosen = builder.load(setup, on_progress).problem, {}
    if isinstance(problem, DataFit) and not keeps_method and leaves_method_open(setup):
        chosen = _choose_method(builder, problem, setup.settings, on_progress)
    setup = setup.changed(chosen)
    notes = []
    if chosen:
        sentence = _CHOSE_BATCHES if "batch" in chosen else _CHOSE
        notes.append(sentence.format(**chosen | {"method": METHODS.title(setup.settings.method)}))
    try:
        scene = builder.build_as_asked(setup, on_progress)
    except StopRequested:
        if not ((descent := builder.descent_so_far(setup)) and descent.steps):
            raise
        builder.advises = builder.refits = False
        scene = builder.build(replace(setup, step=descent.steps, view=None))
        scene = replace(scene, interrupted=True)
        notes.append(_STOPPED_AFTERWARDS if descent.done else _STOPPED.format(step=descent.steps))
    loaded = replace(scene.loaded, notes=(*scene.loaded.notes, *notes))
    # The advice was tested with the chosen method, so it must name it.
    fix = scene.verdict.fix and chosen | dict(scene.verdict.fix)
    verdict = replace(scene.verdict, fix=fix)
    return replace(scene, loaded=loaded, verdict=verdict, chosen=tuple(chosen))


def leaves_method_open(setup: Setup) -> bool:
    """A built-in problem, and a view of the steps, are there to show gradient descent."""
    is_own = setup.problem.strip().lower() not in BUILT_IN
    is_tuned = any(map(setup.settings.was_given, _TUNING))
    return is_own and not is_tuned and setup.view in (None, *_OF_THE_RESULT)


def _choose_method(
    builder: SceneBuilder, fit: DataFit, settings: Settings, on_progress: ProgressCallback
) -> dict[str, object]:
    """Nothing if gradient descent gets there in a moment, and otherwise a method that does."""

    def applies(change: dict[str, object]) -> bool:
        changed = settings.changed(change)
        return not (METHODS[changed.method].refusal(fit) or (changed.line_search and changed.l1))

    def converges(change: dict[str, object], steps: int) -> bool:
        descent = builder.run(fit, settings.changed(change), steps, on_progress).descent
        return descent.done and has_converged(descent, on_progress)

    best, steps = fit.standardised.known_minimum(on_progress), quick_steps(fit)
    if best and best.exists:
        if steps >= _FEWEST_TRIED and converges({}, steps):
            return {}
        return next((way for way, most in _SOLVERS if applies(way) and converges(way, most)), {})
    if steps >= Settings.steps:
        return {}
    # If only a few weights grow without end, Newton's method still finds all the others.
    if best and not best.helps_all and fit.hessian_work <= _MOST_HESSIAN_WORK:
        return _SAFE_NEWTON if applies(_SAFE_NEWTON) else {}
    return {"method": "adam", "batch": min(_BATCH, max(fit.rows // 2, 1))}
