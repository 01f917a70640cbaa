"""Signs of a bug that can be seen in any exercise, whatever its formula."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from gdtui.common.learner_code import COLUMN_AND_ROW, WHOLE_NUMBERS
from gdtui.course.exercises.grading.submission import (
    Array,
    Submission,
    SubmissionFault,
    running_line,
)
from gdtui.course.exercises.grading.trial import Arguments, Attempt, Mistake, Trial, agree, fresh
from gdtui.text import count


def crossed_shapes(submission: Submission, trial: Trial, case: Arguments) -> Mistake | None:
    """Runs the case on arrays that notice a column meeting a flat array of the same length."""
    seen: list[str] = []

    class ShapeSpy(np.ndarray[Any, Any]):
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
            return spied(getattr(ufunc, method)(*inputs, **options))

    def plain(value: Any) -> Any:
        return value.view(np.ndarray) if isinstance(value, ShapeSpy) else value

    def spied(value: Any) -> Any:
        return value.view(ShapeSpy) if type(value) is np.ndarray else value

    with suppress(SubmissionFault):
        submission.call(trial.function, {name: spied(v) for name, v in fresh(case).items()})
    return Mistake("broadcast", f"{seen[0]} {COLUMN_AND_ROW}") if seen else None


def _crossed(shapes: list[tuple[int, ...]]) -> bool:
    k = max((size for shape in shapes for size in shape), default=0)
    return k > 1 and (k, 1) in shapes and ((k,) in shapes or (1, k) in shapes)


def wrong_size(trial: Trial, case: Arguments, result: Array, expected: Array) -> Mistake:
    if trial.shape:
        return Mistake("shape", f"{trial.function} returns shape {result.shape}. {trial.shape}")
    size, rows = expected.size, len(case.get("y", []))
    table = np.squeeze(result)
    diagnosis, advice = "other", "It should give one for each weight, however many there are."
    if table.ndim == 2 and trial.moves_by and agree(table[0], case["w"]):
        advice = "That is the whole path. Return only the last w."
    elif table.ndim == 2 and _combines_to(table, expected):
        advice = "Combine the rows, to leave one for each weight."
    elif table.ndim > 1 or result.size == size * rows > rows:
        diagnosis, advice = trial.table
    elif size == 1:
        advice = "It should give a single number."
    problem = f"{trial.function} returns {count(result.size, 'number')}, not {size}."
    return Mistake(diagnosis, f"{problem} {advice}")


def _combines_to(table: Array, expected: Array) -> bool:
    rows_differ = not agree(table[0], table[-1])
    return rows_differ and (agree(table.sum(0), expected) or agree(table.mean(0), expected))


def unrepeatable(trial: Trial, first: Array, second: Array) -> Mistake:
    origin = trial.cases[0]["w"] if trial.moves_by else 0
    before, after = first - origin, second - origin
    problem = f"{trial.function} gives another answer when it is called again."
    if agree(before * (before @ after) / (before @ before), after):
        advice = "A total is kept between calls, in a global or a default argument."
        return Mistake("not-reset", f"{problem} {advice} Start it from zero inside the function.")
    return Mistake("other", f"{problem} Nothing should be random, or kept between calls.")


def on_simple_cases(trial: Trial, results: Sequence[Array]) -> Mistake | None:
    """Shows the first of two bugs: one step, or two weights, have fewer ways to go wrong."""
    for simple in (
        lambda case: np.size(case.get("w")) == 2,
        lambda case: case.get("steps") == 1,
    ):
        pairs = [pair for pair in zip(trial.cases, results, strict=True) if simple(pair[0])]
        if len(pairs) > 1 and trial.misses(pairs)[1]:
            cases, theirs = zip(*pairs, strict=True)
            if mistake := replace(trial, cases=cases).explain(theirs):
                return mistake
    return None


def in_one_part(trial: Trial, results: Sequence[Array]) -> Mistake | None:
    """The intercept often has a line of code to itself, and only one of the lines is wrong."""
    if trial.function != "gradient" or trial.shape:
        return None
    for part, name in ((slice(1), "the intercept"), (slice(1, None), "all but the intercept")):
        if mistake := _slip_in(part, trial, results):
            return Mistake(mistake.diagnosis, f"For {name}, {mistake.explanation}")
    return None


def _slip_in(part: slice, trial: Trial, results: Sequence[Array]) -> Mistake | None:
    """The slip that explains this part of each result, if the rest is right."""
    for case, result in zip(trial.cases, results, strict=True):
        mended, right = result.copy(), trial.answer(case)
        mended[part] = right[part]
        if not agree(mended, right):
            return None
    alone = replace(trial, correct=lambda **case: trial.correct(**case)[part], suspects=[])
    return alone.explain([result[part] for result in results])


def rounding(trial: Trial, results: Sequence[Array]) -> Mistake | None:
    theirs = np.concatenate(results)
    for factor, digits in product(trial.conventions, (1, 2, 3, 4)):
        correct = np.concatenate([np.ravel(trial.answer(case, factor)) for case in trial.cases])
        if (theirs == theirs.round(digits)).all() and np.abs(theirs - correct).max() < 0.1**digits:
            return Mistake("other", f"The answer of {trial.function} is rounded. Keep every digit.")
    return None


def truncation(trial: Trial, results: Sequence[Array]) -> Mistake | None:
    pairs = list(zip(trial.cases, results, strict=True))
    # Whole totals that were then averaged count too.
    values = [result * 2 * len(case.get("y", [0])) for case, result in pairs]
    gradients = [
        (case["w"] - result) / case["alpha"] * 2 * len(case.get("y", [0]))
        for case, result in pairs
        if "alpha" in case and case.get("steps", 1) == 1
    ]
    if _whole(values) or _whole(gradients) or _truncates_an_argument(trial, results):
        return Mistake("integer", f"{trial.function} loses the fractions. {WHOLE_NUMBERS}")
    return None


def _whole(arrays: Sequence[Array]) -> bool:
    varied = len({tuple(np.unique(array.round(6))) for array in arrays}) > 1
    # A float that is large enough has no room for a fraction.
    return varied and all(
        np.abs(array).max() < 1e8 and np.abs(array - array.round()).max() < 1e-7 for array in arrays
    )


def _truncates_an_argument(trial: Trial, results: Sequence[Array]) -> bool:
    for names in ({"w"}, {"X"}, {"y"}, {"X", "y"}, {"X", "y", "w"}):
        cases = [
            {name: np.trunc(value) if name in names else value for name, value in case.items()}
            for case in trial.cases
        ]
        for factor in trial.conventions:
            if all(map(agree, results, (trial.answer(case, factor) for case in cases))):
                return True
    return False


def changed_data(submission: Submission, trial: Trial, case: Arguments) -> Mistake | None:
    given = fresh(case)
    submission.call(trial.function, given)
    for name in ("X", "y"):
        if name in case and not np.array_equal(given[name].ravel(), case[name].ravel()):
            problem = f"Your code changes {name} in place, so it goes on with the wrong data."
            return Mistake("other", f"{problem} Make a new array instead.")
    return None


def standing_still(trial: Trial, results: Sequence[Array]) -> Mistake | None:
    if trial.moves_by and all(map(agree, results, (case["w"] for case in trial.cases))):
        problem = f"{trial.function} returns w as it was given."
        return Mistake("other", f"{problem} Keep the result of each step, and return that.")
    return None


def ignored_argument(run: Attempt, trial: Trial) -> Mistake | None:
    case = trial.cases[-1]
    result = run(case)
    for name, value in case.items():
        if callable(value):
            continue
        other = 1 - value if name == "y" else 2 * value + 1
        if np.array_equal(run(case | {name: other}), result):
            problem = f"{trial.function} gives the same answer whatever {name} is."
            if name == "steps":
                advice = "Take exactly that many steps, and return after the loop, not inside it."
                return Mistake("step-count", f"{problem} {advice}")
            return Mistake("other", f"{problem} Use the {name} that it is given.")
    return None
