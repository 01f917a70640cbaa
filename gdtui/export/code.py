"""A run as a short numpy script that takes the same steps.

The method, the step size and the model each supply their own lines. Users' text appears only as
string literals that `ascii` has written.
"""

import inspect
import re
from textwrap import fill, indent

from gdtui.common.errors import InputError
from gdtui.engine import DataFit, Formula, Plan, batches
from gdtui.export.data_code import data_code
from gdtui.inputs.formula.code import formula_code
from gdtui.lab.scene import Scene
from gdtui.settings.parts import METHODS

_ON_THE_ROWS = """\
def loss(w):
    return loss_and_gradient(w, X, y)[0]


def gradient(w, rows=slice(None)):
    return loss_and_gradient(w, X[rows], y[rows])[1]


X = design(features)"""

_SOLVE = '''\
def solve(H, g):
    """The shortest d for which H @ d = g. Scaling H first keeps features of any size accurate."""
    size = np.where(np.diag(H), np.sqrt(np.abs(np.diag(H))), 1)
    values, vectors = np.linalg.eigh(H / np.outer(size, size))
    vectors = vectors / size[:, None]
    curved = np.abs(values) > 1e-15 * len(g) * np.abs(values).max()
    d = vectors[:, curved] @ (g @ vectors[:, curved] / values[curved])
    level = np.linalg.qr(vectors[:, ~curved])[0]
    return d - level @ (d @ level)'''


def script(scene: Scene) -> str:
    if scene.rivals:
        raise InputError("--code writes one run, and this view compares several. Leave it out.")
    plan, space = scene.run.plan, scene.run.plan.space
    loop = _loop(plan, scene.run.step)
    if isinstance(space, DataFit):
        objective, params = _fit(scene, space, _uses("hessian", loop)), "to_units(w)"
    else:
        assert isinstance(space, Formula)
        objective, params = formula_code(space.text, _uses("hessian", loop)), "w"
    scaled = ", on standardised features" if plan.scaled else ""
    parts = [
        f'"""The run of {METHODS.title(scene.run.method)} that gdtui made{scaled}."""\n\n'
        "import numpy as np",
        objective,
        _SOLVE if _uses("solve", loop) else "",
        inspect.getsource(batches).strip() if plan.uses_batches else "",
        f"{loop}\n\n"
        f"names = {list(scene.problem.names)!a}\n"
        f"params = {params}{'  # in the units of the data' * plan.scaled}\n"
        'print("loss:", loss(w))\n'
        'print("names:", ascii(names))\n'
        'print("params:", params.tolist())',
    ]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _uses(name: str, code: str) -> bool:
    return bool(re.search(rf"\b{name}\b", code))


def _fit(scene: Scene, fit: DataFit, with_hessian: bool) -> str:
    # The methods ask for the Hessian of all the rows.
    parts = fit.code().replace("def hessian(w, X, y):", "def hessian(w):").strip().split("\n\n\n")
    kept = [part for part in parts if with_hessian or not re.match(r"def \w*hessian\(", part)]
    return "\n\n\n".join([data_code(scene.loaded, fit.data), *kept, _ON_THE_ROWS])


def _loop(plan: Plan, steps: int) -> str:
    settings, method = plan.resolved, plan.method
    before, direction = method.code
    if plan.space.kinks is not None:
        direction = method.l1_code or direction
    gradient = "g = gradient(w)"
    if plan.uses_batches:
        sizes = f"len(X), {settings.batch}, {settings.grow}, {settings.seed}"
        before += f"\nsampler = batches({sizes})"
        gradient = "rows = next(sampler)\ng = gradient(w) if rows is None else gradient(w, rows)"
    body = [gradient, direction, plan.step_size.code, "w = w - rate * d"]
    if plan.space.kinks is not None and not method.l1_code:
        body += [f"pull = rate * ({method.gain_code}) * L1", "w = w - np.clip(w, -pull, pull)"]
    inside = "\n".join([*body, "iterates.append(w)"])
    values = {name: getattr(settings, name) for name in ("decay", "steps", "warmup")}
    values = {"alpha": plan.step_size.alpha} | values | method.constants
    used = [f"{name} = {value!r}" for name, value in values.items() if _uses(name, inside)]
    start = fill(f"start = np.array({plan.start.tolist()})", 96, subsequent_indent="    ")
    lines = [before.strip(), "iterates = [w]", f"for k in range({steps}):", indent(inside, "    ")]
    # In a function, the method's own names cannot hide those of the data.
    descend = indent("\n".join([*filter(None, lines), "return iterates"]), "    ")
    ending = "\n".join([*used, start, "iterates = descend(start)", "w = iterates[-1]"])
    return f"def descend(w):\n{descend}\n\n\n{ending}"
