"""Checks a hand-made gradient against finite differences."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import EPSILON, DataFit, Formula, Problem, Vector, quiet
from gdtui.lab.sample import sample
from gdtui.text import count, read_number

NUDGE = 1e-5
_VARIABLE = re.compile(r"[a-zA-Z]\d*")


@dataclass(frozen=True)
class GradientCheck:
    claimed: Vector
    measured: Vector
    # The worst relative difference, here and nearby, so that a constant cannot pass.
    mismatch: float
    mismatch_here: float
    only_numbers: bool


@quiet
def check_gradient(problem: Problem, params: Vector, typed: tuple[str, ...]) -> GradientCheck:
    """With nothing `typed`, the problem's own gradient is the one on trial."""
    if typed and len(typed) != len(params):
        wanted = f"{count(len(params), 'part')}, for {', '.join(problem.names)}"
        raise InputError(f"The gradient needs {wanted}, with ; between them.")
    variables = _variables(problem)
    parts = [_read(_renamed(text, variables)) for text in typed]
    sizes = np.maximum(_units(problem), np.abs(params))

    def differences(w: Vector, nudge: float) -> Vector:
        ahead, behind = (problem.losses(w + np.diag(way * sizes)) for way in (nudge, -nudge))
        rounding = 16 * EPSILON * (np.abs(ahead) + np.abs(behind))
        rise = np.where(np.abs(ahead - behind) < rounding, 0, ahead - behind)
        return np.array([rise / (2 * nudge * sizes), rounding / (nudge * sizes)])

    def compare(w: Vector) -> Vector:
        values = dict(zip(variables.values(), w.tolist(), strict=True))
        exact = problem.gradient(w) + (0 if problem.kinks is None else problem.kinks * np.sign(w))
        claimed = [_value(part, values, problem) for part in parts] or exact
        usual, finer = differences(w, NUDGE), differences(w, NUDGE / 100)
        # They differ where the usual nudge reaches across a corner, such as a ReLU's.
        cornered = np.abs(usual[0] - finer[0]) > 100 * finer[1]
        return np.vstack([claimed, np.where(cornered, finer, usual)])

    nearby = params + 0.1 * sizes * np.cos(np.arange(len(params)))
    claimed, measured, blur = np.stack([compare(params), compare(nearby)], axis=1)
    defined = np.isfinite(measured)
    errors = np.nan_to_num(np.abs(claimed - measured), nan=np.inf)
    errors = np.where(defined & (errors > blur), errors, 0)
    # Each slope against its own size, or an unscaled feature's would hide a slip in the others.
    scale = np.abs(measured).max(axis=0, where=defined, initial=1e-300)
    only_numbers = bool(parts) and all(isinstance(part, float) for part in parts)
    here, beside = (errors / scale).max(axis=1).tolist()
    return GradientCheck(claimed[0], measured[0], max(here, beside), here, only_numbers)


def _units(problem: Problem) -> Vector | float:
    """A loss may bend within one unit of score, which on a large feature is a tiny weight."""
    if not isinstance(problem, DataFit) or problem.squared or not problem.can_scale:
        return 1.0
    units = np.ones(len(problem.names))
    largest = np.abs(problem.design(sample(problem).data.features)).max(0, initial=1)
    problem.model.layers(units)[0][:] = 1 / largest
    return units


def _variables(problem: Problem) -> dict[str, str]:
    """Each parameter's name in a formula, where a column's name would not be a variable."""
    return {
        name: name if isinstance(problem, Formula) or _VARIABLE.fullmatch(name) else f"q{900 + k}"
        for k, name in enumerate(problem.names)
    }


def _renamed(text: str, variables: dict[str, str]) -> str:
    names = sorted((name for name in variables if variables[name] != name), key=len, reverse=True)
    pattern = "|".join(map(re.escape, names))
    return re.sub(pattern, lambda name: f"({variables[name[0]]})", text) if names else text


def _value(part: Formula | float, values: dict[str, float], problem: Problem) -> float:
    if isinstance(part, float):
        return part
    if strangers := [name for name in part.names if name not in values]:
        raise InputError(f"'{strangers[0]}' is not a parameter. Use {', '.join(problem.names)}.")
    return part.loss(np.array([values[name] for name in part.names]))


@lru_cache(maxsize=64)
def _read(text: str) -> Formula | float:
    from gdtui.inputs.formula.read import read_formula

    has_variable = any(map(str.isalpha, re.sub(r"(?i)\de[-+]?\d", "", text)))
    return read_formula(text) if has_variable else read_number(text)
