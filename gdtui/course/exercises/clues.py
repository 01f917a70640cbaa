"""Signs of a bug that can be seen in any exercise, whatever its formula."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gdtui.course.exercises.submission import (
    COLUMN_AND_ROW,
    WHOLE_NUMBERS,
    Array,
    Fault,
    Submission,
    running_line,
)
from gdtui.course.exercises.trial import Case, Finding, Trial, agree, fresh
from gdtui.text import count

Run = Callable[[Case], Array]


def crossed_shapes(submission: Submission, trial: Trial, case: Case) -> Finding | None:
    """Runs the case on arrays that notice a column meeting a flat array of the same length."""
    seen: list[str] = []

    class Watchful(np.ndarray[Any, Any]):
        def __array_ufunc__(
            self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any
        ) -> Any:
            inputs = tuple(map(plain, inputs))
            shapes = [np.shape(value) for value in inputs]
            if ufunc in (np.add, np.subtract, np.multiply) and _crossed(shapes):
                line = running_line()
                where = f"Line {line}" if line else "Your code"
                seen.append(f"{where} combines shapes {shapes[0]} and {shapes[1]}.")
            if "out" in options:
                options["out"] = tuple(map(plain, options["out"]))
            return watchful(getattr(ufunc, method)(*inputs, **options))

    def plain(value: Any) -> Any:
        return value.view(np.ndarray) if isinstance(value, Watchful) else value

    def watchful(value: Any) -> Any:
        return value.view(Watchful) if type(value) is np.ndarray else value

    with suppress(Fault):
        submission.call(trial.function, {name: watchful(v) for name, v in fresh(case).items()})
    return Finding("broadcast", f"{seen[0]} {COLUMN_AND_ROW}") if seen else None


def _crossed(shapes: list[tuple[int, ...]]) -> bool:
    k = max((size for shape in shapes for size in shape), default=0)
    return k > 1 and (k, 1) in shapes and ((k,) in shapes or (1, k) in shapes)


def wrong_size(trial: Trial, case: Case, result: Array, size: int) -> Finding:
    problem = f"{trial.function} returns {count(result.size, 'number')}, not {size}."
    rows = len(case["y"]) if "y" in case else size
    if result.size > rows and result.size in (size * size, size * rows, rows * rows):
        return Finding("broadcast", f"{problem} {COLUMN_AND_ROW}")
    if size == 1:
        return Finding("other", f"{problem} It should give a single number.")
    return Finding(
        "other", f"{problem} It should give one for each weight, however many there are."
    )


def unrepeatable(trial: Trial, first: Array, second: Array) -> Finding:
    origin = trial.cases[0]["w"] if trial.moves else 0
    before, after = first - origin, second - origin
    problem = f"{trial.function} gives another answer when it is called again."
    if agree(before * (before @ after) / (before @ before), after):
        advice = "A total is kept between calls, in a global or a default argument."
        return Finding("not-reset", f"{problem} {advice} Start it from zero inside the function.")
    return Finding("other", f"{problem} Nothing should be random, or kept between calls.")


def truncation(trial: Trial, results: Sequence[Array]) -> Finding | None:
    pairs = list(zip(trial.cases, results, strict=True))
    # Whole totals that were then averaged count too.
    values = [result * 2 * len(case.get("y", [0])) for case, result in pairs]
    gradients = [
        (case["w"] - result) / case["alpha"] * 2 * len(case.get("y", [0]))
        for case, result in pairs
        if "alpha" in case and case.get("steps", 1) == 1
    ]
    if _whole(values) or _whole(gradients) or _truncates_an_argument(trial, results):
        return Finding("integer", f"{trial.function} loses the fractions. {WHOLE_NUMBERS}")
    return None


def _whole(arrays: Sequence[Array]) -> bool:
    varied = len({tuple(np.unique(array.round(6))) for array in arrays}) > 1
    return varied and all(np.abs(array - array.round()).max() < 1e-7 for array in arrays)


def _truncates_an_argument(trial: Trial, results: Sequence[Array]) -> bool:
    for names in ({"w"}, {"X"}, {"y"}, {"X", "y"}, {"X", "y", "w"}):
        cases = [
            {name: np.trunc(value) if name in names else value for name, value in case.items()}
            for case in trial.cases
        ]
        for factor in trial.conventions:
            if all(map(agree, results, (trial.correct(case, factor) for case in cases))):
                return True
    return False


def changed_data(submission: Submission, trial: Trial, case: Case) -> Finding | None:
    given = fresh(case)
    submission.call(trial.function, given)
    for name in ("X", "y"):
        if name in case and not np.array_equal(given[name].ravel(), case[name].ravel()):
            problem = f"Your code changes {name} in place, so it goes on with the wrong data."
            return Finding("other", f"{problem} Make a new array instead.")
    return None


def standing_still(trial: Trial, results: Sequence[Array]) -> Finding | None:
    if trial.moves and all(map(agree, results, (case["w"] for case in trial.cases))):
        problem = f"{trial.function} returns w as it was given."
        return Finding("other", f"{problem} Keep the result of each step, and return that.")
    return None


def ignored_argument(run: Run, trial: Trial) -> Finding | None:
    case = trial.cases[-1]
    result = run(case)
    for name, value in case.items():
        if callable(value):
            continue
        other = 1 - value if name == "y" else value + 1
        if np.array_equal(run(case | {name: other}), result):
            problem = f"{trial.function} gives the same answer whatever {name} is."
            if name == "steps":
                advice = "Take exactly that many steps, and return after the loop, not inside it."
                return Finding("step-count", f"{problem} {advice}")
            return Finding("other", f"{problem} Use the {name} that it is given.")
    return None
