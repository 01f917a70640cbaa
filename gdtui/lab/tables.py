"""A scene as rows of text, for the panel and for the commands that print."""

from collections.abc import Iterable

from gdtui.engine import DataFit
from gdtui.lab.fit_readings import prediction, probabilities
from gdtui.lab.scene import Run, Scene
from gdtui.lab.view import Table
from gdtui.settings import flag, flag_words
from gdtui.text import num
from gdtui.text.lines import Line, columns
from gdtui.text.palette import FAINT


def steps_table(run: Run, steps: Iterable[int], parameters: int, digits: int = 6) -> Table:
    table = [["step", "loss", *run.plan.problem.symbols[:parameters]]]
    for step in steps:
        values = [run.losses[step], *run.descent.params(step)[:parameters]]
        table.append([str(step), *(num(value, digits) for value in values)])
    return table


def short_table(run: Run, parameters: int) -> Table:
    """The first steps, a few on the way, and the last."""
    landmarks = [size * 10**power for power in range(1, 7) for size in (1, 3)][-12:]
    steps = [step for step in (0, 1, 2, 3, 4, 5, *landmarks) if step < run.step]
    return steps_table(run, [*steps, run.step], parameters)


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
        if value is None:
            dropped.append(flag(name))
        else:
            added += flag_words(name, getattr(after, name))
    # No full stop, which would be copied with the last flag.
    if added and dropped:
        return f"Run it again with {' '.join(added)} and without {' or '.join(dropped)}"
    if dropped:
        return f"Run it again without {' or '.join(dropped)}"
    return f"Run it again with {' '.join(added)}" if added else None


def tabled(table: Table, left: int = 0) -> list[Line]:
    header, *body = columns(table, left)
    return [[(header, FAINT)], *([(row, "")] for row in body)]
