"""Checks a hand-made gradient against finite differences."""

from functools import lru_cache

import numpy as np

from gdtui.engine import Formula, Problem, Vector
from gdtui.engine.arrays import quiet
from gdtui.errors import InputError
from gdtui.lab.scene import GradientCheck
from gdtui.text import count, read_number

NUDGE = 1e-5


@quiet
def check_gradient(problem: Problem, params: Vector, typed: tuple[str, ...]) -> GradientCheck:
    """With nothing `typed`, the problem's own gradient is the one on trial."""
    if typed and len(typed) != len(params):
        wanted = f"{count(len(params), 'formula')}, for {', '.join(problem.names)}"
        raise InputError(f"The gradient needs {wanted}, with ; between them.")

    def compare(w: Vector) -> tuple[Vector, Vector]:
        claimed = [_value(part, problem, w) for part in typed] if typed else problem.gradient(w)
        sizes = NUDGE * np.maximum(1, np.abs(w))
        nudges = np.diag(sizes)
        measured = (problem.losses(w + nudges) - problem.losses(w - nudges)) / (2 * sizes)
        return np.array(claimed), measured

    nearby = params + 0.1 * np.maximum(1, np.abs(params)) * np.cos(np.arange(len(params)))
    pairs = [compare(params), compare(nearby)]
    claimed, measured = np.array(pairs).transpose(1, 0, 2)
    defined = np.isfinite(measured)
    size = np.abs(measured[defined]).max(initial=1e-300)
    errors = np.nan_to_num(np.abs(claimed - measured)[defined], nan=np.inf)
    return GradientCheck(*pairs[0], mismatch=float(errors.max(initial=0) / size))


def _value(text: str, problem: Problem, w: Vector) -> float:
    part = _read(text)
    if isinstance(part, float):
        return part
    if strangers := [name for name in part.names if name not in problem.names]:
        raise InputError(f"'{strangers[0]}' is not a parameter. Use {', '.join(problem.names)}.")
    return part.loss(w[[problem.names.index(name) for name in part.names]])


@lru_cache(maxsize=64)
def _read(text: str) -> Formula | float:
    from gdtui.inputs.formula import read_formula

    return read_formula(text) if any(map(str.isalpha, text)) else read_number(text)
