"""A scene as rows of text, for the panel and for the commands that print."""

import math
from collections.abc import Iterable

from rich.cells import cell_len

from gdtui.engine import SHORT_RUN, DataFit, quiet
from gdtui.lab.fit_readings import prediction, probabilities
from gdtui.lab.scene import Run, Scene
from gdtui.lab.view import Table
from gdtui.settings import flag, flag_words
from gdtui.text import num
from gdtui.text.lines import Line, columns
from gdtui.text.palette import FAINT

_LANDMARKS = (*range(6), *(size * 10**power for power in range(1, 7) for size in (1, 3)))
_NARROWEST_PAGE = 79


def steps_table(run: Run, steps: Iterable[int], parameters: int, digits: int = 6) -> Table:
    table = [["step", "loss", *run.plan.problem.symbols[:parameters]]]
    measured = run.measured_steps
    for step in steps:
        params = run.descent.params(step)[:parameters].tolist() if parameters else []
        loss = num(run.losses[step], digits) if step in measured else ""
        table.append([str(step), loss, *(num(value, digits) for value in params)])
    return table


def printed_steps(run: Run, parameters: int) -> list[Table]:
    """Every step of a short run, with its gradient; or the first steps of a long one, and a few."""
    if run.step > SHORT_RUN or not run.plan.method.has_rate:
        steps = (step * run.plan.loss_stride for step in _LANDMARKS)
        return [steps_table(run, [*(k for k in steps if k < run.step), run.step], parameters)]
    table, slopes = steps_table(run, range(run.step + 1), parameters), _gradients(run, parameters)
    together = [[*row, *more] for row, more in zip(table, slopes, strict=True)]
    if max(map(cell_len, columns(together))) <= _NARROWEST_PAGE:
        return [together]
    return [table, [[row[0], *more] for row, more in zip(table, slopes, strict=True)]]


@quiet
def _gradients(run: Run, parameters: int) -> Table:
    """The gradient that the move from each step uses, or its norm if no parameter is shown."""
    plan = run.plan
    kinds = {"scaled": plan.scaled, "batch": plan.uses_batches}
    kind = ", ".join(name for name, applies in kinds.items() if applies)
    names = [f"∂J/∂{symbol}" for symbol in plan.problem.symbols[:parameters]] or ["gradient norm"]
    table = [[f"{name} ({kind})" if kind else name for name in names]]
    batch_gradients = (step[2] for step in plan.loop(plan.start))
    for point in run.points_at(range(run.step + 1)):
        gradient = next(batch_gradients) if plan.uses_batches else plan.space.gradient(point)
        table.append(
            list(map(num, gradient[:parameters] if parameters else [math.hypot(*gradient)]))
        )
    return table


def prediction_text(scene: Scene) -> str | None:
    problem, value = scene.problem, prediction(scene)
    # Among several runs, it would not be plain whose prediction it is.
    if value is None or scene.rivals or not isinstance(problem, DataFit):
        return None
    from gdtui.inputs.examples import as_typed, place_in_words

    data, at = problem.data, place_in_words(as_typed(scene.loaded, scene.asked))
    if classes := problem.model.classes:
        shares = probabilities(scene)
        named = 1 if classes == 2 else int(shares.argmax())
        return (
            f"At {at}: {num(100 * shares[named], 3)}% probability of {problem.model.labels[named]}"
        )
    return f"At {at}: {data.target_name} = {num(value)}"


def advice_flags(scene: Scene) -> str | None:
    """The flags that take the verdict's advice, to add to those given or to put in their place."""
    after = scene.setup.settings.changed(scene.verdict.fix)
    added: list[str] = []
    dropped = []
    for name, value in scene.verdict.fix.items():
        if value is not None:
            added += flag_words(name, getattr(after, name))
        elif scene.setup.settings.was_given(name) and name not in scene.chosen:
            dropped.append(flag(name))
    # No full stop, which would be copied with the last flag.
    if added and dropped:
        return f"Run it again with {' '.join(added)} and without {' or '.join(dropped)}"
    if dropped:
        return f"Run it again without {' or '.join(dropped)}"
    return f"Run it again with {' '.join(added)}" if added else None


def tabled(table: Table, left: int = 0) -> list[Line]:
    header, *body = columns(table, left)
    return [[(header, FAINT)], *([(row, "")] for row in body)]
