"""Everything that is known about the run, as a sheet."""

from functools import partial
from itertools import islice

from gdtui.common.errors import InputError
from gdtui.engine import Formula
from gdtui.lab.own_code import nan_remark
from gdtui.lab.scene import Scene
from gdtui.text import num
from gdtui.text.lines import columns, paragraphs
from gdtui.tui.screens.dialogs import Sheet
from gdtui.tui.screens.main.state import State

_MOST_PARAMETERS_FOR_A_SPECTRUM = 200
_MOST_LISTED = 500


def show_details(state: State) -> None:
    scene = state.lab.shown
    if scene.viewer.secret:
        raise InputError("The curve is hidden on this page.")
    state.dialog = Sheet("This run", partial(paragraphs, _details(scene, state.keeps_advice_back)))


def _details(scene: Scene, spoils: bool) -> list[str]:
    problem, run, plan = scene.problem, scene.run, scene.run.plan
    texts = [scene.viewer.caption(scene), *scene.loaded.notes, *plan.choices]
    if isinstance(problem, Formula):
        pairs = zip(problem.names, problem.derivatives, strict=True)
        texts += [f"∂J/∂{name} = {derivative}" for name, derivative in pairs]
    if not spoils and scene.rate_limit:
        texts.append(f"This method diverges above α {num(scene.rate_limit)}.")
        if 1 < len(problem.names) <= _MOST_PARAMETERS_FOR_A_SPECTRUM and plan.condition:
            texts.append(f"The Hessian's condition number is {num(plan.condition, 3)}.")
    texts += filter(None, [nan_remark(scene)])
    texts.append(scene.verdict.cause if spoils else scene.verdict.text)
    headings = ["in data units", "scaled", "scaled slope"] if plan.scaled else ["value", "slope"]
    table = [[f"at step {run.step}", *headings]]
    others = [run.point, scene.gradient] if plan.scaled else [scene.gradient]
    for name, value, *rest in islice(
        zip(problem.symbols, run.params, *others, strict=True), _MOST_LISTED
    ):
        table.append([name, num(value, 10), *map(num, rest)])
    if (size := len(problem.names)) > _MOST_LISTED:
        texts.append(f"These are the first {_MOST_LISTED} of the {size:,} parameters.")
    return [*texts, "", *columns(table, left=1)]
