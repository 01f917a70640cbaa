"""A run as a numpy script that takes the same steps.

The loop, the method, the step size, the model and the loss are the engine's own functions. Users'
text appears only as string literals that `ascii` has written.
"""

from collections import deque
from itertools import islice
from typing import Any, cast

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import DataFit, Formula, Problem, Vector
from gdtui.engine.core.batches import batches
from gdtui.engine.core.fitting import loss_and_gradient
from gdtui.engine.core.loop import descend
from gdtui.engine.core.objective import solve
from gdtui.export.data_code import data_code, design_code
from gdtui.export.source import Code, Sources, assigned
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.inputs.formula.code import formula_code
from gdtui.lab.scene import Scene
from gdtui.settings.parts import METHODS

# What a method may ask of the objective, in terms of its Hessian.
_FROM_THE_HESSIAN = {
    "curvature": "def curvature(w, i):\n    return hessian(w)[i, i]",
    "newton_step": "def newton_step(w, gradient):\n    return {newton}",
    "solution": "def solution():\n"
    "    w = np.zeros_like(start)\n"
    "    for _ in range(2):  # The second pass corrects the rounding of the first.\n"
    "        gradient = evaluate(w)[1]\n"
    "        w = w - {newton}\n"
    "    return w",
}


def script(scene: Scene) -> str:
    if scene.rivals:
        raise InputError("--code writes one run, and this view compares several. Leave it out.")
    plan, sources = scene.run.plan, Sources()
    space = plan.space
    sources.define(descend)
    sampler = Code(sources.call(batches, *plan.batch_sizes)) if plan.uses_batches else None
    parts = plan.for_loop(cast(Any, Code("evaluate")), cast(Any, sampler))
    arguments = "".join(
        f"    {name}={sources.value(part)},\n" for name, part in parts.items() if part
    )
    asked = [code for name, code in _FROM_THE_HESSIAN.items() if name in sources.methods]
    with_hessian = bool(asked) or "hessian" in sources.methods
    newton = _newton(space, sources) if sources.methods & {"newton_step", "solution"} else ""
    if isinstance(space, DataFit):
        objective = _fit(scene, space, sources, with_hessian)
    else:
        objective = _formula(scene, with_hessian)
    steps = sources.call(islice, Code("steps"), scene.run.step + 1)
    iterates = f"[w for w, *_ in {steps}]"
    if not plan.keeps_points:
        last = sources.call(deque, Code(f"(w for w, *_ in {steps})"), maxlen=1)
        iterates = f"{last}  # only the last, because the model is large"
    scaling = ", on standardised features" if plan.scaled else ""
    params = "to_units(w)" if plan.scaled else "w"
    return "\n\n\n".join(
        [
            f'"""The run of {METHODS.title(scene.run.method)} that gdtui made{scaling}."""\n\n'
            + "\n\n\n".join(sources.parts()),
            *objective,
            *(code.format(newton=newton) for code in asked),
            f"{assigned('start', sources.value(plan.start))}\n"
            f"steps = descend(\n    start,\n{arguments})\n"
            'with np.errstate(all="ignore"):\n'
            f"    iterates = {iterates}\n"
            "w = iterates[-1]\n\n"
            f"names = {list(scene.problem.names)!a}\n"
            f"params = {params}\n"
            'print("loss:", evaluate(w)[0])\n'
            'print("names:", ascii(names))\n'
            'print("params:", params.tolist())\n',
        ]
    )


def _formula(scene: Scene, with_hessian: bool) -> list[str]:
    if not isinstance(formula := scene.problem, Formula):
        raise InputError("This loss is a Python function, so gdtui has no code to print for it.")
    typed = scene.setup.problem
    code = formula_code(formula.text if typed.strip().lower() in BUILT_IN else typed, with_hessian)
    return [code, "def evaluate(w):\n    return loss(w), gradient(w)"]


def _fit(scene: Scene, fit: DataFit, sources: Sources, with_hessian: bool) -> list[str]:
    sources.define(loss_and_gradient)
    size = next(fit.slices(fit.rows)).stop
    blocks = f"[(X[i : i + {size}], y[i : i + {size}]) for i in range(0, len(y), {size})]"
    parts = {
        "model": fit.forward,
        "row_loss": fit.model.loss.of_rows,
        "l1": fit.kinks,
        "l2": fit.l2,
    }
    rest = ", ".join([*parts, "w"])
    setup = [
        f"X, y = design(features), {sources.call(fit.model.loss.targets, Code('y'))}",
        f"blocks, weight = {blocks if fit.rows > size else '[(X, y)]'}, {fit.weight!r}",
        *(assigned(name, sources.value(part)) for name, part in parts.items()),
    ]
    code = [
        data_code(scene.loaded, fit.data),
        *design_code(fit),
        "\n".join(setup),
        f"def evaluate(w):\n    return loss_and_gradient(blocks, weight, {rest})",
    ]
    if "evaluate_rows" in sources.methods:
        code.append(
            "def evaluate_rows(w, rows):\n"
            "    some = [(X[rows], y[rows])]\n"
            f"    return loss_and_gradient(some, weight * len(y) / len(rows), {rest})"
        )
    if with_hessian:
        ridge = "" if fit.l2 is None else " + np.diag(2 * l2)"
        code.append(
            f"def hessian(w):\n    of_rows = {sources.value(fit.row_hessians)}\n"
            f"    return weight * of_rows(w, X, y){ridge}"
        )
    return code


def _newton(space: Problem, sources: Sources) -> str:
    """gdtui's own solvers for a table are long, so the script has short ones in their place."""
    if space.kinks is not None:
        return sources.call(solve_with_l1, *map(Code, ("hessian(w)", "gradient", "w", "l1")))
    if isinstance(space, DataFit) and space.squared and not space.penalties:
        return sources.call(solve_rows, Code("X"), Code("X @ w - y"))
    return sources.call(solve, *map(Code, ("hessian(w)", "gradient", "w")))


def solve_rows(x: Vector, errors: Vector) -> Vector:
    """The shortest d that brings x @ d nearest the errors. Using x.T @ x would lose digits."""
    sizes = np.where(x.any(axis=0), np.linalg.norm(x, axis=0), 1)
    left, values, right = np.linalg.svd(x / sizes, full_matrices=len(x) < len(sizes))
    rank = (values > 1e-14 * values[0]).sum()
    d: Vector = errors @ left[:, :rank] / values[:rank] @ right[:rank] / sizes
    level = np.linalg.qr((right[rank:] / sizes).T)[0]
    d -= level @ (d @ level)
    return d


def solve_with_l1(hessian: Vector, gradient: Vector, w: Vector, l1: Vector) -> Vector:
    """The step to the minimum of the parabola plus the penalty, found a weight at a time."""
    d = np.zeros_like(w)
    for _ in range(100_000):
        before = d.copy()
        for i in np.flatnonzero(hessian.diagonal()):
            best = w[i] - d[i] - (gradient[i] - hessian[i] @ d) / hessian[i, i]
            pull = l1[i] / hessian[i, i]
            d[i] = w[i] - (best - np.clip(best, -pull, pull))
        if np.allclose(d, before, rtol=1e-13, atol=1e-15):
            break
    return d
