"""Puts a learner's file through the trials of one exercise, and names what is wrong with it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.grading import clues
from gdtui.course.exercises.grading.submission import Array, Submission, SubmissionFault
from gdtui.course.exercises.grading.trial import (
    Arguments,
    Call,
    Examiner,
    Mistake,
    Trial,
    agree,
    fresh,
    written,
)
from gdtui.text import as_list

_MOST_NUMBERS_SHOWN = 16


class Assessment(NamedTuple):
    diagnosis: str | None
    message: str


class Examination:
    def __init__(self, name: str, path: Path) -> None:
        module = import_module(f"gdtui.course.exercises.shipped.{EXERCISES[name].module}")
        self._examiner: Examiner = module.EXAMINER
        self._submission = Submission(path)
        self._convention = 1.0  # If their loss has a ½ in it, so must all that comes after it.

    @np.errstate(all="ignore")
    def assess(self) -> Assessment:
        right: list[str] = []
        try:
            self._submission.load()
            for trial in self._examiner.trials:
                # A function that has two trials is not right until it has passed both.
                right = [name for name in right if name != trial.function]
                self._convention *= _run_trial(
                    self._submission, replace(trial, chosen=self._convention)
                )
                right.append(trial.function)
        except SubmissionFault as fault:
            so_far = f"{_are_right(right)}\n" if right else ""
            return Assessment(fault.diagnosis, f"{so_far}{fault}{self._about_printing()}")
        return Assessment(None, f"Passed. {_are_right(right)}{self._about_printing()}")

    @np.errstate(all="ignore")
    def curves(self) -> Curves | None:
        if not (losses := self._examiner.losses):
            return None

        def curve(call: Call) -> list[float]:
            values = (self._convention * np.asarray(loss).item() for loss in losses(call))
            return list(takewhile(math.isfinite, values))

        try:
            theirs = curve(lambda trial, case: self._submission.call(trial.function, fresh(case)))
        except (SubmissionFault, ValueError):  # it does not run, or does not return a w
            return None
        return theirs, curve(lambda trial, case: trial.answer(case, self._convention))

    def _about_printing(self) -> str:
        line = self._submission.printing_line
        if not line:
            return ""
        return f"\n\nLine {line} prints. The grader hides that; run the file yourself to see it."


def _are_right(names: list[str]) -> str:
    return f"Your {as_list(names)} are right." if names[1:] else f"Your {names[0]} is right."


def _run_trial(submission: Submission, trial: Trial) -> float:
    """The convention that their function follows. Raises a SubmissionFault if it is wrong."""
    results = [_result(submission, trial, trial.cases[0])]
    again = _result(submission, trial, trial.cases[0])
    if np.isfinite(results[0]).all() and not agree(again, results[0]):
        mistake = clues.unrepeatable(trial, results[0], again)
        raise _fault(mistake, trial, trial.cases[0], {"first": results[0], "then": again})
    stopped = None
    try:
        for case in trial.cases[1:]:
            results.append(_result(submission, trial, case))
    except SubmissionFault as fault:
        # Code written for two weights stops here, but the earlier cases may show a deeper bug.
        stopped, trial = fault, replace(trial, cases=trial.cases[: len(results)])

    convention, misses = trial.misses(list(zip(trial.cases, results, strict=True)))
    if not misses:
        if stopped:
            raise stopped
        _try_extremes(submission, trial)
        return convention
    case, result = misses[0]
    expected = trial.answer(case, convention)
    values = {"expected": expected, "got": result.reshape(expected.shape)}
    raise _fault(_diagnose(submission, trial, case, results), trial, case, values)


def _try_extremes(submission: Submission, trial: Trial) -> None:
    """Any finite answer passes, so that keeping a probability away from 0 counts as a cure."""
    cases, advice = trial.extremes or ((), "")
    for case in cases:
        try:
            result = _result(submission, trial, case)
        except SubmissionFault as fault:
            # The math module raises where numpy gives nan or infinity.
            if not isinstance(fault.error, ValueError | ArithmeticError):
                raise
            result = np.array(np.nan)
        if not np.isfinite(result).all():
            problem = f"{trial.function} has the right formula, but here it gives no finite number."
            values = {"expected": trial.answer(case), "got": result}
            raise _fault(Mistake("overflow", f"{problem} {advice}"), trial, case, values)


def _result(submission: Submission, trial: Trial, case: Arguments) -> Array:
    expected = trial.answer(case).ravel()
    try:
        result = submission.call(trial.function, fresh(case))
    except SubmissionFault as fault:
        if not isinstance(fault.error, ValueError | TypeError | IndexError):
            raise
        mistake = Mistake(fault.diagnosis, str(fault))
        if crossed := clues.crossed_shapes(submission, trial, case):
            mistake = Mistake(crossed.diagnosis, f"{fault.message}\n{crossed.explanation}")
        elif trial.shape and isinstance(fault.error, ValueError) and _is_about_shapes(fault.error):
            mistake = Mistake("shape", f"{fault.message}\n{trial.shape}")
        raise replace(_fault(mistake, trial, case, {}), error=fault.error) from None
    if result.size != expected.size:
        mistake = clues.crossed_shapes(submission, trial, case) or clues.wrong_size(
            trial, case, result, expected
        )
        raise _fault(mistake, trial, case, {"expected": expected, "got": result})
    return result.ravel()


def _is_about_shapes(error: ValueError) -> bool:
    return any(word in str(error) for word in ("shape", "dimension"))


def _diagnose(
    submission: Submission, trial: Trial, case: Arguments, results: Sequence[Array]
) -> Mistake:
    run = partial(_result, submission, trial)
    most_certain_first: list[Callable[[], Mistake | None]] = [
        lambda: clues.crossed_shapes(submission, trial, case),
        lambda: clues.standing_still(trial, results),
        lambda: trial.explain(results),
        lambda: clues.truncation(trial, results),
        lambda: clues.in_one_part(trial, results),
        lambda: clues.rounding(trial, results),
        lambda: clues.changed_data(submission, trial, case),
        *(partial(probe, run, trial) for probe in trial.probes),
        lambda: clues.ignored_argument(run, trial),
        lambda: clues.on_simple_cases(trial, results),
    ]
    for look in most_certain_first:
        # A further case of ours may upset their code. That is not the fault to report.
        with suppress(SubmissionFault):
            if mistake := look():
                return mistake
    if not all(np.isfinite(result).all() for result in results):
        advice = "Look for a division by zero, or the log of a number that is not positive."
        return Mistake("other", f"{trial.function} gives nan or infinity. {advice}")
    advice = "Work this case by hand, and compare each line of your code with it."
    return Mistake("other", f"{trial.function} gives a wrong answer. {advice}")


def _fault(
    mistake: Mistake, trial: Trial, case: Arguments, values: dict[str, Array]
) -> SubmissionFault:
    lines = [mistake.explanation, "", f"{trial.function}({', '.join(case)}) with"]
    lines += [f"  {name} = {written(value)}" for name, value in case.items()]
    for label, value in values.items():
        if value.size > _MOST_NUMBERS_SHOWN:
            lines.append(f"{label:<9}an array of shape {value.shape}")
        else:
            lines.append(f"{label:<9}{written(value.item() if value.size == 1 else value)}")
    return SubmissionFault("\n".join(lines), mistake.diagnosis)
